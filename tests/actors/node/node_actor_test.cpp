#include "actors/node/node_actor.hpp"

#include <gtest/gtest.h>

#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>

#include "tests/actors/node/two_runs.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

struct testing_config : caf::actor_system_config {
  testing_config() { set("scheduler.policy", caf::atom("testing")); }
};

/// Its jobs wait until the test runs them.
struct manual_io final : io_queue {
  void post(std::function<void()> work, failure_handler failed) override {
    jobs.emplace_back([work = std::move(work), failed = std::move(failed)] {
      try {
        work();
      } catch (const std::exception& cause) {
        failed(cause);
      }
    });
  }

  std::vector<std::function<void()>> jobs;
};

/// A node's actors on CAF's deterministic scheduler. The seed orders their turns, the I/O, the replies and
/// time.
class scheduled_node {
public:
  scheduled_node(two_runs& runs, std::uint64_t seed)
      : runs_{runs},
        random_{seed},
        context_{system_, runs.ports(), runs.settings().observer, io_, io_, io_, io_},
        root_{spawn_node(context_, runs.settings(), runs.backends())} {}

  ~scheduled_node() {
    caf::anon_send_exit(root_, caf::exit_reason::user_shutdown);
    scheduler_.run();
  }

  void supervise(const simulation::sim_client& client) {
    caf::anon_send(root_, supervise_run{client.run(), [this, run = client.run()](const std::string& trouble) {
                                          troubles_[run] = trouble;
                                        }});
  }

  template <class Message>
  void send(Message message) {
    caf::anon_send(root_, std::move(message));
  }

  /// Supervises the bystander until it has calls in flight, which then stay so.
  void start_bystander() {
    supervise(runs_.bystander);
    run_until([&] { return runs_.calls_in_flight(two_runs::bystander_uid) > 0; }, two_runs::victim_uid);
  }

  /// The trouble that the node reports for the victim.
  [[nodiscard]] std::string finish_victim() { return finish(runs_.victim, two_runs::victim_uid); }
  [[nodiscard]] std::string finish_bystander() { return finish(runs_.bystander, two_runs::bystander_uid); }

  void run_until(const std::function<bool()>& done, std::uint64_t answered_run) {
    for (int turn = 0; !done(); ++turn) {
      simulation::require(turn < 200'000, "the node got stuck");
      take_turn(answered_run);
    }
  }

private:
  std::string finish(const simulation::sim_client& client, std::uint64_t uid) {
    run_until([&] { return troubles_.contains(client.run()); }, uid);
    return troubles_.at(client.run());
  }

  void take_turn(std::uint64_t answered_run) {
    const std::uint64_t lot = random_() % 16;
    if (lot == 0) {
      scheduler_.advance_time(20ms);
    } else if (lot == 1) {
      runs_.answer(answered_run);
    } else if (lot == 2 && !io_.jobs.empty()) {
      std::swap(io_.jobs.back(), io_.jobs[random_() % io_.jobs.size()]);
      const std::function<void()> job = std::move(io_.jobs.back());
      io_.jobs.pop_back();
      job();
    } else if (scheduler_.has_job()) {
      std::swap(scheduler_.jobs.front(), scheduler_.jobs[random_() % scheduler_.jobs.size()]);
      scheduler_.run_once();
    }
  }

  two_runs& runs_;
  std::mt19937_64 random_;
  testing_config config_;
  caf::actor_system system_{config_};
  caf::scheduler::test_coordinator& scheduler_ =
      dynamic_cast<caf::scheduler::test_coordinator&>(system_.scheduler());
  manual_io io_;
  node_context context_;
  node_actor root_;
  std::map<std::string, std::string> troubles_;
};

void expect_bystander_unharmed(two_runs& runs, scheduled_node& node) {
  EXPECT_GT(runs.calls_in_flight(two_runs::bystander_uid), 0U);
  EXPECT_EQ(node.finish_bystander(), "");
  runs.bystander.check_result();
  EXPECT_EQ(runs.calls_made(two_runs::bystander_uid), 2 * two_runs::rows);
  EXPECT_EQ(runs.head_of(runs.bystander).epoch(), 1U);
}

TEST(NodeActor, ClaimsARunAgainWhereverItsSupervisorThrows) {
  for (int occasion = 1; occasion <= 20; ++occasion) {
    SCOPED_TRACE(occasion);
    two_runs runs;
    runs.in_supervisor = {.first = occasion, .times = 1};
    scheduled_node node{runs, static_cast<std::uint64_t>(occasion)};
    node.start_bystander();
    node.supervise(runs.victim);
    EXPECT_EQ(node.finish_victim(), "");
    EXPECT_EQ(runs.in_supervisor.times, 0);
    runs.victim.check_result();
    EXPECT_EQ(runs.calls_made(two_runs::victim_uid), 2 * two_runs::rows);
    expect_bystander_unharmed(runs, node);
  }
}

TEST(NodeActor, ReportsASupervisorThatKeepsThrowing) {
  two_runs runs;
  runs.in_supervisor.times = 100;
  scheduled_node node{runs, 1};
  node.start_bystander();
  node.supervise(runs.victim);
  EXPECT_EQ(node.finish_victim(), "internal error: injected");
  EXPECT_EQ(runs.in_supervisor.occasions, 1 + ownership::most_restarts);
  expect_bystander_unharmed(runs, node);
}

TEST(NodeActor, ReportsAFailedStoreAtOnce) {
  two_runs runs;
  runs.is_disk_full = true;
  scheduled_node node{runs, 1};
  node.start_bystander();
  node.supervise(runs.victim);
  EXPECT_EQ(node.finish_victim(), "the disk is full");
  expect_bystander_unharmed(runs, node);
}

TEST(NodeActor, KeepsAnInterruptThatAFailedSupervisorHadNotStored) {
  two_runs runs;
  scheduled_node node{runs, 1};
  node.supervise(runs.victim);
  node.run_until([&] { return runs.calls_in_flight(two_runs::victim_uid) > 0; }, two_runs::bystander_uid);
  runs.in_supervisor.times = 1;
  node.run_until([&] { return runs.in_supervisor.times == 0; }, two_runs::bystander_uid);
  steer_run interrupt{runs.victim.run()};
  interrupt.control.mutable_stop()->set_status(pb::SUSPENDED);
  interrupt.control.mutable_stop()->set_error("interrupted");
  node.send(interrupt);
  EXPECT_EQ(node.finish_victim(), "");
  EXPECT_EQ(runs.head_of(runs.victim).stop().error(), "interrupted");
}

TEST(NodeActor, ReportsAWorkerThatThrowsToEveryRun) {
  two_runs runs;
  runs.in_worker.times = 1;
  scheduled_node node{runs, 1};
  node.supervise(runs.victim);
  EXPECT_EQ(node.finish_victim(), "internal error: injected");
  node.supervise(runs.bystander);
  EXPECT_EQ(node.finish_bystander(), "internal error: injected");
}

TEST(WorkerActor, RunsABranchAgainThatThrows) {
  two_runs runs;
  runs.in_branch.times = 3;
  scheduled_node node{runs, 1};
  node.start_bystander();
  node.supervise(runs.victim);
  EXPECT_EQ(node.finish_victim(), "");
  EXPECT_EQ(runs.in_branch.times, 0);
  runs.victim.check_result();
  EXPECT_EQ(runs.calls_made(two_runs::victim_uid), 2 * two_runs::rows);
  expect_bystander_unharmed(runs, node);
}

TEST(WorkerActor, HaltsARunWhoseBranchKeepsThrowing) {
  two_runs runs;
  runs.in_branch.times = 100;
  scheduled_node node{runs, 1};
  node.start_bystander();
  node.supervise(runs.victim);
  EXPECT_EQ(node.finish_victim(), "");
  EXPECT_EQ(runs.head_of(runs.victim).stop().error(), "internal-error: injected");
  EXPECT_EQ(runs.in_branch.occasions, 4);
  expect_bystander_unharmed(runs, node);
}

}  // namespace
}  // namespace mkfan
