#include "actors/node/worker_actor.hpp"

#include <spdlog/spdlog.h>

#include <caf/send.hpp>

#include "actors/node/actor_host.hpp"
#include "actors/node/chores.hpp"
#include "actors/node/log.hpp"
#include "base/overloaded.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/lists/stored_lists.hpp"

namespace mkfan {

worker_state::worker_state(actor::pointer self, node_context& context, working::worker_settings settings,
                           std::shared_ptr<backend_factory> backends, parent node)
    : self_{self},
      context_{context},
      node_{std::move(node)},
      flushes_{actor{self}},
      subscriptions_{listen(*context.ports.messages, subjects::everyone, actor{self}),
                     listen(*context.ports.messages, subjects::node(settings.node), actor{self})},
      worker_{std::move(settings), std::move(backends)},
      completion_queue_{std::make_shared<inbox<completion>>(
          [worker = actor{self}] { caf::anon_send(worker, calls_completed{}); })} {}

worker_state::~worker_state() {
  completion_queue_->close();
  for (const auto& [number, running] : branches_) {
    self_->send_exit(running.handle, caf::exit_reason::user_shutdown);
  }
  for (const branch_actor& spare : spare_branches_) {
    self_->send_exit(spare, caf::exit_reason::user_shutdown);
  }
}

worker_actor::behavior_type worker_state::make_behavior() {
  self_->set_down_handler([this](const caf::down_msg& message) { handle(message); });
  flushes_.soon();
  return {
      [this](branch_stepped& message) { handle(message); },
      [this](flush_due message) { handle(message); },
      [this](calls_completed message) { handle(message); },
      [this](const arrival& message) { handle(message); },
      [this](const cache_read& message) { handle(message); },
      [this](cache_written message) { handle(message); },
      [this](chore_ended& message) { handle(message); },
      [this](const open_runs_listed& message) { handle(message); },
      [this](provider_sharers& message) { handle(message); },
      [this](drain_worker message) { handle(message); },
      [this](describe_worker message) { handle(message); },
  };
}

void worker_state::handle(branch_stepped& message) {
  if (working::is_last(message.step)) {
    if (auto ended = branches_.extract(message.job.number)) {
      spare_branches_.push_back(std::move(ended.mapped().handle));
    }
    if (context_.observer) {
      context_.observer->branch_ended(message.job, &message.step);
    }
  }
  worker_.stepped(message.job, std::move(message.step), context_.now());
  flushes_.soon();
}

void worker_state::handle(flush_due message) {
  if (flushes_.accept(message)) {
    flush();
  }
}

void worker_state::handle(calls_completed /*message*/) {
  const instant now = context_.now();
  do {
    for (auto& [job, result] : completion_queue_->take()) {
      worker_.on_result(job, std::move(result), now);
    }
  } while (!completion_queue_->try_sleep());
  flushes_.soon();
}

void worker_state::handle(const arrival& message) {
  if (std::optional<pb::Envelope> opened = unpack(message)) {
    worker_.receive(*std::move(opened), context_.now());
    flushes_.soon();
  }
}

void worker_state::handle(const cache_read& message) {
  worker_.on_cache_get(message.job, message.stored, context_.now());
  flushes_.soon();
}

void worker_state::handle(cache_written message) {
  worker_.on_cache_put(message.job, context_.now());
  flushes_.soon();
}

void worker_state::handle(chore_ended& message) {
  worker_.on_chore_done(message.uid, std::move(message.result), context_.now());
  flushes_.soon();
}

void worker_state::handle(const open_runs_listed& message) {
  worker_.keep_only(message.ids);
  flushes_.soon();
}

void worker_state::handle(provider_sharers& message) {
  worker_.share_with(std::move(message.others), context_.now());
  flushes_.soon();
}

void worker_state::handle(drain_worker /*message*/) {
  worker_.drain();
  handle(describe_worker{});
}

void worker_state::handle(describe_worker /*message*/) {
  sessions_described_.reset();
  flushes_.soon();
}

void worker_state::handle(const caf::down_msg& message) {
  if (message.reason == caf::exit_reason::user_shutdown) {
    return;
  }
  const auto failed = std::ranges::find_if(
      branches_, [&](const auto& each) { return each.second.handle.address() == message.source; });
  if (failed != branches_.end()) {
    const working::job_id job = failed->second.job;
    branches_.erase(failed);
    worker_.on_branch_failed(job, text_of(message.reason), context_.now());
    flushes_.soon();
  }
}

void worker_state::flush() {
  for (working::effect& next : worker_.flush(context_.now())) {
    std::visit([this](auto& effect) { perform(effect); }, next);
  }
  flushes_.at(worker_.next_wake(), context_.now());
  if (std::exchange(sessions_described_, worker_.session_count()) != worker_.session_count()) {
    worker_described described{.is_idle = worker_.session_count() == 0};
    worker_.describe(described.presence);
    caf::anon_send(node_, std::move(described));
  }
}

void worker_state::perform(working::publish& effect) {
  context_.ports.messages->publish(effect.subject, std::move(effect.message));
}

void worker_state::perform(working::start_branch& effect) {
  if (context_.observer) {
    context_.observer->branch_started(effect);
  }
  const running_branch& started = branches_[effect.job.number] = {effect.job, take_spare_branch()};
  caf::anon_send(started.handle, std::move(effect));
}

void worker_state::perform(working::resume_branch& effect) {
  if (const auto found = branches_.find(effect.job.number); found != branches_.end()) {
    caf::anon_send(found->second.handle, std::move(effect));
  }
}

/// The actor may be in the middle of a step, so it is not kept as a spare.
void worker_state::perform(working::stop_branch& effect) {
  if (const auto stopped = branches_.extract(effect.job.number)) {
    self_->send_exit(stopped.mapped().handle, caf::exit_reason::user_shutdown);
  }
  if (context_.observer) {
    context_.observer->branch_ended(effect.job, nullptr);
  }
}

void worker_state::perform(working::attempt& effect) {
  call_handler done = [completions = completion_queue_, job = effect.job](call_result result) {
    completions->push({job, std::move(result)});
  };
  if (context_.observer) {
    done = context_.observer->follow(effect, std::move(done));
  }
  const auto start_tool = [&](const auto& call) {
    effect.backends->tools->start(
        call, std::make_shared<stored_lists>(context_.ports.blobs, effect.group->run), std::move(done));
  };
  std::visit(
      overloaded{[&](const model_request& asked) {
                   effect.way->model->start(asked.call, std::chrono::milliseconds{to_ms(effect.deadline)},
                                            std::move(done));
                 },
                 [&](const tool_request& asked) { start_tool(asked.call); },
                 [&](const hook_call& asked) { start_tool(asked); }, [](const person_request& /*parked*/) {}},
      effect.request->what);
}

void worker_state::perform(working::cache_get& effect) {
  context_.cache_io.post(
      [keys = context_.ports.keys, self = actor{self_}, effect] {
        caf::anon_send(self, cache_read{effect.job, keys->get(effect.key)});
      },
      [self = actor{self_}, job = effect.job](const std::exception& cause) {
        spdlog::warn("passing the cache by: {}", cause.what());
        caf::anon_send(self, cache_read{job, std::nullopt});
      });
}

void worker_state::perform(working::cache_put& effect) {
  const auto go_on = [self = actor{self_}, job = effect.job] { caf::anon_send(self, cache_written{job}); };
  context_.cache_io.post(
      [keys = context_.ports.keys, entry = std::move(effect), go_on] {
        keys->put(entry.key, entry.reply);
        go_on();
      },
      [go_on](const std::exception& cause) {
        spdlog::warn("cannot cache a reply: {}", cause.what());
        go_on();
      });
}

void worker_state::perform(working::do_chore& effect) {
  context_.batch_io.post(
      [blobs = context_.ports.blobs, self = actor{self_}, order = std::move(effect)] {
        caf::anon_send(self, chore_ended{order.uid, perform_chore(order, *blobs)});
      },
      {});
}

void worker_state::perform(working::notice& effect) {
  log_about(effect.is_detail ? spdlog::level::debug : spdlog::level::warn, effect.run, effect.branch,
            effect.text);
}

branch_actor worker_state::take_spare_branch() {
  if (spare_branches_.empty()) {
    branch_actor added =
        spawn_actor<branch_state>(context_.system, std::ref(context_), branch_state::parent{actor{self_}});
    self_->monitor(added);
    return added;
  }
  branch_actor spare = std::move(spare_branches_.back());
  spare_branches_.pop_back();
  return spare;
}

}  // namespace mkfan
