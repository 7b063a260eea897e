"""--cache buys equal requests of one run once."""
import itertools
import json
import threading
import unittest

import harness
from scripted_provider import completion
from test_packs import echo, id_in, sizes


class EqualCalls(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def run_twins(self, count, distinct, *flags, exits=0, order=list):
        self.ids = order(harness.ids(distinct)[index % distinct] for index in range(count))
        self.write("in.jsonl", "".join(json.dumps({"id": each, "text": "x"}) + "\n" for each in self.ids))
        return self.mkfan("run", "map.mkl", "--input", "items=in.jsonl", "--budget", "auto", "--cache", *flags,
                          exits=exits).json

    def test_alone_and_on_a_cluster(self):
        provider = self.fake_provider("--latency-ms", 50)
        for calls, flags in ((10, ()), (20, self.cluster(workers=3).flags)):
            ran = self.run_twins(600, 10, *flags)
            self.assertEqual((ran["result"], ran["cache_hits"], provider.stat("requests")), (self.ids, 590, calls))

    def test_followers_hold_no_slot(self):
        together = threading.Barrier(2)

        def answer(call):
            together.wait(harness.PATIENCE_SECONDS)
            return id_in(call.user)

        self.scripted_provider(answer)
        self.assertEqual(self.run_twins(100, 2, "--concurrency", 2, order=sorted)["cache_hits"], 98)

    def test_a_follower_takes_over_from_a_leader_that_fails(self):
        count = itertools.count()
        provider = self.scripted_provider(
            lambda call: completion("", "content_filter") if next(count) == 0 else echo(call))
        self.assertEqual((self.run_twins(40, 1, exits=4)["failures"], len(provider.calls)), (1, 2))

    def test_followers_wait_for_a_repair(self):
        self.write("row.json", json.dumps({"type": "string", "pattern": "^i"}))
        provider = self.scripted_provider(lambda call: "i0000000" if "Schema feedback" in call.user else "wrong")
        ran = self.run_twins(40, 1, "--schema", "map=row.json")
        self.assertEqual((ran["result"], len(provider.calls)), (self.ids, 2))

    def test_a_request_that_always_fails_fails_each_of_its_rows(self):
        self.scripted_provider(lambda call: completion("", "content_filter"))
        self.assertEqual(self.run_twins(40, 1, exits=4)["failures"], 40)

    def test_samples_are_not_merged(self):
        machine = harness.map_machine(sample=5, prompt="Say i0000000")
        del machine["states"]["map"]["over"]
        self.write_machine("map.mkl", machine)
        provider = self.scripted_provider(echo)
        self.mkfan("run", "map.mkl", "--cache")
        self.assertEqual(len(provider.calls), 5)

    def test_a_pack_has_each_request_once(self):
        provider = self.scripted_provider(echo)
        ran = self.run_twins(500, 10, "--pack", 25)
        self.assertEqual((ran["result"], sum(sizes(provider))), (self.ids, 10))

    def test_leaders_that_lie_far_apart_share_packs(self):
        provider = self.scripted_provider(echo)
        self.assertEqual(self.run_twins(300, 30, "--pack", 10, order=sorted)["result"], self.ids)
        self.assertLess(len(provider.calls), 10)


if __name__ == "__main__":
    unittest.main()
