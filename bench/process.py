"""Child processes, and what each one costs."""
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 1800
LOG_TAIL = 2000


class Failure(Exception):
    """A scenario did not do its job, so it has no figures."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float  # User and system seconds, of all threads.
    peak_mb: float  # Resident. Linux counts what this script had at the fork, so about 20 is the least.


def best(costs: Iterable[Cost]) -> Cost:
    """Noise only adds time, so of repeated runs the least time counts, and the most memory."""
    runs = list(costs)
    return Cost(min(run.seconds for run in runs), min(run.cpu for run in runs), max(run.peak_mb for run in runs))


class Process:
    def __init__(self, argv: Sequence[object], cwd: Path, env: Mapping[str, str], logs: Path) -> None:
        self._argv = [str(each) for each in argv]
        self._out, self._err = logs.with_suffix(".out"), logs.with_suffix(".err")
        self._cost: Cost | None = None
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self._started = time.monotonic()
            self._child = subprocess.Popen(self._argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL,
                                           stdout=out, stderr=err)
        self._ending = os.pidfd_open(self._child.pid)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def out(self) -> str:
        return self._out.read_text(errors="replace")

    @property
    def err(self) -> str:
        return self._err.read_text(errors="replace")

    def peak_mb_so_far(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024

    def until(self, condition: Callable[[], object], pause: float = 0.02) -> None:
        """Waits for something that this process is to bring about."""
        while not condition():
            if self._ends_within(pause) and not condition():
                raise self._failure("ended too soon")
            if time.monotonic() - self._started > PATIENCE_SECONDS:
                raise self._failure("is stuck")

    def announced(self, pattern: str) -> str:
        """Waits for `pattern` in the output, and returns its group."""
        self.until(lambda: re.search(pattern, self.out + self.err))
        found: str = re.findall(pattern, self.out + self.err)[0]
        return found

    def finish(self) -> Cost:
        """Waits for it to succeed."""
        cost = self._reap()
        if self._child.returncode != 0:
            raise self._failure(f"exited with {self._child.returncode}")
        return cost

    def stop(self) -> Cost:
        """Kills it, if it still runs."""
        if self._cost is None:
            os.kill(self._child.pid, signal.SIGKILL)
        return self._reap()

    def _ends_within(self, seconds: float) -> bool:
        return bool(select.select([self._ending], [], [], seconds)[0])

    def _reap(self) -> Cost:
        if self._cost is None:
            if not self._ends_within(PATIENCE_SECONDS):
                raise self._failure("is stuck")
            _, status, usage = os.wait4(self._child.pid, 0)
            self._cost = Cost(time.monotonic() - self._started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
            self._child.returncode = os.waitstatus_to_exitcode(status)
            os.close(self._ending)
        return self._cost

    def _failure(self, what: str) -> Failure:
        return Failure(f"`{' '.join(self._argv)}` {what}:\n{self.out[:LOG_TAIL]}\n{self.err[-LOG_TAIL:]}")
