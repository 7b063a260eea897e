#include "client/launch/reached_limit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "base/os/clock.hpp"
#include "client/inspect/summary.hpp"
#include "wire/codec/advice.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/caps.hpp"
#include "wire/journal/control.hpp"

namespace mkfan {
namespace {

std::string count_text(std::int64_t count) {
  return human_count(static_cast<std::uint64_t>(count));
}

std::string dollar_text(std::int64_t nano_usd) {
  return human_dollars(static_cast<double>(nano_usd) / nanos_per_usd);
}

class limit_check {
public:
  limit_check(run_reader& reader, const next_terms& next) : reader_{reader}, next_{next} {
    merge_limits(limits_, next.terms.limits());
  }

  [[nodiscard]] std::optional<reached_limit> of_failures() const {
    for (const auto& [id, group] : reader_.state().groups()) {
      const std::optional<std::uint64_t> allowed = exceeded_failure_limit(reader_.state(), group, limits_);
      const std::uint64_t failed =
          limits_.has_max_failures() ? reader_.state().failures() : group.header().tally().failures();
      if (allowed && failed > *allowed + next_.redone) {
        return reached(
            "too-many-failures",
            fmt::format("has {}{}, and its limit is {}",
                        counted(failed - next_.redone, "failed branch", "failed branches"),
                        next_.redone > 0 ? " that this would not redo" : "", human_count(*allowed)),
            advise("too-many-failures"));
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<reached_limit> of_cost() const {
    const ledger& money = reader_.state().money();
    const cost used = cost_of(money.billed()) + money.unconfirmed();
    const cost_cap cap = cap_of(limits_);
    if (cap.has_room(used) || !needs_a_call()) {
      return std::nullopt;
    }
    if (cap.tokens && used.tokens >= *cap.tokens) {
      return at_token_cap(used.tokens, *cap.tokens);
    }
    return reached(cost_exhausted_error,
                   fmt::format("has used {}, and its cap is {}", dollar_text(used.nano_usd),
                               dollar_text(cap.nano_usd.value_or(0))),
                   advise("cost-cap"));
  }

  /// A batch needs room for its worst case, so its run stops short of the cap.
  [[nodiscard]] std::optional<reached_limit> of_batch_room() const {
    const pb::Limits& before = head_.limits();
    const bool quotes_the_same =
        limits_.pack() == before.pack() && !next_.has_new_values && next_.redone == 0 &&
        (!next_.terms.has_pin() || next_.terms.pin().settings() == head_.pin().settings());
    const bool has_no_more_room =
        limits_.max_tokens() == before.max_tokens() && limits_.max_nano_usd() == before.max_nano_usd();
    if (code_of(head_.stop()) != cost_exhausted_error || !is_batching(limits_, clock_now()) ||
        !quotes_the_same || !has_no_more_room || !needs_a_call()) {
      return std::nullopt;
    }
    return reached(cost_exhausted_error, "has too little of its cap left for a batch",
                   decode_hint(head_.stop()));
  }

  /// The language's own budgets, for which the top machine itself has stopped.
  [[nodiscard]] std::optional<reached_limit> of_machine() const {
    const pb::Outcome& ended = head_.root().first_failure().outcome();
    const pb::Options& options = next_.terms.options();
    const run_rules before = decode_rules(head_.options().rules());
    run_rules after = decode_rules(options.rules());
    const std::optional<std::int64_t> steps = std::exchange(after.top_budget, before.top_budget);
    if (next_.redone > 0 || next_.has_new_values || after != before) {
      return std::nullopt;
    }
    const std::int64_t tokens = ended.input_tokens() + ended.output_tokens();
    if (ended.error() == cost_exhausted_error && options.has_cost_budget() &&
        options.cost_budget() <= tokens) {
      return at_token_cap(tokens, options.cost_budget());
    }
    if (ended.error() != "budget-exhausted" || ended.step_budget() == 0 ||
        (steps != before.top_budget && steps.value_or(INT64_MAX) > ended.step_budget())) {
      return std::nullopt;
    }
    const advice own = decode_hint(ended);
    return reached(
        ended.error(),
        fmt::format("has used {} of its budget of {}, and cannot go on within it", count_text(ended.steps()),
                    counted(static_cast<std::uint64_t>(ended.step_budget()), "step")),
        own.empty() ? advise("step-cap", {{"enough", 2 * ended.step_budget()}}) : own);
  }

private:
  /// Replies that a batch or the cache holds are had at any cap, and a machine may have only tools left.
  [[nodiscard]] bool needs_a_call() const {
    const batch_state& batching = reader_.state().batching();
    const bool has_replies_waiting =
        !batching.batches().empty() ||
        std::ranges::any_of(batching.lots(), [](const auto& each) { return each.second.is_ready(); });
    if (!next_.terms.needs().model() || has_replies_waiting || (limits_.cache() && !head_.limits().cache())) {
      return false;
    }
    if (next_.redone > 0) {
      return true;
    }
    if (next_.terms.options().rules().program() != head_.options().rules().program()) {
      return false;
    }
    const open_group* leading = leading_group(reader_.state());
    return code_of(head_.stop()) == cost_exhausted_error ||
           (leading != nullptr && workload_of(reader_.state(), *leading).left > 0 && calls_a_model(*leading));
  }

  [[nodiscard]] static bool calls_a_model(const open_group& group) {
    return !group.header().tally().models().empty();
  }

  [[nodiscard]] reached_limit at_token_cap(std::int64_t used, std::int64_t cap) const {
    return reached(cost_exhausted_error,
                   fmt::format("has used {} tokens, and its cap is {}", count_text(used), count_text(cap)),
                   advise("token-cap"));
  }

  [[nodiscard]] reached_limit reached(std::string error, const std::string& what, advice remedy) const {
    remedy.facts.emplace_back("run", reader_.id());
    return {{.code = "limit-reached",
             .message = fmt::format("run '{}' {}", reader_.id(), what),
             .remedy = std::move(remedy)},
            std::move(error)};
  }

  run_reader& reader_;
  const next_terms& next_;
  const pb::Head& head_ = reader_.head();
  pb::Limits limits_ = head_.limits();
};

}  // namespace

std::optional<reached_limit> limit_in_the_way(run_reader& reader, const next_terms& next) {
  const limit_check check{reader, next};
  for (const auto kind : {&limit_check::of_failures, &limit_check::of_cost, &limit_check::of_batch_room,
                          &limit_check::of_machine}) {
    if (std::optional<reached_limit> found = (check.*kind)()) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace mkfan
