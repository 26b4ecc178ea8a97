"""Reads and checks the messages that hold translations."""

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.combiner_pb2 import CombinedSentence
from tilmach_common.v1.common_pb2 import ConfusionNetwork, NBestList
from tilmach_common.v1.decoder_pb2 import SourceSentence


def hypothesis_words(nbest: NBestList, rank: int = 0) -> list[str]:
    tokens = nbest.tokens
    return [tokens[i].text for i in nbest.hypotheses[rank].tokens]


def all_words(nbest: NBestList) -> list[list[str]]:
    words = [token.text for token in nbest.tokens]
    return [[words[i] for i in hypothesis.tokens] for hypothesis in nbest.hypotheses]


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


def check_nbest(nbest: NBestList) -> None:
    limits.check_limit("hypotheses in a list", len(nbest.hypotheses), limits.MAX_NBEST_SIZE)
    for hypothesis in nbest.hypotheses:
        tokens = hypothesis.tokens
        limits.check_limit("tokens in a hypothesis", len(tokens), limits.MAX_SENTENCE_TOKENS)
        if tokens and max(tokens) >= len(nbest.tokens):
            raise InvalidInputError("a hypothesis refers to a token that is not in its list")
