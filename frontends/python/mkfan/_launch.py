"""Starting runs, and finding stored ones."""
from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mkfan._cancellation import awaitable
from mkfan._errors import InputError
from mkfan._inputs import Spool, tables_in
from mkfan._keywords import IdentityOptions, OutputOptions, ReportOptions, StoreOptions
from mkfan._options import RunOptions, among, flags, given, path_text, takes
from mkfan._process import Command
from mkfan._run import Run, conclude, follow, interruptible, store_flags

if TYPE_CHECKING:
    from typing_extensions import Unpack

Machine = str | os.PathLike[str]
Inputs = Mapping[str, object] | None


@takes(RunOptions)
def run(machine: Machine, inputs: Inputs = None, *, progress: bool | None = None, **options: Unpack[RunOptions]) -> Run:
    """Runs a machine, a .mkl file or a name, to its end. The keywords are the flags of `mkfan run`.

    Each of `inputs` is a pandas or Polars frame or series, a list, or a path. Bad input raises `InputError`, and
    a run that stops raises a `RunError` that holds it. Failed rows give a `FailedRowsWarning`.
    """
    known = given(options, RunOptions)
    with _prepared("run", machine, inputs, known, {**known, "trace": "none"}) as (command, run_of):
        return follow(command, run_of, progress)


@takes(RunOptions)
def submit(machine: Machine, inputs: Inputs = None, **options: Unpack[RunOptions]) -> Run:
    """Hands a run to the cluster at `nats`, and returns once that has stored it. `Run.wait` follows it."""
    known = given(options, RunOptions)
    if not known.get("nats") and not os.environ.get("MKFAN_NATS_URL"):
        raise InputError("submit needs a cluster; give `nats`, or use `run_async` to run here in the background")
    with _prepared("submit", machine, inputs, known, {**known, "state_dir": None}) as (command, run_of):
        return run_of(command.answer()["run"])


@takes(RunOptions)
def estimate(machine: Machine, inputs: Inputs = None, *, pilot: int | None = None, reply_tokens: int | None = None,
             progress: bool | None = None, **options: Unpack[RunOptions]) -> dict[str, Any]:
    """What `run` would take with the same arguments: `calls`, tokens, `cost_usd` and `seconds`, each `low` to `high`.

    It spends nothing, unless `pilot` asks it to run that many rows and measure them.
    """
    known = given(options, RunOptions)
    unused = dict.fromkeys(among(known, IdentityOptions, OutputOptions, ReportOptions))
    words = flags({"pilot": pilot, "reply_tokens": reply_tokens})
    with _prepared("estimate", machine, inputs, known, {**known, **unused}, words) as (command, _):
        def pilot_of(id: str) -> Run:
            return Run(id, among(known, StoreOptions), {})

        with interruptible(command, pilot_of), command.executed(progress) as printed:
            if command.has_broken and command.run_id:
                conclude(command, pilot_of(command.run_id))
            return dict(command.document(printed))


@takes(StoreOptions)
def open(id: str, inputs: Inputs = None, **store: Unpack[StoreOptions]) -> Run:
    """A stored run. With the frames that it was given as `inputs`, its tables have their index and types again."""
    found = Run(str(id), given(store, StoreOptions), tables_in({} if inputs is None else inputs))
    found.snapshot()
    return found


@takes(StoreOptions)
def runs(**store: Unpack[StoreOptions]) -> list[Run]:
    """The stored runs, the newest first."""
    known = given(store, StoreOptions)
    return [Run(each["run"], known, {}) for each in Command("runs", store_flags(known)).answer()]


run_async = awaitable(run)
submit_async = awaitable(submit)
estimate_async = awaitable(estimate)


@contextlib.contextmanager
def _prepared(name: str, machine: Machine, inputs: Inputs, known: Mapping[str, Any], sent: Mapping[str, Any],
              words: Sequence[str] = ()) -> Iterator[tuple[Command, Callable[[str], Run]]]:
    """Gives the command with the options `sent`, and what makes a `Run` of its id."""
    path, inputs = path_text(machine, "machine"), {} if inputs is None else inputs
    tables = tables_in(inputs)
    with Spool() as spool:
        words = [*words, *spool.option_flags(sent), *spool.input_flags(path, inputs, tables, known)]
        # The files go as soon as the run has their rows, since a process that is killed removes nothing.
        command = Command(name, words, path, names=spool.names, on_stored=spool.remove)
        yield command, lambda id: Run(id, known, tables)
