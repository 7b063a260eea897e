"""Formats and list tools, as the rows grow. Parquet takes `duckdb` on the PATH."""
import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from figures import Figures, columns
from lab import TEXT, Lab, ids
from process import Cost, Failure
from servers import Provider

TEAMS = 1001


def growth_of(title: str, lab: Lab, run: Callable[[int], Cost]) -> Figures:
    rows = lab.scaled(100_000)
    small, large = run(rows), run(10 * rows)
    return Figures(title, {"small": columns(small, rows), "large": columns(large, 10 * rows)},
                   {f"at most 12 times the CPU ({large.cpu / small.cpu:.1f})": large.cpu <= 12 * small.cpu,
                    "at most 150 MB": large.peak_mb <= 150})


def parquet(lab: Lab) -> Figures:
    Provider(lab)

    def run(rows: int) -> Cost:
        lab.spawn("duckdb", "-c", f"copy (select printf('i%07d', range) as id, '{TEXT}' as text "
                                  f"from range({rows})) to 'in.parquet'").finish()
        job = lab.mkfan("run", "map.mkl", "--input", "items=in.parquet", "--output", "out.parquet", "--budget", "auto",
                        "--trace", "none", "--concurrency", 256)
        peak_kb = 0

        def has_ended() -> bool:
            """The peak that `wait` reports would be duckdb's, if that is the larger."""
            nonlocal peak_kb
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{job.pid}/status").read_text())
            peak_kb = int(found[1]) if found else peak_kb
            return not found

        job.until(has_ended)
        cost = job.finish()
        lab.spawn("duckdb", "-c", "copy (from 'out.parquet') to 'rows.csv'").finish()
        lab.check_rows("rows.csv", rows)
        return replace(cost, peak_mb=peak_kb / 1024)

    return growth_of("Parquet in and out; the CPU includes duckdb's", lab, run)


def list_tools(lab: Lab) -> Figures:
    def run(rows: int) -> Cost:
        with (lab.folder / "in.jsonl").open("w") as file:
            for index, each in enumerate(ids(rows)):
                print(json.dumps({"id": each, "text": TEXT, "kept": index % 10 != 9, "team": index % TEAMS}), file=file)
        job = lab.mkfan("run", "group.mkl", "--input", "items=in.jsonl", "--trace", "none")
        cost = job.finish()
        if len(json.loads(job.out)["result"]) != len({index % TEAMS for index in range(rows) if index % 10 != 9}):
            raise Failure("some groups are missing")
        return cost

    return growth_of(f"`filter`, then `group_by` into {TEAMS:,} groups", lab, run)
