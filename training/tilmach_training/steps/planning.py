"""Chooses a model's phrase-based systems to suit its two languages."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.system import (
    CHARACTER,
    MORPHEME,
    PHRASE_BASED,
    STEM,
    SUBWORD,
    WORD,
    System,
)
from tilmach_common.text.language import Language

# What each system reads and writes, by its name.
_PLAIN = {name: (name, WORD) for name in (WORD, STEM, MORPHEME)}
_INTO_RICH = {
    WORD: (WORD, WORD),
    STEM: (STEM, WORD),
    MORPHEME: (MORPHEME, MORPHEME),
    SUBWORD: (WORD, SUBWORD),
}
_FROM_CHINESE = {WORD: (WORD, WORD), CHARACTER: (CHARACTER, WORD)}
_FROM_CHINESE_INTO_RICH = {
    WORD: (WORD, WORD),
    CHARACTER: (CHARACTER, MORPHEME),
    MORPHEME: (WORD, MORPHEME),
    SUBWORD: (CHARACTER, SUBWORD),
}

_LEAST_WORDS = 1_000  # different ones, for suffixes to be found in
_FORMS_FOR_A_START, _START = 1.9, 5  # different words for each different start of so many letters


def has_many_forms(sentences: Iterable[Sequence[str]]) -> bool:
    words = Counter(word for words in sentences for word in words if word.isalpha())
    starts = {word[:_START] for word in words}
    return len(words) >= max(_LEAST_WORDS, _FORMS_FOR_A_START * len(starts))


def plan_systems(
    wanted: Sequence[str], source: Language, *, has_gold: bool, is_rich: bool
) -> tuple[System, ...]:
    """All that suit, or the `wanted`. `has_gold` is of the source, and `is_rich` of the target."""
    if source.spaced or has_gold:
        usual = _INTO_RICH if is_rich else _PLAIN
        if has_gold:
            usual = usual | {SUBWORD: (SUBWORD, SUBWORD if is_rich else WORD)}
    else:
        usual = _FROM_CHINESE_INTO_RICH if is_rich else _FROM_CHINESE
    if unknown := [name for name in wanted if name not in usual]:
        raise InvalidInputError(
            f"there is no granularity {unknown[0]!r}; choose from {', '.join(usual)}"
            + (
                ""
                if SUBWORD in usual or not source.spaced
                else f", and {SUBWORD} with --morphology"
            )
        )
    return tuple(
        System(name, PHRASE_BASED, reads, writes=writes)
        for name, (reads, writes) in usual.items()
        if name in wanted or not wanted
    )
