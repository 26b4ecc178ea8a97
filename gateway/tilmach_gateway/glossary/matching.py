"""Finds a glossary's terms in a sentence, in any inflected form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.text.inflection.lemmatiser import Lemmatiser
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX, SourceToken
from tilmach_common.v1.decoder_pb2 import ForcedSpan
from tilmach_common.v1.segmenter_pb2 import View
from tilmach_gateway.glossary.source_words import SourceWord, source_words
from tilmach_gateway.glossary.term_index import TermIndex


class FoundTerm(NamedTuple):
    """An entry of a glossary, ready to be forced."""

    source: str  # as the index has it
    target: str  # exactly as it was typed
    target_tokens: Sequence[str]


class TermUse(NamedTuple):
    """A place in a sentence where a term occurs."""

    words: range
    term: FoundTerm
    reading: Reading  # of its last word
    letters: range | None = None  # in the surface of a name, if it is only a part of one

    @property
    def target_tokens(self) -> Sequence[str]:
        return self.term.target_tokens

    def free_suffixes(self, tokens: Sequence[SourceToken]) -> int:
        """How many of the last word's tokens spell its ending. 0 if it is cut elsewhere."""
        spellings, written = (self.reading.ending, "".join(self.reading.suffixes)), ""
        for count, token in enumerate(reversed(tokens), 1):
            if token.kind != TOKEN_KIND_SUFFIX:
                break
            written = token.text + written
            if written in spellings:
                return count
        return 0

    def span(self, tokens: Sequence[SourceToken]) -> ForcedSpan:
        """The last word's ending stays free, so that its case is still translated."""
        places = [i for i, t in enumerate(tokens) if t.word_index in self.words and t.text]
        end = places[-1] + 1 - self.free_suffixes([tokens[place] for place in places])
        return ForcedSpan(start=places[0], end=end, target_tokens=self.target_tokens, is_term=True)


class Match(NamedTuple):
    """A term among a sentence's plain words."""

    places: range
    source: str
    target: str
    reading: Reading  # of its last word
    doubt: int  # the ranks of its words' readings, added up


@dataclass(frozen=True)
class Glossary:
    """Terms, with what is needed to find them and to write their translations."""

    index: TermIndex
    lemmatiser: Lemmatiser
    target_language: Language

    def written_sources(self) -> Iterator[str]:
        """Each term, with its capitals."""
        pairs = zip(self.index.spellings, self.index.sources, strict=True)
        return (spelling or source for spelling, source in pairs)

    def matches(self, words: Sequence[SourceWord]) -> Iterator[Match]:
        """All of them, overlapping or not."""
        for first in range(len(words)):
            starts = {"": 0}  # of terms, as far as the words so far go, each with its doubt
            for place in range(first, len(words)):
                word, longer = words[place], dict[str, int]()
                for rank, reading in enumerate((*word.certain, *word.possible)):
                    for start, doubt in starts.items():
                        source, places = start + reading.base, range(first, place + 1)
                        entry = self._entry(source, words[first : place + 1])
                        # The other words of a longer term are evidence enough.
                        if entry is not None and (start or self._is_form(word, reading, entry)):
                            target = self.index.targets[entry]
                            yield Match(places, source, target, reading, doubt + rank)
                        if self.index.goes_on(source):
                            longer.setdefault(source + " ", doubt + rank)
                if not longer or word.ends_sentence:
                    break
                starts = longer

    def _entry(self, source: str, words: Sequence[SourceWord]) -> int | None:
        """Of the term's entries that the words' case allows, the one that is most like it."""
        if not (entries := self.index.find(source)):
            return None
        written, spellings = [word.surface for word in words], self.index.spellings
        return min(
            (entry for entry in entries if self._allows_case(source, spellings[entry], written)),
            key=lambda entry: _case_differences((spellings[entry] or source).split(" "), written),
            default=None,
        )

    def _allows_case(self, source: str, spelling: str, written: Sequence[str]) -> bool:
        """IT is not "it" or "It", and May is not "may"."""
        typed = spelling.split(" ")
        if len(typed) > 1 and spelling.isupper():
            return True  # a phrase in capitals, and no acronym
        for own, word in zip(typed, written, strict=False):
            if len(own) > 1 and own.isupper() and any(map(str.islower, word[: len(own)])):
                return False
        is_name = len(typed) == 1 and spelling[:1].isupper() and not self.index.capitalises_all
        return not (is_name and written[0].islower() and self.lemmatiser.is_common(source))

    def _is_form(self, word: SourceWord, reading: Reading, entry: int) -> bool:
        """Between names, a capital says more than the corpus: Азийн is of Asia, not of luck."""
        # A glossary may capitalise every term, and a sentence its first word.
        has_capital = self.index.spellings[entry][:1].isupper()
        is_name = has_capital and word.surface.istitle() and word.word_index > 0
        if reading in word.certain or (is_name and not (reading.is_verb or reading.is_doubtful)):
            return True
        return self.lemmatiser.is_plausible(word.text, reading)


def _case_differences(typed: Sequence[str], written: Sequence[str]) -> int:
    letters = (
        pair for words in zip(typed, written, strict=False) for pair in zip(*words, strict=False)
    )
    return sum(first.isupper() != second.isupper() for first, second in letters)


def find_terms(views: Mapping[str, View], glossaries: Sequence[Glossary]) -> list[TermUse]:
    """The longest term wins an overlap, then the likeliest, then that of the earlier glossary."""
    if not glossaries:
        return []
    words = list(source_words(views, glossaries[0].lemmatiser))
    matches = [match for glossary in glossaries for match in glossary.matches(words)]
    uses, taken = [], set[int]()
    for match in sorted(matches, key=lambda match: (-len(match.places), match.doubt)):
        own = words[match.places.start : match.places.stop]
        is_whole = own[0].is_first and own[-1].is_last
        is_in_name = own[0].word_index == own[-1].word_index and own[0].is_name
        if taken.isdisjoint(match.places) and (is_whole or is_in_name):
            taken.update(match.places)
            tokens = glossaries[0].target_language.exact_tokens(match.target)
            uses.append(
                TermUse(
                    range(own[0].word_index, own[-1].word_index + 1),
                    FoundTerm(match.source, match.target, tokens),
                    match.reading,
                    None if is_whole else range(own[0].letters.start, own[-1].letters.stop),
                )
            )
    return uses
