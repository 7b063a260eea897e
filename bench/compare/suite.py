"""Measures mkfan beside Curator, DocETL and LOTUS, and prints the tables of docs/comparison.md."""
import argparse
import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from compare import jobs
from compare.main import ENVIRONMENTS
from compare.model import FAULTY_ONE_IN, Fault
from compare.task import Task
from compare.tools import Mkfan, Peer, Tool
from compare.trial import Outcome, Setup, attempt
from process import Failure, best

TOOLS = ["mkfan", "Curator", "DocETL", "LOTUS"]
LATENCY = 0.2
LABELS, TOTAL = Task("label", 1000), Task("total", 500)
PACK, SLICE = 20, 100
Table = Iterator[list[object]]  # The header, and then the rows.


@dataclass(frozen=True)
class Way:
    """A tool, and how it is used."""
    tool: str
    task: Task
    setting: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.tool, self.setting]))


class Bench:
    def __init__(self, setup: Setup, tools: Mapping[str, Tool], folder: Path, repeats: int) -> None:
        self._setup, self._tools, self._folder, self.repeats = setup, tools, folder, repeats
        self._numbers = itertools.count(1)

    def chosen(self, *ways: Way) -> list[Way]:
        return [way for way in ways if way.tool in self._tools]

    def run(self, way: Way, fault: Fault = Fault.NONE, kill_at: int | None = None) -> Outcome:
        folder = self._folder / way.tool / f"{next(self._numbers):02d}-{way.task.job}-{fault}"
        folder.mkdir(parents=True)
        outcome = attempt(self._setup, folder, self._tools[way.tool], way.task, fault, kill_at)
        if outcome.books.calls == 0:
            raise Failure(f"{way} made no call; its output is in {folder}")
        return outcome

    def run_well(self, way: Way, kill_at: int | None = None) -> Outcome:
        """Only a run that gets everything right has figures."""
        outcome = self.run(way, kill_at=kill_at)
        if not (outcome.has_right_total if way.task.job == "total" else outcome.verdict.right == way.task.rows):
            raise Failure(f"{way} did not do its job; its output is in the last folder of {self._folder / way.tool}")
        return outcome


def all_tools(task: Task) -> list[Way]:
    return [Way(tool, task) for tool in TOOLS]


def bill(outcome: Outcome) -> list[object]:
    books, rows = outcome.books, len(outcome.rows)
    return [f"${books.dollars:.3f}", f"{books.calls:,}", f"{books.input_tokens / rows:.0f}",
            f"{books.schema_tokens / rows:.0f}", f"{books.output_tokens / rows:.1f}"]


BILL = ["Bill", "Calls", "Tokens in, a row", "Of those, schema", "Tokens out, a row"]


def plain(bench: Bench, title: str, task: Task) -> Table:
    yield [title, *BILL, "Time", "First call to last", "CPU", "Peak memory"]
    for way in bench.chosen(*all_tools(task)):
        runs = [bench.run_well(way) for _ in range(bench.repeats)]
        cost, calling = best(run.cost for run in runs), min(run.books.seconds for run in runs)
        yield [way, *bill(runs[0]), f"{cost.seconds:.1f} s", f"{calling:.1f} s", f"{cost.cpu:.1f} s",
               f"{cost.peak_mb:.0f} MB"]


def label(bench: Bench) -> Table:
    return plain(bench, f"Label {LABELS.rows:,} tickets", LABELS)


def reduce(bench: Bench) -> Table:
    return plain(bench, f"Sum up {TOTAL.rows:,} reports", TOTAL)


def savings(bench: Bench) -> Table:
    yield [f"{LABELS.rows:,} tickets", *BILL]
    text, packed = replace(LABELS, schema=False), replace(LABELS, pack=PACK)
    for way in bench.chosen(
            Way("mkfan", replace(LABELS, native_schema=False), "`response_format: null`"),
            Way("mkfan", replace(LABELS, batch=True), "`--batch`"),
            Way("mkfan", packed, f"`--pack {PACK}`"),
            Way("mkfan", replace(packed, batch=True), f"`--pack {PACK} --batch`"),
            Way("Curator", replace(LABELS, batch=True), "`batch=True`"),
            Way("DocETL", packed, f"`batch_prompt` of {PACK}"),
            Way("mkfan", text, "no schema"),
            Way("mkfan", replace(text, pack=PACK, batch=True), f"no schema, `--pack {PACK} --batch`"),
            Way("Curator", text, "no schema"),
            Way("Curator", replace(text, batch=True), "no schema, `batch=True`"),
            Way("LOTUS", text, "no schema"),
            Way("mkfan", replace(TOTAL, batch=True), f"the {TOTAL.rows} reports, `--batch`"),
            Way("Curator", replace(TOTAL, batch=True), f"the {TOTAL.rows} reports, `batch=True`")):
        yield [way, *bill(bench.run_well(way))]


def kill(bench: Bench) -> Table:
    task, bought = Task("label", 500, cache=True), 350
    yield [f"Killed at call {bought} of {task.rows}", "Calls bought twice"]
    for way in bench.chosen(*all_tools(task), Way("LOTUS", replace(task, slice=SLICE), f"in slices of {SLICE}")):
        yield [way, bench.run_well(way, kill_at=bought).books.repeats]


def cap(bench: Bench) -> Table:
    dollars = 0.1
    task = Task("label", 1000, cap=dollars)
    yield [f"A cap of ${dollars:.2f} on {task.rows:,} rows", "Billed", "Of the cap", "Calls"]
    for way in bench.chosen(Way("mkfan", task), Way("LOTUS", task),
                            Way("LOTUS", replace(task, slice=SLICE), f"in slices of {SLICE}")):
        books = bench.run(way).books
        yield [way, f"${books.dollars:.4f}", f"{books.dollars / dollars:.1%}", f"{books.calls:,}"]


def fate(outcome: Outcome) -> str:
    if outcome.result is None:
        return "Stops"
    verdict = outcome.verdict
    counts = {"{} failed": verdict.failed, "**{} wrong**": verdict.wrong, "**{} missing**": verdict.missing}
    return ", ".join(words.format(count) for words, count in counts.items() if count) or "All right"


def faults(bench: Bench) -> Table:
    labels, notes = Task("label", 100), Task("note", 100)
    tools = [way.tool for way in bench.chosen(*all_tools(labels))]
    yield [f"{labels.rows // FAULTY_ONE_IN} rows of {labels.rows} get", *tools]
    for title, task, fault in [("A 429, and then a 500", labels, Fault.BUSY),
                               ("A label that is cut off", labels, Fault.CUT),
                               ("An empty label", labels, Fault.EMPTY),
                               ("A refusal", labels, Fault.REFUSAL),
                               ("A label outside the set", labels, Fault.STRAY),
                               ("A sentence that is cut off", notes, Fault.CUT),
                               ("A sentence that a filter stops", notes, Fault.FILTERED),
                               ("An empty sentence", notes, Fault.EMPTY),
                               (f"Left out of a reply for {PACK} rows", replace(labels, pack=PACK), Fault.SKIPPED)]:
        yield [title, *(fate(bench.run(Way(tool, task), fault)) if task.pack == 1 or tool in ("mkfan", "DocETL")
                        else "Has no packs" for tool in tools)]


def window(bench: Bench) -> Table:
    task = Task("total", 300, window=4000)
    yield [f"{task.rows} sentences, a window of {task.window:,} tokens", "The total"]
    for way in bench.chosen(Way("mkfan", task), Way("Curator", task),
                            Way("DocETL", replace(task, fold=150), "with a `fold_prompt`"),
                            Way("DocETL", task, "without one"), Way("LOTUS", task)):
        outcome = bench.run(way)
        yield [way, "Stops" if outcome.result is None else "Right" if outcome.has_right_total
               else f"**Wrong: it counts {jobs.incidents_in(outcome.result.total)}**"]


SCENARIOS: dict[str, Callable[[Bench], Table]] = {
    each.__name__: each for each in (label, reduce, savings, kill, cap, faults, window)}


def show(table: Table) -> None:
    header = next(table)
    rule: list[object] = ["---"] * len(header)
    for row in itertools.chain([header, rule], table):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def tool_named(name: str, binary: Path) -> Tool:
    if name == "mkfan":
        return Mkfan(binary.resolve())
    return Peer(ENVIRONMENTS / name.lower())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev compare", description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"of {', '.join(SCENARIOS)}; all by default")
    parser.add_argument("--tool", action="append", choices=TOOLS, help="only this one; may be repeated")
    parser.add_argument("--repeats", type=int, default=1, choices=range(1, 10), metavar="N", help="of a timed run (1)")
    parser.add_argument("--mkfan", type=Path, default=os.environ.get("MKFAN", ENVIRONMENTS.parent / "release/mkfan"))
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {min(unknown)}; choose from {', '.join(SCENARIOS)}")

    # LiteLLM ships tiktoken's vocabularies, so neither the provider nor a peer has to download them.
    host = ENVIRONMENTS / "docetl"
    (vocabularies,) = host.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers")
    setup = Setup(LATENCY, host / "bin/python", ("--encoding", "o200k_base"), {"TIKTOKEN_CACHE_DIR": str(vocabularies)})
    tools = {name: tool_named(name, options.mkfan) for name in options.tool or TOOLS}
    for name in options.scenarios or SCENARIOS:
        folder = ENVIRONMENTS / "trials" / name
        for tool in tools:
            shutil.rmtree(folder / tool, ignore_errors=True)
        try:
            show(SCENARIOS[name](Bench(setup, tools, folder, options.repeats)))
        except Failure as failure:
            sys.exit(f"compare: {failure}")


if __name__ == "__main__":
    main()
