#pragma once

#include "base/files/temporary_folder.hpp"
#include "client/estimate/estimate.hpp"
#include "client/launch/launch.hpp"

namespace mkfan {

/// Estimates the run that a request would start. Its lists wait in a private temporary store meanwhile.
class estimator {
public:
  /// `reply_tokens` is the longest reply to expect. @throws input_error for whatever `launch` would refuse,
  /// but for a missing key.
  estimator(launch_request whole, std::optional<std::int64_t> reply_tokens, const advice_wording& word,
            const warning_sink& warn);

  /// Calls nothing. @throws input_error for a machine with too many routes to follow.
  [[nodiscard]] estimate result();

  /// The same run on `rows` rows of each list.
  /// @throws input_error when there is no list to choose rows from, or a tool could have an effect.
  [[nodiscard]] launch_request pilot(std::size_t rows);
  /// Narrows later results by what the pilot took. @pre It is done.
  void learn_from(run_reader& pilot);

private:
  launch_request whole_;
  temporary_folder folder_;  ///< Before the store, which is closed before its files are removed.
  run_store store_;
  prepared_run prepared_;
  blob_reader content_;
  estimate_request asked_;
};

}  // namespace mkfan
