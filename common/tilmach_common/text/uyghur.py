"""Uyghur: presentation forms, tatweel, and its Arabic, Latin and Cyrillic alphabets."""

from collections.abc import Iterator

import regex
from umsc import UgMultiScriptConverter

from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION

_TATWEEL = "\u0640"
# NFKC would turn the forms of ە into U+0647, a letter that Uyghur does not use.
_BEFORE_NFKC = str.maketrans(
    {"\ufee9": "\u06d5", "\ufeea": "\u06d5", "\ufeeb": "\u06be", "\ufeec": "\u06be", _TATWEEL: None}
)
# A line in Latin letters has Latin punctuation, and a model should know both as one.
_PUNCTUATION = {",": "،", ";": "؛", "?": "؟"}
_NAME_WITH_SUFFIX = regex.compile(r"([\p{Latin}\d]+)(\p{Arabic}+)")
_UMSC_NAMES = {"ARABIC": "UAS", "LATIN": "ULS", "CYRILLIC": "UCS"}
_LATIN_VARIANTS = str.maketrans("ë’", "é'")


class Uyghur(Language):
    scripts = tuple(_UMSC_NAMES)
    _visible_format_characters = ""

    def fold(self, surface: str) -> str:
        return _PUNCTUATION.get(surface) or surface.lower()

    def transliterate(self, word: str, script: str) -> str | None:
        source, target = _UMSC_NAMES.get(script_of(word)), _UMSC_NAMES.get(script)
        if not source or not target:
            return None
        return str(UgMultiScriptConverter(source, target)(word.lower().translate(_LATIN_VARIANTS)))

    def _normalise(self, word: str) -> str:
        return super()._normalise(word.translate(_BEFORE_NFKC))

    def _make_words(self, text: str, start: int) -> Iterator[Word]:
        if text.strip(_TATWEEL):
            yield from super()._make_words(text, start)
        else:
            yield Word(TOKEN_KIND_PUNCTUATION, "—", start, start + len(text))

    def _split_marked_suffixes(self, word: Word) -> Word:
        match = _NAME_WITH_SUFFIX.fullmatch(word.surface)
        return word._replace(surface=match[1], suffixes=(match[2],)) if match else word
