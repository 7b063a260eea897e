"""No prompt is paid for without its data: what is refused before the first call."""
import harness
from scripted_provider import completion


class Refusals(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.asked = []
        self.scripted_provider(lambda call: self.asked.append(call.user) or completion("fine"))

    def test_each_command_refuses_with_the_place_and_the_spelling(self):
        for written in "{{item.Text | upper}}", "{item.text}", "{{text}}":
            self.write_machine("map.mkl", harness.map_machine(prompt="Label " + written))
            for command in "run", "estimate":
                refused = self.mkfan(command, "map.mkl", *self.write_items(3), "--format", "text", exits=2)
                self.assertRegex(refused.text, r"(?s)map.mkl:11:\d+.*write {{item.[Tt]ext}}")
        self.assertEqual(self.asked, [])

    def test_compat_and_test_keep_the_language(self):
        self.write_machine("map.mkl", harness.map_machine(prompt="Label {item.text}{{text}}"))
        self.mkfan("run", "map.mkl", *self.write_items(1), "--compat")
        self.assertEqual(self.asked, ["Label {item.text}"])
        self.write("script.yaml", "scenarios: [{name: runs, input: {items: [a]}, expect: {status: done}}]")
        self.mkfan("test", "map.mkl", "--script", "script.yaml")

    def test_a_name_that_the_host_gives_need_not_be_declared(self):
        self.write_machine("map.mkl", harness.map_machine(prompt="{{item.id}} in {{lang}}"))
        self.mkfan("run", "map.mkl", *self.write_items(1), exits=2)
        self.mkfan("run", "map.mkl", *self.write_items(1), "--set", "lang=French")
        self.assertIn("French", self.asked[0])

    def test_a_corrected_machine_is_held_to_the_same(self):
        self.write_machine("map.mkl", harness.map_machine(prompt="{{item.id}} in {{lang}}"))
        job = *self.write_items(3), "--set", "lang=French"
        self.mkfan("run", "map.mkl", *job, "--run-id", "job", "--max-tokens", "1", exits=1)
        self.write_machine("map.mkl", harness.map_machine(prompt="{{item.id}} into {{lnag}}"))
        resume = "resume", "job", "--machine", "map.mkl", "--max-tokens", "100000"
        self.assert_says(self.mkfan(*resume, exits=2), "did you mean 'lang'")
        self.write_machine("map.mkl", harness.map_machine(prompt="{{item.id}} into {{lang}}"))
        self.mkfan(*resume)
