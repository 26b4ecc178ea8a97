"""What the recognizer and the gateway share about a stream of sound or of a file's parts."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from typing import BinaryIO, TypeVar

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.recognizer_pb2 import RecognizeRequest

T = TypeVar("T")

SILENCE_SECONDS = 60.0  # after which a caller that sends nothing gives up its place

_PART_BYTES = 2**20


def file_requests(first: RecognizeRequest, file: BinaryIO) -> Iterator[RecognizeRequest]:
    yield first
    while data := file.read(_PART_BYTES):
        yield RecognizeRequest(data=data)


def check_file_size(size: int) -> None:
    if size > limits.MAX_RECOGNIZED_BYTES:
        limit = limits.MAX_RECOGNIZED_BYTES >> 20
        raise InvalidInputError(f"it is larger than a server's limit of {limit} MiB")


async def promptly(messages: AsyncIterable[T]) -> AsyncIterator[T]:
    """The same messages, unless the next is long in coming."""
    remaining = aiter(messages)
    while True:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await anext(remaining)
        except StopAsyncIteration:
            return
        except TimeoutError:
            raise InvalidInputError(f"no message came for {SILENCE_SECONDS:g} seconds") from None
        yield message
