#include "client/inspect/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/schedule/cost.hpp"
#include "wire/journal/task_key.hpp"

namespace mkfan {
namespace {

constexpr std::int64_t most_intervals = 120;
/// A bin of latencies is this much wider than the last, so its middle is within half a percent of each.
constexpr double bin_growth = 1.01;

int bin_of(std::uint32_t ms) {
  return static_cast<int>(std::lround(std::log1p(ms) / std::log(bin_growth)));
}

}  // namespace

void timeline::interval::absorb(const interval& other) {
  ok += other.ok;
  failed += other.failed;
  calls += other.calls;
  tokens += other.tokens;
  nano_usd += other.nano_usd;
  for (const auto& [bin, count] : other.by_latency) {
    by_latency[bin] += count;
  }
}

value timeline::interval::latency_at(double share) const {
  double rank = 0;
  for (const auto& [bin, count] : by_latency) {
    rank += share * count;
  }
  for (const auto& [bin, count] : by_latency) {
    rank -= count;
    if (rank <= 0) {
      return std::llround(std::pow(bin_growth, bin) - 1);
    }
  }
  return {};
}

timeline::interval& timeline::current() {
  for (; running_ms_ / interval_ms_ >= most_intervals; interval_ms_ *= 2) {
    std::vector<interval> merged((intervals_.size() + 1) / 2);
    for (std::size_t index = 0; index < intervals_.size(); ++index) {
      merged[index / 2].absorb(intervals_[index]);
    }
    intervals_ = std::move(merged);
  }
  intervals_.resize(static_cast<std::size_t>(running_ms_ / interval_ms_) + 1);
  return intervals_.back();
}

void timeline::add_step(const pb::Advanced& step, interval& now) {
  open_fan_outs_.erase(step.answer().group().id());
  if (step.has_outcome() && open_fan_outs_.contains(step.group())) {
    ++(step.outcome().status() == pb::DONE ? now.ok : now.failed);
  }
  if (step.answer().has_call() && !is_pack(step.index())) {  // A pack's rows bring its call.
    add_call(step.answer().call(), now);
  }
}

void timeline::add_call(const pb::Call& call, interval& now) const {
  if (call.model().empty() || call.cached() || call.attempt_ms().empty()) {
    return;
  }
  // A reply from before a retry comes again as a spare. A batch's may be collected long after it was asked
  // for.
  if (call.started_ms() < rewound_ms_ && !call.batched()) {
    return;
  }
  const double share = 1.0 / std::max(1U, call.packed());
  now.calls += share;
  if (!call.batched() && call.status() != pb::Call::FAILED) {
    now.by_latency[bin_of(*call.attempt_ms().rbegin())] += share;
  }
}

void timeline::add(const pb::Entry& entry) {
  const bool resumes = std::any_of(entry.records().begin(), entry.records().end(),
                                   [](const pb::Record& each) { return each.has_resumed(); });
  if (entry.has_running_ms()) {
    running_ms_ += std::max<std::int64_t>(0, entry.running_ms() - stored_ms_.value_or(entry.running_ms()));
    stored_ms_ = entry.running_ms();
  } else if (!is_stopped_ && !resumes) {
    running_ms_ += std::max<std::int64_t>(0, entry.time_ms() - latest_ms_);
  }
  latest_ms_ = entry.time_ms();
  is_stopped_ = entry.ended();
  interval& now = current();
  for (const pb::Record& record : entry.records()) {
    if (record.has_advanced()) {
      add_step(record.advanced(), now);
    } else if (record.has_opened() && record.opened().parent_group() == 0) {
      rewound_ms_ = record.opened().seeds().empty() ? 0 : entry.time_ms();
    } else if (record.opened().kind() == pb::FAN_OUT) {
      open_fan_outs_.insert(record.opened().id());
    } else if (const pb::Session& session = record.accounted().session(); session.has_billed()) {
      const pb::Usage before = std::exchange(billed_by_session_[session.id()], session.billed());
      now.tokens += session.billed().input_tokens() + session.billed().output_tokens() -
                    before.input_tokens() - before.output_tokens();
      now.nano_usd += session.billed().nano_usd() - before.nano_usd();
    }
  }
}

timeline timeline::until(std::int64_t now_ms) const {
  pb::Entry silence;
  silence.set_time_ms(now_ms);
  timeline longer = *this;
  longer.add(silence);
  return longer;
}

value_map timeline::document() const {
  value_list points;
  std::int64_t tokens = 0;
  std::int64_t nano_usd = 0;
  std::int64_t end_ms = 0;
  for (const interval& each : intervals_) {
    tokens += each.tokens;
    nano_usd += each.nano_usd;
    end_ms = std::min(end_ms + interval_ms_, running_ms_);
    points.emplace_back(value_map{{"seconds", static_cast<double>(end_ms) / 1000},
                                  {"ok", each.ok},
                                  {"failed", each.failed},
                                  {"calls", std::llround(each.calls)},
                                  {"p50_ms", each.latency_at(0.5)},
                                  {"p95_ms", each.latency_at(0.95)},
                                  {"tokens", tokens},
                                  {"cost_usd", static_cast<double>(nano_usd) / nanos_per_usd}});
  }
  return {{"interval_seconds", static_cast<double>(interval_ms_) / 1000}, {"points", std::move(points)}};
}

}  // namespace mkfan
