"""Chooses among each word's readings with its neighbours' stems and endings."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from tilmach_segmenter.morphology_file import Analysis

STRENGTH = 0.25  # against a word's own probabilities
_SMOOTHING = 1.0  # added to a link's count, and to the count that chance would give it
_LEAST_COUNT = 2


class Reading(NamedTuple):
    """One analysis of a word, with its probability."""

    stem: str  # with its sound changes undone
    morphs: Analysis
    probability: float

    @property
    def ends(self) -> tuple[str, str]:
        """The nodes by which it links to its neighbours."""
        return self.stem, "+" + self.morphs[-1] if len(self.morphs) > 1 else "+"


@dataclass(frozen=True)
class ContextModel:
    """A graph that links each word's stem and last suffix to the next word's."""

    links: dict[str, float]  # by "left right": ln of how much likelier than chance

    @classmethod
    def estimate(cls, sentences: Iterable[Sequence[Sequence[Reading]]]) -> Self:
        """Counts only what all of a word's readings agree on, so that no guess feeds itself."""
        nodes, links = Counter[str](), Counter[tuple[str, str]]()
        words = 0
        for sentence in sentences:
            sure = [_sure_ends(readings) for readings in sentence]
            words += len(sure)
            nodes.update(node for ends in sure for node in ends)
            links.update((a, b) for left, right in pairwise(sure) for a in left for b in right)
        return cls(
            {
                f"{left} {right}": round(
                    math.log(
                        (count + _SMOOTHING) / (nodes[left] * nodes[right] / words + _SMOOTHING)
                    ),
                    2,
                )
                for (left, right), count in links.items()
                if count >= _LEAST_COUNT
            }
        )

    def choose(self, sentence: Sequence[Sequence[Reading]]) -> list[int]:
        """The index of each word's reading on the best path, by Viterbi search."""
        scores, pointers = [0.0], []
        before: Sequence[Reading] = ()
        for readings in sentence:
            if len(before) > 1 or (before and len(readings) > 1):
                best = [max(self._arrivals(before, scores, each)) for each in readings]
            else:
                best = [(0.0, 0)] * len(readings)
            pointers.append([-negated for _, negated in best])
            scores = [
                score + math.log(each.probability)
                for (score, _), each in zip(best, readings, strict=True)
            ]
            before = readings
        chosen, path = scores.index(max(scores)), []
        for back in reversed(pointers):
            path.append(chosen)
            chosen = back[chosen]
        return path[::-1]

    def _arrivals(
        self, before: Sequence[Reading], scores: Sequence[float], reading: Reading
    ) -> Iterator[tuple[float, int]]:
        """The index is negated, so that a tie goes to the likelier reading."""
        for index, left in enumerate(before):
            links = (self.links.get(f"{a} {b}", 0.0) for a in left.ends for b in reading.ends)
            yield scores[index] + STRENGTH * sum(links), -index


def _sure_ends(readings: Sequence[Reading]) -> list[str]:
    options = zip(*(each.ends for each in readings), strict=True)
    return [nodes[0] for nodes in options if len(set(nodes)) == 1]
