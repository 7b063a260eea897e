"""init, check, lint, graph and machines."""
import json
import re
import stat

import harness

SOUND = """\
mklang: "0.4"
machine: note
entry: draft
budget: 5
context: {topic: tides}
states:
  draft:
    structure: One line.
    prompt: Write about {{topic}}.
    output: text
    gates:
      - {when: it is dull, repair: 2, to: draft}
      - {when: otherwise, then: ok, to: END}
"""


def caller_of(name):
    state = {"call": name, "output": "out", "gates": harness.END}
    return {"machine": "caller", "entry": "ask", "budget": 5, "states": {"ask": state}}


def places(outcome):
    return [(each["code"], each.get("line"), each.get("column")) for each in outcome.json["diagnostics"]]


class Help(harness.TestCase):
    def test_each_command_gives_an_example(self):
        commands = re.findall(r"(?m)^  (\w+)  ", self.mkfan("help").out.split("Commands:")[1])
        self.assertIn("console", commands)
        for command in commands:
            self.assertRegex(self.mkfan(command, "--help").out, rf"(?s)Example.*mkfan {command}")
        self.assertEqual(self.mkfan("help", "run").out, self.mkfan("run", "--help").out)


class Slips(harness.TestCase):
    def run_on_sim(self, *flags, exits=0):
        self.write_machine("map.mkl", harness.map_machine())
        return self.mkfan("run", "map.mkl", "--provider", "sim", *flags, exits=exits)

    def test_a_forgotten_list_is_a_warning(self):
        self.assert_says(self.run_on_sim(), "'items', which is empty", "--input items=FILE")
        self.assert_says(self.run_on_sim("--set", "items=rows.csv", exits=2), "--input items=FILE")
        self.assertNotIn("--input", self.run_on_sim("--set", "items=[]").text)

    def test_a_misspelt_key_is_refused_unless_the_right_one_has_a_value(self):
        self.assert_says(self.run_on_sim("--set", "itmes=[]", exits=2), "did you mean 'items'?")
        self.assert_says(self.run_on_sim("--set", "itmes=[]", "--set", "items=[]"), "did you mean 'items'?")
        self.assertNotIn("for_a_hook", self.run_on_sim("--set", "for_a_hook=1").err)

    def test_a_list_does_not_replace_another_value_in_silence(self):
        for other in ("--set", "items=[]"), self.write_items(2):
            self.assert_says(self.run_on_sim(*other, *self.write_items(2), exits=2), "another value too")

    def test_estimate_takes_the_command_line_of_a_run(self):
        self.write_machine("map.mkl", harness.map_machine())
        quote = self.mkfan("estimate", "map.mkl", *self.write_items(3), "--output", "rows.csv").json
        self.assertEqual((quote["calls"]["high"], (self.dir / "rows.csv").exists()), (3, False))

    def test_a_bad_budget_is_told_of_auto(self):
        self.assert_says(self.run_on_sim("--budget", "all", exits=2), "or auto")

    def test_a_machine_of_another_project_says_why_it_has_no_key(self):
        self.mkfan("init")
        self.write("elsewhere/note.mkl", SOUND)
        self.assert_says(self.mkfan("run", "elsewhere/note.mkl", exits=2), "config and .env were not read")


class Warnings(harness.TestCase):
    def warnings_of(self, *flags, **options):
        self.write_machine("map.mkl", harness.map_machine(prompt="{{item}}"))
        run = self.mkfan("run", "map.mkl", "--provider", "sim", *flags, **options).json
        return run["branches"]["total"], " ".join(run["warnings"])

    def test_a_list_that_was_cut_short_says_so(self):
        for limit, is_cut in (0, True), (2, True), (3, False), (4, False):
            total, warnings = self.warnings_of(*self.write_items(3), "--limit", str(limit))
            self.assertEqual((total, "cut short by --limit" in warnings), (min(limit, 3), is_cut), limit)

    def test_what_lies_past_the_limit_is_only_left_out(self):
        for last in "c,3,ragged", "Total,3":
            self.write("in.csv", f"name,count\na,1\nb,2\n{last}\n")
            _, warnings = self.warnings_of("--input", "items=in.csv", "--limit", "2", "--output", "out.csv")
            self.assertRegex(warnings, r"^in.csv: the list was cut short[^.]*$")
            self.assertIn("name,count", (self.dir / "out.csv").read_text())
        self.assertIn("cut short", self.warnings_of("--input", "items=-", "--limit", "1", stdin=b"1\n{broken")[1])

    def test_yaml_that_says_something_else_is_reported_with_its_line(self):
        self.write("note.mkl", SOUND.replace("tides", "NO"))
        self.write_machine("caller.mkl", caller_of("note"))
        self.assertEqual(places(self.mkfan("lint", "--strict", "note.mkl", exits=1)), [("yaml-surprise", 5, 18)])
        self.mkfan("check", "--strict", "note.mkl")
        self.write("config/runtime.yaml", "active: sim\nproviders:\n  sim:\n    params: {fast: {seed: 010}}\n")
        self.assert_says(self.mkfan("run", "caller.mkl"), "note.mkl:5:18", "reads NO as false", "runtime.yaml:4:27")

    def test_check_refuses_what_no_input_could_fix(self):
        self.write("note.mkl", SOUND.replace("{{topic}}", "{{topic | upper}} in {{lang}}"))
        self.assertEqual(places(self.mkfan("check", "note.mkl", exits=1)), [("stray-placeholder", 9, 25)])
        self.assertEqual(places(self.mkfan("lint", "note.mkl", exits=1))[1], ("unknown-placeholder", 9, 46))


class Init(harness.TestCase):
    FILES = ("config/runtime.yaml", ".env", "machines/hello.mkl", "machines/hello.test.yaml")

    def test_makes_a_project_that_lints_clean(self):
        report = self.mkfan("init").json
        self.assertEqual(report["items"], [{"name": str(self.dir / name), "status": "ok"} for name in self.FILES])
        self.assertEqual(self.mkfan("lint", "--strict", ".").json["diagnostics"], [])
        self.assertIn("yaml-language-server: $schema=", (self.dir / "machines/hello.mkl").read_text())

    def test_the_key_file_is_private_and_names_each_variable(self):
        self.mkfan("init")
        self.assertEqual(stat.S_IMODE((self.dir / ".env").stat().st_mode), 0o600)
        variables = re.findall(r"api_key_env: (\w+)", (self.dir / "config/runtime.yaml").read_text())
        self.assertIn("OPENAI_API_KEY", variables)
        for variable in variables:
            self.assertIn(f"\n{variable}=\n", (self.dir / ".env").read_text())

    def test_overwrites_nothing(self):
        self.write(".env", "KEPT=1\n")
        self.write("machines/hello.mkl", "")
        (self.dir / "machines/hello.test.yaml").symlink_to(self.home / "absent")
        self.assertEqual(self.mkfan("init").json["summary"], {"created": 1, "unchanged": 3})
        self.assertEqual((self.dir / ".env").read_text(), "KEPT=1\n")
        self.assertEqual((self.dir / "machines/hello.mkl").read_text(), "")
        self.assertFalse((self.home / "absent").exists())

    def test_makes_the_folder_that_is_named(self):
        self.assert_says(self.mkfan("init", "--dir", "a b/c", "--format", "text"), "created a b/c/.env",
                         "mkfan test 'a b/c/machines/hello.mkl'")
        self.assertTrue(all((self.dir / "a b/c" / name).is_file() for name in self.FILES))

    def test_the_users_machine_is_found_from_any_project(self):
        self.mkfan("init", "--user")
        self.assertEqual(list(self.dir.iterdir()), [])
        self.assertTrue((self.home / ".config/mklang/runtime.yaml").is_file())
        self.assertEqual({each["name"]: each["source"] for each in self.mkfan("machines").json}["hello"], "user")

    def test_refuses_a_place_that_cannot_be(self):
        self.write("file", "")
        self.assert_says(self.mkfan("init", "--dir", "file", exits=2), "Not a directory")
        self.assert_says(self.mkfan("init", "--dir", "a", "--user", exits=2), "give one of them")


class Check(harness.TestCase):
    def test_a_sound_machine_passes(self):
        self.write("note.mkl", SOUND)
        self.assertEqual(self.mkfan("check", "note.mkl").json, {
            "command": "check", "ok": True, "diagnostics": [], "summary": {"files": 1, "errors": 0, "warnings": 0},
            "items": [{"path": "note.mkl", "status": "ok", "errors": [], "warnings": []}]})
        self.assertEqual(self.mkfan("check", "note", "std_cot", "--format", "text").out, "ok: 2 machines\n")

    def test_gives_every_finding_at_once(self):
        self.write("note.mkl", SOUND.replace("prompt:", "promt:").replace("to: draft", "to: darft"))
        ran = self.mkfan("check", "note.mkl", exits=1)
        self.assertEqual(places(ran), [("unknown-field", 9, 5), ("unknown-state", 12, 43)])
        self.assertEqual(len(ran.json["items"][0]["errors"]), 2)

    def test_text_has_the_place_the_line_and_the_remedy(self):
        self.write("note.mkl", SOUND.replace("entry: draft", "entry: drafts"))
        ran = self.mkfan("check", "note.mkl", "--format", "text", exits=1)
        self.assertEqual(ran.err, "note.mkl:3:8: error: the entry is the unknown state 'drafts'\n"
                                  "    3 | entry: drafts\n"
                                  "      |        ^\n"
                                  "  fix: did you mean 'draft'?\n")
        self.assertEqual(ran.out, "failed: 1 machine, 1 error\n")

    def test_a_callees_error_fails_its_caller_and_is_told_once(self):
        self.write("machines/note.mkl", SOUND.replace("to: draft", "to: darft"))
        self.write_machine("caller.mkl", caller_of("note"))
        ran = self.mkfan("check", ".", exits=1)
        self.assertEqual([each["status"] for each in ran.json["items"]], ["error", "error"])
        self.assertEqual(places(ran), [("unknown-state", 12, 43)])

    def test_a_missing_file_is_bad_input_and_the_rest_are_checked(self):
        self.write("note.mkl", SOUND)
        ran = self.mkfan("check", "nots.mkl", "note.mkl", exits=2)
        self.assertEqual([each["status"] for each in ran.json["items"]], ["error", "ok"])
        self.assert_says(ran, "did you mean 'note.mkl'?")

    def test_an_empty_folder_is_no_success(self):
        self.assert_says(self.mkfan("check", ".", exits=2), "no .mkl file")

    def test_only_strict_refuses_an_unknown_version(self):
        self.write("note.mkl", SOUND.replace('"0.4"', '"0.9"'))
        self.assertEqual(self.mkfan("check", "note.mkl").json["items"][0]["status"], "warning")
        self.mkfan("check", "--strict", "note.mkl", exits=1)


class Lint(harness.TestCase):
    def test_only_strict_fails_on_a_typo(self):
        self.write("note.mkl", SOUND.replace("{{topic}}", "{{topci}}"))
        self.assertEqual(places(self.mkfan("check", "note.mkl")), [])
        self.assertEqual(places(self.mkfan("lint", "note.mkl")), [("unknown-placeholder", 9, 25)])
        report = self.mkfan("lint", "--strict", "note.mkl", exits=1).json
        self.assertEqual(report["items"][0]["findings"], ["nothing provides {{topci}}"])

    def test_strict_passes_notes_and_the_warnings_of_check(self):
        self.write("note.mkl", SOUND.replace("repair: 2", "escalate: true").replace("budget: 5", "budget: 2"))
        report = self.mkfan("lint", "--strict", "note.mkl").json
        self.assertEqual([each["severity"] for each in report["diagnostics"]], ["warning", "note"])


class Graph(harness.TestCase):
    def test_prints_mermaid_even_in_a_pipe(self):
        self.write("note.mkl", SOUND)
        self.assertEqual(self.mkfan("graph", "note.mkl").out, """\
flowchart TD
  start(["note"])
  s0("draft")
  done(["END"])
  start --> s0
  s0 -.->|"it is dull<br>repair 2"| s0
  s0 -->|"otherwise"| done
""")

    def test_prints_dot(self):
        self.write_machine("caller.mkl", caller_of("std_cot"))
        self.assert_says(self.mkfan("graph", "caller", "--as", "dot"), "digraph machine {\n",
                         r's0 [label="ask\ncall std_cot", shape=box, peripheries=2];', "s0 -> done")

    def test_a_condition_stays_text(self):
        self.write("note.mkl", SOUND.replace("it is dull", json.dumps('<b>"a"\\N &lt; #1\n\x1b[2J')))
        self.assert_says(self.mkfan("graph", "note.mkl"), '"#60;b#62;#34;a#34;#92;N #38;lt; #35;1  [2J<br>')
        self.assert_says(self.mkfan("graph", "note.mkl", "--as", "dot"), r'"<b>\"a\"\\N &amp;lt; #1  [2J\n')

    def test_refuses_a_broken_machine(self):
        self.write("note.mkl", SOUND.replace("to: draft", "to: darft"))
        self.assert_says(self.mkfan("graph", "note.mkl", exits=2), "unknown state 'darft'")


class Machines(harness.TestCase):
    def listed(self, *flags):
        return {each["name"]: each for each in self.mkfan("machines", *flags).json}

    def test_describes_the_projects_and_the_standard_ones(self):
        path = self.write("other/machines/any.mkl", SOUND)
        self.assertEqual([each["source"] for each in self.listed().values()], ["stdlib"] * 10)
        self.assertEqual(self.listed("--dir", "other")["note"], {
            "name": "note", "entry": "draft", "budget": 5, "default_tier": "balanced", "result": None,
            "context": {"topic": "tides"}, "states": ["draft"], "source": "local", "path": str(path)})
        self.assertRegex(self.mkfan("machines", "--dir", "other", "--format", "text").out,
                         r"\nnote +local +1 +5 +topic\n")

    def test_the_project_wins_a_name(self):
        self.write("mine.mkl", SOUND.replace("machine: note", "machine: std_cot"))
        self.assertEqual(self.listed()["std_cot"]["source"], "local")

    def test_a_broken_file_is_skipped_with_a_warning(self):
        self.write("note.mkl", SOUND)
        self.write("broken.mkl", "machine: [")
        ran = self.mkfan("machines")
        self.assertIn("note", [each["name"] for each in ran.json])
        self.assertIn("broken.mkl", ran.err)

    def test_refuses_a_folder_that_is_not_there(self):
        self.assert_says(self.mkfan("machines", "--dir", "absent", exits=2), "no such folder")
