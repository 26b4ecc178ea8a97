"""Warns where a person's translation goes against the glossary. The translation stays as it is."""

from collections.abc import Sequence

from tilmach_common.text.language import Language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_gateway.glossary.matching import Glossary, find_terms
from tilmach_gateway.translate.reuse import Reuse
from tilmach_gateway.translate.segment import Segment

_MESSAGE = "the memory's translation does not use the glossary's translation of this term"
_SHORTEST_CHANGING = 4  # letters of a word whose last one a suffix may change


def warn_of_unused_terms(
    segment: Segment, reuse: Reuse, glossaries: Sequence[Glossary], target: Language
) -> None:
    uses = find_terms(segment.views, glossaries)
    words = _folded_words(reuse.match.target.text, target) if uses else []
    for use in uses:
        if not _holds(words, _folded_words(use.term.target, target), target):
            start, end = segment.words[use.words[0]].start, segment.words[use.words[-1]].end
            kind = api.WARNING_KIND_TERM_NOT_USED
            segment.warnings.append(api.Warning(kind=kind, message=_MESSAGE, start=start, end=end))


def _folded_words(text: str, language: Language) -> list[str]:
    return list(map(language.fold, language.target_words(text)))


def _holds(words: Sequence[str], term: Sequence[str], language: Language) -> bool:
    """A person inflects a term as the sentence needs: kitap may stand as kitabı."""
    if not language.spaced:
        return "".join(term) in "".join(words)
    stems = [word[:-1] if len(word) >= _SHORTEST_CHANGING else word for word in term]
    starts = range(len(words) - len(stems) + 1)
    return any(all(map(str.startswith, words[start:], stems)) for start in starts)
