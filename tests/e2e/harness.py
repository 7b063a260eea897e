"""What the end-to-end tests stand on: a scratch project, providers on loopback, and real processes.

    class Fanout(harness.TestCase):
        def test_keeps_the_order(self):
            provider = self.fake_provider("--jitter-ms", 5)
            self.write_machine("map.mkl", harness.map_machine())
            ran = self.mkfan("run", "map.mkl", *self.write_items(100))
            self.assertEqual(ran.json["result"], harness.ids(100))
            self.assertEqual(provider.stat("requests"), 100)

ctest runs each test_*.py with $MKFAN and $FAKE_PROVIDER naming the binaries. $NATS_SERVER names another server
than the one on the PATH. Wait for a condition with `wait_for`, never for a time: its deadline only ends a test that
has already failed.
"""
import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from scripted_provider import ScriptedProvider

SOURCE_DIR = Path(__file__).resolve().parents[2]
MKFAN = Path(os.environ.get("MKFAN", SOURCE_DIR / "build/release/mkfan")).resolve()
FAKE_PROVIDER = Path(os.environ.get("FAKE_PROVIDER", MKFAN.parent / "tests/fake_provider")).resolve()
NATS_SERVER = os.environ.get("NATS_SERVER", "nats-server")
KEY = "sk-test-0123456789abcdef"
CALL_TOKENS = 15  # What both providers bill for a reply: 10 in and 5 out.
PATIENCE_SECONDS = 120
END = [{"when": "otherwise", "then": "ok", "to": "END"}]


def wait_for(condition, what):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return found


def http_get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE_SECONDS) as reply:
        return reply.read().decode()


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def ids(count):
    return [f"i{index:07d}" for index in range(count)]


def map_machine(**state):
    """A machine that gives the id of each of `items`. `state` adds to or replaces the fields of its state `map`."""
    fields = {"over": "{{items}}", "prompt": "ECHO[{{item.id}}] {{item.text}}", "structure": "An id.",
              "output": "ids", "gates": END, **state}
    return {"machine": "map", "entry": "map", "budget": 10, "context": {"items": []}, "states": {"map": fields}}


@dataclass
class Outcome:
    code: int  # Minus the signal's number, for a process that was killed.
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


class Process:
    """A child whose output can be read while it runs."""

    def __init__(self, argv, cwd, env, logs, stdin):
        self.argv = [str(each) for each in argv]
        self._out, self._err = logs / "out", logs / "err"
        (logs / "in").write_bytes(stdin if isinstance(stdin, bytes) else stdin.encode())
        with open(logs / "in", "rb") as source, open(self._out, "wb") as out, open(self._err, "wb") as err:
            self.popen = subprocess.Popen(self.argv, cwd=cwd, env=env, stdin=source, stdout=out, stderr=err)

    @property
    def out(self):
        return self._out.read_bytes().decode(errors="replace")

    @property
    def err(self):
        return self._err.read_bytes().decode(errors="replace")

    @property
    def running(self):
        return self.popen.poll() is None

    def signal(self, number):
        self.popen.send_signal(number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.popen.wait()

    def wait_for_output(self, pattern):
        """Returns the first match on stdout or stderr. Fails at once if the process ends without one."""
        def search():
            was_running = self.running
            match = re.search(pattern, self.out + self.err)
            if not match and not was_running:
                raise AssertionError(f"{self.argv} ended without printing {pattern!r}:\n{self.err[-2000:]}")
            return match

        return wait_for(search, f"{pattern!r} from {self.argv}")

    def wait(self, exits=0):
        """Waits for the end, and fails unless the exit code is `exits`. None accepts any."""
        outcome = Outcome(self.popen.wait(PATIENCE_SECONDS), self.out, self.err)
        if exits not in (None, outcome.code):
            raise AssertionError(f"{self.argv} exited with {outcome.code}, not {exits}:\n"
                                 f"{outcome.out[:2000]}\n{outcome.err[-2000:]}")
        return outcome


class FakeProvider:
    """tests/support/fake_provider, whose --help lists its rules and faults."""

    def __init__(self, test, flags):
        self.process = test.spawn(FAKE_PROVIDER, *flags)
        self.port = int(self.process.wait_for_output(r"^(\d+)\n")[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def stat(self, name):
        """requests, served, distinct, duplicates, rejected_429, failed, in_flight, peak_concurrent, ..."""
        return json.loads(http_get(f"{self.url}/stats"))[name]

    def wait_for(self, name, count):
        wait_for(lambda: self.stat(name) >= count, f"{name} to reach {count}")


class Cluster:
    """A nats-server with JetStream, and workers. `flags` point a command at it."""

    def __init__(self, test, server_flags):
        self._test, self._server_flags, self._store = test, server_flags, test.new_folder("jetstream")
        self.port = -1  # The server picks a free one.
        self.workers = {}
        self.start_server()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.flags = ("--nats", self.url)

    def start_server(self):
        """Also starts it again after `server.kill()`, with the same port and store."""
        self.server = self._test.spawn(NATS_SERVER, "-a", "127.0.0.1", "-p", self.port, "-sd", self._store,
                                       *self._server_flags)
        self.port = int(self.server.wait_for_output(r"(?s)client connections on [\d.]+:(\d+).*Server is ready")[1])

    def mkfan(self, *args, exits=0):
        return self._test.mkfan(*args, *self.flags, exits=exits)

    def say(self, commands, until=b"PONG"):
        """Speaks NATS's protocol as another client, which stays connected until the test ends."""
        server = self._test.enterContext(socket.create_connection(("127.0.0.1", self.port)))
        server.sendall(b'CONNECT {"verbose": false}\r\n' + commands + b"PING\r\n")
        with server.makefile("rb") as replies:
            self._test.assertTrue(any(line.startswith(until) for line in replies))

    def ask_jetstream(self, operation, request):
        body = json.dumps(request)
        self.say(f"SUB reply 1\r\nPUB $JS.API.{operation} reply {len(body)}\r\n{body}\r\n".encode(), until=b"MSG")

    def publish(self, subject, *messages):
        self.say(b"".join(b"PUB %s %d\r\n%s\r\n" % (subject.encode(), len(each), each) for each in messages))

    def roster(self):
        """What `mkfan workers` says, by name."""
        return {worker["name"]: worker for worker in self.mkfan("workers").json}

    def add_workers(self, count, *flags, slots=16, lease=3):
        """Starts w0, w1, ... as on other machines: each has a copy of the config, and none of the user's files."""
        names = [f"w{len(self.workers) + index}" for index in range(count)]
        for name in names:
            node = self._test.new_folder(name)
            if (self._test.dir / "config").exists():
                shutil.copytree(self._test.dir / "config", node / "config")
            self.workers[name] = self._test.start(
                "worker", *self.flags, "--name", name, "--slots", slots, "--lease", lease, *flags,
                cwd=node, env={"HOME": str(node), "MKFAN_STATE_DIR": str(node / "state")})

        def joined():
            for name in names:
                self._test.assertTrue(self.workers[name].running, self.workers[name].err)
            return set(names) <= set(self.roster())

        wait_for(joined, f"{names} to join")
        return names

    def supervisor_of(self, run):
        return wait_for(lambda: next((name for name, worker in self.roster().items() if run in worker["runs"]), None),
                        f"a supervisor of {run}")


class ReplicatedCluster(Cluster):
    """Three servers that each keep a copy of every stream."""

    def __init__(self, test):
        self._test, self.workers, self.servers, self._monitors = test, {}, {}, {}
        ports = free_ports(9)
        clients, routes, monitors = ports[:3], [f"nats://127.0.0.1:{port}" for port in ports[3:6]], ports[6:]
        for name, client, route, monitor in zip("abc", clients, routes, monitors):
            self._monitors[name] = f"http://127.0.0.1:{monitor}"
            self.servers[name] = test.spawn(
                NATS_SERVER, "-js", "-n", name, "-a", "127.0.0.1", "-p", client, "-m", monitor, "--cluster", route,
                "--cluster_name", "test", "--routes", ",".join(routes), "-sd", test.new_folder("jetstream"))
        for server in self.servers.values():
            server.wait_for_output("(?i)JetStream cluster (new )?metadata leader")
        self.url = ",".join(f"nats://127.0.0.1:{port}" for port in clients)
        self.flags = ("--nats", self.url, "--replicas", 3)

    def leader_of(self, run):
        """The name of the server that leads the run's journal."""
        def leader():
            accounts = json.loads(http_get(f"{self._monitors['a']}/jsz?streams=true")).get("account_details", [])
            streams = [stream for account in accounts for stream in account.get("stream_detail", [])]
            return next((stream["cluster"].get("leader") for stream in streams
                         if re.search(f"(?i)(journal|run).*{run}$", stream["name"])), None)

        return wait_for(leader, f"a leader of {run}")


class TestCase(unittest.TestCase):
    """Each test gets an empty project in `dir`, with its own `home` and `state_dir`. Its processes end with it."""

    maxDiff = None

    def setUp(self):
        self._root = Path(tempfile.mkdtemp(prefix="mkfan-e2e-")).resolve()
        self.addCleanup(shutil.rmtree, self._root, ignore_errors=True)
        self.dir, self.home, self.state_dir = self._root / "project", self._root / "home", self._root / "state"
        self.dir.mkdir()
        self.home.mkdir()
        # Debian puts nats-server in sbin.
        self.env = {"PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": str(self.home), "LANG": "C.UTF-8",
                    "MKFAN_STATE_DIR": str(self.state_dir), "TEST_KEY": KEY,
                    "LSAN_OPTIONS": f"suppressions={SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0",
                    "TSAN_OPTIONS": f"suppressions={SOURCE_DIR}/tests/support/races.supp:log_path={self._root}/race"}
        self.addCleanup(self._assert_no_race)

    def _assert_no_race(self):
        """By ThreadSanitizer's logs, because a process that is killed has no exit code to tell of one."""
        for log in self._root.glob("race.*"):
            self.fail(log.read_text(errors="replace"))

    def new_folder(self, label):
        """An empty folder outside the project."""
        return Path(tempfile.mkdtemp(prefix=f"{label}-", dir=self._root))

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_machine(self, name, machine):
        return self.write(name, json.dumps(machine, indent=1, ensure_ascii=False))

    def write_items(self, count, text="some text"):
        """Writes rows of {id, text}. Returns the flags that pass them as `items`, with the steps to map them."""
        self.write("items.jsonl", "".join(json.dumps({"id": each, "text": text}) + "\n" for each in ids(count)))
        return "--input", "items=items.jsonl", "--budget", "auto"

    def read_rows(self, name):
        with open(self.dir / name, encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def configure(self, url, protocol="openai_compat", bindings=None, tools=None, **block):
        """Makes the server at `url` the active provider `test`, with the model `m`. `block` adds fields to it."""
        provider = {"protocol": protocol, "base_url": url if protocol == "anthropic" else f"{url}/v1",
                    "api_key_env": "TEST_KEY", "tiers": dict.fromkeys(("fast", "balanced", "reasoning"), "m"), **block}
        config = {"active": "test", "providers": {"test": provider}, "bindings": bindings, "tools": tools}
        self.write("config/runtime.yaml", json.dumps(config, indent=1, ensure_ascii=False))

    def fake_provider(self, *flags, **config):
        """Starts the fast provider and configures it, with `config` as for `configure`."""
        provider = FakeProvider(self, flags)
        self.configure(provider.url, **config)
        return provider

    def scripted_provider(self, answer, **config):
        """The same for a provider that answers with a Python function: see scripted_provider.py."""
        provider = ScriptedProvider(answer)
        self.addCleanup(provider.close)
        self.configure(provider.url, **config)
        return provider

    def cluster(self, workers=0, server_flags=("-js",), **worker_options):
        """Configure the provider first: workers copy the config when they start."""
        cluster = Cluster(self, server_flags)
        if workers:
            cluster.add_workers(workers, **worker_options)
        return cluster

    def spawn(self, *argv, cwd=None, env=None, stdin=b""):
        """Starts any program in the background. `env` adds to the test's environment."""
        process = Process(argv, cwd or self.dir, {**self.env, **(env or {})}, self.new_folder("logs"), stdin)
        self.addCleanup(process.kill)
        return process

    def start(self, *args, **options):
        return self.spawn(MKFAN, *args, **options)

    def mkfan(self, *args, exits=0, **options):
        """Runs mkfan to its end, and fails unless it exits with `exits`. Its stdout is a file, so it prints JSON."""
        return self.start(*args, **options).wait(exits)

    def assert_says(self, outcome, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, outcome.text)

    def assert_key_is_nowhere(self):
        """In no file of the project, no store, and nothing that a process has printed."""
        for path in self._root.rglob("*"):
            if path.is_file():
                self.assertFalse(KEY.encode() in path.read_bytes(), f"the key is in {path}")
