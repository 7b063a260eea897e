#include "runtime/interpreter/split.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mkfan {
namespace {

class row_tracer {
public:
  explicit row_tracer(const machine_set& machines) : machines_{machines} {}

  /// Whether `key`, as `state` of `owner` reads it, may be made of some fan-out's item.
  bool is_of_row(const machine& owner, const machine_state& state, const std::string& key) {
    if (key == "item" && state.over) {
      return true;
    }
    return asked_.emplace(&owner, key).second && std::ranges::any_of(machines_, [&](const auto& caller) {
             return std::ranges::any_of(caller.second.states, [&](const machine_state& each) {
               return each.kind == state_kind::call && each.target == owner.name &&
                      passes_row(caller.second, each, key);
             });
           });
  }

private:
  bool passes_row(const machine& caller, const machine_state& call, const std::string& key) {
    const auto passed = std::ranges::find(call.input, key, &input_entry::key);
    return passed != call.input.end() && passed->text &&
           std::ranges::any_of(passed->text->placeholders,
                               [&](const placeholder& name) { return is_of_row(caller, call, name.root()); });
  }

  const machine_set& machines_;
  std::set<std::pair<const machine*, std::string>> asked_;
};

class split_finder {
public:
  explicit split_finder(const state_site& site) : site_{site} {}

  /// A map is not cut, but its longest member can be.
  void consider(const std::string& path, const value& content) {
    for (const auto& [key, member] : content.entries()) {
      if (key.find('.') == std::string::npos) {
        consider(std::string{path}.append(".").append(key), member);
      }
    }
    if (list_size(content) == 1) {  // Nothing to cut between.
      return;
    }
    const std::size_t limit = site_.rules.split_chars;
    const bool is_long_list = content.is_list() && format_value(content, site_.chunks, limit).cut;
    // A stored list is not read through to measure it.
    const std::size_t chars =
        is_long_list ? limit + list_size(content) : count_code_points(trim(content.text()));
    if (chars > std::max(limit, most_chars_)) {
      most_chars_ = chars;
      found = {path, content};
    }
  }

  std::optional<long_value> found;

private:
  const state_site& site_;
  std::size_t most_chars_ = 0;
};

}  // namespace

std::optional<long_value> find_split(const state_site& site, const scope& names) {
  if (site.rules.split_chars == 0) {
    return std::nullopt;
  }
  split_finder finder{site};
  for (const placeholder& name : site.state.prompt.placeholders) {
    if (row_tracer{site.code.machines}.is_of_row(site.owner, site.state, name.root())) {
      finder.consider(name.path, names[name]);
    }
  }
  return std::move(finder.found);
}

}  // namespace mkfan
