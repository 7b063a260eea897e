"""No command loses a file, and none ends well with its work undone."""
import json
import os
import shutil
import sqlite3
import subprocess

import harness
import jobs
from harness import ids
from scripted_provider import completion

OUT = ("--output", "out.jsonl")


class Files(jobs.Job):
    def run_map(self, run, count, *flags, exits=0):
        return self.mkfan("run", "map.mkl", *self.write_items(count), "--run-id", run, *flags, exits=exits)

    def fail_a_row(self, run):
        self.model.faults = {ids(2)[1]: jobs.REJECTED}
        self.run_map(run, 3, *OUT, exits=4)
        self.model.faults = {}

    def statuses(self):
        return [row["status"] for row in self.read_rows("out.jsonl")]

    def forget_records(self):
        with sqlite3.connect(self.state_dir / "keys.db") as keys:
            return keys.execute("DELETE FROM keys WHERE CAST(key AS TEXT) LIKE 'files.%'").rowcount


class OnEitherStore:
    def test_the_output_of_a_later_run_is_replaced_only_by_the_flag(self):
        self.fail_a_row("monday")
        self.run_map("tuesday", 9, *OUT)
        calls = self.model.requests
        self.mkfan("result", "monday", exits=4)
        for command in ("resume", "retry"):
            self.assert_says(self.mkfan(command, "monday", exits=2), "--output", "out.jsonl")
        self.assert_says(self.run_map("monday", 3, exits=2), "--output")
        self.assertEqual((len(self.statuses()), self.model.requests), (9, calls))
        self.mkfan("retry", "monday", *OUT)
        self.assertEqual(self.statuses(), ["ok"] * 3)

    def test_a_run_replaces_its_own_output(self):
        self.fail_a_row("job")
        (self.dir / "out.jsonl").touch()
        self.mkfan("retry", "job")
        self.assertEqual(self.statuses(), ["ok"] * 3)
        (self.dir / "out.jsonl").unlink()
        self.mkfan("result", "job")
        self.assertFalse((self.dir / "out.jsonl").exists())
        self.mkfan("resume", "job")
        self.assertEqual(self.statuses(), ["ok"] * 3)

    def test_the_input_is_spared_by_later_commands(self):
        self.run_map("job", 3)
        for command in ("result", "resume", "retry"):
            self.assert_says(self.mkfan(command, "job", "--output", "items.jsonl", exits=2), "replace this input")

    def test_only_old_replies_leave_the_cache(self):
        self.run_map("first", 3, "--cache")
        self.assertEqual(self.mkfan("rm", "--cache", "--older-than", "30d").json,
                         {"removed": [], "cache": {"removed": 0, "undated": 0}})
        self.assertEqual(self.run_map("second", 3, "--cache").json["cache_hits"], 3)
        self.assertEqual(self.mkfan("rm", "--cache", "--older-than", "0.001s").json["cache"]["removed"], 3)
        self.assertEqual(self.run_map("third", 3, "--cache").json["cache_hits"], 0)


class OnACluster(jobs.OnCluster, OnEitherStore, Files):
    def test_submit_says_who_writes_the_rows(self):
        submitted = self.mkfan("submit", "map.mkl", *self.write_items(2), "--run-id", "job", *OUT)
        self.assert_says(submitted, "mkfan result job --wait --output out.jsonl")


class Alone(OnEitherStore, Files):
    def kill_a_run(self):
        self.start_held("map", *self.write_items(3), *OUT, after=1, in_flight=1).kill()
        self.model.release()

    def test_a_killed_run_replaces_the_file_that_it_was_given(self):
        self.write("out.jsonl", '{"status": "earlier"}\n')
        self.kill_a_run()
        self.mkfan("resume", "job")
        self.assertEqual(self.statuses(), ["ok"] * 3)

    def test_a_killed_run_spares_a_file_that_came_later(self):
        self.kill_a_run()
        self.write("out.jsonl", '{"status": "later"}\n')
        self.mkfan("resume", "job", exits=2)
        self.assertEqual(self.statuses(), ["later"])

    def test_a_file_that_changes_during_a_retry_is_spared(self):
        self.fail_a_row("job")
        self.model.hold_after(0)
        retrying = self.start("retry", "job")
        self.model.wait_until_held()
        self.write("out.jsonl", '{"status": "edited"}\n')
        self.model.release()
        self.assertEqual(retrying.wait(1).json["result"], ids(3))
        self.assertEqual(self.statuses(), ["edited"])

    def test_with_no_record_a_run_knows_its_output_by_content(self):
        self.fail_a_row("job")
        self.assertTrue(self.forget_records())
        self.mkfan("retry", "job")
        self.assertEqual(self.statuses(), ["ok"] * 3)
        self.forget_records()
        self.write("out.jsonl", '{"status": "edited"}\n')
        self.mkfan("resume", "job", exits=2)
        self.assert_says(self.mkfan("result", "job", "--checkpoint", "map.mkl", exits=2), "replace this input")

    def test_the_records_go_with_the_run(self):
        self.run_map("job", 1, *OUT)
        self.mkfan("rm", "job")
        self.assertEqual(self.forget_records(), 0)

    def test_the_checkpoint_of_another_run_is_spared(self):
        for run in ("first", "second"):
            self.mkfan("run", "approve.mkl", *self.write_items(1), "--run-id", run, "--hitl", "--checkpoint", "ck.json",
                       exits=3)
        self.mkfan("result", "first", exits=3)
        answer = ("--set", "human.reply=said yes")
        self.assert_says(self.mkfan("resume", "first", *answer, exits=2), "--checkpoint")
        self.assertEqual(json.loads((self.dir / "ck.json").read_text())["mkfan"]["run"], "second")
        self.forget_records()
        self.mkfan("resume", "second", *answer)

    def test_a_run_with_no_list_spares_rows(self):
        self.mkfan("run", "map.mkl", "--set", "items=[]", "--run-id", "empty", "--output", "out.csv")
        self.run_map("job", 2, "--output", "out.csv")
        rows = (self.dir / "out.csv").read_text()
        self.assert_says(self.mkfan("run", "map.mkl", "--output", "out.csv", exits=2), "--input")
        self.mkfan("run", "map.mkl", "--compat", "--output", "out.csv", exits=1)
        self.mkfan("result", "empty", "--output", "out.csv", exits=1)
        self.assertEqual((self.dir / "out.csv").read_text(), rows)

    def test_earlier_rows_do_not_pass_for_those_of_a_skipped_fan_out(self):
        gates = [{"when": "It is so", "hook": "always_false", "then": "ok", "to": "map"}, *harness.END]
        self.write_machine("skip.mkl", jobs.machine("skip", first=jobs.ask("quote", "", "said", gates),
                                                    map=jobs.each("id")))
        self.assert_says(self.mkfan("run", "skip.mkl", *OUT), "not written")
        self.write("out.jsonl", "{}\n")
        self.assert_says(self.mkfan("run", "skip.mkl", *OUT, exits=1), "earlier run")

    def test_neither_file_can_be_one_that_the_run_reads(self):
        self.write("schema.json", "{}")
        self.write(".env", "A=b\n")
        items = self.write_items(2)
        os.symlink("items.jsonl", self.dir / "soft.jsonl")
        os.link(self.dir / "items.jsonl", self.dir / "hard.jsonl")
        for path in ("items.jsonl", "soft.jsonl", "hard.jsonl", "map.mkl", "schema.json", "config/runtime.yaml", ".env",
                     "./out.jsonl"):
            refused = self.mkfan("run", "map.mkl", *items, "--schema", "map=schema.json", *OUT, "--checkpoint", path,
                                 exits=2)
            self.assert_says(refused, "choose another --checkpoint")
        with open(self.dir / "items.jsonl") as rows:
            piped = subprocess.run([harness.MKFAN, "run", "map.mkl", "--input", "items=-", "--output", "items.jsonl"],
                                   stdin=rows, cwd=self.dir, env=self.env, capture_output=True, text=True)
        self.assertIn("replace this input", piped.stdout + piped.stderr)
        self.assertEqual(self.model.requests, 0)

    def test_the_output_stays_out_of_an_input_folder(self):
        self.write("docs/a.txt", "text")
        os.symlink(self.write("out.jsonl", "{}\n"), self.dir / "docs/link.txt")
        for path in ("docs/new.csv", "out.jsonl"):
            self.assert_says(self.mkfan("run", "map.mkl", "--input", "items=docs", "--output", path, exits=2),
                             "input folder")

    def test_cached_replies_with_no_date_are_kept_and_counted(self):
        shutil.copytree(harness.SOURCE_DIR / "tests/e2e/stored/format-1/state", self.state_dir)
        self.assertEqual(self.mkfan("rm", "--cache", "--older-than", "1s").json["cache"], {"removed": 0, "undated": 5})


class Summary(Files):
    def test_a_failed_row_and_its_cause_have_the_hint(self):
        self.model.faults = {ids(2)[1]: completion("half", "length")}
        ran = self.run_map("job", 2, *OUT, exits=4)
        whole, cut = self.read_rows("out.jsonl")
        self.assertNotIn("hint", whole)
        self.assertIn("max_tokens", cut["hint"])
        self.assertIn(cut["hint"], ran.err)


class Tools(Files):
    def write_saver(self, gates=harness.END):
        self.write_machine("save.mkl", jobs.machine("save", save={
            "tool": "write_file", "input": {"path": "a.txt", "content": "text"}, "output": "saved", "gates": gates}))

    def test_a_tool_that_can_do_nothing_is_refused(self):
        self.write_saver()
        self.assert_says(self.mkfan("run", "save.mkl", exits=2), "--allow-write")
        self.assert_says(self.mkfan("run", "std_research", "--set", "task=x", exits=2), "TAVILY_API_KEY")
        self.mkfan("run", "save.mkl", "--compat")
        self.mkfan("run", "save.mkl", "--allow-write")
        self.assertEqual((self.dir / "a.txt").read_text(), "text")

    def test_a_gate_may_route_on_its_error(self):
        self.write_saver([{"when": "It failed", "hook": "write_failed", "fail": True}, *harness.END])
        self.assert_says(self.mkfan("run", "save.mkl", exits=1), "gate-fail")
