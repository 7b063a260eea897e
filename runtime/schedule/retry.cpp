#include "runtime/schedule/retry.hpp"

#include <algorithm>

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration first_backoff = 500ms;
constexpr duration longest_backoff = 8s;
constexpr duration longest_obeyed_wait = 120s;
constexpr duration longest_wait_after_refusal = 30s;
constexpr duration longest_probe_wait = 15s;
/// So many failing calls, for so long, are worth a probe before any has used up its retries.
constexpr std::size_t calls_worth_a_probe = 10;
constexpr duration failing_worth_a_probe = 1s;
/// With an alternative even one is, after a time that a restart or a hiccup does not take.
constexpr duration failing_worth_a_change = 3s;
/// Rate limits hold back every call for a while as a matter of course.
constexpr duration throttling_worth_a_probe = 10s;
/// A probe can wait far longer than this, for a rate limit's pause or for a permit.
constexpr duration evidence_stays_fresh = 1s;
/// A server may answer a probe, and fail all real work.
constexpr std::size_t calls_that_show_an_outage = 50;
/// A rejection is a row's own fault, unless this many come before any reply.
constexpr std::size_t rejections_that_show_a_bad_request = 100;

duration doubling(duration first, std::uint32_t times, duration longest, double jitter) {
  const duration full = std::min(first * (1 << std::min(times, 10U)), longest);
  return from_seconds(to_seconds(full) * (1 - jitter / 4));
}

duration backoff(const call_result& result, std::uint32_t retries_used, double jitter) {
  return std::max(doubling(first_backoff, retries_used, longest_backoff, jitter),
                  std::min<duration>(result.retry_after.value_or(0ms), longest_obeyed_wait));
}

bool is_forbidden(const call_result& result) {
  return result.status == call_status::fatal && result.http_status == 403;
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

retry_decision retry_policy::decide(const attempt& made, call_record& call, double jitter) {
  const call_result& result = made.result;
  if (result.status == call_status::ok || result.status == call_status::refused) {
    on_answer(made);
    return {retry_decision::answer};
  }
  if (result.status == call_status::failed) {
    const bool all_are_bad = !has_replies_ && ++rejections_ >= rejections_that_show_a_bad_request;
    return {all_are_bad ? retry_decision::halt : retry_decision::answer};
  }
  if (result.status == call_status::adjusted || made.queued_out) {
    return {retry_decision::retry};
  }
  if (result.status == call_status::fatal && !(result.may_pass && (has_replies_ || is_forbidden(result)))) {
    return {retry_decision::halt};
  }
  const bool others_work = latest_good_start_ > call.last_failure.value_or(made.started) &&
                           !(trouble_ && trouble_->calls >= calls_that_show_an_outage);
  on_failure(made, call);
  if (is_down()) {
    return hold(made.ended);
  }
  if (result.status == call_status::throttled) {
    return after_refusal(made, call, others_work, jitter);
  }
  if (call.retries_used < limits.retries && (has_replies_ || !is_forbidden(result))) {
    if (trouble_->probes == 0 &&
        (has_alternative || (has_replies_ && trouble_->calls >= calls_worth_a_probe))) {
      ask_for_probe(trouble_->since + (has_alternative ? failing_worth_a_change : failing_worth_a_probe));
    }
    return {retry_decision::retry, backoff(result, call.retries_used++, jitter)};
  }
  if (!has_replies_ && !has_alternative && result.delivered == delivery::not_sent) {
    return {retry_decision::halt};
  }
  return others_work ? retry_decision{retry_decision::answer} : hold(made.ended);
}

retry_decision retry_policy::after_refusal(const attempt& made, call_record& call, bool others_work,
                                           double jitter) {
  const instant gives_up =
      call.first_refusal.emplace(call.first_refusal.value_or(made.ended)) + limits.patience;
  const std::optional<duration> asked = made.result.retry_after;
  if (made.ended >= gives_up && others_work) {
    return {retry_decision::answer};
  }
  if (made.ended >= gives_up || asked > limits.patience) {
    trouble_->is_urgent = true;
    return hold(made.ended);
  }
  const duration wait =
      asked.value_or(doubling(first_backoff / 2, call.refusals, longest_wait_after_refusal, jitter));
  ++call.refusals;
  if (trouble_->probes == 0) {
    ask_for_probe(trouble_->since + std::min(throttling_worth_a_probe, limits.patience));
  }
  return {retry_decision::retry, std::min(wait, gives_up - made.ended)};
}

void retry_policy::on_answer(const attempt& made) {
  has_replies_ = true;
  latest_good_start_ = std::max(latest_good_start_, made.started);
  worked_at_ = made.started;
  // A slow reply to an earlier call says nothing of the provider now.
  if (trouble_ && (made.started >= trouble_->since || (!trouble_->is_outage && !trouble_->has_held))) {
    for_held_ = trouble_->is_outage ? for_held::send_all : trouble_->has_held ? for_held::fail : for_held_;
    trouble_.reset();
    ++streak_;
  }
}

void retry_policy::on_failure(const attempt& made, call_record& call) {
  if (!trouble_) {
    trouble_ = trouble{.since = made.ended};
  }
  trouble_->calls += std::exchange(call.streak, streak_) != streak_ ? 1 : 0;
  trouble_->is_throttled = made.result.status == call_status::throttled;
  call.last_failure = made.ended;
  cause_ = made.result.text;
}

retry_decision retry_policy::hold(instant now) {
  trouble_->has_held = true;
  if (!trouble_->is_outage) {
    ask_for_probe(now);
  }
  return {retry_decision::hold};
}

void retry_policy::ask_for_probe(instant when) {
  if (!is_probing_) {
    trouble_->next_probe = std::min(trouble_->next_probe, when);
  }
}

void retry_policy::probe_sent() {
  is_probing_ = true;
  trouble_->next_probe = never;
}

void retry_policy::probe_withdrawn(instant now) {
  is_probing_ = false;
  if (trouble_) {
    ask_for_probe(now);
  }
}

void retry_policy::probed(const attempt& probe) {
  is_probing_ = false;
  const call_result& result = probe.result;
  if (!trouble_) {
    return;
  }
  if (result.status == call_status::adjusted) {
    ask_for_probe(probe.ended);
    return;
  }
  const bool is_throttled = result.status == call_status::throttled;
  const bool works =
      !is_throttled && result.status != call_status::transient && result.status != call_status::fatal;
  ++trouble_->probes;
  if (works && trouble_->calls < calls_that_show_an_outage) {
    for_held_ = trouble_->is_outage ? for_held::send_all : for_held::fail;
    worked_at_ = probe.started;
    // The count of rows goes on, since none has been answered.
    trouble_ = trouble{.since = probe.ended, .calls = trouble_->calls, .probes = 1};
    return;
  }
  cause_ = works ? cause_ : result.text;
  const instant gives_up = trouble_->since + limits.patience;
  const bool is_dead = result.status == call_status::fatal && (!result.may_pass || is_forbidden(result));
  const bool is_hopeless = is_dead || trouble_->is_urgent || (!has_replies_ && !is_throttled) ||
                           result.retry_after.value_or(0ms) > limits.patience;
  trouble_->is_hopeless = probe.ended >= gives_up || (!works && is_hopeless);
  if (trouble_->is_hopeless && (is_dead || !has_alternative)) {
    for_held_ = for_held::halt;
    return;
  }
  for_held_ = works ? for_held::send_one : for_held::wait;
  trouble_->is_outage = true;
  if (works && !std::exchange(trouble_->has_answered_probe, true)) {
    trouble_->probes = 1;  // It is most likely back, so a bad row on trial must not cost a long wait.
  }
  const duration wait = std::max<duration>(doubling(first_backoff, trouble_->probes, longest_probe_wait, 0),
                                           result.retry_after.value_or(0ms));
  ask_for_probe(std::min(probe.ended + wait, trouble_->is_hopeless ? never : gives_up));
}

bool retry_policy::grants_extra_try(call_record& call) const {
  return call.last_failure && worked_at_ > *call.last_failure + evidence_stays_fresh &&
         !std::exchange(call.had_extra_try, true);
}

std::optional<duration> retry_policy::time_left(instant now) const {
  constexpr duration worth_telling = 2s;
  if (!trouble_ ||
      !(trouble_->is_outage || (trouble_->is_throttled && now >= trouble_->since + worth_telling))) {
    return std::nullopt;
  }
  return std::max<duration>(0s, trouble_->since + limits.patience - now);
}

}  // namespace mkfan
