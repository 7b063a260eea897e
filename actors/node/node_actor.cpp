#include "actors/node/node_actor.hpp"

#include <fmt/format.h>

#include "actors/node/log.hpp"
#include "base/os/clock.hpp"
#include "base/os/random.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// In a cluster a client also sends a Wakeup, so polling only makes up for a lost message.
constexpr duration poll_interval_in_cluster = 2s;
constexpr duration poll_interval_alone = 250ms;

}  // namespace

node_actor::node_actor(node_context& context, node_settings settings,
                       std::shared_ptr<backend_factory> backends)
    : context_{context},
      settings_{std::move(settings)},
      id_{fmt::format("{:016x}", secure_random())},
      neighbours_{settings_.joins_cluster ? nullptr : std::make_shared<local_peers>(backends)},
      backends_{neighbours_ ? neighbours_ : std::move(backends)},
      cluster_{id_, settings_.name, settings_.lease, clock_now()},
      next_poll_{settings_.joins_cluster ? instant{0} : clock_now() + poll_interval_alone} {}

void node_actor::on_start() {
  const auto self = address_of(this);
  worker_ = context_.actors.spawn<worker_actor>(
      context_,
      working::worker_settings{id_, settings_.name, settings_.slots, settings_.lease, secure_random},
      std::move(backends_), [self](pb::Presence presence, bool is_idle) {
        self.send(described{std::move(presence), is_idle});
      });
  if (settings_.joins_cluster) {
    subscription_ = listen(*context_.ports.messages, subjects::everyone, self);
    pb::Envelope roll_call;
    roll_call.mutable_wakeup()->set_roll_call(true);
    broadcast(std::move(roll_call));
  }
}

void node_actor::handle(supervise message) {
  entrusted_.emplace(message.run, std::move(message.done));
  settle_soon();
}

void node_actor::handle(const steer& message) {
  if (const auto found = hosted_.find(message.run); found != hosted_.end()) {
    found->second.send(supervisor_actor::steer{message.control});
  } else if (entrusted_.contains(message.run)) {
    early_controls_.emplace(message.run, message.control);
  }
}

void node_actor::handle(drain message) {
  draining_ = true;
  drained_ = std::move(message.done);
  worker_state_.reset();
  worker_.send(worker_actor::drain{});
}

void node_actor::handle(const arrival& message) {
  std::optional<pb::Envelope> opened = unpack(message);
  if (!opened) {
    return;
  }
  if (opened->has_presence()) {
    cluster_.on_presence(opened->presence(), clock_now());
  } else if (opened->has_wakeup()) {
    (opened->wakeup().roll_call() ? next_beat_ : next_poll_) = {};
  } else if (const auto found = hosted_.find(opened->offer().run()); found != hosted_.end()) {
    found->second.send(supervisor_actor::overheard{*std::move(opened)});
  }
  settle_soon();
}

void node_actor::handle(described message) {
  worker_state_ = std::move(message);
  announce();
  settle_soon();
}

void node_actor::handle(polled message) {
  polling_ = false;
  if (message.open) {
    release_removed(*message.open);
    open_ = *std::move(message.open);
    std::set<std::string> ids;
    for (const auto& [run, keys] : open_) {
      ids.insert(run);
    }
    cluster_.set_open_runs(ids);
    worker_.send(worker_actor::open_runs{std::move(ids)});
  }
  for (registry::control_request& each : message.controls) {
    if (const auto found = hosted_.find(each.run); found != hosted_.end()) {
      found->second.send(supervisor_actor::steer{std::move(each.control), std::move(each.key)});
    }
  }
  settle_soon();
}

void node_actor::handle(const examined& message) {
  const std::string& run = message.run;
  examining_.erase(run);
  if (!message.stored) {
    handle(retired{run});
    return;
  }
  const std::optional<supervising::claim> claim =
      entrusted_.contains(run) ? supervising::claim{id_, settings_.name, true}
                               : cluster_.consider(run, message.stored->state.head().owner());
  if (!claim || !wants_runs()) {
    return;
  }
  log_about(spdlog::level::info, run, {}, claim->owner_died ? "taking it over" : "supervising it");
  hosted_.emplace(run, context_.actors.spawn<supervisor_actor>(
                           context_, std::move(*message.stored), *claim,
                           [self = address_of(this), run](const std::string& trouble) {
                             self.send(retired{run, trouble});
                           }));
  while (const auto control = early_controls_.extract(run)) {
    handle(steer{run, control.mapped()});
  }
  next_poll_ = settings_.joins_cluster ? instant{0} : next_poll_;
  announce();
  settle_soon();
}

void node_actor::handle(const retired& message) {
  examining_.erase(message.run);
  if (hosted_.erase(message.run) != 0) {
    sweep_if_removed(message.run);
  }
  early_controls_.erase(message.run);
  if (const auto caller = entrusted_.extract(message.run)) {
    caller.mapped()(message.trouble);
  } else if (!message.trouble.empty()) {
    log_about(spdlog::level::err, message.run, {}, message.trouble);
    pb::Envelope alarm;
    alarm.mutable_offer()->set_run(message.run);
    alarm.mutable_offer()->set_trouble(message.trouble);
    context_.ports.messages->publish(subjects::followers(message.run), seal_envelope(alarm, settings_.name));
  }
  announce();
  settle_soon();
}

void node_actor::handle(shut_down message) {
  if (settings_.joins_cluster) {
    pb::Envelope goodbye;  // With no lease, so that the others forget this node at once.
    goodbye.mutable_presence()->set_node(id_);
    goodbye.mutable_presence()->set_draining(true);
    broadcast(std::move(goodbye));
  }
  for (const auto& [run, supervisor] : hosted_) {
    supervisor.send(message);
  }
  worker_.send(message);
  quit();
}

void node_actor::settle() {
  if (!worker_state_) {
    return;
  }
  const instant now = clock_now();
  for (const auto& [run, done] : entrusted_) {
    examine(run);
  }
  if (now >= next_poll_ && !polling_) {
    next_poll_ = now + (settings_.joins_cluster ? poll_interval_in_cluster : poll_interval_alone);
    poll();
  }
  settle_at(polling_ ? never : next_poll_);
  if (auto sharers = neighbours_ ? neighbours_->provider_sharers() : cluster_.provider_sharers();
      sharers != sharers_) {
    sharers_ = std::move(sharers);
    worker_.send(worker_actor::provider_sharers{sharers_});
  }
  if (!settings_.joins_cluster) {
    return;
  }
  if (now >= next_beat_) {
    next_beat_ = now + cluster_.beat();
    worker_.send(worker_actor::describe{});
  }
  if (wants_runs()) {
    for (const std::string& run : cluster_.due(hosted_runs(), now)) {
      examine(run);
    }
  } else {
    for (const auto& [run, supervisor] : hosted_) {
      supervisor.send(supervisor_actor::hand_over{});
    }
  }
  if (drained_ && worker_state_->is_idle && hosted_.empty()) {
    std::exchange(drained_, {})();
  }
  settle_at(std::min(next_beat_, cluster_.next_wake(now)));
}

/// The last node to drain keeps its runs, and claims others, until its own replies are in their journals.
bool node_actor::wants_runs() const {
  return !draining_ || (!cluster_.has_successor() && !(worker_state_ && worker_state_->is_idle));
}

void node_actor::poll() {
  polling_ = true;
  const auto self = address_of(this);
  context_.journal_io.post(
      [keys = context_.ports.keys, self, lists_runs = settings_.joins_cluster, hosts = !hosted_.empty()] {
        self.send(polled{lists_runs ? std::optional{registry::open_runs(*keys)} : std::nullopt,
                         hosts ? registry::controls(*keys) : std::vector<registry::control_request>{}});
      },
      [self](const std::string& what) {
        spdlog::error("cannot read the list of runs: {}", what);
        self.send(polled{});
      });
}

void node_actor::examine(const std::string& run) {
  if (hosted_.contains(run) || !examining_.insert(run).second) {
    return;
  }
  const auto self = address_of(this);
  const auto listed = open_.find(run);
  context_.journal_io.post(
      [&ports = context_.ports, self, run,
       keys = listed != open_.end() ? listed->second : std::vector<std::string>{}] {
        auto stored = std::make_shared<stored_run>(load_run(*ports.journals, run));
        if (stored->last == 0 || stored->state.head().ended()) {
          stored.reset();
          // These keys were listed before the journal was read, so none belongs to a later resumption.
          for (const std::string& key : keys) {
            ports.keys->erase(key);
          }
        }
        self.send(examined{run, std::move(stored)});
      },
      [self, run](const std::string& what) {
        self.send(retired{run, what});
      });
}

/// A run that loses the key it was listed by has most likely been removed. Handing it over makes even an idle
/// supervisor write, and so find out; and it does no harm to a run that is still there.
void node_actor::release_removed(const registry::key_lists& open) {
  for (const auto& [run, supervisor] : hosted_) {
    if (entrusted_.contains(run)) {
      continue;
    }
    const auto before = open_.find(run);
    const auto now = open.find(run);
    if (now == open.end() || (before != open_.end() &&
                              std::ranges::find_first_of(now->second, before->second) == now->second.end())) {
      supervisor.send(supervisor_actor::hand_over{});
    }
  }
}

/// A supervisor stores content before the append that tells it of its run's removal.
void node_actor::sweep_if_removed(const std::string& run) {
  context_.journal_io.post([&ports = context_.ports, run] {
    if (ports.journals->last(run) == 0 && !registry::has_run(*ports.keys, run)) {
      ports.journals->remove(run);
      ports.blobs->remove(run);
    }
  });
}

void node_actor::announce() {
  if (!settings_.joins_cluster || !worker_state_) {
    return;
  }
  pb::Envelope message;
  pb::Presence& presence = *message.mutable_presence() = worker_state_->presence;
  presence.set_node(id_);
  presence.set_name(settings_.name);
  presence.set_draining(draining_);
  presence.set_lease_ms(static_cast<std::uint32_t>(to_ms(settings_.lease)));
  for (const auto& [run, supervisor] : hosted_) {
    presence.add_runs(run);
  }
  broadcast(std::move(message));
}

void node_actor::broadcast(pb::Envelope message) {
  context_.ports.messages->publish(subjects::everyone, seal_envelope(message, settings_.name));
}

std::set<std::string> node_actor::hosted_runs() const {
  std::set<std::string> runs;
  for (const auto& [run, supervisor] : hosted_) {
    runs.insert(run);
  }
  return runs;
}

}  // namespace mkfan
