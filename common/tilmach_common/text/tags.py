"""One spelling for each language tag."""

import re

TRADITIONAL = "zh-Hant"

_REGIONS = {"tw": "zh-TW", "hk": "zh-HK", "mo": "zh-HK"}
_THREE_LETTER_CODES = {"uig": "ug", "mon": "mn", "khk": "mn", "zho": "zh", "chi": "zh", "cmn": "zh"}
_TRADITIONAL_SUBTAGS = {"hant", "tw", "hk", "mo"}


def canonical_tag(tag: str) -> str:
    """Drops case, script and region, except that Traditional Chinese stays apart."""
    language, *subtags = re.split("[-_]", tag.strip().lower())
    if language == "zt":  # LibreTranslate's own code
        return TRADITIONAL
    language = _THREE_LETTER_CODES.get(language, language)
    if language == "zh" and "hans" not in subtags and _TRADITIONAL_SUBTAGS.intersection(subtags):
        return TRADITIONAL
    return language


def regional_tag(tag: str) -> str:
    """Also keeps apart Taiwan and Hong Kong, which write some characters differently."""
    canonical = canonical_tag(tag)
    if canonical != TRADITIONAL:
        return canonical
    subtags = re.split("[-_]", tag.strip().lower())
    return next((_REGIONS[subtag] for subtag in subtags if subtag in _REGIONS), canonical)


def target_tags(learnt: str) -> list[str]:
    """The languages that a model can write, first the one that it learnt."""
    return [learnt, TRADITIONAL] if learnt == "zh" else [learnt]
