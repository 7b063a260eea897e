"""What an earlier release stored is opened, read and finished by this one. record_store.py made stored/."""
import json
import shutil

import harness
import jobs
import letters
from harness import ids

ANSWER = ("--set", "human.reply=said yes")


class Format1(jobs.Job):
    stored = harness.SOURCE_DIR / "tests/e2e/stored/format-1"

    def setUp(self):
        super().setUp()
        shutil.copytree(self.stored, self.dir, dirs_exist_ok=True)
        (self.dir / "state").rename(self.state_dir)

    def test_the_runs_are_listed(self):
        self.assertEqual({run["run"]: run["status"] for run in self.mkfan("runs").json},
                         {"job": "suspended", "folded": "done", "asking": "suspended", "cached": "done"})

    def test_a_finished_run_reads_as_it_did(self):
        then = json.loads((self.dir / "folded.json").read_text())
        now = self.mkfan("result", "folded", "--output", "out.jsonl", exits=4).json
        self.assertEqual({field: now[field] for field in then}, then)
        self.assertEqual([row["item"]["id"] for row in self.read_rows("out.jsonl")], ids(12))
        self.assertEqual({tuple(row["models"]) for row in self.read_rows("out.jsonl") if row["status"] == "ok"},
                         {("m",)})
        [call] = self.mkfan("trace", "folded", "map/5").json["calls"]
        self.assertIn(ids(6)[5], call["user"])
        self.assertIn(ids(6)[5], call["reply"])

    def test_its_failed_row_is_retried(self):
        self.assertEqual(self.mkfan("retry", "folded").json["result"], "total=12")
        self.assertEqual(self.model.count("pad"), 1)

    def test_a_killed_run_buys_only_the_rest(self):
        self.assertEqual(sum(self.mkfan("resume", "job").json["result"], []), jobs.polished(8))
        self.assertEqual(self.model.count(), 16 - 7)

    def test_a_checkpoint_goes_on_in_its_run(self):
        done = self.mkfan("resume", "checkpoint.json", *ANSWER).json
        self.assertEqual((done["run"], done["result"], self.model.count()), ("asking", "said yes", 1))

    def test_a_checkpoint_goes_on_without_its_run(self):
        done = self.mkfan("resume", "checkpoint.json", *ANSWER, "--state-dir", self.new_folder("empty")).json
        self.assertEqual((done["result"], self.model.count()), ("said yes", 1))

    def test_cached_replies_are_still_found(self):
        done = self.mkfan("run", "vote.mkl", "--provider", "sim", "--cache").json
        self.assertEqual((done["cache_hits"], done["result"]), (5, self.mkfan("result", "cached").json["result"]))


class Format2(Format1):
    stored = harness.SOURCE_DIR / "tests/e2e/stored/format-2"


class Halfway1(jobs.Job):
    stored = Format1.stored

    def setUp(self):
        super().setUp()
        shutil.copytree(self.stored / "halfway", self.state_dir)

    def test_a_fold_goes_on_with_the_groups_that_are_left(self):
        self.assertEqual(self.mkfan("resume", "job").json["result"], "total=40")
        self.assertEqual(self.model.count("pad"), 0)
        self.assertFalse(any(ids(1)[0] in rows for _, rows, _ in self.model.paid))

    def go_on(self, *flags):
        model = letters.Model()
        provider = self.scripted_provider(model)
        result = self.mkfan("resume", "letters", *flags).json["result"]
        self.assertEqual(result, [letters.letter(row, "repaired" if row < 4 else "first") for row in range(6)])
        self.assertEqual([model.kinds(row) for row in range(5)],
                         [[], ["write"], ["judge", "write"], ["repair", "judge", "write"], ["label", "judge", "write"]])
        self.assertFalse(any("truncated]" in call.user for call in provider.calls))

    def test_each_stored_reply_stays_with_its_request_and_new_work_gets_the_current_rules(self):
        self.go_on()

    def test_so_it_does_through_a_rewind(self):
        self.go_on("--on-empty", "keep")

    def test_trace_shows_the_prompts_that_were_sent(self):
        then = json.loads((self.stored / "letters.json").read_text())["calls"]
        now = self.mkfan("trace", "letters", "map/0").json["calls"]
        self.assertEqual([call["kind"] for call in now], ["produce", "produce", "judge", "produce"])
        self.assertEqual([(call["system"], call["user"]) for call in now],
                         [(call["system"], call["user"]) for call in then])


class Halfway2(Halfway1):
    """Its requests are stored with their hashes, so this fails for any change to them that takes no new edition."""
    stored = Format2.stored
