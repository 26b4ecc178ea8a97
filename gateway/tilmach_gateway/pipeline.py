"""Takes segmented sentences through the decoders and the vote."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

import tilmach_native as native
from tilmach_common.batches import core_count
from tilmach_common.errors import DeadlineError, UnavailableError
from tilmach_common.manifest import Manifest
from tilmach_common.nbest import network_of
from tilmach_common.v1.combiner_pb2 import Candidates, CombineRequest
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import DecodeRequest, DecodeResponse
from tilmach_gateway.backends import COMBINER, Backends, decoder_name
from tilmach_gateway.fan_out import answers, gather_or_cancel
from tilmach_gateway.outcome import Outcome
from tilmach_gateway.rescoring import Rescorer

VOTING_NBEST_SIZE = 100
_CHUNK_SIZE = 8  # sentences in one call: their n-best lists stay small, and the stages overlap
_LEAST_CHUNKS = 16  # that the services may have at once, however few cores the gateway has
# Of the time left. The rest is kept to answer without a service that is late.
_STRAGGLER_SHARE, _COMBINER_SHARE = 0.5, 0.9


@dataclass(frozen=True)
class Plan:
    """What one request needs of the services."""

    systems: Sequence[str]  # to decode with; without a vote, the first gives the translation
    vote: bool
    nbest_size: int  # of the final list
    include_network: bool
    require_all: bool  # whether a missing service fails the request


class Pipeline:
    def __init__(self, manifest: Manifest, backends: Backends) -> None:
        self._manifest = manifest
        self._backends = backends
        # Large requests wait here, and not in the services, where they would seem to have hung.
        self._room = asyncio.Semaphore(max(_LEAST_CHUNKS, 4 * core_count()))

    async def run(self, outcomes: Sequence[Outcome], plan: Plan, deadline: native.Deadline) -> None:
        """Fills in the outcomes."""
        # Enough chunks to keep every core busy, and few enough that other requests get a turn.
        in_flight = asyncio.Semaphore(2 * max(2, core_count()))
        rescorer = Rescorer(self._manifest, self._backends, deadline, plan.require_all)

        async def run_chunk(chunk: Sequence[Outcome]) -> None:
            async with in_flight, self._room if len(outcomes) > 1 else contextlib.nullcontext():
                await self._decode(chunk, plan, deadline)
                if plan.vote:
                    decoded = [outcome for outcome in chunk if not outcome.failure]
                    await self._combine(decoded, plan, rescorer, deadline)
            if plan.require_all and (missing := {name for o in chunk for name in o.missing}):
                raise UnavailableError(f"there is no answer from {', '.join(sorted(missing))}")
            for outcome in chunk:
                outcome.lists = {name: _best_only(nbest) for name, nbest in outcome.lists.items()}

        starts = range(0, len(outcomes), _CHUNK_SIZE)
        await gather_or_cancel(run_chunk(outcomes[i : i + _CHUNK_SIZE]) for i in starts)

    async def _decode(
        self, chunk: Sequence[Outcome], plan: Plan, deadline: native.Deadline
    ) -> None:
        async def ask(system: str) -> DecodeResponse:
            granularity = self._manifest.systems[system]
            request = DecodeRequest(
                model=self._manifest.ref,
                system=system,
                sentences=[outcome.decoder_input(granularity) for outcome in chunk],
                nbest_size=VOTING_NBEST_SIZE if plan.vote else plan.nbest_size,
                keep_repeats=plan.vote and self._manifest.keep_repeats,
            )
            return await self._backends.decoders[system].decode(request, deadline.remaining())

        needed = plan.systems if plan.vote else plan.systems[:1]
        patience = 1.0 if plan.require_all else _STRAGGLER_SHARE
        replies = await answers(ask, plan.systems, needed, lambda: patience * deadline.remaining())
        for i, outcome in enumerate(chunk):
            for system in plan.systems:
                if (reply := replies.get(system)) is None:
                    outcome.missing.append(decoder_name(system))
                elif reply.sentences[i].status.code:
                    outcome.failure = reply.sentences[i].status
                else:
                    outcome.lists[system] = reply.sentences[i].nbest
            outcome.final = next(iter(outcome.lists.values()), outcome.final)

    async def _combine(
        self, chunk: Sequence[Outcome], plan: Plan, rescorer: Rescorer, deadline: native.Deadline
    ) -> None:
        base = self._manifest.base_granularity
        request = CombineRequest(
            model=self._manifest.ref,
            sentences=[
                Candidates(source=outcome.source.views[base].tokens, lists=outcome.lists.values())
                for outcome in chunk
            ],
            nbest_size=plan.nbest_size,
            include_network=plan.include_network,
            for_rescoring=True,
        )
        timeout = deadline.remaining() * (1.0 if plan.require_all else _COMBINER_SHARE)
        try:
            reply = await self._backends.combiner.combine(request, timeout)
        except (UnavailableError, DeadlineError):
            deadline.check()
            for outcome in chunk:
                outcome.missing.append(COMBINER)  # the best single system's list stays final
            return
        for outcome, combined in zip(chunk, reply.sentences, strict=True):
            outcome.final = combined.nbest
            outcome.failure = combined.status if combined.status.code else None
        if reply.rescorings:
            await rescorer.rescore([each for each in chunk if not each.failure], reply.rescorings)
        for outcome, combined in zip(chunk, reply.sentences, strict=True):
            if combined.HasField("network"):
                winner = outcome.winner
                outcome.network = network_of(combined, winner) if winner else combined.network


def _best_only(nbest: NBestList) -> NBestList:
    """A small copy, which lets go of the whole reply that the list is part of."""
    tokens = [nbest.tokens[i] for i in nbest.hypotheses[0].tokens]
    best = NBestList(system=nbest.system, tokens=tokens)
    best.hypotheses.add(tokens=range(len(tokens)))
    return best
