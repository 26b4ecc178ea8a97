"""Has the recognizer read an uploaded scan or recording."""

import contextlib
import io
from collections.abc import AsyncIterator, Iterable
from pathlib import PurePath

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.media import PICTURE_SUFFIXES, RECOGNIZED_SUFFIXES, RECORDING_SUFFIXES, SPEECH
from tilmach_common.rpc.streams import file_requests
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.recognizer_pb2 import RecognizeRequest, SpokenTerms
from tilmach_formats.document import Upload
from tilmach_formats.recognized import Recognized
from tilmach_formats.registry import FORMATS, check_size
from tilmach_gateway.api.http.errors import reading
from tilmach_gateway.api.http.site import Site

_MOST_PICTURES = 200  # pages of a workbench's document


def file_formats(site: Site) -> list[str]:
    """The suffixes of the files that this server can take."""
    pairs = [pair for pair in site.translator.pairs if pair.backends.recognizer]
    hears = any(pair.manifest.files(SPEECH) for pair in pairs)
    return [*FORMATS, *(PICTURE_SUFFIXES if pairs else ()), *(RECORDING_SUFFIXES if hears else ())]


def needs_recognizer(upload: Upload) -> bool:
    return PurePath(upload.name).suffix.lower() in RECOGNIZED_SUFFIXES


async def recognize(
    site: Site,
    upload: Upload,
    memory: str,
    terms: Iterable[str] = (),
    *,
    include_pictures: bool = False,
) -> Recognized:
    first = RecognizeRequest(
        model=ModelRef(source_language=upload.source, target_language=upload.target),
        expected=SpokenTerms(terms=terms, memory=memory),
        include_pictures=include_pictures,
    )

    async def requests() -> AsyncIterator[RecognizeRequest]:
        for request in file_requests(first, io.BytesIO(upload.data)):
            yield request

    recognized = Recognized()
    with reading(upload):
        check_size(upload)
        responses = site.translator.recognize(requests(), limits.DEFAULT_TIMEOUT_SECONDS)
        try:
            async with contextlib.aclosing(responses):
                async for response in responses:
                    recognized.add(response)
                    pages = round(response.page.number / (response.progress or 1))
                    if include_pictures and pages > _MOST_PICTURES:
                        raise InvalidInputError(f"the workbench takes up to {_MOST_PICTURES} pages")
        except InvalidInputError as error:
            raise upload.error(str(error)) from None
    return recognized
