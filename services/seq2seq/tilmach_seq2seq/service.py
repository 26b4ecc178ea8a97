"""The Decoder contract, for the attention model."""

from collections.abc import Sequence
from pathlib import Path

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import SEQ2SEQ
from tilmach_common.neural.work_queue import WorkQueue
from tilmach_common.rpc.batch_decoder import BatchDecoder
from tilmach_common.rpc.nbest import all_words
from tilmach_common.v1 import decoder_pb2 as api
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_seq2seq.model import Request, Seq2seq
from tilmach_seq2seq.settings import NETWORK_FOLDER, SEARCH_FOLDER, SearchSettings

# Source tokens in a batch. A cancelled call stops when its batch ends.
_BATCH_TOKENS = {"cpu": 512, "cuda": 8_192}


class Seq2seqService(BatchDecoder):
    """Answers the calls of decoder.proto with a model's attention network."""

    def __init__(self, model: Path, system: str) -> None:
        manifest = Manifest.load(model, NETWORK_FOLDER, SEARCH_FOLDER)
        super().__init__(manifest, manifest.system(system, SEQ2SEQ))
        self._model = Seq2seq.load(
            model / NETWORK_FOLDER, SearchSettings.load(model / SEARCH_FOLDER), system
        )
        self._queue = WorkQueue(_BATCH_TOKENS[self._model.network.bias.device.type])

    async def _translate(
        self, sentences: Sequence[api.SourceSentence], request: api.DecodeRequest, timeout: float
    ) -> list[NBestList]:
        jobs = [Request(s, request.nbest_size or 1, request.include_attention) for s in sentences]
        return await self._queue.run(self._model.translate, jobs, _request_size, timeout)

    async def _score(
        self, sentences: Sequence[api.SentenceTranslations], timeout: float
    ) -> list[list[float]]:
        return await self._queue.run(self._score_batch, sentences, _translations_size, timeout)

    def _score_batch(self, sentences: Sequence[api.SentenceTranslations]) -> list[list[float]]:
        return [
            self._model.score(each.source, all_words(each.nbest), _unfinished(each.nbest))
            for each in sentences
        ]


def _unfinished(nbest: NBestList) -> set[int]:
    return {rank for rank, hypothesis in enumerate(nbest.hypotheses) if hypothesis.unfinished}


def _request_size(request: Request) -> int:
    return len(request.sentence.tokens)


def _translations_size(sentence: api.SentenceTranslations) -> int:
    return len(sentence.source.tokens)
