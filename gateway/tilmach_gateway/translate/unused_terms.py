"""The stage that compares the memory's translations with the glossary."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tilmach_common.text.language import Language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_gateway.glossary.matching import Glossary, find_terms
from tilmach_gateway.memory.matching import Doubt
from tilmach_gateway.translate.reuse import Reuse
from tilmach_gateway.translate.segment import Segment
from tilmach_gateway.translate.text import Text

_MESSAGE = "the memory's translation does not use the glossary's translation of this term"
_SHORTEST_CHANGING = 4  # letters of a word whose last one a suffix may change


def check_terms(text: Text, glossaries: Sequence[Glossary], target: Language) -> None:
    """A translation that was made for this very sentence stays, with a warning.

    One that was made for other capitals or values gives way to the machine's, which has the term.
    """
    for reuse, group in groupby(text.segments, lambda segment: segment.reuse):
        segments = list(group)
        if not reuse:
            continue
        for segment in segments:
            segment.warnings += _unused_terms(segment, reuse, glossaries, target)
        is_for_another = Doubt.CASE in reuse.match.doubts or Doubt.FILLED in reuse.match.doubts
        has_frame = any(text.layout.lines[s.line].text in text.whole_lines for s in segments)
        if is_for_another and not has_frame and any(segment.warnings for segment in segments):
            text.reuse = None
            text.offers = [offer for offer in text.offers if offer.span[0] != segments[0].start]
            for segment in segments:
                segment.reuse, segment.warnings = None, []


def _unused_terms(
    segment: Segment, reuse: Reuse, glossaries: Sequence[Glossary], target: Language
) -> Iterator[api.Warning]:
    uses = find_terms(segment.views, glossaries)
    words = _folded_words(reuse.match.target.text, target) if uses else []
    for use in uses:
        if not _holds(words, _folded_words(use.term.target, target), target):
            start, end = segment.words[use.words[0]].start, segment.words[use.words[-1]].end
            yield api.Warning(
                kind=api.WARNING_KIND_TERM_NOT_USED, message=_MESSAGE, start=start, end=end
            )


def _folded_words(text: str, language: Language) -> list[str]:
    return list(map(language.fold, language.target_words(text)))


def _holds(words: Sequence[str], term: Sequence[str], language: Language) -> bool:
    """A person inflects a term as the sentence needs: kitap may stand as kitabı."""
    if not language.spaced:
        return "".join(term) in "".join(words)
    stems = [word[:-1] if len(word) >= _SHORTEST_CHANGING else word for word in term]
    starts = range(len(words) - len(stems) + 1)
    return any(all(map(str.startswith, words[start:], stems)) for start in starts)
