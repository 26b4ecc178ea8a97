"""Cuts a segment into sentences where that is safe, and joins their translations again."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tilmach_common.text.language import Language
from tilmach_common.text.writing import Span
from tilmach_formats.markup.inline import BREAK, UNSEEN
from tilmach_formats.markup.layout import DEEPEST, Kind
from tilmach_gateway.memory.sentence_pairs import sentences_of
from tilmach_gateway.workbench.pieces import has_choices, pieces_of

_MAY_HAVE_SENTENCES = re.compile(r"[.!?…؟۔।᠃。！？]\W*+\w")
_UNSPACED_END = re.compile(r"[。！？]\W*$")
_OPENING, _CLOSING = "(（[{【«“「『《", ")）]}】»”」』》"
_MARK = re.compile(rf'[{re.escape(_OPENING + _CLOSING)}"`♪]|\*\*')


def trimmed(segment: str) -> Span:
    """All of a segment but the white space around it."""
    return len(segment) - len(segment.lstrip()), len(segment.rstrip())


def split(segment: str, language: Language, *, is_html: bool, by_sentence: bool) -> list[Span]:
    """The parts that are to be translated. Each holds only whole pairs of tags.

    What lies between them needs no translator: spaces, line breaks, bookmarks, a page number
    after a tab, and tags around a whole part.
    """
    if has_choices(segment):
        return [trimmed(segment)]
    splitter = _Splitter(segment, language, is_html=is_html, by_sentence=by_sentence)
    return list(splitter.parts(0, len(segment), 0)) or [trimmed(segment)]


def join(parts: Sequence[tuple[str, str]], language: Language, *, is_html: bool) -> str:
    """Each part is what stood before a sentence, and its translation into `language`."""
    joined = ""
    for index, (before, translation) in enumerate(parts):
        joined += _spaced(before, parts[index - 1][1], language, is_html) if index else before
        joined += translation
    return joined


def _spaced(gap: str, previous: str, language: Language, is_html: bool) -> str:
    """Chinese has no space between sentences, and most other languages have one."""
    pieces = pieces_of(gap, is_html=is_html)
    # Half a pair counts as text there, so tags are told by their names.
    spaces = "".join(piece.raw for piece in pieces if not piece.name)
    if spaces.strip(" \xa0") or any(piece.name == BREAK for piece in pieces):
        return gap
    words = "".join(p.raw for p in pieces_of(previous, is_html=is_html) if p.kind is Kind.TEXT)
    if language.spaced or words[-1:].isascii():
        return gap if spaces else gap + " "
    return "".join(piece.raw for piece in pieces if piece.name)


class _Splitter:
    def __init__(self, text: str, language: Language, *, is_html: bool, by_sentence: bool) -> None:
        self._text, self._language, self._by_sentence = text, language, by_sentence
        self._pieces = pieces = pieces_of(text, is_html=is_html)
        tags = [piece for piece in pieces if piece.kind is not Kind.TEXT]
        self._starting = {tag.start: tag for tag in tags}
        self._ending = {tag.end: tag for tag in tags}
        # With spaces for the tags, so that a place in one is the same place in the other.
        self._words = "".join(p.raw if p.kind is Kind.TEXT else " " * len(p.raw) for p in pieces)

    def parts(self, start: int, end: int, depth: int) -> Iterator[Span]:
        start, end = self._trim(start, end)
        if not any(map(str.isalpha, self._words[start:end])):
            return
        cuts = self._cuts(start, end) if depth < DEEPEST else []
        if not cuts:
            yield start, end
            return
        # A part may be one pair of tags, with more sentences inside.
        for part in pairwise([start, *cuts, end]):
            yield from self.parts(*part, depth + 1)

    def _trim(self, start: int, end: int) -> Span:
        while start < end:
            first, last = self._starting.get(start), self._ending.get(end)
            if self._text[start].isspace():
                start += 1
            elif self._text[end - 1].isspace():
                end -= 1
            elif first and first.kind is Kind.EMPTY and first.name in (BREAK, UNSEEN):
                start = first.end
            elif last and last.kind is Kind.EMPTY and last.name in (BREAK, UNSEEN):
                end = last.start
            elif first and last and first.partner and self._pieces[first.partner] is last:
                start, end = first.end, last.start
            else:
                break
        return start, end

    def _cuts(self, start: int, end: int) -> list[int]:
        text, words = self._text[start:end], self._words[start:end]
        has_sentences = self._by_sentence and _MAY_HAVE_SENTENCES.search(words)
        if not (has_sentences or "\n" in text or "\t" in text or "<br" in text):
            return []
        free = set(self._free_places(start, end))
        if breaks := sorted(place for place in free if self._is_break(place)):
            return breaks
        cuts, done = [], 0
        for sentence, following in pairwise(sentences_of(words, self._language)):
            done = words.index(sentence, done) + len(sentence)
            gap = range(start + done, start + words.index(following, done) + 1)
            places = [place for place in gap if place in free]
            spaces = [place for place in places if self._text[place].isspace()]
            spaces += (place for place in places if self._is_after_space(place))
            if spaces or (places and _UNSPACED_END.search(sentence)):
                cuts.append((spaces or places)[0])
        return cuts if has_sentences else []

    def _is_break(self, place: int) -> bool:
        tag = self._starting.get(place)
        return tag.name == BREAK if tag else self._text[place] in "\n\t"

    def _is_after_space(self, place: int) -> bool:
        """Editors often leave the space after a bold sentence in bold too."""
        while tag := self._ending.get(place):
            place = tag.start
        return self._text[place - 1].isspace()

    def _free_places(self, start: int, end: int) -> Iterator[int]:
        """Those that are inside no tag, pair of tags, brackets or quotation marks."""
        brackets, quotes = 0, set[str]()
        place = start
        while place < end:
            if place > start and not brackets and not quotes:
                yield place
            if tag := self._starting.get(place):
                place = self._pieces[tag.partner].end if tag.partner else tag.end
            elif mark := _MARK.match(self._text, place):
                if mark[0] in _OPENING:
                    brackets += 1
                elif mark[0] in _CLOSING:
                    brackets = max(0, brackets - 1)  # "1)" closes nothing
                else:
                    quotes ^= {mark[0]}
                place = mark.end()
            else:
                place += 1
