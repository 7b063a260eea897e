#include "runtime/interpreter/probe.hpp"
#include "tests/actors/worker/scripted_worker.hpp"

namespace mkfan::working {
namespace {

using namespace std::chrono_literals;

class Router : public ScriptedWorker {
protected:
  Router() : ScriptedWorker{with_fallback()} {}

  static run_backends with_fallback() {
    run_backends both{.routes = {{.provider = {.name = "first"}},
                                 {.provider = {.name = "second", .role = provider_role::fallback}}}};
    both.routes[0].provider.tiers.fill({"small", {{"max_tokens", 10}}});
    both.routes[1].provider.tiers.fill({"large", {{"max_tokens", 1000}}});
    both.table.produce.fill({0, 1});
    return both;
  }

  [[nodiscard]] attempt last() const { return all<attempt>().back(); }
  [[nodiscard]] std::string last_provider() const { return last().way->provider.name; }
  void fail_last() {
    complete(last().job, {.status = call_status::transient, .text = "503", .http_status = 503});
  }
};

TEST_F(Router, MovesACallOnceAProbeHasFailedAfterAFewSeconds) {
  const job_id job = assign();
  ask_model(job);
  fail_last();
  let_pass(1s);
  fail_last();
  let_pass(1s);
  EXPECT_EQ(last_provider(), "first");
  EXPECT_EQ(last().job.number, job.number);
  fail_last();
  let_pass(1s);
  EXPECT_NE(last().job.number, job.number);
  fail_last();
  EXPECT_EQ(last_provider(), "second");
  complete(job);
  EXPECT_EQ(all<resume_branch>().at(0).answer->call().provider(), "second");
}

TEST_F(Router, ReservesAFallbacksCallAsItsOwn) {
  limits.set_max_tokens(100000);
  limits.set_retries(0);
  ask_model(assign());
  const pb::Ask first = last_sync().asks().at(0);
  grant();
  fail_last();
  grant();
  fail_last();
  const pb::Ask second = last_sync().asks().at(0);
  EXPECT_EQ(second.permit().tokens() - first.permit().tokens(), 990);
  EXPECT_EQ(second.model(), "large at second");
}

TEST_F(Router, TakesACallOutOfALongWaitWhenEveryCallIsThrottled) {
  const call_result throttled{.status = call_status::throttled, .http_status = 429, .retry_after = 600s};
  const job_id job = assign();
  ask_model(job);
  complete(job, throttled);
  let_pass(10s);
  complete(last().job, throttled);
  EXPECT_EQ(last_provider(), "second");
}

TEST_F(Router, OutlastsItsPatienceWhileTheFallbackWorks) {
  limits.set_retries(0);
  limits.set_patience_ms(1000);
  const job_id job = assign();
  ask_model(job);
  fail_last();
  fail_last();
  for (int probe = 0; probe < 3; ++probe) {
    reply();
    let_pass(20s);
    EXPECT_EQ(last_provider(), "first");
    fail_last();
    reply();
    EXPECT_EQ(last_sync().fatal(), "");
  }
}

TEST_F(Router, SendsAProbeForACutToTheModelThatWasDoubted) {
  model_request asked;
  asked.user.append("Say something.");
  make_probe(
      asked,
      {.notes = notes_of_reply(with_fallback().routes[1].provider), .model = "large", .usage = {2048, 1}});
  ask(assign(), {std::move(asked)});
  EXPECT_EQ(last_provider(), "second");
}

TEST(Pin, OfOneRouteIsItsProviders) {
  provider_config provider{.name = "p"};
  provider.tiers.fill({"m"});
  EXPECT_EQ(pin_of(run_backends{.routes = {{provider}}}).SerializeAsString(),
            pin_of(provider).SerializeAsString());
}

}  // namespace
}  // namespace mkfan::working
