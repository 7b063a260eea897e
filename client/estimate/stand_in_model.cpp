#include "client/estimate/stand_in_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "client/estimate/produce.hpp"
#include "client/estimate/stand_in_list.hpp"
#include "client/estimate/stand_in_reply.hpp"
#include "runtime/value/json.hpp"
#include "workers/config/prices.hpp"
#include "workers/providers/prefix_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

std::size_t before_fences(const fenced_text& user) {
  return user.has_fence() ? user.fences().front().first : user.text().size();
}

}  // namespace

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
          demand_of(call, owner, inside == nullptr)};
}

call_result stand_in_model::answer_tool(const tool_call& call, const machine& owner,
                                        const machine_state& state, const machine_run* inside) {
  if (asked_.list_tools.contains(call.name) && !has_stood_in_ && asked_.lists) {
    return lists_.list_tool(call, *asked_.lists);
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
  return demand_of(judge, *asked_.code->find_machine(machine_name), false);
}

demand stand_in_model::demand_of(const call_request& call, const machine& owner, bool is_whole_task) {
  const auto& model = std::get<model_request>(call.what);
  const state_site site{*asked_.code, asked_.top.rules, owner, *owner.find_state(call.state), chunks_};
  note_call(model.call);
  notes.chances.has_calls_to_batch |=
      group.in_fan_out && asked_.routes.provider_for(model.call).batch.is_offered;
  if (call.unfolded) {
    return fold_demand(rates_, site, model, *call.unfolded, group.in_fan_out);
  }
  const bool can_pack = is_whole_task && site.state.over && model.call.pictures.empty() &&
                        !model.call.reason && (!site.rules.agreement || model.opens_a_row);
  const std::size_t shared = shared_bytes(model, site.state, is_whole_task);
  const company among{.in_fan_out = group.in_fan_out,
                      .calls = group.in_run,
                      .packable = can_pack ? group.width : 1,
                      .shared_bytes = shared,
                      .unfenced_bytes = std::min(shared, before_fences(model.user))};
  note_window(model, call.state, among);
  return call_demand(rates_, site, model, among);
}

std::size_t stand_in_model::shared_bytes(const model_request& model, const machine_state& state,
                                         bool is_whole_task) {
  if (group.in_run <= 1) {
    return 0;
  }
  const auto is_long = [&](std::size_t bytes) {
    return rates_.caches(model.call, static_cast<double>(model.call.system.size() + bytes));
  };
  const std::size_t shared = model.user.shared_bytes().value_or(0);
  const provider_config& provider = asked_.routes.provider_for(model.call);
  notes.chances.has_long_prefix |=
      is_long(shared) &&
      (before_fences(model.user) < shared || needs_cache_point(provider, model_for(provider, model.call)));
  const std::size_t whole = model.user.text().size();
  const std::size_t common = whole - std::min(whole, group.row_bytes);
  if (!is_whole_task || !state.over || !model.call.pictures.empty() || !is_long(common) ||
      common < shared + (model.call.system.size() + shared) / 10) {
    return shared;
  }
  notes.chances.misordered.insert(state.name);
  return asked_.savings.shows_row_last ? common : shared;
}

void stand_in_model::note_window(const model_request& model, const std::string& state, const company& among) {
  constexpr std::size_t usual_pack = 25;
  const provider_config& provider = asked_.routes.provider_for(model.call);
  const std::string& name = model_for(provider, model.call);
  std::size_t fitting = among.packable;
  if (const std::optional<std::int64_t> window = context_window(provider, name)) {
    const auto tokens = [](double bytes) {
      return static_cast<std::int64_t>(bytes) / likely_bytes_per_token;
    };
    const auto system = static_cast<double>(model.call.system.size());
    const double user = user_bytes(model);
    const std::int64_t each = tokens(user + pack_frame_bytes) + output_cap(provider, model.call);
    fitting = static_cast<std::size_t>(
        std::max<std::int64_t>(1, (*window - tokens(system + pack_instruction_bytes)) / each));
    const std::string holder =
        fmt::format("the {} tokens that '{}' holds", human_count(static_cast<std::uint64_t>(*window)), name);
    if (tokens(system + user) > *window) {
      notes.misfits[state] =
          fmt::format("a prompt of state '{}' has about {} tokens, and may not fit {}", state,
                      human_count(static_cast<std::uint64_t>(tokens(system + user))), holder);
    } else if (fitting < std::min(among.packable, asked_.savings.pack)) {
      notes.misfits.try_emplace(
          state,
          fmt::format("a pack of over {} of state '{}', with their output caps, may not fit {}, and is "
                      "then halved",
                      counted(fitting, "row"), state, holder));
    }
  }
  if (const std::size_t pack = std::min({usual_pack, among.packable, fitting}); pack > 1) {
    notes.chances.pack = std::max(notes.chances.pack, pack);
  }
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
  const provider_config& provider = asked_.routes.provider_for(call);
  const std::string& model = model_for(provider, call);
  if (find_price(provider, model, params_for(provider, call)) == nullptr) {
    notes.unpriced.insert(model);
  } else if (!provider.prices.contains(model)) {
    notes.uses_catalogue = true;
  }
}

}  // namespace mkfan
