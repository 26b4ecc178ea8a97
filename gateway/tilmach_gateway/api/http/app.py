"""Puts the HTTP routes together, with one shape for every error."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilmach_common.errors import TilmachError
from tilmach_common.rpc.observability.logs import log_fault
from tilmach_gateway.api.http.completion_routes import CompletionRoutes
from tilmach_gateway.api.http.correction_routes import CorrectionRoutes
from tilmach_gateway.api.http.document_routes import DocumentRoutes
from tilmach_gateway.api.http.errors import error_reply
from tilmach_gateway.api.http.file_routes import FileRoutes
from tilmach_gateway.api.http.glossary_routes import GlossaryRoutes
from tilmach_gateway.api.http.guard import Guard
from tilmach_gateway.api.http.intake import Intake
from tilmach_gateway.api.http.libretranslate import LibreTranslate
from tilmach_gateway.api.http.memory_routes import MemoryRoutes
from tilmach_gateway.api.http.observer import Observer
from tilmach_gateway.api.http.page_routes import PageRoutes
from tilmach_gateway.api.http.replies import Error
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.api.switch import ModelSwitch
from tilmach_gateway.memory.corrections import CORRECTIONS

_PAGE = Path(__file__).with_name("page")


def create_app(site: Site) -> FastAPI:
    # FastAPI's documentation pages load scripts from other sites.
    app = FastAPI(title="Tilmach", version=version("tilmach"), docs_url=None, redoc_url=None)
    errors: dict[int | str, dict[str, Any]] = {
        s: {"model": Error} for s in (400, 403, 429, "default")
    }
    app.include_router(LibreTranslate(site).router, responses=errors)
    app.include_router(CompletionRoutes(site).router, responses=errors)
    app.include_router(FileRoutes(site).router, responses=errors)
    app.include_router(CorrectionRoutes(site).router, responses=errors)
    app.include_router(GlossaryRoutes(site).router, responses=errors)
    app.include_router(PageRoutes(site).router)
    app.include_router(DocumentRoutes(site).router)
    app.include_router(MemoryRoutes(site).router)
    app.mount("/static", StaticFiles(directory=_PAGE))
    app.add_exception_handler(TilmachError, error_reply)
    app.add_exception_handler(HTTPException, error_reply)
    app.add_middleware(_Supervised)
    app.add_middleware(_Pinned, site.translator)
    app.add_middleware(Intake, site.server.started)
    app.add_middleware(Guard, site)
    app.add_middleware(Observer)
    if site.keys:  # a page on any site may then call, since it must know a key
        app.add_middleware(
            CORSMiddleware, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"]
        )

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    @app.get("/spec", include_in_schema=False)
    async def spec() -> JSONResponse:
        return JSONResponse(app.openapi())

    @app.get("/health")
    async def health() -> JSONResponse:
        """200 if the gateway can translate, even without some services, and 503 if it cannot."""
        services = await site.services.health()
        if not await asyncio.to_thread(site.translator.are_corrections_readable):
            services[CORRECTIONS] = False
        if not (site.server.serving and site.services.can_translate(services)):
            return JSONResponse({"status": "unavailable", "services": services}, 503)
        status = "ok" if all(services.values()) else "degraded"
        return JSONResponse({"status": status, "services": services})

    return app


class _Pinned:
    """Keeps a call with one set of models, though a file or a list is translated in many steps."""

    def __init__(self, app: ASGIApp, switch: ModelSwitch) -> None:
        self._app, self._switch = app, switch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._switch.pinned():
            await self._app(scope, receive, send)


class _Supervised:
    """Stops a call whose client has gone, and keeps a fault's message, which may quote a user's
    text, out of the log."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        watchers: list[asyncio.Task[None]] = []

        async def watch() -> None:
            await receive()  # after the body, the only message is that of the end
            call.cancel()

        async def watched() -> Message:
            if watchers:
                await asyncio.Event().wait()  # the watcher ends the call
            message = await receive()
            if not message.get("more_body"):
                watchers.append(asyncio.create_task(watch()))
            return message

        call = asyncio.ensure_future(self._app(scope, watched, send))
        try:
            await asyncio.wait([call])
            if (
                not call.cancelled()
                and (error := call.exception())
                and not isinstance(error, ClientDisconnect)
            ):
                log_fault(error)
                await JSONResponse({"error": "internal error"}, 500)(scope, receive, send)
        finally:
            for task in (call, *watchers):
                task.cancel()
