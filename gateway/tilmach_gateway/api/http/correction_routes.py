"""The routes that add, list, replace, withdraw and export corrections."""

import asyncio
from typing import TypeVar

from fastapi import APIRouter, Request, Response

from tilmach_common import limits
from tilmach_common.errors import AccessError
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.api.correction_export import corrections_as_tmx
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.parameters import documented, documented_query, read
from tilmach_gateway.api.http.routing import choose_pair
from tilmach_gateway.api.http.site import Site

P = TypeVar("P", bound=parameters.Keyed)

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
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
        router.delete(one)(self.withdraw)
        router.get("/corrections.tmx", response_class=Response)(self.export)

    async def suggest(self, request: Request) -> replies.Success:
        """Makes `s` the translation of `q` from now on, for everyone."""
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
        )
        reply = await self._service.add_correction(call, _TIMEOUT)
        return replies.Corrections.of(reply.corrections)

    async def page(self, request: Request) -> replies.Corrections:
        """Lists corrections, the newest first."""
        asked = await self._read(request, parameters.Listing)
        call = api.ListCorrectionsRequest(
            model=ModelRef(source_language=asked.source, target_language=asked.target),
            search=asked.search,
            page_size=asked.page_size,
            page_token=asked.page_token,
        )
        reply = await self._service.list_corrections(call, _TIMEOUT)
        return replies.Corrections.of(reply.corrections, reply.next_page_token)

    async def replace(self, request: Request, correction_id: str) -> replies.Correction:
        """Gives a correction another translation."""
        asked = await self._read(request, parameters.Replace)
        call = api.ReplaceCorrectionRequest(id=correction_id, target=asked.s)
        reply = await self._service.replace_correction(call, _TIMEOUT)
        return replies.Correction.model_validate(reply.correction)

    async def withdraw(self, request: Request, correction_id: str) -> replies.Correction:
        """Deletes a correction, and returns it as it was."""
        await self._read(request, parameters.Keyed)
        call = api.WithdrawCorrectionRequest(id=correction_id)
        reply = await self._service.withdraw_correction(call, _TIMEOUT)
        return replies.Correction.model_validate(reply.correction)

    async def export(self, request: Request) -> Response:
        """Every correction, as TMX for the next training."""
        await self._read(request, parameters.Keyed)
        call = api.ListCorrectionsRequest(page_size=limits.MAX_BATCH_SIZE)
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
        asked = await read(request, kind, self._site.keys)
        proxied = any(name in request.headers for name in _FORWARDING_HEADERS)
        if proxied and not self._site.keys:
            raise AccessError("Corrections need a server with API keys, or one that is only local")
        return asked
