"""The public Translator contract, over any set of backends."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from itertools import islice

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.manifest import COMBINED, Manifest
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_gateway.assembly import Assembler
from tilmach_gateway.backends import Backends
from tilmach_gateway.pipeline import Pipeline, Plan

CONTRACT = api.DESCRIPTOR.services_by_name["Translator"]

_STREAM_READ_AHEAD = 16  # messages of one stream that are translated at once
_PATHS_PER_ALTERNATIVE = 4  # different tokens often join into the same text


class TranslatorService:
    def __init__(self, manifest: Manifest, backends: Backends) -> None:
        self._manifest = manifest
        self._segmenter = backends.segmenter
        self._pipeline = Pipeline(manifest, backends)
        self._language = get_language(manifest.target_language)

    async def translate(
        self, request: api.TranslateRequest, timeout: float
    ) -> api.TranslateResponse:
        deadline = native.Deadline(timeout)
        manifest, options = self._manifest, request.options
        manifest.check_ref(request.model)
        limits.check_texts(request.texts)
        plan = self._plan(options)
        segmented = await self._segmenter.segment(
            SegmentRequest(model=manifest.ref, texts=request.texts), deadline.remaining()
        )
        sentences = [sentence for text in segmented.texts for sentence in text.sentences]
        outcomes = iter(await self._pipeline.run(sentences, plan, deadline))

        response = api.TranslateResponse(model=manifest.ref)
        for text, parts in zip(request.texts, segmented.texts, strict=True):
            if parts.status.code:
                response.translations.add(status=parts.status)
                continue
            assembler = Assembler(
                text, list(islice(outcomes, len(parts.sentences))), self._language
            )
            translation = assembler.translation(options, plan.systems)
            if not translation.status.code:
                translation.notices.extend(parts.notices)
            response.translations.append(translation)
        return response

    async def translate_stream(
        self, requests: AsyncIterable[api.TranslateStreamRequest], timeout: float
    ) -> AsyncIterator[api.TranslateStreamResponse]:
        """`timeout` bounds each message; gRPC itself ends the stream at its deadline."""
        started: asyncio.Queue[asyncio.Task[api.TranslateResponse] | None] = asyncio.Queue()
        room = asyncio.Semaphore(_STREAM_READ_AHEAD)

        async def read() -> None:
            try:
                async for one in requests:
                    await room.acquire()
                    batch = api.TranslateRequest(
                        model=one.model, texts=[one.text], options=one.options
                    )
                    started.put_nowait(asyncio.create_task(self.translate(batch, timeout)))
            finally:
                started.put_nowait(None)

        reader = asyncio.create_task(read())
        try:
            while task := await started.get():
                reply = await task
                room.release()
                yield api.TranslateStreamResponse(
                    model=reply.model, translation=reply.translations[0]
                )
            await reader
        finally:
            left = [reader, *filter(None, (started.get_nowait() for _ in range(started.qsize())))]
            for unfinished in left:
                unfinished.cancel()
            await asyncio.gather(*left, return_exceptions=True)

    async def list_languages(
        self, request: api.ListLanguagesRequest, timeout: float
    ) -> api.ListLanguagesResponse:
        pair = api.LanguagePair(model=self._manifest.ref, systems=self._manifest.systems)
        return api.ListLanguagesResponse(pairs=[pair])

    def _plan(self, options: api.TranslateOptions) -> Plan:
        limits.check_limit("alternatives", options.alternatives, limits.MAX_ALTERNATIVES)
        systems = list(self._manifest.systems)
        vote = options.system in ("", COMBINED)
        if not vote:
            if options.system not in systems:
                raise InvalidInputError(
                    f"unknown system; choose {', '.join(systems)} or {COMBINED}"
                )
            others = [name for name in systems if name != options.system]
            systems = [options.system, *(others if options.include_systems else ())]
        nbest_size = 1 + _PATHS_PER_ALTERNATIVE * options.alternatives
        return Plan(systems, vote, nbest_size, options.include_network)
