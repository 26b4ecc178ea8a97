"""Beam search over a batch of sources, in log space.

A hypothesis that ends takes its place in the beam with it. So a width of 1 is greedy search,
and what is found does not depend on how lengths are weighed afterwards.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import torch
from torch import Tensor

from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START, UNKNOWN
from tilmach_seq2seq.body import State
from tilmach_seq2seq.network import Ids, Network
from tilmach_seq2seq.subwords import PLACEHOLDERS

_PLACEHOLDERS = slice(PLACEHOLDERS.start, PLACEHOLDERS.stop)
# A loop is a unit of up to this many tokens, written three times and over at least this many.
_LONGEST_UNIT, _SHORTEST_LOOP = 16, 7


class Found(NamedTuple):
    """A finished hypothesis."""

    ids: list[int]  # without the end
    log_probability: float  # with the end
    attention: Tensor  # [ids, source]


@dataclass(frozen=True)
class _Beams:
    """Every tensor starts with [batch, beam]."""

    scores: Tensor  # -inf for an empty place
    tokens: Tensor  # [..., time] from the start mark
    attention: Tensor  # [..., time, source]
    owed: Tensor  # [..., placeholders] how often each must still be written
    echoes: Tensor  # [..., units] for how long tokens have equalled those 1, 2, … steps before
    closing: Tensor  # whether it may write only what it owes, and then its end

    def select(self, *index: Tensor) -> "_Beams":
        return _Beams(*(getattr(self, field.name)[index] for field in fields(self)))

    def extend(self, tokens: Tensor, scores: Tensor, attention: Tensor) -> "_Beams":
        tokens, device = tokens[..., None], tokens.device
        recent = self.tokens[..., -_LONGEST_UNIT:].flip(-1) == tokens
        echoes = (self.echoes + 1) * torch.nn.functional.pad(
            recent, (0, _LONGEST_UNIT - recent.shape[-1])
        )
        units = torch.arange(1, _LONGEST_UNIT + 1, device=device)
        loops = (echoes + units >= (3 * units).clamp_min(_SHORTEST_LOOP)) & (echoes > 0)
        return _Beams(
            scores,
            torch.cat((self.tokens, tokens), dim=-1),
            torch.cat((self.attention, attention[:, :, None]), dim=2),
            self.owed - (tokens == torch.tensor(PLACEHOLDERS, device=device)).long(),
            echoes,
            self.closing | loops.any(dim=-1),
        )


@torch.inference_mode()
def beam_search(
    network: Network,
    sources: Sequence[Ids],
    max_lengths: Sequence[int],
    width: int,
    *,
    in_order: Sequence[bool] = (),
    banned: Tensor | None = None,
) -> list[list[Found]]:
    """Up to `width` translations of each source. Each has every placeholder of its source once.

    `in_order` says of each source whether its placeholders must keep their order, and `banned`, of
    shape [batch, vocabulary], which tokens it may not write.
    """
    memory, device = network.encode(sources), network.bias.device
    found: list[list[Found]] = [[] for _ in sources]
    live = torch.arange(len(sources), device=device)  # the sources that are not done
    limits, room = torch.tensor(max_lengths, device=device), torch.full_like(live, width)
    beams, state = _start(sources, memory.present), State()
    banned = banned.to(device) if banned is not None and banned.any() else None
    due = _due_placeholders(sources, in_order).to(device) if any(in_order) else None
    while len(live):
        scores, attention, state = network.step(beams.tokens[..., -1], state, memory)
        if banned is not None:
            scores.masked_fill_(banned[live, None], -math.inf)
        if due is not None:
            allowed = due[live[:, None], beams.owed.sum(dim=-1).clamp(0, due.shape[1] - 1)]
            scores[..., _PLACEHOLDERS].masked_fill_(~allowed, -math.inf)
        _forbid(scores, beams, beams.tokens.shape[-1] > limits[live, None])
        totals = (scores + beams.scores[..., None]).flatten(1)
        best, places = totals.topk(min(int(room.max()), totals.shape[1]))
        best[torch.arange(best.shape[1], device=device) >= room[:, None]] = -math.inf
        rows = torch.arange(len(live), device=device)[:, None]
        parents, tokens = places // scores.shape[-1], places % scores.shape[-1]
        beams = beams.select(rows, parents).extend(tokens, best, attention[rows, parents])

        ended = (tokens == SENTENCE_END) & best.isfinite()
        if ended.any():
            for index, each in _finished(beams, ended, live, sources):
                found[index].append(each)
        beams.scores[ended] = -math.inf
        room = room - ended.sum(dim=1)

        going = beams.scores.isfinite().any(dim=1)
        kept = (rows * scores.shape[1] + parents)[going].flatten()
        state = [part.index_select(0, kept) for part in state]
        if not going.all():
            live, room = live[going], room[going]
            beams, memory = beams.select(going), memory.select(going)
    return found


def _finished(
    beams: _Beams, ended: Tensor, live: Tensor, sources: Sequence[Ids]
) -> Iterator[tuple[int, Found]]:
    """Each ended hypothesis with its source's index. All leave the device in a few copies."""
    rows, places = ended.nonzero(as_tuple=True)
    for index, ids, score, attention in zip(
        live[rows].tolist(),
        beams.tokens[rows, places, 1:-1].tolist(),
        beams.scores[rows, places].tolist(),
        beams.attention[rows, places, :-1].cpu(),
        strict=True,
    ):
        yield index, Found(ids, score, attention[:, : len(sources[index])])


def _due_placeholders(sources: Sequence[Ids], in_order: Sequence[bool]) -> Tensor:
    """[batch, placeholders still owed, placeholder]: whether that one may be written next."""
    rows = [[index for index in ids if index in PLACEHOLDERS] for ids in sources]
    due = torch.ones(len(rows), 1 + max(map(len, rows)), len(PLACEHOLDERS), dtype=torch.bool)
    for row, placeholders, ordered in zip(due, rows, in_order, strict=True):
        for owed, index in enumerate(reversed(placeholders) if ordered else (), 1):
            row[owed] = torch.tensor(PLACEHOLDERS) == index
    return due


def _start(sources: Sequence[Ids], present: Tensor) -> _Beams:
    count, length = present.shape
    owed = [[[ids.count(index) for index in PLACEHOLDERS]] for ids in sources]
    with present.device:
        return _Beams(
            torch.zeros(count, 1),
            torch.full((count, 1, 1), SENTENCE_START),
            torch.zeros(count, 1, 0, length),
            torch.tensor(owed),
            torch.zeros(count, 1, _LONGEST_UNIT, dtype=torch.int64),
            torch.zeros(count, 1, dtype=torch.bool),
        )


def _forbid(scores: Tensor, beams: _Beams, at_limit: Tensor) -> None:
    """Sets to -inf, in [batch, beam, vocabulary], each token that may not come next."""
    owes = beams.owed.any(dim=-1)
    closing = beams.closing | at_limit
    if owes.any():  # one that wants to end would otherwise ramble on
        closing |= owes & (scores.argmax(dim=-1) == SENTENCE_END)
    scores[..., [UNKNOWN, SENTENCE_START]] = -math.inf
    scores[..., _PLACEHOLDERS].masked_fill_(beams.owed <= 0, -math.inf)
    scores[..., SENTENCE_END].masked_fill_(owes | (beams.tokens.shape[-1] == 1), -math.inf)
    if closing.any():
        scores[..., PLACEHOLDERS.stop :][closing] = -math.inf
