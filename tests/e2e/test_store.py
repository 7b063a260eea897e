"""The store is a format: private, versioned, checked, and safe on a full disk."""
import contextlib
import json
import os
import sqlite3

import harness
import jobs
from harness import ids


def size_of(folder):
    total = 0
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size if path.is_file() else 0
    return total


class LocalStore(jobs.Job):
    def alter(self, script):
        with contextlib.closing(sqlite3.connect(next(self.state_dir.rglob("job.db")))) as database:
            database.executescript(script)

    def start_after(self, commands, *args):
        return self.spawn("sh", "-c", f'{commands}; exec "$@"', "sh", harness.MKFAN, *args)

    def test_its_files_are_the_owners_alone_and_hold_no_key(self):
        self.start_after("umask 0", "run", "map.mkl", *self.write_items(3), "--cache", "--log-level", "debug").wait()
        for path in (self.state_dir, *self.state_dir.rglob("*")):
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)
        self.assert_key_is_nowhere()

    def test_a_newer_format_is_refused_by_name(self):
        self.run_job("map", *self.write_items(3))
        self.alter("PRAGMA user_version = 99")
        for command in ("status", "result", "resume"):
            refused = self.mkfan(command, "job", exits=None)
            self.assertIn(refused.code, (1, 2))
            self.assert_says(refused, "format 99", "upgrade mkfan")

    def test_a_damaged_record_is_named_and_spares_other_runs(self):
        self.run_job("map", *self.write_items(9), "--max-tokens", 60, exits=1)
        self.mkfan("run", "map.mkl", *self.write_items(2), "--run-id", "sound")
        self.alter("UPDATE journal SET bytes = zeroblob(length(bytes))")
        paid = self.model.count()
        self.assert_says(self.mkfan("resume", "job", "--max-tokens", 10**6, exits=1), "damaged")
        self.assertEqual(self.model.count(), paid)
        self.assertEqual({run["run"]: run["status"] for run in self.mkfan("runs").json},
                         {"job": "unreadable", "sound": "done"})
        self.mkfan("rm", "job")
        self.assertEqual([run["run"] for run in self.mkfan("runs").json], ["sound"])

    def test_a_damaged_input_stops_the_run_and_fails_no_row(self):
        self.run_job("map", *self.write_items(200, "x" * 1000), "--max-tokens", 60, exits=1)
        self.alter("UPDATE blobs SET bytes = zeroblob(length(bytes)) WHERE length(bytes) > 10000")
        self.assert_says(self.mkfan("resume", "job", "--max-tokens", 10**6, exits=1), "damaged")
        self.assertEqual(self.status()["failures"], 0)

    def test_a_full_disk_stops_the_run_and_loses_nothing(self):
        stopped = self.start_after("ulimit -f 600", "run", "map.mkl", "--run-id", "job", *self.write_items(300),
                                   "--concurrency", 2).wait(1)
        self.assert_says(stopped, "free space", "mkfan resume job")
        self.assertIn(self.model.count(), range(5, 300))
        self.assertEqual(self.mkfan("resume", "job").json["result"], ids(300))
        self.assertLessEqual(self.model.bought_twice(), 4)

    def test_an_output_that_does_not_fit_leaves_the_old_one(self):
        self.run_job("map", *self.write_items(100, "x" * 3000))
        self.write("out.csv", "yesterday\n")
        self.assert_says(self.start_after("ulimit -f 200", "result", "job", "--output", "out.csv").wait(1), "is stored")
        self.assertEqual([path.read_text() for path in self.dir.glob("*out.csv*")], ["yesterday\n"])


class NatsStore(jobs.Job):
    def use_account(self, limits, workers=1):
        config = self.write("server.conf", "no_auth_user: a\naccounts { A { users: [{user: a, password: p}], "
                                           f"jetstream {{ {limits}, max_mem: 0 }} }} }}")
        self.monitor, = harness.free_ports(1)
        self.use_cluster(workers, server_flags=("-js", "-c", config, "-m", self.monitor), slots=2)

    def streams(self):
        return json.loads(harness.http_get(f"http://127.0.0.1:{self.monitor}/jsz"))["streams"]

    def test_a_submission_that_does_not_fit_leaves_nothing(self):
        self.use_account("max_file: 2MB")
        self.assert_says(self.run_job("map", *self.write_items(35, "x" * 100_000), exits=1), "more space")
        self.assertEqual(self.streams(), 1)
        self.run_job("map", *self.write_items(3))

    def test_too_few_streams_are_named_and_leave_no_orphan(self):
        self.use_account("max_streams: 4")
        self.assert_says(self.mkfan("doctor"), "room for 1 more run")
        self.mkfan("run", "map.mkl", "--run-id", "old", *self.write_items(2))
        self.assert_says(self.run_job("map", *self.write_items(2), exits=1), "mkfan rm", "max_streams")
        self.assertEqual(self.streams(), 3)
        self.assert_says(self.mkfan("doctor", exits=1), "3 of the account's 4 streams", "mkfan rm")
        self.mkfan("rm", "old")
        self.run_job("map", *self.write_items(2))

    def test_an_account_whose_streams_reserve_their_space_takes_a_large_run(self):
        self.use_account("max_bytes_required: true, max_file: 200MB")
        self.assertEqual(self.run_job("map", *self.write_items(100, "x" * 100_000)).json["result"], ids(100))

    def test_a_full_store_is_named_and_the_run_goes_on_when_there_is_room(self):
        self.use_account("max_file: 4MB")
        self.mkfan("run", "map.mkl", "--run-id", "old", *self.write_items(35, "x" * 100_000), "--trace", "none")
        self.model.faults = {"DO:id": "y" * 10_000}
        before = self.model.requests
        stopped = self.run_job("map", *self.write_items(100), "--trace", "none", exits=1)
        self.assert_says(stopped, "more space", "mkfan result job --wait")
        self.assertIn(self.model.requests - before, range(5, 100))
        self.mkfan("rm", "old")
        self.assertEqual(self.mkfan("result", "job", "--wait").json["result"], ["y" * 10_000] * 100)
        self.assertLessEqual(self.model.requests - before, 100 + 4)


class Removal(jobs.Job):
    def test_rm_older_than_frees_the_space(self):
        items = self.write_items(100, "x" * 10_000)
        root = self.dir.parent
        before = size_of(root)
        self.run_job("map", *items, "--trace", "none")
        self.assertGreater(size_of(root), before + 1_000_000)
        self.mkfan("rm", "--older-than", "1h")
        self.assertEqual(len(self.mkfan("runs").json), 1)
        self.mkfan("rm", "--older-than", "0s")
        self.assertEqual(self.mkfan("runs").json, [])
        harness.wait_for(lambda: size_of(root) < before + 300_000, "the space to be freed")

    def test_a_removed_runs_name_is_free(self):
        for count in (3, 5):
            self.assertEqual(self.run_job("map", *self.write_items(count)).json["result"], ids(count))
            self.mkfan("rm", "job")

    def test_only_force_removes_a_live_run(self):
        running = self.start_held("map", *self.write_items(200), after=4)
        self.assert_says(self.mkfan("rm", "job", exits=2), "is running")
        self.mkfan("rm", "job", "--force")
        self.model.release()
        self.assertIn("run 'job' has been removed", running.wait(1).err)
        self.assertEqual(self.mkfan("runs").json, [])
        harness.wait_for(lambda: not [*self.dir.parent.rglob("*job.db*"), *self.dir.parent.rglob("*~job")], "the sweep")
        self.assertEqual(self.run_job("map", *self.write_items(3)).json["result"], ids(3))

    def test_a_follower_learns_of_the_removal_while_the_calls_are_still_out(self):
        running = self.start_held("map", *self.write_items(200), after=4)
        self.mkfan("rm", "job", "--force")
        self.assertIn("run 'job' has been removed", running.wait(1).err)


class RemovalOnCluster(jobs.OnCluster, Removal):
    def test_an_idle_supervisor_gives_up_a_removed_run(self):
        self.mkfan("submit", "map.mkl", "--run-id", "job", *self.write_items(3), "--provider", "absent")
        harness.wait_for(lambda: any(worker["runs"] for worker in self.mkfan("workers").json), "a supervisor")
        self.mkfan("rm", "job", "--force")
        self.assertEqual(self.run_job("map", *self.write_items(3)).json["result"], ids(3))


class Listing(jobs.Job):
    def listed(self):
        for path in self.state_dir.rglob("job.db"):  # A file that was written just now is never summarised.
            os.utime(path, ns=(0, path.stat().st_mtime_ns - 3600 * 10**9))
        return self.mkfan("runs").json

    def test_it_follows_each_change_to_an_ended_run(self):
        items = self.write_items(20)
        for change in (lambda: self.run_job("map", *items, "--max-tokens", 60, exits=1),
                       lambda: self.mkfan("tune", "job", "--max-tokens", 10**6),
                       lambda: self.mkfan("resume", "job"),
                       lambda: (self.mkfan("rm", "job"), self.run_job("count", *items))):
            change()
            self.assertEqual([self.listed(), self.mkfan("runs").json], [[self.status()]] * 2)


class ListingOnCluster(jobs.OnCluster, Listing):
    pass
