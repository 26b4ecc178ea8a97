"""Measures how well the warnings and the quality score tell good translations from bad ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import correlation, fmean

import numpy as np

from tilmach_common.rpc.warnings import kind_name
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_training.evaluation.metrics import sentence_chrf

_LEAST_OF_A_LENGTH = 5  # sentences


@dataclass(frozen=True)
class WarningCount:
    """The sentences that have one kind of warning."""

    sentences: int
    chrf: float  # their mean


@dataclass(frozen=True)
class QualityFit:
    """The predicted quality against each sentence's true chrF."""

    predicted: float  # the mean
    true: float
    correlation: float | None  # Pearson's
    correlation_at_equal_length: float | None  # once each source length's means are taken out


@dataclass(frozen=True)
class Trust:
    """What a test set shows of the warnings and the quality score."""

    warnings: dict[str, WarningCount]  # by kind, and "none"
    quality: QualityFit | None

    def table(self) -> list[list[str]]:
        rows = [[k, f"{w.sentences:,}", f"{w.chrf:.1f}"] for k, w in self.warnings.items()]
        return [["warning", "sentences", "their chrF"], *rows]

    def quality_line(self) -> str:
        if not (fit := self.quality):
            return "The model predicts no quality; `tilmach train --from` adds that."
        overall, equal = (
            "none" if r is None else f"{r:.2f}"
            for r in (fit.correlation, fit.correlation_at_equal_length)
        )
        return (
            f"Quality: {fit.predicted:.1f} predicted, against a mean sentence chrF of "
            f"{fit.true:.1f}. Correlation {overall}, and {equal} at equal length."
        )


def assess(
    translations: Sequence[Translation], sources: Sequence[str], references: Sequence[str]
) -> Trust:
    chrf = sentence_chrf([translation.text for translation in translations], references)
    by_kind: dict[str, list[float]] = {}
    for translation, score in zip(translations, chrf, strict=True):
        for kind in set(map(kind_name, translation.warnings)) or {"none"}:
            by_kind.setdefault(kind, []).append(score)
    warnings = {
        kind: WarningCount(len(by_kind[kind]), fmean(by_kind[kind])) for kind in sorted(by_kind)
    }
    scored = [i for i, translation in enumerate(translations) if translation.HasField("quality")]
    if not scored:
        return Trust(warnings, None)
    pairs = np.array([(translations[i].quality, chrf[i]) for i in scored])
    lengths = np.array([len(sources[i].split()) for i in scored])
    groups = (pairs[lengths == length] for length in np.unique(lengths))
    centred = [row for g in groups if len(g) >= _LEAST_OF_A_LENGTH for row in g - g.mean(axis=0)]
    predicted, true = pairs.mean(axis=0).tolist()
    return Trust(warnings, QualityFit(predicted, true, _pearson(list(pairs)), _pearson(centred)))


def _pearson(rows: Sequence[Sequence[float]]) -> float | None:
    if len(rows) < 2 or np.ptp(rows, axis=0).min() < 1e-6:
        return None
    return float(correlation(*zip(*rows, strict=True)))
