#include "client/inspect/run_activity.hpp"

#include <algorithm>

namespace mkfan {
namespace {

/// A run that finishes nothing for longer than this, and than its rate was measured for, has left that rate.
constexpr std::int64_t least_telling_silence_ms = 5000;

double seconds_in(std::int64_t ms) {
  return static_cast<double>(std::max<std::int64_t>(0, ms)) / 1000;
}

}  // namespace

run_activity::run_activity(const stored_run& run, bool live, const absentees& absent, instant now)
    : run_{run},
      head_{run.state.head()},
      // What the last worker said before it left is of no use.
      status_{live && !(absent.is_everyone && head_.owner().empty()) ? head_.live_status()
                                                                     : pb::LiveStatus::default_instance()},
      absent_{absent},
      now_ms_{to_ms(now)},
      is_live_{live},
      is_stalled_{live && absent.has(head_.owner())},
      is_at_work_{live && !is_stalled_ && !head_.owner().empty()} {}

double run_activity::seconds() const {
  return seconds_in(run_.running_ms +
                    (is_at_work_ ? std::max<std::int64_t>(0, now_ms_ - run_.updated_ms) : 0));
}

void run_activity::add_to(value_map& document) const {
  add_workers(document);
  document.set("notes", notes());
  document.set("stalled", is_stalled_);
  document.set("wait", is_at_work_ && status_.has_wait()
                           ? value_map{{"cause", status_.wait().cause()},
                                       {"since", iso_time(status_.wait().since_ms())}}
                           : value{});
  add_time_left(document);
}

void run_activity::add_workers(value_map& document) const {
  std::uint64_t running = status_.running();
  value_list workers;
  std::set<std::string> lost_names;
  for (const pb::LiveStatus::Worker& each : status_.workers()) {
    const bool is_lost = absent_.has(each.node());
    value_map fields{{"name", each.name()}, {"running", is_lost ? 0 : each.running()}};
    if (is_lost) {
      fields.set("lost", true);
      running -= std::min(running, each.running());
      lost_names.insert(each.name());
    }
    workers.emplace_back(std::move(fields));
  }
  value_list slowest;
  for (const pb::LiveStatus::Task& each : status_.slowest()) {
    if (!lost_names.contains(each.worker())) {
      slowest.emplace_back(value_map{{"branch", each.branch()},
                                     {"worker", each.worker()},
                                     {"seconds", seconds_in(now_ms_ - each.since_ms())}});
    }
  }
  document.set("running", running);
  document.set("workers", std::move(workers));
  document.set("slowest", std::move(slowest));
}

value_list run_activity::notes() const {
  value_list notes;
  if (!is_stalled_) {
    notes.assign(status_.notes().begin(), status_.notes().end());
  }
  if (is_live_ && head_.owner().empty()) {
    notes.emplace_back("waiting for a worker to take the run");
  } else if (is_stalled_) {
    notes.emplace_back(absent_.is_everyone ? "no live worker has the run: it goes on once a worker is started"
                                           : "no live worker has the run: another takes it over in a moment");
  }
  if (is_live_ && head_.has_stop()) {
    notes.emplace_back("stopping (" + head_.stop().error() + ") once the calls in flight have landed");
  }
  return notes;
}

void run_activity::add_time_left(value_map& document) const {
  const pb::LiveStatus::Throughput& lately = status_.throughput();
  const open_group* leading = leading_group(run_.state);
  const std::int64_t window_ms = lately.until_ms() - lately.since_ms();
  value rate;
  value seconds_left;
  if (is_at_work_ && !head_.has_stop() && (!status_.has_wait() || status_.wait().is_steady()) &&
      leading != nullptr && leading->header().id() == lately.group() &&
      now_ms_ - lately.until_ms() <= std::max(window_ms, least_telling_silence_ms)) {
    const workload work = workload_of(run_.state, *leading);
    const double per_second = static_cast<double>(lately.finished()) / seconds_in(window_ms);
    const double per_branch =
        (static_cast<double>(work.finished) + work.left) / static_cast<double>(leading->header().width());
    rate = per_second / std::max(1.0, per_branch);
    seconds_left = work.left / per_second;
  }
  document.set("rate", std::move(rate));
  document.set("seconds_left", std::move(seconds_left));
}

}  // namespace mkfan
