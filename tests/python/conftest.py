"""Each test runs in a scratch project of tests/e2e/harness.py, with the checkout's package and the binary $MKFAN."""
import contextlib
import json
import os
import re
import sys
import tempfile
import threading
from unittest import mock

import harness
import pytest
from scripted_provider import error

PRICES = {"m": {"input": 1000, "output": 2000}}  # Two cents a call.


class Project(harness.TestCase):
    def echo(self, refused="rotten"):
        """A provider that gives back what is in ECHO[...], and refuses the prompts that have `refused`."""
        def answer(call):
            if refused and refused in call.user:
                return error(400, "no such thing")
            return re.sub(r"</?data[^>]*>", "", re.search(r"(?s)ECHO\[(.*)\]", call.user)[1]).strip()

        return self.scripted_provider(answer, prices=PRICES)

    def held(self):
        """A provider that answers no call until its `release` is set."""
        release = threading.Event()
        self.addCleanup(release.set)
        provider = self.scripted_provider(lambda call: release.wait() and "an answer")
        provider.release = release
        return provider

    def answers(self, *outputs):
        """Gives `outputs[N]` as JSON for the item N, which is a number or has one as its id."""
        self.machine("ECHO[{{item.id}}]", parse="json")
        return self.scripted_provider(lambda call: json.dumps(outputs[int(re.search(r"(?m)^(\d+)$", call.user)[1])]))

    def machine(self, prompt="ECHO[{{item.id}}]", **state):
        self.write_machine("map.mkl", {**harness.map_machine(prompt=prompt, **state), "budget": 1000})

    def python(self, script):
        return self.spawn(sys.executable, "-B", "-c", script)

    def engines(self):
        """The ids of the live `mkfan` processes in this project's folder."""
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if os.path.samefile(f"/proc/{pid}/cwd", self.dir) and harness.MKFAN.samefile(f"/proc/{pid}/exe"):
                    found.append(int(pid))
        return found


@pytest.fixture
def project(monkeypatch):
    made = Project()
    made.setUp()
    made.temporary = made.new_folder("temporary")
    made.env.update(MKFAN_BINARY=str(harness.MKFAN), PYTHONPATH=str(harness.SOURCE_DIR / "frontends/python"),
                    TMPDIR=str(made.temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(made.temporary))
    monkeypatch.chdir(made.dir)
    made.machine()
    with mock.patch.dict(os.environ, made.env, clear=True):
        yield made
    made.doCleanups()
