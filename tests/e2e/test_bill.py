"""`cost_usd` is the provider's bill: by class of token, by stated charge, or by the built-in catalogue."""
import json

import harness
from scripted_provider import Reply, completion

PRICES = {"m": {"input": 100, "cached_input": 10, "cache_write": 125, "output": 200}}


def billed(**usage):
    return Reply(200, {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}],
                       "usage": {"prompt_tokens": 100, "completion_tokens": 10, **usage}})


class Bill(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def run_rows(self, count, *flags, exits=0):
        return self.mkfan("run", "map.mkl", *self.write_items(count), *flags, exits=exits)

    def serve_as_openai(self, model, **block):
        provider = self.scripted_provider(lambda call: completion("ok", tokens=(1000, 100)))
        block = {"base_url": f"{provider.url}/v1", "api_key_env": "TEST_KEY",
                 "tiers": dict.fromkeys(("fast", "balanced", "reasoning"), model), **block}
        self.write("config/runtime.yaml", json.dumps({"active": "openai", "providers": {"openai": block}}))

    def test_each_spelling_of_a_cached_token_is_priced_as_one(self):
        anthropic = Reply(200, {"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn", "usage": {
            "input_tokens": 20, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 20, "output_tokens": 10}})
        for protocol, reply, written in (
                ("openai_compat", billed(prompt_tokens_details={"cached_tokens": 60, "cache_write_tokens": 20}), 20),
                ("openai_compat", billed(prompt_cache_hit_tokens=60, prompt_cache_miss_tokens=40), 0),
                ("anthropic", anthropic, 20)):
            self.scripted_provider(lambda call, reply=reply: reply, protocol=protocol, prices=PRICES)
            ran = self.run_rows(1).json
            self.assertEqual((ran["usage"]["input_tokens"], ran["usage"]["cached_input_tokens"],
                              ran["usage"].get("cache_write_tokens", 0)), (100, 60, written))
            self.assertAlmostEqual(ran["cost_usd"], (6600 + 25 * written) / 1e6)
            self.assertAlmostEqual(ran["cost_usd"] + sum(ran["savings"].values()), 0.012)
            call, = self.mkfan("trace", ran["run"], "map/0").json["calls"]
            self.assertEqual((call["usage"], call["cost_usd"]), (ran["usage"], ran["cost_usd"]))

    def test_more_cached_tokens_than_were_read_earn_no_refund(self):
        self.scripted_provider(lambda call: billed(prompt_tokens_details={"cached_tokens": 900}), prices=PRICES)
        self.assertAlmostEqual(self.run_rows(1).json["cost_usd"], 0.003)

    def test_a_stated_charge_wins(self):
        upstream = {"upstream_inference_cost": 2}
        for usage, charge in (({"cost": 0.25}, 0.25), ({"cost": 0}, 0), ({"cost": "dear"}, 0.012),
                              ({"cost": 0.1, "is_byok": True, "cost_details": upstream}, 2.1),
                              ({"cost": 2, "is_byok": False, "cost_details": upstream}, 2)):
            self.scripted_provider(lambda call, usage=usage: billed(**usage), prices=PRICES)
            self.assertAlmostEqual(self.run_rows(1).json["cost_usd"], charge)

    def test_a_cap_holds_against_charges_above_the_prices(self):
        provider = self.scripted_provider(lambda call: billed(cost=1), prices={"m": {"input": 1, "output": 1}})
        self.assert_says(self.run_rows(100, "--max-cost", 5, exits=1), "cost-exhausted")
        self.assertEqual(len(provider.calls), 5)

    def test_with_no_prices_the_cost_is_known_if_every_reply_states_it(self):
        self.scripted_provider(lambda call: billed(cost=0.25))
        self.assertEqual(self.run_rows(4).json["cost_usd"], 1)
        self.assert_says(self.run_rows(4, "--max-cost", 1, exits=2), "needs a price")
        self.scripted_provider(lambda call: billed() if "i0000002" in call.user else billed(cost=0.25))
        self.assertNotIn("cost_usd", self.run_rows(4).json)

    def test_a_well_known_model_needs_no_prices(self):
        self.serve_as_openai("gpt-4o-mini")
        ran = self.run_rows(10, "--max-cost", 1).json
        self.assertAlmostEqual(ran["cost_usd"], 0.0021)
        self.assertRegex(ran["prices_of"], r"^\d{4}-\d\d-\d\d$")

    def test_a_cap_is_refused_where_the_catalogue_would_be_wrong(self):
        for model, params in (("gpt-unheard-of", {}), ("gpt-4o-mini", {"fast": {"service_tier": "priority"}})):
            self.serve_as_openai(model, params=params)
            self.assert_says(self.run_rows(1, "--max-cost", 1, exits=2), "needs a price")

    def test_built_in_prices_do_not_pass_a_part_of_the_bill_for_the_whole(self):
        self.serve_as_openai("gpt-unheard-of")
        self.run_rows(5, "--run-id", "job", "--max-tokens", 1000, exits=1)
        self.serve_as_openai("gpt-4o-mini")
        ran = self.mkfan("resume", "job", "--max-tokens", 1_000_000)
        self.assertNotIn("cost_usd", ran.json)
        self.assert_says(ran, "1100 tokens were billed before a price was known")

    def test_a_run_says_what_the_cache_saved(self):
        self.scripted_provider(lambda call: billed(), prices=PRICES)
        self.run_rows(3, "--cache")
        ran = self.run_rows(5, "--cache").json
        self.assertEqual((ran["cost_usd"], ran["savings"]),
                         (0.024, {"cache": 0.036, "pack": 0, "prefix_cache": 0, "batch": 0}))
        self.assert_says(self.mkfan("status", ran["run"], "--format", "text"), "by the cache")
        self.assertEqual(self.run_rows(5, "--cache").json["savings"]["cache"], 0.06)
