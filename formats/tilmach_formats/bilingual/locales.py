"""Chooses among the language tags that a file declares."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import regex
from babel.core import Locale, get_global

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.document import Upload

ENGLISH = "en"  # the language of msgids and of an application's default locale

OTHER_LANGUAGES = "in other languages"  # the reason in a summary

_LOCALE = re.compile(
    r"[a-z]{2,3}(?:[-_](?P<script>[a-z]{4}))?(?:[-_](?P<region>[a-z]{2}|\d{3}))?(?:\.utf-?8)?(?:@\w+)?",
    re.IGNORECASE | re.ASCII,
)
# Unicode's scripts behind the codes that stand for a mixture or a style.
_MIXTURES = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hira Kana", "Kore": "Hang Han"}
_LETTER, _NOT_LATIN = regex.compile(r"\p{L}"), regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")
_SAMPLED_TEXTS = 200
_SCRIPT_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}  # as in ug@latin


class OtherLanguagesError(InvalidInputError):
    """A sound file that is not in the languages asked for."""


def other_languages(upload: Upload, reason: str) -> OtherLanguagesError:
    return OtherLanguagesError(f"{upload.name}: {reason}")


def no_unit_error(upload: Upload, declared: Iterable[str]) -> OtherLanguagesError:
    held = ", ".join(sorted(set(map(language_of, declared))))[:200]
    wanted = f"{upload.source} and {upload.target}"
    return other_languages(upload, f"no unit has both {wanted}; it has {held}")


def is_locale(name: str) -> bool:
    """Whether it is a known language, with perhaps a known script and region."""
    if not (parts := _LOCALE.fullmatch(name)):
        return False
    named = language_of(name).partition("-")[0], parts["script"], parts["region"]
    return all(
        subtag.lower() in known for subtag, known in zip(named, _subtags(), strict=True) if subtag
    )


@cache
def _subtags() -> list[set[str]]:
    english = Locale(ENGLISH)
    return [
        set(map(str.lower, names))
        for names in (english.languages, english.scripts, english.territories)
    ]


@lru_cache(maxsize=1024)
def language_of(tag: str) -> str:
    """The canonical tag, also of a POSIX locale such as zh_CN.UTF-8."""
    return canonical_tag(re.split("[.@]", tag)[0])


@lru_cache(maxsize=1024)
def script_code(tag: str) -> str:
    """The script that a tag names or implies: Cyrl for mn and mn-MN, Mong for mn-CN."""
    _, *subtags = re.split("[-_.@]", tag.strip().lower())
    for subtag in subtags:
        if subtag in _SCRIPT_MODIFIERS or (len(subtag) == 4 and subtag.isalpha()):
            return _SCRIPT_MODIFIERS.get(subtag, subtag.title())
    language = language_of(tag).replace("-", "_")
    likely = get_global("likely_subtags")
    for name in (*(f"{language}_{region.upper()}" for region in subtags), language):
        if name in likely:
            return str(likely[name]).split("_")[1]
    return ""


def tags_for(wanted: str, declared: Iterable[str]) -> set[str]:
    """Those of the wanted language. If they are in several scripts, those in its usual one."""
    tags = {tag for tag in declared if language_of(tag) == language_of(wanted)}
    return {tag for tag in tags if script_code(tag) == script_code(wanted)} or tags


def is_latin(tag: str) -> bool:
    return script_code(tag) in ("Latn", "")


def looks_like(tag: str, texts: Sequence[str]) -> bool:
    """Whether most of the texts are in the language's usual script.

    Latin names and placeholders turn up in any language, so they decide nothing.
    """
    sample = list(filter(_LETTER.search, texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]))
    if is_latin(tag):
        return sum(not _NOT_LATIN.search(text) for text in sample) > len(sample) / 2
    scripts = _MIXTURES.get(script_code(tag), script_code(tag)).split()
    own = regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts))
    return sum(bool(own.search(text)) for text in sample) > len(sample) / 2
