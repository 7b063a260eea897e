"""A run that nobody watches finishes, or stops for the true cause."""
import re
import sys

import harness
import jobs
from harness import ids, wait_for
from scripted_provider import Reply, error


def row_of(call):
    return None if call.is_probe else int(re.search(r"i(\d{7})", call.user)[1])


class Outages(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def job(self, rows, *flags):
        return "run", "map.mkl", *self.write_items(rows), "--run-id", "job", *flags

    def test_one_is_waited_out_with_probes_and_shown(self):
        is_down = [True]
        provider = self.scripted_provider(
            lambda call: error(529, "Overloaded") if is_down and row_of(call) not in range(20) else "ok")
        process = self.start(*self.job(100, "--concurrency", 16, "--retries", 1, "--max-tokens", 10**7))
        process.wait_for_output("waiting for provider 'test' for up to 30 min more: HTTP 529: Overloaded")
        self.assertIn("Overloaded", self.mkfan("status", "job").json["wait"]["cause"])
        sent = len(provider.calls)
        wait_for(lambda: len(provider.calls) > sent, "another probe")
        self.assertTrue(all(call.is_probe for call in provider.calls[sent:]))
        is_down.clear()
        self.assertEqual(process.wait().json["result"], ["ok"] * 100)

    def test_patience_ends_with_the_rows_pending(self):
        for refusal in (error(503, "Down"), error(429, "Down")):
            self.scripted_provider(lambda call, refusal=refusal: "ok" if row_of(call) in range(5) else refusal)
            ran = self.mkfan("run", "map.mkl", *self.write_items(20), "--patience", 1, "--retries", 0,
                             "--concurrency", 1, exits=1).json
            self.assertRegex(ran["error"], "^provider-error: .*Down")
            self.assertEqual(ran["branches"], {"total": 20, "ok": 5, "failed": 0, "pending": 15})

    def test_bad_rows_fail_alone_also_when_they_are_all_that_is_left(self):
        tomorrow = error(429, "Too large", {"Retry-After": 86400})
        for fault in (None, error(500, "Broken"), Reply(403, "<html>Blocked</html>"), tomorrow):
            self.scripted_provider(lambda call, fault=fault: fault if row_of(call) in (8, 9) else "ok")
            ran = self.mkfan("run", "map.mkl", *self.write_items(10), "--retries", 0, exits=4).json
            self.assertEqual(ran["branches"]["failed"], 2)
            self.assertEqual(self.mkfan("retry", ran["run"], exits=4).json["failures"], 2)

    def test_one_bare_404_is_tried_again(self):
        faults = [Reply(404, "")]
        self.scripted_provider(lambda call: faults.pop() if faults and row_of(call) == 3 else "ok")
        self.assertEqual(self.mkfan(*self.job(5, "--concurrency", 1)).json["result"], ["ok"] * 5)

    def test_a_limit_on_calls_in_flight_fails_no_row_and_draws_few_refusals(self):
        provider = self.fake_provider("--max-concurrent", 4, "--latency-ms", 20)
        self.assertEqual(self.mkfan(*self.job(200, "--retries", 0, "--concurrency", 32)).json["result"], ids(200))
        self.assertLess(provider.stat("rejected_429"), 200)


class OutagesOnCluster(harness.TestCase):
    def test_a_first_cap_holds_back_the_calls_that_were_waiting(self):
        is_down = [True]
        provider = self.scripted_provider(lambda call: error(429, "Wait", {"Retry-After": 1}) if is_down else "ok")
        self.write_machine("map.mkl", harness.map_machine())
        cluster = self.cluster(1, lease=4)
        cluster.mkfan("submit", "map.mkl", *self.write_items(50), "--run-id", "job")
        wait_for(lambda: provider.calls, "a refusal")
        cluster.mkfan("tune", "job", "--max-tokens", 20)
        wait_for(lambda: "cost cap" in " ".join(cluster.mkfan("status", "job").json["notes"]), "the cap to bind")
        is_down.clear()
        self.assertEqual(cluster.mkfan("result", "job", "--wait", exits=1).json["branches"]["ok"], 2)


class DeadlyRow(jobs.Job):
    def test_it_is_named_though_it_takes_the_supervisor_with_it(self):
        kill = "import json, os, sys; json.load(sys.stdin)['text'].endswith('2') and os.kill(os.getppid(), 9)"
        self.configure(self.provider.url, bindings={"tools": {"send": {
            "command": [sys.executable, "-I", "-S", "-c", kill], "effect": "read"}}})
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.send("{{item.id}}", over="{{items}}")))
        self.run_job("m", *self.write_items(6), exits=-9)
        for _ in range(8):
            ran = self.mkfan("resume", "job", exits=None)
            if ran.code != -9:
                break
        self.assertEqual(ran.json["error"], "workers-lost: map/2")
