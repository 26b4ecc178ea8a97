"""The Combiner contract."""

from pathlib import Path

import tilmach_native as native
from tilmach_combiner.combiner import FOLDER, Combiner
from tilmach_common import limits
from tilmach_common.batches import run_batch
from tilmach_common.manifest import Manifest
from tilmach_common.text.languages import get_language
from tilmach_common.v1.combiner_pb2 import (
    DESCRIPTOR,
    Candidates,
    CombinedSentence,
    CombineRequest,
    CombineResponse,
)

CONTRACT = DESCRIPTOR.services_by_name["Combiner"]


class CombinerService:
    def __init__(self, model: Path) -> None:
        self._manifest = Manifest.load(model, FOLDER)
        self._combiner = Combiner.load(model, get_language(self._manifest.target_language).spaced)

    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse:
        self._manifest.check_ref(request.model)
        limits.check_nbest_batch(len(request.sentences), request.nbest_size)

        def combine_one(candidates: Candidates, deadline: native.Deadline) -> CombinedSentence:
            size = request.nbest_size or 1
            return self._combiner.combine(candidates, size, deadline, request.include_network)

        sentences = await run_batch(
            combine_one, request.sentences, lambda status: CombinedSentence(status=status), timeout
        )
        return CombineResponse(model=self._manifest.ref, sentences=sentences)
