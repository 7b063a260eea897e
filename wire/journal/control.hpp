#pragma once

#include <vector>

#include "wire/proto/journal.pb.h"

namespace mkfan {

enum class recorded_by {
  owner,   ///< It ends a stopped run once the calls in flight have completed.
  client,  ///< The run has no owner and no call in flight, so a stop ends it at once.
  heir,    ///< The same, for a request to a live run that ended before its owner had read it.
};

inline constexpr const char* cancelled_error = "cancelled";

[[nodiscard]] inline bool is_cancel(const pb::Stop& stop) {
  return stop.error() == cancelled_error;
}

/// Whether the run has ended or is told to. The first stop then stands, against all but a cancel.
[[nodiscard]] inline bool is_ending(const pb::Head& head) {
  return head.has_stop() || head.ended();
}

/// A pause, a cancel or a tune as journal records. None if the request changes nothing.
[[nodiscard]] std::vector<pb::Record> control_records(const pb::Control& control, const pb::Head& head,
                                                      recorded_by writer);

/// A stop's error is a code, and after a colon any detail.
[[nodiscard]] inline std::string_view code_of(const pb::Stop& stop) {
  return std::string_view{stop.error()}.substr(0, stop.error().find(':'));
}

}  // namespace mkfan
