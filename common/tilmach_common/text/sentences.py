"""Finds where sentences end, and cuts long lines into pieces that a decoder can take."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD

# A line up to this long is translated whole, as the lines of a translation memory are.
MAX_PIECE_WORDS = 80

_UNSPACED_STOPS = set("。！？")
_STOPS = set(".!?…؟۔।᠃") | _UNSPACED_STOPS
_CLOSERS = set("\"'”’»›)]」』）")
_PAUSES = set(",;:،؛，；：、—᠂")


def sentence_ends(words: Sequence[Word]) -> list[int]:
    """The index of each sentence's last word, closing quotes included, except the final one's."""
    ends = []
    stop = None
    for i, (word, following) in enumerate(pairwise(words)):
        if word.surface in _STOPS:
            stop = None if _is_initial(words, i) else word.surface
        elif word.surface not in _CLOSERS:
            stop = None
        if stop and _starts_sentence(following, word.end < following.start, stop):
            ends.append(i)
            stop = None
    return ends


def split_pieces(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Cuts a long line at sentence ends, then at pauses, and where there is none, anywhere."""
    if len(words) <= MAX_PIECE_WORDS:
        if words:
            yield words
        return
    start = 0
    for last in [*sentence_ends(words), len(words) - 1]:
        while last - start >= MAX_PIECE_WORDS:
            latest = start + MAX_PIECE_WORDS
            pauses = (i for i in range(latest, start, -1) if words[i - 1].surface in _PAUSES)
            cut = next(pauses, latest)
            yield words[start:cut]
            start = cut
        yield words[start : last + 1]
        start = last + 1


def _is_initial(words: Sequence[Word], stop: int) -> bool:
    before = words[stop - 1] if stop else None
    if before is None or words[stop].surface != ".":
        return False
    return before.kind == TOKEN_KIND_WORD and len(before.surface) == 1


def _starts_sentence(word: Word, after_space: bool, stop: str) -> bool:
    # A dash or comma after "!" continues the sentence: «Go!» — he said.
    if word.surface in _STOPS or word.surface in _PAUSES or word.surface[:1].islower():
        return False
    return after_space or (stop in _UNSPACED_STOPS and word.surface not in _CLOSERS)
