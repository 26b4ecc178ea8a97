"""A small blocking client, with the same methods for a server and for an embedded model."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, takewhile
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self

import grpc
from google.protobuf.message import Message

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, check_status
from tilmach_common.rpc.batches import status_of
from tilmach_common.rpc.channels import Target, calling
from tilmach_common.rpc.streams import check_file_size, file_requests
from tilmach_common.rpc.tls import read_authority
from tilmach_common.text.context import Context
from tilmach_common.v1 import recognizer_pb2 as media
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.recognizer_pb2_grpc import RecognizerStub
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

API_KEY_VARIABLE, CA_FILE_VARIABLE = "TILMACH_API_KEY", "TILMACH_CA_FILE"
TLS_SCHEME = "tls://"


class Transport(Protocol):
    """Carries a Translator's calls to a server, or to a model in this process."""

    def call(self, method: str, request: Message, timeout: float) -> Any:
        """`method` is as translator.proto names it."""

    def stream(self, method: str, requests: Iterator[Message]) -> Iterator[Any]:
        """`method` is as recognizer.proto names it."""

    def close(self) -> None: ...


class Translator:
    """Get one from `connect` or `load`. Threads may share it. Failed calls raise TilmachError."""

    def __init__(
        self, transport: Transport, model: ModelRef, timeout: float, memory: str = ""
    ) -> None:
        self._memory = memory
        self._transport = transport
        self._model = model
        self._timeout = timeout

    def translate(self, text: str, *, system: str = "", require_all_services: bool = False) -> str:
        """Translates one text, by the vote of all systems unless one is named."""
        [translation] = self.translate_batch(
            [text], system=system, require_all_services=require_all_services
        )
        check_status(translation.status)
        return translation.text

    def translate_batch(
        self,
        texts: Iterable[str],
        *,
        contexts: Iterable[Context | str] = (),
        system: str = "",
        alternatives: int = 0,
        include_systems: bool = False,
        include_tokens: bool = False,
        include_network: bool = False,
        html: bool = False,
        glossary: Mapping[str, str] | None = None,
        ignore_memory: bool = False,
        include_near_matches: bool = False,
        require_all_services: bool = False,
    ) -> list[api.Translation]:
        """Translates any number of texts. One that fails has a nonzero `status.code`.

        `contexts` has one for each text: a name such as a PO file's msgctxt, or a Context.
        """
        if isinstance(texts, str):
            raise TypeError("translate_batch takes a list of texts; translate takes one")
        options = api.TranslateOptions(
            system=system,
            alternatives=alternatives,
            include_systems=include_systems,
            include_tokens=include_tokens,
            include_network=include_network,
            format=api.FORMAT_HTML if html else api.FORMAT_UNSPECIFIED,
            glossary=_terms(glossary),
            ignore_memory=ignore_memory,
            include_near_matches=include_near_matches,
            require_all_services=require_all_services,
            memory=self._memory,
        )
        translations: list[api.Translation] = []
        contexts = iter(contexts)
        for batch in limits.in_batches(texts):
            batch_contexts = list(map(_context_message, islice(contexts, len(batch))))
            try:
                limits.check_text(batch[0])  # it may be too large even to send
            except InvalidInputError as error:
                translations.append(api.Translation(status=status_of(error)))
                continue
            try:
                request = api.TranslateRequest(
                    model=self._model, texts=batch, options=options, contexts=batch_contexts
                )
            except UnicodeEncodeError:
                raise InvalidInputError("a text is not Unicode: it has a lone surrogate") from None
            translations += self._call("Translate", request).translations
        return translations

    def complete(
        self,
        text: str,
        prefix: str,
        *,
        count: int = 3,
        context: Context | str = "",
        html: bool = False,
        glossary: Mapping[str, str] | None = None,
        ignore_memory: bool = False,
    ) -> list[str]:
        """Ways to go on from the start of a translation, best first. Each follows the prefix."""
        options = api.TranslateOptions(
            format=api.FORMAT_HTML if html else api.FORMAT_UNSPECIFIED,
            glossary=_terms(glossary),
            ignore_memory=ignore_memory,
            memory=self._memory,
        )
        request = api.CompleteRequest(
            model=self._model,
            text=text,
            prefix=prefix,
            count=count,
            options=options,
            context=_context_message(context),
        )
        return list(self._call("Complete", request).completions)

    def recognize(
        self,
        file: str | PathLike[str],
        *,
        terms: Iterable[str] = (),
        include_pictures: bool = False,
    ) -> Iterator[media.RecognizeResponse]:
        """Reads a scan, a PDF file or a recording. Yields each `page` or `cue` as it is read."""
        first = media.RecognizeRequest(
            model=self._model,
            expected=self._expected(terms),
            include_pictures=include_pictures,
        )
        with Path(file).open("rb") as opened:
            check_file_size(os.fstat(opened.fileno()).st_size)
            yield from self._transport.stream("Recognize", file_requests(first, opened))

    def dictate(
        self, sound: Iterable[bytes], *, sample_rate: int = 16_000, terms: Iterable[str] = ()
    ) -> Iterator[media.DictateResponse]:
        """Listens to 16-bit sound. What follows the wake word comes in the replies' `cues`."""
        if isinstance(sound, bytes):
            raise TypeError("dictate takes an iterable of bytes")
        expected, size = self._expected(terms), max(1, 2 * sample_rate)
        first = media.DictateRequest(model=self._model, sample_rate=sample_rate, expected=expected)
        parts = (
            media.DictateRequest(audio=part[start : start + size])
            for part in sound
            for start in range(0, len(part) or 1, size)
        )
        return self._transport.stream("Dictate", chain([first], parts))

    def languages(self) -> list[api.LanguagePair]:
        """The language pairs that are served, each with its model's id and systems."""
        return list(self._call("ListLanguages", api.ListLanguagesRequest()).pairs)

    def pair(self) -> api.LanguagePair:
        """The one that this translator's calls go to."""
        options = api.TranslateOptions(ignore_memory=True)
        request = api.TranslateRequest(model=self._model, options=options)
        model = self._call("Translate", request).model
        # By its languages if the server has changed to a new model meanwhile.
        pairs = (p for p in self.languages() if p.model.source_language == model.source_language)
        systems = max(
            pairs,
            key=lambda p: (
                p.model.model_id == model.model_id,
                p.model.target_language == model.target_language,
            ),
        ).systems
        return api.LanguagePair(model=model, systems=systems)

    def add_correction(
        self, source: str, target: str, *, context: str = "", original: str = ""
    ) -> list[api.Correction]:
        """Approves a translation in this memory. Returns what was stored for each sentence.

        If `original` is the translation that was edited, only the changed sentences are stored.
        """
        request = api.AddCorrectionRequest(
            model=self._model,
            source=source,
            target=target,
            context=context,
            original=original,
            memory=self._memory,
        )
        return list(self._call("AddCorrection", request).corrections)

    def learn(self, pairs: Iterable[tuple[str, str] | api.TranslatedPair]) -> api.LearnResponse:
        """Stores any number of sources with their translations, as corrections. Returns counts."""
        messages = [
            api.TranslatedPair(source=pair[0], target=pair[1]) if isinstance(pair, tuple) else pair
            for pair in pairs
        ]
        total, done = api.LearnResponse(), 0
        for texts in limits.in_batches(pair.source + pair.target for pair in messages):
            if len(texts[0]) > 2 * limits.MAX_TEXT_CHARACTERS:  # it may be too large even to send
                reply = api.LearnResponse(unusable=1, unusable_indexes=[0])
            else:
                batch = messages[done : done + len(texts)]
                request = api.LearnRequest(model=self._model, pairs=batch, memory=self._memory)
                reply = self._call("Learn", request)
            total.learnt += reply.learnt
            total.unusable += reply.unusable
            total.outdated += reply.outdated
            total.unusable_indexes.extend(done + index for index in reply.unusable_indexes)
            done += len(texts)
        return total

    def corrections(self, *, search: str = "") -> Iterator[api.Correction]:
        """Yields them all, or those that have the `search` text, the newest first."""
        request = api.ListCorrectionsRequest(
            model=self._model, search=search, page_size=limits.MAX_BATCH_SIZE, memory=self._memory
        )
        while True:
            page = self._call("ListCorrections", request)
            yield from page.corrections
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def replace_correction(self, correction_id: str, target: str) -> api.Correction:
        request = api.ReplaceCorrectionRequest(id=correction_id, target=target, memory=self._memory)
        return self._call("ReplaceCorrection", request).correction

    def withdraw_correction(self, correction_id: str) -> api.Correction:
        """Deletes it, and returns it as it was."""
        request = api.WithdrawCorrectionRequest(id=correction_id, memory=self._memory)
        return self._call("WithdrawCorrection", request).correction

    def memories(self) -> dict[str, int]:
        """How many corrections each memory has. The default one's name is empty."""
        reply = self._call("ListMemories", api.ListMemoriesRequest(model=self._model))
        return {memory.name: memory.corrections for memory in reply.memories}

    def close(self) -> None:
        self._transport.close()

    def _expected(self, terms: Iterable[str]) -> media.SpokenTerms:
        if isinstance(terms, str):
            raise TypeError("terms is a list of strings")
        return media.SpokenTerms(terms=terms, memory=self._memory)

    def _call(self, method: str, request: Message) -> Any:
        return self._transport.call(method, request, self._timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def connect(
    address: str = "127.0.0.1:50051",
    *,
    source: str = "",
    target: str = "",
    memory: str = "",
    api_key: str | None = None,
    ca_file: str | PathLike[str] | None = None,
    timeout: float = limits.DEFAULT_TIMEOUT_SECONDS,
) -> Translator:
    """Uses the gateway at [tls://]HOST:PORT, or takes turns among those at IP:PORT,IP:PORT.

    It must serve `source` and `target`, if they are given. `memory` names the memory whose
    corrections every call uses and changes.
    """
    model = ModelRef(source_language=source, target_language=target)
    key = os.environ.get(API_KEY_VARIABLE, "") if api_key is None else api_key
    credentials = None
    if address.startswith(TLS_SCHEME):
        authority = ca_file or os.environ.get(CA_FILE_VARIABLE)
        trusted = read_authority(Path(authority)) if authority else None
        credentials = grpc.ssl_channel_credentials(trusted)
    elif ca_file:
        raise InvalidInputError(f"with a ca_file, the address must begin with {TLS_SCHEME}")
    transport = _GrpcTransport(address.removeprefix(TLS_SCHEME), key, credentials)
    return Translator(transport, model, timeout, memory)


def load(
    model: str | PathLike[str],
    *,
    source: str = "",
    target: str = "",
    memory: str = "",
    state: str | PathLike[str] | None = None,
    timeout: float = limits.DEFAULT_TIMEOUT_SECONDS,
) -> Translator:
    """Opens a model folder in this process. The output is the same as a server's.

    `state` is the folder of the corrections, or a postgresql:// URL. Without it, they are where
    TILMACH_STATE says, or else in MODEL.state.
    """
    # A client of a server needs no service code.
    from tilmach.embedded import EmbeddedTransport, embedded_service
    from tilmach_common.model.manifest import direction_for

    wanted = ModelRef(source_language=source, target_language=target)
    service = embedded_service(direction_for(Path(model), source, target), state)
    return Translator(EmbeddedTransport(service), wanted, timeout, memory)


def _terms(glossary: Mapping[str, str] | None) -> list[api.Term]:
    return [api.Term(source=source, target=target) for source, target in (glossary or {}).items()]


def _context_message(context: Context | str) -> api.TextContext:
    name, key = Context(context) if isinstance(context, str) else context
    return api.TextContext(name=name, key=key)


class _GrpcTransport:
    def __init__(
        self, address: str, api_key: str, credentials: grpc.ChannelCredentials | None
    ) -> None:
        self._metadata = (("authorization", f"Bearer {api_key.strip()}"),) if api_key else ()
        self._peer = f"the server at {address}"
        target = Target.parse(address)
        # A single address may be a proxy's, which has no health service and forbids many pings.
        options = target.options(balanced_over="" if target.first_listed else None)
        if credentials:
            self._channel = grpc.secure_channel(target.uri, credentials, options)
        else:
            self._channel = grpc.insecure_channel(target.uri, options)
        self._stub = TranslatorStub(self._channel)

    def call(self, method: str, request: Message, timeout: float) -> Any:
        with calling(self._peer):
            return getattr(self._stub, method)(request, timeout=timeout, metadata=self._metadata)

    def stream(self, method: str, requests: Iterator[Message]) -> Iterator[Any]:
        failures: list[Exception] = []

        def sent() -> Iterator[Message]:
            try:
                yield from requests
            except Exception as error:  # gRPC would hide it in its own thread
                failures.append(error)

        call = getattr(RecognizerStub(self._channel), method)(sent(), metadata=self._metadata)
        try:
            with calling(self._peer):
                yield from takewhile(lambda _: not failures, call)
        finally:
            call.cancel()
            if failures:
                raise failures[0]

    def close(self) -> None:
        self._channel.close()
