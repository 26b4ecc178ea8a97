"""A character CRF that marks where each morph starts. Only a stored model can have one."""

import threading
from itertools import pairwise
from pathlib import Path

import pycrfsuite

from tilmach_segmenter.morphotactics import Segmentation

_SUFFIX_STARTS = ("F", "L")  # of the first suffix, and of later ones
_CONTEXT = 5  # characters on each side of a position


class CrfAnalyser:
    """Cuts a word into morphs with a stored CRF."""

    def __init__(self, folder: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open(str(folder / "morphs.crfsuite"))
        self._lock = threading.Lock()  # a tagger holds the word that it works on

    def analyses(self, word: str) -> list[tuple[Segmentation, float]]:
        with self._lock:
            labels = self._tagger.tag(_features(word))
        starts = [i for i in range(1, len(word)) if labels[i] in _SUFFIX_STARTS]
        morphs = tuple(word[start:end] for start, end in pairwise([0, *starts, len(word)]))
        return [(Segmentation(morphs, morphs), 1.0)]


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
