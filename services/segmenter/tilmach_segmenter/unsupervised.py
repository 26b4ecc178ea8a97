"""Unsupervised segmentation: Morfessor learns a morph lexicon, and Viterbi search applies it."""

import math
import random
from collections import Counter
from pathlib import Path

from tilmach_common.storage import read_json, write_json
from tilmach_segmenter.morphology_file import Analysis

_MOST_WORDS = 20_000  # rarer words add more time than morphs
_SHORTEST_STEM = 3


class MorfessorAnalyser:
    FILE = "morphs.json"

    def __init__(self, folder: Path) -> None:
        counts: dict[str, int] = read_json(folder / self.FILE)
        log_total = math.log(sum(counts.values()) + 1)
        self._costs = {morph: log_total - math.log(count) for morph, count in counts.items()}
        self._unseen_letter_cost = 2 * log_total

    @classmethod
    def train(cls, words: Counter[str], folder: Path) -> None:
        import morfessor  # only training needs it

        morfessor.utils.show_progress_bar = False
        random.seed(0)  # Morfessor shuffles with the global generator
        model = morfessor.BaselineModel()
        # Each word counts once: frequent words would otherwise be kept whole.
        model.load_data([(1, word) for word, _ in words.most_common(_MOST_WORDS)])
        if words:
            model.train_batch()
        write_json(folder / cls.FILE, dict(model.get_constructions()), indent=0)

    def analyse(self, word: str) -> Analysis:
        best: list[tuple[float, Analysis]] = [(0.0, ())]
        for end in range(1, len(word) + 1):
            best.append(
                min(
                    (cost + self._cost(word[start:end]), (*morphs, word[start:end]))
                    for start, (cost, morphs) in enumerate(best)
                )
            )
        stem, *suffixes = best[-1][1]
        # A letter or two say too little to be a stem.
        while suffixes and len(stem) < _SHORTEST_STEM:
            stem += suffixes.pop(0)
        return (stem, *suffixes)

    def _cost(self, morph: str) -> float:
        return self._costs.get(morph) or self._unseen_letter_cost * (len(morph) + 1)
