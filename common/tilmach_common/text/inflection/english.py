"""English inflection: the plural, the possessive, and regular verbs."""

from collections.abc import Iterator

import regex

from tilmach_common.text.inflection.grammar import Paradigm, Reading, WrittenGrammar

_ENDINGS = "‹['’]s|(?<![s'’])s|(?<=[sxzoi]|[cs]h|v)es|(?<![aeo])ed|(?<=e)d|ing›"
# Such a stem would have doubled its consonant, so "hoping" is not from "hop".
_SHORT_SYLLABLE = regex.compile("[^aeiou]*[aeiou][^aeiouwxy]")
_IRREGULAR_PLURALS = {
    "children": "child",
    "criteria": "criterion",
    "feet": "foot",
    "indices": "index",
    "matrices": "matrix",
    "men": "man",
    "mice": "mouse",
    "teeth": "tooth",
    "vertices": "vertex",
    "women": "woman",
}


def _bases(stem: str, ending: str) -> Iterator[str]:
    if not regex.search("[aeiouy]", stem) and ending != "s":
        return  # "thing", "shed"
    if ending in ("ed", "ing"):
        if not _SHORT_SYLLABLE.fullmatch(stem):
            yield stem
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        if ending == "ing":
            yield stem + "e"
    elif ending != "d" or regex.search("[aeiouy]", stem[:-1]):
        yield stem
    if ending in ("es", "ed") and stem[-1] == "i":
        yield stem[:-1] + "y"
    if ending == "es" and stem[-1] == "v":
        yield from (stem[:-1] + "f", stem[:-1] + "fe")
    if ending == "es" and stem[-1] in "sx" and len(stem) > len("bas"):
        yield stem + "is"  # analysis, analyses


ENGLISH = WrittenGrammar(
    [Paradigm(_ENDINGS, _bases)],
    irregular={plural: Reading(base, ("s",)) for plural, base in _IRREGULAR_PLURALS.items()},
)
