"""Offers a gateway ten times what it can do, and watches memory over a long run."""

import argparse
import asyncio
import itertools
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from callers import OK, REFUSED, Caller, Send, by_grpc, by_http
from cluster import Cluster
from harness import model_options, print_table, test_set
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.backends.protocols import GATEWAY
from traffic import Traffic, expected_from

DEADLINE_SECONDS = 5.0
ROUNDS = 5


@dataclass
class Run:
    seconds: float
    latencies: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    in_time: int = 0  # whole answers that came within those seconds
    most_queued: float = 0

    @property
    def rate(self) -> float:
        return self.in_time / self.seconds


async def offer(
    cluster: Cluster,
    send: Send,
    requests: Sequence[Sequence[str]],
    seconds: float,
    rate: float,
    callers: int,
) -> Run:
    """Calls come at `rate` whatever the answers, and `callers` more each wait for theirs."""
    # While the queue first fills, work is done but few answers come.
    run, queue, began = (
        Run(seconds - DEADLINE_SECONDS),
        itertools.cycle(requests),
        time.perf_counter(),
    )

    ended: list[float] = []

    def elapsed() -> float:
        return time.perf_counter() - began

    async def call() -> None:
        started = elapsed()
        code = await send(next(queue), DEADLINE_SECONDS if rate else None)
        run.latencies[code].append(elapsed() - started)
        run.in_time += code == OK and DEADLINE_SECONDS < elapsed() < seconds

    async def caller() -> None:
        while elapsed() < seconds:
            await call()
        ended.append(elapsed())

    async def watch() -> None:
        while elapsed() < seconds:
            depth = await asyncio.to_thread(cluster[GATEWAY].metric, "tilmach_calls_in_progress")
            run.most_queued = max(run.most_queued, depth)
            await asyncio.sleep(1)

    async with asyncio.TaskGroup() as group:
        for work in (watch, *[caller] * callers):
            group.create_task(work())
        for number in range(round(rate * seconds)):
            if (early := number / rate - elapsed()) > 0 or number % 50 == 0:
                await asyncio.sleep(early + 0.01)
            group.create_task(call())
    if callers:  # their last calls took CPU time within the period, so they count too
        run.seconds, run.in_time = max(ended), len(run.latencies[OK])
    return run


async def overload(
    cluster: Cluster, model: ModelRef, way: Caller, texts: Sequence[str], size: int, seconds: float
) -> list[str]:
    async def run_once(seconds: float, rate: float, callers: int) -> Run:
        async with way(cluster[GATEWAY], model) as send:
            return await offer(cluster, send, requests, seconds, rate, callers)

    requests = [texts[i : i + size] for i in range(0, len(texts) - size + 1, size)]
    peaks, runs = [], []
    for _ in range(ROUNDS):  # a shared machine's speed drifts, so each round has its own peak
        peaks.append(max([(await run_once(seconds / 5, 0, n)).rate for n in (4, 16)]))
        runs.append(await run_once(seconds, 10 * peaks[-1], 0))
    shares = [run.rate / peak for run, peak in zip(runs, peaks, strict=True)]
    refusals = [each for run in runs for each in run.latencies.pop(REFUSED, [])]
    others = (len(each) for run in runs for code, each in run.latencies.items() if code != OK)
    return [
        str(size),
        f"{statistics.median(peaks):.1f}",
        f"{statistics.median(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})",
        f"{len(refusals):,}",
        f"{1000 * statistics.median(refusals or [0]):.0f}",
        f"{sum(others):,}",
        f"{max(run.most_queued for run in runs):.0f}",
    ]


def memory(cluster: Cluster, texts: Sequence[str], requests: int) -> None:
    columns = []
    with Traffic(cluster.address(), expected_from(cluster.address(), texts)) as traffic:
        for _ in range(10):
            traffic.wait_for(requests // 10)
            columns.append([f"{cluster[n].private_bytes / 2**20:.1f}" for n in cluster.services])
    print(dict(traffic.results))
    header = ["MB after", *(f"{requests * (i + 1) // 10:,}" for i in range(10))]
    print_table(header, zip(cluster.services, *columns, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--memory", action="store_true", help="watch memory instead")
    parser.add_argument("--seconds", type=float, default=20, help="of each overload")
    parser.add_argument("--requests", type=int, default=100_000, help="for memory")
    parser.add_argument("--words", type=int, help="cut each text to so many, for a quicker run")
    arguments = parser.parse_args()
    texts = [" ".join(text.split()[: arguments.words]) for text in test_set(arguments)[0]]
    # So that the queue refuses, and not the key's rate.
    cluster = Cluster(arguments.model, gateway=["--rate-limit=1000000"])
    if arguments.memory:
        with cluster:
            memory(cluster, texts, arguments.requests)
        return
    # Real callers do not take their cores from the services.
    *served_on, offered_from = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, served_on)
    with cluster:
        os.sched_setaffinity(0, [offered_from])
        header = ["by", "texts in a call", "peak, calls/s", "at ten times", "refused"]
        header += ["median ms to refuse", "degraded or failed", "most calls held"]
        model = Manifest.load(arguments.model).ref
        rows = (
            [name, *asyncio.run(overload(cluster, model, way, texts, size, arguments.seconds))]
            for name, way, size in (
                ("gRPC", by_grpc, 1),
                ("gRPC", by_grpc, 8),
                ("HTTP", by_http, 1),
            )
        )
        print_table(header, rows)


if __name__ == "__main__":
    main()
