"""The Segmenter contract."""

from pathlib import Path

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, check_status
from tilmach_common.model.manifest import Manifest
from tilmach_common.rpc.batches import run_batch
from tilmach_common.v1.segmenter_pb2 import (
    DESCRIPTOR,
    SegmentedText,
    SegmentRequest,
    SegmentResponse,
)
from tilmach_segmenter.segmenter import Segmenter

CONTRACT = DESCRIPTOR.services_by_name["Segmenter"]


class SegmenterService:
    """Answers the calls of segmenter.proto with one model."""

    def __init__(self, model: Path) -> None:
        self._manifest = Manifest.load(model)
        self._segmenter = Segmenter.of_model(model)

    async def segment(self, request: SegmentRequest, timeout: float) -> SegmentResponse:
        self._manifest.check_ref(request.model)
        limits.check_texts(request.texts)
        own = dict.fromkeys(self._manifest.granularities)
        granularities = dict.fromkeys(request.granularities) or own
        offered = dict.fromkeys(("word", "stem", "morpheme")) | own
        if not granularities.keys() <= offered.keys():
            raise InvalidInputError(f"unknown granularity; this model has {', '.join(offered)}")

        if len(request.learnt_words) not in (0, len(request.texts)):
            raise InvalidInputError("give the learnt words of each text, or of none")

        def segment_one(index: int, deadline: native.Deadline) -> SegmentedText:
            limits.check_text(text := request.texts[index])
            learnt = frozenset(request.learnt_words[index].words if request.learnt_words else ())
            return self._segmenter.segment_text(text, granularities, deadline.check, learnt)

        texts = await run_batch(
            segment_one,
            range(len(request.texts)),
            lambda status: SegmentedText(status=status),
            timeout,
        )
        return SegmentResponse(model=self._manifest.ref, texts=texts)

    async def self_test(self, timeout: float) -> None:
        check_status((await self.segment(SegmentRequest(texts=["a"]), timeout)).texts[0].status)
