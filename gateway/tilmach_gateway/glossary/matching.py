"""Finds a glossary's terms in a sentence, in any inflected form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import SourceToken
from tilmach_common.v1.decoder_pb2 import ForcedSpan
from tilmach_common.v1.segmenter_pb2 import View

VIEWS = ("word", "stem", "morpheme")


class AnalysedWord(NamedTuple):
    """A word with its stem and morphs."""

    text: str
    stem: str
    morphs: tuple[str, ...]


class AnalysedTerm(NamedTuple):
    """An entry of a glossary, ready to be matched and forced."""

    words: Sequence[AnalysedWord]
    target_tokens: Sequence[str]
    target: str = ""  # exactly as it was typed

    @property
    def size(self) -> tuple[int, int]:
        return len(self.words), sum(len(word.text) for word in self.words)


class TermUse(NamedTuple):
    """A place in a sentence where a term occurs."""

    first_word: int
    term: AnalysedTerm

    @property
    def words(self) -> range:
        return range(self.first_word, self.first_word + len(self.term.words))

    @property
    def target_tokens(self) -> Sequence[str]:
        return self.term.target_tokens

    def span(self, tokens: Sequence[SourceToken]) -> ForcedSpan:
        """The last word's further suffixes stay free, so that its case is still translated."""
        places = [i for i, t in enumerate(tokens) if t.word_index in self.words and t.text]
        letters = len(self.term.words[-1].text)
        for end in places:
            if tokens[end].word_index == self.words[-1]:
                letters -= len(tokens[end].text)
                if letters <= 0:
                    break
        return ForcedSpan(start=places[0], end=end + 1, target_tokens=self.target_tokens)


def analysed_words(views: Mapping[str, View]) -> list[AnalysedWord]:
    wholes, stems, morphs = (
        [
            tuple(token.text for token in word)
            for _, word in groupby(views[name].tokens, lambda token: token.word_index)
        ]
        for name in VIEWS
    )
    return [
        AnalysedWord("".join(w), s[0], m) for w, s, m in zip(wholes, stems, morphs, strict=True)
    ]


class Glossary:
    """Terms, indexed by their first word."""

    def __init__(self, terms: Iterable[AnalysedTerm], language: Language) -> None:
        """A later entry for a term replaces an earlier one."""
        self._language = language
        self._by_first_word: dict[str, list[AnalysedTerm]] = defaultdict(list)
        distinct = {tuple(word.text for word in term.words): term for term in terms if term.words}
        for term in distinct.values():
            for key in {term.words[0].text, term.words[0].stem}:
                self._by_first_word[key].append(term)

    def __bool__(self) -> bool:
        return bool(self._by_first_word)

    def uses(self, words: Sequence[AnalysedWord]) -> Iterator[TermUse]:
        """All of them, overlapping or not."""
        bases = [set(self._bases(word)) for word in words]
        for first, own in enumerate(bases):
            for term in (term for key in sorted(own) for term in self._by_first_word.get(key, ())):
                end = first + len(term.words)
                if end <= len(words) and all(
                    map(_is_form, words[first:end], bases[first:end], term.words)
                ):
                    yield TermUse(first, term)

    def _bases(self, word: AnalysedWord) -> Iterator[str]:
        """What the word may be an inflected form of."""
        yield from (word.text, word.stem)
        for count, base in enumerate(accumulate(word.morphs[:-1]), 1):
            yield base
            yield from self._language.unweakened_stems(base, "".join(word.morphs[count:]))


def _is_form(word: AnalysedWord, bases: set[str], term: AnalysedWord) -> bool:
    """A shared stem is not enough: "library" must not match "book"."""
    if term.text in bases:
        return True
    goes_on = word.text.startswith(term.text) or word.morphs[: len(term.morphs)] == term.morphs
    return word.stem == term.stem and goes_on


def find_terms(views: Mapping[str, View], glossaries: Sequence[Glossary]) -> list[TermUse]:
    """The longest term wins an overlap, and then the one of the earlier glossary."""
    words = analysed_words(views)
    stops = {token.word_index for token in views["word"].tokens if token.ends_sentence}
    uses = [use for glossary in glossaries for use in glossary.uses(words)]
    chosen: list[TermUse] = []
    taken: set[int] = set()
    for use in sorted(uses, key=lambda use: use.term.size, reverse=True):
        if taken.isdisjoint(use.words) and stops.isdisjoint(use.words[:-1]):
            taken.update(use.words)
            chosen.append(use)
    return chosen
