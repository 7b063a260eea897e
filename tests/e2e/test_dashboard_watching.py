"""What the dashboard shows is so, and stays where its user left it."""
import datetime
import re
import signal
import time

import harness
import jobs
from browser import ENTER
from dashboard_case import DashboardCase
from scripted_provider import error

BANNER_IS_WHOLE = """((box) => box.top >= 0 && box.right <= innerWidth && trouble.scrollWidth <= trouble.clientWidth)(
    trouble.getBoundingClientRect())"""


class Watching(DashboardCase):
    def test_a_frozen_or_stopped_server_shows_also_on_a_phone(self):
        self.start_held("map", *self.write_items(20), after=4)
        browser = self.visit("runs/job")
        browser.resize(360, 640)
        browser.find(".legend li", "4 ok")
        browser.evaluate("scrollTo(0, 500)")
        self.site.process.signal(signal.SIGSTOP)
        browser.find(".stale #trouble", "mkfan serve does not answer")
        self.assertTrue(browser.evaluate(BANNER_IS_WHOLE))
        self.site.process.signal(signal.SIGCONT)
        self.model.release()
        browser.find("body:not(.stale) h1 .badge", "done")
        self.site.process.kill()
        browser.find(".stale #trouble", "mkfan serve does not answer")

    def test_a_wait_for_the_provider_shows_with_its_cause(self):
        self.model.outage, self.model.outage_after = error(503, "the engines are cold"), 3
        self.start("run", "map.mkl", *self.write_items(40), "--run-id", "job", "--concurrency", 8)
        browser = self.visit("runs/job")
        self.assert_stands("waits for the provider")
        browser.find(".notice", "503")
        self.model.outage = None
        self.assert_stands("done")

    def test_time_leaves_a_pause_out(self):
        self.start_held("map", *self.write_items(20), after=4)
        browser = self.visit("runs/job")
        self.confirm("Pause")
        harness.wait_for(lambda: "stopping" in " ".join(self.status()["notes"]), "the pause")
        self.model.release()
        self.assert_stands("paused")
        paused_at = time.time()
        time.sleep(3)  # The pause itself.
        stood_still = time.time() - paused_at
        self.confirm("Resume")
        run = self.site.wait_for_run("job", status="done")
        lifetime = time.time() - datetime.datetime.fromisoformat(run["created"]).timestamp()
        self.assertLessEqual(run["seconds"], lifetime - stood_still)
        self.assert_stands("done")
        shown = browser.evaluate("import('./format.js').then((it) => it.duration(arguments[0]))", run["seconds"])
        browser.find(".tile", "Time" + shown)

    def test_the_time_left_of_a_nested_fan_out_counts_its_inner_rows(self):
        self.start("run", "nested.mkl", *self.write_groups(400, 30), "--run-id", "job", "--rpm", 1200)
        browser = self.visit("runs/job")
        shown = harness.wait_for(lambda: re.search(r"about (?:(\d+)h )?(\d+)m.* left in groups",
                                                   " ".join(browser.texts(".tile"))), "minutes left")
        # At that pace 12,400 calls take ten minutes, and 400 rows would take 20 seconds.
        self.assertGreaterEqual(60 * int(shown[1] or 0) + int(shown[2]), 5)

    def test_the_latency_chart_has_the_median_of_the_attempts(self):
        self.fake_provider("--latency-ms", 270)
        self.restart_workers()
        self.write_machine("echo.mkl", harness.map_machine())
        self.run_job("echo", *self.write_items(5), "--concurrency", 1)
        browser = self.visit("runs/job")
        browser.find(".charts .card", "Latency")
        took = [self.site.get(f"/api/runs/job/trace?branch=map/{row}").json["calls"][0]["attempts"][0]["ms"]
                for row in range(5)]
        for point in self.site.get("/api/runs/job/timeline").json["points"]:
            if point["calls"]:
                self.assertTrue(0.985 * min(took) <= point["p50_ms"] <= 1.015 * max(took), (point, took))

    def test_the_map_follows_the_run_to_its_next_fan_out_and_its_fold(self):
        self.write_machine("more.mkl", jobs.machine(
            "more", map=jobs.each("id", jobs.then("pad")), pad=jobs.each("pad", jobs.then("total")),
            total=jobs.ask("count", "{{ids}}", "total")))
        self.start_held("more", *self.write_items(40), "--prompt-value-chars", 1000, after=4, verb="id")
        browser = self.visit("runs/job")
        chosen = "document.querySelector('.card select').value"
        browser.wait_until(f"{chosen} === 'map'")
        self.model.hold_after(4, "pad")
        browser.wait_until(f"{chosen} === 'pad'")
        self.model.hold_after(1, "count")
        browser.wait_until(f"{chosen}.startsWith('total')")
        browser.find("h2", "Fold")

        browser.choose("map")
        browser.find(".legend li", "40 ok")
        browser.click("button", "Follow the run")
        browser.wait_until(f"{chosen}.startsWith('total')")

    def test_back_from_a_branch_comes_to_the_same_place_of_the_map(self):
        self.fake_provider("--fail-matching", "i0001737")
        self.restart_workers()
        self.write_machine("echo.mkl", harness.map_machine())
        self.run_job("echo", *self.write_items(2200), exits=4)
        browser = self.visit("runs/job")
        browser.resize(1360, 500)
        browser.click("button", "Next failure")
        browser.find(".readout", "map/1737")
        place = "[scrollY, ...[...document.querySelectorAll('.map text')].map((each) => each.textContent)]"
        left = browser.evaluate(place)
        self.assertGreater(left[0], 0)
        browser.press(ENTER)
        browser.find("h1", "map/1737")
        browser.back()
        harness.wait_for(lambda: browser.evaluate(place) == left, "the same place")

    def test_more_failures_stay_open_while_others_come(self):
        self.model.faults = {"rotten": jobs.REJECTED}
        flags = self.write_items(40, "rotten")
        rows = (self.dir / "items.jsonl").read_text().splitlines()
        rows[20] = rows[20].replace("rotten", "fine")
        self.write("items.jsonl", "\n".join(rows))
        self.provider.answer = lambda call: jobs.REJECTED if "rotten" in call.user else self.model(call)
        self.start_held("map", *flags, after=0, in_flight=1)
        browser = self.visit("runs/job")
        browser.find(".failures strong", "20")
        browser.click("button", "more…")
        browser.find(".failures a", "map/19")
        self.model.release()
        browser.find(".failures a", "map/39")

    def test_the_list_of_runs_keeps_the_focus_and_filters_by_each_status_that_it_shows(self):
        items = self.write_items(3)
        self.mkfan("run", "map.mkl", *items, "--run-id", "plain")
        browser = self.visit("")
        browser.tab_to("td a", "plain")
        self.mkfan("run", "approve.mkl", *items, "--hitl", "--run-id", "asks", exits=3)
        self.mkfan("run", "count.mkl", *items[:2], "--budget", 2, "--run-id", "halts", exits=1)
        self.model.faults = {"i0000001": jobs.REJECTED}
        self.mkfan("run", "map.mkl", *items, "--run-id", "fails", exits=4)
        browser.find("td .badge", "done, with failures")
        self.assertEqual(browser.evaluate("document.activeElement.textContent"), "plain")

        shown = dict(zip(browser.texts("td .badge"), browser.texts("td a")))
        self.assertEqual(list(shown), ["done, with failures", "halted", "needs an answer", "done"])
        for status, run in shown.items():
            browser.choose(status)
            self.assertEqual(browser.texts("td a"), [run])
        browser.choose("Any status")
        browser.click("input[type=search]")
        browser.press("Needs an answer")
        self.assertEqual(browser.texts("td a"), ["asks"])


class WatchingOnCluster(jobs.OnCluster, Watching):
    def test_a_lost_nats_is_no_empty_cluster(self):
        browser = self.visit("workers")
        browser.find("td", "w0")
        self.nodes.server.kill()
        browser.find(".stale #trouble", "Cannot reach NATS")
        browser.command("/refresh", {})
        browser.find(".empty", "Cannot reach NATS")
        self.assertNotIn("No workers", browser.evaluate("document.body.innerText"))
        self.nodes.start_server()
        browser.find("body:not(.stale) td", "w0")

    def test_killed_workers_show_as_lost_and_their_run_as_having_none(self):
        self.start_held("map", *self.write_items(20), after=4)
        browser = self.visit("workers")
        browser.find(".page-head", "2 workers")
        for worker in self.nodes.workers.values():
            worker.kill()
        browser.find(".page-head", "0 workers · 2 lost")
        self.go_to("runs/job")
        self.assert_stands("has no worker")
        browser.find(".card .badge", "lost")
        browser.find(".tile", "0 running")
