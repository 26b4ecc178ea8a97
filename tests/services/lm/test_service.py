"""The LanguageModel contract, through a real process that holds two models."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from support.processes import serving
from support.toy_corpus import TEST
from tilmach_common.v1 import lm_pb2 as api
from tilmach_common.v1.common_pb2 import STATUS_CODE_INVALID_ARGUMENT
from tilmach_common.v1.lm_pb2_grpc import LanguageModelStub

TEXTS = [target for _, target in TEST]


@pytest.fixture(scope="module")
def stub(neural_model, tmp_path_factory):
    second = shutil.copytree(neural_model, tmp_path_factory.mktemp("lm") / "second")
    with (
        serving("lm", "--model", neural_model, "--model", second) as (_, addresses),
        grpc.insecure_channel(addresses["grpc"]) as channel,
    ):
        yield LanguageModelStub(channel)


def score(stub, *texts, **fields):
    sentences = [api.Sentence(text=text) for text in texts]
    return stub.Score(api.ScoreRequest(sentences=sentences, **fields)).scores


def test_a_real_sentence_beats_its_reverse_and_concurrent_calls_equal_a_batch(stub):
    batch = [each.log_probability for each in score(stub, *TEXTS)]
    assert batch[0] > score(stub, TEXTS[0][::-1])[0].log_probability + 10
    with ThreadPoolExecutor(16) as threads:
        alone = list(threads.map(lambda text: score(stub, text)[0].log_probability, TEXTS))
    assert alone == pytest.approx(batch, abs=0.02)


def test_empty_unknown_and_overlong_sentences(stub):
    empty, unknown, overlong, good = score(stub, "", "医生 xyz", "书" * 1001, TEXTS[0])
    assert (empty.tokens, unknown.tokens, unknown.unknown_tokens) == (1, 4, 1)
    assert all(-math.inf < each.log_probability < 0 for each in (empty, unknown, good))
    assert overlong.status.code == STATUS_CODE_INVALID_ARGUMENT
    assert score(stub) == []


def test_a_beginning_is_scored_without_its_end(stub):
    sentences = [api.Sentence(text=text, unfinished=True) for text in (TEXTS[0][:2], "")]
    begun, empty = stub.Score(api.ScoreRequest(sentences=sentences)).scores
    [ended] = score(stub, TEXTS[0][:2])
    assert (begun.tokens, ended.tokens, empty.tokens, empty.log_probability) == (2, 3, 0, 0)
    assert ended.log_probability + 1 < begun.log_probability < 0


@pytest.mark.parametrize(
    ("call", "request_"),
    [
        ("Score", api.ScoreRequest(name="third")),
        ("Score", api.ScoreRequest(sentences=[api.Sentence()] * 10_001)),
        ("Predict", api.PredictRequest(top_k=1001)),
        ("Predict", api.PredictRequest(prefix="书" * 100_001)),
    ],
)
def test_a_bad_request_is_refused_and_the_service_goes_on(stub, call, request_):
    with pytest.raises(grpc.RpcError) as caught:
        getattr(stub, call)(request_)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert score(stub, TEXTS[0], name="second")[0].tokens == len(TEXTS[0]) + 1


def test_predictions(stub):
    def words(**fields):
        return [each.word for each in stub.Predict(api.PredictRequest(**fields)).predictions]

    assert words(prefix="医生看见面", top_k=1) == ["包"]
    assert set(words(top_k=5)) == set("学医农工朋")
    assert words(prefix="医生", partial_word="购") == ["购"]
    assert words(prefix="未知" * 20_000 + "书" * 256) == words(prefix="书" * 256)


def test_a_streamed_text_adds_up_to_its_sentences(stub):
    parts = [api.EvaluateRequest(lines=lines) for lines in (TEXTS[:7], [" "], TEXTS[7:])]
    first, blank, last = stub.Evaluate(iter(parts))
    scores = score(stub, *TEXTS)
    assert first == blank
    assert last.tokens == sum(each.tokens for each in scores)
    total = sum(each.log_probability for each in scores)
    assert last.perplexity == pytest.approx(math.exp(-total / last.tokens), rel=1e-2)
    [long] = stub.Evaluate(iter([api.EvaluateRequest(lines=["书" * 3000])]))
    assert long.tokens == 3001


def test_the_list_of_models(stub, neural_model):
    score(stub, TEXTS[0])
    first, second = stub.ListModels(api.ListModelsRequest()).models
    assert (first.name, second.name) == (neural_model.name, "second")
    assert (first.arch, first.unit) == ("tcn", "character")
    assert first.size_bytes >= 4 * first.parameters > 0
    assert first.recent_latency_ms > 0
