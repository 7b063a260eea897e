"""Rows that wait in a provider's batches."""
import json
import os
import signal
import sys
from typing import Any

from figures import PEAK_MB, Figures, columns
from lab import BENCH, Lab, bytes_in

MOST_MB = 150


def answer_to(lab: Lab, *command: str) -> Any:
    asked = lab.mkfan(*command)
    asked.finish()
    return json.loads(asked.out)


def lines_in_open_batches(lab: Lab, run: str) -> int:
    batches = answer_to(lab, "status", run)["batches"] if answer_to(lab, "runs") else []
    return sum(batch["lines"] for batch in batches if batch["status"] == "open")


def open_batches(lab: Lab) -> Figures:
    rows = lab.scaled(1_000_000)
    lab.env["TMPDIR"] = str(lab.folder)  # /tmp may be memory.
    provider = lab.spawn(sys.executable, "-B", BENCH.parent / "tests/e2e/batch_server.py", lab.env["BENCH_KEY"])
    port = provider.announced(r"^(\d+)\n")
    lab.use_provider(f"http://127.0.0.1:{port}/v1", batch={"poll_seconds": 1})
    run = lab.mkfan("run", *lab.job(rows), "--batch", "--run-id", "batched", "--output", "rows.jsonl",
                    "--trace", "none")
    run.until(lambda: lines_in_open_batches(lab, "batched") >= rows - 1, pause=1)  # The first call goes live.
    waiting_mb = run.peak_mb_so_far()
    os.kill(provider.pid, signal.SIGUSR1)
    cost = run.finish()
    lab.check_rows("rows.jsonl", rows)
    return Figures(f"{rows:,} rows through a batch API",
                   {"until all are in open batches": {PEAK_MB: waiting_mb},
                    "to the end": {**columns(cost, rows), "stored bytes a row": bytes_in(lab.store) / rows}},
                   {f"a million rows in open batches take at most {MOST_MB} MB": waiting_mb <= MOST_MB})
