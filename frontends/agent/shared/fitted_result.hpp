#pragma once

#include "client/launch/followed_run.hpp"

namespace mkfan {

/// Where the top machine of a run stands.
struct run_position {
  value_list steps;  ///< Its trace so far.
  std::string state;
  std::int64_t steps_charged = 0;
  std::uint64_t done = 0;  ///< Of the branches of the fan-out at work.
  std::uint64_t total = 0;
};

/// A run that this process sees to its end, for a caller that has other things to attend to meanwhile.
/// It holds the run's lock for as long as it lives.
class followed_run {
public:
  /// `on_end` is as for `driver`.
  followed_run(const run_store& store, launched_run run, std::function<void()> on_end = {});

  /// Waits up to `patience`.
  [[nodiscard]] bool has_ended(duration patience) { return driver_.has_ended(patience); }
  /// Lets the calls in flight land, and ends the run as suspended. Asking again does nothing.
  void pause();

  /// Reads what is new in the journal. While a cluster is out of reach, it gives what it knew.
  const run_position& look();
  /// As of the last `look`.
  [[nodiscard]] const run_state& state() const { return reader_.state(); }

private:
  run_store store_;
  run_reader reader_;
  driver driver_;
  run_position position_;
  position seen_ = 0;
  bool pausing_ = false;
};

/// The result of a run that is not live, for a reader with room for about `most_chars`. What does not fit is
/// left out, the trace first, and `omitted` says so.
[[nodiscard]] value_map fitted_result(run_reader& reader, bool with_trace, std::size_t most_chars);

}  // namespace mkfan
