"""Puts each zone's marks around the part of a translation that attends to the zone's words."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilmach_common.neural.session import Floats
from tilmach_common.rpc.decoder_input import zone_marks
from tilmach_common.v1.common_pb2 import TargetToken
from tilmach_common.v1.decoder_pb2 import SourceSentence, Zone

Attending = tuple[TargetToken, Floats]  # a token, with its attention on each source token

_CERTAIN = 1e3  # the gain of a forced or copied token, whose source is known
_BARRED = -1e7


def with_marks(tokens: Sequence[Attending], sentence: SourceSentence) -> list[Attending] | None:
    """None if a zone finds no place, or if a forced token would be on the wrong side of a mark."""
    spans: list[tuple[Zone, range]] = []
    for zone in sorted(sentence.zones, key=lambda zone: zone.opening):  # outer ones first
        gains, is_free = _gains(tokens, zone, sentence), np.ones(len(tokens), np.bool_)
        for other, span in spans:
            is_free &= _mask(span, len(tokens)) == (zone.closing < other.closing)
        span = _best_span(np.where(is_free, gains, _BARRED))
        is_known = np.abs(gains) == _CERTAIN
        if not span or (is_known & (_mask(span, len(tokens)) != (gains > 0))).any():
            return None
        spans.append((zone, span))
    for zone, span in spans:
        _unlink_strays(tokens, span, _words_in(zone, sentence))

    marks, places = zone_marks(sentence), np.arange(len(sentence.tokens))
    before: dict[int, list[int]] = defaultdict(list)  # the marks' source positions, by token
    for zone, span in reversed(spans):
        before[span.stop].append(zone.closing)
    for zone, span in spans:
        before[span.start].append(zone.opening)
    result: list[Attending] = []
    for index in range(len(tokens) + 1):
        result += ((marks[at], (places == at).astype(np.float32)) for at in before[index])
        result += tokens[index : index + 1]
    return result


def _words_in(zone: Zone, sentence: SourceSentence) -> set[int]:
    return {token.word_index for token in sentence.tokens[zone.opening + 1 : zone.closing]}


def _unlink_strays(tokens: Sequence[Attending], span: range, words: set[int]) -> None:
    """Tags are placed by the links in the end, so those must agree with the marks."""
    for index, (token, _) in enumerate(tokens):
        if (index in span) == words.isdisjoint(token.source_words):
            del token.source_words[:]


def _gains(tokens: Sequence[Attending], zone: Zone, sentence: SourceSentence) -> Floats:
    """How much more each token attends to the zone's inside than to its outside."""
    words = _words_in(zone, sentence)

    def gain(token: TargetToken, attention: Floats) -> float:
        if token.origin:
            return -_CERTAIN if words.isdisjoint(token.source_words) else _CERTAIN
        outside = attention[: zone.opening].sum() + attention[zone.closing + 1 :].sum()
        return float(attention[zone.opening + 1 : zone.closing].sum() - outside)

    return np.array([gain(*each) for each in tokens], np.float32)


def _best_span(gains: Floats) -> range:
    """The one with the highest sum, which is empty if no gain is positive."""
    totals = np.concatenate(([0], gains.cumsum(dtype=np.float64)))
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    return range(int(totals[: stop + 1].argmin()), stop)


def _mask(span: range, size: int) -> NDArray[np.bool_]:
    return (span.start <= np.arange(size)) & (np.arange(size) < span.stop)
