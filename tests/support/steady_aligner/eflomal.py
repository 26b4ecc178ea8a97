"""Stands in for eflomal in the commands that tests run.

eflomal cannot be seeded, and on a toy corpus one of its samples in a few hundred makes a much
worse model. This is IBM Model 1, which gives the same links every time.
"""

from collections import Counter, defaultdict
from pathlib import Path


class Aligner:
    def __init__(self, **_):
        pass

    def align(self, source, target, forward, reverse):
        source, target = ([line.split() for line in side] for side in (source, target))
        _write(forward, _links(source, target))
        _write(reverse, ([link[::-1] for link in own] for own in _links(target, source)))


def _links(source, target):
    """Each target word's likeliest source word and, in a tie, the one nearest to the end."""
    table = defaultdict(lambda: 1.0)
    for _ in range(5):
        counts, totals = Counter(), Counter()
        for givens, words in zip(source, target, strict=True):
            for word in words:
                mass = sum(table[given, word] for given in givens)
                for given in givens:
                    counts[given, word] += table[given, word] / mass
                    totals[given] += table[given, word] / mass
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    for givens, words in zip(source, target, strict=True):
        backwards = range(len(givens))[::-1]
        yield [
            (max(backwards, key=lambda i: table[givens[i], word]), j)
            for j, word in enumerate(words)
        ]


def _write(path, sentences):
    Path(path).write_text("".join(" ".join(f"{i}-{j}" for i, j in own) + "\n" for own in sentences))
