"""Beam search for the translations of one source, in log space.

A hypothesis that ends takes its place in the beam with it. So a width of 1 is greedy search,
and what is found does not depend on how lengths are weighed afterwards.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import tilmach_native as native
from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START
from tilmach_common.neural.session import Floats
from tilmach_seq2seq.inference.runtime import Runtime
from tilmach_seq2seq.subwords import PLACEHOLDERS, Ids


class Found(NamedTuple):
    """A finished hypothesis."""

    ids: list[int]  # without the end
    log_probability: float  # with the end
    attention: Floats  # [ids, source]


def beam_search(
    runtime: Runtime,
    source: Ids,
    max_length: int,
    width: int,
    *,
    in_order: bool = False,
    banned: Sequence[int] = (),
    check_time: Callable[[], None] = lambda: None,
) -> list[Found]:
    """Up to `width` translations. Each has every placeholder of the source once, and no `banned`
    token. With `in_order`, the placeholders keep their order."""
    beam = native.Beam(
        width=width,
        max_length=max_length,
        end=SENTENCE_END,
        first_word=PLACEHOLDERS.stop,
        owed=[index for index in source if index in PLACEHOLDERS],
        in_order=in_order,
        banned=banned,
    )
    decoding, attention = runtime.start(source), []
    parents, tokens = np.array([0]), np.array([SENTENCE_START])
    while len(tokens):
        check_time()
        step = decoding.advance(parents, tokens)
        attention.append(step.attention)
        parents, tokens = beam.advance(step.log_probabilities)
    rows = np.concatenate(attention)[:, :-1]
    return [Found(each.tokens, each.log_probability, rows[each.rows]) for each in beam.finished]
