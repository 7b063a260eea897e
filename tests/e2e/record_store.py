"""Records the runs that test_stored_runs.py opens: `FORMAT=format-N python3 -m unittest record_store`.

Do it once for each new format, into a new folder. An old folder stands for users' runs, and never changes.
"""
import contextlib
import os
import shutil
import sqlite3

import harness
import jobs
import letters

FOLDER = harness.SOURCE_DIR / "tests/e2e/stored" / os.environ["FORMAT"]


def keep(state_dir, folder):
    folder.mkdir(parents=True)
    for path in state_dir.rglob("*.db"):
        copy = folder / path.relative_to(state_dir)
        copy.parent.mkdir(exist_ok=True)
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copyfile(path, copy)


class Record(jobs.Job):
    def test_each_kind_of_stop(self):
        self.start_held("deep", *self.write_groups(2, 4), "--max-tokens", 10**7, after=7, in_flight=1).kill()
        self.model.release()

        self.model.faults = {harness.ids(4)[3]: jobs.REJECTED}
        printed = self.mkfan("run", "fold.mkl", "--run-id", "folded", *self.write_items(12),
                             "--prompt-value-chars", 700, exits=4)
        self.model.faults = {}
        self.mkfan("run", "approve.mkl", "--run-id", "asking", *self.write_items(3), "--hitl",
                   "--checkpoint", "checkpoint.json", exits=3)
        # A cache key holds the endpoint, and only the simulated model's is the same at every run of a test.
        self.mkfan("run", "vote.mkl", "--run-id", "cached", "--provider", "sim", "--cache")

        keep(self.state_dir, FOLDER / "state")
        for name in ("checkpoint.json", "approve.mkl", "vote.mkl"):
            shutil.copyfile(self.dir / name, FOLDER / name)
        (FOLDER / "folded.json").write_text(printed.out)

    def test_halfway(self):
        folding = self.start_held("fold", *self.write_items(40), "--prompt-value-chars", 700, after=3, verb="count",
                                  in_flight=1)
        folding.kill()
        self.model.release()

        # Row 0 is finished, and each later one is a call further from its end. Only the first format takes a
        # verdict from the last of two numbers, or needs a repair for prose.
        habits = {"verdict": "Not 2, but 1"} if FOLDER.name == "format-1" else {"prose": "I cannot tell."}
        model = letters.Model(allowed=[4, 3, 2, 1, 0, 0], **habits)
        self.scripted_provider(model)
        self.addCleanup(model.done.set)
        process = self.start("run", *letters.write_job(self), "--run-id", "letters")
        harness.wait_for(lambda: len(model.held) == 5 and self.status("letters")["branches"]["ok"] == 1, "each row")
        process.kill()
        keep(self.state_dir, FOLDER / "halfway")
        (FOLDER / "letters.json").write_text(self.mkfan("trace", "letters", "map/0").out)
