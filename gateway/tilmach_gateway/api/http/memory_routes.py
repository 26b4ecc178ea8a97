"""The routes with which the web page searches a memory and edits its corrections."""

import asyncio

from fastapi import APIRouter, Request, Response
from pydantic import Field

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import Entry
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.api.correction_service import as_message
from tilmach_gateway.api.http import parameters
from tilmach_gateway.api.http.document_routes import as_json
from tilmach_gateway.api.http.glossary_routes import InGlossary
from tilmach_gateway.api.http.memory_access import corrections_of, pair_and_scope, read_for_memory
from tilmach_gateway.api.http.parameters import Text
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.memory.new_correction import new_correction
from tilmach_gateway.translate.correcting import checked
from tilmach_gateway.workbench.aids import search_memory
from tilmach_gateway.workbench.tags import Tags

_TIMEOUT = limits.DEFAULT_TIMEOUT_SECONDS


class Search(InGlossary):
    """Words to look for in a memory."""

    q: Text = Field(max_length=1_000)


class Stored(InGlossary):
    """A correction as the store had it, with the translation that it is to have."""

    q: Text = Field(max_length=limits.MAX_TEXT_CHARACTERS)
    s: Text = Field(max_length=limits.MAX_TEXT_CHARACTERS)
    is_html: bool = False
    context: Text = Field("", max_length=limits.MAX_CONTEXT_CHARACTERS)
    origin: Text = Field("", max_length=limits.MAX_CONTEXT_CHARACTERS)
    unchecked: bool = False


class MemoryRoutes:
    """Unlike the public routes, these show a correction's codes as the workbench's tokens."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.router = APIRouter(prefix="/page/memory", include_in_schema=False)
        for route in (self.search, self.corrections, self.edit, self.restore):
            self.router.post(f"/{route.__name__}")(route)

    async def search(self, request: Request) -> Response:
        asked = await read_for_memory(request, Search, self._site)
        return as_json(await search_memory(*pair_and_scope(self._site, asked), asked.q))

    async def corrections(self, request: Request) -> Response:
        asked = await read_for_memory(request, parameters.Listing, self._site)
        call = api.ListCorrectionsRequest(
            model=ModelRef(source_language=asked.source, target_language=asked.target),
            search=asked.search,
            page_size=asked.page_size,
            page_token=asked.page_token,
            memory=asked.memory,
        )
        reply = await self._site.translator.list_corrections(call, _TIMEOUT)
        shown = await asyncio.to_thread(list, map(_shown, reply.corrections))
        return as_json({"corrections": shown, "nextPageToken": reply.next_page_token})

    async def edit(self, request: Request) -> Response:
        """`s` is as the person typed it, with tokens for its tags."""
        asked = await read_for_memory(request, Stored, self._site)
        target = asked.s.strip()
        if asked.is_html:
            written = Tags(asked.q, is_html=True).written(target)
            if not written.is_sound:
                tokens = " ".join([*written.missing, *written.misplaced])
                message = "the translation needs each tag of its source, once and in its place"
                raise InvalidInputError(message, reason="correction_tags", tags=tokens)
            target = written.raw
        return await self._store(asked, Entry("", asked.q, target, asked.is_html, asked.context))

    async def restore(self, request: Request) -> Response:
        """Undoes a withdrawal."""
        asked = await read_for_memory(request, Stored, self._site)
        sides = asked.q, asked.s, asked.is_html, asked.context
        draft = Entry("", *sides, origin=asked.origin, is_aligned=asked.unchecked)
        return await self._store(asked, draft)

    async def _store(self, asked: Stored, draft: Entry) -> Response:
        pair, scope = pair_and_scope(self._site, asked)

        def add() -> Entry:
            entry = checked(new_correction(draft, scope))
            corrections_of(pair).add([entry])
            return entry

        return as_json(_shown(as_message(await asyncio.to_thread(add))))


def _shown(correction: api.Correction) -> dict[str, object]:
    source, target = correction.source, correction.target
    is_html = correction.format == api.FORMAT_HTML
    tags = Tags(source, is_html=True) if is_html else None
    return {
        "id": correction.id,
        "changed": correction.changed,
        "source": tags.shown(source) if tags else source,
        "target": tags.shown(target) if tags else target,
        "tags": tags.labels if tags else (),
        "stored": {
            "q": source,
            "s": target,
            "is_html": is_html,
            "context": correction.context,
            "origin": correction.origin,
            "unchecked": correction.unchecked,
        },
    }
