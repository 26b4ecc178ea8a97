"""Builds a decoder's input from a segmented sentence, for serving and training alike."""

from collections.abc import Sequence

from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED
from tilmach_common.v1.decoder_pb2 import ForcedSpan, SourceSentence
from tilmach_common.v1.segmenter_pb2 import View

VOTING_NBEST_SIZE = 100  # translations that each system gives the vote


def decoder_input(view: View, terms: Sequence[ForcedSpan] = ()) -> SourceSentence:
    """Forces the terms' translations, and each other protected token to translate as itself."""
    sentence = SourceSentence(tokens=view.tokens, forced_spans=terms)
    for i, token in enumerate(view.tokens):
        if token.kind == TOKEN_KIND_PROTECTED and not any(t.start <= i < t.end for t in terms):
            sentence.forced_spans.add(start=i, end=i + 1, target_tokens=[token.surface])
    return sentence
