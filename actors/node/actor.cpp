#include "actors/node/actor.hpp"

#include <spdlog/spdlog.h>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "base/os/clock.hpp"

namespace mkfan::detail {

struct delivery {
  std::shared_ptr<letter> content;
};
struct settle_now {};
struct alarm {
  instant time;
};

}  // namespace mkfan::detail

// These never leave the process: NATS carries Protobuf.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::detail::delivery)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::detail::settle_now)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::detail::alarm)

namespace mkfan {
namespace detail {

class mailbox {
public:
  caf::actor handle;
};

void post(const mailbox& target, std::shared_ptr<letter> sent) {
  caf::anon_send(target.handle, delivery{std::move(sent)});
}

class actor_host final : public caf::event_based_actor {
public:
  actor_host(caf::actor_config& config, std::shared_ptr<mkfan::actor> state)
      : caf::event_based_actor{config}, state_{std::move(state)} {
    state_->host_ = this;
  }

  caf::behavior make_behavior() override {
    guarded([&] { state_->on_start(); });
    return {[this](const delivery& sent) { guarded([&] { sent.content->deliver(*state_); }); },
            [this](settle_now) {
              settling_ = false;
              guarded([&] { state_->settle(); });
            },
            [this](alarm rung) {
              if (rung.time == alarm_) {
                alarm_ = never;
                settle_soon();
              }
            }};
  }

  /// The state may hold the actor's own address, so it goes now and not with the last reference.
  void on_exit() override { state_.reset(); }

  void settle_soon() {
    if (!std::exchange(settling_, true)) {
      caf::anon_send(caf::actor_cast<caf::actor>(this), settle_now{});
    }
  }

  void settle_at(instant time) {
    if (time < alarm_) {
      alarm_ = time;
      delayed_anon_send(caf::actor_cast<caf::actor>(this), std::max(time - clock_now(), duration{0}),
                        alarm{time});
    }
  }

private:
  /// CAF would end the actor and drop the exception's text.
  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const std::exception& cause) {
      state_->on_failure(cause.what());
    }
  }

  std::shared_ptr<mkfan::actor> state_;
  bool settling_ = false;
  instant alarm_ = never;
};

}  // namespace detail

namespace {

/// CAF leaves a reference to its logger in each thread that starts a system or spawns, and a system that ends
/// on another thread would wait for it for ever.
void let_go_of_logger() {
  CAF_SET_LOGGER_SYS(nullptr);
}

}  // namespace

void actor::on_failure(const std::string& what) {
  spdlog::critical("internal error: {}", what);
  std::abort();
}

void actor::settle_soon() {
  host_->settle_soon();
}

void actor::settle_at(instant time) {
  host_->settle_at(time);
}

void actor::quit() {
  host_->quit();
}

std::shared_ptr<const detail::mailbox> actor::own_mailbox() const {
  return std::make_shared<const detail::mailbox>(detail::mailbox{caf::actor_cast<caf::actor>(host_)});
}

struct actor_system::scheduler {
  struct settings : caf::actor_system_config {
    explicit settings(std::size_t threads) {
      // The default policy polls, and so burns a fifth of a core on a node that is nearly idle.
      set("scheduler.policy", caf::atom("sharing"));
      set("scheduler.max-threads", threads);
    }
  };

  explicit scheduler(std::size_t threads) : config{threads} {}

  settings config;
  caf::actor_system system{config};
};

actor_system::actor_system(std::size_t threads) : scheduler_{std::make_unique<scheduler>(threads)} {
  let_go_of_logger();
}

actor_system::~actor_system() = default;

void actor_system::wait() {
  scheduler_->system.await_all_actors_done();
}

std::shared_ptr<const detail::mailbox> actor_system::launch(std::shared_ptr<actor> state) {
  caf::actor handle = scheduler_->system.spawn<detail::actor_host>(std::move(state));
  let_go_of_logger();
  return std::make_shared<const detail::mailbox>(detail::mailbox{std::move(handle)});
}

}  // namespace mkfan
