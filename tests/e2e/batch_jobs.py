"""The jobs of jobs.py, at a stand-in for a batch API."""
import re
import threading

import jobs
from batch_provider import CALL_DOLLARS, PRICES, OpenAIBatches
from harness import KEY, ids, wait_for

LINE_DOLLARS = CALL_DOLLARS / 2


def row_of(call):
    return re.search(r"i\d{7}", call.user)[0]


class BatchJob(jobs.Job):
    """`model` answers at a stand-in of this `kind`."""

    kind = OpenAIBatches

    def setUp(self):
        super().setUp()
        self.answer = self.model
        self.provider = self.kind(lambda call: self.answer(call), KEY)
        self.addCleanup(self.provider.close)
        self.set_config()

    def set_config(self, **block):
        self.configure(self.provider.url, self.kind.protocol,
                       **{"prices": PRICES, "batch": {"poll_seconds": 0.05}, **block})

    def run_batched(self, name, *flags, exits=0):
        return self.run_job(name, *flags, "--batch", exits=exits).json

    def start_open(self, name, *flags):
        """Starts the run `job`, and returns once it knows of a batch, which stays open."""
        self.provider.hold = True
        process = self.start("run", f"{name}.mkl", "--run-id", "job", "--batch", *flags)
        wait_for(lambda: not process.running or any(batch.polls for batch in self.provider.open_batches), "a poll")
        self.assertTrue(process.running, process.err)
        return process

    def assert_settled(self, run):
        self.provider.end_all()
        self.assertAlmostEqual(run["cost_usd"], self.provider.dollars)
        self.assertEqual((self.model.bought_twice(), self.provider.leftovers), (0, []))

    def assert_maps(self, run, rows):
        self.assertEqual(run["result"], ids(rows))
        self.assert_settled(run)

    def on_first(self, wanted, action):
        """A hook for the provider, which does `action` at the first such step."""
        first = threading.Lock()
        return lambda step: action() if step == wanted and first.acquire(blocking=False) else None
