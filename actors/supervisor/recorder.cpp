#include "actors/supervisor/recorder.hpp"

#include <algorithm>

#include "wire/codec/advice.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/journal/control.hpp"

namespace mkfan::supervising {
namespace {

/// A reader replays at most this much, and snapshots take at most an eighth of the journal.
constexpr std::size_t least_bytes_between_snapshots = 2U << 20;
constexpr std::size_t records_per_snapshot_byte = 8;

}  // namespace

recorder::recorder(stored_run run, std::string sender)
    : state_{std::move(run.state)},
      sender_{std::move(sender)},
      next_{run.last + 1},
      snapshot_at_{run.snapshot_at},
      bytes_since_snapshot_{run.bytes_since_snapshot},
      running_time_{std::chrono::milliseconds{run.running_ms}} {
  carrier_.add_records();
}

void recorder::commit_carried() {
  carrier_.AppendToString(&gathering_.records);
  state_.apply(std::exchange(*carrier_.mutable_records(0), {}), next_);
}

void recorder::stop(pb::RunStatus status, const std::string& error, const advice& hint) {
  if (is_ending(head())) {
    return;
  }
  record([&](pb::Record& out) {
    out.mutable_stopping()->set_status(status);
    out.mutable_stopping()->set_error(error);
    encode_hint(hint, *out.mutable_stopping());
  });
}

void recorder::then(effect next) {
  auto& queue = !gathering_.records.empty() ? gathering_.held : behind_append_ ? *behind_append_ : ready_;
  queue.push_back(std::move(next));
}

std::string recorder::send(std::string subject, pb::Envelope message) {
  std::string bytes = seal_envelope(message, sender_);
  then(publish{std::move(subject), bytes});
  return bytes;
}

void recorder::send_now(std::string subject, pb::Envelope message) {
  ready_.emplace_back(publish{std::move(subject), seal_envelope(message, sender_)});
}

void recorder::appended() {
  if (behind_append_) {
    std::move(behind_append_->begin(), behind_append_->end(), std::back_inserter(ready_));
    behind_append_.reset();
  }
}

std::vector<effect> recorder::flush(instant now) {
  if (!behind_append_ && !gathering_.records.empty()) {
    std::string entry = close_entry(now);
    ready_.emplace_back(append{next_++, std::move(entry), std::move(gathering_.blobs)});
    behind_append_ = std::move(gathering_.held);
    gathering_ = {};
  }
  return std::exchange(ready_, {});
}

std::string recorder::close_entry(instant now) {
  pb::Entry rest;
  bytes_since_snapshot_ += gathering_.records.size();
  if (head().ended() || bytes_since_snapshot_ >= std::max(least_bytes_between_snapshots,
                                                          records_per_snapshot_byte * snapshot_bytes_)) {
    *rest.mutable_snapshot() = state_.snapshot();
    snapshot_bytes_ = rest.snapshot().ByteSizeLong();
    snapshot_at_ = next_;
    bytes_since_snapshot_ = 0;
  }
  running_time_ += std::max(duration{0}, now - std::exchange(last_entry_at_, now).value_or(now));
  set_header(rest, {.time = now,
                    .epoch = head().epoch(),
                    .ended = head().ended(),
                    .snapshot_at = snapshot_at_,
                    .running_ms = to_ms(running_time_)});
  std::string entry = std::move(gathering_.records);
  rest.AppendToString(&entry);
  return entry;
}

}  // namespace mkfan::supervising
