#!/usr/bin/env python3
"""Runs one long job on a cluster that is being broken at random, and checks every row of its result.

Three NATS servers and the workers each get a host of their own: a network namespace, joined to the others by a
bridge. Until the run ends, workers, its supervisor and servers are killed, frozen or cut off. Each worker's host has
a fake provider, which keeps its own books. It bills hidden tokens, cuts some replies short, and has outages. The run
has a cap, which is raised each time that it is reached, and those books must stay within one call of it.

The script first moves into namespaces of its own, so it changes nothing in the computer's network, and all that it
started ends with it. It needs iproute2, and root or unprivileged user namespaces.
"""
import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build/release"
SERVERS = 3
PROVIDER = "http://127.0.0.1:8000"
READ_STATS = f"import urllib.request as web; print(web.urlopen('{PROVIDER}/stats').read().decode())"
TIERS = ("fast", "balanced", "reasoning")
# The input is far more than the prompt, so a call costs all that it reserves and a cap has no room to spare.
TOKENS_IN, TOKENS_OUT = 2000, 99
CALL_TOKENS = TOKENS_IN + TOKENS_OUT
CONFIG = {"active": "fake", "providers": {"fake": {
    "protocol": "openai_compat", "base_url": f"{PROVIDER}/v1",
    "tiers": dict.fromkeys(TIERS, "m"), "params": dict.fromkeys(TIERS, {"max_tokens": TOKENS_OUT + 1})}}}
MACHINE = {"machine": "echo", "entry": "map", "budget": 1, "context": {"items": []}, "states": {"map": {
    "over": "{{items}}", "prompt": "ECHO[{{item}}]", "structure": "The row.", "output": "rows",
    "gates": [{"when": "otherwise", "then": "ok", "to": "END"}]}}}


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


def isolate() -> None:
    """Starts this script again as process 1 of new namespaces, with a bridge for each side of a partition."""
    if os.getpid() != 1 or "MKFAN_CHAOS_INSIDE" not in os.environ:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvpe("unshare", ["unshare", *as_root, "--net", "--mount", "--pid", "--kill-child", "--mount-proc",
                               sys.executable, *sys.argv],
                   {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "MKFAN_CHAOS_INSIDE": "1"})
    subprocess.run(["mount", "-t", "tmpfs", "chaos", "/run"], check=True)  # Where `ip netns` keeps its names.
    for bridge in ("mainland", "island"):
        ip(f"link add {bridge} up type bridge")
    ip("address add 10.0.0.254/24 dev mainland")


@dataclass
class Host:
    name: str
    address: str
    folder: Path
    command: list[str] = field(default_factory=list)
    process: subprocess.Popen[bytes] = field(init=False)

    def plug_in(self) -> None:
        ip(f"netns add {self.name}")
        ip(f"link add {self.name} up master mainland type veth peer name eth0 netns {self.name}")
        for command in (f"address add {self.address}/24 dev eth0", "link set eth0 up", "link set lo up"):
            ip(f"-netns {self.name} {command}")

    def move_to(self, bridge: str) -> None:
        ip(f"link set {self.name} master {bridge}")

    def inside(self, *command: str) -> list[str]:
        return ["ip", "netns", "exec", self.name, *command]

    def spawn(self, *command: str) -> subprocess.Popen[bytes]:
        with open(self.folder / f"{self.name}.log", "ab") as log:
            return subprocess.Popen(self.inside(*command), cwd=self.folder, stdout=log, stderr=log,
                                    start_new_session=True)

    def start(self) -> None:
        self.process = self.spawn(*self.command)


class Cluster:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.servers = [Host(f"nats{n}", f"10.0.0.{n + 1}", folder) for n in range(SERVERS)]
        self.workers = [Host(f"worker{n}", f"10.0.0.{n + 11}", folder) for n in range(options.workers)]
        self.flags = ["--nats", ",".join(f"nats://{host.address}:4222" for host in self.servers), "--replicas", "3"]

    def start(self) -> None:
        options = self.options
        (self.folder / "runtime.yaml").write_text(json.dumps(CONFIG))
        routes = ",".join(f"nats://{host.address}:6222" for host in self.servers)
        for host in self.servers:
            host.command = [options.nats_server, "-js", "-n", host.name, "-sd", host.name, "--cluster_name", "chaos",
                            "--cluster", f"nats://{host.address}:6222", "--routes", routes]
        for host in self.workers:
            host.command = [str(options.mkfan), "worker", *self.flags, "--name", host.name, "--config", "runtime.yaml",
                            "--slots", str(options.slots), "--lease", str(options.lease)]
        for host in self.servers + self.workers:
            host.plug_in()
        for host in self.workers:
            host.spawn(str(options.provider), "--port", "8000", "--latency-ms", str(options.latency_ms),
                       "--jitter-ms", str(options.latency_ms), "--tokens-in", str(TOKENS_IN),
                       "--tokens-out", str(TOKENS_OUT), "--cut-every", str(options.cut_every),
                       "--up-ms", str(4000 * options.outage), "--down-ms", str(1000 * options.outage))
        for host in self.servers + self.workers:
            host.start()

    def ask(self, *command: str) -> Any:
        """What a command prints. It is repeated while NATS has no leader."""
        while True:
            ran = subprocess.run([self.options.mkfan, *command, *self.flags], cwd=self.folder, capture_output=True)
            if "unavailable" not in (said := (ran.stdout + ran.stderr).decode()) or ran.returncode == 0:
                break
            time.sleep(1)
        if ran.returncode != 0:
            raise RuntimeError(f"mkfan {command[0]} exited with {ran.returncode}: {said[-2000:]}")
        return json.loads(ran.stdout)

    def supervisor(self) -> Host | None:
        names = [worker["name"] for worker in self.ask("workers") if worker["runs"]]
        return next((host for host in self.workers if host.name in names), None)

    def books(self) -> Counter[str]:
        """The sum of the providers' counters. A call is billed whether or not anyone waited for the reply."""
        total: Counter[str] = Counter()
        for host in self.workers:
            total.update(json.loads(subprocess.check_output(host.inside(sys.executable, "-c", READ_STATS))))
        return total


class Cap:
    """The run's cap in tokens, which rises by two fifths of the job at a time."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.step = self.tokens = cluster.options.rows * CALL_TOKENS * 2 // 5
        self.readings: list[dict[str, int]] = []

    def check(self, status: Any) -> None:
        """Holds the providers' books against the cap, and against what the stopped run says that it may have cost."""
        billed = self.cluster.books()["served"] * CALL_TOKENS
        usage, unconfirmed = sum(status["usage"].values()), status.get("unconfirmed", {}).get("tokens", 0)
        self.readings.append({"cap": self.tokens, "billed": billed, "usage": usage, "unconfirmed": unconfirmed})
        print(f"{time.strftime('%T')} the run has stopped: {self.readings[-1]}", file=sys.stderr)
        if billed >= self.tokens + CALL_TOKENS or not usage <= billed <= usage + unconfirmed:
            raise RuntimeError("the providers' books are out of bounds")

    def lift(self) -> None:
        self.tokens += self.step
        command = [self.cluster.options.mkfan, "resume", "chaos", "--max-tokens", str(self.tokens), *self.cluster.flags]
        with open(self.cluster.folder / "resume.log", "ab") as log:
            follower = subprocess.Popen(command, cwd=self.cluster.folder, stdout=subprocess.DEVNULL, stderr=log)
        while follower.poll() is None and self.cluster.ask("status", "chaos")["status"] != "running":
            time.sleep(0.2)
        follower.kill()
        follower.wait()


def kill(hosts: list[Host], seconds: float) -> None:
    for host in hosts:
        host.process.kill()
        host.process.wait()
    time.sleep(seconds)
    for host in hosts:
        host.start()


def freeze(hosts: list[Host], seconds: float) -> None:
    for host in hosts:
        host.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    for host in hosts:
        host.process.send_signal(signal.SIGCONT)


def cut_off(hosts: list[Host], seconds: float) -> None:
    """They still reach each other. Packets to the rest vanish, and nobody is told."""
    for host in hosts:
        host.move_to("island")
    time.sleep(seconds)
    for host in hosts:
        host.move_to("mainland")


def torment(cluster: Cluster, cap: Cap, dice: random.Random) -> tuple[Counter[str], Any]:
    """Deals faults from a shuffled deck until the run ends. Returns how many of each, and the run's last status."""
    victims: dict[str, Callable[[], list[Host]]] = {
        "a worker": lambda: [dice.choice(cluster.workers)],
        "the supervisor": lambda: [cluster.supervisor() or dice.choice(cluster.workers)],
        "a server": lambda: [dice.choice(cluster.servers)]}
    deck = [(fault, whom) for fault in (kill, freeze, cut_off) for whom in victims]
    victims["a server and the supervisor"] = lambda: victims["a server"]() + victims["the supervisor"]()
    victims["every worker"] = lambda: cluster.workers
    deck += [(cut_off, "a server and the supervisor"), (kill, "every worker")]
    dealt: Counter[str] = Counter()
    while True:
        for fault, whom in dice.sample(deck, len(deck)):
            time.sleep(dice.uniform(1, 2) * cluster.options.lease)
            for host in cluster.servers + cluster.workers:
                if host.process.poll() is not None:
                    raise RuntimeError(f"{host.name} ended by itself, with code {host.process.returncode}")
            if (status := cluster.ask("status", "chaos"))["status"] != "running":
                cap.check(status)
                if status.get("error") != "cost-exhausted":
                    return dealt, status
                cap.lift()
            hosts, seconds = victims[whom](), dice.uniform(0.5, 3) * cluster.options.lease
            print(f"{time.strftime('%T')} {status['branches']['ok']:>7} rows: {fault.__name__} {whom} "
                  f"({', '.join(host.name for host in hosts)}) for {seconds:.1f} s", file=sys.stderr)
            fault(hosts, seconds)
            dealt[f"{fault.__name__} {whom}"] += 1
            dealt["workers hit"] += sum(host in cluster.workers for host in hosts)


def run(options: argparse.Namespace, folder: Path) -> bool:
    rows = [f"row{index}" for index in range(options.rows)]
    (folder / "rows.txt").write_text("\n".join(rows))
    (folder / "echo.mkl").write_text(json.dumps(MACHINE))
    cluster = Cluster(options, folder)
    cluster.start()
    cap = Cap(cluster)
    cluster.ask("submit", "echo.mkl", "--input", "items=rows.txt", "--budget", "auto", "--run-id", "chaos",
                "--trace", "none", "--max-tokens", str(cap.tokens))
    started = time.monotonic()
    faults, status = torment(cluster, cap, random.Random(options.seed))
    exact = cluster.ask("result", "chaos", "--trace", "none")["result"] == rows
    books = cluster.books()
    bought_twice, bound = books["echoed"] - len(rows), 2 * options.slots * faults.pop("workers hit", 0)
    print(json.dumps({"seed": options.seed, "rows": len(rows), "status": status["status"], "exact": exact,
                      "bought_twice": bought_twice, "bound": bound, "seconds": round(time.monotonic() - started),
                      "cut_replies": books["cut"], "refused_in_outages": books["failed"] + books["rejected_429"],
                      "tokens": cap.readings, "faults": dict(sorted(faults.items()))}, indent=2))
    return bool(exact and bought_twice <= bound)


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for flag, default, meaning in (("--rows", 100_000, "rows in the job"),
                                   ("--workers", 4, "workers, up to 200"),
                                   ("--slots", 32, "slots of each worker"),
                                   ("--lease", 3, "seconds of a worker's lease, which also times the faults"),
                                   ("--latency-ms", 100, "a call takes between this and twice as long"),
                                   ("--cut-every", 50, "one reply in so many is billed and cut short; 0 for none"),
                                   ("--outage", 5, "seconds for which the providers fail, a fifth of the time"),
                                   ("--deadline", 900, "seconds after which the test has failed"),
                                   ("--seed", random.randrange(10**6), "picks the faults, but not their timing")):
        parser.add_argument(flag, type=int, default=default, metavar="N", help=f"{meaning} (%(default)s)")
    parser.add_argument("--mkfan", type=path, default=BUILD / "mkfan")
    parser.add_argument("--provider", type=path, default=BUILD / "tests/fake_provider")
    parser.add_argument("--nats-server", default="nats-server", help="a name on the PATH, or an absolute path")
    options = parser.parse_args()
    for program in (options.mkfan, options.provider):
        if not program.is_file():
            parser.error(f"{program} is missing: ./dev test builds it")
    return options


def give_up(_number: int, _frame: object) -> None:
    raise RuntimeError("the run did not end before --deadline")


def main() -> int:
    options = parse_options()
    isolate()
    folder = Path(tempfile.mkdtemp(prefix="mkfan-chaos-"))
    print(f"seed {options.seed}; logs and stores stay in {folder}", file=sys.stderr)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(options.deadline)
    try:
        return 0 if run(options, folder) else 1
    except RuntimeError as failure:
        print(f"chaos: {failure}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
