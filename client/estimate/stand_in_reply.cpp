#include "client/estimate/stand_in_reply.hpp"

#include <algorithm>

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// For each dotted path below a value that some state reads, whether an `over` does. "" is the value itself.
using wanted_paths = std::map<std::string, bool>;

void want(wanted_paths& paths, const placeholder& name, bool as_list) {
  paths[name.path.substr(std::min(name.path.size(), name.root().size() + 1))] |= as_list;
}

/// A value may reach another state as its output key, as an `item`, or under any name through a `call`.
wanted_paths paths_read(const program& code, const machine& owner, const machine_state& source) {
  wanted_paths paths;
  for (const auto& [name, each] : code.machines) {
    const auto may_be_source = [&, is_owner = &each == &owner](const placeholder& read) {
      const bool is_member = read.keys.size() > 1;
      return is_owner ? read.root() == source.output || (is_member && read.root() == "item") : is_member;
    };
    for (const machine_state& state : each.states) {
      for (const placeholder* read : state.reads()) {
        if (may_be_source(*read)) {
          want(paths, *read, false);
        }
      }
      if (state.over && !state.over->placeholders.empty() && may_be_source(state.over->placeholders[0])) {
        want(paths, state.over->placeholders[0], true);
      }
    }
  }
  return paths;
}

value filler(std::size_t bytes) {
  return std::string(std::max<std::size_t>(1, bytes), 'x');
}

/// Text when nothing is asked of its members, and otherwise an object that shares the bytes among them.
value member_holder(const wanted_paths& members, std::size_t bytes, std::size_t list_items) {
  value_map object;
  for (const auto& [path, is_list] : members) {
    const std::size_t share = bytes / members.size();
    object = with_path(std::move(object), path,
                       is_list ? value{value_list(list_items, filler(share / list_items))} : filler(share));
  }
  return object.empty() ? filler(bytes) : value{std::move(object)};
}

}  // namespace

stand_in stand_in_reply(const program& code, const machine& owner, const machine_state& state,
                        std::size_t bytes, std::size_t list_items) {
  if (state.parse == parse_mode::none) {
    return {filler(bytes).text()};
  }
  wanted_paths members = paths_read(code, owner, state);
  const bool is_list = state.parse == parse_mode::list || (members[""] && !state.fans_out());
  members.erase("");
  if (is_list) {
    return {to_json(value_list(list_items, member_holder(members, bytes / list_items, list_items))), true};
  }
  return {to_json(member_holder(members, bytes, list_items)),
          std::any_of(members.begin(), members.end(), [](const auto& member) { return member.second; })};
}

}  // namespace mkfan
