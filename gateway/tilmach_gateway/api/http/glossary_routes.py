"""The routes that keep a glossary for each memory and language pair."""

import asyncio
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field, WithJsonSchema, field_validator
from starlette.datastructures import UploadFile

from tilmach_common import limits
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.document import Upload
from tilmach_formats.glossary import glossary_as_csv, uploaded_glossary
from tilmach_gateway.api.http import parameters
from tilmach_gateway.api.http.errors import reading
from tilmach_gateway.api.http.memory_access import corrections_of, pair_and_scope, read_for_memory
from tilmach_gateway.api.http.parameters import AUTO, Text, documented, documented_query
from tilmach_gateway.api.http.replies import Reply
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.memory.kept_terms import KeptTerms, tidied
from tilmach_gateway.memory.new_correction import Scope

_USUAL_PAGE_SIZE = 100


class InGlossary(parameters.Pair):
    """A request about one glossary. Its source language cannot be detected."""

    source: Text = Field(min_length=1, description="A code from /languages.")

    @field_validator("source")
    @classmethod
    def _is_named(cls, source: str) -> str:
        if source.lower() == AUTO:
            raise ValueError("name the language")
        return source


class TermListing(InGlossary):
    """A request for a page of terms."""

    search: Text = Field("", description="Only those that have this text, in any case.")
    page_size: int = Field(0, ge=0, le=limits.MAX_BATCH_SIZE, description="100 unless given.")
    page_token: Text = Field(
        "", pattern=r"^[0-9]{0,9}$", description="The nextPageToken of the previous page."
    )


class OneTerm(InGlossary):
    """A request about one term."""

    q: Text = Field(description="The term, in its dictionary form.")


class NewTerm(OneTerm):
    """A term with its translation."""

    s: Text = Field(description="What it must become.")
    replaces: Text = Field("", description="A term to delete at the same time, as in respelling.")


class TermFile(InGlossary, arbitrary_types_allowed=True):
    """A file of terms."""

    encoding: Text = Field("", description="Overrules the one that the file declares or shows.")
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]


class KeptTerm(Reply):
    """An entry of a glossary."""

    source: str
    target: str


class StoredTerm(KeptTerm):
    """An entry as it was stored."""

    previous_target: str = Field(description="Empty unless it had another translation.")


class Terms(Reply):
    """Some terms, and what to ask the next page with if there is one."""

    terms: list[KeptTerm]
    total: int = Field(description="Of all pages.")
    next_page_token: str


class Imported(Reply):
    """What became of a file's terms."""

    imported: int
    replaced: int = Field(description="Those of them that had another translation.")
    left_out: dict[str, int] = Field(description="Entries that cannot be used, by reason.")


class GlossaryRoutes:
    """Lists, changes, imports and exports the terms that the state keeps."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.router = router = APIRouter()
        router.get("/glossary", openapi_extra=documented_query(TermListing))(self.terms)
        router.post("/glossary", openapi_extra=documented(NewTerm))(self.add_term)
        router.delete("/glossary", openapi_extra=documented_query(OneTerm))(self.delete_term)
        router.post("/glossary/import", openapi_extra=documented(TermFile))(self.import_terms)
        router.get(
            "/glossary.csv", response_class=Response, openapi_extra=documented_query(InGlossary)
        )(self.export_terms)

    async def terms(self, request: Request) -> Terms:
        """Lists terms, the newest first."""
        asked = await read_for_memory(request, TermListing, self._site)
        store, scope = self._glossary(asked)
        wanted = _caseless(asked.search.strip())

        def find() -> list[Term]:
            return [t for t in store.all(scope) if wanted in _caseless(f"{t.source}\n{t.target}")]

        found = await asyncio.to_thread(find)
        start = int(asked.page_token or 0)
        end = start + (asked.page_size or _USUAL_PAGE_SIZE)
        return Terms(
            terms=list(map(KeptTerm.model_validate, found[start:end])),
            total=len(found),
            next_page_token=str(end) if end < len(found) else "",
        )

    async def add_term(self, request: Request) -> StoredTerm:
        """Makes `s` the translation of the term `q`, for all who use the memory."""
        asked = await read_for_memory(request, NewTerm, self._site)
        store, scope = self._glossary(asked)
        term = tidied(Term(source=asked.q, target=asked.s))
        earlier = await asyncio.to_thread(store.put, scope, [term], replaces=asked.replaces)
        previous = earlier[0].target if earlier else ""
        return StoredTerm(source=term.source, target=term.target, previous_target=previous)

    async def delete_term(self, request: Request) -> KeptTerm:
        """Deletes a term, and returns it as it was."""
        asked = await read_for_memory(request, OneTerm, self._site)
        store, scope = self._glossary(asked)
        return KeptTerm.model_validate(await asyncio.to_thread(store.delete, scope, asked.q))

    async def import_terms(self, request: Request) -> Imported:
        """Adds the terms of a table or a TBX file. If the file has a mistake, none is added."""
        asked = await read_for_memory(request, TermFile, self._site)
        store, scope = self._glossary(asked)
        upload = Upload(*await uploaded(asked.file), scope.source, scope.target, asked.encoding)
        with reading(upload):
            terms, left_out = await asyncio.to_thread(uploaded_glossary, upload)
        earlier = await asyncio.to_thread(store.put, scope, terms)
        return Imported(imported=len(terms), replaced=len(earlier), left_out=left_out)

    async def export_terms(self, request: Request) -> Response:
        """Every term, as a table that a spreadsheet opens safely."""
        asked = await read_for_memory(request, InGlossary, self._site)
        store, scope = self._glossary(asked)

        def write() -> bytes:
            terms = sorted(store.all(scope), key=lambda term: _caseless(term.source))
            return glossary_as_csv(terms, scope.source, scope.target)

        table = await asyncio.to_thread(write)
        return Response(table, 200, {"Content-Disposition": "attachment"}, "text/csv")

    def _glossary(self, asked: InGlossary) -> tuple[KeptTerms, Scope]:
        pair, scope = pair_and_scope(self._site, asked)
        return corrections_of(pair).terms, scope


async def uploaded(file: UploadFile) -> tuple[str, bytes]:
    """Its name without any folder, and its bytes."""
    name = PurePosixPath((file.filename or "").replace("\\", "/")[-200:]).name
    data = await file.read()
    await file.close()
    return name, data


def _caseless(text: str) -> str:
    """Turkish has two letters i, and a search should not depend on telling them apart."""
    return text.replace("İ", "i").replace("ı", "i").casefold()
