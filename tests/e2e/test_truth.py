"""Under default settings, a row that is `ok` got its whole input and has a whole answer."""
import json
import re

import harness
import jobs
from harness import CALL_TOKENS, ids
from scripted_provider import completion, error

AUTO = ("--budget", "auto")


def row_of(call):
    return int(re.search(r"i(\d{7})", call.user)[1])


class Truth(harness.TestCase):
    def write_states(self, **states):
        self.write_machine("m.mkl", jobs.machine("m", **states))

    def run_rows(self, count, *flags, exits=0, text="some text"):
        ran = self.mkfan("run", "m.mkl", "--run-id", "job", *self.write_items(count, text), "--output", "out.jsonl",
                         *flags, exits=exits)
        return ran, self.read_rows("out.jsonl")


class Replies(Truth):
    FLAWED = [completion(""), completion("half", "length"), completion("half", "abort"),
              completion("half", "content_filter: OTHER"), error(400, "prompt is too long"), completion("whole")]

    def setUp(self):
        super().setUp()
        self.provider = self.scripted_provider(lambda call: self.FLAWED[row_of(call)])
        self.write_states(map=jobs.each("id"))

    def test_each_flaw_fails_its_row_by_name_and_is_billed(self):
        ran, rows = self.run_rows(6, exits=4)
        self.assertEqual([(row["error"] or "").split(":")[0] for row in rows],
                         ["empty-reply", "output-truncated", "finish-reason", "refusal", "provider-error", ""])
        self.assertEqual([row["tokens"] / CALL_TOKENS for row in rows], [2, 1, 2, 1, 0, 1])
        self.assert_says(ran, "max_tokens", "context window")

    def test_a_retry_that_keeps_flawed_replies_buys_none_again(self):
        self.run_rows(2, exits=4)
        self.provider.calls.clear()
        ran = self.mkfan("retry", "job", "--on-empty", "keep", "--on-truncate", "report").json
        self.assertEqual((ran["result"], self.provider.calls), (["", "half"], []))
        self.assertIn("token cap", ran["warnings"][0])

    def test_resume_asks_again_for_the_reply_that_halted_the_run(self):
        self.write_states(first=jobs.ask("id", ids(6)[5], "a", jobs.then("second")),
                          second=jobs.ask("id", ids(1)[0], "b"))
        self.assertEqual(self.mkfan("run", "m.mkl", "--run-id", "job", exits=1).json["error"],
                         "state-error: empty-reply")
        provider = self.scripted_provider(lambda call: "better")
        self.assertEqual((self.mkfan("resume", "job").json["result"], len(provider.calls)), ("better", 1))


class Slips(Truth):
    def test_a_tool_error_that_no_gate_reads_is_counted(self):
        self.write_states(add={"tool": "calc", "over": "{{items}}", "input": {"expr": "{{item}}"}, "output": "sums",
                               "gates": harness.END})
        [warning] = self.mkfan("run", "m.mkl", "--set", 'items=["1+1", "1/0"]').json["warnings"]
        self.assertIn("reported an error, and no gate looked at it (1 time)", warning)

    def test_a_word_that_python_takes_for_a_number_stays_a_word(self):
        provider = self.scripted_provider(lambda call: "fine")
        self.write_states(say=jobs.ask("id", "{{title}}", "a"))
        self.mkfan("run", "m.mkl", "--set", "title=Infinity")
        self.assertIn("\nInfinity\n", provider.calls[0].user)

    def test_a_routing_rule_is_never_dropped(self):
        provider = self.scripted_provider(lambda call: error(400, "Provider returned error: unsupported"),
                                          params={"balanced": {"provider": {"only": ["trusted"]}}})
        self.write_states(map=jobs.each("id"))
        self.run_rows(1, exits=4)
        self.assertEqual([call.body["provider"] for call in provider.calls], [{"only": ["trusted"]}])

    def test_the_summary_says_that_the_list_was_cut_short(self):
        self.scripted_provider(lambda call: "fine")
        self.write_states(map=jobs.each("id"))
        self.assertIn("--limit", self.run_rows(3, "--limit", 2)[0].json["warnings"][0])
        self.assertIn("--limit", self.mkfan("result", "job", "--format", "text").err)


class Rewinds(Truth):
    def test_keeping_empty_replies_does_not_bring_back_one_that_was_replaced(self):
        answers = ["", "good", jobs.REJECTED, '{"choice": 1}']
        self.scripted_provider(lambda call: answers.pop(0))
        self.write_states(say=jobs.ask("id", "it", "a", [{"when": "It is good", "then": "ok", "to": "END"}]))
        self.mkfan("run", "m.mkl", "--run-id", "job", exits=1)
        self.assertEqual(self.mkfan("resume", "job", "--on-empty", "keep").json["result"], "good")

    def test_a_checkpoint_without_its_run_keeps_its_failures(self):
        answers = [jobs.REJECTED, "one", "again"]
        self.scripted_provider(lambda call: answers.pop(0))
        ask = [{"when": "otherwise", "escalate": True, "to": "second"}]
        self.write_states(first=jobs.ask("draw", "it", "a", ask, sample=2),
                          second=jobs.ask("id", "{{item}}", "b", over="{{a}}"))
        self.mkfan("run", "m.mkl", "--hitl", "--checkpoint", "saved.json", "--concurrency", 1, exits=3)
        done = self.mkfan("resume", "saved.json", "--state-dir", self.new_folder("empty"), exits=4).json
        self.assertEqual((done["result"], done["failures"]), (["[branch-error: upstream-failed]", "again"], 1))


class Limits(Truth):
    def test_a_result_says_what_is_left_of_them(self):
        self.scripted_provider(lambda call: "fine")
        self.write_states(map=jobs.each("id"))
        ran = self.mkfan("run", "m.mkl", *self.write_items(3)[:2], "--max-steps", 7, "--max-tokens", 10**6).json
        self.assertEqual(ran["limits"], {
            "steps": {"used": 3, "limit": 7, "remaining": 4},
            "tokens": {"used": 45, "limit": 10**6, "remaining": 10**6 - 45, "input": 30, "output": 15}})


class Cache(Truth):
    def test_it_keeps_a_repaired_reply_as_the_first_and_no_unusable_one(self):
        provider = self.scripted_provider(
            lambda call: '{"label": "x"}' if "[Schema feedback]" in call.user and row_of(call) == 0 else "Hm.")
        self.write_states(map=jobs.each("id", parse="json"))
        self.write("label.json", '{"required": ["label"]}')
        job = ("run", "m.mkl", *self.write_items(2), "--cache", "--schema", "map=label.json")
        self.mkfan(*job, exits=4)
        provider.calls.clear()
        self.assertEqual(self.mkfan(*job, exits=4).json["cache_hits"], 1)
        self.assertEqual([row_of(call) for call in provider.calls], [1, 1, 1])

    def test_it_gives_no_reply_that_this_run_cannot_use(self):
        answers = ["", "whole"]
        self.scripted_provider(lambda call: answers.pop(0))
        self.write_states(map=jobs.each("id"))
        job = ("run", "m.mkl", *self.write_items(1), "--cache")
        self.assertEqual(self.mkfan(*job, "--on-empty", "keep").json["result"], [""])
        self.assertEqual(self.mkfan(*job).json["result"], ["whole"])


class CuttingServer(Truth):
    """Past a window of 4,096 tokens it reads the last half of that, as Ollama does."""
    window, kept = 16_400, 8200

    def setUp(self):
        super().setUp()
        self.provider = self.scripted_provider(self.answer)

    def answer(self, call):
        read = call.user if len(call.user) < self.window else call.user[-self.kept:]
        total = len(re.findall(r"i\d{7}", read)) + sum(map(int, re.findall(r"total=(\d+)", read)))
        text = f"{ids(row_of(call) + 1)[-1]} {'filler ' * 60}" if "DO:pad" in call.user else f"total={total}"
        return completion(text, tokens=(len(read) // 4, 5))

    def probes(self):
        return sum("padding" in call.user for call in self.provider.calls)

    def test_long_rows_fail_after_one_probe_and_are_not_cached(self):
        self.write_states(map=jobs.each("id"))
        ran, rows = self.run_rows(20, "--cache", text="word " * 4000, exits=4)
        self.assertEqual({row["error"].split(":")[0] for row in rows}, {"prompt-cut"})
        self.assertEqual((self.probes(), sum(row["tokens"] for row in rows)), (1, sum(ran.json["usage"].values())))
        self.assertEqual(self.mkfan("run", "m.mkl", "--input", "items=items.jsonl", *AUTO, "--cache",
                                    exits=4).json["cache_hits"], 0)

    def test_a_fold_makes_smaller_groups(self):
        self.write_states(map=jobs.each("pad", jobs.then("total")), total=jobs.ask("count", "{{ids}}", "total"))
        for rows in (44, 600):
            self.assertEqual(self.mkfan("run", "m.mkl", *self.write_items(rows)).json["result"], f"total={rows}")

    def test_replies_that_passed_before_the_cut_showed_are_asked_for_again(self):
        self.window = self.kept = 12_000
        self.write_states(map=jobs.each("id"))
        rows = [{"id": row, "text": "x" * size} for row, size in zip(ids(4), (100, 13_000, 16_000, 100))]
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        ran = self.mkfan("run", "m.mkl", "--input", "items=rows.jsonl", "--run-id", "job", "--concurrency", 1, exits=1)
        self.assertEqual(ran.json["error"], "prompt-cut")
        for command in ("resume", "retry"):
            self.assertEqual(self.mkfan(command, "job", exits=4).json["branches"]["failed"], 2)
        self.window = 10**6
        self.mkfan("retry", "job")
        self.assertEqual((self.probes(), sum(ids(1)[0] in call.user for call in self.provider.calls)), (1, 1))

    def test_a_probe_that_fails_is_sent_again_alone_and_a_longer_prompt_gets_its_own(self):
        faults = [error(400, "not now")]
        provider = self.scripted_provider(lambda call: faults.pop() if faults and "padding" in call.user else
                                          completion("seen", tokens=(len(call.user) // 9, 5)))
        self.write_states(first=jobs.ask("id", "word " * 2400, "a", jobs.then("second")),
                          second=jobs.ask("id", "word " * 4800, "b"))
        self.mkfan("run", "m.mkl", "--run-id", "job", exits=1)
        self.mkfan("resume", "job")
        self.assertEqual(["padding" in call.user for call in provider.calls], [False, True, True, False, True])

    def test_dense_text_passes_and_a_cap_loses_no_reply_that_waits_for_its_probe(self):
        provider = self.scripted_provider(lambda call: completion("seen", tokens=(len(call.user) // 9, 5)))
        self.write_states(map=jobs.each("id"))
        self.run_rows(5, "--max-tokens", 1000, "--cache", text="word " * 4000, exits=1)
        self.assertEqual(self.mkfan("resume", "job", "--max-tokens", 10**7).json["result"], ["seen"] * 5)
        self.assertEqual(len(provider.calls), 5 + 1)
        again = self.mkfan("run", "m.mkl", "--input", "items=items.jsonl", *AUTO, "--cache")
        self.assertEqual(again.json["cache_hits"], 5)


class Rows(Truth):
    def test_a_failed_row_is_one_failure_and_retry_redoes_both_stages(self):
        faults = {7}
        provider = self.scripted_provider(
            lambda call: jobs.REJECTED if row_of(call) in faults else ids(20)[row_of(call)])
        self.write_states(first=jobs.each("id", jobs.then("second")),
                          second=jobs.ask("again", "{{item}}", "more", over="{{ids}}"))
        ran, rows = self.run_rows(20, "--output-state", "second", "--max-failures", 1)
        self.assertEqual((rows[7]["status"], rows[7]["error"]), ("failed", "upstream-failed"))
        self.assertEqual((ran.json["failures"], len(provider.calls)), (1, 39))
        faults.clear()
        self.assertEqual(self.mkfan("retry", "job").json["result"], ids(20))

    def test_those_that_lack_some_fields_are_counted(self):
        self.scripted_provider(lambda call: "fine")
        self.write_states(map=jobs.each("id"))
        rows = [{"id": 1, "text": "a"}, {"id": 2}, {"id": 3}]
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        [warning] = self.mkfan("run", "m.mkl", "--input", "items=rows.jsonl").json["warnings"]
        self.assertRegex(warning, r"\{\{item.text\}\}.*2 times")


class Gates(Truth):
    def setUp(self):
        super().setUp()
        self.fault = None
        self.provider = self.scripted_provider(self.answer)
        gates = [{"when": "A row is harmful", "fail": True}, *harness.END]
        self.write_states(map=jobs.each("id", gates))

    def answer(self, call):
        part = call.user.split("</data-")[0]
        if "DO:id" in call.user:
            return f"{ids(row_of(call) + 1)[-1]} {'HARM' if row_of(call) == 150 else 'harmless, and rather long'}"
        if self.fault and ids(10)[-1] in part:
            return self.fault
        return json.dumps({"choice": 1 if "HARM" in part else 2} if call.is_judge else {"1": "HARM" * ("HARM" in part)})

    def test_a_judge_weighs_every_row_and_a_lost_note_is_asked_for_again(self):
        self.fault = completion("{", "length")
        ran, _ = self.run_rows(300, "--prompt-value-chars", 1000, exits=1)
        self.assertEqual(ran.json["error"], "state-error: output-truncated")
        self.assertEqual(self.mkfan("trace", "job", "map~gate1~1/0").json["rows"]["from"], 0)
        self.fault = None
        self.provider.calls.clear()
        self.assertEqual(self.mkfan("resume", "job", exits=1).json["error"], "gate-fail")
        self.assertEqual(len(self.provider.calls), 2)


class CuttingServerOnCluster(CuttingServer):
    def run_rows(self, *args, **options):
        self.env["MKFAN_NATS_URL"] = self.cluster(1, lease=60).url
        return super().run_rows(*args, **options)
