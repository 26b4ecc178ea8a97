"""Reads and checks the messages that hold translations."""

from collections.abc import Sequence

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.language import Language
from tilmach_common.text.writing import is_gap, text_of
from tilmach_common.v1.combiner_pb2 import CombinedSentence
from tilmach_common.v1.common_pb2 import ConfusionNetwork, Hypothesis, NBestList, TargetToken
from tilmach_common.v1.decoder_pb2 import SourceSentence


class NBestBuilder:
    """Collects hypotheses into a list. One whose text is already there is left out."""

    def __init__(self, system: str, feature_names: Sequence[str]) -> None:
        self._nbest = NBestList(system=system, feature_names=feature_names)
        self._indexes: dict[bytes, int] = {}
        self._texts: set[tuple[str, ...]] = set()

    def __len__(self) -> int:
        return len(self._texts)

    def add(
        self, tokens: Sequence[TargetToken], features: Sequence[float], score: float
    ) -> Hypothesis | None:
        if (text := tuple(token.text for token in tokens)) in self._texts:
            return None
        self._texts.add(text)
        indexes = self._indexes
        numbers = [indexes.setdefault(token.SerializeToString(), len(indexes)) for token in tokens]
        return self._nbest.hypotheses.add(tokens=numbers, features=features, score=score)

    def finish(self) -> NBestList:
        for token in self._indexes:
            self._nbest.tokens.add().MergeFromString(token)
        return self._nbest


def hypothesis_tokens(nbest: NBestList, rank: int = 0) -> list[TargetToken]:
    """An empty list, from a system that failed, has none."""
    tokens = nbest.tokens
    return [tokens[i] for i in nbest.hypotheses[rank].tokens] if nbest.hypotheses else []


def hypothesis_words(nbest: NBestList, rank: int = 0) -> list[str]:
    """Without the marks of zones that are not written."""
    return [token.text for token in hypothesis_tokens(nbest, rank) if token.text]


def all_words(nbest: NBestList) -> list[list[str]]:
    """Without the marks that are not written, of zones or of gaps."""
    words = ["" if is_gap(token.text) else token.text for token in nbest.tokens]
    return [[words[i] for i in hypothesis.tokens if words[i]] for hypothesis in nbest.hypotheses]


def all_texts(nbest: NBestList, language: Language) -> list[str]:
    return [
        text_of(hypothesis_tokens(nbest, rank), language) for rank in range(len(nbest.hypotheses))
    ]


def network_of(combined: CombinedSentence, rank: int) -> ConfusionNetwork:
    """The network that a hypothesis came from, with its arcs chosen."""
    path, network = combined.paths[rank], ConfusionNetwork()
    network.CopyFrom(combined.networks[path.network])
    for slot, arc in zip(network.slots, path.arcs, strict=True):
        slot.chosen = arc
    return network


def check_source(sentence: SourceSentence) -> None:
    limits.check_limit("tokens in one sentence", len(sentence.tokens), limits.MAX_SENTENCE_TOKENS)
    free_from = 0
    for span in sorted(sentence.forced_spans, key=lambda span: span.start):
        limits.check_limit("forced tokens", len(span.target_tokens), limits.MAX_FORCED_TOKENS)
        if not free_from <= span.start < span.end <= len(sentence.tokens):
            raise InvalidInputError("forced spans must be within the sentence and must not overlap")
        if not all(span.target_tokens):
            raise InvalidInputError("a forced token is empty")
        free_from = span.end
    if sentence.zones or sentence.ordered_tokens:
        _check_order(sentence)


def _check_order(sentence: SourceSentence) -> None:
    forced = {place for span in sentence.forced_spans for place in range(span.start, span.end)}
    marks = {place for zone in sentence.zones for place in (zone.opening, zone.closing)}
    sound = len(marks) == 2 * len(sentence.zones) and marks.isdisjoint(forced)
    ends = [len(sentence.tokens)]
    for zone in sorted(sentence.zones, key=lambda zone: zone.opening):
        while len(ends) > 1 and ends[-1] < zone.opening:
            ends.pop()
        sound = sound and zone.opening < zone.closing < ends[-1]
        ends.append(zone.closing)
    if not sound:
        raise InvalidInputError("zones must nest within the sentence, with marks of their own")
    ordered, starts = list(sentence.ordered_tokens), {span.start for span in sentence.forced_spans}
    if ordered != sorted(set(ordered)) or not starts.issuperset(ordered):
        raise InvalidInputError("ordered tokens must ascend, and each must start a forced span")


def check_nbest(nbest: NBestList) -> None:
    limits.check_limit("hypotheses in a list", len(nbest.hypotheses), limits.MAX_NBEST_SIZE)
    for hypothesis in nbest.hypotheses:
        tokens = hypothesis.tokens
        limits.check_limit("tokens in a hypothesis", len(tokens), limits.MAX_SENTENCE_TOKENS)
        if tokens and max(tokens) >= len(nbest.tokens):
            raise InvalidInputError("a hypothesis refers to a token that is not in its list")
