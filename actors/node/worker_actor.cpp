#include "actors/node/worker_actor.hpp"

#include <spdlog/spdlog.h>

#include "actors/node/log.hpp"
#include "base/os/clock.hpp"
#include "base/overloaded.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/journal/blob_reader.hpp"

namespace mkfan {

/// Gathers results from the backends' threads, and wakes the actor once for all that came meanwhile.
/// A backend may outlive the node, so it is this that its handlers hold, and not the actor's address.
class worker_actor::completion_queue {
public:
  using completion = std::pair<working::job_id, call_result>;

  explicit completion_queue(address<worker_actor> worker) : worker_{std::move(worker)} {}

  void push(working::job_id job, call_result result) {
    const std::lock_guard lock{mutex_};
    completed_.emplace_back(job, std::move(result));
    if (worker_ && completed_.size() == 1) {
      worker_->send(calls_completed{});
    }
  }

  [[nodiscard]] std::vector<completion> take() {
    const std::lock_guard lock{mutex_};
    return std::exchange(completed_, {});
  }

  void close() {
    const std::lock_guard lock{mutex_};
    worker_.reset();
  }

private:
  std::mutex mutex_;
  std::optional<address<worker_actor>> worker_;
  std::vector<completion> completed_;
};

worker_actor::worker_actor(node_context& context, working::worker_settings settings,
                           std::shared_ptr<backend_factory> backends, observer observe)
    : context_{context},
      node_{settings.node},
      worker_{std::move(settings), std::move(backends)},
      observe_{std::move(observe)} {}

worker_actor::~worker_actor() {
  if (completions_) {
    completions_->close();
  }
}

void worker_actor::on_start() {
  self_ = address_of(this);
  completions_ = std::make_shared<completion_queue>(self_);
  subscriptions_ = {listen(*context_.ports.messages, subjects::everyone, self_),
                    listen(*context_.ports.messages, subjects::node(node_), self_)};
  settle_soon();
}

void worker_actor::handle(const arrival& message) {
  if (std::optional<pb::Envelope> opened = unpack(message)) {
    worker_.receive(*std::move(opened), clock_now());
    settle_soon();
  }
}

void worker_actor::handle(stepped message) {
  if (working::is_last(message.step)) {
    if (auto ended = branches_.extract(message.job.number)) {
      spare_branches_.push_back(std::move(ended.mapped()));
    }
    if (context_.observer) {
      context_.observer->branch_ended(message.job, &message.step);
    }
  }
  worker_.stepped(message.job, std::move(message.step), clock_now());
  settle_soon();
}

void worker_actor::handle(const cache_read& message) {
  worker_.on_cache_get(message.job, message.stored, clock_now());
  settle_soon();
}

void worker_actor::handle(cache_written message) {
  worker_.on_cache_put(message.job, clock_now());
  settle_soon();
}

void worker_actor::handle(calls_completed /*message*/) {
  const instant now = clock_now();
  for (auto& [job, result] : completions_->take()) {
    worker_.on_result(job, std::move(result), now);
  }
  settle_soon();
}

void worker_actor::handle(const open_runs& message) {
  worker_.keep_only(message.ids);
  settle_soon();
}

void worker_actor::handle(provider_sharers message) {
  worker_.share_with(std::move(message.others), clock_now());
  settle_soon();
}

void worker_actor::handle(drain /*message*/) {
  worker_.drain();
  handle(describe{});
}

void worker_actor::handle(describe /*message*/) {
  sessions_described_.reset();
  settle_soon();
}

void worker_actor::settle() {
  for (working::effect& next : worker_.flush(clock_now())) {
    std::visit([this](auto& effect) { perform(effect); }, next);
  }
  settle_at(worker_.next_wake());
  if (std::exchange(sessions_described_, worker_.session_count()) != worker_.session_count()) {
    pb::Presence presence;
    worker_.describe(presence);
    observe_(std::move(presence), worker_.session_count() == 0);
  }
}

void worker_actor::perform(working::publish& effect) {
  context_.ports.messages->publish(effect.subject, std::move(effect.message));
}

void worker_actor::perform(working::start_branch& effect) {
  if (context_.observer) {
    context_.observer->branch_started(effect);
  }
  if (spare_branches_.empty()) {
    spare_branches_.push_back(context_.actors.spawn<branch_actor>(context_, self_));
  }
  const address<branch_actor>& chosen = branches_[effect.job.number] = std::move(spare_branches_.back());
  spare_branches_.pop_back();
  chosen.send(std::move(effect));
}

void worker_actor::perform(working::resume_branch& effect) {
  if (const auto found = branches_.find(effect.job.number); found != branches_.end()) {
    found->second.send(std::move(effect));
  }
}

void worker_actor::perform(working::stop_branch& effect) {
  branches_.erase(effect.job.number);
  if (context_.observer) {
    context_.observer->branch_ended(effect.job, nullptr);
  }
}

void worker_actor::perform(working::attempt& effect) {
  call_handler done = [completions = completions_, job = effect.job](call_result result) {
    completions->push(job, std::move(result));
  };
  if (context_.observer) {
    done = context_.observer->follow(effect, std::move(done));
  }
  const auto start_tool = [&](const auto& call) {
    effect.terms->tools->start(call, std::make_shared<blob_reader>(context_.ports.blobs, effect.group->run),
                               std::move(done));
  };
  std::visit(overloaded{[&](const model_request& asked) {
                          effect.terms->model->start(
                              asked.call, std::chrono::milliseconds{to_ms(effect.deadline)}, std::move(done));
                        },
                        [&](const tool_request& asked) { start_tool(asked.call); },
                        [&](const hook_call& asked) { start_tool(asked); }},
             effect.request->what);
}

void worker_actor::perform(working::cache_get& effect) {
  context_.cache_io.post(
      [keys = context_.ports.keys, self = self_, effect] {
        self.send(cache_read{effect.job, keys->get(effect.key)});
      },
      [self = self_, job = effect.job](const std::string& what) {
        spdlog::warn("passing the cache by: {}", what);
        self.send(cache_read{job, std::nullopt});
      });
}

void worker_actor::perform(working::cache_put& effect) {
  const auto go_on = [self = self_, job = effect.job] { self.send(cache_written{job}); };
  context_.cache_io.post(
      [keys = context_.ports.keys, entry = std::move(effect), go_on] {
        keys->put(entry.key, entry.reply);
        go_on();
      },
      [go_on](const std::string& what) {
        spdlog::warn("cannot cache a reply: {}", what);
        go_on();
      });
}

void worker_actor::perform(working::notice& effect) {
  log_about(effect.is_detail ? spdlog::level::debug : spdlog::level::warn, effect.run, effect.branch,
            effect.text);
}

}  // namespace mkfan
