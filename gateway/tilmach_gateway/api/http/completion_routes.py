"""The route that goes on from what a translator has typed."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import Field

from tilmach_common import limits
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.api.http.parameters import Text, Translating, documented, read
from tilmach_gateway.api.http.replies import Reply
from tilmach_gateway.api.http.routing import choose_pair
from tilmach_gateway.api.http.site import Site


class Complete(Translating):
    """A text with the beginning of its translation."""

    q: Text = Field(description="The source text.")
    prefix: Text = Field("", description="What has been typed. It may end inside a word.")
    count: int = Field(0, ge=0, le=limits.MAX_ALTERNATIVES, description="3 unless given.")
    format: Literal["text", "html"] = "text"
    context: Text = Field("", description="Names the meaning, as a PO file's msgctxt does.")


class Completions(Reply):
    """The ways to go on."""

    completions: list[str] = Field(description="Best first; each is the text after the prefix.")
    missing_services: list[str]


class CompletionRoutes:
    """The gRPC call Complete as HTTP."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.router = APIRouter()
        self.router.post("/complete", openapi_extra=documented(Complete))(self.complete)

    async def complete(self, request: Request) -> Completions:
        """Completes a translation that has been begun."""
        asked = await read(request, Complete, self._site.keys)
        is_html = asked.format == "html"
        pair, target, _ = choose_pair(self._site, asked, asked.q, is_html)
        call = api.CompleteRequest(
            model=ModelRef(source_language=pair.source.tag, target_language=target),
            text=asked.q,
            prefix=asked.prefix,
            count=asked.count,
            options=api.TranslateOptions(
                format=api.FORMAT_HTML if is_html else api.FORMAT_UNSPECIFIED,
                glossary=asked.terms(),
                require_all_services=asked.require_all_services,
                memory=asked.memory,
            ),
            context=api.TextContext(name=asked.context),
        )
        asked.rights.admit(call)
        reply = await self._site.translator.complete(call, limits.DEFAULT_TIMEOUT_SECONDS)
        return Completions(
            completions=list(reply.completions), missing_services=list(reply.missing_services)
        )
