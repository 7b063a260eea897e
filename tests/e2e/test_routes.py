"""Pools, fallbacks, a provider for each tier, and headers."""
import json
import re
import threading

import harness
from harness import END, wait_for
from scripted_provider import Reply, ScriptedProvider, completion, error

TIERS = ("fast", "balanced", "reasoning")
SECRET = "team-secret-7f3a"


def row_of(call):
    return None if call.is_probe else int(re.search(r"i(\d{7})", call.user)[1])


def rows_seen(server):
    return [row_of(call) for call in server.calls if not call.is_probe]


def dead_url():
    return f"http://127.0.0.1:{harness.free_ports(1)[0]}/v1"


def block(server, model, **fields):
    return {"protocol": "openai_compat", "base_url": server if isinstance(server, str) else f"{server.url}/v1",
            "tiers": dict.fromkeys(TIERS, model), **fields}


class Routes(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def server(self, answer):
        started = ScriptedProvider(answer)
        self.addCleanup(started.close)
        return started

    def providers(self, **blocks):
        self.write("config/runtime.yaml", json.dumps({"active": "main", "providers": blocks}, indent=1))

    def job(self, rows, *flags):
        return "run", "map.mkl", *self.write_items(rows), "--output", "rows.jsonl", *flags

    def models(self):
        return [row["models"] for row in self.read_rows("rows.jsonl")]


class Pool(Routes):
    def pool(self, *urls):
        self.providers(main=block("", "m", base_url=list(urls)))

    def test_a_dead_endpoint_costs_no_retry_and_doctor_names_it(self):
        servers, dead = [self.server(lambda call: "ok") for _ in range(2)], dead_url()
        self.pool(f"{servers[0].url}/v1", dead, f"{servers[1].url}/v1")
        ran = self.mkfan(*self.job(100, "--retries", 0))
        self.assertEqual(sorted(rows_seen(servers[0]) + rows_seen(servers[1])), list(range(100)))
        self.assertTrue(all(server.calls for server in servers))
        self.assert_says(ran, f"leaving out {dead} until it answers")
        items = self.mkfan("doctor", "--call", exits=1).json["items"]
        self.assertEqual([item["name"] for item in items if item["status"] == "error"], [f"model m at {dead}"])

    def test_a_busy_endpoint_gets_no_more(self):
        release = threading.Event()
        self.addCleanup(release.set)
        slow, quick = self.server(lambda call: release.wait() and "ok"), self.server(lambda call: "ok")
        self.pool(f"{slow.url}/v1", f"{quick.url}/v1")
        process = self.start(*self.job(50, "--concurrency", 2))
        wait_for(lambda: len(quick.calls) == 49, "the other rows")
        release.set()
        process.wait()
        self.assertEqual(len(slow.calls), 1)

    def test_the_cache_outlasts_a_change_of_order_and_size(self):
        servers = sorted((self.server(lambda call: "ok") for _ in range(3)), key=lambda server: server.url)
        first, second, third = (f"{server.url}/v1" for server in servers)
        self.providers(main=block(first, "m"))
        self.mkfan(*self.job(5, "--cache"))
        for urls in ((second, first), (third, first, second)):
            self.pool(*urls)
            self.mkfan(*self.job(5, "--cache"))
        self.assertEqual([len(server.calls) for server in servers], [5, 0, 0])


class Fallback(Routes):
    def test_takes_the_calls_in_an_outage_and_gives_them_back(self):
        is_down, release = [True], threading.Event()
        self.addCleanup(release.set)
        main = self.server(lambda call: error(503, "Down") if is_down and row_of(call) not in range(10) else "ok")
        spare = self.server(lambda call: release.wait() and "ok")
        self.providers(main=block(main, "m", fallback="spare", prices={"m": {"input": 1, "output": 1}}),
                       spare=block(spare, "s", api_key_env="TEST_KEY", prices={"s": {"input": 100, "output": 100}}))
        process = self.start(*self.job(40, "--concurrency", 4, "--run-id", "job"))
        process.wait_for_output("provider 'main' is down, so its calls go to 'spare': HTTP 503: Down")
        self.assertIn("go to 'spare'", " ".join(self.mkfan("status", "job").json["notes"]))
        wait_for(lambda: len(spare.calls) == 4, "calls to the fallback")
        is_down.clear()
        process.wait_for_output("provider 'main' answers again")
        release.set()
        ran = process.wait().json
        self.assertEqual(self.models(), [["m"]] * 10 + [["s"]] * 4 + [["m"]] * 26)
        self.assertAlmostEqual(ran["cost_usd"], (37 + 4 * 100) * harness.CALL_TOKENS / 1e6)  # With one probe.
        self.assertIn("a call went to the fallback 'spare' (4 times)", ran["warnings"])
        self.assertEqual(spare.calls[0].headers["authorization"], f"Bearer {harness.KEY}")
        self.assertNotIn(harness.KEY, main.calls[0].headers["authorization"])
        call = self.mkfan("trace", "job", "map/10").json["calls"][0]
        self.assertEqual((call["provider"], call["model"]), ("spare", "s"))

    def test_a_provider_that_failed_many_rows_gets_them_back_once_it_has_answered_one(self):
        is_down = [True]
        main = self.server(lambda call: error(503, "Down") if is_down else "first")
        turns = threading.Semaphore(0)
        self.addCleanup(turns.release, 1000)
        spare = self.server(lambda call: turns.acquire() and "second")
        self.providers(main=block(main, "m", fallback="spare"), spare=block(spare, "s"))
        process = self.start(*self.job(1000, "--concurrency", 64))
        wait_for(lambda: len(spare.calls) == 64, "calls to the fallback")
        is_down.clear()
        sent = len(main.calls)
        wait_for(lambda: len(main.calls) > sent, "a probe")
        wait_for(lambda: turns.release() or not main.calls[-1].is_probe, "a row on trial")
        process.wait_for_output("provider 'main' answers again")
        turns.release(1000)
        self.assertEqual(process.wait().json["result"][-1], "first")

    def test_a_chain_passes_providers_that_never_answered_and_keeps_the_cap(self):
        last = self.server(lambda call: completion("ok", tokens=(10, 100)))
        cheap = {"prices": {"m": {"input": 0.001, "output": 0.001}}}
        self.providers(main=block(dead_url(), "m", fallback="second", **cheap),
                       second=block(self.server(lambda call: error(500, "Broken")), "m", fallback="last", **cheap),
                       last=block(last, "m", prices={"m": {"input": 0, "output": 1000}},
                                  params={"balanced": {"max_tokens": 100}}))
        ran = self.mkfan(*self.job(50, "--retries", 0, "--max-cost", 0.95), exits=1).json
        self.assertEqual((ran["error"], len(last.calls)), ("cost-exhausted", 10))

    def test_both_down_halts_with_both_causes_and_no_failed_row(self):
        self.providers(main=block(self.server(lambda call: error(503, "First")), "m", fallback="spare"),
                       spare=block(self.server(lambda call: error(500, "Second")), "s"))
        ran = self.mkfan(*self.job(5, "--retries", 0), exits=1).json
        self.assertEqual(ran["error"],
                         "provider-error: provider 'main': HTTP 503: First; fallback 'spare': HTTP 500: Second")
        self.assertEqual(ran["branches"]["pending"], 5)

    def test_a_rejected_key_a_spent_quota_and_a_bad_row_are_no_outage(self):
        spare = self.server(lambda call: "ok")
        for refusal, code in ((error(401, "Bad key"), 1), (error(429, "Empty", code="insufficient_quota"), 1),
                              (error(500, "Bad row"), 4)):
            main = self.server(lambda call, refusal=refusal: refusal if row_of(call) == 2 else "ok")
            self.providers(main=block(main, "m", fallback="spare"), spare=block(spare, "s"))
            self.mkfan(*self.job(3, "--retries", 0), exits=code)
        self.assertEqual(spare.calls, [])

    def test_one_with_no_key_or_no_price_is_refused_before_any_call(self):
        main = self.server(lambda call: "ok")
        first = block(main, "m", fallback="spare", prices={"m": {"input": 1, "output": 1}})
        self.providers(main=first, spare=block(main, "s", api_key_env="SPARE_KEY"))
        self.assert_says(self.mkfan(*self.job(1), exits=2), "provider 'spare' needs a key")
        self.assert_says(self.mkfan("doctor", exits=1), "provider 'spare' needs a key")
        self.providers(main=first, spare=block(main, "s"))
        self.assert_says(self.mkfan(*self.job(1, "--max-cost", 1), exits=2), "provider 'spare'")
        self.assertEqual(main.calls, [])

    def test_its_replies_are_cached_as_its_own(self):
        is_down = [True]
        main = self.server(lambda call: error(503, "Down") if is_down else "first")
        spare = self.server(lambda call: "second")
        self.providers(main=block(main, "m", fallback="spare"), spare=block(spare, "m"))
        for _ in range(2):
            self.assertEqual(self.mkfan(*self.job(3, "--cache", "--retries", 0)).json["result"], ["second"] * 3)
        self.assertEqual(len(spare.calls), 3)
        is_down.clear()
        self.assertEqual(self.mkfan(*self.job(3, "--cache")).json["result"], ["first"] * 3)

    def test_a_worker_that_alone_cannot_reach_the_provider_falls_back_alone(self):
        spare = self.server(lambda call: "ok")
        main = self.server(lambda call: wait_for(lambda: spare.calls, "a call to the fallback") and "ok")
        self.providers(main=block(main, "m", fallback="spare"), spare=block(spare, "s"))
        cluster = self.cluster(1, slots=2)
        self.providers(main=block(dead_url(), "m", fallback="spare"), spare=block(spare, "s"))
        cluster.add_workers(1, slots=2)
        cluster.mkfan(*self.job(20, "--retries", 0))
        self.assertEqual({model for (model,) in self.models()}, {"m", "s"})


class Tiers(Routes):
    def test_each_tier_and_the_judge_go_to_their_provider(self):
        gpu = self.server(lambda call: "draft")
        cloud = self.server(lambda call: '{"choice": 1}' if call.is_judge else "final")
        self.providers(
            main={"tiers": {"fast": {"provider": "gpu", "model": "small"},
                            **dict.fromkeys(TIERS[1:], {"provider": "cloud", "model": "large"})},
                  "judge": {"provider": "cloud", "model": "referee"}, "params": {"fast": {"max_tokens": 7}}},
            gpu=block(gpu, "unused", prices={"small": {"input": 1, "output": 1}}),
            cloud=block(cloud, "unused", prices=dict.fromkeys(("large", "referee"), {"input": 10, "output": 10})))
        self.write_machine("row.mkl", {"machine": "row", "entry": "draft", "budget": 5, "states": {
            "draft": {"tier": "fast", "prompt": "Draft {{text}}", "structure": "Text.", "output": "draft",
                      "gates": [{"when": "it is good", "then": "ok", "to": "final"}, *END]},
            "final": {"tier": "reasoning", "prompt": "Polish {{draft}}", "structure": "Text.", "output": "final",
                      "gates": END}}, "context": {"text": ""}})
        self.write_machine("map.mkl", {**harness.map_machine(), "states": {"map": {
            "over": "{{items}}", "call": "row", "input": {"text": "{{item.text}}"}, "output": "all", "gates": END}}})
        ran = self.mkfan(*self.job(2, "--max-cost", 1)).json
        self.assertEqual(self.models(), [["large", "referee", "small"]] * 2)
        self.assertAlmostEqual(ran["cost_usd"], 2 * 21 * harness.CALL_TOKENS / 1e6)
        self.assertEqual({(call.body["model"], call.body["max_tokens"]) for call in gpu.calls}, {("small", 7)})
        self.assertEqual({call.body["model"] for call in cloud.calls}, {"large", "referee"})
        self.assertGreater(self.mkfan("estimate", "map.mkl", *self.write_items(2)).json["cost_usd"]["low"], 0)

    def test_a_worker_whose_other_provider_differs_is_turned_away(self):
        server = self.server(lambda call: "ok")
        self.providers(main=block(server, "m", fallback="spare"), spare=block(server, "s"))
        cluster = self.cluster(1)
        release = threading.Event()
        self.addCleanup(release.set)
        server.answer = lambda call: release.wait() and "ok"
        process = self.start(*self.job(40), *cluster.flags)
        wait_for(lambda: server.calls, "the first worker's calls")
        self.providers(main=block(server, "m", fallback="spare"), spare=block(server, "another"))
        cluster.add_workers(1)
        run = cluster.mkfan("runs").json[0]["run"]
        wait_for(lambda: "another" in " ".join(cluster.mkfan("status", run).json["notes"]), "the refusal")
        release.set()
        process.wait()


class Headers(Routes):
    def test_reach_each_protocol_and_no_file_or_message(self):
        server = self.server(lambda call: Reply(400, {"error": {"message": "No team " + call.headers["x-team"]}}))
        headers = {"X-Team": "${TEAM}", "X-Tier": "tier ${TIER:-basic}", "user-agent": "ours", "authorization": "Own"}
        for protocol in ("openai_compat", "anthropic", "ollama"):
            self.providers(main=block(server, "m", protocol=protocol, headers=headers, api_key_env="TEST_KEY"))
            self.mkfan(*self.job(1), env={"TEAM": SECRET}, exits=None)
            sent = server.calls.pop().headers
            self.assertEqual([sent[name.lower()] for name in headers], [SECRET, "tier basic", "ours", "Own"])
            self.assertIn("No team [key]", self.read_rows("rows.jsonl")[0]["error"])
        for path in self.dir.parent.rglob("*"):
            self.assertFalse(path.is_file() and SECRET.encode() in path.read_bytes(), path)

    def test_a_variable_that_is_unset_or_has_a_line_break_is_refused(self):
        server = self.server(lambda call: "ok")
        self.providers(main=block(server, "m", headers={"X-Team": "${TEAM}"}))
        self.assert_says(self.mkfan(*self.job(1), exits=2), "the header 'X-Team' of provider 'main' needs TEAM")
        refused = self.mkfan(*self.job(1), env={"TEAM": f"{SECRET}\nmore"}, exits=2)
        self.assert_says(refused, "line break")
        self.assertNotIn(SECRET, refused.text)
        self.assertEqual(server.calls, [])
        self.write(".env", "TEAM=blue\n")
        self.mkfan(*self.job(1))
        self.assertEqual(server.calls[0].headers["x-team"], "blue")
