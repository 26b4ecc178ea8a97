"""Moses's named groups of features, and where their values are in our feature vector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, count, pairwise, takewhile

from tilmach_decoder import features
from tilmach_decoder.moses.ini import Parameter

UNKNOWN, WORDS, PHRASES, DISTORTION = (
    "UnknownWordPenalty",
    "WordPenalty",
    "PhrasePenalty",
    "Distortion",
)
TRANSLATION, REORDERING, LANGUAGE_MODEL = "TranslationModel", "LexicalReordering", "LM"

MEMBERS: dict[str, tuple[str, ...]] = {
    UNKNOWN: (features.UNKNOWN_WORD,),
    WORDS: ("word_penalty",),
    PHRASES: ("phrase_penalty",),
    DISTORTION: ("distortion",),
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


def all_sets(weights: dict[str, float], score_counts: Sequence[int] = ()) -> list[FeatureSet]:
    """The sets of a model in our own format. `score_counts` are of the tables that it merged."""
    groups = {kind: [names] for kind, names in MEMBERS.items()}
    lm_names = takewhile(
        lambda names: names[0] in weights, map(features.language_model_names, count())
    )
    groups[LANGUAGE_MODEL] = [tuple(filter(weights.__contains__, names)) for names in lm_names]
    scores = features.table_names(weights)
    ends = accumulate(score_counts or [len(scores)], initial=0)
    groups[TRANSLATION] = [tuple(scores[start:end]) for start, end in pairwise(ends)]
    return [
        FeatureSet(kind, f"{kind}{index}", names)
        for kind in _PRINT_ORDER
        for index, names in enumerate(groups[kind])
    ]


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
    # The first table and language model also answer to the names that Moses's training gives them.
    usual_names = {f"{each.kind}0": each for each in reversed(sets)}
    groups: list[list[str]] = []
    for word in " ".join(parameter.values).replace(" =", "=").replace("=", "= ").split():
        if word.endswith("=") or not groups:
            groups.append([])
        groups[-1].append(word)
    weights: dict[str, float] = {}
    for label, *values in groups:
        found = (usual_names | by_name).get(label.removesuffix("="))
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
