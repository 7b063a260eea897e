"""--batch keeps to the providers' own limits of count, size and queued tokens. These runs are large."""
import unittest

import jobs
from batch_jobs import BatchJob, row_of
from batch_provider import AnthropicBatches, OpenAIBatches


class Limits(BatchJob):
    def test_batches_wait_for_room_in_the_queue(self):
        self.provider.most_queued = 6000 if self.kind is OpenAIBatches else 60
        self.provider.polls_to_end = 2
        self.assert_maps(self.run_batched("map", *self.write_items(200)), 200)
        self.assertIn(len(self.provider.sizes), range(3, 16))
        self.assertEqual(len(self.provider.calls), 1)

    def test_rows_are_split_by_count(self):
        rows, self.answer, self.provider.keeps_requests = self.kind.most_lines + 2, row_of, False
        done = self.run_batched("map", *self.write_items(rows), "--output", "out.csv", "--trace", "none")
        self.assertEqual((done["branches"]["ok"], self.provider.sizes), (rows, [rows - 2, 1]))  # One goes live.
        self.assertAlmostEqual(done["cost_usd"], self.provider.dollars, places=4)

    def test_rows_are_split_by_size(self):
        self.answer, self.provider.keeps_requests = row_of, False
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.each("id", structure="An id. " + "x" * 2_000_000)))
        rows = self.kind.most_bytes // 2_000_000 + 5
        self.assert_maps(self.run_batched("m", *self.write_items(rows)), rows)
        self.assertEqual(len(self.provider.sizes), 2)


class LimitsAtAnthropic(Limits):
    kind = AnthropicBatches


if __name__ == "__main__":
    unittest.main()
