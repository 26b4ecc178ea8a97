"""What the pipeline needs of the services. gRPC clients and the services' own classes both fit."""

import math
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from tilmach_common.v1.combiner_pb2 import CombineRequest, CombineResponse
from tilmach_common.v1.decoder_pb2 import (
    DecodeRequest,
    DecodeResponse,
    ListOptionsRequest,
    ListOptionsResponse,
    ScoreTranslationsRequest,
    ScoreTranslationsResponse,
)
from tilmach_common.v1.lm_pb2 import ScoreRequest, ScoreResponse
from tilmach_common.v1.recognizer_pb2 import (
    DictateRequest,
    DictateResponse,
    RecognizeRequest,
    RecognizeResponse,
)
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse

GATEWAY = "gateway"
SEGMENTER = "segmenter"
COMBINER = "combiner"


class Segmenter(Protocol):
    """Splits texts into sentences, and writes each in every granularity."""

    async def segment(self, request: SegmentRequest, timeout: float) -> SegmentResponse: ...


class Scorer(Protocol):
    """Says how likely given translations are, so that the vote's list can be ranked again."""

    async def score_translations(
        self, request: ScoreTranslationsRequest, timeout: float
    ) -> ScoreTranslationsResponse: ...


class Decoder(Scorer, Protocol):
    """Translates with one system. It is asked for scores only if the manifest says that it can."""

    async def decode(self, request: DecodeRequest, timeout: float) -> DecodeResponse: ...

    async def list_options(
        self, request: ListOptionsRequest, timeout: float
    ) -> ListOptionsResponse: ...


class Combiner(Protocol):
    """Merges the systems' n-best lists by a vote."""

    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse: ...


class LanguageModel(Protocol):
    """Scores target sentences without their source."""

    async def score(self, request: ScoreRequest, timeout: float) -> ScoreResponse: ...


class Recognizer(Protocol):
    """Turns scans and speech into text."""

    def recognize(
        self, requests: AsyncIterable[RecognizeRequest], timeout: float
    ) -> AsyncIterator[RecognizeResponse]: ...

    def dictate(
        self, requests: AsyncIterable[DictateRequest], timeout: float
    ) -> AsyncIterator[DictateResponse]: ...


@dataclass(frozen=True)
class Backends:
    """The services of one model."""

    segmenter: Segmenter
    decoders: Mapping[str, Decoder]  # by system
    combiner: Combiner
    lm: LanguageModel | None = None
    rescoring_seconds: float = math.inf  # how long a translation waits for a scorer
    recognizer: Recognizer | None = None
