#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include "base/time.hpp"

namespace mkfan {

/// From an actor to itself: it may be time to flush its core.
struct flush_due {
  instant alarm = never;  ///< `never` for the one that `soon` sends.
};

/// Decides when an actor flushes its core, by sending it `flush_due`.
class flush_timer {
public:
  using owner = caf::typed_actor<caf::reacts_to<flush_due>>;

  explicit flush_timer(owner self) : self_{std::move(self)} {}

  /// Asks for one flush after the messages that are waiting now, which is what makes batches.
  void soon();
  /// Asks for a flush at `time`, unless an earlier alarm is set.
  void at(instant time, instant now);
  /// Whether to flush now. False for an alarm that an earlier one has replaced.
  [[nodiscard]] bool accept(flush_due message);

private:
  owner self_;
  bool is_queued_ = false;
  instant alarm_ = never;
};

}  // namespace mkfan

// No message of an actor leaves the process: NATS carries Protobuf.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::flush_due)
