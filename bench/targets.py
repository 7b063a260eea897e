"""The scenarios that have a target to meet."""
from figures import CPU_PER_ROW, Figures, columns
from lab import Lab
from process import best
from servers import Cluster, Provider


def start_up(lab: Lab) -> Figures:
    Provider(lab)
    ours = best(lab.run(1) for _ in range(5))
    peers = {name: best(lab.peer(name, 1, 1) for _ in range(5)) for name in ("asyncio", "LangGraph")}
    share = ours.cpu / peers["asyncio"].cpu
    return Figures("A run of one row",
                   {name: {"ms": cost.seconds * 1000, "CPU ms": cost.cpu * 1000}
                    for name, cost in {"mkfan": ours, **peers}.items()},
                   {f"at most 25% of asyncio's CPU ({share:.0%})": share <= 0.25})


def throughput(lab: Lab) -> Figures:
    Provider(lab)
    rows, concurrency = lab.scaled(100_000), 100
    rounds = [(lab.bare_client(rows, concurrency), lab.run(rows, "--concurrency", concurrency),
               lab.peer("asyncio", rows, concurrency)) for _ in range(3)]
    floor, ours, peer = map(best, zip(*rounds))
    fewer = lab.scaled(10_000)  # LangGraph's time grows faster than its rows.
    cpu, time = peer.cpu / ours.cpu, peer.seconds / ours.seconds
    return Figures(f"No latency, {concurrency} calls in flight",
                   {"libcurl alone": columns(floor, rows), "mkfan": columns(ours, rows), "asyncio": columns(peer, rows),
                    "LangGraph": columns(lab.peer("LangGraph", fewer, concurrency), fewer)},
                   {f"asyncio takes at least 2.5 times the CPU ({cpu:.2f})": cpu >= 2.5,
                    f"asyncio takes at least 3 times as long ({time:.2f})": time >= 3},
                   charted=CPU_PER_ROW)


def in_flight(lab: Lab) -> Figures:
    Provider(lab, latency_ms=1000)
    concurrency, ideal_seconds = lab.scaled(10_000), 15
    rows = concurrency * ideal_seconds
    ours, peer = lab.run(rows, "--concurrency", concurrency), lab.peer("asyncio", rows, concurrency)
    share = ideal_seconds / ours.seconds
    return Figures(f"{concurrency:,} calls in flight, of 1 s each",
                   {"mkfan": columns(ours, rows), "asyncio": columns(peer, rows)},
                   {f"at least 90% of the ideal rate ({share:.0%})": share >= 0.9,
                    "at most 500 MB": ours.peak_mb <= 500})


def growth(lab: Lab) -> Figures:
    Provider(lab)
    rows = lab.scaled(100_000)
    small, large = (lab.run(count, "--concurrency", 256) for count in (rows, 10 * rows))
    return Figures("Ten times the rows",
                   {"small": columns(small, rows), "large": columns(large, 10 * rows)},
                   {f"at most 12 times the CPU ({large.cpu / small.cpu:.1f})": large.cpu <= 12 * small.cpu,
                    "at most 150 MB, and 40 MB more": large.peak_mb <= min(150, small.peak_mb + 40)})


def cluster_cpu(lab: Lab) -> Figures:
    Provider(lab)
    rows = lab.scaled(100_000)

    def cpu_by_part() -> dict[str, float]:
        cluster = Cluster(lab)
        cluster.grow_to(2, slots=128)
        return {"client": lab.run(rows, *cluster.flags).cpu,
                "two workers": sum(worker.stop().cpu for worker in cluster.workers), "NATS": cluster.server.stop().cpu}

    rounds = [(cpu_by_part(), lab.peer("asyncio", rows, 100)) for _ in range(3)]
    parts = min((ours for ours, _ in rounds), key=lambda ours: sum(ours.values()))
    peer = best(theirs for _, theirs in rounds)
    together = sum(parts.values())
    return Figures(f"What a cluster costs, over {rows:,} rows",
                   {name: {CPU_PER_ROW: cpu / rows * 1e6}
                    for name, cpu in {**parts, "together": together, "asyncio": peer.cpu}.items()},
                   {f"no more CPU than one asyncio process ({together / peer.cpu:.0%})": together <= peer.cpu})
