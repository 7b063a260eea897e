#include "runtime/schedule/retry.hpp"

#include <algorithm>

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration first_backoff = 500ms;
constexpr duration longest_backoff = 8s;
constexpr duration longest_obeyed_wait = 120s;
/// Fewer failing calls than this, after the provider has worked, may just be bad rows.
constexpr std::size_t calls_that_show_an_outage = 10;
/// A rejection is a row's own fault, unless this many come before any reply.
constexpr std::size_t rejections_that_show_a_bad_request = 100;

duration backoff(const call_result& result, std::uint32_t retries_used, double jitter) {
  const duration full = std::min(first_backoff * (1 << std::min(retries_used, 10U)), longest_backoff);
  const duration own = from_seconds(to_seconds(full) * (1 - jitter / 4));
  return std::max(own, std::min<duration>(result.retry_after.value_or(0ms), longest_obeyed_wait));
}

}  // namespace

retry_decision decide_for_tool(const call_result& result, call_record& call, std::uint32_t retries,
                               double jitter) {
  const bool may_repeat = result.status == call_status::transient || result.status == call_status::throttled;
  if (!may_repeat || call.retries_used >= retries) {
    return {retry_decision::answer};
  }
  return {retry_decision::retry, backoff(result, call.retries_used++, jitter)};
}

retry_decision retry_policy::decide(const attempt& made, call_record& call, std::uint32_t retries,
                                    double jitter) {
  switch (made.result.status) {
    case call_status::ok:
    case call_status::refused:
      has_replies_ = true;
      latest_good_start_ = std::max(latest_good_start_, made.started);
      failing_calls_ = 0;
      return {retry_decision::answer};
    case call_status::failed:
      return {!has_replies_ && ++failing_calls_ >= rejections_that_show_a_bad_request
                  ? retry_decision::halt
                  : retry_decision::answer};
    case call_status::throttled:  // The governor holds it back.
    case call_status::adjusted:
      return {retry_decision::retry};
    case call_status::fatal:
      return {retry_decision::halt};
    case call_status::transient:
      break;
  }
  if (!call.first_failure) {
    call.first_failure = made.ended;
    ++failing_calls_;
  }
  if (call.retries_used < retries) {
    return {retry_decision::retry, backoff(made.result, call.retries_used++, jitter)};
  }
  return {provider_is_down(made, call) ? retry_decision::halt : retry_decision::answer};
}

bool retry_policy::provider_is_down(const attempt& made, const call_record& call) const {
  if (latest_good_start_ > *call.first_failure) {
    return false;  // It answered others while this call kept failing.
  }
  const bool unreachable = made.result.delivered == delivery::not_sent;
  if (call.retries_used == 0) {  // One quick failure says little: slower calls may be about to succeed.
    return failing_calls_ >= (has_replies_ || !unreachable ? rejections_that_show_a_bad_request : 1);
  }
  return unreachable || !has_replies_ || failing_calls_ >= calls_that_show_an_outage;
}

}  // namespace mkfan
