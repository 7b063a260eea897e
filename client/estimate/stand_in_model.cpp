#include "client/estimate/stand_in_model.hpp"

#include <algorithm>

#include "client/estimate/produce.hpp"
#include "client/estimate/stand_in_list.hpp"
#include "client/estimate/stand_in_reply.hpp"
#include "runtime/host/list_tools.hpp"
#include "runtime/value/json.hpp"
#include "workers/config/prices.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {

std::vector<std::string> possible_verdicts(const call_request& call) {
  if (const auto* hook = std::get_if<hook_call>(&call.what)) {
    if (hook->name == "always_true" || hook->name == "always_false") {
      return {hook->name == "always_true" ? "true" : "false"};
    }
    return {"true", "false"};
  }
  std::vector<std::string> choices;
  if (const auto* model = std::get_if<model_request>(&call.what);
      model != nullptr && model->call.is_judge()) {
    for (std::size_t choice = 1; choice <= model->call.conditions + 1; ++choice) {
      choices.push_back(std::to_string(choice));
    }
  }
  return choices;
}

std::pair<call_result, demand> stand_in_model::answer_call(const call_request& call, const plan& shared,
                                                           const machine_run* inside) {
  const machine& owner =
      *asked_.code->find_machine(inside != nullptr ? inside->current().machine : shared.machine);
  const machine_state& state = *owner.find_state(call.state);
  if (const auto* tool = std::get_if<tool_request>(&call.what)) {
    return {answer_tool(tool->call, owner, state, inside), {}};
  }
  has_stood_in_ = true;
  const model_call& model = std::get<model_request>(call.what).call;
  const std::size_t items = list_items(owner, inside);
  const std::size_t bytes = rates_.reply_bytes(model);
  stand_in reply = stand_in_reply(*asked_.code, owner, state, bytes, items);
  notes.longest_list = std::max(notes.longest_list, reply.is_fanned_out ? items : 0);
  return {{.text = std::move(reply.text), .reasoning = std::string(model.reason ? bytes : 0, 'x')},
          demand_of(call, owner)};
}

call_result stand_in_model::answer_tool(const tool_call& call, const machine& owner,
                                        const machine_state& state, const machine_run* inside) {
  if (asked_.list_tools.contains(call.name) && !has_stood_in_ && asked_.lists) {
    return call_list_tool(call.name, call.input, *asked_.lists);
  }
  has_stood_in_ = true;
  if (asked_.list_tools.contains(call.name)) {
    notes.guessed_lists = notes.guessed_lists || (call.name != "zip" && call.name != "flatten");
    return {.data = stand_in_list(call, rates_.end(), chunks_)};
  }
  const std::size_t bytes = rates_.end() == bound::low ? 1 : default_value_chars;
  if (!asked_.json_tools.contains(call.name)) {
    return {.text = std::string(bytes, 'x')};
  }
  machine_state parsing = state;
  parsing.parse = parse_mode::json;
  const std::size_t items = list_items(owner, inside);
  const stand_in reply = stand_in_reply(*asked_.code, owner, parsing, bytes, items);
  notes.longest_list = std::max(notes.longest_list, reply.is_fanned_out ? items : 0);
  return {.data = parse_json(reply.text).value_or(value{})};
}

demand stand_in_model::judging(const call_request& judge, const std::string& machine_name) {
  return demand_of(judge, *asked_.code->find_machine(machine_name));
}

demand stand_in_model::demand_of(const call_request& call, const machine& owner) {
  const auto& model = std::get<model_request>(call.what);
  const state_site site{*asked_.code, asked_.top.rules, owner, *owner.find_state(call.state), chunks_};
  note_call(model.call);
  return call.unfolded ? fold_demand(rates_, site, model, *call.unfolded) : call_demand(rates_, site, model);
}

/// A longer list than the steps left can pay for would halt the machine, which costs less.
std::size_t stand_in_model::list_items(const machine& owner, const machine_run* inside) const {
  const run_rules& rules = asked_.top.rules;
  std::int64_t most = rates_.end() == bound::low ? 1 : static_cast<std::int64_t>(most_list_items);
  if (inside != nullptr && !rules.auto_budget) {
    const bool is_top = owner.name == asked_.top.machine;
    const std::int64_t budget = is_top ? rules.top_budget.value_or(owner.budget) : owner.budget;
    most = std::clamp<std::int64_t>(budget - inside->current().steps - 2, 1, most);
  }
  return static_cast<std::size_t>(most);
}

void stand_in_model::note_call(const model_call& call) {
  notes.longest_reply = std::max(notes.longest_reply, rates_.reply_tokens(call));
  if (const std::string& model = model_for(asked_.provider, call);
      find_price(asked_.provider, model, params_for(asked_.provider, call)) == nullptr) {
    notes.unpriced.insert(model);
  }
}

}  // namespace mkfan
