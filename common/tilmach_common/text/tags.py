"""One spelling for each language tag."""

import re

_THREE_LETTER_CODES = {"uig": "ug", "mon": "mn", "khk": "mn", "zho": "zh", "chi": "zh", "cmn": "zh"}
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


def canonical_tag(tag: str) -> str:
    """Drops case, script and region, except that Traditional Chinese stays apart."""
    language, *subtags = re.split("[-_]", tag.strip().lower())
    if language == "zt":  # LibreTranslate's own code
        return "zh-Hant"
    language = _THREE_LETTER_CODES.get(language, language)
    if language == "zh" and "hans" not in subtags and _TRADITIONAL.intersection(subtags):
        return "zh-Hant"
    return language
