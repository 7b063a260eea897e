"""What `trace` prints of a loop that accumulates grows as the loop does."""
import harness


class LongLoop(harness.TestCase):
    def test_a_hook_shows_only_what_is_new_in_a_long_context(self):
        note = "z" * 500
        self.scripted_provider(lambda call: note)
        gates = [{"when": "always", "hook": "always_true", "then": "ok", "to": "again"}, *harness.END]
        again = {"prompt": "More.", "structure": "Text.", "output": "notes", "accumulate": True, "gates": gates}
        self.write_machine("m.mkl", {"machine": "m", "entry": "again", "budget": 200, "states": {"again": again},
                                     "context": {"notes": [], "topic": "short", "source": "long " * 1000}})
        self.mkfan("run", "m.mkl", "--run-id", "r", exits=1)
        traced = self.mkfan("trace", "r")
        contexts = [call["input"]["context"] for call in traced.json["calls"] if call["kind"] == "hook"]
        self.assertEqual(contexts[0], {"notes": [note], "topic": "short", "source": "long " * 1000})
        self.assertEqual(contexts[1]["notes"], [note, note])
        self.assertEqual(contexts[199], {"notes": ["… 199 as before", note], "topic": "short", "source": "… as before"})
        self.assertLess(len(traced.out), 200 * 5000)
