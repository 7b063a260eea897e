"""--agree: cheap answers where a sample shows that they will do."""
import collections
import csv
import json
import re
import threading
import unittest

import harness
from batch_provider import OpenAIBatches
from scripted_provider import completion, error

ROWS, SAMPLE = 600, 200
AGREE = ("--agree", 0.9, "--cheap", "fast")
CONFIG = {"tiers": {"fast": "cheap", "balanced": "dear", "reasoning": "dear"},
          "prices": {"cheap": {"input": 1, "output": 1}, "dear": {"input": 100, "output": 100}}}


def row_in(text):
    return int(re.search(r"i(\d{7})", text)[1])


def truth(row):
    return {"label": "ab"[row % 2]}


def guess(row):
    return {"label": "x"} if row % 4 == 0 else truth(row)


def rated(*tokens):
    reply = completion("".join(token for token, _ in tokens))
    reply.body["choices"][0]["logprobs"] = {"content": [{"token": token, "logprob": odds} for token, odds in tokens]}
    return reply


def answer(call):
    """A cheap model and a pack are wrong on one row in four, and the cheap model is unsure of those."""
    if call.is_probe:
        return "ok"
    _, *parts = re.split(r"^\[row (\d+)\]$", call.user, flags=re.M)
    if parts:
        return json.dumps({number: guess(row_in(text)) for number, text in zip(parts[::2], parts[1::2])})
    row = row_in(call.user)
    if call.body["model"] == "dear":
        return json.dumps(truth(row))
    text = json.dumps(guess(row))
    return rated((text, -3 if row % 4 == 0 else -0.1)) if call.body.get("logprobs") else text


def asked(calls, model):
    """How often each row was asked for alone."""
    return collections.Counter(row_in(call.user) for call in calls
                               if call.body["model"] == model and not call.is_probe and "[row " not in call.user)


class Agreement(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine(parse="json", structure="JSON with a label. " * 20))
        self.job = ("run", "map.mkl", *self.write_items(ROWS))

    def provider(self, script=answer, **config):
        return self.scripted_provider(script, **{**CONFIG, **config})

    def assert_kept(self, ran, most_dear=0.6):
        agreed = sum(given["label"] == truth(row)["label"] for row, given in enumerate(ran["result"]))
        counts = ran["agreement"]
        self.assertGreaterEqual(agreed, 0.9 * ROWS)
        self.assertEqual((counts["sampled"], counts["accepted"] + counts["escalated"]), (SAMPLE, ROWS - SAMPLE))
        self.assertLessEqual(SAMPLE + counts["escalated"], most_dear * ROWS)
        self.assertEqual(ran["branches"], {"total": ROWS, "ok": ROWS, "failed": 0, "pending": 0})

    def assert_bought_once(self, calls, ran):
        self.assertEqual(list(asked(calls, "dear").values()), [1] * (SAMPLE + ran["agreement"]["escalated"]))
        self.assertEqual(list(asked(calls, "cheap").values()), [1] * ROWS)

    def test_rows_say_who_decided_them(self):
        provider = self.provider()
        outcome = self.mkfan(*self.job, *AGREE, "--run-id", "r", "--output", "rows.jsonl")
        ran, rows = outcome.json, self.read_rows("rows.jsonl")
        self.assert_kept(ran)
        self.assert_bought_once(provider.calls, ran)
        self.assert_says(outcome, "at least 90% of the rows of 'map'", "nothing of whether they are true", "on 'a'")
        self.assertEqual({(call.body["model"], "logprobs" in call.body) for call in provider.calls},
                         {("cheap", True), ("dear", False)})
        self.assertEqual((ran["trace"][0]["step"], len(ran["trace"])), (ROWS, 1))
        classes = ran["agreement"]["classes"]
        self.assertEqual((sorted(classes), classes["b"]["agreed"]), (["a", "b"], classes["b"]["sampled"]))
        self.assertEqual({(row["agreement"], row["tier"], *row["models"]) for row in rows},
                         {("accepted", "fast", "cheap"), ("sampled", "balanced", "dear"),
                          ("escalated", "balanced", "dear")})
        self.assertEqual(sum(row["tokens"] for row in rows), len(provider.calls) * harness.CALL_TOKENS)
        for basis, models in {"accepted": ["cheap"], "sampled": ["cheap", "dear"],
                              "escalated": ["cheap", "dear"]}.items():
            row = [row for row in rows if row["agreement"] == basis][-1]
            branch = self.mkfan("trace", "r", f"map/{row['index']}").json
            self.assertEqual([(call["model"], row_in(call["user"])) for call in branch["calls"]],
                             [(model, row["index"]) for model in models])
            self.assertEqual((branch["output"], branch["tokens"]), (row["output"], row["tokens"]))
        self.mkfan("result", "r", "--output", "rows.csv")
        with open(self.dir / "rows.csv", encoding="utf-8") as table:
            self.assertEqual([row["tier"] for row in csv.DictReader(table)], [row["tier"] for row in rows])

    def test_only_the_field_is_compared_and_rated(self):
        def wordy(call):
            row, model = row_in(call.user), call.body["model"]
            label = (truth if model == "dear" else guess)(row)["label"]
            return rated(('{"why": "', 0), (model, 0 if label == "x" else -9), ('", "label": "', 0),
                         (label, -3 if label == "x" else 0), ('"}', 0))

        self.provider(wordy)
        self.assert_kept(self.mkfan(*self.job, *AGREE, "--field", "label").json)

    def test_votes_stand_in_for_refused_log_probabilities(self):
        def wavering(call):
            if "logprobs" in call.body:
                return error(403, "You are not allowed to request logprobs from this model")
            if call.body["model"] == "cheap" and row_in(call.user) % 4 == 0:
                return json.dumps({"label": str(len(provider.calls))})
            return answer(call)

        provider = self.provider(wavering)
        self.assert_kept(self.mkfan(*self.job, *AGREE, "--concurrency", 4).json)
        served = [call for call in provider.calls if "logprobs" not in call.body]
        self.assertEqual(set(asked(served, "cheap").values()), {3})
        self.assertLessEqual(len(provider.calls) - len(served), 4)

    def test_packed_answers_are_cheap_and_never_pass_for_dear_in_the_cache(self):
        provider = self.provider()
        flags = (*self.job, "--agree", 0.9, "--pack", 20, "--cache")
        ran = self.mkfan(*flags).json
        self.assert_kept(ran, most_dear=1)
        self.assertEqual(list(asked(provider.calls, "dear").values()), [1] * (SAMPLE + ran["agreement"]["escalated"]))
        bought = len(provider.calls)
        again = self.mkfan(*flags).json
        self.assertEqual((again["result"], again["agreement"], len(provider.calls)),
                         (ran["result"], ran["agreement"], bought))

    def test_a_row_that_left_its_pack_has_its_dear_answer(self):
        provider = self.provider(lambda call: "{}" if "[row " in call.user else answer(call))
        self.assert_kept(self.mkfan(*self.job, "--agree", 0.9, "--pack", 20).json, most_dear=1)
        self.assertEqual(list(asked(provider.calls, "dear").values()), [1] * ROWS)

    def test_the_cache_keeps_confidences(self):
        provider = self.provider()
        ran, again = (self.mkfan(*self.job, *AGREE, "--cache").json for _ in range(2))
        self.assertEqual(again["agreement"], ran["agreement"])
        self.assert_bought_once(provider.calls, ran)

    def test_a_cap_stops_each_pass_and_loses_nothing(self):
        provider = self.provider()
        self.mkfan(*self.job, *AGREE, "--run-id", "r", "--max-tokens", 300 * harness.CALL_TOKENS, exits=1)
        self.assert_says(self.mkfan("resume", "r", "--agree", 0.8, exits=2), "fixed when its run starts")
        for calls in (ROWS + 50, ROWS + SAMPLE + 10):
            self.mkfan("resume", "r", "--max-tokens", calls * harness.CALL_TOKENS, exits=1)
            self.assertEqual(len(provider.calls), calls)
        ran = self.mkfan("resume", "r", "--max-tokens", 10**6).json
        self.assert_kept(ran)
        self.assert_bought_once(provider.calls, ran)

    def test_a_killed_run_goes_on(self):
        reached, killed = threading.Event(), threading.Event()

        def stalling(call):
            if len(provider.calls) == ROWS + 50:
                reached.set()
                killed.wait(harness.PATIENCE_SECONDS)
            return answer(call)

        provider = self.provider(stalling)
        running = self.start(*self.job, *AGREE, "--run-id", "r", "--concurrency", 1)
        reached.wait(harness.PATIENCE_SECONDS)
        running.kill()
        killed.set()
        ran = self.mkfan("resume", "r").json
        self.assert_kept(ran)
        self.assertLessEqual(len(provider.calls), ROWS + SAMPLE + ran["agreement"]["escalated"] + 2)

    def test_failed_cheap_calls_escalate_and_failed_dear_ones_are_retried(self):
        broken = {"cheap", "dear"}
        provider = self.provider(lambda call: error(400, "No.") if call.body["model"] in broken
                                 and not call.is_probe and row_in(call.user) % 50 == 1 else answer(call))
        ran = self.mkfan(*self.job, *AGREE, "--run-id", "r", "--max-failures", 12).json
        self.assertEqual((ran["failures"], ran["branches"]["failed"]), (12, 12))
        self.assertIn("map~cheap left a row", ran["warnings"][0])
        broken.clear()
        provider.calls.clear()
        self.write_machine("new.mkl", harness.map_machine(parse="json", structure="JSON with a better label."))
        self.assert_kept(self.mkfan("retry", "r", "--machine", "new.mkl").json)
        self.assertEqual(sorted((row_in(call.user), call.body["model"]) for call in provider.calls),
                         [(row, "dear") for row in range(1, ROWS, 50)])

    def test_an_unusable_cheap_model_halts_before_any_dear_call(self):
        provider = self.provider(lambda call: "Sorry.")
        self.assert_says(self.mkfan(*self.job, *AGREE, exits=1), "too-many-failures", "map~cheap")
        self.assertFalse(asked(provider.calls, "dear"))

    def test_in_batches(self):
        provider = OpenAIBatches(answer, harness.KEY)
        self.addCleanup(provider.close)
        self.configure(provider.url, batch={"poll_seconds": 0.05}, **CONFIG)
        ran = self.mkfan(*self.job, *AGREE, "--batch").json
        self.assert_kept(ran)
        self.assert_bought_once(provider.calls + provider.lines, ran)
        self.assertEqual(len(provider.batches), 3)

    def test_on_a_cluster_with_a_packed_cheap_tier(self):
        provider = self.provider()
        ran = self.mkfan(*self.job, *AGREE, "--pack", 20, *self.cluster(workers=2).flags).json
        self.assert_kept(ran, most_dear=1)
        self.assertEqual(collections.Counter(call.body["model"] for call in provider.calls),
                         {"cheap": ROWS // 20, "dear": SAMPLE + ran["agreement"]["escalated"]})

    def test_what_cannot_work_is_refused_before_any_call(self):
        provider = self.provider()
        self.write_machine("text.mkl", harness.map_machine())
        for args, phrase in [(("run", "text.mkl", *self.job[2:], *AGREE), "free text"),
                             ((*self.job, "--agree", 0.9), "needs cheap answers"),
                             ((*self.job, "--cheap", "fast"), "--agree"),
                             ((*self.job, "--agree", 0.9, "--cheap", "reasoning"), "both the model 'dear'"),
                             ((*self.job, *AGREE, "--limit", SAMPLE), "would sample all 200 rows")]:
            self.assert_says(self.mkfan(*args, exits=2), phrase)
        self.write_items(ROWS, "long " * 2000)
        self.assert_says(self.mkfan(*self.job, "--agree", 0.9, "--pack", 20, exits=2), "of the plain bill")
        self.configure(provider.url, tiers=CONFIG["tiers"],
                       prices={"cheap": {"input": 8, "output": 8}, "dear": {"input": 10, "output": 10}})
        self.assert_says(self.mkfan(*self.job, *AGREE, exits=2), "at least 80% and 33%")
        self.assertEqual(provider.calls, [])

    def test_the_estimate_spans_both_extremes(self):
        self.provider()
        for flags, calls in [(AGREE, (ROWS + SAMPLE, 4 * ROWS)),
                             (("--agree", 0.9, "--pack", 20), (ROWS // 20 + SAMPLE, ROWS // 20 + ROWS))]:
            expected = self.mkfan("estimate", *self.job[1:], *flags).json["calls"]
            self.assertEqual((expected["low"], expected["high"]), calls)


if __name__ == "__main__":
    unittest.main()
