"""The services, reached over gRPC."""

import asyncio
from collections.abc import Mapping

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tilmach_common.channels import CHANNEL_OPTIONS, calling
from tilmach_common.manifest import LM
from tilmach_common.v1.combiner_pb2 import CombineRequest, CombineResponse
from tilmach_common.v1.combiner_pb2_grpc import CombinerStub
from tilmach_common.v1.decoder_pb2 import (
    DecodeRequest,
    DecodeResponse,
    ScoreTranslationsRequest,
    ScoreTranslationsResponse,
)
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
from tilmach_common.v1.lm_pb2 import ScoreRequest, ScoreResponse
from tilmach_common.v1.lm_pb2_grpc import LanguageModelStub
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse
from tilmach_common.v1.segmenter_pb2_grpc import SegmenterStub
from tilmach_gateway.backends import COMBINER, SEGMENTER, Backends, decoder_name

_HEALTH_TIMEOUT_SECONDS = 2.0


class _Remote:
    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self.channel = grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)

    async def is_serving(self) -> bool:
        check = health_pb2_grpc.HealthStub(self.channel).Check  # type: ignore[attr-defined]
        try:
            reply = await check(health_pb2.HealthCheckRequest(), timeout=_HEALTH_TIMEOUT_SECONDS)
        except grpc.RpcError:
            return False
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)


class _RemoteSegmenter(_Remote):
    async def segment(self, request: SegmentRequest, timeout: float) -> SegmentResponse:
        with calling(self.name):
            return await SegmenterStub(self.channel).Segment(request, timeout=timeout)


class _RemoteDecoder(_Remote):
    async def decode(self, request: DecodeRequest, timeout: float) -> DecodeResponse:
        with calling(self.name):
            return await DecoderStub(self.channel).Decode(request, timeout=timeout)

    async def score_translations(
        self, request: ScoreTranslationsRequest, timeout: float
    ) -> ScoreTranslationsResponse:
        with calling(self.name):
            return await DecoderStub(self.channel).ScoreTranslations(request, timeout=timeout)


class _RemoteLm(_Remote):
    async def score(self, request: ScoreRequest, timeout: float) -> ScoreResponse:
        with calling(self.name):
            return await LanguageModelStub(self.channel).Score(request, timeout=timeout)


class _RemoteCombiner(_Remote):
    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse:
        with calling(self.name):
            return await CombinerStub(self.channel).Combine(request, timeout=timeout)


class RemoteServices:
    """Channels to one model's services, given as HOST:PORT. Make it inside the event loop."""

    def __init__(
        self,
        segmenter: str,
        decoders: Mapping[str, str],
        combiner: str,
        lm: str | None,
        rescoring_seconds: float,
    ) -> None:
        first, last = _RemoteSegmenter(SEGMENTER, segmenter), _RemoteCombiner(COMBINER, combiner)
        by_system = {
            system: _RemoteDecoder(decoder_name(system), address)
            for system, address in decoders.items()
        }
        scorer = _RemoteLm(LM, lm) if lm else None
        self.backends = Backends(first, by_system, last, scorer, rescoring_seconds)
        self._all = (first, *by_system.values(), last, *([scorer] if scorer else ()))

    async def health(self) -> dict[str, bool]:
        """Whether each service is serving, by name."""
        states = await asyncio.gather(*(remote.is_serving() for remote in self._all))
        return {remote.name: state for remote, state in zip(self._all, states, strict=True)}

    async def close(self) -> None:
        await asyncio.gather(*(remote.channel.close() for remote in self._all))
