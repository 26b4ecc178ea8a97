"""The services, reached over gRPC."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.rpc.channels import calling
from tilmach_common.rpc.observability.calls import onward_headers
from tilmach_common.v1 import lm_pb2
from tilmach_common.v1.combiner_pb2 import CombineRequest, CombineResponse
from tilmach_common.v1.combiner_pb2_grpc import CombinerStub
from tilmach_common.v1.decoder_pb2 import (
    DecodeRequest,
    DecodeResponse,
    ListOptionsRequest,
    ListOptionsResponse,
    ScoreTranslationsRequest,
    ScoreTranslationsResponse,
)
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
from tilmach_common.v1.lm_pb2_grpc import LanguageModelStub
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse
from tilmach_common.v1.segmenter_pb2_grpc import SegmenterStub
from tilmach_gateway.backends.fan_out import run_together
from tilmach_gateway.backends.protocols import COMBINER, SEGMENTER, Backends
from tilmach_gateway.backends.remote_recognizer import RemoteRecognizer
from tilmach_gateway.backends.replicas import Dialling, Replicas

R = TypeVar("R", bound=Replicas)


class _RemoteSegmenter(Replicas):
    async def segment(self, request: SegmentRequest, timeout: float) -> SegmentResponse:
        return await self.call(
            lambda on: SegmenterStub(on).Segment, request, timeout, essential=True
        )


class _RemoteDecoder(Replicas):
    async def decode(self, request: DecodeRequest, timeout: float) -> DecodeResponse:
        return await self.call(lambda on: DecoderStub(on).Decode, request, timeout)

    async def list_options(
        self, request: ListOptionsRequest, timeout: float
    ) -> ListOptionsResponse:
        return await self.call(lambda on: DecoderStub(on).ListOptions, request, timeout)

    async def score_translations(
        self, request: ScoreTranslationsRequest, timeout: float
    ) -> ScoreTranslationsResponse:
        return await self.call(lambda on: DecoderStub(on).ScoreTranslations, request, timeout)


class RemoteLm(Replicas):
    """The lm service, which the web page also uses."""

    async def score(self, request: lm_pb2.ScoreRequest, timeout: float) -> lm_pb2.ScoreResponse:
        return await self.call(lambda on: LanguageModelStub(on).Score, request, timeout)

    async def predict(
        self, request: lm_pb2.PredictRequest, timeout: float
    ) -> lm_pb2.PredictResponse:
        return await self.call(lambda on: LanguageModelStub(on).Predict, request, timeout)

    async def list_models(self, timeout: float) -> lm_pb2.ListModelsResponse:
        request = lm_pb2.ListModelsRequest()
        return await self.call(lambda on: LanguageModelStub(on).ListModels, request, timeout)

    async def evaluate(
        self, parts: Iterator[lm_pb2.EvaluateRequest]
    ) -> AsyncIterator[lm_pb2.EvaluateResponse]:
        call = LanguageModelStub(self.channel).Evaluate(parts, metadata=onward_headers())
        try:
            with calling(self.name):
                async for totals in call:
                    yield totals
        finally:
            call.cancel()


class _RemoteCombiner(Replicas):
    async def combine(self, request: CombineRequest, timeout: float) -> CombineResponse:
        return await self.call(lambda on: CombinerStub(on).Combine, request, timeout)


@dataclass(frozen=True)
class PairAddresses:
    """Where one model's services are."""

    manifest: Manifest
    segmenter: str
    decoders: Mapping[str, str]  # by system
    combiner: str
    recognizer: str = ""


class RemoteServices:
    """Channels to every service. Make it inside the event loop."""

    def __init__(
        self,
        pairs: Sequence[PairAddresses],
        lm: str | None,
        dialling: Dialling,
        rescoring_seconds: float,
    ) -> None:
        # One service holds every pair's model, and perhaps none but those for the web page.
        scored = (each.manifest.health_name(LM) for each in pairs if each.manifest.files(LM))
        self.lm = RemoteLm(LM, lm, next(scored, ""), dialling) if lm else None
        self.backends: dict[str, Backends] = {}  # by pair
        self.all: list[Replicas] = []
        self._needs: list[tuple[str, list[str]]] = []  # each pair's segmenter and decoders

        def reach(kind: type[R], manifest: Manifest, name: str, address: str) -> R:
            shown = f"{manifest.pair}/{name}" if len(pairs) > 1 else name
            self.all.append(made := kind(shown, address, manifest.health_name(name), dialling))
            return made

        for pair in pairs:
            manifest = pair.manifest
            first = reach(_RemoteSegmenter, manifest, SEGMENTER, pair.segmenter)
            decoders = {
                system: reach(_RemoteDecoder, manifest, manifest.systems[system].service, address)
                for system, address in pair.decoders.items()
            }
            last = reach(_RemoteCombiner, manifest, COMBINER, pair.combiner)
            recognizer = None
            if pair.recognizer:
                recognizer = reach(RemoteRecognizer, manifest, RECOGNIZER, pair.recognizer)
            self.backends[manifest.pair] = Backends(
                first, decoders, last, self.lm, rescoring_seconds, recognizer
            )
            self._needs.append((first.name, [each.name for each in decoders.values()]))
        self.all += [self.lm] if self.lm else []

    def can_translate(self, health: Mapping[str, bool]) -> bool:
        """Whether any pair can."""
        return any(health[first] and any(map(health.get, rest)) for first, rest in self._needs)

    async def health(self) -> dict[str, bool]:
        """Whether each service is serving, by name."""
        states = await run_together(remote.is_serving() for remote in self.all)
        return {remote.name: state for remote, state in zip(self.all, states, strict=True)}

    async def close(self) -> None:
        await run_together(remote.close() for remote in self.all)
