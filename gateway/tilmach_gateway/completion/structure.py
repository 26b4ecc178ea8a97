"""Gives a completion the source's placeholders, numbers and terms, and whole pairs of marks."""

from collections import Counter
from collections.abc import Sequence

from tilmach_common.text.codes import is_positional
from tilmach_common.text.paired_marks import APOSTROPHES, BRACKETS, QUOTE_MARKS, QUOTES
from tilmach_gateway.completion.symbols import Symbols

_CLOSERS = {mark: ends for mark, ends in (BRACKETS | QUOTES).items() if mark not in APOSTROPHES}
_ONLY_CLOSING = {end for ends in _CLOSERS.values() for end in ends} - _CLOSERS.keys() - APOSTROPHES
_ENDS = frozenset(".。!！?？؟")
_STOPS = _ENDS | {":", "："}


def sound_tokens(
    typed: Sequence[str],
    offered: Sequence[int],
    *,
    unused: Counter[int],
    symbols: Symbols,
    shown: Sequence[int],
) -> list[str]:
    """The texts of the offered symbols, repaired. `unused` has the fixed ones not yet typed."""
    left, kept = unused.copy(), []
    for symbol in offered:
        if symbol not in symbols.uses or left[symbol] > 0:
            kept.append(symbol)
            left[symbol] -= 1
    kept = _without_extra_stops(typed, kept, symbols, shown)
    end = len(kept) - (len(kept) > 1 and symbols.text(kept[-1]) in _STOPS)
    kept[end:end] = (symbol for symbol in left.elements() if symbol in symbols.essential)
    texts = list(map(symbols.text, kept))
    places = [i for i, s in enumerate(kept) if s in symbols.essential and is_positional(texts[i])]
    if len(places) > 1:
        in_order = [symbols.text(s) for s in shown if s in symbols.essential]
        in_order = list(filter(is_positional, in_order))[-len(places) :]
        if sorted(in_order) == sorted(texts[place] for place in places):
            for place, text in zip(places, in_order, strict=True):
                texts[place] = text
    if texts and shown and _STOPS.isdisjoint(texts[-2:]) and symbols.text(shown[-1]) in _STOPS:
        texts.append(symbols.text(shown[-1]))
    return _with_whole_pairs(typed, texts)


def _without_extra_stops(
    typed: Sequence[str], offered: list[int], symbols: Symbols, shown: Sequence[int]
) -> list[int]:
    """An offer has no more sentences than the translation. If it starts with the end, it ends."""
    stops = [place for place, symbol in enumerate(offered) if symbols.text(symbol) in _ENDS]
    left = sum(symbols.text(s) in _ENDS for s in shown) - sum(text in _ENDS for text in typed)
    if left == 1 and stops[:1] == [0]:
        return [*(s for s in offered if s in symbols.essential), offered[0]]
    extra = stops[: -max(1, left)]
    return [symbol for place, symbol in enumerate(offered) if place not in extra]


def _with_whole_pairs(typed: Sequence[str], offered: Sequence[str]) -> list[str]:
    """Leaves out a mark that closes nothing, and closes what stays open."""
    waiting: list[str] = []
    texts: list[str] = []
    for place, given in enumerate((*typed, *offered)):
        is_stray = False
        may_close = given in _ONLY_CLOSING & QUOTE_MARKS or (given == '"' and place >= len(typed))
        ends_quote = may_close and waiting and waiting[-1] in QUOTES
        text = _CLOSERS[waiting[-1]][0] if ends_quote else given  # in the translator's style
        if waiting and text in _CLOSERS[waiting[-1]]:
            waiting.pop()
        elif text in _CLOSERS:
            waiting.append(text)
        else:
            is_stray = text in _ONLY_CLOSING
        if place >= len(typed) and not is_stray:
            texts.append(text)
    end = len(texts) - (len(texts) > 1 and texts[-1] in _STOPS)
    texts[end:end] = (_CLOSERS[mark][0] for mark in reversed(waiting))
    return texts
