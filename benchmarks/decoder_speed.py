"""Runs our decoder and Moses2 on the same model and input, and compares speed at equal score."""

import argparse
import statistics
from dataclasses import dataclass
from pathlib import Path

from harness import Cost, measure
from moses2 import PeerSystem, peer_options
from tilmach.serving.launch import TILMACH

POP_LIMITS = {"Moses2": (100, 300, 1000, 3000), "Tilmach": (30, 100, 300, 1000, 3000)}
HEADLINE_POP_LIMIT = 1000
NBEST = 100


@dataclass(frozen=True)
class Run:
    speed: float  # sentences a second, without loading
    mean_score: float
    megabytes: float
    list_size: float


class Contender:
    def __init__(self, name: str, command: list[str], tokens: Path) -> None:
        self.name = name
        self._command = [*command, "-search-algorithm", "1", "-output-hypo-score"]
        self._tokens = tokens
        # An empty input measures the start. The fastest of three has the files in the page cache.
        starts = (measure(self._command, quiet=True) for _ in range(3))
        self.start: Cost = min(starts, key=lambda cost: cost.seconds)

    def run(self, pop_limit: int, threads: int = 1, nbest: bool = False) -> Run:
        out, lists = self._tokens.with_name("out"), self._tokens.with_name("nbest")
        flags = ["-cube-pruning-pop-limit", str(pop_limit), "-threads", str(threads)]
        flags += ["-n-best-list", str(lists), str(NBEST), "distinct"] if nbest else []
        cost = measure([*self._command, *flags], self._tokens, out, quiet=True)
        scores = [float(line.split()[0]) for line in out.read_bytes().splitlines()]
        entries = lists.read_bytes().count(b"\n") if nbest else len(scores)
        speed = len(scores) / (cost.seconds - self.start.seconds)
        run = Run(speed, statistics.mean(scores), cost.peak_megabytes, entries / len(scores))
        print(
            f"| {self.name} | {pop_limit} | {threads} | {run.list_size:.1f} | "
            f"{run.mean_score:.4f} | {run.speed:.1f} | {run.megabytes:.0f} |",
            flush=True,
        )
        return run


def plot(curves: dict[str, dict[int, Run]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, runs in curves.items():
        points = {limit: (1000 / run.speed, run.mean_score) for limit, run in runs.items()}
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=name)
        for limit, point in points.items():
            axes.annotate(str(limit), point, (5, -11), textcoords="offset points", fontsize=8)
    axes.set(xscale="log", xlabel="milliseconds a sentence", ylabel="mean model score")
    axes.margins(0.1)
    axes.legend(title="labels are pop limits", loc="lower right")
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peer_options(parser)
    parser.add_argument("--system", default="stem")
    parser.add_argument("--plot", type=Path, help="where to draw score against time")
    arguments = parser.parse_args()
    system = PeerSystem.prepare(arguments, arguments.system)
    command = [*TILMACH, "moses", "--model", str(arguments.model), "--system", arguments.system]
    peer = Contender("Moses2", system.command, system.tokens)
    ours = Contender("Tilmach", command, system.tokens)

    print("| decoder | pop limit | threads | list size | mean score | sentences/s | MB |")
    print("|---" * 7 + "|")
    curves = {c.name: {limit: c.run(limit) for limit in POP_LIMITS[c.name]} for c in (peer, ours)}
    bar, own = curves[peer.name][HEADLINE_POP_LIMIT], curves[ours.name]
    matched = min(limit for limit, run in own.items() if run.mean_score >= bar.mean_score)
    peer_lists = peer.run(HEADLINE_POP_LIMIT, nbest=True)
    limits = sorted({matched, HEADLINE_POP_LIMIT})
    lists = {limit: ours.run(limit, nbest=True) for limit in limits}
    # This ratio is near its ceiling of 2, where one run's noise would decide it.
    gains = sorted(
        ours.run(HEADLINE_POP_LIMIT, threads=2).speed / ours.run(HEADLINE_POP_LIMIT).speed
        for _ in range(5)
    )

    print(
        f"\nAgainst Moses2 at pop limit {HEADLINE_POP_LIMIT}; ours scores as well from {matched}:"
    )
    for limit in limits:
        print(
            f"  at {limit}: {own[limit].speed / bar.speed:.1f} times for 1-best, "
            f"{lists[limit].speed / peer_lists.speed:.1f} times for {NBEST} distinct best"
        )
    print(f"Two threads: {gains[2]:.2f} times one (median; {gains[0]:.2f} to {gains[-1]:.2f})")
    print(
        f"Start to exit on no input: {ours.start.seconds:.2f} s; Moses2 {peer.start.seconds:.2f} s"
    )
    if arguments.plot:
        plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
