"""The public Translator contract, over any set of backends."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterator, Sequence

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, OverloadedError, UnknownLanguageError
from tilmach_common.rpc.streams import promptly
from tilmach_common.text.context import Context
from tilmach_common.text.tags import canonical_tag, regional_tag
from tilmach_common.v1 import recognizer_pb2 as media
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.api.admission import TOO_BUSY, Admission
from tilmach_gateway.api.correction_service import CorrectionService
from tilmach_gateway.api.recognition import Method, Request, Response, forwarded
from tilmach_gateway.completion.completer import Completer
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.translate.translator import PairTranslator

CONTRACTS = [
    api.DESCRIPTOR.services_by_name["Translator"],
    media.DESCRIPTOR.services_by_name["Recognizer"],
]

_STREAM_READ_AHEAD = 16  # messages of one stream that are translated at once
_LEARNING_SECONDS = 10.0  # after which a stored correction is acknowledged, and learnt meanwhile


class TranslatorService(CorrectionService):
    """Answers the calls of both public contracts, routing each to its language pair."""

    uploads = ("recognize",)

    def __init__(self, pairs: Sequence[PairTranslator]) -> None:
        super().__init__(
            {
                (pair.source.tag, target): pair.memory.corrections
                for pair in pairs
                for target in pair.targets
                if pair.memory.corrections
            }
        )
        self._pairs = pairs
        self._admissions = {pair.manifest.pair: Admission() for pair in pairs}
        self._completers: dict[PairTranslator, Completer] = {}

    @property
    def pairs(self) -> Sequence[PairTranslator]:
        return self._pairs

    async def _changed(self, scope: Scope, timeout: float) -> None:
        pair, _ = self.route(ModelRef(source_language=scope.source, target_language=scope.target))
        await pair.learn(scope, min(timeout / 2, _LEARNING_SECONDS))

    def check_room(self, timeout: float) -> None:
        if not any(admission.has_room(timeout) for admission in self._admissions.values()):
            raise OverloadedError(TOO_BUSY)

    def route(self, wanted: ModelRef) -> tuple[PairTranslator, str]:
        """The model that a call is for, and the `regional_tag` of the target that it asks for."""
        source, target = map(canonical_tag, (wanted.source_language, wanted.target_language))
        found = [
            p for p in self.pairs if source in ("", p.source.tag) and target in ("", *p.targets)
        ]
        # A model that was trained for the language, or that has the id, comes before the others.
        found = [p for p in found if p.manifest.model_id == wanted.model_id] or found
        found = [p for p in found if p.targets[0] == target] or found
        if len(found) != 1:
            served = ", ".join(f"{pair.source.tag} to {pair.targets[0]}" for pair in self.pairs)
            if found:
                raise InvalidInputError(f"name the languages; the loaded models translate {served}")
            raise UnknownLanguageError(f"the loaded models translate only {served}")
        found[0].manifest.check_ref(ModelRef(model_id=wanted.model_id))
        return found[0], regional_tag(wanted.target_language) or found[0].targets[0]

    async def translate_texts(
        self,
        pair: PairTranslator,
        texts: Sequence[str],
        *,
        contexts: Sequence[Context] = (),
        target: str,
        options: api.TranslateOptions,
        timeout: float,
        patient: bool = False,
    ) -> list[api.Translation]:
        """Waits for the call's turn, and translates in the time that is left."""
        limits.check_texts(texts)
        if len(contexts) not in (0, len(texts)):
            raise InvalidInputError("give one context for each text, or none")
        for context in contexts:
            limits.check_context(*context)
        end = time.monotonic() + timeout
        async with self._admissions[pair.manifest.pair].turn(texts, timeout, patient=patient):
            return await pair.translate(texts, target, options, end - time.monotonic(), contexts)

    async def translate(
        self, request: api.TranslateRequest, timeout: float
    ) -> api.TranslateResponse:
        pair, target = self.route(request.model)
        translations = await self.translate_texts(
            pair,
            request.texts,
            contexts=[Context(each.name, each.key) for each in request.contexts],
            target=target,
            options=request.options,
            timeout=timeout,
        )
        response = api.TranslateResponse(model=pair.manifest.ref, translations=translations)
        response.model.target_language = canonical_tag(target)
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
                        model=one.model,
                        texts=[one.text],
                        contexts=[one.context],
                        options=one.options,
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

    async def complete(self, request: api.CompleteRequest, timeout: float) -> api.CompleteResponse:
        pair, target = self.route(request.model)
        if pair not in self._completers:
            self._completers[pair] = Completer(pair, self._admissions[pair.manifest.pair].turn)
        response = await self._completers[pair].complete(request, target, timeout)
        response.model.CopyFrom(pair.manifest.ref)
        response.model.target_language = canonical_tag(target)
        return response

    def recognize(
        self, requests: AsyncIterable[media.RecognizeRequest], timeout: float
    ) -> AsyncGenerator[media.RecognizeResponse, None]:
        return self._forwarded(lambda recognizer: recognizer.recognize, requests, timeout)

    def dictate(
        self, requests: AsyncIterable[media.DictateRequest], timeout: float
    ) -> AsyncGenerator[media.DictateResponse, None]:
        return self._forwarded(lambda recognizer: recognizer.dictate, requests, timeout)

    async def _forwarded(
        self, method: Method[Request, Response], requests: AsyncIterable[Request], timeout: float
    ) -> AsyncGenerator[Response, None]:
        remaining = promptly(requests)
        if (first := await anext(remaining, None)) is None:
            raise InvalidInputError("the call has no request")
        with self.in_use():
            responses = forwarded(method, first, remaining, *self.route(first.model), timeout)
            async with contextlib.aclosing(responses):
                async for response in responses:
                    yield response

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Around a long call. A service whose models can change keeps their services meanwhile."""
        yield

    async def list_languages(
        self, request: api.ListLanguagesRequest, timeout: float
    ) -> api.ListLanguagesResponse:
        manifests = (pair.manifest for pair in self.pairs)
        pairs = (api.LanguagePair(model=each.ref, systems=each.systems) for each in manifests)
        return api.ListLanguagesResponse(pairs=pairs)
