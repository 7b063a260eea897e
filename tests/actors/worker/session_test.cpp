#include "tests/actors/worker/scripted_worker.hpp"

namespace mkfan::working {
namespace {

using namespace std::chrono_literals;

using Session = ScriptedWorker;

TEST_F(Session, JoinsAndAsksForItsFreeSlots) {
  EXPECT_TRUE(last_sync().has_joining());
  EXPECT_EQ(last_sync().want(), 4);
}

TEST_F(Session, RepeatsAnUnansweredSyncUnchanged) {
  let_pass(2s);
  ASSERT_EQ(all<publish>().size(), 2);
  EXPECT_EQ(all<publish>()[1].message, all<publish>()[0].message);
}

TEST_F(Session, MakesTheNextCallOnlyOnceTheLastAnswerIsStored) {
  const job_id job = assign();
  ask_model(job);
  complete(job);
  ask_model(job);
  EXPECT_TRUE(last_sync().reports().at(0).advanced().has_answer());
  EXPECT_EQ(all<attempt>().size(), 1);
  reply();
  EXPECT_EQ(all<attempt>().size(), 2);
}

TEST_F(Session, BringsItsTasksAndUnreadReportsToANewOwner) {
  const job_id job = assign();
  ask_model(job);
  complete(job);
  ask_model(job);
  offer(2);
  const pb::Sync sync = last_sync();
  EXPECT_EQ(all<publish>().back().subject, subjects::supervisor(run_uid, 2));
  EXPECT_EQ(sync.joining().holding_size(), 1);
  EXPECT_TRUE(sync.reports().at(0).advanced().has_answer());
}

TEST_F(Session, DrainsByReportingTheCallInFlightAndThenSayingGoodbye) {
  const job_id job = assign();
  ask_model(job);
  core.drain();
  flush();
  EXPECT_FALSE(last_sync().session().gone());
  complete(job);
  ask_model(job);
  const pb::Sync sync = last_sync();
  EXPECT_TRUE(sync.reports().at(0).advanced().has_answer());
  EXPECT_TRUE(sync.reports().at(1).released());
  EXPECT_TRUE(sync.session().gone());
  EXPECT_EQ(core.session_count(), 1);
  reply();
  EXPECT_EQ(core.session_count(), 0);
  EXPECT_EQ(all<attempt>().size(), 1);
}

TEST_F(Session, SaysGoodbyeWhenIdleAndComesBackWithTheSameAccount) {
  reply();
  let_pass(2s);
  const pb::Sync goodbye = last_sync();
  EXPECT_TRUE(goodbye.session().gone());
  reply();
  EXPECT_EQ(core.session_count(), 0);
  offer(1);
  EXPECT_TRUE(last_sync().has_joining());
  EXPECT_EQ(last_sync().seq(), goodbye.seq() + 1);
}

TEST_F(Session, IgnoresOffersForAWhileAfterItIsToldToLeave) {
  pb::Orders dismissal;
  dismissal.set_leave(true);
  reply(dismissal);
  reply();
  offer(1);
  EXPECT_EQ(core.session_count(), 0);
  let_pass(2s);
  offer(1);
  EXPECT_EQ(core.session_count(), 1);
}

TEST_F(Session, StopsItsBranchesAndSendsNothingWhenTheRunHasEnded) {
  assign();
  offer(1, true);
  EXPECT_EQ(all<stop_branch>().size(), 1);
  EXPECT_EQ(all<publish>().size(), 1);
  EXPECT_EQ(core.session_count(), 0);
}

}  // namespace
}  // namespace mkfan::working
