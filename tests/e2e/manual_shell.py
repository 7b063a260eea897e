"""A reader's shell, into which a test types the manual's commands.

The commands run as they are printed, but for the addresses in them, which become free ports on loopback. A server goes
on in the background, as it would in another terminal.
"""
import re
import shutil
import signal

import harness
from scripted_provider import Reply, ScriptedProvider

# The whole PATH, so that a new `sudo` or `pip` in a page fails its test and changes nothing on this computer.
PROGRAMS = ("awk", "cat", "cp", "curl", "duckdb", "echo", "env", "head", "jq", "ls", "mkdir", "openssl", "pdftotext",
            "rm", "sed", "seq", "sleep", "tail", "wc")

SERVE = r"(\w+=\S+ )*mkfan serve\b"
WORKER = r"(\w+=\S+ )*mkfan worker\b"
NATS = r"nats-server\b"


def as_pattern(shown):
    """`…` stands for the rest of a line, or alone for any lines. Times and the host's name may differ."""
    lines = []
    for line in _steady(shown).splitlines():
        is_gap = line.strip(" │") == "…"
        lines.append(r"(.*\n)*?" if is_gap else ".*".join(map(re.escape, line.split("…"))) + r"\n")
    return "".join(lines)


def _steady(text):
    text = re.sub(r"(?<=· )[\d.]+m?s\b( on \S+)?|(?<= in )[\d.]+m?s\b", "TIME", text)
    return re.sub(r"(?m) +$", "", text)


class Shell:
    """Keeps its folder and its exported variables from one command to the next."""

    def __init__(self, test):
        self._test, self._servers, self._addresses = test, [], {}
        self._state = test.new_folder("shell") / "variables"
        programs = test.new_folder("bin")
        for name, program in {"mkfan": harness.MKFAN, "nats-server": harness.NATS_SERVER,
                              **{name: name for name in PROGRAMS}}.items():
            if found := shutil.which(program, path=test.env["PATH"]):
                (programs / name).symlink_to(found)
        (test.home / ".curlrc").write_text("fail-with-body\n")
        self._variables = {"PATH": str(programs), "PWD": str(test.dir)}

    def run(self, command, exits=None):
        """Fails unless the command ends and prints as its page says. `exits` overrides the page."""
        try:
            code = self._on_loopback(command.code)
            if re.match(f"{SERVE}|{WORKER}|{NATS}", code):
                return self._start_server(code)
            return self._run_to_end(code, command.exits if exits is None else exits, command.prints)
        except AssertionError as failure:
            raise AssertionError(f"{command.place}: {command.code}\n{failure}") from None

    def stop_servers(self):
        """Each of mkfan's must leave with 0 at a signal."""
        for server in reversed(self._servers):
            server.signal(signal.SIGTERM)
            server.wait()

    def _spawn(self, script):
        return self._test.spawn(shutil.which("bash"), "-eo", "pipefail", "-c", script,
                                cwd=self._variables["PWD"], env=self._variables)

    def _run_to_end(self, code, exits, prints):
        as_on_a_terminal = "" if prints is None else 'exec 2>&1; mkfan() { command mkfan --format text "$@"; }\n'
        outcome = self._spawn(f"trap 'env -0 > {self._state}' EXIT\n{as_on_a_terminal}{code}").wait(exits)
        self._variables = dict(each.split("=", 1) for each in self._state.read_text().split("\0") if each)
        if prints is not None and not re.fullmatch(as_pattern(prints), _steady(outcome.out)):
            self._test.assertEqual(outcome.out, prints)
        return outcome

    def _start_server(self, code):
        if re.match(NATS, code):
            code = code.replace("/var/lib/nats", str(self._test.new_folder("jetstream")))
            server = self._spawn(f"exec {code} -a 127.0.0.1 -p -1")
            ready = server.wait_for_output(r"(?s)client connections on ([\d.:]+).*Server is ready")
            self._addresses[4222] = ready[1]
            return
        if re.match(SERVE, code):
            server = self._spawn(f"exec env {code} --listen 127.0.0.1:0")
            self._addresses.setdefault(8080, server.wait_for_output(r"http://(127\.0\.0\.1:\d+)\D")[1])
        else:
            server = self._spawn(f"exec env {code}")
            server.wait_for_output("has joined")
        self._servers.append(server)

    def _on_loopback(self, code):
        code = re.sub(r" --listen \S+", "", code)
        code = re.sub(r"\b(?:[a-z][\w.-]*|[\d.]{7,}):(\d{4})\b", lambda found: self._address(int(found[1])), code)
        self._test.assertNotRegex(code, r"://(?!127\.0\.0\.1:)", "a test reaches only loopback")
        return code

    def _address(self, port):
        """Of the server that usually has this port: the page's first, or else one that is started here."""
        if port not in self._addresses:
            self._test.assertIn(port, (4222, 4318, 8080), "no stand-in has this port")
            if port == 4222:
                self._addresses[port] = f"127.0.0.1:{self._test.cluster().port}"
            elif port == 4318:
                collector = ScriptedProvider(lambda call: Reply(200, {}))
                self._test.addCleanup(collector.close)
                self._addresses[port] = f"127.0.0.1:{collector.server_port}"
            else:
                self._start_server("mkfan serve")
        return self._addresses[port]
