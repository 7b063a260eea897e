#pragma once

#include <map>
#include <set>

#include "base/time.hpp"
#include "workers/backend.hpp"
#include "workers/batch_api.hpp"

namespace mkfan::simulation {

class world;

/// The provider's batch API, for one run. Its listing lags, it loses the answer to a creation, lines fail or
/// expire, and it may limit the tokens that are queued.
class sim_batches final : public model_backend, public batch_api {
public:
  sim_batches(world& home, std::uint64_t run) : world_{home}, run_{run} {}

  std::uint64_t most_lines = 4;
  std::optional<std::int64_t> queue_limit;

  /// Live calls do not come this way.
  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override;
  batch_api* batches() override { return this; }

  [[nodiscard]] batch_size most() const override { return {most_lines, 1U << 20}; }
  std::uint64_t line_bytes(const model_call& call) override { return call.user.size(); }
  std::unique_ptr<batch_draft> draft(const std::string& token) override;
  batch_outcome<std::optional<std::string>> find(const batch_search& wanted) override;
  batch_outcome<batch_progress> poll(const std::string& id) override;
  batch_outcome<void> cancel(const std::string& id) override;
  batch_outcome<std::unique_ptr<batch_results>> download(const std::string& token,
                                                         const std::string& id) override;
  batch_outcome<void> discard(const std::string& token, const std::string& id) override;

  [[nodiscard]] bool has_files() const { return !files_.empty(); }
  [[nodiscard]] bool is_working() const;
  [[nodiscard]] std::size_t made() const { return batches_.size(); }
  [[nodiscard]] int mishaps() const { return mishaps_; }
  [[nodiscard]] int lost_creations() const { return lost_creations_; }

private:
  class draft_in_memory;
  class results_in_memory;

  /// Its id is its token.
  struct batch {
    std::vector<model_call> calls;
    std::vector<std::optional<call_result>> replies;
    instant listed_from{0};
    bool has_ended = false;
    bool is_rejected = false;
  };

  [[nodiscard]] batch_outcome<void> mishap();
  [[nodiscard]] batch_outcome<std::string> create(const std::string& token,
                                                  const std::vector<model_call>& calls);
  void end(batch& ending, double share_done);

  world& world_;
  std::uint64_t run_;
  std::map<std::string, batch> batches_;
  std::set<std::string> files_;  ///< By token.
  int mishaps_ = 0;
  int lost_creations_ = 0;
};

}  // namespace mkfan::simulation
