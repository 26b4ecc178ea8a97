"""One sentence on its way through the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED, ConfusionNetwork, NBestList, Status
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, View
from tilmach_gateway.glossary import TermUse


@dataclass
class Outcome:
    source: SegmentedSentence
    terms: Sequence[TermUse] = ()
    lists: dict[str, NBestList] = field(default_factory=dict)  # by system
    final: NBestList = field(default_factory=NBestList)
    winner: int = 0  # the rank that the vote gave the final best
    network: ConfusionNetwork | None = None
    missing: list[str] = field(default_factory=list)
    failure: Status | None = None

    def decoder_input(self, granularity: str) -> SourceSentence:
        return decoder_input(self.source.views[granularity], self.terms)


def decoder_input(view: View, terms: Sequence[TermUse] = ()) -> SourceSentence:
    """Forces the terms' translations, and each other protected token to translate as itself."""
    spans = [use.span(view.tokens) for use in terms]
    sentence = SourceSentence(tokens=view.tokens, forced_spans=spans)
    for i, token in enumerate(view.tokens):
        if token.kind == TOKEN_KIND_PROTECTED and not any(s.start <= i < s.end for s in spans):
            sentence.forced_spans.add(start=i, end=i + 1, target_tokens=[token.surface])
    return sentence
