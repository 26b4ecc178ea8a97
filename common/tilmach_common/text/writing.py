"""Turns a translation's tokens into text, leaving its atoms and marks exactly as they are."""

from collections.abc import Iterator, Sequence

import regex

from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import (
    APOSTROPHES,
    BRACKET_MARKS,
    BRACKETS,
    CLOSING_MARKS,
    QUOTE_MARKS,
    QUOTES,
)
from tilmach_common.v1.common_pb2 import TargetToken

Span = tuple[int, int]

MARKED_SUFFIX = regex.compile(r"['’:]\p{Ll}+|(?:-\p{L}+)+")  # as in PDF'yi, CNN-д and PDF-Datei

# Starts a token that gives an unusual gap between two others: none, or the spaces that follow it.
GAP = "⸱"

_MARKS = (QUOTE_MARKS | BRACKET_MARKS) - APOSTROPHES
_CLOSERS = BRACKETS | QUOTES
_STOPS = frozenset(".,:;!?")
_BEFORE_SPEECH = ("：", ":")


def write(tokens: Sequence[TargetToken], language: Language) -> tuple[str, list[Span]]:
    """Returns the text, and each token's span in it, which is empty if the token is not written."""
    texts, owed = _with_added_marks_paired(tokens)
    asked: dict[int, str] = {}  # the spacing marks, by how many tokens are written before them
    shown: list[int] = []
    for place, text in enumerate(texts):
        if is_gap(text) and not tokens[place].origin and language.spaced:
            asked[len(shown)], texts[place] = text, ""
        elif text:
            shown.append(place)
    stand_ins = [texts[place] for place in shown]
    if language.spaced:
        stand_ins = [_stand_in(tokens[place], language) for place in shown]
        for index, place in enumerate(shown):
            if tokens[place].origin and not tokens[place].zone and texts[place] == '"':
                before, after = stand_ins[index - 1 : index], stand_ins[index + 1 : index + 2]
                closes = not after or any(text in ".,!?…" for text in (*before, *after))
                stand_ins[index] = ")" if closes else "("
    joined, cursor = language.join(stand_ins), 0
    text, spans = "", [(0, 0)] * len(tokens)
    indexes = {place: index for index, place in enumerate(shown)}
    for place in range(len(tokens)):
        if place in indexes:
            index = indexes[place]
            spaced = joined.startswith(" ", cursor)
            cursor += spaced + len(stand_ins[index])
            spaced = spaced and not _is_attached(text, tokens[place])
            text += gap_between(text, texts[place], " " * spaced, asked.get(index, ""))
        spans[place] = len(text), len(text) + len(texts[place])
        text += texts[place]
    return text + owed, spans


def is_gap(token: str) -> bool:
    return token.rstrip() == GAP


def gap_between(text: str, token: str, usual: str, mark: str) -> str:
    """A mark that has strayed does not make two words, or two numbers, into one."""
    edges = text[-1:] + token[0]
    would_merge = mark == GAP and (edges.isalpha() or edges.isdigit())
    return mark.removeprefix(GAP) if mark and text and not would_merge else usual


def text_of(tokens: Sequence[TargetToken], language: Language) -> str:
    return write(tokens, language)[0]


def zone_places(tokens: Sequence[TargetToken]) -> Iterator[tuple[int, int]]:
    """The indexes of each zone's opening and closing marks, inner zones first."""
    opened: list[int] = []
    for place, token in enumerate(tokens):
        if token.zone > 0:
            opened.append(place)
        elif token.zone < 0 and opened:
            yield opened.pop(), place


def _is_attached(before: str, token: TargetToken) -> bool:
    if token.origin:
        return bool(token.atom_class) and before.endswith("-") and before[-2:-1].isalpha()
    return bool(MARKED_SUFFIX.fullmatch(token.text))


def _stand_in(token: TargetToken, language: Language) -> str:
    """What the language's rules for spaces should take a token for."""
    text = token.text
    if token.zone:
        return language.spaced_like(text, "(" if token.zone > 0 else ")")
    if token.origin and text in _MARKS - {'"'}:
        return ")" if text in CLOSING_MARKS else "("
    # A forced stop is part of a term or a date, such as "30. Mai". Other forced marks are symbols.
    is_punctuation = text in _STOPS if token.origin else not any(map(str.isalnum, text))
    return text if is_punctuation or text.isalpha() else "x"


def _with_added_marks_paired(tokens: Sequence[TargetToken]) -> tuple[list[str], str]:
    """Blanks each quotation mark or bracket that a phrase brought in without its partner.

    Speech that opens after a colon runs to the end, so its closing mark is returned, to be added.
    """
    texts = [token.text for token in tokens]
    if _MARKS.isdisjoint(texts):
        return texts, ""
    waiting: list[list[int]] = [[]]  # in each zone that is open
    unpaired = []
    for place, token in enumerate(tokens):
        if token.zone > 0:
            waiting.append([])
        elif token.zone < 0 and len(waiting) > 1:
            unpaired += waiting.pop()
        elif not token.origin and token.text in _MARKS:
            if waiting[-1] and token.text in _CLOSERS.get(texts[waiting[-1][-1]], ""):
                waiting[-1].pop()
            else:
                (waiting[-1] if token.text not in CLOSING_MARKS else unpaired).append(place)
    speech = [
        p for p in waiting[0][-1:] if p and texts[p - 1] in _BEFORE_SPEECH and texts[p] in QUOTES
    ]
    owed = "".join(QUOTES[texts[place]][0] for place in speech)
    for place in {*unpaired, *waiting[0]} - {*speech}:
        texts[place] = ""
    return texts, owed
