"""Pairs the quotation marks and brackets of a line."""

from collections.abc import Sequence

from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION

BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）", "【": "】", "［": "］", "〔": "〕"}
# Each opening mark with the marks that may close it. Languages disagree, as on „…“ and “…”.
QUOTES = {
    '"': '"”',
    "'": "'",
    "«": "»",
    "»": "«»",
    "‹": "›",
    "“": '”"',
    "”": "”“",
    "„": '“”"',
    "‘": "’",
    "‚": "‘’",
    "「": "」",
    "『": "』",
    "《": "》",
    "〈": "〉",
}
APOSTROPHES = frozenset("'’")
BRACKET_MARKS = frozenset((*BRACKETS, *BRACKETS.values()))
QUOTE_MARKS = frozenset("".join((*QUOTES, *QUOTES.values())))
CLOSING_MARKS = frozenset((*BRACKETS.values(), *"»›”’」』》〉"))

_CLOSERS = BRACKETS | QUOTES
_DEEPEST = 32


def pair_marks(words: Sequence[Word]) -> dict[int, int]:
    """The index of each paired mark's partner. Pairs nest, and never cross."""
    partners: dict[int, int] = {}
    waiting: list[int] = []
    for index, word in enumerate(words):
        mark = word.surface
        if word.kind != TOKEN_KIND_PUNCTUATION or not (
            mark in QUOTE_MARKS or mark in BRACKET_MARKS
        ):
            continue
        starts_word, ends_word = _position(words, index)
        may_close = mark in CLOSING_MARKS - APOSTROPHES or not starts_word
        may_open = mark in _CLOSERS and (mark not in "\"'»”" or not ends_word)
        if mark in APOSTROPHES:
            may_open, may_close = may_open and starts_word, may_close and ends_word
        openers = (i for i in reversed(waiting) if mark in _CLOSERS[words[i].surface])
        if may_close and (opener := next(openers, None)) is not None:
            del waiting[waiting.index(opener) :]
            partners[opener], partners[index] = index, opener
        elif may_open and len(waiting) < _DEEPEST:
            waiting.append(index)
    return partners


def _position(words: Sequence[Word], index: int) -> tuple[bool, bool]:
    """Whether the mark clearly stands before a word, and whether clearly after one."""
    mark = words[index]
    touches_left = index > 0 and words[index - 1].end == mark.start
    touches_right = index + 1 < len(words) and words[index + 1].start == mark.end
    left_is_free = not touches_left or words[index - 1].surface in "([{«“„"
    right_is_free = not touches_right or words[index + 1].surface in ".,;:!?)]}»”'،؛؟"
    return left_is_free and not right_is_free, right_is_free and not left_is_free
