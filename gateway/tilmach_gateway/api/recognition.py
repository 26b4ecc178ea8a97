"""Passes the calls of recognizer.proto on to a pair's recognizer, with the glossaries' terms."""

import contextlib
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable
from itertools import chain, islice
from typing import TypeVar

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import UnsupportedError
from tilmach_common.media import SPEECH
from tilmach_common.v1 import recognizer_pb2 as api
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_gateway.backends.protocols import Recognizer
from tilmach_gateway.translate.translator import PairTranslator

Request = TypeVar("Request", api.RecognizeRequest, api.DictateRequest)
Response = TypeVar("Response")
Method = Callable[[Recognizer], Callable[[AsyncIterable[Request], float], AsyncIterator[Response]]]


async def forwarded(
    method: Method[Request, Response],
    first: Request,
    remaining: AsyncIterable[Request],
    pair: PairTranslator,
    target: str,
    timeout: float,
) -> AsyncGenerator[Response, None]:
    if not (recognizer := pair.backends.recognizer):
        raise UnsupportedError(
            "this server has no recognizer, so it cannot read pictures, PDF files or speech. It "
            "starts one if the recognizer extra is installed."
        )
    first.model.CopyFrom(pair.manifest.ref)
    if pair.manifest.files(SPEECH):
        await _add_terms(first.expected, pair, target, timeout)

    async def every() -> AsyncIterator[Request]:
        yield first
        async for request in remaining:
            yield request

    responses = method(recognizer)(every(), timeout)
    async with contextlib.aclosing(responses):  # type: ignore[type-var]
        async for response in responses:
            yield response


async def _add_terms(
    expected: api.SpokenTerms, pair: PairTranslator, target: str, timeout: float
) -> None:
    limits.check_memory_name(expected.memory)
    options = TranslateOptions(memory=expected.memory)
    glossaries = await pair.glossaries(target, options, native.Deadline(timeout))
    terms = chain.from_iterable(glossary.written_sources() for glossary in glossaries)
    short = (term for term in terms if len(term) <= limits.MAX_TERM_CHARACTERS)
    expected.terms.extend(islice(short, max(0, limits.MAX_REQUEST_TERMS - len(expected.terms))))
