"""Measures mkfan, beside its peers, on a fake provider. docs/performance.md has the method and the figures."""
import argparse
import dataclasses
import json
import resource
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import alone
import batches
import clustered
import data
import rows
import targets
from chart import chart
from figures import Figures, markdown
from lab import BENCH, Lab, Setup
from process import Failure

BUILD = BENCH.parent / "build"
SCENARIOS: dict[str, Callable[[Lab], Figures]] = {
    "start-up": targets.start_up,
    "throughput": targets.throughput,
    "in-flight": targets.in_flight,
    "growth": targets.growth,
    "cluster-cpu": targets.cluster_cpu,
    "hot-paths": alone.hot_paths,
    "judges": alone.judges,
    "https": alone.https,
    "many-runs": clustered.many_runs,
    "supervisor": clustered.supervisor,
    "workers": clustered.workers,
    "csv": alone.csv_files,
    "parquet": data.parquet,
    "list-tools": data.list_tools,
    "resume": alone.resume,
    "trace": alone.trace,
    "rows": rows.pages,
    "batches": batches.open_batches,
    "cluster-million": clustered.cluster_million,
    "ten-million": alone.ten_million,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"default: all, of {', '.join(SCENARIOS)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes; targets are judged only at 1")
    for flag, default in {"--out": "bench", "--mkfan": "release/mkfan", "--programs": "release/bench",
                          "--fake-provider": "release/tests/fake_provider",
                          "--peer-python": "peers/bin/python"}.items():
        parser.add_argument(flag, type=Path, default=BUILD / default, metavar="PATH", help=f"default: build/{default}")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.scenarios if name not in SCENARIOS]:
        parser.error(f"no scenario is named {unknown[0]}; there are {', '.join(SCENARIOS)}")
    if not arguments.scale > 0:
        parser.error("--scale must be above 0")
    return arguments


def measure(name: str, setup: Setup, out: Path) -> Figures:
    # Not in /tmp, which may be memory: the journal is to be synced to a disk.
    with tempfile.TemporaryDirectory(dir=out) as folder, closing(Lab(setup, Path(folder))) as lab:
        figures = SCENARIOS[name](lab)
    return figures if setup.scale == 1 else dataclasses.replace(figures, targets={})


def write_report(measured: dict[str, Figures], out: Path) -> None:
    documents = {name: dataclasses.asdict(figures) for name, figures in measured.items()}
    (out / "figures.json").write_text(json.dumps(documents, indent=1) + "\n")
    (out / "figures.md").write_text("\n".join(map(markdown, measured.values())), encoding="utf-8")
    (out / "figures.svg").write_text(chart(measured.values()), encoding="utf-8")


def main() -> int:
    """Exits with 1 when a scenario fails or misses a target."""
    arguments = parse_arguments()
    setup = Setup(arguments.mkfan.absolute(), arguments.fake_provider.absolute(), arguments.programs.absolute(),
                  arguments.peer_python.absolute(), arguments.scale)
    out = arguments.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    measured: dict[str, Figures] = {}
    all_well = True
    for name in arguments.scenarios or SCENARIOS:
        try:
            measured[name] = measure(name, setup, out)
        except (Failure, OSError) as failure:
            print(f"bench: {name} failed: {failure}", file=sys.stderr)
            all_well = False
            continue
        all_well &= all(measured[name].targets.values())
        print(markdown(measured[name]), flush=True)
        write_report(measured, out)
    print(f"bench: figures.json, figures.md and figures.svg are in {out}", file=sys.stderr)
    return 0 if all_well else 1


if __name__ == "__main__":
    sys.exit(main())
