#include "wire/journal/control.hpp"

namespace mkfan {
namespace {

bool takes_stop(const pb::Head& head, const pb::Stop& stop, recorded_by writer) {
  if (writer == recorded_by::owner) {
    return !is_ending(head);
  }
  const pb::RunStatus status =
      head.has_stop() ? head.stop().status() : head.root().first_failure().outcome().status();
  // Of the runs that have ended, only one that waits can still be cancelled.
  return !head.ended() || (status == pb::SUSPENDED && stop.status() == pb::HALT);
}

}  // namespace

std::vector<pb::Record> control_records(const pb::Control& control, const pb::Head& head,
                                        recorded_by writer) {
  std::vector<pb::Record> records;
  if (control.has_tune()) {
    *records.emplace_back().mutable_tuned() = control.tune();
  }
  if (control.has_stop() && takes_stop(head, control.stop(), writer)) {
    *records.emplace_back().mutable_stopping() = control.stop();
    if (writer == recorded_by::client) {
      records.emplace_back().mutable_ended();
    }
  }
  return records;
}

}  // namespace mkfan
