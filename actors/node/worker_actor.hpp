#pragma once

#include "actors/node/branch_actor.hpp"
#include "actors/worker/worker.hpp"

namespace mkfan {

/// The shell around a node's `worker`: it spawns the branches, and starts their calls.
class worker_actor final : public actor {
public:
  struct stepped {
    working::job_id job;
    working::branch_step step;
  };
  struct cache_read {
    working::job_id job;
    std::optional<std::string> stored;
  };
  struct cache_written {
    working::job_id job;
  };
  struct calls_completed {};
  struct open_runs {
    std::set<std::string> ids;
  };
  struct provider_sharers {
    std::map<std::string, std::size_t> others;
  };
  struct drain {};
  struct describe {};

  /// Told how the worker stands: after `describe`, and when it goes idle or starts on another provider.
  using observer = std::function<void(pb::Presence, bool is_idle)>;

  worker_actor(node_context& context, working::worker_settings settings,
               std::shared_ptr<backend_factory> backends, observer observe);
  ~worker_actor() override;

  void handle(const arrival& message);
  void handle(stepped message);
  void handle(const cache_read& message);
  void handle(cache_written message);
  void handle(calls_completed message);
  void handle(const open_runs& message);
  void handle(provider_sharers message);
  void handle(drain message);
  void handle(describe message);
  void handle(shut_down /*message*/) { quit(); }

private:
  class completion_queue;

  void on_start() override;
  void settle() override;
  void perform(working::publish& effect);
  void perform(working::start_branch& effect);
  void perform(working::resume_branch& effect);
  void perform(working::stop_branch& effect);
  void perform(working::attempt& effect);
  void perform(working::cache_get& effect);
  void perform(working::cache_put& effect);
  void perform(working::notice& effect);

  node_context& context_;
  std::string node_;
  working::worker worker_;
  observer observe_;
  address<worker_actor> self_;
  std::shared_ptr<completion_queue> completions_;
  std::unordered_map<std::uint64_t, address<branch_actor>> branches_;
  std::vector<address<branch_actor>> spare_branches_;  ///< Never more than have run at one time.
  std::vector<transport::subscription> subscriptions_;
  std::optional<std::size_t> sessions_described_;
};

}  // namespace mkfan
