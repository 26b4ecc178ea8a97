"""Mongolian: look-alike letters, suffixes on names, and the traditional script's separators."""

import regex

from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION, TOKEN_KIND_WORD

_SUFFIX_SPACE = "\u202f"
_DASHES = frozenset("-\u2010\u2011–")
_CLOSING_MARKS = tuple('»”“")')
# Variation selectors and the vowel separator choose a glyph; the word is the same.
_GLYPH_CONTROLS = dict.fromkeys(range(0x180B, 0x1810))
# Fita, and the Ukrainian letters that stood in for ө and ү in older fonts.
_CYRILLIC_STAND_INS = str.maketrans("ѳѲєЄїЇ", "өӨөӨүҮ")
_LATIN_LOOK_ALIKES = str.maketrans("aceopxyABCEHKMOPTXY", "асеорхуАВСЕНКМОРТХУ")

_LATIN = regex.compile(r"\p{Latin}")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_NAME_WITH_TAIL = regex.compile(r"([\p{Latin}\d]+)(\p{Cyrillic}+)")
# Up to three endings of case, number, possession or order, each with its linking consonant.
_ENDINGS = regex.compile(
    r"(?:[нг]?(?:(?:ы|ий)[нг]?|[аэоөи]?д|(?:аа|ээ|оо|өө)[ср]?|(?:уу|үү)д)"
    r"|[гтрн]|т[аэо]й|[рл](?:уу|үү)|дугаар|дүгээр|х(?:[аэоө]н|и|ь)?){1,3}"
)


class Mongolian(Language):
    """Normalises Mongolian spelling, and finds the suffixes that the spelling marks."""

    scripts = ("CYRILLIC", "MONGOLIAN")
    _word_pattern = rf"{LETTER}+(?:(?:['’\u180e]|\u202f(?=\p{{Mongolian}})){LETTER}+)*|\p{{Han}}"
    _visible_format_characters = ""
    _marked_suffix = regex.compile(
        rf"(?:[-\u2010\u2011]|(?=\p{{Ll}}))(?!\p{{Lu}}\p{{Ll}})((?i:{_ENDINGS.pattern}))(?!\p{{L}})"
    )

    def with_detached_suffixes(self, words: list[Word]) -> list[Word]:
        """Those after an en dash or a closing mark: МУИС–ийн, «Эрдэнэт»-д.

        The mark itself takes the suffix, whose translation so stays outside the quotation.
        """
        result: list[Word] = []
        for word in words:
            result.append(word)
            if len(result) > 2 and self._is_detached_suffix(*result[-3:]):
                result[-3:] = [result[-3]._replace(end=word.end, suffixes=(word.surface,))]
        return result

    def fold(self, surface: str) -> str:
        return surface.lower().translate(_GLYPH_CONTROLS)

    def _normalise(self, word: str) -> str:
        # NFKC would turn the suffix space into a plain one.
        parts = map(super()._normalise, word.split(_SUFFIX_SPACE))
        word = _SUFFIX_SPACE.join(parts).translate(_CYRILLIC_STAND_INS)
        if not (_LATIN.search(word) and _CYRILLIC.search(word)):
            return word
        named = _NAME_WITH_TAIL.fullmatch(word)
        if named and len(named[1]) > 2 and self._is_suffix(named[2]):
            return word
        respelled = word.translate(_LATIN_LOOK_ALIKES)
        return word if _LATIN.search(respelled) else respelled

    def _split_marked_suffixes(self, word: Word) -> Word:
        if word.kind != TOKEN_KIND_WORD:
            return word
        named = _NAME_WITH_TAIL.fullmatch(word.surface)
        stem, *suffixes = named.groups() if named else word.surface.split(_SUFFIX_SPACE)
        return word._replace(surface=stem, suffixes=tuple(suffixes))

    def _is_detached_suffix(self, host: Word, dash: Word, word: Word) -> bool:
        if dash.surface not in _DASHES or (host.end, dash.end) != (dash.start, word.start):
            return False
        is_host = host.kind != TOKEN_KIND_PUNCTUATION or host.surface in _CLOSING_MARKS
        is_plain = word.kind == TOKEN_KIND_WORD and not (host.suffixes or word.suffixes)
        return is_host and is_plain and word.surface.islower() and self._is_suffix(word.surface)

    def _is_suffix(self, word: str) -> bool:
        # A capital starts the second half of a name such as Бат-Од.
        second_name = len(word) > 1 and word.istitle()
        return not second_name and _ENDINGS.fullmatch(word.lower()) is not None
