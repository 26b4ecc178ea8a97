"""Measures what a sentence costs each service, and what a second replica of the slowest buys."""

import argparse
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import tilmach
from cluster import Cluster
from harness import model_options, print_table, test_set

RATES = (10, 100, 1_000)
BUSY_SHARE = 0.7  # of a core, which is also the autoscaler's target
BATCH, CALLERS = 32, 8
ONE_CORE = {"TILMACH_CORES": "1", "OMP_NUM_THREADS": "1"}  # as each replica has in a container


def run(cluster: Cluster, texts: Sequence[str], size: int) -> tuple[float, Mapping[str, float]]:
    """Sentences a second, and each service's CPU seconds for a sentence."""

    def used() -> dict[str, float]:
        return {name: sum(r.cpu_seconds for r in own) for name, own in cluster.services.items()}

    with tilmach.connect(cluster.address()) as translator, ThreadPoolExecutor(CALLERS) as callers:
        call = partial(translator.translate_batch, ignore_memory=True, require_all_services=True)
        before, started = used(), time.perf_counter()
        list(callers.map(call, (texts[i : i + size] for i in range(0, len(texts), size))))
        seconds, after = time.perf_counter() - started, used()
    return len(texts) / seconds, {name: (after[name] - before[name]) / len(texts) for name in after}


def megabytes(cluster: Cluster, name: str) -> str:
    """A page that several processes map is shared out among them."""
    return f"{sum(r.usage.memory_full_info().pss for r in cluster.services[name]) / 2**20:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--sentences", type=int, default=512)
    arguments = parser.parse_args()
    texts = test_set(arguments)[0][: arguments.sentences]
    with Cluster(arguments.model, env=ONE_CORE) as cluster:
        run(cluster, texts[:BATCH], BATCH)
        (alone, single), (_, batched) = (run(cluster, texts, size) for size in (1, BATCH))
        one_replica = {name: megabytes(cluster, name) for name in single}
    header = ["service", "CPU ms alone", "in a batch", "MB", *(f"cores for {n:,}/s" for n in RATES)]
    rows = (
        [name, f"{1000 * cost:.1f}", f"{1000 * batched[name]:.1f}", one_replica[name]]
        + [f"{rate * cost / BUSY_SHARE:.2f}" for rate in RATES]
        for name, cost in single.items()
    )
    print_table(header, rows)
    slowest = max(single, key=single.__getitem__)
    with Cluster(arguments.model, {slowest: 2}, env=ONE_CORE) as cluster:
        run(cluster, texts[:BATCH], BATCH)
        doubled, _ = run(cluster, texts, 1)
        print(
            f"A second {slowest}: {alone:.1f} to {doubled:.1f} sentences a second "
            f"({doubled / alone:.2f} times), and {one_replica[slowest]} to "
            f"{megabytes(cluster, slowest)} MB"
        )


if __name__ == "__main__":
    main()
