#pragma once

#include <caf/actor_system.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/node/exit_reason.hpp"
#include "base/os/race_annotations.hpp"

namespace mkfan {

/// The CAF actor around a `State`, which names its protocol as `actor` and has `make_behavior`. It differs
/// from `caf::stateful_actor` in three ways:
/// - The state is made on the actor's first turn, so a constructor that throws ends only this actor.
/// - An exception becomes an exit reason that keeps its text.
/// - ThreadSanitizer is told what CAF hands from thread to thread, since Debian's CAF is not instrumented.
template <class State>
class actor_host final : public State::actor::base {
public:
  using base = typename State::actor::base;
  using state_factory = std::function<std::unique_ptr<State>(base*)>;

  actor_host(caf::actor_config& config, state_factory make_state)
      : base{config}, make_state_{std::move(make_state)} {
    this->set_exception_handler(
        [](caf::scheduled_actor* /*self*/, std::exception_ptr& thrown) { return exit_reason_for(thrown); });
  }

  using base::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* host) override {
    happens_before(message.get());
    base::enqueue(std::move(message), host);
  }

  using base::consume;
  caf::invoke_message_result consume(caf::mailbox_element& message) override {
    const ordered_section turn{this};
    happens_after(&message);
    return base::consume(message);
  }

  /// The state holds handles, its own among them, so it goes now and not with the last reference.
  void on_exit() override {
    const ordered_section turn{this};
    state_.reset();
  }

  /// Destroys the messages that were never consumed.
  bool cleanup(caf::error&& reason, caf::execution_unit* host) override {
    const unchecked_section unread_messages;
    return base::cleanup(std::move(reason), host);
  }

private:
  typename base::behavior_type make_behavior() override {
    const ordered_section turn{this};
    state_ = std::exchange(make_state_, {})(this);
    return state_->make_behavior();
  }

  state_factory make_state_;
  std::unique_ptr<State> state_;
};

/// Starts an actor whose state is `State{self, arguments...}`. It lives until it quits or is sent an exit.
template <class State, class... Arguments>
[[nodiscard]] typename State::actor spawn_actor(caf::actor_system& system, Arguments... arguments) {
  return system.spawn<actor_host<State>>([values = std::tuple<Arguments...>{std::move(arguments)...}](
                                             typename State::actor::pointer self) mutable {
    return std::apply([self](auto&... each) { return std::make_unique<State>(self, std::move(each)...); },
                      values);
  });
}

}  // namespace mkfan
