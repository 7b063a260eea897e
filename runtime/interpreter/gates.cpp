#include "runtime/interpreter/gates.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/host/builtin_hooks.hpp"

namespace mkfan {
namespace {

constexpr std::size_t judge_raw_chars = 200;

}  // namespace

gate_scan::progress gate_scan::advance(const state_site& site, const gate_subject& subject,
                                       answer_queue& answers) {
  const std::vector<gate>& gates = site.state.gates;
  eligible_.clear();
  for (std::size_t index = 0; index < gates.size(); ++index) {
    if (subject.after_deposit.may_fire(gates[index], index)) {
      eligible_.push_back(index);
    }
  }
  while (next_ < eligible_.size()) {
    const gate_kind kind = gates[eligible_[next_]].kind;
    if (kind == gate_kind::otherwise) {
      return fire(eligible_[next_], "otherwise");
    }
    if (auto next =
            kind == gate_kind::hook ? ask_hook(site, subject, answers) : ask_judge(site, subject, answers)) {
      return *std::move(next);
    }
  }
  marks_ = {};
  return gate_verdict{.error = "no-gate-matched"};
}

std::optional<gate_scan::progress> gate_scan::ask_hook(const state_site& site, const gate_subject& subject,
                                                       answer_queue& answers) {
  const std::string& hook = site.state.gates[eligible_[next_]].hook;
  if (answers.peek_call() == nullptr) {
    return call_request{
        hook_call{hook, subject.after_deposit.context, subject.result, site.holds(guard::deep_hooks)},
        site.state.name};
  }
  const call_result reply = *answers.peek_call();
  answers.pop();
  if (reply.status != call_status::ok) {
    return gate_verdict{.error = halt_error("hook: " + reply.text), .records_step = false};
  }
  if (const auto key = missing_key_of_hook(hook, subject.after_deposit.context);
      key && site.checks_fields()) {
    notes_.insert(fmt::format("a gate of state '{}' compared {}, which was missing", site.state.name, *key));
  }
  if (reply.text != "true") {
    ++next_;
    return std::nullopt;
  }
  gate_verdict verdict = fire(eligible_[next_], "hook");
  marks_.set("hook", hook);
  return verdict;
}

std::optional<gate_scan::progress> gate_scan::ask_judge(const state_site& site, const gate_subject& subject,
                                                        answer_queue& answers) {
  std::vector<std::size_t> batch;
  for (auto i = next_; i < eligible_.size() && site.state.gates[eligible_[i]].kind == gate_kind::prose; ++i) {
    batch.push_back(eligible_[i]);
  }
  judging::progress next = judge_.advance(site, subject, batch, answers);
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::move(*call);
  }
  if (auto* opening = std::get_if<group_request>(&next)) {
    return std::move(*opening);
  }
  const judgment& given = std::get<judgment>(next);
  const judging asked = std::exchange(judge_, {});
  usage_ += asked.usage();
  consulted_judge_ = true;
  if (!given.choice) {
    return undecided(site, given);
  }
  std::optional<progress> verdict;
  if (const auto position = static_cast<std::size_t>(given.choice->number - 1); position < batch.size()) {
    verdict = fire(batch[position], "llm");
  }
  marks_.set("judge_model", given.model);
  if (!given.choice->read_as.empty()) {
    marks_.set("judge_parse", given.choice->read_as);
  }
  if (asked.notes()) {
    marks_.set("judge_fold", asked.notes()->summary());
  }
  if (!verdict) {
    marks_.set("judge_none", ++nones_);
    next_ += batch.size();
  }
  return verdict;
}

gate_verdict gate_scan::undecided(const state_site& site, const judgment& given) {
  const reply_fault& fault = given.choice.error();
  const bool falls_back = given.answered && (!site.holds(guard::real_verdicts) || site.rules.judge_fallback);
  for (; falls_back && next_ < eligible_.size(); ++next_) {
    if (site.state.gates[eligible_[next_]].kind == gate_kind::otherwise) {
      notes_.insert(
          fmt::format("the judge of state '{}' gave no verdict, so `otherwise` fired", site.state.name));
      marks_.set("judge_fallback", true);
      marks_.set("judge_raw", first_code_points(given.reply, judge_raw_chars));
      return fire(eligible_[next_], "otherwise");
    }
  }
  if (fault.kind != reply_fault::malformed) {
    return {.error = halt_error(fault.error, fault.reported_as), .hint = fault.hint, .records_step = false};
  }
  marks_ = falls_back ? value_map{{"judge_fallback", true}}
                      : value_map{{"judge_raw", first_code_points(given.reply, judge_raw_chars)}};
  return {.error = fault.error, .hint = falls_back ? advice{} : fault.hint};
}

gate_verdict gate_scan::fire(std::size_t index, std::string_view via) {
  marks_.set("gate_via", via);
  return {.fired = index};
}

}  // namespace mkfan
