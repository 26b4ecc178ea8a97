"""Supervised analysis: morphotactics proposes analyses, and a log-linear model ranks them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path

from tilmach_common.model.storage import read_json, write_json
from tilmach_common.text.language import Language
from tilmach_common.text.mongolian import Mongolian
from tilmach_segmenter.analysis_features import WordFeatures
from tilmach_segmenter.evidence import Evidence, PartialEvidence
from tilmach_segmenter.mongolian_inflection import infer_analyses
from tilmach_segmenter.morph_alignment import align_morphs
from tilmach_segmenter.morphology_file import Analysis, GoldWord
from tilmach_segmenter.morphotactics import Morphotactics, Segmentation

_GOLD, _WEIGHTS = "gold.json", "ranker.json"
_MOST_EXAMPLES = 30_000  # further gold words still serve as evidence
# In a word list nearly every stem occurs in other entries, but text is full of new ones.
_NEW_STEM_SHARE = 0.05  # of the examples, for which the stem's other words are hidden
_RARE_STEM = 12  # gold words; a commoner stem is never hidden


class RankingAnalyser:
    """Ranks the proposed analyses of a word by a model trained on gold data."""

    def __init__(self, folder: Path, corpus_words: Collection[str], language: Language) -> None:
        counts = Counter[Segmentation]()
        for pieces, morphs, count in read_json(folder / _GOLD):
            counts[Segmentation(tuple(pieces), tuple(morphs))] = count
        self._gold = _by_word(counts)
        self._morphotactics = Morphotactics(counts)
        self._evidence = PartialEvidence(Evidence(counts, corpus_words, language))
        self._weights: dict[str, float] = read_json(folder / _WEIGHTS)

    @staticmethod
    def train(
        gold: Iterable[GoldWord],
        corpus_words: Collection[str],
        language: Language,
        folder: Path,
    ) -> None:
        counts = _aligned(gold)
        if isinstance(language, Mongolian):
            counts += _aligned(infer_analyses(counts, corpus_words))
        write_json(folder / _GOLD, [(*each, count) for each, count in counts.items()], indent=None)
        weights = _train_weights(counts, Evidence(counts, corpus_words, language))
        write_json(folder / _WEIGHTS, weights, indent=0)

    def analyses(self, word: str) -> list[tuple[Segmentation, float]]:
        """The word's analyses with their probabilities, likeliest first."""
        if word in self._gold:
            counts = self._gold[word]
            return [(each, count / counts.total()) for each, count in counts.most_common()]
        features = WordFeatures(word, self._evidence, self._score)
        scores = {each: sum(features.of(each)) for each in self._morphotactics.candidates(word)}
        best = max(scores.values())
        odds = {each: math.exp(score - best) for each, score in scores.items()}
        return _merged(sorted(odds.items(), key=lambda pair: -pair[1]))

    def _score(self, features: Iterator[str]) -> float:
        return sum(map(self._weights.get, features, repeat(0.0)))


def _aligned(gold: Iterable[GoldWord]) -> Counter[Segmentation]:
    counts = Counter[Segmentation]()
    for (word, morphs), count in Counter(gold).items():
        if pieces := align_morphs(word, morphs):
            counts[Segmentation(pieces, morphs)] = count
    return counts


def _merged(odds: Sequence[tuple[Segmentation, float]]) -> list[tuple[Segmentation, float]]:
    """Adds up the ways to spell the same morphs."""
    total = sum(value for _, value in odds)
    first: dict[Analysis, Segmentation] = {}
    shares: dict[Segmentation, float] = defaultdict(float)
    for each, value in odds:
        shares[first.setdefault(each.morphs, each)] += value / total
    return sorted(shares.items(), key=lambda pair: -pair[1])


def _by_word(counts: Counter[Segmentation]) -> dict[str, Counter[Segmentation]]:
    words: dict[str, Counter[Segmentation]] = {}
    for each, count in counts.items():
        words.setdefault(each.word, Counter())[each] = count
    return words


def _train_weights(counts: Counter[Segmentation], evidence: Evidence) -> dict[str, float]:
    from tilmach_segmenter.maximum_entropy import RankerTrainer  # only training has SciPy

    trainer, morphotactics = RankerTrainer(), Morphotactics(counts)
    words, rng = list(_by_word(counts).items()), random.Random(0)
    families: dict[str, list[Segmentation]] = defaultdict(list)
    for each in counts:
        families[each.morphs[0]].append(each)
    for word, gold in rng.sample(words, min(len(words), _MOST_EXAMPLES)):
        stem, hidden = gold.most_common(1)[0][0].morphs[0], list(gold)
        if rng.random() < _NEW_STEM_SHARE and len(families[stem]) <= _RARE_STEM:
            hidden += (each for each in families[stem] if each not in gold)
        visible = PartialEvidence(evidence, hidden)
        unseen_stem = "" if visible.base_count((stem,)) else stem
        candidates = list(morphotactics.candidates(word, unseen_stem))
        right = [any(each.morphs == other.morphs for other in gold) for each in candidates]
        if any(right) and not all(right):
            features = WordFeatures(word, visible, trainer.add_part)
            trainer.add_choice(map(features.of, candidates), right)
    return trainer.train()
