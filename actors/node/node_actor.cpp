#include "actors/node/node_actor.hpp"

#include <fmt/format.h>

#include <caf/send.hpp>

#include "actors/node/actor_host.hpp"
#include "actors/node/log.hpp"
#include "base/os/random.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/journal/ownerless.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// In a cluster a client also sends a Wakeup, so polling only makes up for a lost message.
constexpr duration poll_interval_in_cluster = 2s;
constexpr duration poll_interval_alone = 250ms;

std::string internal_error(const caf::error& reason) {
  return "internal error: " + text_of(reason);
}

[[noreturn]] void end_process(const caf::error& reason) {
  spdlog::critical("{}", internal_error(reason));
  std::abort();
}

}  // namespace

std::string new_node_id() {
  return fmt::format("{:016x}", secure_random());
}

node_actor spawn_node(node_context& context, node_settings settings,
                      std::shared_ptr<backend_factory> backends) {
  node_actor root =
      spawn_actor<node_state>(context.system, std::ref(context), std::move(settings), std::move(backends));
  // Nothing stands above the root to replace it, and its callers would wait for ever.
  root->attach_functor([](const caf::error& reason) {
    if (reason) {
      end_process(reason);
    }
  });
  return root;
}

node_state::node_state(actor::pointer self, node_context& context, node_settings settings,
                       std::shared_ptr<backend_factory> backends)
    : self_{self},
      context_{context},
      settings_{std::move(settings)},
      id_{settings_.id.empty() ? new_node_id() : settings_.id},
      neighbours_{settings_.joins_cluster ? nullptr : std::make_shared<local_peers>(backends)},
      ownership_{id_, settings_.name, settings_.lease, context.now()},
      flushes_{actor{self}},
      worker_{spawn_actor<worker_state>(
          context.system, std::ref(context),
          working::worker_settings{id_, settings_.name, settings_.slots, settings_.lease, secure_random},
          neighbours_ ? neighbours_ : std::move(backends), worker_state::parent{actor{self}})},
      next_poll_{settings_.joins_cluster ? instant{0} : context.now() + poll_interval_alone} {}

node_actor::behavior_type node_state::make_behavior() {
  self_->set_down_handler([this](const caf::down_msg& message) { handle(message); });
  self_->set_exit_handler([this](const caf::exit_msg& /*message*/) { shut_down(); });
  self_->monitor(worker_);
  if (settings_.joins_cluster) {
    subscriptions_ = {listen(*context_.ports.messages, subjects::everyone, actor{self_}),
                      listen(*context_.ports.messages, subjects::echo(settings_.name), actor{self_})};
    pb::Envelope roll_call;
    roll_call.mutable_wakeup()->set_roll_call(true);
    broadcast(std::move(roll_call));
  }
  return {
      [this](flush_due message) { handle(message); },
      [this](const arrival& message) { handle(message); },
      [this](worker_described& message) { handle(message); },
      [this](registry_polled& message) { handle(message); },
      [this](run_loaded& message) { handle(message); },
      [this](supervise_run& message) { handle(message); },
      [this](const steer_run& message) { handle(message); },
      [this](drain_node& message) { handle(message); },
  };
}

void node_state::handle(flush_due message) {
  if (flushes_.accept(message) && worker_presence_) {
    flush();
  }
}

void node_state::handle(const arrival& message) {
  std::optional<pb::Envelope> opened = unpack(message);
  if (!opened) {
    return;
  }
  if (opened->has_presence()) {
    ownership_.on_presence(opened->presence(), context_.now());
  } else if (opened->has_wakeup()) {
    (opened->wakeup().roll_call() ? next_beat_ : next_poll_) = {};
  } else if (const auto found = supervisors_.find(opened->offer().run()); found != supervisors_.end()) {
    caf::anon_send(found->second, offer_overheard{*std::move(opened)});
  }
  flushes_.soon();
}

void node_state::handle(worker_described& message) {
  worker_presence_ = std::move(message.presence);
  ownership_.on_worker(message.is_idle);
  announce();
  flushes_.soon();
}

void node_state::handle(registry_polled& message) {
  polling_ = false;
  if (message.open) {
    open_runs_listed listed;
    for (const auto& [run, keys] : *message.open) {
      listed.ids.insert(run);
    }
    caf::anon_send(worker_, std::move(listed));
    ownership_.on_open_runs(*std::move(message.open));
  }
  for (registry::control_request& each : message.controls) {
    if (const auto found = supervisors_.find(each.run); found != supervisors_.end()) {
      caf::anon_send(found->second, apply_control{std::move(each.control), std::move(each.key)});
    }
  }
  flushes_.soon();
}

void node_state::handle(run_loaded& message) {
  if (!message.stored || !worker_trouble_.empty()) {
    release(message.run, message.trouble);
  } else if (auto claim = ownership_.on_loaded(message.run, message.stored->state.head().owner())) {
    start_supervisor(message.run, std::move(message.stored), *std::move(claim));
  }
}

void node_state::handle(supervise_run& message) {
  if (!worker_trouble_.empty()) {
    message.done(worker_trouble_);
    return;
  }
  entrusted_.emplace(message.run, entrusted_run{std::move(message.done)});
  ownership_.entrust(message.run);
  flushes_.soon();
}

void node_state::handle(const steer_run& message) {
  if (const auto found = entrusted_.find(message.run); found != entrusted_.end()) {
    found->second.controls.push_back(message.control);
  }
  if (const auto found = supervisors_.find(message.run); found != supervisors_.end()) {
    caf::anon_send(found->second, apply_control{message.control});
  }
}

void node_state::handle(drain_node& message) {
  drained_ = std::move(message.done);
  ownership_.drain();
  caf::anon_send(worker_, drain_worker{});
}

void node_state::handle(const caf::down_msg& message) {
  if (message.source == worker_.address()) {
    on_worker_down(message.reason);
    return;
  }
  const auto ended = std::ranges::find_if(
      supervisors_, [&](const auto& each) { return each.second.address() == message.source; });
  if (ended != supervisors_.end()) {
    on_supervisor_down(supervisors_.extract(ended).key(), message.reason);
  }
}

void node_state::on_supervisor_down(const std::string& run, const caf::error& reason) {
  const bool is_fault = has_cause(reason, exit_cause::fault);
  if (is_fault && ownership_.on_fault(run)) {
    log_about(spdlog::level::warn, run, {}, internal_error(reason) + "; going on from the journal");
    flushes_.soon();
  } else if (has_cause(reason, exit_cause::deposed) && ownership_.on_deposed(run)) {
    flushes_.soon();
  } else {
    sweep_if_removed(run);
    release(run, is_fault ? internal_error(reason) : text_of(reason));
  }
}

/// A node of a cluster has its process to itself, and the others take over. One alone may share it with
/// other nodes, so it only ends its runs.
void node_state::on_worker_down(const caf::error& reason) {
  if (settings_.joins_cluster) {
    end_process(reason);
  }
  worker_trouble_ = internal_error(reason);
  for (const auto& [run, supervisor] : std::exchange(supervisors_, {})) {
    self_->send_exit(supervisor, caf::exit_reason::user_shutdown);
  }
  while (!entrusted_.empty()) {
    release(std::string{entrusted_.begin()->first}, worker_trouble_);
  }
}

void node_state::start_supervisor(const std::string& run, std::shared_ptr<stored_run> stored,
                                  supervising::claim claim) {
  log_about(spdlog::level::info, run, {}, claim.owner_died ? "taking it over" : "supervising it");
  const supervisor_actor& supervisor = supervisors_[run] =
      spawn_actor<supervisor_state>(context_.system, std::ref(context_), std::move(stored), std::move(claim));
  self_->monitor(supervisor);
  if (const auto found = entrusted_.find(run); found != entrusted_.end()) {
    for (const pb::Control& control : found->second.controls) {
      caf::anon_send(supervisor, apply_control{control});
    }
  }
  next_poll_ = settings_.joins_cluster ? instant{0} : next_poll_;
  announce();
  flushes_.soon();
}

/// Gives a run up, and tells whoever waits for it.
void node_state::release(const std::string& run, const std::string& trouble) {
  ownership_.forget(run);
  if (const auto caller = entrusted_.extract(run)) {
    caller.mapped().done(trouble);
  } else if (!trouble.empty()) {
    log_about(spdlog::level::err, run, {}, trouble);
    pb::Envelope alarm;
    alarm.mutable_offer()->set_run(run);
    alarm.mutable_offer()->set_trouble(trouble);
    context_.ports.messages->publish(subjects::followers(run), seal_envelope(alarm, settings_.name));
  }
  announce();
  flushes_.soon();
}

void node_state::shut_down() {
  if (settings_.joins_cluster) {
    pb::Envelope goodbye;  // With no lease, so that the others forget this node at once.
    goodbye.mutable_presence()->set_node(id_);
    goodbye.mutable_presence()->set_draining(true);
    broadcast(std::move(goodbye));
  }
  for (const auto& [run, supervisor] : supervisors_) {
    self_->send_exit(supervisor, caf::exit_reason::user_shutdown);
  }
  self_->send_exit(worker_, caf::exit_reason::user_shutdown);
  self_->quit();
}

void node_state::flush() {
  const instant now = context_.now();
  ownership::effects due = ownership_.flush(now);
  for (ownership::load& wanted : due.loads) {
    load(std::move(wanted));
  }
  for (const std::string& run : due.hand_overs) {
    caf::anon_send(supervisors_.at(run), hand_over_run{});
  }
  if (due.has_drained && drained_) {
    std::exchange(drained_, {})();
  }
  if (now >= next_poll_ && !polling_) {
    next_poll_ = now + (settings_.joins_cluster ? poll_interval_in_cluster : poll_interval_alone);
    poll();
  }
  flushes_.at(polling_ ? never : next_poll_, now);
  if (auto sharers = neighbours_ ? neighbours_->provider_sharers() : ownership_.cluster().provider_sharers();
      sharers != sharers_) {
    sharers_ = std::move(sharers);
    caf::anon_send(worker_, provider_sharers{sharers_});
  }
  if (settings_.joins_cluster) {
    keep_in_touch(now);
  }
}

void node_state::keep_in_touch(instant now) {
  if (!ownership_.cluster().hears_all()) {
    to_coordinators_.reset();
  } else if (!to_coordinators_) {
    to_coordinators_ = listen(*context_.ports.messages, subjects::coordinators, actor{self_});
  }
  if (ownership_.cluster().has_news(now)) {
    announce();
  }
  if (now >= next_beat_) {
    next_beat_ = now + ownership_.cluster().beat();
    caf::anon_send(worker_, describe_worker{});
  }
  flushes_.at(std::min(next_beat_, ownership_.next_wake(now)), now);
}

void node_state::poll() {
  polling_ = true;
  const actor self{self_};
  context_.journal_io.post(
      [keys = context_.ports.keys, self, lists_runs = settings_.joins_cluster,
       hosts = !supervisors_.empty()] {
        caf::anon_send(
            self,
            registry_polled{lists_runs ? std::optional{registry::open_runs(*keys)} : std::nullopt,
                            hosts ? registry::controls(*keys) : std::vector<registry::control_request>{}});
      },
      [self](const std::exception& cause) {
        spdlog::error("cannot read the list of runs: {}", cause.what());
        caf::anon_send(self, registry_polled{});
      });
}

void node_state::load(ownership::load wanted) {
  const actor self{self_};
  context_.journal_io.post(
      [&ports = context_.ports, self, run = wanted.run, keys = std::move(wanted.open_keys)] {
        auto stored = std::make_shared<stored_run>(load_run(*ports.journals, run));
        if (stored->last == 0 || stored->state.head().ended()) {
          if (stored->last != 0) {
            settle_inbox(ports, *stored);
          }
          stored.reset();
          // These keys were listed before the journal was read, so none belongs to a later resumption.
          for (const std::string& key : keys) {
            ports.keys->erase(key);
          }
        }
        caf::anon_send(self, run_loaded{run, std::move(stored)});
      },
      [self, run = wanted.run](const std::exception& cause) {
        caf::anon_send(self, run_loaded{.run = run, .trouble = cause.what()});
      });
}

/// A supervisor stores content before the append that tells it of its run's removal.
void node_state::sweep_if_removed(const std::string& run) {
  context_.journal_io.post(
      [&ports = context_.ports, run] {
        if (ports.journals->last(run) == 0 && !registry::has_run(*ports.keys, run)) {
          ports.journals->remove(run);
          ports.blobs->remove(run);
        }
      },
      {});
}

void node_state::announce() {
  if (!settings_.joins_cluster || !worker_presence_) {
    return;
  }
  pb::Envelope message;
  for (const std::string& subject : ownership_.announce(*message.mutable_presence() = *worker_presence_)) {
    context_.ports.messages->publish(subject, seal_envelope(message, settings_.name));
  }
}

void node_state::broadcast(pb::Envelope message) {
  context_.ports.messages->publish(subjects::everyone, seal_envelope(message, settings_.name));
}

}  // namespace mkfan
