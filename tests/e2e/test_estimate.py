"""`mkfan estimate`, offline and with a pilot."""
import json

import harness
from scripted_provider import Reply

PRICES = {"m": {"input": 100, "output": 200}}  # 0.002 USD for a call.


class Estimate(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def test_spends_nothing_and_leaves_nothing(self):
        provider = self.fake_provider(prices=PRICES)
        temporary = self.new_folder("tmp")
        quote = self.mkfan("estimate", "map.mkl", *self.write_items(3000), "--reply-tokens", 10,
                           env={"TEST_KEY": "", "TMPDIR": str(temporary)}).json
        self.assertEqual(quote["calls"], {"low": 3000, "high": 3000})
        self.assertEqual(quote["output_tokens"], {"low": 3000, "high": 30000})
        self.assertLess(quote["cost_usd"]["low"], quote["cost_usd"]["high"])
        self.assertEqual(provider.stat("requests"), 0)
        self.assertEqual(list(temporary.iterdir()), [])
        self.assertFalse(self.state_dir.exists())

    def test_says_when_a_cap_is_too_low(self):
        self.fake_provider(prices=PRICES)
        ran = self.mkfan("estimate", "map.mkl", *self.write_items(1000), "--max-cost", 0.01, "--format", "text")
        self.assert_says(ran, "1,000", "--max-cost will stop the run")

    def test_advises_flags_and_prices_them_alike_when_given(self):
        self.fake_provider(prices=PRICES, batch={"price_share": 0.5})
        self.write("in.jsonl", "".join(json.dumps({"id": f"r{row % 500}", "text": "x"}) + "\n" for row in range(3000)))
        job = ("estimate", "map.mkl", "--input", "items=in.jsonl", "--reply-tokens", 10)
        advice = self.mkfan(*job).json["advice"]
        self.assertEqual([each["flags"] for each in advice["each"]], ["--cache", "--pack 25", "--batch"])
        self.assertEqual(advice["best"]["flags"], "--cache --pack 25 --batch")
        quote = self.mkfan(*job, *advice["best"]["flags"].split()).json
        self.assertEqual((quote["cost_usd"], quote["calls"]), (advice["best"]["cost_usd"], {"low": 20, "high": 20}))
        self.assert_says(self.mkfan(*job, "--format", "text"), "no saving", "--cache --pack 25 --batch")

    def test_a_pilot_runs_plain_and_the_savings_are_taken_off_its_figures(self):
        provider = self.fake_provider(prices=PRICES, batch={"price_share": 0.5})
        quote = self.mkfan("estimate", "map.mkl", *self.write_items(3000), "--pilot", 10, "--batch").json
        self.assertEqual(provider.stat("served"), 10)
        self.assertAlmostEqual(quote["advice"]["plain"]["cost_usd"]["high"], 6.3, places=3)
        self.assertAlmostEqual(quote["cost_usd"]["high"], 3.15, places=3)

    def test_a_pilot_pays_for_its_rows_and_narrows_the_range(self):
        provider = self.fake_provider(prices=PRICES)
        quote = self.mkfan("estimate", "map.mkl", *self.write_items(3000), "--pilot", 10).json
        self.assertEqual(provider.stat("served"), 10)
        self.assertEqual(quote["calls"], {"low": 3000, "high": 3000})
        self.assertAlmostEqual(quote["cost_usd"]["low"], 5.7, places=3)
        self.assertAlmostEqual(quote["cost_usd"]["high"], 6.3, places=3)
        self.assertEqual(len(self.mkfan("result", quote["pilot"]["run"]).json["result"]), 10)

    def test_a_pilot_spreads_by_length_and_measures_sub_machines(self):
        self.fake_provider(prices=PRICES)
        states = {"first": {"prompt": "ECHO[{{id}}]", "structure": "An id.", "output": "id",
                            "gates": [{"when": "otherwise", "then": "ok", "to": "second"}]},
                  "second": {"prompt": "ECHO[{{id}}]", "structure": "An id.", "output": "id", "gates": harness.END}}
        self.write_machine("twice.mkl", {"machine": "twice", "entry": "first", "budget": 5, "context": {"id": ""},
                                         "states": states})
        caller = harness.map_machine()
        caller["states"]["map"] = {"over": "{{items}}", "call": "twice", "input": {"id": "{{item.id}}"},
                                   "output": "ids", "gates": harness.END}
        self.write_machine("map.mkl", caller)
        self.write("in.jsonl", "".join(json.dumps({"id": "x" * length}) + "\n" for length in range(1, 101)))
        quote = self.mkfan("estimate", "map.mkl", "--input", "items=in.jsonl", "--pilot", 2).json
        self.assertEqual(quote["calls"], {"low": 200, "high": 200})
        self.assertEqual(quote["output_tokens"], {"low": 950, "high": 1050})
        self.assertEqual(self.mkfan("result", quote["pilot"]["run"]).json["result"], ["x" * 26, "x" * 76])

    def test_a_pilot_that_halts_gives_no_estimate(self):
        self.scripted_provider(lambda request: Reply(401, {"error": {"message": "bad key"}}))
        ran = self.mkfan("estimate", "map.mkl", *self.write_items(100), "--pilot", 5, exits=1)
        self.assert_says(ran, "the pilot did not finish", "provider-error")

    def test_a_pilot_runs_no_tool_that_has_an_effect(self):
        self.fake_provider(bindings={"tools": {"send": {"command": ["touch", "sent"]}}})
        sender = {**harness.map_machine(), "tools": [{"name": "send", "description": "Sends."}]}
        sender["states"]["map"] = {"over": "{{items}}", "tool": "send", "input": {"id": "{{item.id}}"},
                                   "output": "ids", "gates": harness.END}
        self.write_machine("map.mkl", sender)
        self.assert_says(self.mkfan("estimate", "map.mkl", *self.write_items(9), "--pilot", 3, exits=2), "'send'")
        self.assertFalse((self.dir / "sent").exists())

    def test_a_pilot_runs_on_a_cluster(self):
        provider = self.fake_provider(prices=PRICES)
        quote = self.cluster(workers=1).mkfan("estimate", "map.mkl", *self.write_items(100), "--pilot", 4).json
        self.assertEqual(provider.stat("served"), 4)
        self.assertEqual(quote["output_tokens"], {"low": 475, "high": 525})
