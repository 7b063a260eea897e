"""`mkfan serve` and a worker's monitor, as their clients meet them, and runs to give them."""
import http.client
import json
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

import harness
from scripted_provider import error

PROMTOOL = shutil.which("promtool") or harness.SOURCE_DIR / "build/promtool"
TOKEN = "a-token-of-enough-length"
QUESTION = {"machine": "ask", "entry": "draft", "budget": 5, "result": "final", "states": {
    "draft": {"prompt": "ECHO[draft]", "structure": "Text.", "output": "draft",
              "gates": [{"when": "otherwise", "escalate": True, "to": "finish", "ask": "Send it?"}]},
    "finish": {"prompt": "ECHO[{{human.reply}}]", "structure": "Text.", "output": "final", "gates": harness.END}}}


def submission(run, count, text="text", **fields):
    items = [{"id": each, "text": text} for each in harness.ids(count)]
    return {"source": json.dumps(harness.map_machine()), "values": {"items": items}, "run_id": run, "budget": "auto",
            **fields}


class Model:
    """Gives each item's id. It fails those in `failing`, and holds the calls for `held` until `release`."""

    def __init__(self, test):
        self.failing, self.held, self._released = set(), set(), threading.Event()
        self.release = self._released.set
        self.calls = test.scripted_provider(self._answer).calls
        test.addCleanup(self.release)

    def _answer(self, call):
        name = re.search(r"i\d{7}", call.user)[0]
        if name in self.held:
            self._released.wait()
        return error(400, "no such thing") if name in self.failing else name


@dataclass
class Answer:
    status: int
    headers: object
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def finding(self):
        return self.json["diagnostics"][0]


class Site:
    def __init__(self, test, process, token=None):
        self._test, self.process = test, process
        self.url = process.wait_for_output(r"(http://127\.0\.0\.1:\d+)[\"/]")[1]
        self.port = urlsplit(self.url).port
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def ask(self, method, path, body=None, headers=None, expect=None):
        """Fails unless the status is `expect`. A `body` that is not bytes is sent as JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=harness.PATIENCE_SECONDS)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        try:
            connection.request(method, path, content,
                               {"Content-Type": "application/json", **self.headers, **(headers or {})})
            reply = connection.getresponse()
            answer = Answer(reply.status, reply.headers, reply.read())
        finally:
            connection.close()
        if expect is not None:
            self._test.assertEqual(answer.status, expect, f"{method} {path}: {answer.body[:1000]}")
        return answer

    def get(self, path, expect=200, headers=None):
        return self.ask("GET", path, None, headers, expect)

    def post(self, path, body=None, expect=202, headers=None):
        return self.ask("POST", path, body, headers, expect)

    def wait_for_run(self, run, **fields):
        """Returns the first snapshot that has these fields."""
        def snapshot():
            found = self.get(f"/api/runs/{run}", expect=None).json
            return found if fields.items() <= found.items() else None

        return harness.wait_for(snapshot, f"run {run} to have {fields}")

    def metrics(self):
        """Each sample, by its name and labels."""
        lines = self.get("/metrics").text.splitlines()
        return {name: float(number) for name, number in (line.split(" ") for line in lines if line[0] != "#")}

    def wait_for_metric(self, name, number):
        harness.wait_for(lambda: self.metrics()[name] == number, f"{name} to be {number}")

    def assert_metrics_are_well_formed(self):
        checked = subprocess.run([PROMTOOL, "check", "metrics"], input=self.get("/metrics").text, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self._test.assertEqual((checked.returncode, checked.stdout.strip()), (0, ""))


def serve(test, *flags, token=None):
    process = test.start("serve", "--listen", "127.0.0.1:0", *flags, env={"MKFAN_SERVE_TOKEN": token or ""})
    return Site(test, process, token)
