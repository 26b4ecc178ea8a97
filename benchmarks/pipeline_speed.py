"""Compares the whole pipeline over gRPC with Moses2 writing only the three 100-best lists."""

import argparse
import os
import statistics
import time

import psutil

import tilmach
from decoder_speed import HEADLINE_POP_LIMIT, Contender
from moses2 import PeerSystem, peer_options, test_sentences
from tilmach.serving.launch import running_server
from tilmach_common.rpc.batches import core_count

PEER_SYSTEMS = ("word", "stem", "morpheme")
LATENCY_SENTENCES = 300


def cpu_seconds(supervisor: int) -> dict[str, float]:
    """By service, as its command line names it."""
    used = {"client": sum(os.times()[:2])}
    for child in psutil.Process(supervisor).children():
        words = child.cmdline()[child.cmdline().index("serve") + 1 :]
        name = " ".join([words[0], *(w.partition("=")[2] for w in words if "--system" in w)])
        used[name] = sum(child.cpu_times()[:2])
    return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peer_options(parser)
    arguments = parser.parse_args()
    texts = test_sentences(arguments).decode().split("\n")[:-1]

    peer_seconds = 0.0
    for name in PEER_SYSTEMS:
        system = PeerSystem.prepare(arguments, name)
        peer = Contender(f"Moses2 {name}", system.command, system.tokens)
        peer_seconds += len(texts) / peer.run(HEADLINE_POP_LIMIT, core_count(), nbest=True).speed

    with running_server(arguments.model) as (pid, address), tilmach.connect(address) as translator:
        before, started = cpu_seconds(pid), time.perf_counter()
        translator.translate_batch(texts)
        seconds, after = time.perf_counter() - started, cpu_seconds(pid)
        latencies = []
        for text in texts[:LATENCY_SENTENCES]:
            started = time.perf_counter()
            translator.translate(text)
            latencies.append(1000 * (time.perf_counter() - started))
        memory = sum(child.memory_full_info().pss for child in psutil.Process(pid).children())

    print(f"\nMoses2: {len(texts) / peer_seconds:.1f} sentences/s on {core_count()} cores")
    print(f"Tilmach: {len(texts) / seconds:.1f} sentences/s, {peer_seconds / seconds:.1f} times")
    print(f"All services together hold {memory / 2**20:.0f} MB")
    percentiles = statistics.quantiles(latencies, n=100)
    print(
        f"One sentence: median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms"
    )
    print("\n| process | CPU ms a sentence |\n|---|---|")
    for name in after:
        print(f"| {name} | {1000 * (after[name] - before[name]) / len(texts):.1f} |")


if __name__ == "__main__":
    main()
