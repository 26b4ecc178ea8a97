"""The unit of translation, which each stage of the pipeline adds to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Self

from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.v1.common_pb2 import ConfusionNetwork, NBestList, SourceToken, Status
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, View
from tilmach_gateway.glossary.matching import TermUse
from tilmach_gateway.memory.matching import Match


@dataclass(eq=False)
class Segment:
    """A line of a text, or part of one, that is translated as a whole.

    Offsets count characters of the text without its markup.
    """

    line: int
    start: int
    end: int
    views: Mapping[str, View]  # its tokens, by granularity
    keys: Sequence[str]  # each word as a memory knows it
    sentence_ends: Sequence[int]  # the index of each word that ends a sentence

    match: Match | None = None  # its approved translation, which it may share with its neighbours
    terms: Sequence[TermUse] = ()
    candidates: dict[str, NBestList] = field(default_factory=dict)  # by system, the best first
    translations: NBestList = field(default_factory=NBestList)  # the final ranking
    rank_in_vote: int = 0  # of the final best, which rescoring may have promoted
    network: ConfusionNetwork | None = None
    missing_services: list[str] = field(default_factory=list)
    failure: Status | None = None

    @classmethod
    def of(cls, sentence: SegmentedSentence) -> Self:
        return cls(
            line=sentence.line,
            start=sentence.start,
            end=sentence.end,
            views=sentence.views,
            keys=sentence.keys,
            sentence_ends=sentence.sentence_ends,
        )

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
            end=self.words[end - 1].end,
            views=views,
            keys=self.keys[start:end],
            sentence_ends=[word - start for word in self.sentence_ends if start <= word < end],
        )

    def decoder_input(self, granularity: str) -> SourceSentence:
        view = self.views[granularity]
        return decoder_input(view, [use.span(view.tokens) for use in self.terms])
