"""Supervised segmentation: a character CRF that marks where each morph starts."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

import pycrfsuite

from tilmach_segmenter.morphology_file import Analysis

_STEM, _FIRST_SUFFIX, _LATER_SUFFIX, _INSIDE_SUFFIX = "S", "F", "L", "I"
_CONTEXT = 5  # characters on each side of a position
_TRAINING = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}


class CrfAnalyser:
    FILE = "morphs.crfsuite"

    def __init__(self, folder: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open(str(folder / self.FILE))

    @classmethod
    def train(cls, gold: Iterable[tuple[str, Analysis]], folder: Path) -> None:
        trainer = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
        for word, analysis in gold:
            trainer.append(_features(word), _labels(word, surface_boundaries(word, analysis)))
        trainer.train(str(folder / cls.FILE))

    def analyse(self, word: str) -> Analysis:
        labels = self._tagger.tag(_features(word))
        starts = [i for i in range(1, len(word)) if labels[i] in (_FIRST_SUFFIX, _LATER_SUFFIX)]
        return tuple(word[start:end] for start, end in pairwise([0, *starts, len(word)]))


def surface_boundaries(word: str, analysis: Analysis) -> list[int]:
    """Where each suffix starts in the word, also if the morphs are given in dictionary form."""
    # From the end, because suffixes change less than the stems before them.
    blocks = SequenceMatcher(None, "".join(analysis)[::-1], word[::-1]).get_matching_blocks()
    places = {a + i: b + i for a, b, size in blocks for i in range(size)}
    ends = [0, *accumulate(len(morph) for morph in reversed(analysis[1:]))]
    starts = set()
    for near, far in pairwise(ends):
        matched = [places[i] for i in range(near, far) if i in places]
        if matched:
            starts.add(len(word) - 1 - matched[-1])
    return sorted(starts - {0})


def _labels(word: str, boundaries: list[int]) -> list[str]:
    stem_length = boundaries[0] if boundaries else len(word)
    labels = [_STEM] * stem_length + [_INSIDE_SUFFIX] * (len(word) - stem_length)
    for boundary in boundaries:
        labels[boundary] = _FIRST_SUFFIX if boundary == stem_length else _LATER_SUFFIX
    return labels


def _features(word: str) -> list[list[str]]:
    padded = f" {word} "
    return [
        [
            "bias",
            f"before={padded[:i]}",
            f"after={padded[i:]}",
            *(f"left={padded[i - n : i]}" for n in range(1, min(i, _CONTEXT) + 1)),
            *(f"right={padded[i : i + n]}" for n in range(1, min(len(padded) - i, _CONTEXT) + 1)),
            *(f"across{n}={padded[max(0, i - n) : i + m]}" for n, m in ((1, 1), (2, 2), (1, 3))),
        ]
        for i in range(1, len(word) + 1)
    ]
