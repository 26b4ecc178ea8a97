"""Kills, freezes and restarts services under load, and counts the requests that suffer."""

import argparse
import contextlib
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import tilmach
from cluster import Cluster, Replica
from harness import model_options, print_table, test_set
from tilmach_common.model.manifest import COMBINED
from tilmach_gateway.backends.protocols import GATEWAY, SEGMENTER
from tilmach_training.evaluation.scores import score
from traffic import DEGRADED, RIGHT, WRONG, Traffic, expected_from

FROZEN_SECONDS = 6.0  # longer than it takes to be given up
REJOIN_SECONDS = 1.5  # longer than a caller waits before it connects again

Fault = Callable[[Replica], None]


def kill(replica: Replica) -> None:
    replica.end(signal.SIGKILL)
    replica.start_again()


def freeze(replica: Replica) -> None:
    replica.process.send_signal(signal.SIGSTOP)
    time.sleep(FROZEN_SECONDS)
    replica.process.send_signal(signal.SIGCONT)


def restart(replica: Replica) -> None:
    if status := replica.end():
        raise RuntimeError(f"a service stopped with status {status}")
    replica.start_again()


def under_faults(
    cluster: Cluster, texts: Sequence[str], steps: Sequence[tuple[Fault, Replica]], requests: int
) -> Traffic:
    """At least `requests` are made, and the faults are spread among them."""
    with Traffic(cluster.address(), expected_from(cluster.address(), texts)) as traffic:
        for done, (fault, replica) in enumerate(steps):
            traffic.wait_for(max(20, requests * done // len(steps) - traffic.results.total()))
            fault(replica)
            time.sleep(REJOIN_SECONDS)
        traffic.wait_for(max(20, requests - traffic.results.total()))
    return traffic


def change_of_model(old: Path, new: Path, texts: Sequence[str], requests: int) -> Traffic:
    """Callers know both gateways' addresses, as a load balancer would."""
    with contextlib.ExitStack() as stack:
        after, before = (stack.enter_context(Cluster(model)) for model in (new, old))
        expected = expected_from(before.address(), texts)
        for text, translations in expected_from(after.address(), texts).items():
            expected[text] |= translations
        after[GATEWAY].end()
        with Traffic(f"{before.address()},{after.address()}", expected) as traffic:
            traffic.wait_for(requests // 3)
            after[GATEWAY].start_again()
            time.sleep(REJOIN_SECONDS)
            traffic.wait_for(requests // 3)
            for replica in reversed(before.all()):  # the gateway first
                replica.end()
            traffic.wait_for(requests // 3)
    return traffic


def without_each(cluster: Cluster, texts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    with tilmach.connect(cluster.address()) as translator:
        for name in (None, *(n for n in cluster.services if n not in (GATEWAY, SEGMENTER))):
            if name:
                cluster[name].end()
            replies = translator.translate_batch(texts, ignore_memory=True)
            if {n for each in replies for n in each.missing_services} != {name} - {None}:
                raise RuntimeError(f"without {name}, the replies name other services")
            yield f"without {name}" if name else COMBINED, [each.text for each in replies]
            if name:
                cluster[name].start_again()
                time.sleep(REJOIN_SECONDS)


def scenarios(arguments: argparse.Namespace, texts: Sequence[str]) -> Iterator[tuple[str, Traffic]]:
    model, requests = arguments.model, arguments.requests
    with Cluster(model, 2) as cluster:
        steps = [(fault, cluster[name]) for name in cluster.services for fault in (kill, freeze)]
        steps += [(restart, replica) for replica in cluster.all()]
        yield "two replicas", under_faults(cluster, texts, steps, requests)
    with Cluster(model) as cluster:
        behind = [name for name in cluster.services if name != GATEWAY]
        steps = [(fault, cluster[name]) for name in behind for fault in (kill, freeze, restart)]
        yield "one replica", under_faults(cluster, texts, steps, requests)
    if arguments.next_model:
        yield (
            "a change of model",
            change_of_model(model, arguments.next_model, texts, requests // 3),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--next-model", type=Path, help="of the same pair, to change to")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--only", choices=("requests", "quality"))
    arguments = parser.parse_args()
    texts, references = test_set(arguments)
    if arguments.only != "quality":
        rows = []
        for name, traffic in scenarios(arguments, texts):
            counts = [traffic.results[kind] for kind in (RIGHT, DEGRADED, WRONG)]
            total = traffic.results.total()
            cells = (total, *counts, total - sum(counts))
            rows.append([name, *(f"{n:,}" for n in cells), f"{traffic.slowest:.1f}"])
            print(name, dict(traffic.results), flush=True)
        print_table(["", "requests", RIGHT, DEGRADED, WRONG, "failed", "slowest, s"], rows)
    if arguments.only != "requests":
        with Cluster(arguments.model) as cluster:
            outputs = dict(without_each(cluster, texts))
        header, *rows = score(outputs, references, "zh", ter=False).table()
        print_table(header, rows)


if __name__ == "__main__":
    main()
