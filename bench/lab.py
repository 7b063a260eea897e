"""Where a scenario runs: a scratch project, its rows, and processes that end with it."""
import csv
import itertools
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from process import Cost, Failure, Process

BENCH = Path(__file__).resolve().parent
TEXT = "x" * 200


@dataclass(frozen=True)
class Setup:
    mkfan: Path
    fake_provider: Path
    programs: Path  # The folder with hot_paths and bare_client.
    peer_python: Path
    scale: float


def ids(count: int) -> Iterator[str]:
    return (f"i{index:07d}" for index in range(count))


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Lab:
    def __init__(self, setup: Setup, folder: Path) -> None:
        self.setup, self.folder, self.store = setup, folder, folder / "store"
        # No key, proxy or tracing setting of the user's reaches a child. Debian puts servers in sbin.
        self.env = {"PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": str(folder), "LANG": "C.UTF-8",
                    "MKFAN_STATE_DIR": str(self.store), "BENCH_KEY": "bench", "LANGSMITH_TRACING": "false",
                    "GOMEMLIMIT": "150MiB"}
        self._processes: list[Process] = []
        self._base_url = ""
        shutil.copytree(BENCH / "machines", folder, dirs_exist_ok=True)
        (folder / "config").mkdir()
        (folder / "logs").mkdir()

    def close(self) -> None:
        for process in reversed(self._processes):
            process.stop()

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.setup.scale))

    def spawn(self, *argv: object) -> Process:
        self._processes.append(Process(argv, self.folder, self.env, self.folder / "logs" / str(len(self._processes))))
        return self._processes[-1]

    def mkfan(self, *args: object) -> Process:
        return self.spawn(self.setup.mkfan, *args)

    def use_provider(self, base_url: str, **block: object) -> None:
        self._base_url = base_url
        provider: dict[str, object] = {
            "protocol": "openai_compat", "base_url": base_url, "api_key_env": "BENCH_KEY",
            "tiers": dict.fromkeys(["fast", "balanced", "reasoning"], "fake"), **block}
        config = {"active": "fake", "providers": {"fake": provider}}
        (self.folder / "config/runtime.yaml").write_text(json.dumps(config))

    def job(self, rows: int, machine: str = "map.mkl", suffix: str = "jsonl") -> list[object]:
        """Writes the rows, and returns the arguments of `run` or `submit` that map over them."""
        path = self.folder / f"items-{rows}.{suffix}"
        if not path.exists():
            header, line = ("id,text\n", "%s,%s\n") if suffix == "csv" else ("", '{"id": "%s", "text": "%s"}\n')
            with path.open("w") as file:
                file.write(header)
                file.writelines(line % (each, TEXT) for each in ids(rows))
                file.flush()
                os.fsync(file.fileno())  # Or the run that is timed would wait for this file to reach the disk.
        return [machine, "--input", f"items={path.name}", "--budget", "auto"]

    def run(self, rows: int, *flags: object, machine: str = "map.mkl", suffix: str = "jsonl") -> Cost:
        """One whole run, from a file of rows to a file of rows, which is then checked."""
        output = f"rows.{suffix}"
        job = self.job(rows, machine, suffix)
        cost = self.mkfan("run", *job, "--output", output, "--trace", "none", *flags).finish()
        self.check_rows(output, rows)
        return cost

    def peer(self, name: str, rows: int, concurrency: int) -> Cost:
        script = BENCH / f"peers/with_{name.lower()}.py"
        return self.spawn(self.setup.peer_python, "-B", script, self._base_url, rows, concurrency).finish()

    def bare_client(self, rows: int, concurrency: int) -> Cost:
        return self.spawn(self.setup.programs / "bare_client", self._base_url, rows, concurrency).finish()

    def check_rows(self, name: str, count: int) -> None:
        """Fails unless the file has each row's reply, in order. Removes the file."""
        path = self.folder / name
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file)
            for expected, found in itertools.zip_longest(ids(count), (row["output"] for row in rows)):
                if found != expected:
                    raise Failure(f"{name} has {found!r} in place of {expected!r}")
        path.unlink()
