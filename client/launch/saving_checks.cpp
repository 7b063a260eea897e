#include "client/launch/saving_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/clock.hpp"

namespace mkfan {

void check_batching(const run_options& given, const pb::Limits& limits, const pb::Pin& pin,
                    const warning_sink& warn) {
  if (given.deadline && !limits.batch()) {
    throw input_error{{.code = "bad-usage",
                       .message = "a deadline says how long to wait for batches, and the run uses none",
                       .remedy = advise("deadline-needs-batch")}};
  }
  if (limits.batch() && !given.deadline && !is_batching(limits, clock_now())) {
    warn({.level = severity::warning,
          .code = "deadline-passed",
          .message = "the run's time for batches is over, so its calls go live",
          .remedy = advise("batch-again")});
  }
  if (!limits.batch() || pin.provider().empty() || pin.takes_batches()) {
    return;
  }
  diagnostic finding{
      .code = "no-batches",
      .message = fmt::format("provider '{}' has no batch API that mkfan speaks", pin.provider())};
  if (pin.simulated()) {
    finding.level = severity::warning;
    finding.message += ", so its calls go live";
    warn(finding);
    return;
  }
  finding.remedy = advise("no-batches");
  throw input_error{std::move(finding)};
}

void check_packing(const program& code, const warning_sink& warn) {
  const auto has_plain_over = [](const auto& each) {
    return std::ranges::any_of(each.second.states, [](const machine_state& state) {
      return state.kind == state_kind::generative && state.over && !state.reason;
    });
  };
  if (std::ranges::none_of(code.machines, has_plain_over)) {
    warn({.level = severity::warning,
          .code = "nothing-to-pack",
          .message =
              "only a state with `over` and `prompt`, and no `reason`, can be packed, and there is none"});
  }
}

}  // namespace mkfan
