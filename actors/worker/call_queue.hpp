#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "actors/worker/effects.hpp"
#include "runtime/schedule/governor.hpp"

namespace mkfan::working {

/// The calls of all runs that are ready to go. One starts when a slot is free and its provider's governor
/// allows. Tools and hooks queue under the empty name.
class call_queue {
public:
  /// Starts the job's call and tells the governor of it; gives nothing if the call is gone.
  using starter = std::function<std::optional<governor::ticket>(job_id)>;

  explicit call_queue(std::size_t slots) : slots_{slots} {}

  void set_limits(const std::string& provider, const provider_limits& limits, instant now);
  /// How many other nodes are calling each provider. Its limits are split evenly.
  void share_with(std::map<std::string, std::size_t> others, instant now);

  void push(const std::string& provider, job_id job) { lines_[provider].waiting.push_back(job); }
  void push_first(const std::string& provider, job_id job) { lines_[provider].waiting.push_front(job); }
  /// Takes out each waiting job that `take` accepts.
  void withdraw(const std::string& provider, const std::function<bool(job_id)>& take) {
    std::erase_if(lines_[provider].waiting, take);
  }
  void pump(instant now, const starter& start);
  /// True for a call that timed out only because it queued behind too many.
  bool on_result(std::uint64_t job, const call_result& result, instant now);
  /// Frees the slot of a call whose run is gone.
  void abandoned(std::uint64_t job);

  [[nodiscard]] std::size_t in_flight() const { return in_flight_.size(); }
  [[nodiscard]] bool is_paused(const std::string& provider, instant now) const;
  /// Whether calls wait only for their turn under the provider's rate, configured or found.
  [[nodiscard]] bool is_paced(const std::string& provider, instant now) const;
  [[nodiscard]] instant next_wake() const;

private:
  struct line {
    std::deque<job_id> waiting;
    provider_limits limits;
    governor pace;
  };

  void split_limits(instant now);

  std::size_t slots_;
  std::unordered_map<std::uint64_t, std::pair<governor*, governor::ticket>> in_flight_;  ///< By job.
  std::map<std::string, line> lines_;
  std::map<std::string, std::size_t> others_;
};

}  // namespace mkfan::working
