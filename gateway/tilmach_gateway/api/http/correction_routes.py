"""The routes that add, list, replace, withdraw and export corrections."""

import asyncio

from fastapi import APIRouter, Request, Response

from tilmach_common import limits
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.api.correction_export import corrections_as_tmx
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.memory_access import read_for_memory
from tilmach_gateway.api.http.parameters import P, documented, documented_query
from tilmach_gateway.api.http.routing import choose_pair
from tilmach_gateway.api.http.site import Site

_TIMEOUT = limits.DEFAULT_TIMEOUT_SECONDS


class CorrectionRoutes:
    """LibreTranslate's /suggest, and the gRPC calls for corrections as HTTP."""

    def __init__(self, site: Site) -> None:
        self._site, self._service = site, site.translator
        self.router = router = APIRouter()
        one = "/corrections/{correction_id}"
        router.post("/suggest", openapi_extra=documented(parameters.Suggest))(self.suggest)
        router.post("/corrections", openapi_extra=documented(parameters.Suggest))(self.add)
        router.get("/corrections", openapi_extra=documented_query(parameters.Listing))(self.page)
        router.put(one, openapi_extra=documented(parameters.Replace))(self.replace)
        in_memory = documented_query(parameters.InMemory)
        router.delete(one, openapi_extra=in_memory)(self.withdraw)
        router.get("/corrections.tmx", response_class=Response, openapi_extra=in_memory)(
            self.export
        )
        router.post("/learn", openapi_extra=documented(parameters.Learn))(self.learn)
        router.get("/memories", openapi_extra=documented_query(parameters.Languages))(self.memories)

    async def suggest(self, request: Request) -> replies.Success:
        """Makes `s` the translation of `q` from now on, for all who use the memory."""
        await self.add(request)
        return replies.Success()

    async def add(self, request: Request) -> replies.Corrections:
        """Does what /suggest does, and returns what was stored for each sentence."""
        asked = await self._read(request, parameters.Suggest)
        pair, target, _ = choose_pair(self._site, asked, asked.q)
        call = api.AddCorrectionRequest(
            model=ModelRef(source_language=pair.source.tag, target_language=target),
            source=asked.q,
            target=asked.s,
            context=asked.context,
            original=asked.original,
            memory=asked.memory,
        )
        reply = await self._service.add_correction(call, _TIMEOUT)
        return replies.Corrections.of(reply.corrections)

    async def learn(self, request: Request) -> replies.Learnt:
        """Stores a batch of pairs as corrections. One that cannot be used is only counted."""
        asked = await self._read(request, parameters.Learn)
        pair, target, _ = choose_pair(self._site, asked, "\n".join(each.q for each in asked.pairs))
        call = api.LearnRequest(
            model=ModelRef(source_language=pair.source.tag, target_language=target),
            pairs=(
                api.TranslatedPair(source=each.q, target=each.s, context=each.context)
                for each in asked.pairs
            ),
            memory=asked.memory,
        )
        return replies.Learnt.model_validate(await self._service.learn(call, _TIMEOUT))

    async def memories(self, request: Request) -> list[replies.NamedMemory]:
        """The memories that have corrections, and that the key may use."""
        asked = await self._read(request, parameters.Languages)
        call = api.ListMemoriesRequest(
            model=ModelRef(source_language=asked.source, target_language=asked.target)
        )
        reply = await self._service.list_memories(call, _TIMEOUT)
        asked.rights.redact(reply)
        return list(map(replies.NamedMemory.model_validate, reply.memories))

    async def page(self, request: Request) -> replies.Corrections:
        """Lists corrections, the newest first."""
        asked = await self._read(request, parameters.Listing)
        call = api.ListCorrectionsRequest(
            model=ModelRef(source_language=asked.source, target_language=asked.target),
            search=asked.search,
            page_size=asked.page_size,
            page_token=asked.page_token,
            memory=asked.memory,
        )
        reply = await self._service.list_corrections(call, _TIMEOUT)
        return replies.Corrections.of(reply.corrections, reply.next_page_token)

    async def replace(self, request: Request, correction_id: str) -> replies.Correction:
        """Gives a correction another translation."""
        asked = await self._read(request, parameters.Replace)
        call = api.ReplaceCorrectionRequest(id=correction_id, target=asked.s, memory=asked.memory)
        reply = await self._service.replace_correction(call, _TIMEOUT)
        return replies.Correction.model_validate(reply.correction)

    async def withdraw(self, request: Request, correction_id: str) -> replies.Correction:
        """Deletes a correction, and returns it as it was."""
        asked = await self._read(request, parameters.InMemory)
        call = api.WithdrawCorrectionRequest(id=correction_id, memory=asked.memory)
        reply = await self._service.withdraw_correction(call, _TIMEOUT)
        return replies.Correction.model_validate(reply.correction)

    async def export(self, request: Request) -> Response:
        """Every correction of one memory, as TMX for the next training."""
        asked = await self._read(request, parameters.InMemory)
        call = api.ListCorrectionsRequest(page_size=limits.MAX_BATCH_SIZE, memory=asked.memory)
        corrections: list[api.Correction] = []
        while True:
            reply = await self._service.list_corrections(call, _TIMEOUT)
            corrections += reply.corrections
            if not (token := reply.next_page_token):
                break
            call.page_token = token
        tmx = await asyncio.to_thread(corrections_as_tmx, corrections)
        return Response(tmx, 200, {"Content-Disposition": "attachment"}, "application/x-tmx+xml")

    async def _read(self, request: Request, kind: type[P]) -> P:
        return await read_for_memory(request, kind, self._site)
