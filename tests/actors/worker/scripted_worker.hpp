#pragma once

#include <gmock/gmock.h>

#include "actors/worker/worker.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan::working {

/// A worker that has been offered one run. The test plays its supervisor, its branches and its provider.
class ScriptedWorker : public testing::Test {
protected:
  static constexpr std::uint64_t run_uid = 7;
  static constexpr std::uint64_t group_id = 2;

  explicit ScriptedWorker(run_backends backends = {.routes = {{.provider = {.name = "provider"}}}})
      : core{{.node = "node", .name = "worker", .slots = 4, .random = [] { return 1; }},
             std::make_shared<any_run>(std::move(backends))} {
    offer(1);
  }

  void offer(std::uint64_t epoch, bool ended = false) {
    pb::Envelope message;
    pb::Offer& offered = *message.mutable_offer();
    offered.set_run("run");
    offered.set_uid(run_uid);
    offered.set_epoch(epoch_ = epoch);
    offered.set_has_work(!ended);
    offered.set_ended(ended);
    core.receive(std::move(message), now_);
    flush();
  }

  /// Answers the last Sync, with `limits`.
  void reply(pb::Orders orders = {}) {
    orders.set_session(last_sync().session().id());
    orders.set_seq(last_sync().seq());
    orders.set_epoch(epoch_);
    *orders.mutable_limits() = limits;
    pb::Envelope message;
    *message.mutable_orders() = std::move(orders);
    core.receive(std::move(message), now_);
    flush();
  }

  /// Answers the last Sync with the task `map/0`.
  job_id assign() {
    pb::Orders orders;
    orders.set_has_replies(true);
    pb::GroupPlan& group = *orders.add_plans();
    group.set_group(group_id);
    group.set_path("map");
    group.mutable_plan()->set_hash("plan");
    set_key(*orders.add_assignments(), {group_id, 0});
    reply(std::move(orders));
    return all<start_branch>().at(0).job;
  }

  /// Grants the first permit that the last Sync asks for, and returns it.
  std::uint64_t grant() {
    const std::uint64_t permit = last_sync().asks().at(0).permit().id();
    pb::Orders orders;
    orders.add_permits(permit);
    reply(std::move(orders));
    return permit;
  }

  void ask(job_id job, call_request call) {
    core.stepped(job, std::make_shared<call_request>(std::move(call)), now_);
    flush();
  }

  void ask_model(job_id job) {
    model_request asked;
    asked.user.append("Say something.");
    ask(job, {std::move(asked)});
  }

  void complete(job_id job, call_result result = {.text = "Something.", .usage = {10, 5}}) {
    core.on_result(job, std::move(result), now_);
    flush();
  }

  void miss_cache(job_id job) {
    core.on_cache_get(job, std::nullopt, now_);
    flush();
  }

  void let_pass(duration span) {
    now_ += span;
    flush();
  }

  void flush() {
    for (effect& each : core.flush(now_)) {
      effects_.push_back(std::move(each));
    }
  }

  /// The effects of one kind so far.
  template <class Effect>
  [[nodiscard]] std::vector<Effect> all() const {
    std::vector<Effect> found;
    for (const effect& each : effects_) {
      if (const auto* wanted = std::get_if<Effect>(&each)) {
        found.push_back(*wanted);
      }
    }
    return found;
  }

  [[nodiscard]] pb::Sync last_sync() const {
    const std::vector<publish> sent = all<publish>();
    return open_envelope(sent.at(sent.size() - 1).message).value().sync();
  }

  pb::Limits limits;
  worker core;

private:
  struct any_run final : backend_factory {
    explicit any_run(run_backends given) : backends{std::move(given)} {}
    tl::expected<run_backends, std::string> accept(const pb::Needs& /*needs*/) override { return backends; }

    run_backends backends;
  };

  instant now_ = std::chrono::hours{1};
  std::uint64_t epoch_ = 0;
  std::vector<effect> effects_;
};

}  // namespace mkfan::working
