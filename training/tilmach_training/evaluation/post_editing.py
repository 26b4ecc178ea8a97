"""Simulates a translator who corrects each sentence before the next is translated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from tilmach_common.console import StepProgress
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import sentence_key
from tilmach_common.text.languages import get_language
from tilmach_common.v1.translator_pb2 import LanguagePair, Translation
from tilmach_formats.corpus import Corpus
from tilmach_training.evaluation.metrics import bleu_metric

_MOST_POINTS, _LEAST_IN_A_POINT = 10, 50  # of the curve
_BAR = 40  # characters, for the highest score


class Translator(Protocol):
    """What the simulation needs of the Python client."""

    def translate_batch(self, texts: Iterable[str]) -> list[Translation]: ...
    def learn(self, pairs: Iterable[tuple[str, str]]) -> object: ...
    def pair(self) -> LanguagePair: ...


def new_segments(sources: Sequence[str], static: Sequence[Translation], language: str) -> list[int]:
    """The indexes of those whose words neither the training memory nor an earlier segment has."""
    source_language, new, seen = get_language(language), [], set[str]()
    for index, (source, translation) in enumerate(zip(sources, static, strict=True)):
        key = sentence_key(source, source_language)
        known = (sentence_key(match.source, source_language) for match in translation.matches)
        if key not in seen and key not in known:
            new.append(index)
        seen.add(key)
    return new


@dataclass(frozen=True)
class Comparison:
    """BLEU on some segments, without learning and with it."""

    segments: int
    static: float
    learning: float


@dataclass(frozen=True)
class PostEditing:
    """What learning gains."""

    all: Comparison
    new: Comparison
    curve: list[Comparison]  # of the new segments, in equal parts

    @classmethod
    def simulate(cls, translator: Translator, corpus: Corpus, progress: StepProgress) -> Self:
        """The translator must have no corrections yet, and keeps those that it is given."""
        model, pairs = translator.pair().model, [p for p in corpus.pairs if p.source.strip()]
        static = translator.translate_batch(pair.source for pair in pairs)
        new = new_segments([pair.source for pair in pairs], static, model.source_language)
        if not new:
            raise InvalidInputError(f"{corpus.name} has no sentence that the model's memory lacks")
        learning = []
        for pair in progress.track(pairs):
            [translation] = translator.translate_batch([pair.source])
            if translation.status.code:
                message = translation.status.message
                raise InvalidInputError(f"{corpus.name}, line {pair.line}: {message}")
            learning.append(translation.text)
            translator.learn([(pair.source, pair.target)])

        def compare(indexes: Sequence[int]) -> Comparison:
            metric = bleu_metric(model.target_language, [pairs[i].target for i in indexes])
            outputs = [static[i].text for i in indexes], [learning[i] for i in indexes]
            before, after = (metric.corpus_score(texts, None).score for texts in outputs)
            return Comparison(len(indexes), before, after)

        count = max(1, min(_MOST_POINTS, len(new) // _LEAST_IN_A_POINT))
        parts = (new[len(new) * i // count : len(new) * (i + 1) // count] for i in range(count))
        return cls(compare(range(len(pairs))), compare(new), list(map(compare, parts)))

    def table(self) -> list[list[str]]:
        rows = [["BLEU", "segments", "without learning", "learning", "gain"]]
        for name, row in (("all", self.all), ("new", self.new)):
            scores = f"{row.static:.2f}", f"{row.learning:.2f}", f"{row.learning - row.static:+.2f}"
            rows.append([name, f"{row.segments:,}", *scores])
        return rows

    def plot(self) -> list[str]:
        """A bar for each part of the curve: = is the score without learning, and # the gain."""
        unit = _BAR / max(1, *(max(part.static, part.learning) for part in self.curve))
        lines, done = ["new segments, in order (= without learning, # gained)"], 0
        for part in self.curve:
            bar = "=" * round(unit * min(part.static, part.learning))
            bar = bar.ljust(round(unit * part.learning), "#")
            span = f"{done + 1:,}-{done + part.segments:,}"
            lines.append(f"{span:>13}  {bar:<{_BAR}}  {part.static:5.1f} to {part.learning:5.1f}")
            done += part.segments
        return lines
