"""A cap holds against a provider that loses replies or overbills, and `retry` buys only what changed."""
import gzip
import json
import threading
import re
import signal

import harness
import jobs
from harness import ids
from scripted_provider import Reply, completion, error


def row_of(call):
    return 0 if call.is_probe else int(re.search(r"i(\d{7})", call.user)[1])


class Caps(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def test_a_lost_reply_stays_spent(self):
        for lost in (None, error(504, "Gateway Timeout"), Reply(200, '{"choices": [{"mess')):
            provider = self.scripted_provider(
                lambda call, lost=lost: lost if row_of(call) % 2 else completion("ok", tokens=(100, 900)),
                params={"balanced": {"max_tokens": 1000}}, prices={"m": {"input": 1, "output": 1}})
            ran = self.mkfan("run", "map.mkl", *self.write_items(100), "--max-tokens", 20_000, "--retries", 0,
                             exits=1).json
            self.assertLessEqual(len(provider.calls) * 1000, 21_000)
            self.assertEqual(sum(ran["usage"].values()), 1000 * sum(row_of(call) % 2 == 0 for call in provider.calls))
            self.assertIn(f"{ran['unconfirmed']['tokens']} tokens of this one is unconfirmed", ran["hint"])
            self.assertAlmostEqual(ran["unconfirmed"]["cost_usd"], ran["unconfirmed"]["tokens"] / 1e6)

    def test_a_refused_call_is_free(self):
        self.scripted_provider(lambda call: error(503, "busy") if row_of(call) else "ok")
        ran = self.mkfan("run", "map.mkl", *self.write_items(3), "--max-tokens", 10**6, "--retries", 0, exits=4)
        self.assertNotIn("unconfirmed", ran.json)

    def test_hidden_reasoning_is_reserved_once_it_is_seen(self):
        provider = self.fake_provider("--tokens-out", 3000, "--latency-ms", 20,
                                      params={"balanced": {"max_tokens": 200}})
        cluster = self.cluster(2, slots=100, lease=60)
        cluster.mkfan("run", "map.mkl", *self.write_items(1000), "--max-tokens", 100_000, exits=1)
        self.assertEqual(provider.stat("served"), 100_000 // 3010 + 1)

    def test_a_hundred_failures_at_the_start_stop_the_run_once(self):
        provider = self.scripted_provider(lambda call: "no JSON")
        self.write_machine("map.mkl", harness.map_machine(parse="json"))
        ran = self.mkfan("run", "map.mkl", *self.write_items(300), "--run-id", "job", "--concurrency", 1, exits=1)
        self.assertEqual((ran.json["error"], len(provider.calls)), ("too-many-failures", 100))
        self.assertEqual(self.mkfan("resume", "job", exits=4).json["failures"], 300)

    def test_the_rest_wait_while_a_slow_row_holds_up_that_verdict(self):
        released = threading.Event()
        provider = self.scripted_provider(
            lambda call: "no JSON" if "i0000000" not in call.user or released.wait(60) else None)
        self.write_machine("map.mkl", harness.map_machine(parse="json"))
        process = self.start("run", "map.mkl", *self.write_items(3000), "--run-id", "job", "--concurrency", 4)
        harness.wait_for(lambda: len(provider.calls) >= 100, "the first hundred")
        harness.wait_for(lambda: self.mkfan("status", "job").json["running"] == 1, "the others to end")
        released.set()
        self.assertEqual(process.wait(exits=1).json["error"], "too-many-failures")
        self.assertEqual(len(provider.calls), 100)

    def test_a_compressed_reply_is_read(self):
        body = gzip.compress(json.dumps(completion("whole").body).encode())
        self.scripted_provider(lambda call: Reply(200, body, {"Content-Encoding": "gzip"}))
        self.assertEqual(self.mkfan("run", "map.mkl", *self.write_items(1)).json["result"], ["whole"])


class ClosedTerminal(jobs.Job):
    def test_it_lets_the_calls_land_however_often_it_says_so(self):
        process = self.start_held("map", *self.write_items(20), after=8)
        process.signal(signal.SIGHUP)
        process.wait_for_output("Letting the calls")
        process.signal(signal.SIGHUP)
        self.model.release()
        process.wait(130)
        self.assertEqual((self.mkfan("resume", "job").json["result"], self.model.bought_twice()), (ids(20), 0))


class LaterRows(jobs.Job):
    def setUp(self):
        super().setUp()
        self.write_machine("stages.mkl", jobs.machine(
            "stages", first=jobs.each("id", jobs.then("second")),
            second={"over": "{{ids}}", "call": "two_steps", "input": {"id": "{{item}}"}, "output": "polished",
                    "gates": jobs.then("aside")},
            aside=jobs.ask("quote", "said so", "aside", jobs.then("total")),
            total=jobs.ask("count", "{{polished}}", "total")))
        self.model.faults = {ids(8)[7]: jobs.REJECTED}

    def retry(self, *flags, exits=0):
        self.model.faults, self.model.paid = {}, []
        return self.mkfan("retry", "job", *flags, exits=exits).json

    def test_one_failed_row_costs_its_own_calls_and_the_reducer(self):
        self.run_job("stages", *self.write_items(20), exits=4)
        self.model.faults, self.model.paid = {}, []
        ran = self.mkfan("retry", "job")
        self.assert_says(ran, "total=20", "redoing 1 branch is expected to buy about 4 calls")
        self.assertEqual([verb for verb, _, _ in self.model.paid], ["id", "id", "polish", "count"])
        self.assertIn(ids(4)[3], self.mkfan("trace", "job", "second/3").json["calls"][1]["user"])

    def test_they_outlast_a_stop_and_a_change_of_rules(self):
        spent = sum(self.run_job("stages", *self.write_items(20), exits=4).json["usage"].values())
        self.retry("--max-tokens", spent + 1, "--concurrency", 1, exits=1)
        done = self.mkfan("resume", "job", "--max-tokens", 10**7, "--on-empty", "keep").json
        self.assertEqual((done["result"], self.model.count()), ("total=20", 4))

    def test_a_corrected_prompt_is_bought_again(self):
        self.run_job("stages", *self.write_items(20), exits=4)
        self.write_machine("two_steps.mkl", jobs.machine(
            "two_steps", {"id": ""}, first=jobs.ask("id", "{{id}}", "draft", jobs.then("second")),
            second=jobs.ask("polish", "{{draft}}, with care", "final")))
        self.retry("--machine", "two_steps.mkl")
        self.assertEqual((self.model.count("id"), self.model.count("polish")), (2, 20))
