"""What the package raises, and what it warns of."""
from __future__ import annotations

import inspect
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mkfan._run import Run


class Error(Exception):
    """The base of mkfan's errors. By itself, a store or a file that failed."""


class InputError(Error, ValueError):
    """Bad usage or input. Nothing was spent."""

    def __init__(self, message: str, findings: Sequence[Mapping[str, Any]] = ()) -> None:
        super().__init__(message)
        self.findings = findings
        """The program's diagnostics, if it was the one that refused: `code`, `message`, `hint`, `path`, `line`."""


class _HoldsRun(BaseException):
    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message, run)  # Both, for pickle.
        self.run = run

    def __str__(self) -> str:
        return str(self.args[0])


class RunError(_HoldsRun, Error):
    """A run did not come to a good end. `run` has all that it paid for."""


class HaltError(RunError):
    """The run halted: at a cap, at a provider's error, or because it was cancelled."""


class SuspendedError(RunError):
    """The run was paused, or waits for a person."""


class Interrupted(_HoldsRun, KeyboardInterrupt):
    """The `KeyboardInterrupt` of a call that had started a run."""


class RunWarning(UserWarning):
    """Something that you should know of a run or its input."""


class FailedRowsWarning(_HoldsRun, RunWarning):
    """The run is done, and some of its rows failed."""


def warn(warning: RunWarning) -> None:
    """Warns at the line that called the package."""
    level, frame = 1, inspect.currentframe()
    # The frames of contextlib lie between those of the package's context managers.
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in (__package__, "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


def printable(text: str) -> str:
    """A message may quote a row or a model, whose escape sequences must not reach a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
