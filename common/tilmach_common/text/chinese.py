"""Chinese: one character set, one segmentation, and no spaces in the output."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import regex

from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD

NUMERALS = frozenset("零一二两三四五六七八九十百千万亿萬億")

_TRADITIONAL_TABLES = {"zh-TW": "s2tw", "zh-HK": "s2hk"}
_HAN = regex.compile(r"\p{Han}")
_HAN_RUN = regex.compile(r"\p{Han}+")
_LETTER = regex.compile(LETTER, regex.V1)


class Chinese(Language):
    """Cuts Chinese into words, and writes it a character at a time."""

    scripts = ("CJK",)
    spaced = False
    # Spaces between characters are someone else's segmentation, or stray.
    _word_pattern = (
        rf"\p{{Han}}+(?:[^\S\n]+\p{{Han}}+)*|{LETTER}+(?:['’-]{LETTER}+)*"
        r"|[\p{Hiragana}\p{Katakana}]"
    )
    _visible_format_characters = ""

    def word_tokens(self, word: str) -> Sequence[str]:
        # With little data, characters translate better than a segmenter's words.
        return tuple(word) if _HAN.match(word) else (word,)

    def join(self, tokens: Sequence[str]) -> str:
        parts = []
        previous_spaced = False
        for token in tokens:
            spaced = _needs_spaces(token)
            parts.append(" " + token if spaced and previous_spaced else token)
            previous_spaced = spaced
        return "".join(parts)

    def _make_words(self, text: str, start: int) -> Iterator[Word]:
        if not _HAN.match(text):
            yield from super()._make_words(text, start)
            return
        import rjieba  # loads its dictionary, which joining does not need

        places = [start + i for i, character in enumerate(text) if not character.isspace()]
        characters = unicodedata.normalize("NFKC", "".join(text.split()))
        if self.tag == "zh":
            characters = _converter("t2s").convert(characters)
        done = 0
        for word in rjieba.cut(characters):
            first, last = (places[min(i, len(places) - 1)] for i in (done, done + len(word) - 1))
            yield Word(TOKEN_KIND_WORD, word, first, last + 1)
            done += len(word)


def to_traditional(text: str, tag: str, keep: Iterable[str] = ()) -> str:
    """Keeps the length. `tag` is a `regional_tag`, and each text of `keep` stays as it is."""
    converter = _converter(_TRADITIONAL_TABLES.get(tag, "s2t"))
    converted = _HAN_RUN.sub(lambda run: converter.convert(run[0]), text)
    for kept in filter(None, keep):
        for found in regex.finditer(regex.escape(kept), text):
            converted = converted[: found.start()] + kept + converted[found.end() :]
    return converted


def to_simplified(text: str) -> str:
    """Keeps the length."""
    return _HAN_RUN.sub(lambda run: _converter("t2s").convert(run[0]), text)


def may_be_traditional(text: str) -> bool:
    """False only for text that is plainly simplified. Many words are the same in both."""
    characters = "".join(_HAN.findall(text))
    in_big5 = len(characters.encode("cp950", errors="ignore")) == 2 * len(characters)
    return in_big5 or _converter("t2s").convert(characters) != characters


@cache
def _converter(direction: str) -> Any:
    import opencc

    return opencc.OpenCC(direction)


@lru_cache(maxsize=1 << 16)
def _needs_spaces(token: str) -> bool:
    """Whether a token would run into a neighbour of its own sort, as two Latin words would."""
    return _LETTER.search(token) is not None
