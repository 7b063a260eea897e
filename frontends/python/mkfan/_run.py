"""A stored run."""
from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from mkfan._cancellation import awaitable
from mkfan._errors import (
    Error,
    FailedRowsWarning,
    HaltError,
    InputError,
    Interrupted,
    RunError,
    RunWarning,
    SuspendedError,
    printable,
    warn,
)
from mkfan._inputs import Spool
from mkfan._keywords import SHAPES, LimitOptions, OutputOptions, StoreOptions
from mkfan._options import ResumeOptions, among, flags, given, path_text, takes
from mkfan._process import Command
from mkfan._rows import Row, Rows
from mkfan._table import ListTable, Table

if TYPE_CHECKING:
    import pandas
    import polars
    from typing_extensions import Unpack

RowStatus = Literal["ok", "failed", "waiting", "pending"]
Statuses = RowStatus | Sequence[RowStatus] | None
Path = str | os.PathLike[str]


class Run:
    """A run in its store, as `mkfan.run`, `submit` and `open` give it. Each property asks the store."""

    def __init__(self, id: str, options: Mapping[str, Any], tables: Mapping[str, Table]) -> None:
        self.id = id
        self._store = store_flags(options)
        self._tables = tables
        self._layout: dict[str, Any] = {}
        self._result: tuple[object, Any] = (None, None)
        self._remember(options)

    def __repr__(self) -> str:
        try:
            now = self.snapshot()
        except Error:
            return f"<Run {self.id}>"
        parts = [f"{now['status']} ({now['error']})" if now["error"] else now["status"]]
        parts += [f"{count:,} {kind}" for kind, count in now["branches"].items() if count and kind != "total"]
        parts.append(f"{now['usage']['input_tokens'] + now['usage']['output_tokens']:,} tokens")
        parts += [f"${now['cost_usd']:,.4f}"] if "cost_usd" in now else []
        return printable(f"<Run {self.id} of {now['machine']}: {', '.join(parts)}>")

    @property
    def status(self) -> Literal["running", "done", "halt", "suspended"]:
        return self._field("status")  # type: ignore[no-any-return]

    @property
    def error(self) -> str | None:
        """Why it halted or is suspended."""
        return self._field("error")  # type: ignore[no-any-return]

    @property
    def cost(self) -> float | None:
        """The bill in dollars, or None if a model has no price."""
        return self._field("cost_usd")  # type: ignore[no-any-return]

    @property
    def usage(self) -> dict[str, int]:
        """The tokens that were billed: `input_tokens` and `output_tokens`."""
        return dict(self._field("usage"))

    @property
    def branches(self) -> dict[str, int]:
        """How many rows there are in `total`, and how many are `ok`, `failed` and `pending`."""
        return dict(self._field("branches"))

    @property
    def failures(self) -> int:
        """Failed branches, at any depth."""
        return int(self._field("failures"))

    @property
    def warnings(self) -> list[str]:
        return list(self._field("warnings"))

    @property
    def result(self) -> Any:
        """The machine's result. A run that is still running has none to give."""
        if (now := self.snapshot()) != self._result[0]:
            self._result = now, self.report(trace="none")["result"]
        return self._result[1]

    def snapshot(self) -> dict[str, Any]:
        """All that `mkfan status` prints."""
        return self._ask("status")

    def report(self, *, trace: Literal["full", "none"] | None = None) -> dict[str, Any]:
        """All that `mkfan result` prints. It has the trace only if that was asked for, here or of the run."""
        return self._ask("result", flags({"trace": trace or self._layout.get("trace", "none")}))

    def trace(self, branch: str | None = None) -> dict[str, Any]:
        """The top machine's steps, or one branch, such as "classify/7", with its prompts and replies."""
        return self._ask("trace", [], *([] if branch is None else [str(branch)]))

    def trace_failed(self, *, limit: int | None = None) -> list[dict[str, Any]]:
        """The failed branches, grouped by cause."""
        return list(self._ask("trace", ["--failed", *flags({"limit": limit})])["groups"])

    def score(self, gold: str, *, field: str | None = None, state: str | None = None) -> dict[str, Any]:
        """Compares the answers with the input's column `gold`."""
        return self._ask("score", flags({"gold": gold, "field": field, "state": state}))

    def iter_rows(self, *, status: Statuses = None, output_state: str | Sequence[str] | None = None,
                  explode: str | None = None) -> Iterator[Row]:
        """As `rows`, one at a time."""
        with self._exported(status, self._layout_with(output_state, explode)) as read:
            yield from read()

    def rows(self, *, status: Statuses = None, output_state: str | Sequence[str] | None = None,
             explode: str | None = None) -> list[Row]:
        """The rows as they stand, each with `index`, `status`, `item`, `output`, `error`, `tokens` and `models`."""
        return list(self.iter_rows(status=status, output_state=output_state, explode=explode))

    def to_pandas(self, *, status: Statuses = None, output_state: str | Sequence[str] | None = None,
                  explode: str | None = None) -> pandas.DataFrame:
        """The input's index and columns, then the outputs, `status` and `error`."""
        from mkfan._pandas import to_pandas

        return to_pandas(self._columns(status, self._layout_with(output_state, explode)))

    def to_polars(self, *, status: Statuses = None, output_state: str | Sequence[str] | None = None,
                  explode: str | None = None) -> polars.DataFrame:
        """The input's columns, then the outputs, `status` and `error`."""
        from mkfan._polars import to_polars

        return to_polars(self._columns(status, self._layout_with(output_state, explode)))

    def write(self, output: Path, *, status: Statuses = None, output_state: str | Sequence[str] | None = None,
              explode: str | None = None, raw_cells: bool | None = None) -> int:
        """Writes the rows as they stand, as .jsonl, .csv, .xlsx or .parquet, and says how many."""
        layout = {**self._layout_with(output_state, explode), "output": output, "raw_cells": raw_cells}
        return int(self._ask("rows", flags(layout) + _status_flags(status))["rows"])

    def review(self, *, output: Path | None = None, answers: Path | None = None, force: bool = False) -> dict[str, Any]:
        """Writes the questions of the waiting rows to the sheet `output`, or takes those of the sheet `answers`."""
        words = flags({"output": output, "answers": answers and path_text(answers, "answers")})
        report = self._ask("review", words + ["--force"] * bool(force))
        if report.get("refused"):
            warn(RunWarning(f"run {self.id} refused {report['refused']:,} answers; `refusals` says why"))
        return report

    @takes(ResumeOptions)
    def resume(self, *, machine: Path | None = None, force: bool = False, progress: bool | None = None,
               **options: Unpack[ResumeOptions]) -> Run:
        """Goes on after any stop, and pays only for what is left. An option that is left out keeps its value."""
        return self._go_on("resume", [], machine, force, progress, given(options, ResumeOptions))

    @takes(ResumeOptions)
    def retry(self, *, only: str | None = None, machine: Path | None = None, force: bool = False,
              progress: bool | None = None, **options: Unpack[ResumeOptions]) -> Run:
        """Redoes the failed rows, or those whose error has the text `only`, and whatever depends on them."""
        return self._go_on("retry", flags({"only": only}), machine, force, progress, given(options, ResumeOptions))

    def wait(self, *, progress: bool | None = None) -> Run:
        """Follows a run that a cluster or another process drives to its end, and raises or warns as `run` does."""
        return follow(Command("result", ["--wait", "--trace=none", *self._store], self.id), lambda _: self, progress)

    resume_async = awaitable(resume)
    retry_async = awaitable(retry)
    wait_async = awaitable(wait)

    def pause(self) -> None:
        """Suspends a live run, and returns when its calls in flight have landed."""
        self._ask("pause", ["--wait"])

    def cancel(self) -> None:
        """Halts the run, keeping what it has paid for, and returns when its calls in flight have landed."""
        self._ask("cancel", ["--wait"])

    @takes(LimitOptions)
    def tune(self, **limits: Unpack[LimitOptions]) -> None:
        """Changes a live run's limits."""
        self._ask("tune", flags(given(limits, LimitOptions)))

    def remove(self, *, force: bool = False) -> None:
        """Deletes the run from its store; with `force`, even a live one."""
        self._ask("rm", ["--force"] * bool(force))

    def _ask(self, name: str, words: Sequence[str] = (), *positionals: str) -> dict[str, Any]:
        answer: dict[str, Any] = Command(name, [*words, *self._store], self.id, *positionals).answer()
        return answer

    def _field(self, name: str) -> Any:
        return self.snapshot().get(name)

    def _remember(self, options: Mapping[str, Any]) -> None:
        self._layout.update({name: options[name] for name in ("output_state", "explode", "trace") if name in options})

    def _go_on(self, name: str, words: list[str], machine: Path | None, force: bool, progress: bool | None,
               options: Mapping[str, Any]) -> Run:
        words += ["--force"] * bool(force) + flags({"machine": machine and path_text(machine, "machine")})
        with Spool() as spool:
            words += spool.option_flags({**options, "trace": "none"})

            def going_on(_: str) -> Run:
                self._remember(options)
                return self

            return follow(Command(name, words + self._store, self.id, names=spool.names), going_on, progress)

    def _layout_with(self, output_state: str | Sequence[str] | None, explode: str | None) -> dict[str, Any]:
        asked = given({"output_state": output_state, "explode": explode}, OutputOptions)
        return {**among(self._layout, OutputOptions), **asked}

    @contextlib.contextmanager
    def _exported(self, status: Statuses, layout: Mapping[str, Any]) -> Iterator[Callable[[], Iterator[Row]]]:
        with Spool() as spool:
            path = spool.path("the table", ".jsonl")
            words = flags({**layout, "output": path}) + _status_flags(status) + self._store
            try:
                Command("rows", words, self.id, names=spool.names).answer()
            except InputError as refusal:
                if layout or not any(each["code"] == "no-fan-out" for each in refusal.findings):
                    raise
                raise InputError(f"run {self.id} has no `over` or `sample` state, and so no rows; see its `result`",
                                 refusal.findings) from None
            yield functools.partial(_read_lines, path)

    def _columns(self, status: Statuses, layout: Mapping[str, Any]) -> Rows:
        named = layout.get("output_state") or []
        states = dict.fromkeys([named] if isinstance(named, str) else named)
        states.update(dict.fromkeys([layout["explode"]] if layout.get("explode") else []))
        with self._exported(status, layout) as read:
            rows = Rows(read, self._tables, list(states) if len(states) > 1 else [])
        if status and not rows.places and self._tables and len(self._field("rows_read") or ()) > 1:
            with self._exported(None, layout) as read:  # Only a row can tell which input has the columns.
                rows.table = Rows(lambda: itertools.islice(read(), 1), self._tables, []).table
        elif self._tables and rows.table is None and not self._has_only_lists_beside_a_file():
            warn(RunWarning(f"these rows of run {self.id} are not those of {' or '.join(self._tables)}, so they have "
                            "their items as stored, and their places for an index"))
        return rows

    def _has_only_lists_beside_a_file(self) -> bool:
        """Then the rows may well be the file's, and no index or type of a frame is lost."""
        return (all(isinstance(table, ListTable) for table in self._tables.values())
                and len(self._field("rows_read") or ()) > len(self._tables))


def store_flags(options: Mapping[str, Any]) -> list[str]:
    """With absolute paths, so that a run is still found after a change of folder."""
    store = {"state_dir": os.environ.get("MKFAN_STATE_DIR") or None, **among(options, StoreOptions)}
    for name, content in store.items():
        if SHAPES[name] == "path" and content is not None:
            store[name] = os.path.abspath(path_text(content, name))
    return flags(store)


def _status_flags(status: Statuses) -> list[str]:
    if status is not None and not status:
        raise InputError("status names nothing; leave it out for all rows")
    statuses = [status] if isinstance(status, str) else status or []
    return [word for each in statuses for word in flags({"status": each})]


def _read_lines(path: str) -> Iterator[Row]:
    with open(path, encoding="utf-8", newline="\n") as lines:
        yield from map(json.JSONDecoder().decode, lines)


def follow(command: Command, run_of: Callable[[str], Run], progress: bool | None) -> Run:
    """Runs a command that sees a run to its end. Gives the run if it is done, and otherwise raises."""
    with interruptible(command, run_of), command.executed(progress):
        if command.run_id is None:
            raise Error(command.trouble())
        return conclude(command, run_of(command.run_id))


@contextlib.contextmanager
def interruptible(command: Command, run_of: Callable[[str], Run]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if command.run_id is None:
            raise
        message = f"run {command.run_id} keeps what it has paid for; `mkfan.open({command.run_id!r})` has it"
        raise Interrupted(message, run_of(command.run_id)).with_traceback(interrupt.__traceback__) from None


def conclude(command: Command, run: Run) -> Run:
    try:
        now = run.snapshot()
    except Error as cause:
        raise RunError(command.trouble() if command.has_broken else str(cause), run) from None
    for text in now["warnings"]:
        command.warn(text)
    if (command.has_broken and now["status"] != "halt") or now["status"] == "running":
        raise RunError(f"run {run.id}: {command.trouble()}", run)
    causes = "".join(f"\n  {group['count']:,} × {group['cause']}{_hint_of(group)}" for group in now["failure_groups"])
    if now["status"] != "done":
        kind, verb = (HaltError, "halted") if now["status"] == "halt" else (SuspendedError, "is suspended")
        remarks = (f"; {now['ask']}" if now.get("ask") else "") + _hint_of(now)
        causes += f"\n{command.trouble()}" if command.has_broken else ""
        raise kind(printable(f"run {run.id} {verb}: {now['error']}{remarks}{causes}"), run)
    if failed := max(now["failures"], now["branches"]["failed"]):
        count = f"{failed:,} {'row' if failed == 1 else 'rows'}"
        warn(FailedRowsWarning(printable(f"{count} of run {run.id} failed, which `retry()` redoes:{causes}"), run))
    return run


def _hint_of(trouble: Mapping[str, Any]) -> str:
    return f"; {trouble['hint']}" if trouble.get("hint") else ""
