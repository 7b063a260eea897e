"""The comparison's provider and its verdicts, with mkfan as the tool. The peers are not installed here."""
import sys
import unittest
from dataclasses import replace

import harness

sys.path.append(str(harness.SOURCE_DIR / "bench"))
from compare import jobs  # noqa: E402
from compare.books import Bookkeeper, Books, Refusal  # noqa: E402
from compare.model import Fault  # noqa: E402
from compare.task import CONCURRENCY, Result, Task  # noqa: E402
from compare.tools import Mkfan  # noqa: E402
from compare.trial import Outcome, Setup, Verdict, attempt  # noqa: E402

LABELS = Task("label", 40)  # Two of its rows meet a fault.


def request(text, *fields):
    schema = {"properties": dict.fromkeys(fields, {})}
    return {"model": "m", "messages": [{"role": "user", "content": text}],
            **({"response_format": {"json_schema": {"schema": schema}}} if fields else {})}


def content(completion):
    return completion["choices"][0]["message"]["content"]


class Bookkeeping(unittest.TestCase):
    def test_bills_the_text_the_schema_and_each_repeat(self):
        keeper, team = Bookkeeper(len, Fault.NONE, 1000), jobs.row_of("T-00000").answer
        self.assertEqual(content(keeper.complete(request("T-00000"))), team)
        self.assertEqual(content(keeper.complete(request("T-00000", "team"), 0.5)), f'{{"team":"{team}"}}')
        books = keeper.books
        self.assertEqual((books.calls, books.rows, books.repeats), (2, 1, 1))
        self.assertEqual((books.input_tokens, books.schema_tokens), (13 + 13 + 26, 26))
        self.assertAlmostEqual(books.dollars * 1e6, 13 * 2.5 + len(team) * 10 + (39 * 2.5 + (len(team) + 11) * 10) / 2)

    def test_bills_no_call_that_it_refuses(self):
        keeper = Bookkeeper(len, Fault.BUSY, 20)
        for text, status in [("T-00000 and much more", 400), ("T-00007", 429), ("T-00007", 500)]:
            with self.assertRaises(Refusal) as refused:
                keeper.complete(request(text))
            self.assertEqual(refused.exception.status, status)
        self.assertEqual(keeper.books, Books())

    def test_a_total_counts_only_what_the_model_was_shown(self):
        notes = [row.answer for row in jobs.reports(30)]
        self.assertEqual(jobs.total_of([jobs.total_of(notes[:10]), *notes[10:]]), jobs.total_of(notes))
        self.assertEqual(jobs.incidents_in(jobs.total_of([notes[0][:30], *notes[1:]])), 29)

    def test_tells_a_silent_loss_from_a_reported_one(self):
        rows = jobs.tickets(5)
        result = Result({"T-00000": rows[0].answer, "T-00001": "sales", "T-00002": ""}, failed=["T-00003"])
        self.assertEqual(Outcome(rows, result, Books(), None).verdict, Verdict(right=1, failed=1, wrong=1, missing=2))


class WithMkfan(harness.TestCase):
    def attempt(self, task, latency=0, **options):
        self.trials = getattr(self, "trials", 0) + 1
        return attempt(Setup(latency), self.new_folder(f"trial-{self.trials}"), Mkfan(harness.MKFAN), task, **options)

    def test_each_way_of_labelling_is_right(self):
        for task, calls in [(LABELS, 40), (replace(LABELS, schema=False), 40), (replace(LABELS, pack=20), 2),
                            (replace(LABELS, native_schema=False), 40),
                            (replace(LABELS, schema=False, pack=20, batch=True), 2)]:
            with self.subTest(task):
                outcome = self.attempt(task)
                self.assertEqual((outcome.verdict, outcome.books.calls), (Verdict(40, 0, 0, 0), calls))

    def test_a_batch_costs_half(self):
        self.assertAlmostEqual(self.attempt(replace(LABELS, batch=True)).books.dollars,
                               self.attempt(LABELS).books.dollars / 2)

    def test_no_fault_passes_in_silence(self):
        for fault in Fault.CUT, Fault.FILTERED, Fault.EMPTY, Fault.REFUSAL, Fault.STRAY:
            with self.subTest(fault):
                self.assertEqual(self.attempt(LABELS, fault=fault).verdict, Verdict(38, 2, 0, 0))

    def test_a_passing_fault_fails_no_row(self):
        for task, fault, repeats in (LABELS, Fault.BUSY, 0), (replace(LABELS, pack=20), Fault.SKIPPED, 2):
            with self.subTest(fault):
                outcome = self.attempt(task, fault=fault)
                self.assertEqual((outcome.verdict.right, outcome.books.repeats), (40, repeats))

    def test_a_reduce_over_the_window_counts_every_row(self):
        outcome = self.attempt(Task("total", 150, window=900))
        self.assertTrue(outcome.has_right_total)
        self.assertGreater(outcome.books.calls, 151)

    def test_a_kill_costs_no_more_than_its_bound(self):
        outcome = self.attempt(Task("label", 400), latency=0.1, kill_at=200)
        self.assertEqual(outcome.verdict.right, 400)
        self.assertLessEqual(outcome.books.repeats, 2 * CONCURRENCY)

    def test_a_cap_stops_the_run(self):
        outcome = self.attempt(Task("label", 400, cap=0.02))
        self.assertIsNone(outcome.result)
        self.assertAlmostEqual(outcome.books.dollars, 0.02, delta=0.001)
