"""OpenAI's and Anthropic's APIs as llama.cpp's server speaks them, with a toy model whose every answer is known."""
import re
import urllib.request

import harness
import toy_model
from servers import LLAMA_SERVER

SLOT_TOKENS = 4096  # The toy model takes about one for each byte.


class AdapterTests:
    protocol = None

    def setUp(self):
        super().setUp()
        server = self.spawn(LLAMA_SERVER, "--model", self.write("toy.gguf", toy_model.gguf()), "--offline",
                            "--host", "127.0.0.1", "--port", 0, "--api-key", harness.KEY, "--metrics",
                            "--no-jinja", "--chat-template", "chatml",
                            "--ctx-size", 4 * SLOT_TOKENS, "--parallel", 4, "--threads", 1)
        self.url = server.wait_for_output(r"server is listening on (http://127\.0\.0\.1:\d+)\n")[1]
        self.configure(self.url, self.protocol)
        self.write_machine("map.mkl", harness.map_machine())

    def tokens_predicted(self):
        request = urllib.request.Request(f"{self.url}/metrics", headers={"Authorization": f"Bearer {harness.KEY}"})
        return int(re.search(r"(?m)^llamacpp:tokens_predicted_total (\d+)", harness.http_get(request))[1])

    def test_maps_every_row_and_counts_what_the_server_counts(self):
        ran = self.mkfan("run", "map.mkl", *self.write_items(40, text='Città "東京" 🙂\n'), "--concurrency", 8).json
        self.assertEqual(ran["result"], [toy_model.ANSWER] * 40)
        self.assertEqual(ran["usage"]["output_tokens"], self.tokens_predicted())
        self.assertGreater(ran["usage"]["input_tokens"], 40 * 100, "a prompt read from the cache counts too")
        self.assert_key_is_nowhere()

    def test_a_reply_that_reaches_the_cap_is_truncated(self):
        self.configure(self.url, self.protocol, params={"balanced": {"max_tokens": 1}})
        self.write_machine("one.mkl", self.one_call(harness.END))
        halted = self.mkfan("run", "one.mkl", exits=1).json
        self.assertIn("truncated", halted["error"])
        self.assertEqual(halted["usage"]["output_tokens"], 1)

    def test_a_prompt_that_is_too_long_fails_only_its_row(self):
        flags = self.write_items(3)
        with open(self.dir / "items.jsonl", "a") as rows:
            rows.write('{"id": "long", "text": "%s"}\n' % ("x" * SLOT_TOKENS))
        ran = self.mkfan("run", "map.mkl", *flags, exits=4).json
        self.assertEqual(ran["result"][:3], [toy_model.ANSWER] * 3)
        self.assertRegex(ran["result"][3], r"^\[branch-error: .*HTTP 400.*context")

    def test_a_wrong_key_halts_the_run(self):
        halted = self.mkfan("run", "map.mkl", *self.write_items(20), env={"TEST_KEY": "wrong"}, exits=1).json
        self.assertRegex(halted["error"], r"^provider-error: .*HTTP 401.*TEST_KEY")

    def judged_step(self, *flags):
        prose = {"when": "it is a word", "then": "ok", "to": "END"}
        self.write_machine("one.mkl", self.one_call([prose, *harness.END]))
        return self.mkfan("run", "one.mkl", *flags).json["trace"][0]

    @staticmethod
    def one_call(gates):
        state = {"prompt": "ping", "structure": "A word.", "output": "word", "gates": gates}
        return {"machine": "one", "entry": "say", "budget": 5, "states": {"say": state}}


class OpenAi(AdapterTests, harness.TestCase):
    protocol = "openai_compat"

    def test_json_mode_gets_a_verdict(self):
        step = self.judged_step()
        self.assertEqual((step["gate"], step["gate_via"]), ("it is a word", "llm"))


class Anthropic(AdapterTests, harness.TestCase):
    protocol = "anthropic"

    def test_the_judges_reply_is_read(self):
        step = self.judged_step("--judge-fallback")  # This API has no JSON mode, so the toy gives its usual answer.
        self.assertEqual((step["judge_fallback"], step["judge_raw"]), (True, toy_model.ANSWER))
