"""What a prefix is aligned to: each system's phrases, and whole translations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import tilmach_native as native
from tilmach_common.model.vocabulary import UNKNOWN, offsets_of
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION
from tilmach_common.v1.decoder_pb2 import ListOptionsResponse, SourceSentence

Position = tuple[float, int, int]  # native/src/completion/prefix_alignment.h has its fields

_FIXED_IMPORTANCE = 1.5


def _options(usual: Mapping[str, Any], **changes: float) -> native.AlignmentOptions:
    return native.AlignmentOptions(**{**usual, **changes})


# Chosen for the likelihood of dev references, in four language pairs together. A search for the
# best translation is much more sure of itself than a prediction of what a person will write.
_PHRASES = {
    "scale": 0.45,
    "lm_weight": 0.7,
    "adaptation_weight": 0.15,
    "reordering_scale": 0.3,
    "forward_jump": 0.4,
    "backward_jump": 0.3,
    "jump_power": 0.8,
    "zone_break": 3.0,
    "omission": 0.3,
    "omission_per_importance": 2.0,
    "insertion": 1.5,
    "substitution": 2.0,
    "late_start": 3.0,
    "early_end": 3.0,
    "beam_size": 16,
}
_TRANSLATION = _PHRASES | {
    "lm_weight": 1.0,
    "adaptation_weight": 0.0,
    "forward_jump": 3.0,
    "backward_jump": 2.0,
    "jump_power": 0.4,
    "omission": 0.45,
    "insertion": 1.0,
    "substitution": 0.6,
    "beam_size": 8,
}
_PREDICTING_PHRASES, _PREDICTING_TRANSLATION = _options(_PHRASES), _options(_TRANSLATION)
_FINISHING_PHRASES = _options(
    _PHRASES,
    scale=1.0,
    lm_weight=1.0,
    adaptation_weight=0.4,
    reordering_scale=1.0,
    forward_jump=1.2,
    backward_jump=0.4,
    jump_power=1.0,
    zone_break=20.0,
    omission=3.0,
    omission_per_importance=6.0,
    beam_size=5,
)
_FINISHING_TRANSLATION = _options(
    _TRANSLATION, lm_weight=0.1, backward_jump=3.0, omission=1.0, beam_size=3
)


def of_system(
    sentence: SourceSentence,
    options: ListOptionsResponse,
    symbols: Sequence[int],
    *,
    weight: float,
    finishes: bool,
) -> native.PhraseSource:
    """`symbols` are those of the list's words and fixed texts."""
    targets = np.array(symbols, np.uint32)[np.array(options.targets[:], np.intp)]
    offsets = offsets_of(options.target_lengths[:])
    is_written = targets != UNKNOWN  # the mark of a tag is not
    return native.PhraseSource(
        np.array(options.spans[:], np.uint32).reshape(-1, 2),
        targets[is_written],
        offsets_of(is_written)[offsets],
        np.array(options.scores[:], np.float32),
        np.array(options.reorderings[:], np.float32).reshape(-1, 6),
        list(_positions(sentence)),
        weight,
        _PREDICTING_PHRASES,
        _FINISHING_PHRASES if finishes else None,
    )


def of_translation(symbols: Sequence[int], *, weight: float, finishes: bool) -> native.PhraseSource:
    """Each token is its own source, so the typed text may leave some out, or change their order."""
    places = np.arange(len(symbols) + 1, dtype=np.uint32)
    return native.PhraseSource(
        np.column_stack((places[:-1], places[1:])),
        np.array(symbols, np.uint32),
        places,
        np.zeros(len(symbols), np.float32),
        np.zeros((len(symbols), 6), np.float32),
        [
            (_FIXED_IMPORTANCE if symbol >= native.FIRST_FIXED else 0.0, 0, place)
            for place, symbol in enumerate(symbols)
        ],
        weight,
        _PREDICTING_TRANSLATION,
        _FINISHING_TRANSLATION if finishes else None,
    )


def _positions(sentence: SourceSentence) -> Iterator[Position]:
    tokens = sentence.tokens
    zones = [zone for zone in sentence.zones if tokens[zone.opening].target]
    openings, closings = {z.opening for z in zones}, {z.closing for z in zones}
    fixed = {span.start for span in sentence.forced_spans if span.target_tokens}
    open_zones, sentence_start = [-1], 0
    for place, token in enumerate(tokens):
        importance = token.importance
        if place in fixed or place in openings or place in closings:
            importance = _FIXED_IMPORTANCE
        elif not token.text:
            importance = -1.0
        zone, closes_from = open_zones[-1], place
        is_last = place == len(tokens) - 1 and token.kind == TOKEN_KIND_PUNCTUATION
        if place in openings:
            open_zones.append(place)
        elif place in closings:
            closes_from = open_zones.pop()
        elif token.ends_sentence or is_last:
            closes_from, sentence_start = max(sentence_start, zone + 1), place + 1
        yield importance, zone, closes_from
