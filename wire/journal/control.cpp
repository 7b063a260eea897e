#include "wire/journal/control.hpp"

namespace mkfan {
namespace {

bool takes_stop(const pb::Head& head, const pb::Stop& stop, recorded_by writer) {
  if (!head.ended()) {
    return writer != recorded_by::owner || !head.has_stop() || (is_cancel(stop) && !is_cancel(head.stop()));
  }
  if (writer == recorded_by::owner || is_cancel(head.stop())) {
    return false;
  }
  const pb::RunStatus status =
      head.has_stop() ? head.stop().status() : head.root().first_failure().outcome().status();
  // Of the runs that have ended, only one that waits can still be cancelled, or one that was live when asked.
  return (status == pb::SUSPENDED && stop.status() == pb::HALT) ||
         (writer == recorded_by::heir && is_cancel(stop) && status != pb::DONE);
}

}  // namespace

std::vector<pb::Record> control_records(const pb::Control& control, const pb::Head& head,
                                        recorded_by writer) {
  std::vector<pb::Record> records;
  if (control.has_tune()) {
    *records.emplace_back().mutable_tuned() = control.tune();
  }
  if (control.has_stop() && takes_stop(head, control.stop(), writer)) {
    // A run whose process died during a cancel is still to be ended, as cancelled.
    *records.emplace_back().mutable_stopping() = is_cancel(head.stop()) ? head.stop() : control.stop();
    if (writer != recorded_by::owner) {
      records.emplace_back().mutable_ended();
    }
  }
  return records;
}

}  // namespace mkfan
