#pragma once

#include "client/rewind/rewind.hpp"
#include "tests/simulation/world.hpp"

namespace mkfan::simulation {

/// What the commands do to one run.
class sim_client {
public:
  /// Submits one of `top_machines`.
  sim_client(world& home, std::uint64_t uid, const std::string& machine, const value_list& rows,
             const pb::Limits& limits);

  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] port_set stores() const { return {.journals = world_.journals, .blobs = world_.blobs}; }
  [[nodiscard]] run_reader reader() const;
  [[nodiscard]] habits& treatment() const { return world_.provider.accounts.at(uid_).treatment; }
  [[nodiscard]] const books& record() const { return world_.provider.accounts.at(uid_).record; }
  [[nodiscard]] sim_batches& batches() const { return *world_.provider.accounts.at(uid_).batches; }
  [[nodiscard]] memory_cache& cache() const { return world_.caches[uid_]; }

  void pause();
  void cancel();
  /// Answers some of the questions that `run` has: in its journal if it has ended, and else in its inbox.
  void answer_some(const run_state& run);
  void resume(pb::Resumed terms);
  /// Under the run's own rules.
  rewind_plan rewind(rewind_request request);

  /// Requires the outcome, the result and the trace that a sequential run would have.
  void check_result() const;

private:
  void reopen(std::vector<pb::Record> records);

  world& world_;
  std::uint64_t uid_;
  std::string run_;
  plan top_;
};

}  // namespace mkfan::simulation
