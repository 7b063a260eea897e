#pragma once

#include <memory>
#include <string>

#include "base/time.hpp"

/// All of CAF that mkfan uses. Its headers are slow to compile and change between versions, so only
/// actor.cpp includes them.
namespace mkfan {

class actor;

namespace detail {

struct letter {
  virtual ~letter() = default;
  virtual void deliver(actor& receiver) = 0;
};

template <class Actor, class Message>
struct letter_for final : letter {
  explicit letter_for(Message sent) : message{std::move(sent)} {}
  void deliver(actor& receiver) override { static_cast<Actor&>(receiver).handle(std::move(message)); }
  Message message;
};

class mailbox;
class actor_host;
void post(const mailbox& target, std::shared_ptr<letter> sent);

}  // namespace detail

/// Reaches an `Actor` from any thread. A message that the actor has no `handle` for does not compile.
/// An actor ends when it quits, or when no address of it is left. Mailboxes have no bound: senders keep one.
template <class Actor>
class address {
public:
  address() = default;
  explicit address(std::shared_ptr<const detail::mailbox> target) : target_{std::move(target)} {}

  template <class Message>
  void send(Message message) const {
    detail::post(*target_, std::make_shared<detail::letter_for<Actor, Message>>(std::move(message)));
  }

private:
  std::shared_ptr<const detail::mailbox> target_;
};

/// State that one thread at a time works on. Nothing in it may block.
class actor {
public:
  virtual ~actor() = default;

protected:
  virtual void on_start() {}
  /// Runs after `settle_soon` and at `settle_at`.
  virtual void settle() {}
  /// A handler threw. By default that is a bug, and ends the process.
  virtual void on_failure(const std::string& what);

  /// Asks for one `settle` after the messages that are waiting now, which is what makes batches.
  void settle_soon();
  void settle_at(instant time);
  void quit();

  template <class Self>
  [[nodiscard]] address<Self> address_of(const Self* /*self*/) const {
    return address<Self>{own_mailbox()};
  }

private:
  friend class detail::actor_host;
  [[nodiscard]] std::shared_ptr<const detail::mailbox> own_mailbox() const;

  detail::actor_host* host_ = nullptr;
};

/// The threads that actors run on. No address may outlive it.
class actor_system {
public:
  explicit actor_system(std::size_t threads);
  ~actor_system();

  template <class Actor, class... Arguments>
  [[nodiscard]] address<Actor> spawn(Arguments&&... arguments) {
    return address<Actor>{launch(std::make_shared<Actor>(std::forward<Arguments>(arguments)...))};
  }
  /// Returns once every actor has ended.
  void wait();

private:
  [[nodiscard]] std::shared_ptr<const detail::mailbox> launch(std::shared_ptr<actor> state);

  struct scheduler;
  std::unique_ptr<scheduler> scheduler_;
};

}  // namespace mkfan
