#include "runtime/interpreter/judging.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t judge_context_chars = 4000;

/// The context and the reasoning are background, so they keep the language's marked cuts.
std::string context_for_judge(const value_map& context, chunk_source& chunks,
                              std::vector<std::string>& cuts) {
  constexpr std::string_view gap = "…[context_truncated]…";
  const value whole{context};
  std::string text = json_head(whole, chunks, judge_context_chars + 1);
  if (count_code_points(text) <= judge_context_chars) {
    return text;
  }
  cuts.emplace_back("the context shown to the judge");
  const std::size_t kept = judge_context_chars - count_code_points(gap);
  return std::string{first_code_points(text, kept / 2)}.append(gap).append(
      json_tail(whole, chunks, kept - kept / 2));
}

std::string reasoning_for_judge(const state_site& site, const value& reasoning,
                                std::vector<std::string>& cuts) {
  constexpr std::size_t most_bytes_per_code_point = 4;
  std::string text = reasoning.text();
  list_reader branches{reasoning, site.chunks};
  const std::size_t enough = site.rules.value_chars * most_bytes_per_code_point;
  for (std::size_t i = 0; i < branches.size() && (enough == 0 || text.size() <= enough); ++i) {
    if (const value each = branches.at(i); each.truthy()) {
      text.append(text.empty() ? "" : "\n---\n").append(each.text());
    }
  }
  formatted shown = format_value(text, site.chunks, site.rules.value_chars);
  if (shown.cut) {
    cuts.emplace_back("the reasoning shown to the judge");
  }
  return std::move(shown.text);
}

std::string options_of(const machine_state& state, const std::vector<std::size_t>& batch) {
  std::vector<std::string_view> conditions;
  conditions.reserve(batch.size());
  for (const std::size_t index : batch) {
    conditions.emplace_back(state.gates.at(index).when);
  }
  return wording::judge_options(conditions);
}

reply_form verdict_form(const state_site& site, std::size_t conditions) {
  reply_form form{.strict = site.holds(guard::whole_replies), .for_judge = true, .options = conditions + 1};
  form.follow(site.rules);
  return form;
}

judgment no_judgment(outcome failed) {
  return {.choice = tl::unexpected{reply_fault{.error = std::move(failed.error),
                                               .hint = std::move(failed.hint),
                                               .reported_as = failed.reported_as}},
          .answered = false};
}

}  // namespace

judging::progress judging::advance(const state_site& site, const gate_subject& subject,
                                   const std::vector<std::size_t>& batch, answer_queue& answers) {
  for (;;) {
    if (std::optional<progress> noting = take_notes(site, subject, batch, answers)) {
      return *std::move(noting);
    }
    const call_result* reply = answers.peek_call();
    if (reply == nullptr) {
      return ask(site, subject, batch);
    }
    std::optional<judgment> given = read(site, subject, batch.size(), *reply);
    answers.pop();
    if (given) {
      return *std::move(given);
    }
  }
}

/// Nothing once the judge can be asked.
std::optional<judging::progress> judging::take_notes(const state_site& site, const gate_subject& subject,
                                                     const std::vector<std::size_t>& batch,
                                                     answer_queue& answers) {
  if (!notes_ && !site.cuts_values() && holds_results(subject.result) &&
      format_value(subject.result, site.chunks, site.rules.value_chars).cut) {
    if (!allows_folds(site.rules)) {
      return no_judgment(prompt_overflow(advise(
          "judged-results-overflow", {{"state", site.state.name}, {"chars", site.rules.value_chars}})));
    }
    if (fold needed{site, "part", subject.result}; needed.can_split()) {
      notes_ = std::move(needed);
    }
  }
  if (!notes_ || site.rules.dry_run) {
    return std::nullopt;
  }
  const fold_origin origin = [&] {
    std::vector<std::string> cuts;
    group_request level = subject.origin();
    level.label += fmt::format("~gate{}", batch.front() + 1);
    level.shared.context = {{"context", context_for_judge(subject.after_deposit.context, site.chunks, cuts)}};
    level.shared.tainted = {"part", "context"};
    level.shared.fold_gates = batch;
    return level;
  };
  auto level = notes_->advance(site, origin, answers);
  if (auto* failed = std::get_if<outcome>(&level)) {
    return no_judgment(std::move(*failed));
  }
  auto* opening = std::get_if<group_request>(&level);
  return opening != nullptr ? std::optional<progress>{std::move(*opening)} : std::nullopt;
}

judging::progress judging::ask(const state_site& site, const gate_subject& subject,
                               const std::vector<std::size_t>& batch) const {
  const frame& now = subject.after_deposit;
  model_request judge{
      .call = {.tier = site.state.tier, .system = wording::judge_system(), .conditions = batch.size()},
      .variant = std::to_string(now.visits_of(site.state.name)),
      .form = verdict_form(site, batch.size())};
  renderer render{site};
  judge.user.append(notes_ ? wording::judge_notes : wording::judge_output);
  judge.user.append_fenced(notes_
                               ? format_value(notes_->remainder(), site.chunks, site.rules.value_chars).text
                               : render.show(subject.result, "the result shown to the judge"));
  if (const std::optional<std::string> too_much = render.overflow()) {
    return no_judgment(prompt_overflow(*too_much));
  }
  if (const std::string reasoning = reasoning_for_judge(site, subject.reasoning, render.cuts);
      !reasoning.empty()) {
    judge.user.append(wording::judge_reasoning);
    judge.user.append_fenced(reasoning);
  }
  judge.user.append(wording::judge_context);
  judge.user.append_fenced(context_for_judge(now.context, site.chunks, render.cuts));
  judge.user.append(options_of(site.state, batch));
  if (reminds_) {
    judge.original = std::make_shared<const model_request>(judge);
    judge.user.append(wording::judge_again);
  }
  return call_request{std::move(judge), site.state.name, std::move(render.cuts),
                      notes_ && site.rules.dry_run ? std::optional{notes_->skipped()} : std::nullopt};
}

/// Nothing when the judge is to be asked again.
std::optional<judgment> judging::read(const state_site& site, const gate_subject& subject,
                                      std::size_t conditions, const call_result& reply) {
  judgment given{read_verdict(verdict_form(site, conditions), reply), reply.status == call_status::ok,
                 reply.model, reply.text};
  const auto fault = given.choice ? reply_fault::lasting : given.choice.error().kind;
  bool asks_again = false;
  if (fault == reply_fault::too_long && allows_folds(site.rules) && holds_results(subject.result)) {
    fold shorter = notes_ ? *notes_ : fold{site, "part", subject.result};
    asks_again = shorter.can_split();
    if (asks_again) {
      shorter.tighten(site.chunks);
      notes_ = std::move(shorter);
    }
  } else if (site.holds(guard::whole_replies) &&
             (fault == reply_fault::chance || fault == reply_fault::malformed)) {
    asks_again = !std::exchange(asked_again_, true);
    reminds_ = fault == reply_fault::malformed;
  }
  if (given.answered || site.holds(guard::whole_replies)) {
    usage_ += reply.usage;
  }
  return asks_again ? std::nullopt : std::optional{std::move(given)};
}

token_usage judging::usage() const {
  token_usage all = usage_;
  return all += notes_ ? notes_->usage() : token_usage{};
}

machine_state note_taking_state(const machine_state& judged, const plan& shared) {
  machine_state state{.name = judged.name, .tier = judged.tier};
  state.prompt = parse_template(
      fmt::format("{}{{{{part}}}}{}{{{{context}}}}", wording::notes_subject, wording::judge_context));
  state.prompt.literals.back() = options_of(judged, shared.fold_gates);
  return state;
}

}  // namespace mkfan
