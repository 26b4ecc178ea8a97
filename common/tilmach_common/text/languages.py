"""Chooses the text handling for a language."""

import re
from functools import cache

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.chinese import Chinese
from tilmach_common.text.language import Language
from tilmach_common.text.mongolian import Mongolian
from tilmach_common.text.tags import canonical_tag
from tilmach_common.text.uyghur import Uyghur

_SPECIAL: dict[str, type[Language]] = {
    "mn": Mongolian,
    "ug": Uyghur,
    "zh": Chinese,
    "zh-Hant": Chinese,
}


@cache
def get_language(tag: str) -> Language:
    canonical = canonical_tag(tag)
    if not re.fullmatch("[a-z]{2,3}|zh-Hant", canonical):
        raise InvalidInputError(f"{tag!r} is not a language code; examples are ug, mn and zh")
    return _SPECIAL.get(canonical, Language)(canonical)
