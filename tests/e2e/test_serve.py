"""`mkfan serve`: who gets in, the API on both stores, metrics and probes."""
import json
import signal
import socket

import harness
from served import QUESTION, TOKEN, Model, Site, serve, submission


class Api:
    """What holds on either store. `start_site` comes after the provider is configured."""

    def test_runs_a_submission_and_shows_what_the_commands_show(self):
        self.fake_provider("--fail-matching", "i0000007")
        site, flags = self.start_site()
        self.assertEqual(site.get("/api/runs").json, [])
        self.assertEqual(site.post("/api/runs", submission("job", 30)).json["run"], "job")
        snapshot = site.wait_for_run("job", status="done")

        self.assertEqual(snapshot, self.mkfan("status", "job", *flags).json)
        self.assertEqual(site.get("/api/runs").json, [snapshot])
        self.assertEqual(site.get("/api/runs/job/result").json, self.mkfan("result", "job", *flags, exits=4).json)
        self.assertNotIn("trace", site.get("/api/runs/job/result?trace=none").json)
        self.assertEqual(site.get("/api/runs/job/trace?branch=map/7").json,
                         self.mkfan("trace", "job", "map/7", *flags).json)
        self.assertEqual(site.get("/api/runs/job/failures").json,
                         self.mkfan("trace", "job", "--failed", *flags).json["groups"])
        self.assertEqual(site.get("/api/runs/job/map?group=map").json,
                         {"path": "map", "total": 30, "spans": [1, 7, 2, 1, 1, 22]})
        self.assertEqual(site.get("/api/runs/job/machine").json["states"][0]["over"], "items")

        points = harness.wait_for(lambda: (t := site.get("/api/runs/job/timeline").json)["complete"] and t["points"],
                                  "the timeline")
        self.assertEqual([sum(point[field] for point in points) for field in ("ok", "failed")], [29, 1])
        self.assertEqual(points[-1]["tokens"], 29 * harness.CALL_TOKENS)
        self.assert_key_is_nowhere()

    def test_a_submission_can_keep_empty_replies(self):
        self.scripted_provider(lambda call: "")
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 2, on_empty="keep", judge_fallback=True))
        self.assertEqual(site.wait_for_run("job", status="done")["branches"]["ok"], 2)

    def test_a_second_submission_joins_the_run(self):
        model = Model(self)
        model.held = {"i0000001"}
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 3))
        site.post("/api/runs", submission("job", 3))
        site.post("/api/runs", submission("job", 4), expect=400)
        model.release()
        site.wait_for_run("job", status="done")
        site.post("/api/runs", submission("job", 3))
        self.assertEqual(len(model.calls), 3)

    def test_tunes_pauses_and_resumes_without_paying_twice(self):
        model = Model(self)
        model.held = set(harness.ids(20)[5:])
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 20, concurrency=2))
        site.wait_for_run("job", calls=5, running=2)
        site.post("/api/runs/job/tune", {"concurrency": 3})
        site.wait_for_run("job", running=3)
        site.wait_for_metric("mkfan_branches_pending", 12)
        self.assertEqual(site.get("/api/runs/job/map?group=map").json["spans"], [1, 5, 3, 3, 0, 12])
        before = site.get("/api/runs/job/timeline").json
        harness.wait_for(lambda: site.get("/api/runs/job/timeline").json != before, "time to pass while no call ends")
        self.assertEqual(site.get("/api/runs/job/result", expect=409).finding["code"], "run-is-live")
        site.post("/api/runs/job/resume", expect=409)

        site.post("/api/runs/job/pause")
        harness.wait_for(lambda: "stopping" in str(site.get("/api/runs/job").json["notes"]), "the pause")
        model.release()
        self.assertGreater(site.wait_for_run("job", status="suspended", error="paused")["branches"]["pending"], 0)
        self.assertEqual(site.metrics()["mkfan_branches_pending"], 0)

        site.post("/api/runs/job/resume")
        site.wait_for_run("job", status="done")
        self.assertEqual(site.get("/api/runs/job/result").json["result"], harness.ids(20))
        self.assertEqual(len(model.calls), 20)

    def test_cancels(self):
        self.fake_provider()
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 1000, rpm=60))
        site.post("/api/runs/job/cancel")
        site.wait_for_run("job", status="halt", error="cancelled")

    def test_retries_only_the_failures(self):
        model = Model(self)
        model.failing = {"i0000002", "i0000004"}
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 6))
        site.wait_for_run("job", status="done", failures=2)
        model.failing = set()
        site.post("/api/runs/job/retry", {"only": "another cause"}, expect=400)
        site.post("/api/runs/job/retry", {"only": "no such thing"})
        site.wait_for_run("job", status="done", failures=0)
        self.assertEqual(site.get("/api/runs/job/map?group=map").json["spans"], [1, 6])
        self.assertEqual(len(model.calls), 8)

    def test_answers_a_question(self):
        self.fake_provider()
        site, _ = self.start_site()
        site.post("/api/runs", {"source": json.dumps(QUESTION), "run_id": "job", "hitl": True})
        site.wait_for_run("job", status="suspended", ask="Send it?")
        site.post("/api/runs/job/resume", {"answer": "gladly"})
        site.wait_for_run("job", status="done")
        self.assertEqual(site.get("/api/runs/job/result").json["result"], "gladly")
        self.assertEqual(site.post("/api/runs/job/resume", {"answer": "again"}, expect=409).finding["code"],
                         "no-question")

    def test_forgets_a_run_that_was_removed_and_made_again(self):
        self.fake_provider()
        site, flags = self.start_site()
        for count in (3, 5):
            site.post("/api/runs", submission("job", count))
            site.wait_for_run("job", status="done")
            self.assertEqual(site.get("/api/runs").json[0]["branches"]["ok"], count)
            self.assertEqual(site.get("/api/runs/job/map?group=map").json["total"], count)
            self.mkfan("rm", "job", *flags)
            site.get("/api/runs/job", expect=404)

    def test_metrics_say_what_was_saved(self):
        self.fake_provider(prices={"m": {"input": 100, "output": 200}})
        site, _ = self.start_site()
        for run in ("first", "second"):
            site.post("/api/runs", {**submission(run, 10), "cache": True})
            site.wait_for_run(run, status="done")
        self.assertAlmostEqual(site.metrics()['mkfan_saved_usd{saving="cache"}'], 0.02)

    def test_metrics_count_the_stored_runs(self):
        self.fake_provider("--fail-matching", "i0000007")
        site, _ = self.start_site()
        site.post("/api/runs", submission("job", 10))
        site.wait_for_run("job", status="done")
        expected = {'mkfan_runs{status="done"}': 1, 'mkfan_branches_finished{outcome="ok"}': 9,
                    'mkfan_branches_finished{outcome="failed"}': 1, 'mkfan_billed_tokens{direction="input"}': 90,
                    "mkfan_branches_running": 0, "mkfan_expired_leases": 0}
        metrics = site.metrics()
        self.assertEqual({name: metrics[name] for name in expected}, expected)
        site.assert_metrics_are_well_formed()


class Local(Api, harness.TestCase):
    def start_site(self):
        return serve(self), ()

    def test_steers_a_run_of_another_process(self):
        self.fake_provider()
        self.write_machine("map.mkl", harness.map_machine())
        site = serve(self)
        run = self.start("run", "map.mkl", *self.write_items(1000), "--rpm", 600, "--run-id", "job",
                         "--output", "rows.jsonl")
        site.wait_for_run("job", status="running")
        site.post("/api/runs/job/pause")
        run.wait(exits=3)
        site.post("/api/runs/job/resume", {"rpm": 0})
        site.process.wait_for_output("wrote .*rows.jsonl")
        self.assertEqual([row["output"] for row in self.read_rows("rows.jsonl")], harness.ids(1000))

    def test_a_signal_suspends_its_runs_and_keeps_their_replies(self):
        model = Model(self)
        model.held = set(harness.ids(10))
        site = serve(self)
        site.post("/api/runs", submission("job", 10, concurrency=2))
        harness.wait_for(lambda: len(model.calls) == 2, "two calls")
        site.process.signal(signal.SIGTERM)
        site.process.wait_for_output("letting the calls in flight land")
        model.release()
        site.process.wait()
        self.assertEqual(self.mkfan("resume", "job").json["result"], harness.ids(10))
        self.assertEqual(len(model.calls), 10)

    def test_stalled_viewers_hold_up_neither_routes_nor_runs(self):
        self.scripted_provider(lambda call: "x" * 200_000)
        site = serve(self)
        site.post("/api/runs", submission("large", 40))
        site.wait_for_run("large", status="done")
        statuses = set()
        for _ in range(150):  # More than the server has threads. Each asks for megabytes, and reads one line.
            viewer = socket.socket()
            self.addCleanup(viewer.close)
            viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            viewer.connect(("127.0.0.1", site.port))
            viewer.sendall(b"GET /api/runs/large/result HTTP/1.1\r\nHost: localhost\r\n\r\n")
            statuses.add(viewer.recv(12, socket.MSG_WAITALL))
        self.assertEqual(statuses, {b"HTTP/1.1 200", b"HTTP/1.1 503"})
        for _ in range(50):  # As a browser does, to have them ready.
            self.addCleanup(socket.create_connection(("127.0.0.1", site.port)).close)

        site.get("/healthz")
        site.post("/api/runs", submission("next", 2))
        site.wait_for_run("next", status="done")
        harness.wait_for(lambda: site.get("/api/runs/next/result", expect=None).status == 200, "a free place")


class OnCluster(Api, harness.TestCase):
    def start_site(self):
        cluster = self.cluster(workers=2)
        return serve(self, *cluster.flags), cluster.flags

    def test_counts_the_branches_that_wait_and_writes_no_file(self):
        model = Model(self)
        model.held = set(harness.ids(50))
        cluster = self.cluster(workers=1, slots=4)
        site = serve(self, *cluster.flags)
        site.post("/api/runs", submission("job", 50))
        site.wait_for_metric("mkfan_branches_pending", 46)
        site.wait_for_metric("mkfan_slots_busy", 4)
        self.assertEqual([(each["name"], each["slots"]) for each in site.get("/api/workers").json], [("w0", 4)])
        self.assertEqual([*self.home.iterdir(), *self.dir.iterdir()], [self.dir / "config"])
        self.assertFalse(self.state_dir.exists())

    def test_probes_tell_a_lost_store_from_a_dead_process(self):
        self.fake_provider()
        cluster = self.cluster()
        cluster.add_workers(1, "--metrics", "127.0.0.1:0")
        sites = serve(self, *cluster.flags), Site(self, cluster.workers["w0"])

        def wait_for_readiness(status):
            for site in sites:
                harness.wait_for(lambda: site.get("/readyz", expect=None).status == status, f"/readyz to be {status}")
                site.get("/healthz")

        wait_for_readiness(200)
        cluster.server.kill()
        wait_for_readiness(503)
        cluster.start_server()
        wait_for_readiness(200)

    def test_a_worker_counts_its_calls_and_is_healthy_while_it_drains(self):
        model = Model(self)
        model.failing, model.held = {"i0000001"}, {"i0000004"}
        cluster = self.cluster()
        cluster.add_workers(1, "--metrics", "127.0.0.1:0", slots=8)
        worker = Site(self, cluster.workers["w0"])
        serve(self, *cluster.flags).post("/api/runs", submission("job", 5))
        worker.wait_for_metric('mkfan_call_duration_seconds_count{kind="model"}', 4)
        worker.wait_for_metric("mkfan_worker_slots_busy", 1)
        expected = {'mkfan_calls_total{kind="model",outcome="ok"}': 3, "mkfan_worker_slots": 8,
                    'mkfan_calls_total{kind="model",outcome="failed"}': 1, 'mkfan_tokens_total{direction="output"}': 15}
        metrics = worker.metrics()
        self.assertEqual({name: metrics[name] for name in expected}, expected)
        worker.assert_metrics_are_well_formed()

        worker.process.signal(signal.SIGTERM)
        harness.wait_for(lambda: worker.get("/readyz", expect=None).text == "draining\n", "the drain")
        worker.get("/healthz")
        model.release()
        worker.process.wait()


class Access(harness.TestCase):
    def test_other_sites_are_turned_away(self):
        site = serve(self)
        for host in ("localhost", f"127.0.0.1:{site.port}", f"[::1]:{site.port}"):
            site.get("/api/runs", headers={"Host": host, "Origin": f"http://{host}"})
        for host in ("example.test", "127.0.0.1.example.test", "localhost.example.test:80"):
            self.assertEqual(site.get("/api/runs", 403, {"Host": host}).finding["code"], "foreign-host")
        for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
            self.assertEqual(site.post("/api/runs", {}, 403, {"Origin": origin}).finding["code"], "foreign-origin")
        site.post("/api/runs", b"{}", 415, {"Content-Type": "text/plain"})

    def test_a_token_guards_all_that_tells_of_runs(self):
        site = serve(self, token=TOKEN)
        for path in ("/api/runs", "/api/workers", "/metrics"):
            site.get(path, headers={"Host": "mkfan.example.test"})
            for given in ("", "Bearer ", f"Bearer {TOKEN}x", TOKEN):
                self.assertEqual(site.get(path, 401, {"Authorization": given}).headers["WWW-Authenticate"], "Bearer")
        site.post("/api/runs", submission("job", 1, provider="sim"), 401, {"Authorization": ""})
        self.assertEqual(site.get("/api/runs").json, [])
        for path in ("/", "/main.js", "/healthz", "/readyz"):
            site.get(path, headers={"Authorization": ""})
        self.assertNotIn(TOKEN, site.process.out + site.process.err)

    def test_refuses_to_start_on_a_bad_address_or_token(self):
        def refused(address, token=""):
            return self.mkfan("serve", "--listen", address, env={"MKFAN_SERVE_TOKEN": token}, exits=2)

        self.assert_says(refused("0.0.0.0:0"), "needs a token", "MKFAN_SERVE_TOKEN")
        self.assert_says(refused("127.0.0.1:0", "short"), "fewer than 16")
        self.assert_says(refused("127.0.0.1:99999"), "HOST:PORT")
        self.assert_says(refused(f"127.0.0.1:{serve(self).port}"), "the port is taken")

    def test_a_bad_request_is_told_its_fault(self):
        site = serve(self)
        for body, phrase in ((b"{", "not JSON"), ([], "JSON object"), ({}, "'machine' or 'source'"),
                             ({"machine": "../map.mkl"}, "takes no path"), ({"machine": "absent"}, "absent"),
                             (submission("job", 1, output="rows.csv"), "unknown field 'output'"),
                             (submission("job", 1, allow_write=True), "unknown field 'allow_write'"),
                             (submission("job", 1, concurency=1), "did you mean 'concurrency'"),
                             (submission("job", 1, concurrency=0), "concurrency"),
                             (submission("job", 1, values=[]), "'values' is")):
            self.assertIn(phrase, site.post("/api/runs", body, expect=400).text)
        site.post("/api/runs", None, 413, {"Content-Length": str(1 << 30)})
        for path in ("/api/runs/absent", "/api/runs/..%2F..", "/api/runs/absent/trace", "/api", "/types.d.ts"):
            site.get(path, expect=404)
        site.post("/api/runs/absent/pause", expect=404)
        self.assertEqual(site.get("/api/runs").json, [])

    def test_the_page_is_whole_and_may_load_nothing_from_elsewhere(self):
        page = serve(self).get("/", headers={"Range": "bytes=0-9"})
        self.assertIn("</html>", page.text)
        self.assertIn("default-src 'self'", page.headers["Content-Security-Policy"])
