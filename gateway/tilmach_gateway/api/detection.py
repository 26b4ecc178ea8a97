"""Tells which of the served languages a text is in."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import script_of
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD
from tilmach_gateway.translate.translator import PairTranslator

_CHARACTERS = 1_000  # are enough to tell by
_KNOWN, _SAME_SCRIPT = 1.0, 0.6  # what a word counts for a language


def detect(text: str, pairs: Sequence[PairTranslator], targets: bool) -> tuple[str, float]:
    """The likeliest source language, or target language if wanted, with a confidence to 100."""
    text = strip_tags(text[: 10 * _CHARACTERS])[:_CHARACTERS]
    scores = {pair.source.tag: _as_source(text, pair) for pair in pairs}
    scripts = [script_of(letter) for letter in text if letter.isalpha()]
    for tag in (pair.targets[0] for pair in pairs if targets and scripts):
        own = get_language(tag).scripts[:1]
        scores.setdefault(tag, sum(script in own for script in scripts) / len(scripts))
    best = max(scores, key=scores.__getitem__)
    return best, round(100 * scores[best], 1)


def detect_all(texts: Sequence[str], pairs: Sequence[PairTranslator]) -> list[tuple[str, float]]:
    """Each language that any text is in, with its mean confidence. The most text comes first."""
    confidences: dict[str, list[float]] = defaultdict(list)
    weights: dict[str, float] = defaultdict(float)
    for text in [text for text in texts if text.strip()] or [""]:
        tag, confidence = detect(text, pairs, targets=True)
        confidences[tag].append(confidence)
        weights[tag] += confidence * len(text)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    return [(tag, round(fmean(confidences[tag]), 1)) for tag in ranked]


def _as_source(text: str, pair: PairTranslator) -> float:
    language, known = pair.source, pair.memory.words
    words = [language.fold(w.surface) for w in language.words(text) if w.kind == TOKEN_KIND_WORD]
    total = 0.0
    for word in words:
        spellings = (language.transliterate(word, script) for script in language.scripts)
        if word in known or not known.isdisjoint(spellings):
            total += _KNOWN
        elif script_of(word) in language.scripts[:1]:
            total += _SAME_SCRIPT
    return total / max(1, len(words))
