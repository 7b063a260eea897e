"""One tool on one task, in a folder of its own, against a provider of its own."""
import json
import os
import sys
import urllib.request
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from compare import jobs
from compare.books import Books
from compare.model import Fault
from compare.task import ROWS_FILE, Result, Task
from compare.tools import Tool
from process import Cost, Failure, Process

BENCH = Path(__file__).resolve().parents[1]
OFFLINE = {"TELEMETRY_ENABLED": "false", "CURATOR_VIEWER": "false", "LITELLM_LOCAL_MODEL_COST_MAP": "True",
           "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1",
           "OPENAI_AGENTS_DISABLE_TRACING": "1", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Setup:
    latency: float = 0
    provider_python: Path = Path(sys.executable)
    provider_flags: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """What became of the rows. Only `wrong` and `missing` come with no error."""
    right: int
    failed: int
    wrong: int
    missing: int


@dataclass(frozen=True)
class Outcome:
    rows: list[jobs.Row]
    result: Result | None  # None if the tool stopped with an error.
    books: Books
    cost: Cost

    @property
    def verdict(self) -> Verdict:
        if self.result is None:
            return Verdict(0, len(self.rows), 0, 0)
        failed = set(self.result.failed)
        given = [(self.result.answers.get(row.reference), row.answer) for row in self.rows
                 if row.reference not in failed]
        right = sum(answer == truth for answer, truth in given)
        missing = sum(not answer for answer, _ in given)
        return Verdict(right, len(self.rows) - len(given), len(given) - right - missing, missing)

    @property
    def has_right_total(self) -> bool:
        return self.result is not None and self.result.total == jobs.total_of(row.answer for row in self.rows)


def attempt(setup: Setup, folder: Path, tool: Tool, task: Task, fault: Fault = Fault.NONE,
            kill_at: int | None = None) -> Outcome:
    """With `kill_at`, the tool is killed once it has bought that many rows, and is then started again."""
    rows = (jobs.tickets if task.job == "label" else jobs.reports)(task.rows)
    (folder / ROWS_FILE).write_text(json.dumps([{"id": row.reference, "text": row.text} for row in rows]))
    # No key, proxy or cache of the user's reaches a child.
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "PYTHONPATH": str(BENCH),
           **OFFLINE, **setup.env}
    with ExitStack() as running:
        def spawn(name: str, argv: list[object]) -> Process:
            process = Process(argv, folder, env, folder / name)
            running.callback(process.stop)
            return process

        provider = spawn("provider", [setup.provider_python, "-B", "-m", "compare.provider", "--fault", fault,
                                      "--latency", setup.latency, "--window", task.window, *setup.provider_flags])
        port = provider.announced(r"port (\d+)\.")
        url = f"http://127.0.0.1:{port}/v1"
        env.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="compare")
        command = tool.prepare(task, folder, url)
        if kill_at is not None:
            _kill_at(spawn("killed", command), url, kill_at)
        process = spawn("tool", command)
        with suppress(Failure):  # The tool's error is an outcome.
            process.finish()
        books = _books_at(url)
    return Outcome(rows, tool.result(task, folder, process.out), books, process.stop())


def _kill_at(process: Process, url: str, rows: int) -> None:
    process.until(lambda: _books_at(url).rows >= rows)
    process.stop()


def _books_at(url: str) -> Books:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/books") as reply:
        return Books(**json.load(reply))
