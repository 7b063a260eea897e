"""The rows of a large run, as the dashboard asks for them."""
import json
import random
import statistics
import time
import urllib.request
from typing import Any

from figures import Figures
from lab import Lab
from process import Failure
from servers import Provider

PAGE = 50
PLACES = 40


def _timed(url: str) -> tuple[float, bytes]:
    began = time.monotonic()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        body: bytes = reply.read()
    return (time.monotonic() - began) * 1000, body


def _page(url: str, indexes: list[int]) -> float:
    ms, body = _timed(url)
    rows: list[dict[str, Any]] = json.loads(body)["rows"]
    if [row["output"] for row in rows] != [f"i{index:07d}" for index in indexes]:
        raise Failure(f"{url} gave other rows")
    return ms


def pages(lab: Lab) -> Figures:
    Provider(lab)
    count = lab.scaled(1_000_000)
    lab.run(count, "--concurrency", 256, "--run-id", "rows")
    server = lab.mkfan("serve", "--listen", "127.0.0.1:0")
    run = server.announced(r"(http://127\.0\.0\.1:\d+)") + "/api/runs/rows"
    last = max(0, count - PAGE)
    starts = [last, 0, *random.Random(1).choices(range(last + 1), k=PLACES - 2)]
    took = [_page(f"{run}/rows?from={start}&limit={PAGE}", list(range(count)[start:start + PAGE])) for start in starts]
    began = time.monotonic()
    while not json.loads(_timed(f"{run}/labels")[1])["complete"]:
        pass
    measured = {
        "The spread of all labels": (time.monotonic() - began) * 1000,
        f"A page of {PAGE}: the median of {PLACES} places": statistics.median(took),
        "The slowest of those": max(took),
        "The failed rows, of which there are none": _page(f"{run}/rows?status=failed", []),
        "A search for the last row": _page(f"{run}/rows?q=i{count - 1:07d}", [count - 1]),
        "All rows as CSV": _timed(f"{run}/export?format=csv")[0]}
    return Figures(f"Rows of {count:,} over HTTP; `serve` peaked at {server.peak_mb_so_far():.0f} MB",
                   {name: {"ms": ms} for name, ms in measured.items()},
                   {f"a page at any place in under 100 ms ({max(took):.0f})": max(took) < 100})
