"""A scheduler repeats a command with the same --run-id, and the run goes on."""
import harness
import jobs
from harness import ids


class SameCommand(jobs.Job):
    def test_the_same_work_goes_on_under_new_limits(self):
        items = self.write_items(20)
        for _ in range(2):
            self.run_job("map", *items, "--max-tokens", 150, exits=1)
            self.assertIn(self.model.count(), range(1, 12))
        self.assertEqual(self.run_job("map", *items, "--max-tokens", 10**6).json["result"], ids(20))
        self.assertEqual(self.model.count(), 20)

    def test_a_step_budget_is_a_limit_too(self):
        items = self.write_items(20)
        self.run_job("count", *items, "--budget", 5, exits=1)
        self.assertEqual(self.run_job("count", *items).json["result"], "total=20")
        self.assertEqual(self.model.count(), 21)

    def test_the_same_work_goes_on_after_a_pause_and_not_after_a_cancel(self):
        items = self.write_items(20)
        for stop, paid, code in (("pause", 4, 3), ("cancel", 12, 1)):
            running = self.start_held("map", *items, after=paid)
            self.mkfan(stop, "job")
            harness.wait_for(lambda: "stopping" in str(self.status()["notes"]), "the stop to be heard")
            self.model.release()
            running.wait(code)
        self.assertEqual(self.run_job("map", *items, exits=1).json["error"], "cancelled")
        self.assertEqual(self.model.count(), 16)

    def test_the_same_work_repeats_a_question(self):
        for _ in range(2):
            self.run_job("approve", *self.write_items(2), "--hitl", exits=3)
        self.assertEqual(self.model.count(), 2)

    def test_a_new_cap_reaches_a_live_run(self):
        items = self.write_items(20)
        self.start_held("map", *items, after=0)
        second = self.start("run", "map.mkl", "--run-id", "job", *items, "--max-tokens", 100)
        harness.wait_for(lambda: self.status()["limits"]["max_tokens"] == 100, "the cap")
        self.model.release()
        second.wait(1)

    def test_an_id_may_be_spelled_as_schedulers_do(self):
        items = self.write_items(8)
        names = ["daily", "daily.1", "..daily", "manual__2026-03-04T00:00:00.5+00:00".ljust(128, ".")]
        for name in names:
            self.mkfan("run", "map.mkl", "--run-id", name, *items, "--max-tokens", 60, exits=1)
        self.mkfan("rm", names.pop(0))
        self.assertCountEqual([run["run"] for run in self.mkfan("runs").json], names)
        for name in names:
            self.assertEqual(self.mkfan("resume", name, "--max-tokens", 10**6).json["result"], ids(8))
        for name in (".", "..", "a/b", "a=b", "a" * 129):
            self.assert_says(self.mkfan("run", "map.mkl", "--run-id", name, *items, exits=2), "not a valid run id")


class SameCommandOnCluster(jobs.OnCluster, SameCommand):
    pass
