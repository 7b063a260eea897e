#include "runtime/interpreter/execution.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runtime/host/builtin_hooks.hpp"
#include "runtime/interpreter/missing_data.hpp"

namespace mkfan {
namespace {

constexpr double produce_temperature = 0.4;
constexpr double sample_temperature = 0.8;

/// A fold's partial results go back to the model as text, so only its last reply is held to a form.
reply_form form_of(const state_site& site, const execution_notes& notes) {
  reply_form form = text_form(site);
  form.for_judge = notes.conditions > 0;
  if (wording::is_partial(notes.part)) {
    form.keeps_empty = !form.strict;  // It would stand for a whole group of rows.
    return form;
  }
  form.parse = site.state.parse;
  if (const json_schema* schema = site.code.find_schema(site.owner, site.state)) {
    form.schema = *schema;
  }
  return form;
}

/// Gives the request the call that goes with its user message and its form.
void word_call(const state_site& site, const execution_notes& notes, const attachments& attached,
               model_request& request) {
  const machine_state& state = site.state;
  std::vector<picture_part> pictures;
  pictures.reserve(attached.pictures.size());
  for (const picture& shown : attached.pictures) {
    pictures.push_back({shown});
  }
  if (notes.conditions > 0) {
    request.call = {.tier = state.tier,
                    .system = wording::notes_system(notes.part),
                    .pictures = std::move(pictures),
                    .conditions = notes.conditions};
    return;
  }
  const json_schema* schema = request.form.schema ? &*request.form.schema : nullptr;
  request.call = {.tier = notes.tier.value_or(state.tier),
                  .pictures = std::move(pictures),
                  .temperature = state.sample > 0 ? sample_temperature : produce_temperature,
                  .reason = state.reason,
                  .schema = schema != nullptr && request.form.strict ? schema->document() : value{},
                  .rated_field = notes.rated_field};
  wording::system_message system =
      wording::produce_system(state, schema, notes.part, request.user.has_fence(), notes.subject);
  if (site.in_force < edition::terse) {
    request.call.system = std::move(system.long_form);
    return;
  }
  request.call.system = std::move(system.text);
  request.call.schema_note = system.schema_note;
  request.long_system = std::move(system.long_form);
}

std::variant<call_request, outcome> ask_tool(const state_site& site, const scope& names) {
  renderer render{site};
  tool_request tool{.call = {.name = site.state.target, .input = render.input(site.state, names)},
                    .effectful = !site.code.read_only_tools.contains(site.state.target)};
  if (const std::optional<std::string> too_much = render.overflow()) {
    return prompt_overflow(*too_much);
  }
  if (std::optional<outcome> refused = refuse_lost_attachments(render.attached)) {
    return *std::move(refused);
  }
  return call_request{std::move(tool), site.state.name, std::move(render.cuts)};
}

outcome read_observation(const state_site& site, const call_result& observation) {
  if (observation.status != call_status::ok) {
    return failure("tool: " + observation.text);
  }
  outcome done{.result = observation.data.value_or(observation.text), .observed = observation.text};
  for (const std::string& note : observation.notes) {
    done.notes.insert("state '" + site.state.name + "' " + note);
  }
  const auto looks = [](const gate& each) { return each.kind != gate_kind::otherwise; };
  if (site.holds(guard::tool_error_notes) && std::ranges::none_of(site.state.gates, looks) &&
      reports_error(site.state.target, observation.text)) {
    done.notes.insert("the tool of state '" + site.state.name +
                      "' reported an error, and no gate looked at it");
  }
  return done;
}

}  // namespace

std::variant<call_request, outcome> execution::advance(const state_site& site, const scope& names,
                                                       const execution_notes& notes, answer_queue& answers) {
  const bool is_tool = site.state.kind == state_kind::tool;
  while (const call_result* reply = answers.peek_call()) {
    std::optional<outcome> ended =
        is_tool ? read_observation(site, *reply) : read_reply(site, form_of(site, notes), *reply);
    answers.pop();
    if (ended) {
      note_missing_fields(site, names, *ended);
      return *std::move(ended);
    }
  }
  if (std::optional<outcome> refused = refuse_empty_prompt(site, names)) {
    return *std::move(refused);
  }
  return is_tool ? ask_tool(site, names) : ask_model(site, names, notes);
}

std::variant<call_request, outcome> execution::ask_model(const state_site& site, const scope& names,
                                                         const execution_notes& notes) const {
  renderer render{site};
  model_request model{.user = render.prompt(site.state.prompt, names),
                      .variant = notes.variant,
                      .form = form_of(site, notes)};
  if (const std::optional<std::string> too_much = render.overflow()) {
    return prompt_overflow(*too_much);
  }
  if (std::optional<outcome> refused = refuse_attachments(render.attached)) {
    return *std::move(refused);
  }
  if (!notes.feedback.empty()) {
    model.user.append("\n\n[Repair feedback] " + notes.feedback);
  }
  word_call(site, notes, render.attached, model);
  if (misses_ > 0) {
    model.original = std::make_shared<const model_request>(model);
    model.user.append(wording::rejected_reply);
    model.user.append_fenced(rejected_);
    model.user.append(wording::rejected_because);
    model.user.append_fenced(complaint_);
    model.user.append(wording::answer_again);
    word_call(site, notes, render.attached, model);
  }
  return call_request{std::move(model), site.state.name, std::move(render.cuts)};
}

std::optional<outcome> execution::read_reply(const state_site& site, const reply_form& form,
                                             const call_result& reply) {
  auto output = read_output(form, reply);
  usage_ += reply.usage;
  if (output) {
    outcome done{.result = *std::move(output), .usage = usage_};
    done.reasoning = site.state.reason ? reply.reasoning : "";
    done.model = reply.model;
    done.logprob = reply.logprob;
    done.was_packed = reply.packed != 0;
    if (reply.truncated) {
      done.truncated_by = reply.finish_reason.empty() ? "length" : reply.finish_reason;
    }
    if (reply.truncated && form.strict) {
      done.notes.insert("state '" + site.state.name + "' kept a reply that ran into its token cap");
    }
    return done;
  }
  reply_fault& fault = output.error();
  if (fault.kind == reply_fault::chance && !std::exchange(asked_again_, true)) {
    return std::nullopt;
  }
  if (fault.kind == reply_fault::malformed && form.schema && misses_ < schema_repairs) {
    ++misses_;
    rejected_ = first_code_points(reply.text, quoted_reply_chars);
    complaint_ = std::move(fault.error);
    return std::nullopt;
  }
  too_long_ = fault.kind == reply_fault::too_long;
  outcome failed = failure(std::move(fault.error), std::move(fault.hint), fault.reported_as);
  failed.rejected_reply = reply.status == call_status::ok && site.charges_rejections();
  failed.usage = form.strict || failed.rejected_reply ? usage_ : token_usage{};
  return failed;
}

std::string halt_error(const std::string& reason, error_kind kind) {
  return kind == error_kind::named ? reason : "state-error: " + reason;
}

}  // namespace mkfan
