"""The guards, the exit codes, and the flags that change them."""
import csv
import json
import socket

import jobs
from harness import CALL_TOKENS, KEY, ids
from jobs import REJECTED, ask, each, machine, then
from scripted_provider import completion, error


def billed(result):
    return sum(result["usage"].values())


class Caps(jobs.Job):
    def test_a_token_cap_holds_at_any_depth_and_can_be_raised(self):
        halted = self.run_job("deep", *self.write_groups(4, 10), "--max-tokens", 400, exits=1).json
        self.assertEqual((halted["status"], halted["error"]), ("halt", "cost-exhausted"))
        self.assertEqual(billed(halted), self.model.count() * CALL_TOKENS)
        self.assertIn(billed(halted), range(400, 400 + CALL_TOKENS))
        paid = self.model.count()
        self.mkfan("resume", "job", exits=1)
        self.assertEqual(self.model.count(), paid)
        done = self.mkfan("resume", "job", "--max-tokens", 10**7).json
        self.assertEqual(sum(done["result"], []), jobs.polished(40))
        self.assertEqual((self.model.count(), billed(done)), (80, 80 * CALL_TOKENS))

    def test_a_dollar_cap_leaves_the_finished_rows_in_the_output(self):
        halted = self.run_job("map", *self.write_items(30), "--max-cost", 0.02, "--output", "out.csv", exits=1).json
        self.assertEqual((halted["cost_usd"], self.model.count()), (0.02, 10))
        self.assertEqual(halted["branches"], {"total": 30, "ok": 10, "failed": 0, "pending": 20})
        rows = list(csv.DictReader((self.dir / "out.csv").read_text("utf-8-sig").splitlines()))
        self.assertEqual([row["id"] for row in rows], ids(30))
        self.assertEqual(sorted(row["status"] for row in rows), ["ok"] * 10 + ["pending"] * 20)
        self.mkfan("resume", "job", "--max-cost", 1)
        self.assertNotIn("pending", (self.dir / "out.csv").read_text())

    def test_unusable_replies_count_against_the_cap(self):
        self.write_machine("parsed.mkl", machine("parsed", map=each("id", parse="json")))
        halted = self.run_job("parsed", *self.write_items(30), "--max-tokens", 150, exits=1).json
        self.assertEqual((halted["error"], billed(halted), self.model.count()), ("cost-exhausted", 150, 10))

    def test_steps_are_checked_before_the_first_call(self):
        self.write_items(20)
        halted = self.run_job("count", "--input", "items=items.jsonl", exits=1)
        self.assertEqual((halted.json["error"], self.model.requests), ("budget-exhausted", 0))
        self.assert_says(halted, "--budget 30")
        self.assertEqual(self.mkfan("resume", "job", "--budget", 30).json["result"], "total=20")

    def test_a_callee_short_of_steps_is_redone_with_more(self):
        self.write_groups(2, 15)
        self.assertEqual(self.run_job("nested", "--input", "items=groups.jsonl", exits=4).json["failures"], 2)
        self.assertEqual(self.model.requests, 0)
        self.assertEqual(self.mkfan("retry", "job", "--budget", "auto").json["result"], ["total=15"] * 2)


class CapsOnCluster(jobs.OnCluster, Caps):
    pass


class Overflow(jobs.Job):
    def run_fold(self, *flags, exits=0):
        return self.run_job("fold", *self.write_items(60), "--prompt-value-chars", 1000, *flags, exits=exits).json

    def test_a_fold_sees_every_row(self):
        done = self.run_fold()
        fold = done["trace"][-1]["fold"]
        self.assertEqual((done["result"], fold["items"], fold["calls"]), ("total=60", 60, self.model.count("count")))

    def test_clipping_is_a_warning(self):
        done = self.run_fold("--on-overflow", "clip")
        self.assertNotEqual(done["result"], "total=60")
        self.assertTrue(done["warnings"])

    def test_a_halt_keeps_the_rows_for_a_later_fold(self):
        self.assertEqual(self.run_fold("--on-overflow", "halt", exits=1)["error"], "prompt-overflow")
        self.assertEqual(self.mkfan("resume", "job", "--on-overflow", "fold").json["result"], "total=60")
        self.assertEqual(self.model.count("pad"), 60)

    def test_no_cut_means_one_call(self):
        done = self.run_job("fold", *self.write_items(200), "--prompt-value-chars", 0).json
        self.assertEqual((done["result"], self.model.count("count")), ("total=200", 1))

    def test_two_long_lists_in_one_prompt_halt(self):
        self.write_machine("fold.mkl", machine(
            "fold", one=each("pad", then("two")), two={**each("pad", then("total")), "output": "more"},
            total=ask("count", "{{ids}} {{more}}", "total")))
        self.assertEqual(self.run_fold(exits=1)["error"], "prompt-overflow")

    def test_a_list_passed_into_a_callee_is_folded_there(self):
        self.write_machine("sum.mkl", machine("sum", {"rows": []}, total=ask("count", "{{rows}}", "total")))
        self.write_machine("fold.mkl", machine("fold", map=each("pad", then("sum")), sum={
            "call": "sum", "input": {"rows": "{{ids}}"}, "output": "total", "gates": jobs.END}))
        self.assertEqual(self.run_fold()["result"], "total=60")

    def test_compat_cuts_as_mklang_does(self):
        self.assertNotIn("fold", self.run_fold("--compat")["trace"][-1])
        self.assertEqual(self.model.count("count"), 1)


class DeadProvider(jobs.Job):
    def assert_halts_then_resumes(self, reply, after):
        self.model.outage, self.model.outage_after = reply, after
        halted = self.run_job("map_call", *self.write_items(40), "--concurrency", 4, "--retries", 1, exits=1).json
        self.assertRegex(halted["error"], "^provider-error: ")
        self.assertEqual((halted["failures"], halted["branches"]["failed"]), (0, 0))
        self.model.outage = None
        self.assertEqual(self.mkfan("resume", "job").json["result"], jobs.polished(40))
        self.assertEqual(self.model.count(), 80)
        self.assert_key_is_nowhere()

    def test_a_rejected_key_that_the_provider_repeats(self):
        self.assert_halts_then_resumes(error(401, f"Incorrect API key provided: {KEY}"), after=0)

    def test_an_unknown_model(self):
        self.assert_halts_then_resumes(error(404, "The model `m` does not exist", code="model_not_found"), after=0)

    def test_a_quota_that_ends_inside_the_callees(self):
        self.assert_halts_then_resumes(jobs.NO_QUOTA, after=25)

    def test_a_provider_that_fails_every_call(self):
        self.assert_halts_then_resumes(error(500, "it broke"), after=0)


class DeadProviderOnCluster(jobs.OnCluster, DeadProvider):
    pass


class Unreachable(jobs.Job):
    def test_the_run_goes_on_at_the_corrected_address(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            self.configure(f"http://127.0.0.1:{deaf.getsockname()[1]}")
            halted = self.run_job("map", *self.write_items(20), "--retries", 0, exits=1).json
        self.assertEqual(halted["branches"]["pending"], 20)
        self.bind()
        self.assertEqual(self.mkfan("resume", "job").json["result"], ids(20))

    def test_waiting_out_a_429_uses_no_retry(self):
        refusals = [error(429, "slow down", {"retry-after-ms": 10})] * 3
        self.scripted_provider(lambda call: refusals.pop() if refusals else self.model(call))
        self.assertEqual(self.run_job("map", *self.write_items(1), "--retries", 0).json["result"], ids(1))

    def test_a_row_that_times_out_fails_alone(self):
        self.model.hold_after(0, "polish")
        self.write_machine("slow.mkl", machine("slow", warm=ask("id", "i0000009", "x", then("map")),
                                               map=each("polish")))
        ended = self.run_job("slow", *self.write_items(1), "--retries", 0, "--timeout", 3, exits=4)
        self.assertEqual(ended.json["failures"], 1)


class Failures(jobs.Job):
    def setUp(self):
        super().setUp()
        self.model.faults = dict.fromkeys(ids(20)[3::7], REJECTED)

    def test_they_show_in_the_result_the_rows_stderr_and_the_exit_code(self):
        ran = self.run_job("map", *self.write_items(20), "--output", "out.jsonl", exits=4)
        self.assertEqual((ran.json["status"], ran.json["failures"]), ("done", 3))
        self.assertRegex(ran.json["result"][3], r"^\[branch-error: ")
        self.assertRegex(ran.err, r"3 × .*this row is rejected.*map/3")
        self.assertEqual([row["index"] for row in self.read_rows("out.jsonl") if row["status"] == "failed"],
                         [3, 10, 17])
        self.assertEqual(self.mkfan("result", "job", exits=4).out, ran.out)

    def test_max_failures_is_how_many_are_tolerated(self):
        for limit, code in (("3", 0), ("2", 1), ("15%", 0), ("14%", 1), ("0", 1)):
            with self.subTest(limit):
                ended = self.mkfan("run", "map.mkl", *self.write_items(20), "--max-failures", limit, exits=code).json
                self.assertEqual(ended.get("error"), "too-many-failures" if code else None)

    def test_nested_failures_count(self):
        halted = self.run_job("nested", *self.write_groups(4, 5), "--max-failures", 2, exits=1).json
        self.assertEqual(halted["error"], "too-many-failures")
        done = self.mkfan("resume", "job", "--max-failures", 3).json
        self.assertEqual((done["failures"], done["branches"]["failed"], self.model.bought_twice()), (3, 0, 0))

    def test_compat_calls_them_a_success(self):
        self.assertEqual(self.run_job("map", *self.write_items(20), "--compat").json["status"], "done")

    def test_compat_lets_a_dead_provider_fail_each_branch(self):
        self.model.outage = jobs.NO_QUOTA
        self.assertEqual(self.run_job("map", *self.write_items(5), "--compat").json["branches"]["failed"], 5)

    def test_a_truncated_reply_halts_on_request(self):
        self.model.faults = {"DO:id": completion("i00", finish="length")}
        halted = self.run_job("map", *self.write_items(2), "--on-truncate", "halt", exits=4).json
        self.assertEqual(halted["failures"], 2)

    def test_a_terminal_gets_no_control_character_from_a_model(self):
        self.model.faults = {ids(2)[0]: "\x1b]0;title\x07", ids(2)[1]: error(400, "\x1b[2Jgone")}
        shown = self.run_job("map", *self.write_items(2), "--format", "text", exits=4)
        self.assertNotRegex(shown.text, "[\x1b\x07]")


class BadInput(jobs.Job):
    def test_it_costs_nothing_and_leaves_no_run(self):
        self.write_machine("typo.mkl", machine("typo", map=ask("id", "{{item.txet}}", "ids", over="{{items}}")))
        self.write("torn.jsonl", '{"id": "a", "text": ""}\n{"id": \n')
        items = self.write_items(3)
        for args, phrase in ((("typo.mkl", *items), "item.text"),
                             (("map.mkl", "--input", "items=torn.jsonl"), "torn.jsonl:2"),
                             (("map.mkl", "--input", "itmes=items.jsonl"), "did you mean 'items'"),
                             (("map.mkl", *items, "--output", "out.ods"), ".csv"),
                             (("map.mkl", *items, "--output", "out.csv", "--output-state", "mpa"), "'map'"),
                             (("map.mkl", *items, "--max-failures", "101%"), "100%"),
                             (("map.mkl", *items, "--run-id", "../up"), "../up")):
            with self.subTest(phrase):
                self.assert_says(self.mkfan("run", *args, exits=2), phrase)
        self.assertEqual((self.model.requests, self.mkfan("runs").json), (0, []))

    def test_an_output_never_replaces_its_own_input(self):
        items = self.write_items(3)
        self.assert_says(self.run_job("map", *items, "--output", "./items.jsonl", exits=2), "items.jsonl")
        self.assertEqual([row["id"] for row in self.read_rows("items.jsonl")], ids(3))

    def test_an_empty_list_is_no_error(self):
        done = self.run_job("map", *self.write_items(0), "--output", "out.jsonl").json
        self.assertEqual((done["result"], self.read_rows("out.jsonl")), ([], []))

    def test_stdin_and_limit(self):
        rows = "".join(json.dumps({"id": row, "text": ""}) + "\n" for row in ids(9))
        done = self.mkfan("run", "map.mkl", "--input", "items=-", "--limit", 4, "--trace", "none", stdin=rows).json
        self.assertEqual(done["result"], ids(4))
        self.assertNotIn("trace", done)


class RunIds(jobs.Job):
    def test_the_same_work_joins_and_other_work_is_refused(self):
        first = self.run_job("map", *self.write_items(5))
        self.assertEqual(self.run_job("map", *self.write_items(5)).out, first.out)
        self.assert_says(self.run_job("map", *self.write_items(6), exits=2), "--run-id")
        self.assertEqual((self.mkfan("result", "job").out, self.model.count()), (first.out, 5))
        for command in ("status", "result", "resume", "retry", "pause", "cancel", "rm"):
            self.assert_says(self.mkfan(command, "jbo", exits=2), "did you mean 'job'")

    def test_commands_started_together_pay_once(self):
        items = self.write_items(30)
        rivals = [self.start("run", "map.mkl", "--run-id", "job", *items) for _ in range(3)]
        ended = [rival.wait(None) for rival in rivals]
        for outcome in ended:
            self.assertTrue(outcome.json.get("result") == ids(30) or "is running" in outcome.text, outcome.text)
        self.assertIn(0, [outcome.code for outcome in ended])
        self.assertEqual(self.model.count(), 30)


class RunIdsOnCluster(jobs.OnCluster, RunIds):
    pass
