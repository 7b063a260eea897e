"""`mkfan doctor`: what it reports, when it fails, and that it changes nothing."""
import harness
from scripted_provider import Reply, completion, error


def item(outcome, name):
    return next(each for each in outcome.json["items"] if each["name"] == name)


class Doctor(harness.TestCase):
    def test_a_missing_key_is_named_and_fails_only_the_active_provider(self):
        self.write("config/runtime.yaml", """
active: openai
providers:
  openai: {tiers: &tiers {fast: m, balanced: m, reasoning: m}}
  xai: {tiers: *tiers}
""")
        sick = self.mkfan("doctor", exits=1)
        self.assertFalse(sick.json["ok"])
        self.assertEqual([each["code"] for each in sick.json["diagnostics"]], ["missing-key"])
        self.assertIn("OPENAI_API_KEY", item(sick, "provider openai")["detail"])

        env_file = self.write(".env", f"OPENAI_API_KEY={harness.KEY}\n")
        well = self.mkfan("doctor")
        self.assertIn("layer: project", item(well, "config")["detail"])
        self.assertEqual(item(well, ".env")["detail"], str(env_file))
        self.assertIn(f"OPENAI_API_KEY from {env_file}", item(well, "provider openai")["detail"])
        self.assertIn("XAI_API_KEY", item(well, "provider xai")["detail"])
        self.assertEqual(well.json["summary"], {"errors": 0, "warnings": 1})
        self.assertNotIn(harness.KEY, well.text)
        self.mkfan("doctor", "--provider", "xai", exits=1)

    def test_calls_nobody_writes_nothing_and_shows_no_secret(self):
        provider = self.scripted_provider(lambda call: "ok")
        self.configure(provider.url.replace("//", "//ada:s3cret@"))
        shown = self.mkfan("doctor", "--format", "text")
        self.assertRegex(shown.out, rf"ok +provider test +active: {provider.url}/v1, TEST_KEY from the environment")
        self.assertNotIn("s3cret", shown.text)
        self.assertEqual(provider.calls, [])
        self.assertFalse(self.state_dir.exists())
        self.assert_key_is_nowhere()

    def test_goes_on_past_a_broken_config(self):
        self.write("config/runtime.yaml", "active: sim\nprovider: {}\n")
        sick = self.mkfan("doctor", exits=1)
        self.assertEqual(sick.json["diagnostics"][0]["line"], 2)
        self.assertEqual((item(sick, "config")["status"], item(sick, "store")["status"]), ("error", "ok"))

    def test_call_tries_each_model_once(self):
        provider = self.scripted_provider(
            lambda call: error(404, "no such model") if call.body["model"] == "typo" else "ok", judge="typo")
        sick = self.mkfan("doctor", "--call", exits=1)
        self.assertEqual([call.body["model"] for call in provider.calls], ["m", "typo"])
        self.assertEqual(item(sick, "model m")["status"], "ok")
        self.assertIn("no such model", item(sick, "model typo")["detail"])

    def test_call_fails_a_model_whose_replies_would_all_fail(self):
        for reply, remedy in (completion("ok", "finished"), "finish_reasons"), (completion("", "length"), "max_tokens"):
            self.scripted_provider(lambda call, reply=reply: reply)
            self.assert_says(self.mkfan("doctor", "--call", exits=1), remedy)
        self.scripted_provider(lambda call: completion("ok", "finished"), finish_reasons=["finished"])
        self.mkfan("doctor", "--call")

    def test_call_speaks_to_ollama_and_says_how_to_get_a_model(self):
        answer = Reply(200, {"message": {"content": "ok"}, "done": True, "done_reason": "stop"})
        missing = Reply(404, {"error": "model 'typo' not found"})
        provider = self.scripted_provider(lambda call: missing if call.body["model"] == "typo" else answer,
                                          protocol="ollama", judge="typo")
        sick = self.mkfan("doctor", "--call", exits=1)
        self.assertEqual({call.path for call in provider.calls}, {"/api/chat"})
        self.assertEqual(item(sick, "model m")["status"], "ok")
        self.assertIn("ollama pull", item(sick, "model typo")["detail"])

    def test_advises_ollamas_own_protocol_at_its_port(self):
        for protocol, status in ("openai_compat", "warning"), ("ollama", "ok"):
            self.configure("http://models.test:11434", protocol)
            self.assertEqual(item(self.mkfan("doctor"), "provider test")["status"], status)

    def test_warns_of_a_broken_tool_or_machine(self):
        self.fake_provider(bindings={"tools": {"geocode": {"command": ["./geocode"]}}})
        self.write("machines/broken.mkl", "machine: [")
        shown = self.mkfan("doctor")
        self.assertEqual([item(shown, name)["status"] for name in ("tool calc", "tool geocode", "machines")],
                         ["ok", "warning", "warning"])
        self.assert_says(shown, "broken.mkl", f"{self.dir}/machines")

    def test_a_store_that_cannot_be_written_fails(self):
        blocked = self.write("file", "") / "state"
        sick = self.mkfan("doctor", "--provider", "sim", "--state-dir", blocked, exits=1)
        self.assertIn("not a writable folder", item(sick, "store")["detail"])

    def test_nats_must_answer_and_have_jetstream(self):
        cluster = self.cluster()
        self.assertIn("JetStream on", item(cluster.mkfan("doctor", "--provider", "sim"), "nats")["detail"])
        cluster.server.kill()
        self.assertIn(cluster.url, item(cluster.mkfan("doctor", "--provider", "sim", exits=1), "nats")["detail"])
        bare = self.cluster(server_flags=())
        self.assertIn("JetStream", item(bare.mkfan("doctor", "--provider", "sim", exits=1), "nats")["detail"])
