#include "client/inspect/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/schedule/cost.hpp"

namespace mkfan {
namespace {

constexpr std::int64_t most_intervals = 120;
constexpr double bins_per_doubling = 4;

}  // namespace

void timeline::interval::absorb(const interval& other) {
  ok += other.ok;
  failed += other.failed;
  calls += other.calls;
  tokens += other.tokens;
  nano_usd += other.nano_usd;
  std::transform(by_latency.begin(), by_latency.end(), other.by_latency.begin(), by_latency.begin(),
                 std::plus{});
}

value timeline::interval::latency_at(double share) const {
  double rank = share * static_cast<double>(calls);
  for (std::size_t bin = 0; bin < latency_bins && calls > 0; ++bin) {
    const auto count = static_cast<double>(by_latency[bin]);
    if (rank <= count) {
      return std::llround(std::exp2((static_cast<double>(bin) + rank / count) / bins_per_doubling) - 1);
    }
    rank -= count;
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
  if (const auto& attempts = step.answer().call().attempt_ms(); !attempts.empty()) {
    const auto bin = static_cast<std::size_t>(std::log2(1.0 + *attempts.rbegin()) * bins_per_doubling);
    ++now.by_latency[std::min(bin, latency_bins - 1)];
    ++now.calls;
  }
}

void timeline::add(const pb::Entry& entry) {
  const bool resumes = std::any_of(entry.records().begin(), entry.records().end(),
                                   [](const pb::Record& each) { return each.has_resumed(); });
  if (!is_stopped_ && !resumes) {
    running_ms_ += std::max<std::int64_t>(0, entry.time_ms() - latest_ms_);
  }
  latest_ms_ = entry.time_ms();
  is_stopped_ = entry.ended();
  interval& now = current();
  for (const pb::Record& record : entry.records()) {
    if (record.has_advanced()) {
      add_step(record.advanced(), now);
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
  interval total;
  std::int64_t end_ms = 0;
  for (const interval& each : intervals_) {
    total.absorb(each);
    end_ms = std::min(end_ms + interval_ms_, running_ms_);
    points.emplace_back(value_map{{"seconds", static_cast<double>(end_ms) / 1000},
                                  {"ok", each.ok},
                                  {"failed", each.failed},
                                  {"calls", each.calls},
                                  {"p50_ms", each.latency_at(0.5)},
                                  {"p95_ms", each.latency_at(0.95)},
                                  {"tokens", total.tokens},
                                  {"cost_usd", static_cast<double>(total.nano_usd) / nanos_per_usd}});
  }
  return {{"interval_seconds", static_cast<double>(interval_ms_) / 1000}, {"points", std::move(points)}};
}

}  // namespace mkfan
