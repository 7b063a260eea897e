#include "runtime/schedule/balancer.hpp"

#include <algorithm>
#include <tuple>

namespace mkfan {
namespace {

constexpr duration first_rest = std::chrono::seconds{1};
constexpr duration longest_rest = std::chrono::seconds{15};
/// Fewer may be the fault of their rows.
constexpr std::uint32_t failures_that_leave_out = 3;

bool is_answer(const call_result& result) {
  return result.status != call_status::transient && result.status != call_status::throttled &&
         result.status != call_status::fatal;
}

}  // namespace

std::optional<balancer::pick> balancer::start(const std::vector<std::size_t>& tried, instant now) {
  enum standing { due_for_trial, working, left_out };
  const auto standing_of = [&](const endpoint& each) {
    return !each.next_trial ? working : *each.next_trial <= now ? due_for_trial : left_out;
  };
  const auto rank = [&](const endpoint& each) {
    return std::tuple{standing_of(each), each.in_flight, each.last_turn};
  };
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < endpoints_.size(); ++index) {
    if (std::ranges::find(tried, index) == tried.end() &&
        (!best || rank(endpoints_[index]) < rank(endpoints_[*best]))) {
      best = index;
    }
  }
  const bool has_working =
      std::ranges::any_of(endpoints_, [](const endpoint& each) { return !each.next_trial; });
  if (!best || (standing_of(endpoints_[*best]) == left_out && !tried.empty() && has_working)) {
    return std::nullopt;
  }
  endpoint& chosen = endpoints_[*best];
  const bool is_trial = standing_of(chosen) == due_for_trial;
  if (is_trial) {
    chosen.next_trial = never;
  }
  ++chosen.in_flight;
  chosen.last_turn = ++turns_;
  return pick{*best, is_trial};
}

balancer::change balancer::finish(pick picked, const call_result& result, instant now) {
  endpoint& used = endpoints_.at(picked.endpoint);
  const bool was_left_out = used.next_trial.has_value();
  --used.in_flight;
  if (is_answer(result)) {
    used = {.in_flight = used.in_flight, .last_turn = used.last_turn};
    return was_left_out ? change::back : change::none;
  }
  const bool is_failing =
      ++used.failures >= failures_that_leave_out || result.delivered == delivery::not_sent;
  if (was_left_out ? picked.is_trial : is_failing) {
    used.rest = std::clamp(2 * used.rest, first_rest, longest_rest);
    used.next_trial = now + used.rest;
  }
  return !was_left_out && is_failing ? change::left_out : change::none;
}

bool balancer::may_pass_on(pick picked, const call_result& result) {
  return result.delivered == delivery::not_sent ||
         (picked.is_trial && !is_answer(result) && result.delivered == delivery::answered &&
          result.usage.total() == 0);
}

}  // namespace mkfan
