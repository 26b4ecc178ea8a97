"""Has a lone tag that stands for a word, such as <code>ls</code> or <x/>, translated as one.

It becomes a placeholder, so that the sentence around it gets the target's word order.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

from tilmach_formats.markup.layout import Kind, Piece, text_of

# Positional, so that codes keep their order: two of them may begin and end something.
STAND_IN = regex.compile(r"%9\d\dp")

_MOST_IN_A_LINE = 100
_NO_WORDS = frozenset(("br", "div", "hr", "img", "li", "p", "svg", "td"))
_OF_A_FILE = regex.compile(r"<img id=\d+>")  # as `Inline` writes any code between words
_BEFORE = regex.compile(r"(?r)(?:^|[\s(\[«“„（：，。、]|(?<!\S)[\"'])\Z")
_AFTER = regex.compile(r"(?![\p{L}\d])")
_CAPTION = regex.compile(r"\s*[\p{Lu}\d]")  # follows an icon, which stays at the start


def with_stand_ins(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A code that touches a word stays a tag, since it is likely formatting or a footnote mark."""
    if not any(map(_may_be_word, pieces)) or STAND_IN.search(text := text_of(pieces)):
        return pieces
    spans = list(pairwise([0, *accumulate(len(piece.text) for piece in pieces)]))
    codes = [span for span, p in zip(spans, pieces, strict=True) if p.kind != Kind.TEXT and p.text]
    code_starts, code_ends = {start for start, _ in codes}, {end for _, end in codes}
    result, count = [], 0
    for (start, end), piece in zip(spans, pieces, strict=True):
        is_word = _may_be_word(piece) and _BEFORE.match(text, 0, start) and _AFTER.match(text, end)
        is_icon = is_word and not text[:start].strip() and _CAPTION.match(text, end)
        touches_code = start in code_ends or end in code_starts
        if is_word and not is_icon and not touches_code and count < _MOST_IN_A_LINE:
            result.append(Piece(Kind.TEXT, piece.start, piece.raw, f"%9{count:02}p", piece.name))
            count += 1
        else:
            result.append(piece)
    return result


def _may_be_word(piece: Piece) -> bool:
    is_between_words = piece.kind == Kind.EMPTY and piece.text == " "
    return is_between_words and (
        piece.name not in _NO_WORDS or bool(_OF_A_FILE.fullmatch(piece.raw))
    )
