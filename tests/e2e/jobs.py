"""Machines for the tests of running, and a model that keeps accounts and can be made to stand still.

A prompt names its work as `DO:verb`. Stopping the model at a chosen call puts a run in a known place, where a
test can kill it without racing it.
"""
import json
import re
import sys
import threading
from collections import Counter

import harness
from harness import END
from scripted_provider import error

REJECTED = error(400, "this row is rejected")
NO_QUOTA = error(429, "no credit is left", type="insufficient_quota", code="insufficient_quota")


def then(state):
    return [{"when": "otherwise", "then": "ok", "to": state}]


def ask(verb, subject, output, gates=END, **fields):
    return {"prompt": f"DO:{verb} {subject}", "structure": "Text.", "output": output, "gates": gates, **fields}


def each(verb, gates=END, **fields):
    return ask(verb, "{{item.id}} {{item.text}}", "ids", gates, **{"over": "{{items}}", **fields})


def call_each(callee, inputs, gates=END):
    return {"over": "{{items}}", "call": callee, "input": inputs, "output": "ids", "gates": gates}


def machine(name, context=None, **states):
    return {"mklang": "0.4", "machine": name, "entry": next(iter(states)), "budget": 10,
            "context": context or {"items": []}, "states": states}


def send(subject, gates=END, **fields):
    return {"tool": "send", "input": {"text": subject}, "output": "sent", "gates": gates, **fields}


ASK_A_PERSON = [{"when": "otherwise", "escalate": True, "to": "finish", "ask": "Send it?"}]
MACHINES = [
    machine("map", map=each("id")),
    machine("count", map=each("id", then("total")), total=ask("count", "{{ids}}", "total")),
    machine("fold", map=each("pad", then("total")), total=ask("count", "{{ids}}", "total")),
    machine("two_steps", {"id": ""}, first=ask("id", "{{id}}", "draft", then("second")),
            second=ask("polish", "{{draft}}", "final")),
    machine("map_call", map=call_each("two_steps", {"id": "{{item.id}}"})),
    machine("nested", groups=call_each("count", {"items": "{{item}}"})),
    machine("deep", groups=call_each("map_call", {"items": "{{item}}"})),
    machine("vote", {"id": "i0000000"}, vote=ask("draw", "{{id}}", "votes", sample=5)),
    machine("notify", map=each("id", then("tell")), tell=send("{{ids}}")),
    machine("approve", map=each("id", ASK_A_PERSON), finish=ask("quote", "{{human.reply}}", "final")),
]

# Logs each use with its idempotency key, then waits for as long as the file `busy` exists.
SEND = """import json, os, sys, time
folder = sys.argv[1]
with open(folder + "/sent.jsonl", "a") as log:
    log.write(json.dumps({"key": os.environ.get("MKFAN_IDEMPOTENCY_KEY"), **json.load(sys.stdin)}) + "\\n")
while os.path.exists(folder + "/busy"):
    time.sleep(0.01)
print("sent")
"""


def polished(count):
    return [f"{row} polished" for row in harness.ids(count)]


class Model:
    def __init__(self):
        self.faults = {}  # The reply to a prompt that has this text and does not count.
        self.outage = None  # The reply to every prompt, once `outage_after` are paid.
        self.outage_after = 0
        self.paid = []  # (verb, ids, partial totals) of each answered call.
        self.requests = 0
        self.held = 0
        self._holds = lambda verb: False
        self._changed = threading.Condition()

    def __call__(self, call):
        if call.is_judge:
            return '{"choice": 1}'
        if call.is_probe:
            return self.outage or "{}"
        verb, rows = re.search(r"DO:(\w+)", call.user)[1], re.findall(r"i\d{7}", call.user)
        totals = [int(total) for total in re.findall(r"total=(\d+)", call.user)]
        with self._changed:
            self.requests += 1
            self.held += 1
            self._changed.wait_for(lambda: not self._holds(verb))
            self.held -= 1
            if self.outage and len(self.paid) >= self.outage_after:
                return self.outage
            for text, fault in self.faults.items():
                if text in call.user and verb != "count":
                    return fault
            self.paid.append((verb, tuple(rows), tuple(totals)))
            serial = len(self.paid)
        if verb == "count":
            return f"total={len(rows) + sum(totals)}"
        if verb == "quote":
            return re.search(r"said \w+|$", call.user)[0] or "nothing"
        return rows[0] + {"id": "", "pad": " filler" * 20, "draw": f" #{serial}", "polish": " polished"}[verb]

    def hold_after(self, count, verb=None):
        """Answers until `count` calls are paid, and keeps the rest waiting. With `verb`, only such calls."""
        with self._changed:
            self._holds = lambda asked: verb in (None, asked) and self.count(verb) >= count
            self._changed.notify_all()

    def wait_until_held(self, count=1):
        harness.wait_for(lambda: self.held >= count, f"{count} calls in flight")

    def release(self):
        with self._changed:
            self._holds = lambda verb: False
            self._changed.notify_all()
        harness.wait_for(lambda: self.held == 0, "the held calls to be answered")

    def count(self, verb=None):
        return len(self.paid) if verb is None else sum(paid[0] == verb for paid in self.paid)

    def bought_twice(self):
        return sum(times - 1 for (_, rows, _), times in Counter(self.paid).items() if rows)


class Job(harness.TestCase):
    """A project with the machines above, the tool `send`, and `model` as its provider."""

    def setUp(self):
        super().setUp()
        self.model = Model()
        self.provider = self.scripted_provider(self.model)
        self.addCleanup(self.model.release)
        self.bind()
        for document in MACHINES:
            self.write_machine(f"{document['machine']}.mkl", document)

    def bind(self, **traits):
        command = [sys.executable, "-I", "-S", str(self.write("send.py", SEND)), str(self.dir)]
        self.configure(self.provider.url, bindings={"tools": {"send": {"command": command, **traits}}},
                       prices={"m": {"input": 100, "output": 200}})  # A call costs $0.002.

    def sent(self):
        return self.read_rows("sent.jsonl") if (self.dir / "sent.jsonl").exists() else []

    def write_groups(self, groups, size):
        rows = [{"id": row, "text": "some text"} for row in harness.ids(groups * size)]
        self.write("groups.jsonl", "".join(json.dumps(rows[at:at + size]) + "\n" for at in range(0, len(rows), size)))
        return "--input", "items=groups.jsonl", "--budget", "auto"

    def status(self, run="job"):
        return self.mkfan("status", run).json

    def run_job(self, name, *flags, exits=0):
        return self.mkfan("run", f"{name}.mkl", "--run-id", "job", *flags, exits=exits)

    def start_held(self, name, *flags, after, verb=None, in_flight=4):
        """Starts the run `job`, and returns once `after` calls are paid and `in_flight` more are waiting."""
        self.model.hold_after(after, verb)
        process = self.start("run", f"{name}.mkl", "--run-id", "job", "--concurrency", in_flight, *flags)

        def stands_still():
            self.assertTrue(process.running, process.err)
            return self.model.held >= in_flight

        harness.wait_for(stands_still, "the run to stand still")
        return process

    def restart_workers(self):
        """A cluster's workers have copied the config. One node alone reads it at each command."""

    def use_cluster(self, workers=2, **options):
        """From here on, every command goes to a new cluster."""
        cluster = self.cluster(workers, **options)
        self.env["MKFAN_NATS_URL"] = cluster.url
        return cluster


class ClusterJob(Job):
    """Steers the run `job` from outside, as a cluster's client does."""

    def submit(self, name, *flags):
        self.mkfan("submit", f"{name}.mkl", "--run-id", "job", *flags)

    def result(self, exits=0):
        return self.mkfan("result", "job", "--wait", exits=exits).json

    def notes(self):
        return " ".join(self.status().get("notes", []))


class OnCluster:
    """Put before a `Job`, it runs the same tests on two workers."""

    def setUp(self):
        super().setUp()
        self.nodes = self.use_cluster(lease=60)

    def restart_workers(self):
        for worker in self.nodes.workers.values():
            worker.kill()
        self.nodes = self.use_cluster(lease=60)
