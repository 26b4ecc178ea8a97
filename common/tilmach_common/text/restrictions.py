"""The target words that a system may not bring into a translation by itself."""

from collections.abc import Iterable
from enum import IntFlag

import regex

from tilmach_common.text.paired_marks import APOSTROPHES, BRACKET_MARKS, QUOTE_MARKS
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED, SourceToken

_LITERAL = regex.compile(r"[\d\p{S}%#*@\\_]|.[{}&/.]|[{&]\w|\w:[^\p{Ll}]")


class Restricted(IntFlag):
    """Kinds of target word."""

    LITERAL = 1  # a number, placeholder, address or symbol
    QUOTE = 2
    BRACKET = 4


def restriction_of(word: str) -> int:
    if word.isalpha():
        return 0
    if word in BRACKET_MARKS:
        return Restricted.BRACKET
    if word in QUOTE_MARKS and word not in APOSTROPHES:
        return Restricted.QUOTE
    return Restricted.LITERAL if _LITERAL.search(word) else 0


def banned_marks(tokens: Iterable[SourceToken]) -> int:
    """Marks may be added only to a sentence that has none, where they cannot be confused with the
    source's. Writing the translation then sees to it that they pair up."""
    marks = {token.target for token in tokens}
    banned = 0 if marks.isdisjoint(QUOTE_MARKS) else Restricted.QUOTE
    return int(banned if marks.isdisjoint(BRACKET_MARKS) else banned | Restricted.BRACKET)


def may_become_literal(token: SourceToken) -> bool:
    """Such as 3D, if the corpus showed it to be a word: in Turkish it becomes 3B."""
    is_literal = restriction_of(token.text) == Restricted.LITERAL
    return is_literal and token.kind != TOKEN_KIND_PROTECTED
