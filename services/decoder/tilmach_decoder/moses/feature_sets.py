"""Moses's named groups of features, and where their values are in our feature vector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tilmach_decoder import features
from tilmach_decoder.moses.ini import Parameter

UNKNOWN, WORDS, PHRASES, DISTORTION = (
    "UnknownWordPenalty",
    "WordPenalty",
    "PhrasePenalty",
    "Distortion",
)
TRANSLATION, REORDERING, LANGUAGE_MODEL = "TranslationModel", "LexicalReordering", "LM"

_MEMBERS = {
    UNKNOWN: (features.UNKNOWN_WORD,),
    WORDS: ("word_penalty",),
    PHRASES: ("phrase_penalty",),
    DISTORTION: ("distortion",),
    LANGUAGE_MODEL: ("language_model",),
    REORDERING: features.REORDERING,
}
# Moses prints the features that need context first.
_PRINT_ORDER = (REORDERING, DISTORTION, LANGUAGE_MODEL, UNKNOWN, WORDS, PHRASES, TRANSLATION)


@dataclass(frozen=True)
class FeatureSet:
    """One of Moses's feature functions, which may have several values."""

    kind: str
    name: str  # such as LM0
    members: Sequence[str]  # our names

    @classmethod
    def of(cls, kind: str, name: str | None, score_count: int) -> "FeatureSet":
        members = _MEMBERS.get(kind) or features.translation_names(score_count)
        return cls(kind, name or f"{kind}0", members)


def all_sets(weights: dict[str, float]) -> list[FeatureSet]:
    """The sets of a model in our own format."""
    others = {name for names in _MEMBERS.values() for name in names} | {*features.NOT_IN_MOSES}
    scores = [name for name in features.in_native_order(weights) if name not in others]
    return [FeatureSet(kind, f"{kind}0", _MEMBERS.get(kind, scores)) for kind in _PRINT_ORDER]


def in_print_order(sets: Sequence[FeatureSet]) -> list[FeatureSet]:
    """As Moses lists them: by whether they need context, then as they were declared."""
    return sorted(sets, key=lambda each: each.kind not in _PRINT_ORDER[:3])


def parse_numbers(parameter: Parameter, words: Sequence[str]) -> list[float]:
    try:
        numbers = list(map(float, words))
    except ValueError:
        numbers = [math.nan]
    if not all(abs(number) < 1e30 for number in numbers):
        raise parameter.error(f"expected numbers, not {' '.join(words)!r}")
    return numbers


def parse_weights(parameter: Parameter, sets: Sequence[FeatureSet]) -> dict[str, float]:
    """Reads `LM0= 0.5 TranslationModel0= 0.2 …` into weights under our names."""
    by_name = {each.name: each for each in sets}
    groups: list[list[str]] = []
    for word in " ".join(parameter.values).replace(" =", "=").replace("=", "= ").split():
        if word.endswith("=") or not groups:
            groups.append([])
        groups[-1].append(word)
    weights: dict[str, float] = {}
    for label, *values in groups:
        found = by_name.get(label.removesuffix("="))
        if found is None:
            raise parameter.error(f"{label} is not one of the features: {', '.join(by_name)}")
        if len(values) != len(found.members):
            raise parameter.error(
                f"{found.name} needs {len(found.members)} weights, not {len(values)}"
            )
        weights.update(zip(found.members, parse_numbers(parameter, values), strict=True))
    return weights


def format_weights(each: FeatureSet, weights: dict[str, float], digits: int = 6) -> str:
    return f"{each.name}= " + " ".join(f"{weights[name]:.{digits}g}" for name in each.members)
