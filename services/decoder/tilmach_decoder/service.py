"""The Decoder contract."""

from pathlib import Path

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.batches import run_batch
from tilmach_common.errors import ModelError
from tilmach_common.manifest import Manifest
from tilmach_common.v1.decoder_pb2 import (
    DESCRIPTOR,
    DecodedSentence,
    DecodeRequest,
    DecodeResponse,
    SourceSentence,
)
from tilmach_decoder.decoder import LANGUAGE_MODEL_FOLDER, Decoder, settings_folder, table_folder

CONTRACT = DESCRIPTOR.services_by_name["Decoder"]


class DecoderService:
    def __init__(self, model: Path, system: str) -> None:
        parts = (LANGUAGE_MODEL_FOLDER, table_folder(system), settings_folder(system))
        self._manifest = Manifest.load(model, *parts)
        if system not in self._manifest.systems:
            raise ModelError(
                f"{model} has no system {system!r}; it has {', '.join(self._manifest.systems)}"
            )
        self._decoder = Decoder.load(model, system)

    async def decode(self, request: DecodeRequest, timeout: float) -> DecodeResponse:
        self._manifest.check_ref(request.model)
        if request.system and request.system != self._decoder.system:
            raise ModelError(f"the call is for another system; this is {self._decoder.system}")
        limits.check_nbest_batch(len(request.sentences), request.nbest_size)

        def decode_one(sentence: SourceSentence, deadline: native.Deadline) -> DecodedSentence:
            nbest = self._decoder.translate(sentence, request.nbest_size or 1, deadline)
            return DecodedSentence(nbest=nbest)

        sentences = await run_batch(
            decode_one, request.sentences, lambda status: DecodedSentence(status=status), timeout
        )
        return DecodeResponse(model=self._manifest.ref, sentences=sentences)
