"""`mkfan console` in a pseudo-terminal, with a scripted model."""
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import threading

import harness
from harness import CALL_TOKENS, END

PROMPT = r"\n> "
UP, CTRL_A, CTRL_C, CTRL_D = "\x1b[A", "\x01", "\x03", "\x04"


def machine(name, budget=5, **states):
    return {"machine": name, "entry": next(iter(states)), "budget": budget, "context": {"who": "", "items": []},
            "states": states}


def says(prompt, gates=END, **fields):
    return {"prompt": prompt, "structure": "Text.", "output": "text", "gates": gates, **fields}


def to(state):
    return [{"when": "otherwise", "then": "ok", "to": state}]


def runs(name, **order):
    """What the agent's model says to run a machine, and then to reply."""
    return "run", json.dumps({"machine": name, **order}), "reply", "That is all."


GREET = machine("greet", hello=says("Greet {{who}}"))


class Console:
    def __init__(self, test, *flags):
        self.keyboard, screen = pty.openpty()
        termios.tcsetwinsize(self.keyboard, (40, 160))
        # setsid makes it the controlling terminal, so that Ctrl-C is a signal.
        self.popen = subprocess.Popen(["setsid", "--ctty", harness.MKFAN, "console", *map(str, flags)], cwd=test.dir,
                                      env={**test.env, "TERM": "xterm", "NO_COLOR": "1"},
                                      stdin=screen, stdout=screen, stderr=screen)
        os.close(screen)
        test.addCleanup(os.close, self.keyboard)
        test.addCleanup(self.popen.wait)
        test.addCleanup(self.popen.kill)
        self.unread = b""
        self.expect(PROMPT)

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def expect(self, pattern):
        """Returns what was shown up to the end of the pattern."""
        while not (match := re.search(pattern.encode(), self.unread)):
            try:
                assert select.select([self.keyboard], [], [], harness.PATIENCE_SECONDS)[0]
                self.unread += os.read(self.keyboard, 65536)
            except (AssertionError, OSError):
                raise AssertionError(f"no {pattern!r} in {self.unread.decode()!r}") from None
        shown, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return shown.decode()

    def enter(self, line, until=PROMPT):
        self.type(line + "\n")
        return self.expect(until)

    def leave(self):
        self.type(CTRL_D)
        return self.popen.wait(harness.PATIENCE_SECONDS)


class ConsoleCase(harness.TestCase):
    def script(self, *replies, other=lambda call: "a reply", **config):
        """The agent's calls get `replies` in order, and those of any other machine `other(call)`."""
        left = list(replies)
        self.agent_calls, self.other_calls = [], []

        def answer(call):
            is_agent = "console of mkfan" in call.system
            (self.agent_calls if is_agent else self.other_calls).append(call)
            return left.pop(0) if is_agent else other(call)

        self.scripted_provider(answer, **config)

    def files(self):
        return sorted(str(path.relative_to(self.dir)) for path in self.dir.rglob("*") if path.is_file())

    @property
    def findings(self):
        """What the agent was last shown."""
        return self.agent_calls[-1].user


class Talking(ConsoleCase):
    def test_a_line_is_edited_and_a_reply_cannot_steer_the_terminal(self):
        self.script("reply", "Ciao\x1b[2J", "reply", "Again")
        console = Console(self)
        self.assertIn(r"Ciao\u001b[2J", console.enter(f"café{CTRL_A}un "))
        self.assertIn("\nun café\n", self.findings)
        console.type("dropped")
        console.expect("dropped")
        console.type(CTRL_C)
        console.expect(PROMPT)
        console.enter(f"{UP} \\", until=r"\.\.\. ")
        console.enter("per favore")
        self.assertIn("\nun café \nper favore\n", self.findings)
        self.assertEqual(console.leave(), 0)

    def test_continue_brings_back_the_latest_conversation(self):
        self.script("reply", "Noted.", "reply", "Blue.", "reply", "No idea.")
        self.assert_says(self.mkfan("console", "--continue", exits=2), "no earlier conversation")
        self.assertIn("Noted.\n", self.mkfan("console", stdin="I like blue\n").out)
        console = Console(self, "--continue")
        self.assertRegex(console.expect(PROMPT), r"I like blue\s+Noted")
        console.enter("What do I like?")
        self.assertIn("I like blue", self.findings)
        console.enter("/new")
        console.enter("What do I like?")
        self.assertNotIn("I like blue", self.findings)
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.state_dir.glob("conversations/*/*")}, {0o600})
        self.assert_key_is_nowhere()

    def test_its_output_may_go_to_a_pipe_while_the_user_types(self):
        self.script("reply", "Noted.")
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        before = termios.tcgetattr(terminal)
        os.write(keyboard, f"Hello\n{CTRL_D}".encode())
        shown = subprocess.check_output([harness.MKFAN, "console"], cwd=self.dir, env=self.env, stdin=terminal,
                                        timeout=harness.PATIENCE_SECONDS)
        self.assertIn(b"Noted.", shown)
        self.assertEqual(termios.tcgetattr(terminal), before)

    def test_a_missing_key_is_found_before_the_prompt(self):
        self.script()
        self.assert_says(self.mkfan("console", env={"TEST_KEY": ""}, exits=2), "TEST_KEY")

    def test_a_failed_turn_leaves_the_console_open(self):
        self.script("run", "not JSON", "reply", "Still here.")
        console = Console(self)
        self.assertIn("No answer: state-error: parse-json", console.enter("Run it"))
        self.assertIn("/help lists", console.enter("/sav"))
        self.assertIn("Still here.", console.enter("Hello"))

    def test_another_agent_has_the_same_tools_and_no_more(self):
        self.script(tools={"mail": {"backend": "stub"}})
        self.write_machine("greet.mkl", GREET)
        self.write_machine("agents/mine.mkl", machine(
            "mine", act={"tool": "run_machine", "input": {"machine": "{{message}}"}, "output": "ran",
                         "gates": to("send")},
            send={"tool": "send_reply", "input": {"body": "{{ran}}"}, "output": "sent", "gates": END}))
        console = Console(self, "--agent", "agents/mine.mkl")
        self.assertIn("hello → END", console.enter("greet", until=r"'send_reply' has an effect(?s:.*)\[y/N"))
        self.assertIn("did not allow", console.enter("n"))


class Working(ConsoleCase):
    def test_it_finds_a_machine_and_reads_only_the_workspace(self):
        self.script("machines", "describe", "greet", "files", ".", "read", "notes.txt", "read", ".env",
                    "describe", "../home/secret.mkl", "reply", "Found.")
        self.write_machine("greet.mkl", GREET)
        self.write("notes.txt", "buy milk" + " " * 20_000 + "hush")
        self.write(".env", "SECRET=hush\n")
        (self.home / "secret.mkl").write_text("machine: [hush")
        self.assertIn('read_file "notes.txt"', Console(self).enter("Look around"))
        for phrase in "std_map_reduce", "Greet {{who}}", '"name": "notes.txt"', "buy milk", "dotfiles", "'..'":
            self.assertIn(phrase, self.findings)
        self.assertNotIn("hush", self.findings)

    def test_a_draft_is_mended_and_run_and_is_written_only_by_save(self):
        source = json.dumps(GREET)
        self.script("draft", source.replace("END", "EDN"), f"```yaml\n{source}\n```",
                    *runs("greet", inputs={"who": "Ada"}))
        console = Console(self)
        shown = console.enter("Greet Ada")
        self.assertRegex(shown, r"(?s)unknown state 'EDN'.*'greet' is the draft.*hello → END.*done · 15 tokens")
        self.assertIn("Ada", self.other_calls[0].user)
        self.assertIn('"result": "a reply"', self.findings)
        self.assertEqual((console.leave(), self.files()), (0, ["config/runtime.yaml"]))

        console = Console(self, "--continue")
        self.assertIn("Greet Ada", console.expect(PROMPT))
        self.assertIn(source, console.enter("/draft"))
        saved = self.write("machines/greet.mkl", "mine")
        console.enter("/save", until=r"Replace it\?\s+\[y/N\] ")
        console.enter("")
        self.assertEqual(saved.read_text(), "mine")
        console.enter("/save", until=r"\[y/N\] ")
        console.enter("y")
        self.assertEqual(saved.read_text(), source + "\n")

    def test_a_drafts_name_cannot_choose_where_it_is_saved(self):
        self.script("draft", json.dumps({**GREET, "machine": "../out"}), "reply", "Drafted.")
        console = Console(self)
        console.enter("Draft it")
        self.assertIn("Give a path", console.enter("/save"))
        self.assertEqual(self.files(), ["config/runtime.yaml"])

    def test_states_show_live_and_ctrl_c_stops_the_run_but_not_the_console(self):
        release = threading.Event()
        self.addCleanup(release.set)
        self.script(*runs("slow", input_files={"items": "items.jsonl"})[:2], *["reply"] * 9,
                    other=lambda call: "Warm" in call.user and "warm" or release.wait() and "row")
        self.write_items(30)
        self.write_machine("slow.mkl", machine("slow", warm=says("Warm up", to("each")),
                                               each=says("{{item.id}}", over="{{items}}")))
        console = Console(self, "--concurrency", 2)
        console.enter("Run slow", until=r"warm → each(?s:.*)0/30")
        harness.wait_for(lambda: len(self.other_calls) == 3, "two rows in flight")
        console.type(CTRL_C)
        harness.wait_for(lambda: "stopping" in self.mkfan("runs").out, "the stop")
        release.set()
        run = re.search(r"mkfan resume ([\w-]+)", console.expect(PROMPT))[1]
        self.assertEqual((len(self.other_calls), console.leave()), (3, 0))
        self.assertEqual(self.mkfan("resume", run).json["result"], ["row"] * 30)
        self.assertEqual(len(self.other_calls), 31)


class Asking(ConsoleCase):
    CONSENT = r"has an effect(?s:.*)\[y/N.*\] "

    def mailer(self, *replies):
        """The machine `mail` sends each item, by a command that leaves a line in `sent`."""
        send = [sys.executable, "-c", "import sys; open(sys.argv[1], 'a').write('mail\\n')", str(self.home / "sent")]
        self.script(*replies, bindings={"tools": {"send_reply": {"command": send}}})
        self.write_machine("mail.mkl", machine("mail", send={
            "over": "{{items}}", "tool": "send_reply", "input": {"to": "{{item}}"}, "output": "sent", "gates": END}))
        (self.home / "sent").touch()

    @property
    def sent(self):
        return len((self.home / "sent").read_text().splitlines())

    def test_before_each_effect(self):
        self.mailer(*runs("mail", inputs={"items": list("abcde")}), *runs("mail", inputs={"items": ["f"]}))
        console = Console(self)
        self.assertRegex(console.enter("Mail them", until=self.CONSENT), r'\{"to": "[a-e]"\}')
        self.assertEqual(self.sent, 0)
        console.enter("y", until=self.CONSENT)
        console.enter("no", until=self.CONSENT)
        self.assertIn("4 ok, 1 failed", console.enter("a"))
        self.assertEqual(self.sent, 4)
        console.enter("One more", until=self.CONSENT)
        console.type(CTRL_C)
        console.expect(PROMPT)
        self.assertEqual(self.sent, 4)

    def test_a_yes_that_was_typed_ahead_allows_nothing(self):
        self.mailer(*runs("mail", inputs={"items": ["a"]}))
        console = Console(self)
        console.enter("Mail them\ny", until=self.CONSENT)
        self.assertIn("did not allow", console.enter(""))
        self.assertEqual(self.sent, 0)

    def test_no_machine_may_write_a_file_whatever_the_config_allows(self):
        self.script(*runs("note"), tools={"fs": {"write": True}})
        self.write_machine("note.mkl", machine("note", keep={
            "tool": "write_file", "input": {"path": "a.txt", "content": "a"}, "output": "kept", "gates": END}))
        self.assertIn("the console writes no file", Console(self).enter("Keep a note"))
        self.assertNotIn("a.txt", self.files())
        self.mkfan("run", "note")
        self.assertIn("a.txt", self.files())

    def test_at_an_escalation(self):
        self.script(*runs("approval", inputs={"amount": 250}))
        self.write("approval.mkl", (harness.SOURCE_DIR / "machines/examples/approval.mkl").read_text())
        console = Console(self)
        self.assertIn("Refund this claim?", console.enter("Refund 250", until="answer> "))
        shown = console.enter("approve")
        self.assertRegex(shown, r"(?s)record → grant.*grant → END")
        self.assertNotIn("assess →", shown)

    def test_when_the_steps_run_out(self):
        self.script(*runs("loop"))
        again = [{"when": "never", "hook": "always_false", "then": "ok", "to": "END"}, *to("again")]
        self.write_machine("loop.mkl", machine("loop", 3, again=says("Again", again)))
        console = Console(self)
        console.enter("Loop", until=r"out of steps before 'again'. Allow 3 more\?\s+\[y/N\] ")
        console.enter("y", until=r"\[y/N\] ")
        self.assertIn("suspended: budget-exhausted", console.enter("n"))
        self.assertEqual(len(self.other_calls), 6)

    def test_when_the_tokens_or_the_dollars_run_out(self):
        self.write_machine("each.mkl", machine("each", each=says("{{item}}", over="{{items}}")))
        for flag, cap, used in ("--max-tokens", 5 * CALL_TOKENS, "75 tokens"), ("--max-cost", 5, r"\$5\.00"):
            self.script(*runs("each", inputs={"items": list("abcdefgh")}), prices={"m": {"input": 1e5, "output": 0}})
            console = Console(self, flag, cap)
            console.enter("Go", until=rf"'each' has used {used}(?s:.*)\[y/N\] ")
            self.assertEqual(len(self.other_calls), 5)
            self.assertIn("done · 8 ok", console.enter("y"))
            self.assertEqual(len(self.other_calls), 8)

    def test_sigterm_at_a_question_ends_the_console(self):
        self.mailer(*runs("mail", inputs={"items": ["a"]}))
        console = Console(self)
        console.enter("Mail them", until=self.CONSENT)
        console.popen.send_signal(signal.SIGTERM)
        self.assertEqual((console.popen.wait(harness.PATIENCE_SECONDS), self.sent), (0, 0))
