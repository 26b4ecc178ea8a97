"""The unit of translation, which each stage of the pipeline adds to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from tilmach_common.codec.case_hints import CaseHints
from tilmach_common.model.system import PHRASE_BASED, System
from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.text.writing import Span
from tilmach_common.v1.common_pb2 import (
    PAIRING_CLOSES,
    PAIRING_OPENS,
    TOKEN_KIND_PUNCTUATION,
    ConfusionNetwork,
    NBestList,
    SourceToken,
    Status,
    TargetToken,
)
from tilmach_common.v1.decoder_pb2 import Evidence, ExamplePair, SourceSentence
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, View
from tilmach_common.v1.translator_pb2 import Warning
from tilmach_gateway.glossary.matching import TermUse
from tilmach_gateway.translate.conversions import Conversion
from tilmach_gateway.translate.reuse import Reuse


class Candidate(NamedTuple):
    """A translation of a segment, written out."""

    text: str
    tokens: Sequence[TargetToken] = ()
    spans: Sequence[Span] = ()  # of each token in the text
    score: float = 0.0


@dataclass(eq=False)
class Segment:
    """A line of a text, or part of one, that is translated as a whole.

    Offsets count characters of the text without its markup.
    """

    line: int
    start: int
    text: str
    views: Mapping[str, View]  # its tokens, by granularity
    keys: Sequence[str]  # each word as a memory knows it
    sentence_ends: Sequence[int]  # the index of each word that ends a sentence

    reuse: Reuse | None = None  # a person's translation, which it may share with its neighbours
    terms: Sequence[TermUse] = ()
    conversions: Sequence[Conversion] = ()
    tag_zones: Sequence[range] = ()  # the words inside each pair of tags, outer ones first
    evidence: Mapping[str, Evidence] = field(default_factory=dict)  # by granularity
    examples: Sequence[ExamplePair] = ()  # for outside voters
    case_hints: CaseHints | None = None  # of the corrections
    lists: dict[str, NBestList] = field(default_factory=dict)  # by system, the best system first
    ranking: NBestList = field(default_factory=NBestList)  # of the vote, or else of one system
    is_far: bool = False  # from the memory, so that only outside voters counted
    rank_in_vote: int = 0  # of the final best, which rescoring may have promoted
    network: ConfusionNetwork | None = None
    translations: list[Candidate] = field(default_factory=list)  # those that pass, the best first
    by_system: dict[str, Candidate] = field(default_factory=dict)  # each one's best that passes
    warnings: list[Warning] = field(default_factory=list)
    quality: float | None = None
    missing_services: list[str] = field(default_factory=list)
    failure: Status | None = None

    @classmethod
    def of(cls, sentence: SegmentedSentence, whole_text: str) -> Self:
        return cls(
            line=sentence.line,
            start=sentence.start,
            text=whole_text[sentence.start : sentence.end],
            views=sentence.views,
            keys=sentence.keys,
            sentence_ends=sentence.sentence_ends,
        )

    @classmethod
    def unanalysed(cls, whole_text: str) -> Self:
        """Stands for a text that needs no words, since the memory translates all of it."""
        start = len(whole_text) - len(whole_text.lstrip())
        return cls(0, start, whole_text.strip(), views={}, keys=(), sentence_ends=())

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def words(self) -> list[SourceToken]:
        """Each word's first token, which has its kind, surface and offsets."""
        tokens = self.views["word"].tokens
        return [next(word) for _, word in groupby(tokens, lambda token: token.word_index)]

    def part(self, start: int, end: int) -> "Segment":
        """A new segment of some of this one's words, or this one for all of them."""
        if (start, end) == (0, len(self.keys)):
            return self
        views = {}
        for granularity, view in self.views.items():
            views[granularity] = View(
                tokens=[t for t in view.tokens if start <= t.word_index < end]
            )
            for token in views[granularity].tokens:
                token.word_index -= start
            views[granularity].tokens[-1].ends_sentence = False
        return Segment(
            line=self.line,
            start=self.words[start].start,
            text=self.text[
                self.words[start].start - self.start : self.words[end - 1].end - self.start
            ],
            views=views,
            keys=self.keys[start:end],
            sentence_ends=[word - start for word in self.sentence_ends if start <= word < end],
        )

    @property
    def forced(self) -> list[TermUse | Conversion]:
        return [*self.terms, *self.conversions]

    @property
    def forced_words(self) -> set[int]:
        return {word for use in self.forced for word in use.words}

    def decoder_input(self, system: System) -> SourceSentence:
        tokens: Sequence[SourceToken] = self.views[system.reads].tokens
        if self.tag_zones:
            tokens = self._with_tag_marks(tokens)
        evidence = self.evidence.get(system.reads) if system.engine == PHRASE_BASED else None
        sentence = decoder_input(tokens, [use.span(tokens) for use in self.forced], evidence)
        if system.is_outside:
            sentence.text = self.text
            sentence.examples.extend(self.examples)
        return sentence

    def _with_tag_marks(self, tokens: Sequence[SourceToken]) -> list[SourceToken]:
        """Puts a pair of marks that are never written around the words of each pair of tags."""
        openings = Counter(zone[0] for zone in self.tag_zones)
        closings = Counter(zone[-1] for zone in self.tag_zones)
        result: list[SourceToken] = []
        for index, word in groupby(tokens, lambda token: token.word_index):
            opening, closing = (
                SourceToken(kind=TOKEN_KIND_PUNCTUATION, word_index=index, pairing=pairing)
                for pairing in (PAIRING_OPENS, PAIRING_CLOSES)
            )
            result += [opening] * openings[index] + list(word) + [closing] * closings[index]
        return result
