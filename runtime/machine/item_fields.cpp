#include "runtime/machine/item_fields.hpp"

#include <algorithm>
#include <set>

namespace mkfan {
namespace {

bool names_whole(const std::optional<text_template>& text, const std::string& path) {
  return text && text->whole() != nullptr && text->whole()->path == path;
}

class field_finder {
public:
  explicit field_finder(const machine_set& machines) : machines_{machines} {}

  /// The list stops being `certain` where a state may have put another in its place.
  void follow_list(const machine& owner, const std::string& path, bool certain) {
    if (!lists_seen_.emplace(&owner, path).second) {
      return;
    }
    const bool replaced = std::any_of(owner.states.begin(), owner.states.end(),
                                      [&](const machine_state& state) { return state.output == path; });
    for (const machine_state& state : owner.states) {
      const bool certain_here = certain && (!replaced || state.name == owner.entry);
      if (names_whole(state.over, path)) {
        follow_row(state, "item", certain_here);
      }
      for_each_callee_key(state, path, [&](const machine& callee, const std::string& key) {
        follow_list(callee, key, certain_here);
      });
    }
  }

  item_fields found;

private:
  void follow_row(const machine_state& state, const std::string& name, bool certain) {
    if (!rows_seen_.emplace(&state, name).second) {
      return;
    }
    for (const placeholder* read : state.reads()) {
      if (read->root() == name && read->keys.size() > 1) {
        found.keys.push_back(read->keys[1]);
        if (certain) {
          found.paths.push_back(read->path);
        }
      }
    }
    for_each_callee_key(state, name, [&](const machine& callee, const std::string& key) {
      for (const machine_state& inner : callee.states) {
        follow_row(inner, key, false);
      }
    });
  }

  /// Visits the keys under which `state` hands the value at `path` to a machine.
  template <class Visitor>
  void for_each_callee_key(const machine_state& state, const std::string& path, Visitor visit) const {
    const auto callee = machines_.find(state.target);
    for (const input_entry& entry : state.input) {
      if (state.kind == state_kind::call && callee != machines_.end() && names_whole(entry.text, path)) {
        visit(callee->second, entry.key);
      }
    }
  }

  const machine_set& machines_;
  std::set<std::pair<const machine*, std::string>> lists_seen_;
  std::set<std::pair<const machine_state*, std::string>> rows_seen_;
};

}  // namespace

item_fields find_item_fields(const machine_set& machines, const machine& top, const std::string& list) {
  field_finder finder{machines};
  finder.follow_list(top, list, true);
  return std::move(finder.found);
}

}  // namespace mkfan
