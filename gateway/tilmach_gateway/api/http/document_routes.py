"""The workbench's routes for documents. Only the web page uses them."""

import asyncio
import json
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from tilmach_common import limits
from tilmach_common.text.context import Context
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_formats.document import Upload
from tilmach_formats.recognized import Recognized
from tilmach_gateway.api.http import parameters
from tilmach_gateway.api.http.errors import error_body, reading
from tilmach_gateway.api.http.glossary_routes import InGlossary, uploaded
from tilmach_gateway.api.http.memory_access import corrections_of, pair_and_scope, read_for_memory
from tilmach_gateway.api.http.parameters import Text
from tilmach_gateway.api.http.recognition import needs_recognizer, recognize
from tilmach_gateway.api.http.routing import choose_pair
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.translate.translator import PairTranslator
from tilmach_gateway.workbench.aids import matches_of, terms_of
from tilmach_gateway.workbench.drafting import store_drafts
from tilmach_gateway.workbench.editing import Action, Edit, apply_edits
from tilmach_gateway.workbench.opening import MOST_ROWS, new_document
from tilmach_gateway.workbench.originals import correct_source
from tilmach_gateway.workbench.rows import UNTOUCHED, Header
from tilmach_gateway.workbench.store import Documents, no_document
from tilmach_gateway.workbench.writing import write_file

_MOST_AT_ONCE = 100  # rows that one call translates or edits
_MOST_NAMED = 20  # rows, in the header of a download
_EDIT_ID = r"[\w-]{1,40}:[0-9]{1,15}"

RowNumber = Annotated[int, Field(ge=1, le=MOST_ROWS)]


class NewDocument(InGlossary, arbitrary_types_allowed=True):
    """A file to work on."""

    encoding: Text = ""
    by_sentence: bool = True
    file: UploadFile


class OfDocument(parameters.InMemory):
    """A request about one document. The reply has the rows that changed after `since`."""

    document: Text
    since: int = Field(0, ge=0, lt=2**62)


class OfRow(OfDocument):
    """A request about one row."""

    row: RowNumber


class NewSource(OfRow):
    """A correction of what was recognised."""

    old: Text
    new: Text


class OfPage(OfDocument):
    """A request about one page of a scan."""

    page: int = Field(ge=1)


class OfRows(OfDocument):
    """Rows to translate."""

    rows: list[RowNumber] = Field(max_length=_MOST_AT_ONCE)


class RowEdit(BaseModel):
    """See `Edit`."""

    row: RowNumber
    text: Text = Field(max_length=limits.MAX_TEXT_CHARACTERS)
    action: Action
    id: str = Field(pattern=f"^{_EDIT_ID}$")
    base: str = Field(pattern=f"^({_EDIT_ID})?$")


class Edits(OfDocument):
    """Edits of different rows."""

    edits: list[RowEdit] = Field(max_length=_MOST_AT_ONCE)


class DocumentRoutes:
    """The page drives the machine's translation, so no work is tied to one gateway."""

    def __init__(self, site: Site) -> None:
        self._site = site
        states = {pair.memory.corrections for pair in site.translator.pairs}
        self._stores = {state: Documents(state.database) for state in states if state}
        self.router = APIRouter(prefix="/page/documents", include_in_schema=False)
        routes = self.all, self.open, self.rows, self.translate, self.edit, self.aids
        for route in (*routes, self.source, self.picture, self.download, self.delete):
            self.router.post(f"/{route.__name__}")(route)

    async def all(self, request: Request) -> Response:
        asked = await read_for_memory(request, parameters.InMemory, self._site)
        headers: list[Header] = []
        for store in self._stores.values():
            headers += await asyncio.to_thread(store.headers, asked.memory)
        return as_json(sorted(headers, key=lambda header: header.changed, reverse=True))

    async def open(self, request: Request) -> Response:
        asked = await read_for_memory(request, NewDocument, self._site)
        pair, scope = pair_and_scope(self._site, asked)
        _, target, _ = choose_pair(self._site, asked, "")
        store = self._stores[corrections_of(pair)]
        upload = Upload(*await uploaded(asked.file), scope.source, scope.target, asked.encoding)

        # Before the work of reading it.
        await asyncio.to_thread(store.check_room, scope.memory, len(upload.data))
        recognized = None
        if needs_recognizer(upload):
            recognized = await recognize(self._site, upload, scope.memory, include_pictures=True)

        def add() -> Header:
            with reading(upload):
                header, rows = new_document(
                    upload,
                    scope,
                    pair.memory,
                    target=target,
                    by_sentence=asked.by_sentence,
                    recognized=recognized,
                )
            store.add(header, recognized.encode() if recognized else upload.data, rows)
            return header

        return as_json(await asyncio.to_thread(add))

    async def rows(self, request: Request) -> Response:
        asked = await read_for_memory(request, OfDocument, self._site)
        state, _ = await self._find(asked)
        return await self._changes(state, asked)

    async def translate(self, request: Request) -> Response:
        """Translates those of the rows that nobody has touched."""
        asked = await read_for_memory(request, OfRows, self._site)
        state, header = await self._find(asked)
        store, pair = self._stores[state], self._pair(header)
        rows = await asyncio.to_thread(store.some_rows, header.id, asked.rows)
        rows = [row for row in rows if row.target.origin in UNTOUCHED]
        kind = api.FORMAT_HTML if header.is_html else api.FORMAT_UNSPECIFIED
        if rows:
            translations = await self._site.translator.translate_texts(
                pair,
                [row.source.raw for row in rows],
                contexts=[Context(row.source.context, row.source.context_key) for row in rows],
                target=header.target,
                options=api.TranslateOptions(format=kind, memory=header.memory),
                timeout=limits.DEFAULT_TIMEOUT_SECONDS,
                patient=True,  # the intake has let it in
            )
            await asyncio.to_thread(store_drafts, store, header, rows, translations)
        return await self._changes(state, asked)

    async def edit(self, request: Request) -> Response:
        asked = await read_for_memory(request, Edits, self._site)
        state, header = await self._find(asked)
        edits = [Edit(**edit.model_dump()) for edit in asked.edits]
        outcome = await asyncio.to_thread(apply_edits, self._stores[state], state, header, edits)
        refusals = {row: error_body(error) for row, error in outcome.refusals.items()}
        return await self._changes(state, asked, outcome.conflicts, refusals=refusals)

    async def source(self, request: Request) -> Response:
        asked = await read_for_memory(request, NewSource, self._site)
        state, header = await self._find(asked)
        change = asked.row, asked.old, asked.new
        await asyncio.to_thread(correct_source, self._stores[state], state, header, *change)
        return await self._changes(state, asked)

    async def picture(self, request: Request) -> Response:
        asked = await read_for_memory(request, OfPage, self._site)
        state, header = await self._find(asked)
        store, pages = self._stores[state], []
        if header.is_recognized:
            pages = await asyncio.to_thread(lambda: Recognized.decode(store.file(header.id)).pages)
        if asked.page > len(pages):
            raise no_document()
        return Response(pages[asked.page - 1].picture, media_type="image/jpeg")

    async def aids(self, request: Request) -> Response:
        asked = await read_for_memory(request, OfRow, self._site)
        state, header = await self._find(asked)
        rows = await asyncio.to_thread(self._stores[state].some_rows, header.id, [asked.row])
        if not rows:
            raise no_document()
        pair, source = self._pair(header), rows[0].source
        matches = await matches_of(pair, header, source)
        return as_json({"matches": matches, "terms": await terms_of(pair, header, source)})

    async def download(self, request: Request) -> Response:
        asked = await read_for_memory(request, OfDocument, self._site)
        state, header = await self._find(asked)
        store = self._stores[state]
        output = await asyncio.to_thread(
            lambda: write_file(header, store.file(header.id), store.rows(header.id))
        )
        name = quote(f"{header.name.rpartition('.')[0]}_{header.target}{output.suffix}", safe="")
        left = {
            "count": len(output.refused),
            "rows": output.refused[:_MOST_NAMED],
            "skipped": output.skipped,
        }
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
            "Tilmach-Left-Out": json.dumps(left),
        }
        return Response(output.data, 200, headers, "application/octet-stream")

    async def delete(self, request: Request) -> Response:
        """Its confirmed rows stay in the memory."""
        asked = await read_for_memory(request, OfDocument, self._site)
        state, header = await self._find(asked)
        await asyncio.to_thread(self._stores[state].delete, header.id)
        return as_json(header)

    async def _find(self, asked: OfDocument) -> tuple[Corrections, Header]:
        for state, store in self._stores.items():
            if header := await asyncio.to_thread(store.header, asked.document, asked.memory):
                return state, header
        raise no_document()

    def _pair(self, header: Header) -> PairTranslator:
        self._site.check_loaded()
        languages = ModelRef(source_language=header.source, target_language=header.target)
        return self._site.translator.route(languages)[0]

    async def _changes(
        self, state: Corrections, asked: OfDocument, conflicts: Sequence[int] = (), **more: object
    ) -> Response:
        store = self._stores[state]

        def read() -> Response:
            # The revision is read first, so that no later change can pass unseen.
            if not (header := store.header(asked.document, asked.memory)):
                raise no_document()
            rows = store.rows(header.id, since=asked.since)
            rows += store.some_rows(header.id, conflicts) if conflicts else ()
            return as_json({"header": header, "rows": rows, "conflicts": conflicts, **more})

        return await asyncio.to_thread(read)


def as_json(reply: object) -> Response:
    """Much quicker than FastAPI's own way, for thousands of rows."""
    return Response(msgspec.json.encode(reply), media_type="application/json")
