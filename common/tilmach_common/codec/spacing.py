"""Where a body of text puts spaces, such as around its marks and between scripts."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Self

import regex

from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import PLACEHOLDER
from tilmach_common.text.writing import MARKED_SUFFIX

# Whether the left token has a space before it, the two tokens' kinds, whether a space parts them,
# and how often that is so.
GapCount = tuple[bool, str, str, bool, int]

# Of Thai, Lao, Khmer or Burmese, whose spaces part phrases and not words.
SYLLABLE = r"[เ-ไເ-ໄ]?\p{Line_Break=SA}(?:[\u17d2\u1039]\p{L}|[\p{M}ะาำະາຳ])*"

_SPACED = rf"[{LETTER}--[\p{{Line_Break=SA}}\u0640]]"
_PIECE = regex.compile(
    rf"{PLACEHOLDER}|{SYLLABLE}|\u0640++(?!\p{{L}})|{_SPACED}+(?:[.,:_'’\u0640]{_SPACED}+)*|\S",
    regex.V1,
)
_LETTER = regex.compile(_SPACED, regex.V1)
_UNSPACED_LETTER = regex.compile(rf"[[\p{{L}}\p{{Line_Break=SA}}]--{_SPACED}]", regex.V1)
_WORD, _CAPITAL, _NUMBER, _UNSPACED = "a", "A", "0", "字"
_OPENING_QUOTE, _CLOSING_QUOTE = '"(', '")'
_PRIOR_COUNT = 3  # of the language's own rule


class Spacing:
    """Counts the gaps between each two kinds of token. A mark is a kind of its own."""

    def __init__(self, language: Language, counts: Iterable[GapCount]) -> None:
        self._language, self.counts = language, list(counts)
        self._counts = Counter({row[:-1]: row[-1] for row in self.counts})
        self._share = lru_cache(maxsize=1 << 12)(self._estimate)

    @classmethod
    def of(cls, language: Language, lines: Iterable[str]) -> Self:
        counts = Counter[tuple[bool, str, str, bool]]()
        for line in lines:
            pieces, quotes = [], 0
            for piece in _PIECE.finditer(line):
                quotes += piece[0] == '"'
                has_gap = line[piece.start() - 1 : piece.start()].isspace()
                pieces.append((has_gap, _kind(piece[0], closes=quotes % 2 == 0)))
            for (before, left), (gap, right) in pairwise(pieces):
                counts[before and not left.isalnum(), _as_left(left), right, gap] += 1
        return cls(language, ((*key, count) for key, count in sorted(counts.items())))

    def knows(self, mark: str) -> bool:
        return any(right == mark for _, _, right, _ in self._counts)

    def has_gap(self, text: str, token: str) -> bool:
        return self.share(text, token) > 0.5

    def share(self, text: str, token: str) -> float:
        """How likely a space is between a text and the token that follows it."""
        if not (text and token) or MARKED_SUFFIX.fullmatch(token):
            return 0.0
        in_quotes = '"' in (text[-1], token) and text.count('"') % 2 == 1
        left, right = _kind(text[-1], closes=not in_quotes), _kind(token, closes=in_quotes)
        # A dash has a space on both sides or on neither.
        return self._share(text[-2:-1].isspace() and not left.isalnum(), _as_left(left), right)

    def _estimate(self, after_gap: bool, left: str, right: str) -> float:
        if {left, right} <= {_WORD, _CAPITAL, _NUMBER}:
            return 1.0  # or they would be one token
        by_rule = " " in self._language.join([left[-1], right[-1]])
        spaced, joined = (self._counts[after_gap, left, right, gap] for gap in (True, False))
        return (spaced + _PRIOR_COUNT * by_rule) / (spaced + joined + _PRIOR_COUNT)


def _as_left(kind: str) -> str:
    return _WORD if kind == _CAPITAL else kind


@lru_cache(maxsize=1 << 14)
def _kind(token: str, *, closes: bool) -> str:
    if token == '"':
        return _CLOSING_QUOTE if closes else _OPENING_QUOTE
    if token[0].isdigit():
        return _NUMBER
    if token[-1] == "\u0640":  # Uyghur's dash
        return "—"
    if _UNSPACED_LETTER.match(token):
        return _UNSPACED
    if _LETTER.search(token):  # a placeholder too
        return _CAPITAL if token[0].isupper() else _WORD
    return token[0]
