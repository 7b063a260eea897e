#include "runtime/interpreter/frame.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mkfan {
namespace {

std::optional<double> as_number(const value& content) {
  if (const bool* flag = content.if_bool()) {
    return *flag ? 1 : 0;
  }
  const bool is_number = content.if_integer() != nullptr || content.if_float() != nullptr;
  return is_number ? std::optional{content.number_or(0)} : std::nullopt;
}

/// Python's `==`, under which 1, 1.0 and true are the same. `literal` is wholly in memory.
bool equals_literal(const value& given, const value& literal, chunk_source& chunks) {
  if (given.is_list() && literal.is_list()) {
    list_reader items{given, chunks};
    bool same = items.size() == literal.items().size();
    for (std::size_t index = 0; same && index < items.size(); ++index) {
      same = equals_literal(items.at(index), literal.items()[index], chunks);
    }
    return same;
  }
  if (given.if_map() != nullptr && literal.if_map() != nullptr) {
    const value_map& expected = literal.entries();
    return given.entries().size() == expected.size() &&
           std::all_of(expected.begin(), expected.end(), [&](const value_map::entry& entry) {
             const value* other = given.entries().find(entry.first);
             return other != nullptr && equals_literal(*other, entry.second, chunks);
           });
  }
  const bool both_integers = given.if_integer() != nullptr && literal.if_integer() != nullptr;
  return !both_integers && as_number(given) ? as_number(given) == as_number(literal) : given == literal;
}

/// What is there already counts as the first item if it is no list.
value appended(std::optional<value> earlier, value item) {
  if (!earlier) {
    return value_list{std::move(item)};
  }
  if (!earlier->is_list()) {
    return value_list{*std::move(earlier), std::move(item)};
  }
  return with_item(*std::move(earlier), std::move(item));
}

/// Whether writing `content` at `path` puts something at `reply_to`, be it whole, in part or inside a map.
bool gives_reply(const std::string& path, const value& content, const std::string& reply_to) {
  value written = with_path({}, path, content);
  for (const std::string& key : split(reply_to, '.')) {
    written = value{written[key]};
  }
  return !written.is_null();
}

template <class Counts>
auto find_visits(Counts& visits, std::string_view state) {
  return std::find_if(visits.begin(), visits.end(), [&](const auto& each) { return each.state == state; });
}

template <class Counts>
auto find_repairs(Counts& repairs, std::string_view state, std::size_t gate_index) {
  return std::find_if(repairs.begin(), repairs.end(),
                      [&](const auto& each) { return each.state == state && each.gate == gate_index; });
}

}  // namespace

std::int64_t frame::visits_of(std::string_view state_name) const {
  const auto found = find_visits(visits, state_name);
  return found != visits.end() ? found->visits : 0;
}

void frame::count_visit() {
  if (const auto found = find_visits(visits, state); found != visits.end()) {
    ++found->visits;
  } else {
    visits.push_back({state, 1});
  }
}

void frame::uncount_visit() {
  if (const auto found = find_visits(visits, state); found != visits.end() && --found->visits == 0) {
    visits.erase(found);
  }
}

bool frame::may_fire(const gate& candidate, std::size_t gate_index) const {
  if (candidate.policy != gate_policy::repair) {
    return true;
  }
  const auto found = find_repairs(repairs, state, gate_index);
  return (found != repairs.end() ? found->left : candidate.repairs) > 0;
}

void frame::spend_repair(const gate& fired, std::size_t gate_index) {
  if (const auto found = find_repairs(repairs, state, gate_index); found != repairs.end()) {
    --found->left;
  } else {
    repairs.push_back({state, gate_index, fired.repairs - 1});
  }
}

void frame::deposit(const machine_state& source, value result, bool is_external) {
  if (source.accumulate) {  // Taken out of the context, the list is unshared and grows in place.
    result = appended(context.take(source.output), std::move(result));
  }
  context.set(source.output, std::move(result));
  tainted.insert(source.output);
  if (is_external) {
    external.insert(source.output);
  }
}

void frame::take_inputs(const std::vector<host_input>& inputs) {
  for (const auto& [path, content] : inputs) {
    context = with_path(std::move(context), path, content);
    const std::string root = path.substr(0, path.find('.'));
    tainted.insert(root);
    external.insert(root);
    if (waiting_for && gives_reply(path, content, waiting_for->reply_to)) {
      flow_tainted = false;
    }
  }
}

frame enter_machine(const machine& callee, const value_map& inputs, const key_set& exempt,
                    chunk_source& chunks) {
  frame entered{.machine = callee.name, .state = callee.entry, .context = callee.context};
  for (const auto& [key, content] : inputs) {
    const value* literal = callee.context.find(key);
    if (!exempt.contains(key) && (literal == nullptr || !equals_literal(content, *literal, chunks))) {
      entered.tainted.insert(key);
    }
    entered.context.set(key, content);
  }
  entered.external = entered.tainted;
  return entered;
}

}  // namespace mkfan
