"""Undoes the sound changes that a language's suffixes cause in its stems."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tilmach_common.text.language import Language
from tilmach_segmenter.morphotactics import Segmentation


@dataclass(frozen=True)
class StemRestorer:
    """The language says what a stem may have been, and other words say which of those exist."""

    language: Language
    attested: dict[str, int]  # how many words have each stem where nothing could change it

    @classmethod
    def estimate(cls, words: Iterable[Segmentation], language: Language) -> "StemRestorer":
        unchanged = (each.morphs[0] for each in words if not _options(each, language))
        return cls(language, dict(Counter(unchanged)))

    def stems(self, segmentation: Segmentation) -> dict[str, float]:
        """Each possible stem with its probability."""
        written = segmentation.morphs[0]
        options = {written: 1.0} | _options(segmentation, self.language)
        odds = {stem: weight * self.attested.get(stem, 0) for stem, weight in options.items()}
        total = sum(odds.values())
        return {stem: value / total for stem, value in odds.items() if value} or {written: 1.0}


def _options(segmentation: Segmentation, language: Language) -> dict[str, float]:
    return language.unweakened_stems(segmentation.morphs[0], "".join(segmentation.pieces[1:]))
