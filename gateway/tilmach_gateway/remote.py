"""The services, reached over gRPC."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tilmach_common.channels import CHANNEL_OPTIONS, calling
from tilmach_common.manifest import LM
from tilmach_common.v1 import lm_pb2
from tilmach_common.v1.combiner_pb2 import CombineRequest, CombineResponse
from tilmach_common.v1.combiner_pb2_grpc import CombinerStub
from tilmach_common.v1.decoder_pb2 import (
    DecodeRequest,
    DecodeResponse,
    ScoreTranslationsRequest,
    ScoreTranslationsResponse,
)
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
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


class RemoteLm(_Remote):
    async def score(self, request: lm_pb2.ScoreRequest, timeout: float) -> lm_pb2.ScoreResponse:
        with calling(self.name):
            return await LanguageModelStub(self.channel).Score(request, timeout=timeout)

    async def predict(
        self, request: lm_pb2.PredictRequest, timeout: float
    ) -> lm_pb2.PredictResponse:
        with calling(self.name):
            return await LanguageModelStub(self.channel).Predict(request, timeout=timeout)

    async def list_models(self, timeout: float) -> lm_pb2.ListModelsResponse:
        with calling(self.name):
            stub = LanguageModelStub(self.channel)
            return await stub.ListModels(lm_pb2.ListModelsRequest(), timeout=timeout)

    async def evaluate(
        self, parts: Iterator[lm_pb2.EvaluateRequest]
    ) -> AsyncIterator[lm_pb2.EvaluateResponse]:
        call = LanguageModelStub(self.channel).Evaluate(parts)
        try:
            with calling(self.name):
                async for totals in call:
                    yield totals
        finally:
            call.cancel()


class _RemoteCombiner(_Remote):
    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse:
        with calling(self.name):
            return await CombinerStub(self.channel).Combine(request, timeout=timeout)


@dataclass(frozen=True)
class PairAddresses:
    """Where one model's services are, as HOST:PORT."""

    segmenter: str
    decoders: Mapping[str, str]  # by system
    combiner: str


class RemoteServices:
    """Channels to every service. Make it inside the event loop."""

    def __init__(
        self, pairs: Mapping[str, PairAddresses], lm: str | None, rescoring_seconds: float
    ) -> None:
        self.lm = RemoteLm(LM, lm) if lm else None
        self.backends: dict[str, Backends] = {}  # by pair
        self._all: list[_Remote] = []
        self._needs: list[tuple[str, list[str]]] = []  # each pair's segmenter and decoders
        for pair, addresses in pairs.items():
            prefix = f"{pair}/" * (len(pairs) > 1)
            first = _RemoteSegmenter(prefix + SEGMENTER, addresses.segmenter)
            last = _RemoteCombiner(prefix + COMBINER, addresses.combiner)
            decoders = {
                system: _RemoteDecoder(prefix + decoder_name(system), address)
                for system, address in addresses.decoders.items()
            }
            self.backends[pair] = Backends(first, decoders, last, self.lm, rescoring_seconds)
            self._all += (first, *decoders.values(), last)
            self._needs.append((first.name, [each.name for each in decoders.values()]))
        self._all += [self.lm] if self.lm else []

    def can_translate(self, health: Mapping[str, bool]) -> bool:
        """Whether any pair can."""
        return any(health[first] and any(map(health.get, rest)) for first, rest in self._needs)

    async def health(self) -> dict[str, bool]:
        """Whether each service is serving, by name."""
        states = await asyncio.gather(*(remote.is_serving() for remote in self._all))
        return {remote.name: state for remote, state in zip(self._all, states, strict=True)}

    async def close(self) -> None:
        await asyncio.gather(*(remote.channel.close() for remote in self._all))
