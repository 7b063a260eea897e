#include "actors/supervisor/throughput_meter.hpp"

#include "wire/journal/workload.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t marks_kept = 30;
constexpr duration shortest_window = 1s;
/// A shorter wait may be that for a limit per minute, which is part of how fast the run goes.
constexpr duration longest_usual_wait = 70s;

}  // namespace

void throughput_meter::follow(const run_state& run, instant now) {
  const open_group* leading = leading_group(run);
  if (const std::uint64_t id = leading != nullptr ? leading->header().id() : 0; id != group_) {
    *this = {};
    group_ = id;
  }
  if (leading == nullptr || !marks_.empty() || leading->startable() == 0) {
    return;
  }
  keeps_rows_ = keeps_rows_.value_or(leading->finished_count() > 0);
  if (!*keeps_rows_ || leading->startable() == leading->header().width()) {
    marks_.push_back({now, workload_of(run, *leading).finished});
  }
}

void throughput_meter::report(const run_state& run, pb::LiveStatus& status, instant now) {
  if (marks_.empty()) {
    return;
  }
  const std::uint64_t finished = workload_of(run, *run.find(group_)).finished;
  const pb::Wait& wait = status.wait();
  if (finished < marks_.back().finished ||
      (status.has_wait() && !wait.is_steady() && to_ms(now - longest_usual_wait) > wait.since_ms())) {
    marks_ = {{now, finished}};
  } else if (finished > marks_.back().finished) {
    marks_.push_back({now, finished});
  }
  // Calls that start together end together, so less than one wave of them says little.
  const std::uint64_t wave = wait.is_steady() ? 1 : std::max<std::uint64_t>(1, status.running());
  while (marks_.size() > marks_kept && finished - marks_[1].finished >= wave) {
    marks_.pop_front();
  }
  if (finished - marks_.front().finished >= wave && marks_.back().at - marks_.front().at >= shortest_window) {
    pb::LiveStatus::Throughput& lately = *status.mutable_throughput();
    lately.set_group(group_);
    lately.set_finished(finished - marks_.front().finished);
    lately.set_since_ms(to_ms(marks_.front().at));
    lately.set_until_ms(to_ms(marks_.back().at));
  }
}

}  // namespace mkfan::supervising
