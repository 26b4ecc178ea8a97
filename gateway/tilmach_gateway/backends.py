"""What the pipeline needs of the services. gRPC clients and the services' own classes both fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from tilmach_common.v1.combiner_pb2 import CombineRequest, CombineResponse
from tilmach_common.v1.decoder_pb2 import (
    DecodeRequest,
    DecodeResponse,
    ScoreTranslationsRequest,
    ScoreTranslationsResponse,
)
from tilmach_common.v1.lm_pb2 import ScoreRequest, ScoreResponse
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse

GATEWAY = "gateway"
SEGMENTER = "segmenter"
COMBINER = "combiner"


def decoder_name(system: str) -> str:
    return f"decoder-{system}"


class Segmenter(Protocol):
    async def segment(self, request: SegmentRequest, timeout: float) -> SegmentResponse: ...


class Decoder(Protocol):
    async def decode(self, request: DecodeRequest, timeout: float) -> DecodeResponse: ...

    async def score_translations(
        self, request: ScoreTranslationsRequest, timeout: float
    ) -> ScoreTranslationsResponse: ...


class Combiner(Protocol):
    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse: ...


class LanguageModel(Protocol):
    async def score(self, request: ScoreRequest, timeout: float) -> ScoreResponse: ...


@dataclass(frozen=True)
class Backends:
    segmenter: Segmenter
    decoders: Mapping[str, Decoder]  # by system
    combiner: Combiner
    lm: LanguageModel | None = None
    rescoring_seconds: float = math.inf  # how long a translation waits for a scorer
