#include "runtime/interpreter/state_run.hpp"

#include <algorithm>

#include "runtime/interpreter/sharing.hpp"

namespace mkfan {
namespace {

const placeholder* over_source(const machine_state& state) {
  return state.over && !state.over->placeholders.empty() ? state.over->placeholders.data() : nullptr;
}

value over_items(const machine_state& state, const value_map& context) {
  const placeholder* source = over_source(state);
  return source != nullptr ? source->below(context[source->root()]) : value{};
}

std::string visit_label(const frame& current) {
  const std::int64_t visit = current.visits_of(current.state);
  return visit > 1 ? current.state + "@" + std::to_string(visit) : current.state;
}

plan plan_for(plan_kind kind, const state_site& site, const frame& current, const placement& place) {
  plan made{.kind = kind,
            .rules = site.rules,
            .machine = current.machine,
            .state = current.state,
            .flow_tainted = current.flow_tainted,
            .depth = place.depth,
            .in_branch = place.in_branch};
  if (current.visits_of(current.state) > 1) {
    made.lineage = visit_label(current);
  }
  for (const placeholder* name : site.state.reads()) {
    if (const value* content = current.context.find(name->root())) {
      made.context.set(name->root(), *content);
    }
    if (current.tainted.contains(name->root())) {
      made.tainted.insert(name->root());
    }
    if (place.varying.contains(name->root())) {
      made.varying.insert(name->root());
    }
  }
  if (place.cost_budget) {
    made.cost_budget = *place.cost_budget - current.usage.total();
  }
  return made;
}

void mark_truncation(value_map& fields, const std::string& finish_reason) {
  if (!finish_reason.empty()) {
    fields.set("truncated", true);
    fields.set("finish_reason", finish_reason);
  }
}

group_request open_fan_out(const state_site& site, const frame& current, const placement& place,
                           std::size_t width) {
  const auto branches = static_cast<std::int64_t>(width);
  group_request opening{plan_for(plan_kind::fan_out, site, current, place), visit_label(current), width,
                        over_items(site.state, current.context), std::max<std::int64_t>(1, branches)};
  if (const placeholder* source = over_source(site.state);
      source && current.tainted.contains(source->root())) {
    opening.shared.tainted.insert("item");
  }
  if (width > 1 && place.in_branch && shares_own_values(site.state, current.context, place.varying)) {
    opening.shared.varying.clear();
  }
  opening.shared.items_are_data = !is_results(opening.items);
  if (auto& budget = opening.shared.cost_budget) {
    budget = std::max<std::int64_t>(1, *budget / opening.steps);
  }
  return opening;
}

state_product merge_fan_out(const state_site& site, const group_result& merged) {
  const machine_state& state = site.state;
  const std::size_t width = list_size(merged.results);
  const list_role role =
      state.over || site.holds(guard::folds_everywhere) ? list_role::results : list_role::plain;
  state_product product{.result = chunked_list{chunks_of(merged.results), role},
                        .usage = merged.usage,
                        .steps = std::max<std::int64_t>(1, static_cast<std::int64_t>(width))};
  product.fields.set("branches", chunked_list{chunks_of(merged.results), list_role::branch_texts});
  if (state.reason) {
    product.reasoning = merged.reasonings;
    product.fields.set("reasonings", merged.reasonings);
  }
  if (state.kind == state_kind::call && width > 0 && site.code.find_machine(state.target) != nullptr) {
    product.fields.set("sub_trace", merged.traces);
  }
  mark_truncation(product.fields, merged.truncated_by);
  return product;
}

state_run::progress run_callee(const state_site& site, const frame& current, const placement& place,
                               answer_queue& answers) {
  if (site.code.find_machine(site.state.target) == nullptr) {
    return failure(halt_error("call: unknown machine '" + site.state.target + "'"));
  }
  const group_result* returned = answers.peek_group(visit_label(current));
  if (returned == nullptr) {
    group_request opening{plan_for(plan_kind::call, site, current, place), visit_label(current), 1, {}, 1};
    opening.shared.restored = place.restored_callees;
    return opening;
  }
  state_product product{.usage = returned->usage, .callee_stop = returned->first_failure};
  if (!product.callee_stop) {
    product.result = list_reader{returned->results, site.chunks}.at(0);
    product.fields.set("output", format_value(product.result, site.chunks).text);
  }
  product.fields.set("sub_trace", list_reader{returned->traces, site.chunks}.at(0));
  answers.pop();
  return product;
}

}  // namespace

state_run::progress state_run::advance(const state_site& site, const frame& current, const placement& place,
                                       answer_queue& answers) {
  if (site.state.fans_out()) {
    return run_fan_out(site, current, place, answers);
  }
  if (site.state.kind == state_kind::call) {
    return run_callee(site, current, place, answers);
  }
  return execute_once(site, current, place, answers);
}

state_run::progress state_run::run_fan_out(const state_site& site, const frame& current,
                                           const placement& place, answer_queue& answers) {
  const std::optional<std::size_t> width = fan_out_width(site.state, current.context);
  if (!width) {
    const placeholder* source = over_source(site.state);
    const value found = over_items(site.state, current.context);
    return failure(
        halt_error("over: '" + (source != nullptr ? source->path : "") + "' is " +
                   (found.is_null() ? "missing" : std::string{found.kind_name()} + ", not a list")));
  }
  const bool is_promised = site.rules.agreement && site.rules.agreement->state == current.state &&
                           place.depth == 0 && current.visits_of(current.state) == 1 &&
                           is_plain_over(site.state);
  const bool is_agreed = is_promised && sample_size(*width, site.rules.agreement->target) < *width;
  const group_result* merged = is_agreed && !agreement_.take_trials(site, answers)
                                   ? nullptr
                                   : answers.peek_group(visit_label(current));
  if (merged != nullptr && list_size(merged->results) != *width) {
    throw history_mismatch{answers.used(),
                           "the journal has another number of branches for '" + merged->label + "'"};
  }
  if (merged == nullptr) {
    if (std::optional<outcome> refused = fields_.refusal(site, over_items(site.state, current.context))) {
      return *std::move(refused);
    }
    group_request opening = open_fan_out(site, current, place, *width);
    return is_agreed ? agreement_.next_group(site, std::move(opening)) : std::move(opening);
  }
  state_product product = merge_fan_out(site, *merged);
  if (is_promised && !is_agreed) {
    product.notes.insert("state '" + current.state +
                         "' had too few rows for a sample, so its own tier answered all");
  }
  answers.pop();
  return product;
}

state_run::progress state_run::execute_once(const state_site& site, const frame& current,
                                            const placement& place, answer_queue& answers) {
  reduction::progress next = reduction_.advance(
      site, {current.context, current.tainted, {}, place.in_branch ? &place.varying : nullptr},
      {.feedback = current.feedback, .variant = std::to_string(current.visits_of(current.state))},
      [&] { return fold_opening(site, current, place); }, answers);
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::move(*call);
  }
  if (auto* opening = std::get_if<group_request>(&next)) {
    return std::move(*opening);
  }
  auto& executed = std::get<outcome>(next);
  if (executed.status != run_status::done) {
    executed.error = halt_error(executed.error, executed.reported_as);
    return std::move(executed);
  }
  state_product product{
      .result = executed.result, .usage = executed.usage, .notes = std::move(executed.notes)};
  product.fields.set(
      "output", format_value(executed.observed ? *executed.observed : executed.result, no_chunks()).text);
  if (!executed.reasoning.empty()) {
    product.reasoning = executed.reasoning;
    product.fields.set("reasoning", product.reasoning);
  }
  if (reduction_.folded()) {
    product.fields.set("fold", reduction_.folded()->summary());
  }
  mark_truncation(product.fields, executed.truncated_by);
  return product;
}

group_request fold_opening(const state_site& site, const frame& current, const placement& place) {
  return {plan_for(plan_kind::fold, site, current, place), visit_label(current)};
}

std::optional<std::size_t> fan_out_width(const machine_state& state, const value_map& context) {
  if (!state.over) {
    return static_cast<std::size_t>(state.sample);
  }
  const value items = over_items(state, context);
  return items.is_list() ? std::optional{list_size(items)} : std::nullopt;
}

bool deposits_external(const state_site& site, const key_set& external) {
  const machine_state& state = site.state;
  std::vector<const placeholder*> sources = state.reads();
  if (state.kind == state_kind::generative && over_source(state) != nullptr) {
    sources.push_back(over_source(state));
  }
  return state.kind == state_kind::tool ||
         (state.kind == state_kind::call && site.code.reaches_tool(state.target)) ||
         std::any_of(sources.begin(), sources.end(),
                     [&](const placeholder* name) { return external.contains(name->root()); });
}

}  // namespace mkfan
