#include "base/hash.hpp"
#include "tests/actors/worker/scripted_worker.hpp"
#include "wire/codec/values.hpp"

namespace mkfan::working {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

using Caller = ScriptedWorker;

call_result server_error() {
  return {.status = call_status::transient, .text = "500", .http_status = 500};
}

TEST_F(Caller, UnderACapWaitsForAPermitAndSettlesItWithTheBill) {
  limits.set_max_tokens(100000);
  const job_id job = assign();
  ask_model(job);
  EXPECT_TRUE(all<attempt>().empty());
  const std::uint64_t permit = grant();
  EXPECT_EQ(all<attempt>().size(), 1);
  complete(job);
  const pb::Sync sync = last_sync();
  EXPECT_THAT(sync.settled(), ElementsAre(permit));
  EXPECT_EQ(sync.session().billed().input_tokens(), 10);
}

TEST_F(Caller, BooksALostReplyAtItsWorstAndAsksForANewPermit) {
  limits.set_max_tokens(100000);
  const job_id job = assign();
  ask_model(job);
  const std::int64_t worst = last_sync().asks().at(0).permit().tokens();
  grant();
  complete(job, {.status = call_status::transient, .delivered = delivery::unknown});
  EXPECT_EQ(last_sync().session().unconfirmed().input_tokens(), worst);
  reply();
  let_pass(1s);
  EXPECT_EQ(last_sync().asks_size(), 1);
  EXPECT_EQ(all<attempt>().size(), 1);
}

TEST_F(Caller, SettlesAPermitThatComesForARevokedTask) {
  limits.set_max_tokens(100000);
  ask_model(assign());
  const std::uint64_t permit = last_sync().asks().at(0).permit().id();
  pb::Orders orders;
  orders.add_permits(permit);
  set_key(*orders.add_revoked(), {group_id, 0});
  reply(orders);
  const pb::Sync sync = last_sync();
  EXPECT_THAT(sync.settled(), ElementsAre(permit));
  EXPECT_TRUE(all<attempt>().empty());
}

TEST_F(Caller, RunsAToolWithAnEffectOnlyOnceItsIntentIsStored) {
  const value input = value_map{{"to", "someone"}};
  ask(assign(), {tool_request{{.name = "send", .input = input}}});
  EXPECT_EQ(last_sync().asks().at(0).intent().tool(), "send");
  EXPECT_TRUE(all<attempt>().empty());
  grant();
  EXPECT_EQ(std::get<tool_request>(all<attempt>().at(0).request->what).call.idempotency_key,
            content_hash("7 map/0 0 " + encode_value(input)));
}

TEST_F(Caller, WritesAReplyToTheCacheOnlyOnceTheJournalHasIt) {
  limits.set_cache(true);
  const job_id job = assign();
  ask_model(job);
  EXPECT_TRUE(all<attempt>().empty());
  miss_cache(job);
  pb::Orders leads;
  set_key(*leads.add_claimed(), key_of(last_sync().claims().at(0)));
  reply(std::move(leads));
  EXPECT_TRUE(all<attempt>().empty());
  miss_cache(job);
  complete(job);
  ask_model(job);
  EXPECT_TRUE(all<cache_put>().empty());
  reply();
  EXPECT_EQ(all<cache_put>().at(0).key, all<cache_get>().at(0).key);
}

TEST_F(Caller, FailsACallOnlyOnceAProbeShowsThatTheProviderWorks) {
  limits.set_retries(0);
  const job_id job = assign();
  ask_model(job);
  complete(job, server_error());
  EXPECT_TRUE(all<resume_branch>().empty());
  const job_id probe = all<attempt>().at(1).job;
  EXPECT_NE(probe.number, job.number);
  complete(probe);
  EXPECT_EQ(all<resume_branch>().at(0).answer->call().status(), pb::Call::FAILED);
}

TEST_F(Caller, HoldsACallThroughAnOutageAndThenSendsItAgain) {
  limits.set_retries(0);
  const job_id job = assign();
  ask_model(job);
  complete(job, server_error());
  complete(all<attempt>().at(1).job, server_error());
  EXPECT_THAT(last_sync().wait().cause(), testing::HasSubstr("waiting for provider"));
  reply();
  let_pass(1s);
  complete(all<attempt>().at(2).job);
  EXPECT_EQ(all<attempt>().at(3).job.number, job.number);
  EXPECT_TRUE(all<resume_branch>().empty());
}

TEST_F(Caller, DelaysTheRunsEndUntilAProbeHasItsBill) {
  limits.set_retries(0);
  const job_id job = assign();
  ask_model(job);
  complete(job, server_error());
  reply();
  let_pass(10s);
  EXPECT_TRUE(last_sync().delays_end());
  reply();
  complete(all<attempt>().at(1).job);
  EXPECT_FALSE(last_sync().delays_end());
  EXPECT_EQ(last_sync().session().billed().input_tokens(), 10);
}

TEST_F(Caller, HaltsTheRunAndGivesTheTaskBackWhenNoCallCanSucceed) {
  const job_id job = assign();
  ask_model(job);
  complete(job, {.status = call_status::fatal, .text = "bad key"});
  const pb::Sync sync = last_sync();
  EXPECT_EQ(sync.fatal(), "provider-error: bad key");
  EXPECT_TRUE(sync.reports().at(0).released());
}

}  // namespace
}  // namespace mkfan::working
