#include "runtime/machine/item_fields.hpp"

#include <algorithm>
#include <set>

namespace mkfan {
namespace {

const placeholder* whole_of(const std::optional<text_template>& text) {
  return text ? text->whole() : nullptr;
}

bool names_whole(const std::optional<text_template>& text, const std::string& path) {
  return whole_of(text) != nullptr && whole_of(text)->path == path;
}

bool writes(const machine& owner, const std::string& key) {
  return std::ranges::any_of(owner.states, [&](const machine_state& state) { return state.output == key; });
}

const machine* callee_of(const machine_set& machines, const machine_state& state) {
  const auto found = state.kind == state_kind::call ? machines.find(state.target) : machines.end();
  return found != machines.end() ? &found->second : nullptr;
}

class row_follower {
public:
  explicit row_follower(const machine_set& machines) : machines_{machines} {}

  /// `name` is what `state` calls the part of the row at `keys`.
  void follow(const machine_state& state, const std::string& name, const std::vector<std::string>& keys) {
    for (const placeholder* read : state.reads()) {
      if (read->root() == name) {
        row_field field = field_of(*read, keys);
        if (!follow_into_callee(state, *read, field.keys)) {
          found.push_back(std::move(field));
        }
      }
    }
  }

  std::vector<row_field> found;
  std::vector<row_field> doubtful;  ///< Read under a name that a callee may have given to something else.

private:
  static row_field field_of(const placeholder& read, std::vector<std::string> keys) {
    keys.insert(keys.end(), read.keys.begin() + 1, read.keys.end());
    return {std::move(keys), read.path};
  }

  /// False unless `read` is handed whole to a machine whose placeholders tell what it wants of it.
  bool follow_into_callee(const machine_state& state, const placeholder& read,
                          const std::vector<std::string>& keys) {
    const machine* callee = callee_of(machines_, state);
    const auto passed =
        std::ranges::find(state.input, &read, [](const auto& each) { return whole_of(each.text); });
    if (callee == nullptr || passed == state.input.end() || !followed_.insert(&read).second) {
      return false;
    }
    const std::size_t before = found.size();
    for (const machine_state& inner : callee->states) {
      if (const placeholder* list = whole_of(inner.over); list != nullptr && list->root() == passed->key) {
        found.push_back(field_of(*list, keys));
      }
      if (!inner.over || passed->key != "item") {  // Its own `item` hides the caller's.
        follow(inner, passed->key, keys);
      }
    }
    if (writes(*callee, passed->key)) {
      const auto first = found.begin() + static_cast<std::ptrdiff_t>(before);
      doubtful.insert(doubtful.end(), first, found.end());
      found.erase(first, found.end());
    }
    return found.size() > before;
  }

  const machine_set& machines_;
  std::set<const placeholder*> followed_;
};

class list_follower {
public:
  explicit list_follower(const machine_set& machines) : machines_{machines} {}

  /// The list stops being `certain` where a state may have put another in its place.
  void follow(const machine& owner, const std::string& path, bool certain) {
    if (!followed_.emplace(&owner, path).second) {
      return;
    }
    for (const machine_state& state : owner.states) {
      const bool certain_here = certain && (!writes(owner, path) || state.name == owner.entry);
      if (names_whole(state.over, path)) {
        add_fields(state, certain_here);
      }
      for (const input_entry& entry : state.input) {
        if (const machine* callee = callee_of(machines_, state); callee && names_whole(entry.text, path)) {
          follow(*callee, entry.key, certain_here);
        }
      }
    }
  }

  item_fields found;

private:
  void add_fields(const machine_state& state, bool certain) {
    row_follower row{machines_};
    row.follow(state, "item", {});
    if (certain) {
      found.certain.insert(found.certain.end(), row.found.begin(), row.found.end());
    }
    for (const std::vector<row_field>* fields : {&row.found, &row.doubtful}) {
      for (const row_field& field : *fields) {
        found.keys.insert(found.keys.end(), field.keys.begin(),
                          field.keys.begin() + (field.keys.empty() ? 0 : 1));
      }
    }
  }

  const machine_set& machines_;
  std::set<std::pair<const machine*, std::string>> followed_;
};

}  // namespace

const value& row_field::in(const value& row) const {
  const value* level = &row;
  for (const std::string& key : keys) {
    level = &(*level)[key];
  }
  return *level;
}

std::vector<row_field> row_fields(const machine_set& machines, const machine_state& state) {
  row_follower follower{machines};
  follower.follow(state, "item", {});
  return std::move(follower.found);
}

item_fields find_item_fields(const machine_set& machines, const machine& top, const std::string& list) {
  list_follower follower{machines};
  follower.follow(top, list, true);
  return std::move(follower.found);
}

}  // namespace mkfan
