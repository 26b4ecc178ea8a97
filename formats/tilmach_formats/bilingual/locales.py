"""Chooses among the language tags that a file declares."""

import re
from collections.abc import Iterable
from functools import lru_cache

from babel.core import get_global

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.document import Upload

ENGLISH = "en"  # the language of msgids and of an application's default locale

_SCRIPT_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}  # as in ug@latin


class OtherLanguagesError(InvalidInputError):
    """A sound file that is not in the languages asked for."""


def other_languages(upload: Upload, reason: str) -> OtherLanguagesError:
    return OtherLanguagesError(f"{upload.name}: {reason}")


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
    likely: dict[str, str] = dict(get_global("likely_subtags"))
    for name in (*(f"{language}_{region.upper()}" for region in subtags), language):
        if name in likely:
            return likely[name].split("_")[1]
    return ""


def tags_for(wanted: str, declared: Iterable[str]) -> set[str]:
    """Those of the wanted language. If they are in several scripts, those in its usual one."""
    tags = {tag for tag in declared if language_of(tag) == language_of(wanted)}
    return {tag for tag in tags if script_code(tag) == script_code(wanted)} or tags
