"""Runs every command of every page, in order, as a reader who follows that page would.

A new page needs nothing here: it starts in a copy of machines/examples, with a stand-in for OpenAI as its provider. If
it assumes more, give it a subclass of `Reader` that names it. manual.py says how a page states exit codes and output.
`python3 -m unittest test_manual_commands -k getting_started` runs one page.
"""
import csv
import json
import re
import shutil

import harness
import manual
from batch_provider import OpenAIBatches
from manual_shell import Shell
from scripted_provider import completion

EXAMPLES = harness.SOURCE_DIR / "machines/examples"
KEY = "sk-..."

# How the commands begin that no test can run, and why. `NotRun` checks what it can of them.
NOT_RUN = {
    r"\./dev ": "it builds the project, and runs this very test",
    r"cmake |build/\w+/tests/schema_suite ": "it needs a debug build, and a suite that is not in the repository",
    r"build/release/tests/simulation ": "ctest runs that program, with fewer seeds",
    r"scripts/chaos\.py ": "it takes minutes, and needs network namespaces",
    r"sudo ": "it changes this computer",
    r"pip install ": "it builds the project, or needs a wheel or the network",
    r"docker ": "it needs a daemon and a registry",
    r".*\bkubectl ": "it needs a Kubernetes cluster",
}


def is_run(command):
    return not re.match("|".join(NOT_RUN), command.code)


def read_table(path):
    with open(path, encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


class Project(harness.TestCase):
    """Its provider is a stand-in for OpenAI, which labels the tickets of labelled.csv rightly."""

    starts_in_project = True  # Otherwise in a checkout, with no config and no key.

    def setUp(self):
        super().setUp()
        self.tickets = read_table(EXAMPLES / "labelled.csv")
        self.provider = OpenAIBatches(self.reply, KEY)
        self.addCleanup(self.provider.close)
        self.env["OPENAI_BASE_URL"] = f"{self.provider.url}/v1"
        if self.starts_in_project:
            self.make_project()
        else:
            shutil.copytree(EXAMPLES, self.dir / "machines/examples")

    def make_project(self):
        shutil.copytree(EXAMPLES, self.dir, dirs_exist_ok=True)
        self.mkfan("init")
        config = self.dir / "config/runtime.yaml"
        config.write_text(re.sub(r"(?m)^active: .*", "active: openai", config.read_text())
                          .replace("  openai:\n", "  openai:\n    batch: {poll_seconds: 0.05}\n"))
        self.write(".env", f"OPENAI_API_KEY={KEY}\n")

    def reply(self, call):
        text = self.answer(call)
        reply = completion(text, tokens=(len(call.system + call.user) // 4, len(text) // 4))
        if call.body.get("logprobs"):
            reply.body["choices"][0]["logprobs"] = {"content": [{"token": text, "logprob": -0.1}]}
        return reply

    def answer(self, call):
        if call.is_judge:
            return '{"choice": 1}'
        _, *pack = re.split(r"(?m)^\[row (\d+)\]$", call.user)
        if pack:
            return json.dumps({number: self.label(prompt) for number, prompt in zip(pack[::2], pack[1::2])})
        return json.dumps(self.label(call.user)) if "JSON" in call.system else "DONE"  # The word that ends react.mkl.

    def label(self, prompt):
        team = next((ticket["gold"] for ticket in self.tickets if ticket["body"] in prompt), "other")
        return {"team": team, "spam": False} if "Label this" in prompt else {"team": team, "urgency": "low"}


class Reader(Project):
    page = None

    def after(self, command, outcome):
        """What the reader does by hand before the next command, and what must hold by then."""

    def follow(self):
        shell = Shell(self)
        for block in manual.Page(self.page).blocks:
            if block.saved_as:
                self.write(block.saved_as, block.text)
            for command in filter(is_run, block.commands):
                self.after(command.code, shell.run(command))
                if command.code.startswith("curl "):
                    harness.wait_for(self.no_run_is_live, "the run that was posted to end")
        shell.stop_servers()

    def no_run_is_live(self):
        return all(run["status"] != "running" for run in self.mkfan("runs").json)


class Readme(Reader):
    page, starts_in_project = "README.md", False


class GettingStarted(Reader):
    """test_everyday_jobs.py looks closely at what these commands do."""

    page, starts_in_project = "docs/getting-started.md", False


class Authoring(Reader):
    page, starts_in_project = "docs/authoring.md", False

    def after(self, command, outcome):
        if "themes.mmd" in command:
            self.assertEqual([(self.dir / "themes.mmd").read_text()], manual.Page(self.page).texts("mermaid"))
            self.assertEqual(self.mkfan("lint", "themes").json["diagnostics"], [])


class Quality(Reader):
    page = "docs/quality.md"

    def label(self, prompt):
        is_misled = "seats" in prompt and "go to billing" not in prompt
        return {**super().label(prompt), "team": "account"} if is_misled else super().label(prompt)


class Review(Reader):
    page = "docs/review.md"

    def after(self, command, outcome):
        if "--output sheet.csv" in command:
            first, second = (row["branch"] for row in read_table(self.dir / "sheet.csv"))
            self.write("sheet.csv", f"branch,answer\n{first},approve\n{second},decline\n")
        if "letters.csv" in command:
            self.assertEqual([row["status"] for row in read_table(self.dir / "letters.csv")], ["ok"] * 4)


class SpendingLess(Reader):
    page = "docs/spending-less.md"

    def setUp(self):
        super().setUp()
        header, *lines = (EXAMPLES / "labelled.csv").read_text().splitlines(keepends=True)
        self.write("all.csv", header + "".join(lines) * 30)

    def after(self, command, outcome):
        if "--pack" in command:
            self.assertEqual(outcome.json["warnings"], [])
        if "--batch" in command:
            self.assertEqual(self.provider.sizes, [12])
        if "--agree" in command:
            self.assertIn("accepted", (self.dir / "labels.csv").read_text())
            score = self.mkfan("score", outcome.json["run"], "--gold", "gold", "--field", "team").json
            self.assertEqual(score["correct"], 720)


class Watching(Reader):
    page = "docs/watching.md"

    def answer(self, call):
        return "This looks like a billing question." if "Charged twice" in call.user else super().answer(call)


class ExampleMachines(Project):
    def test_the_commands_in_their_comments_run_in_a_checkout(self):
        shutil.copytree(EXAMPLES, self.dir / "machines/examples")
        self.env.update(MKLANG_CONFIG=str(self.dir / "config/runtime.yaml"), OPENAI_API_KEY=KEY)
        shell, run = Shell(self), ""
        for machine in sorted(EXAMPLES.glob("*.mkl")):
            for text in re.findall(r"(?m)^# +(mkfan .*)", machine.read_text()):
                command = manual.Command(machine.name, text.replace("RUN", run))
                run = shell.run(command, exits=3 if "--hitl" in text else 0).json["run"]
        self.assertTrue(run)


class Sentences(Project):
    def test_the_commands_in_them_work_on_a_finished_run(self):
        """The rest are only names of commands and flags, which test_manual_text.py looks up."""
        shell = Shell(self)
        commands = {span: page.name for page in manual.pages() for span in page.code_spans
                    if re.match(r"mkfan (\w+ RUN\b|rm --)", span)}
        self.assertTrue(commands)
        for text, page in commands.items():
            self.mkfan("run", "triage.mkl", "--input", "tickets=tickets.csv", "--run-id", "RUN")
            shell.run(manual.Command(page, re.sub("FILE|PATH", "rows.csv", text.replace("OTHER", "RUN"))))


class NotRun(harness.TestCase):
    def setUp(self):
        super().setUp()
        blocks = [block for page in manual.pages() for block in page.blocks]
        self.commands = [command for block in blocks for command in block.commands if not is_run(command)]

    def test_each_exemption_is_needed(self):
        for start in NOT_RUN:
            self.assertTrue(any(re.match(start, command.code) for command in self.commands), start)

    def test_none_hides_a_command_of_mkfan(self):
        for command in self.commands:
            self.assertNotRegex(command.code, r"[;&|(] *mkfan ", command.place)

    def test_the_files_that_they_name_exist(self):
        for command in self.commands:
            for path in re.findall(r"(?<![\w/])(?:deploy|scripts|bench|tests)/[\w./-]+", command.code):
                self.assertTrue((harness.SOURCE_DIR / path).exists(), f"{command.place}: {path}")

    def test_the_programs_that_they_build_are_targets(self):
        targets = (harness.SOURCE_DIR / "tests/CMakeLists.txt").read_text()
        for command in self.commands:
            if program := re.match(r"build/\w+/tests/(\w+)", command.code):
                self.assertIn(f"add_executable({program[1]} ", targets, command.place)

    def test_scripts_have_the_flags(self):
        for command in self.commands:
            if script := re.match(r"scripts/\S+", command.code):
                usage = self.spawn(harness.SOURCE_DIR / script[0], "--help").wait().out
                for flag in re.findall(r"--[\w-]+", command.code):
                    self.assertIn(flag, usage, command.place)


def load_tests(loader, tests, pattern):
    """Adds a test for each page that has a command to run."""
    readers = {reader.page: reader for reader in Reader.__subclasses__()}
    for page in manual.pages():
        reader = readers.pop(page.name, Reader)
        if any(is_run(command) for block in page.blocks for command in block.commands):
            name = re.sub(r"\W", "_", page.path.stem.lower())
            tests.addTests(loader.loadTestsFromTestCase(
                type(name, (reader,), {"page": page.name, "test_its_commands": Reader.follow})))
    assert not readers, f"there is no page {list(readers)}"
    return tests
