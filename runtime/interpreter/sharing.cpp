#include "runtime/interpreter/sharing.hpp"

#include <algorithm>

namespace mkfan {
namespace {

/// Reads no stored chunk.
std::size_t rough_bytes(const value& content) {
  constexpr std::size_t usual_item_bytes = 64;
  std::size_t bytes =
      content.if_chunked() != nullptr ? list_size(content) * usual_item_bytes : content.text().size();
  for (const value& item : content.items()) {
    bytes += rough_bytes(item);
  }
  for (const auto& [key, member] : content.entries()) {
    bytes += key.size() + rough_bytes(member);
  }
  return bytes;
}

}  // namespace

key_set varying_in_callee(const machine_state& state, const scope& names, const machine& callee) {
  key_set varying;
  for (const auto& [key, literal, text] : state.input) {
    if (text && std::ranges::any_of(text->placeholders,
                                    [&](const placeholder& name) { return names.varies(name); })) {
      varying.insert(key);
    }
  }
  for (const machine_state& each : callee.states) {
    varying.insert(each.output);
  }
  return varying;
}

bool shares_own_values(const machine_state& state, const value_map& context, const key_set& varying) {
  std::size_t of_branch = 0;
  std::size_t of_run = state.structure.size() + state.execution.size() + state.prompt.literals.front().size();
  for (const placeholder* name : state.reads()) {
    if (state.kind == state_kind::generative && (name->root() == "item" || name->root() == "index")) {
      break;
    }
    (varying.contains(name->root()) ? of_branch : of_run) += rough_bytes(name->below(context[name->root()]));
  }
  return of_branch > of_run;
}

}  // namespace mkfan
