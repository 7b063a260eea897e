#include "actors/node/flush_timer.hpp"

#include <caf/actor_system.hpp>
#include <caf/send.hpp>

namespace mkfan {

void flush_timer::soon() {
  if (!std::exchange(is_queued_, true)) {
    caf::anon_send(self_, flush_due{});
  }
}

void flush_timer::at(instant time, instant now) {
  if (time < alarm_) {
    alarm_ = time;
    caf::delayed_anon_send(self_, std::max(time - now, duration{0}), flush_due{time});
  }
}

bool flush_timer::accept(flush_due message) {
  if (message.alarm == never) {
    is_queued_ = false;
    return true;
  }
  if (message.alarm != alarm_) {
    return false;
  }
  alarm_ = never;
  return !is_queued_;
}

}  // namespace mkfan
