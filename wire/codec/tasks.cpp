#include "wire/codec/tasks.hpp"

#include <algorithm>

#include "runtime/interpreter/frame_document.hpp"
#include "wire/codec/advice.hpp"
#include "wire/codec/agreement.hpp"
#include "wire/codec/enums.hpp"

namespace mkfan {
namespace {

/// A plan goes out with every batch of its tasks, so only a small one travels in place.
constexpr std::size_t inline_plan_bytes = 1024;

value column(const pb::Group& group, const pb::Payload& (pb::Page::*payload)() const) {
  std::vector<chunk> chunks;
  for (const pb::Page& page : group.pages()) {
    chunks.push_back(decode_chunk(page.count(), (page.*payload)()));
  }
  return chunked_list{std::move(chunks)};
}

group_result decode_group(const pb::Group& group) {
  group_result merged{.results = column(group, &pb::Page::results),
                      .traces = column(group, &pb::Page::traces),
                      .reasonings = column(group, &pb::Page::reasonings),
                      .usage = {group.input_tokens(), group.output_tokens()},
                      .truncated_by = group.first_truncated().outcome().truncated_by(),
                      .label = group.label()};
  if (group.has_first_failure()) {
    merged.first_failure = decode_outcome(group.first_failure().outcome());
  }
  return merged;
}

request_id decode_request_id(const pb::RequestId& message) {
  return {decode_enum(message.kind()), message.state(), message.hash()};
}

/// Journals whose outcomes state no kind have these named errors and no others.
error_kind decode_error_kind(const pb::Outcome& message) {
  constexpr std::string_view named[] = {"refusal",      "provider-error", "prompt-overflow",
                                        "fold-stalled", "missing-field",  "prompt-cut"};
  const std::string_view name = std::string_view{message.error()}.substr(0, message.error().find(':'));
  const bool is_named = message.error_kind() == pb::Outcome::UNSTATED
                            ? std::ranges::find(named, name) != std::end(named)
                            : message.error_kind() == pb::Outcome::NAMED;
  return is_named ? error_kind::named : error_kind::state;
}

}  // namespace

program decode_program(const pb::Program& message) {
  program code{.read_only_tools = {message.read_only_tools().begin(), message.read_only_tools().end()}};
  for (const pb::Program::Machine& each : message.machines()) {
    machine built = build_machine(decode_value(each.document()));
    built.name = each.name();
    code.machines.emplace(each.name(), std::move(built));
  }
  for (const pb::Program::Schema& each : message.schemas()) {
    code.schemas.emplace(std::pair{each.machine(), each.state()}, json_schema{decode_value(each.document())});
  }
  return code;
}

pb::Rules encode_rules(const run_rules& rules) {
  pb::Rules message;
  message.set_program(rules.program);
  if (rules.top_budget) {
    message.set_top_budget(*rules.top_budget);
  }
  message.set_auto_budget(rules.auto_budget);
  message.set_guards(!rules.guards.compat);
  message.set_value_chars(rules.value_chars);
  message.set_split_chars(rules.split_chars);
  message.set_on_overflow(encode_enum(rules.on_overflow));
  message.set_halt_on_truncate(rules.halt_on_truncate == true);
  message.set_report_truncate(rules.halt_on_truncate == false);
  message.set_keep_empty(rules.keep_empty);
  message.set_judge_fallback(rules.judge_fallback);
  message.set_free_rejections(rules.free_rejections);
  message.set_halt_on_untrusted_flow(rules.halt_on_untrusted_flow);
  message.set_suspend_on_budget(rules.suspend_on_budget);
  message.set_suspend_on_escalate(rules.suspend_on_escalate);
  message.set_asks_in_branches(rules.asks_in_branches);
  if (rules.agreement) {
    *message.mutable_agreement() = encode_terms(*rules.agreement);
  }
  return message;
}

guard_set decode_guards(const pb::Rules& message) {
  return {.compat = !message.guards()};
}

run_rules decode_rules(const pb::Rules& message) {
  return {
      .program = message.program(),
      .top_budget = message.has_top_budget() ? std::optional{message.top_budget()} : std::nullopt,
      .auto_budget = message.auto_budget(),
      .guards = decode_guards(message),
      .value_chars = message.value_chars(),
      .split_chars = message.split_chars(),
      .on_overflow = decode_enum(message.on_overflow()),
      .halt_on_truncate = message.halt_on_truncate() || message.report_truncate()
                              ? std::optional{message.halt_on_truncate()}
                              : std::nullopt,
      .halt_on_untrusted_flow = message.halt_on_untrusted_flow(),
      .suspend_on_budget = message.suspend_on_budget(),
      .suspend_on_escalate = message.suspend_on_escalate(),
      .asks_in_branches = message.asks_in_branches(),
      .keep_empty = message.keep_empty(),
      .judge_fallback = message.judge_fallback(),
      .free_rejections = message.free_rejections(),
      .agreement = message.has_agreement() ? std::optional{decode_terms(message.agreement())} : std::nullopt};
}

pb::Plan encode_plan(const plan& shared, blob_set& blobs) {
  pb::Plan message;
  message.set_kind(encode_enum(shared.kind));
  *message.mutable_rules() = encode_rules(shared.rules);
  message.set_machine(shared.machine);
  message.set_state(shared.state);
  for (const auto& [key, content] : shared.context) {
    pb::Binding& binding = *message.add_context();
    binding.set_key(key);
    *binding.mutable_value() = make_payload(encode_value(content), inline_bytes, blobs);
  }
  message.mutable_tainted()->Assign(shared.tainted.begin(), shared.tainted.end());
  message.mutable_varying()->Assign(shared.varying.begin(), shared.varying.end());
  message.set_flow_tainted(shared.flow_tainted);
  message.set_depth(shared.depth);
  message.set_in_branch(shared.in_branch);
  if (shared.cost_budget) {
    message.set_cost_budget(*shared.cost_budget);
  }
  message.set_lineage(shared.lineage);
  message.set_fold_path(shared.fold_path);
  message.set_fold_list(encode_value(shared.fold_list));
  message.set_fold_level(shared.fold_level);
  message.set_fold_subject(encode_enum(shared.fold_of));
  message.set_folds_partials(shared.folds_partials);
  message.mutable_fold_gates()->Assign(shared.fold_gates.begin(), shared.fold_gates.end());
  message.set_items_are_data(shared.items_are_data);
  if (shared.agreement.pass != agreement_pass::none) {
    *message.mutable_agreement() = encode_stage(shared.agreement);
  }
  for (const frame& saved : shared.restored) {
    message.add_restored(encode_value(frame_to_document(saved)));
  }
  return message;
}

plan decode_plan(const pb::Plan& message, content_reader& content) {
  plan shared{.kind = decode_enum(message.kind()),
              .rules = decode_rules(message.rules()),
              .machine = message.machine(),
              .state = message.state(),
              .tainted = {message.tainted().begin(), message.tainted().end()},
              .varying = {message.varying().begin(), message.varying().end()},
              .flow_tainted = message.flow_tainted(),
              .depth = message.depth(),
              .in_branch = message.in_branch(),
              .cost_budget = message.has_cost_budget() ? std::optional{message.cost_budget()} : std::nullopt,
              .lineage = message.lineage(),
              .items_are_data = message.items_are_data(),
              .fold_path = message.fold_path(),
              .fold_list = decode_value(message.fold_list()),
              .fold_level = message.fold_level(),
              .fold_of = decode_enum(message.fold_subject()),
              .folds_partials = message.folds_partials(),
              .fold_gates = {message.fold_gates().begin(), message.fold_gates().end()},
              .agreement = decode_stage(message.agreement())};
  for (const pb::Binding& binding : message.context()) {
    shared.context.set(binding.key(), content.load_value(binding.value()));
  }
  for (const std::string& saved : message.restored()) {
    shared.restored.push_back(frame_from_document(decode_value(saved)));
  }
  return shared;
}

pb::Amendment encode_amendment(const amendment& change) {
  pb::Amendment message;
  message.set_turn(change.turn);
  *message.mutable_rules() = encode_rules(change.rules);
  if (change.cost_budget) {
    message.set_cost_budget(*change.cost_budget);
  }
  for (const auto& [path, content] : change.inputs) {
    pb::Binding& binding = *message.add_inputs();
    binding.set_key(path);
    binding.mutable_value()->set_content(encode_value(content));
  }
  message.set_answers_question(change.answers_question);
  return message;
}

std::vector<amendment> decode_amendments(const pb::History& history) {
  std::vector<amendment> changes;
  for (const pb::Amendment& message : history.amendments()) {
    amendment& change = changes.emplace_back(amendment{
        .turn = message.turn(),
        .rules = decode_rules(message.rules()),
        .cost_budget = message.has_cost_budget() ? std::optional{message.cost_budget()} : std::nullopt,
        .answers_question = message.answers_question()});
    for (const pb::Binding& binding : message.inputs()) {
      change.inputs.push_back({binding.key(), decode_value(binding.value().content())});
    }
  }
  return changes;
}

pb::Group encode_opening(const group_request& opening, blob_set& blobs) {
  pb::Group group;
  const bool is_trial = opening.shared.kind == plan_kind::fan_out && opening.shared.agreement.is_trial();
  group.set_kind(is_trial ? pb::TRIAL : encode_enum(opening.shared.kind));
  group.set_edition(static_cast<std::uint32_t>(edition::current));
  group.set_label(opening.label);
  group.set_in_branch(opening.shared.in_branch);
  group.set_width(opening.width);
  group.set_steps(opening.steps);
  *group.mutable_plan() = make_payload(encode_plan(opening.shared, blobs).SerializeAsString(),
                                       opening.width > 1 ? inline_plan_bytes : inline_bytes, blobs);
  if (opening.items.is_list()) {
    *group.mutable_items() = encode_chunks(opening.items, blobs);
  }
  return group;
}

void encode_call(call_result result, pb::Call& message) {
  message.set_status(encode_enum(result.status));
  message.set_text(std::move(result.text));
  if (!result.reasoning.empty()) {
    message.set_reasoning(std::move(result.reasoning));
  }
  if (result.data) {
    message.set_data(encode_value(*result.data));
  }
  message.mutable_notes()->Assign(result.notes.begin(), result.notes.end());
  message.set_finish_reason(std::move(result.finish_reason));
  message.set_truncated(result.truncated);
  message.set_broken_off(result.broken_off);
  message.set_too_long(result.too_long);
  message.set_prompt_cut(result.prompt_cut);
  message.set_doubted(result.doubted);
  message.set_edition(static_cast<std::uint32_t>(edition::current));
  message.set_model(std::move(result.model));
  message.set_input_tokens(result.usage.input);
  message.set_output_tokens(result.usage.output);
  message.set_cached_tokens(result.usage.cached);
  message.set_cache_write_tokens(result.usage.cache_write);
  message.set_nano_usd(result.nano_usd.value_or(0));
  if (result.logprob) {
    message.set_logprob(*result.logprob);
  }
  if (result.packed != 0) {
    message.set_packed(result.packed);
  }
}

call_result decode_call(const pb::Call& message) {
  return {.status = decode_enum(message.status()),
          .text = message.text(),
          .data = message.has_data() ? std::optional{decode_value(message.data())} : std::nullopt,
          .notes = {message.notes().begin(), message.notes().end()},
          .reasoning = message.reasoning(),
          .finish_reason = message.finish_reason(),
          .truncated = message.truncated(),
          .broken_off = message.broken_off(),
          .too_long = message.too_long(),
          .prompt_cut = message.prompt_cut(),
          .doubted = message.doubted(),
          .model = message.model(),
          .usage = {message.input_tokens(), message.output_tokens(), message.cached_tokens(),
                    message.cache_write_tokens()},
          .nano_usd = message.nano_usd(),
          .logprob = message.has_logprob() ? std::optional{message.logprob()} : std::nullopt,
          .packed = message.packed()};
}

void encode_request_id(const request_id& id, pb::RequestId& message) {
  message.set_kind(encode_enum(id.kind));
  message.set_state(id.state);
  message.set_hash(id.hash);
}

edition decode_edition(std::uint32_t stored) {
  if (stored > static_cast<std::uint32_t>(edition::current)) {
    throw malformed{"an answer was made under the rules of a later mkfan"};
  }
  return stored == 0 ? edition::lenient : edition{stored};
}

stored_answer decode_answer(const pb::Answer& message) {
  if (message.has_group()) {
    return {decode_group(message.group()), decode_edition(message.group().edition())};
  }
  const pb::Call& call = message.call();
  return {decode_call(call), decode_edition(call.edition()),
          call.has_request() ? std::optional{decode_request_id(call.request())} : std::nullopt};
}

pb::Outcome encode_outcome(const outcome& ended) {
  pb::Outcome message;
  message.set_result(encode_value(ended.result));
  message.set_input_tokens(ended.usage.input);
  message.set_output_tokens(ended.usage.output);
  if (!ended.trace.is_null()) {
    message.set_trace(encode_value(ended.trace));
    message.set_steps(ended.steps);
    message.set_step_budget(ended.step_budget);
  }
  if (!ended.reasoning.empty()) {
    message.set_reasoning(encode_value(ended.reasoning));
  }
  if (!ended.truncated_by.empty()) {
    message.set_truncated_by(ended.truncated_by);
  }
  message.mutable_cuts()->Assign(ended.input_cuts.begin(), ended.input_cuts.end());
  message.mutable_notes()->Assign(ended.notes.begin(), ended.notes.end());
  if (ended.decision) {
    *message.mutable_decision() = encode_decision(*ended.decision, ended.model);
  }
  if (ended.status == run_status::done) {
    return message;
  }
  message.set_status(encode_enum(ended.status));
  message.set_error(ended.error);
  encode_hint(ended.hint, message);
  message.set_error_kind(ended.reported_as == error_kind::named ? pb::Outcome::NAMED : pb::Outcome::STATE);
  message.set_inherited(ended.inherited);
  message.set_at(ended.at);
  if (ended.diagnosis) {
    message.set_most_visited(ended.diagnosis->state);
    message.set_visits(ended.diagnosis->visits);
  }
  if (ended.waiting_for) {
    message.set_reply_to(ended.waiting_for->reply_to);
    if (ended.waiting_for->ask) {
      message.set_ask(*ended.waiting_for->ask);
    }
  }
  return message;
}

outcome decode_outcome(const pb::Outcome& message) {
  outcome ended{.status = decode_enum(message.status()),
                .error = message.error(),
                .hint = decode_hint(message),
                .reported_as = decode_error_kind(message),
                .result = decode_value(message.result()),
                .usage = {message.input_tokens(), message.output_tokens()},
                .inherited = message.inherited(),
                .notes = {message.notes().begin(), message.notes().end()},
                .trace = decode_value(message.trace()),
                .steps = message.steps(),
                .step_budget = message.step_budget(),
                .at = message.at(),
                .input_cuts = {message.cuts().begin(), message.cuts().end()},
                .reasoning = decode_value(message.reasoning()).text(),
                .truncated_by = message.truncated_by()};
  if (message.visits() != 0) {
    ended.diagnosis = visit_count{message.most_visited(), message.visits()};
  }
  if (message.has_reply_to()) {
    ended.waiting_for =
        question{message.has_ask() ? std::optional{message.ask()} : std::nullopt, message.reply_to()};
  }
  return ended;
}

}  // namespace mkfan
