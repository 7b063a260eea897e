#include "actors/supervisor/supervisor.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <random>

#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan::supervising {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t fan_out_id = 2;

/// A supervisor of one open fan-out, whose appends succeed when the test says so.
class supervised_fan_out : public chunk_source {
public:
  explicit supervised_fan_out(std::uint64_t width, std::uint32_t pack = 0)
      : core_{started(width, pack), {"owner"}} {
    flush();
  }

  [[nodiscard]] const run_state& state() const { return core_.state(); }
  [[nodiscard]] supervisor& core() { return core_; }

  /// Joins at a session's first Sync.
  void send(std::uint64_t session, pb::Sync sync) {
    sync.mutable_session()->set_id(session);
    sync.mutable_session()->set_node("node");
    sync.mutable_session()->set_lease_ms(1000);
    sync.set_seq(++seqs_[session]);
    if (sync.seq() == 1) {
      sync.mutable_joining();
    }
    pb::Envelope message;
    *message.mutable_sync() = std::move(sync);
    core_.receive(std::move(message), now_);
  }

  /// Returns the last Orders that went out. Without `confirm`, an append stays in flight.
  std::optional<pb::Orders> flush(bool confirm = true) {
    std::optional<pb::Orders> orders;
    for (bool again = true; std::exchange(again, false);) {
      for (effect& each : core_.flush(now_)) {
        if (auto* entry = std::get_if<append>(&each); entry != nullptr && confirm) {
          blobs_.merge(entry->blobs);
          core_.appended(again = true);
        } else if (const auto* sent = std::get_if<publish>(&each)) {
          const pb::Envelope message = open_envelope(sent->message).value();
          orders = message.has_orders() ? message.orders() : orders;
        }
      }
    }
    return orders;
  }

  pb::Orders exchange(std::uint64_t session, pb::Sync sync) {
    send(session, std::move(sync));
    return flush().value();
  }

  void let_pass(duration span, bool can_hear) {
    for (const instant end = now_ + span; now_ < end; now_ += echo_interval) {
      pb::Envelope echo;
      echo.mutable_echo();
      if (can_hear) {
        core_.receive(echo, now_);
      }
      flush();
    }
  }

  /// @pre The fan-out has closed.
  value results() {
    const pb::Answer& closed = state().find(1)->find_started(0)->history().answers(0);
    return materialize(std::get<group_result>(decode_answer(closed).content).results, *this);
  }

private:
  static stored_run started(std::uint64_t width, std::uint32_t pack) {
    stored_run run{.id = "run", .last = 1};
    pb::Record record;
    record.mutable_tuned()->set_pack(pack);
    run.state.apply(record, 1);
    record.mutable_opened()->set_id(1);
    record.mutable_opened()->set_width(1);
    run.state.apply(record, 1);
    pb::Group& fan_out = *record.mutable_opened();
    fan_out.set_id(fan_out_id);
    fan_out.set_parent_group(1);
    fan_out.set_kind(pb::FAN_OUT);
    fan_out.set_path("map");
    fan_out.set_depth(1);
    fan_out.set_width(width);
    run.state.apply(record, 1);
    return run;
  }

  value load(const std::string& hash) override { return decode_items(blobs_.at(hash)); }

  supervisor core_;
  instant now_ = 1h;
  std::map<std::uint64_t, std::uint64_t> seqs_;
  blob_set blobs_;
};

pb::Sync wanting(std::uint32_t count) {
  pb::Sync sync;
  sync.set_want(count);
  return sync;
}

pb::Sync finishing(std::uint64_t index, const value& result, pb::Sync sync = {}) {
  pb::Advanced& step = *sync.add_reports()->mutable_advanced();
  set_key(step, {fan_out_id, index});
  *step.mutable_outcome() = encode_outcome({.result = result});
  return sync;
}

RC_GTEST_PROP(Supervisor, AnyOrderOfCompletionGivesTheSameList, (std::uint32_t seed)) {
  const auto width = *rc::gen::weightedElement<std::uint32_t>({{10, 1}, {20, 40}, {1, 2 * chunk_items + 5}});
  supervised_fan_out run{width};
  RC_ASSERT(run.exchange(1, wanting(width)).assignments_size() == static_cast<int>(width));
  std::vector<std::uint64_t> order(width);
  std::iota(order.begin(), order.end(), 0);
  const value expected = value_list(order.begin(), order.end());
  std::shuffle(order.begin(), order.end(), std::mt19937{seed});
  pb::Sync reports;
  for (const std::uint64_t index : order) {
    reports = finishing(index, index, std::move(reports));
  }
  run.exchange(1, reports);
  RC_ASSERT(run.results() == expected);
}

RC_GTEST_PROP(Supervisor, ScatteredRowsShareAPackInWhateverOrderTheyCome, (std::uint32_t seed)) {
  constexpr std::uint32_t width = 20;
  supervised_fan_out run{width, 5};
  run.exchange(1, wanting(width));
  std::vector<std::uint64_t> order(width);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937{seed});
  for (const std::uint64_t index : order) {
    pb::Sync sync = finishing(index, "from the cache");
    if (index % 5 == 1) {
      pb::Report& report = *sync.mutable_reports(0);
      report.mutable_advanced()->clear_outcome();
      report.mutable_parks()->set_for_pack(true);
    }
    run.exchange(1, sync);
  }
  const pb::Orders orders = run.exchange(1, wanting(width));
  RC_ASSERT(orders.assignments_size() == 1);
  RC_ASSERT(orders.assignments(0).pack().rows_size() == 4);
}

TEST(Supervisor, AcknowledgesNothingBeforeTheJournalHasIt) {
  supervised_fan_out run{2};
  run.exchange(1, wanting(1));
  run.send(1, finishing(0, "paid for"));
  EXPECT_FALSE(run.flush(false).has_value());
  run.core().appended(true);
  EXPECT_TRUE(run.flush().has_value());
}

TEST(Supervisor, RetiresInSilenceWhenAnotherHasAppended) {
  supervised_fan_out run{2};
  run.send(1, wanting(1));
  run.flush(false);
  run.core().appended(false);
  const std::vector<effect> last = run.core().flush(2h);
  ASSERT_EQ(last.size(), 1U);
  EXPECT_EQ(std::get<retire>(last[0]).why, retire::deposed);
}

TEST(Supervisor, TheFirstResultStands) {
  supervised_fan_out run{1};
  run.exchange(1, wanting(1));
  run.let_pass(2s, true);
  EXPECT_EQ(run.exchange(2, wanting(1)).assignments_size(), 1);
  run.exchange(2, finishing(0, "first"));
  EXPECT_TRUE(run.exchange(1, finishing(0, "late")).rejoin());
  pb::Sync again = finishing(0, "late");
  set_key(*again.mutable_joining()->add_holding(), {fan_out_id, 0});
  EXPECT_FALSE(run.exchange(1, again).revoked().empty());
  EXPECT_EQ(run.results(), value{value_list{"first"}});
}

TEST(Supervisor, EndsOnlyOnceAnUnusedPermitHasComeBack) {
  supervised_fan_out run{1};
  pb::Control cap;
  cap.mutable_tune()->set_max_tokens(1000);
  run.core().steer(cap);
  run.exchange(1, wanting(1));
  run.exchange(1, finishing(0, "done", wanting(1)));
  pb::Sync probing;
  pb::Permit& permit = *probing.add_asks()->mutable_permit();
  permit.set_id(7);
  permit.set_tokens(100);
  ASSERT_THAT(run.exchange(1, probing).permits(), testing::ElementsAre(7));
  pb::Sync top_machine = finishing(0, "done");
  set_key(*top_machine.mutable_reports(0)->mutable_advanced(), {1, 0});
  top_machine.mutable_reports(0)->set_ordinal(1);
  run.send(1, top_machine);
  run.flush();
  EXPECT_FALSE(run.state().head().ended());
  pb::Sync settling;
  settling.add_settled(7);
  run.send(1, settling);
  run.flush();
  EXPECT_TRUE(run.state().head().ended());
  EXPECT_EQ(run.state().money().unconfirmed().tokens, 0);
}

TEST(Supervisor, LeasesStandStillWhileItCannotHear) {
  supervised_fan_out run{1};
  run.exchange(1, wanting(1));
  run.let_pass(1min, false);
  run.let_pass(500ms, true);
  EXPECT_EQ(run.exchange(2, wanting(1)).assignments_size(), 0);
}

TEST(Supervisor, ABranchThatLosesWorkerAfterWorkerRunsAloneAndThenHaltsTheRun) {
  supervised_fan_out run{2};
  for (std::uint64_t session = 1; session <= 6; ++session) {
    EXPECT_EQ(run.exchange(session, wanting(2)).assignments_size(), session < 6 ? 2 : 1);
    run.let_pass(2s, true);
  }
  EXPECT_EQ(run.state().head().stop().error(), "workers-lost: map/0");
  EXPECT_TRUE(run.state().head().ended());
}

TEST(Tally, FailuresThatDifferOnlyInIdsShareACause) {
  EXPECT_EQ(cause_of("provider-error: HTTP 400: row i0001337 has 512 tokens"),
            "provider-error: HTTP 400: row # has # tokens");
}

}  // namespace
}  // namespace mkfan::supervising
