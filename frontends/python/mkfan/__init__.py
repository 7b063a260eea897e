"""Runs LLM state machines over frames, lists and files, through the `mkfan` program that this package holds.

    run = mkfan.run("triage.mkl", inputs={"tickets": frame}, budget="auto", max_cost=20)
    table = run.to_pandas()
"""
from typing import TYPE_CHECKING

from mkfan._binary import binary, copy_examples
from mkfan._errors import (
    Error,
    FailedRowsWarning,
    HaltError,
    InputError,
    Interrupted,
    RunError,
    RunWarning,
    SuspendedError,
)
from mkfan._launch import estimate, estimate_async, open, run, run_async, runs, submit, submit_async
from mkfan._options import ResumeOptions, RunOptions
from mkfan._run import Run

__all__ = [
    "Error",
    "FailedRowsWarning",
    "HaltError",
    "InputError",
    "Interrupted",
    "ResumeOptions",
    "Run",
    "RunError",
    "RunOptions",
    "RunWarning",
    "SuspendedError",
    "binary",
    "copy_examples",
    "estimate",
    "estimate_async",
    "open",
    "run",
    "run_async",
    "runs",
    "submit",
    "submit_async",
]

__version__: str

if not TYPE_CHECKING:  # A type checker would take any name for an attribute.

    def __getattr__(name):
        if name != "__version__":
            raise AttributeError(f"module 'mkfan' has no attribute {name!r}")
        from importlib.metadata import version  # It takes as long to import as all the rest.

        return version("mkfan")
