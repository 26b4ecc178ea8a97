"""Writes a sentence's translation options as the contract has them, for completion."""

from collections.abc import Callable, Sequence

import numpy as np

import tilmach_native as native
from tilmach_common.v1.decoder_pb2 import ListOptionsResponse, SourceSentence

_LEAST_LM_WEIGHT = 0.05  # tuning on a toy corpus can leave it any value


def options_message(
    found: native.OptionList,
    sentence: SourceSentence,
    forced: Sequence[native.ForcedSpan],
    spell: Callable[[int], str],
    lm_weight: float,
) -> ListOptionsResponse:
    """`forced` has the sentence's forced spans and marks as the search saw them."""
    unit, words = max(lm_weight, _LEAST_LM_WEIGHT), found.words
    plain = sorted({word for word in words if word >= 0})
    numbers = {word: number for number, word in enumerate([*plain, *(~s.start for s in forced)])}
    message = ListOptionsResponse(
        words=map(spell, plain),
        spans=found.spans,
        targets=map(numbers.__getitem__, words),
        target_lengths=found.lengths,
        scores=(np.array(found.scores) / unit).tolist(),
        reorderings=(np.array(found.reorderings) / unit).tolist(),
    )
    given = {span.start: span.target_tokens for span in sentence.forced_spans}
    for span in forced:
        message.fixed.add(
            start=span.start,
            tokens=filter(None, given.get(span.start, [sentence.tokens[span.start].target])),
            stand_in=(spell(word) for word in span.words if word != native.SKIPPED_WORD),
        )
    return message
