"""What completion asks of the services, and what it does when they fail."""

import asyncio
from collections import Counter
from dataclasses import replace

import httpx
import pytest

from tilmach.embedded import embedded_backends
from tilmach_common.errors import ForbiddenError, UnavailableError
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.decoder_pb2 import ScoreTranslationsResponse
from tilmach_gateway.api.rights import Rights
from tilmach_gateway.api.service import TranslatorService
from tilmach_gateway.completion.shared_work import SharedWork
from tilmach_gateway.translate.translator import PairTranslator

SOURCE, TARGET = "ئوقۇغۇچى بازاردا گۈللارنى ئالدى.", "学生在市场购买这些花。"


class Watched:
    """Counts a service's calls, and answers some of them in its place."""

    def __init__(self, service, calls, **others):
        self._service, self._calls, self._others = service, calls, others

    def __getattr__(self, method):
        async def call(request, timeout):
            self._calls[method] += 1
            return await self._others.get(method, getattr(self._service, method))(request, timeout)

        return call


async def down(request, timeout):
    raise UnavailableError("down")


@pytest.fixture(scope="module")
def backends(fixed_model):
    return embedded_backends(fixed_model)


def type_in(model, backends, prefixes, *, options=None, network_bleu=90, **changed):
    """Returns the last reply, and the decoders' calls."""
    calls = Counter()
    decoders = {
        name: Watched(decoder, calls, **changed.get(name, {}))
        for name, decoder in backends.decoders.items()
    }
    manifest = Manifest.load(model)
    manifest.training["dev_bleu"]["seq2seq"] = network_bleu
    pair = PairTranslator(manifest, replace(backends, decoders=decoders), folder=model)

    async def run():
        service = TranslatorService([pair])
        for prefix in prefixes:
            request = api.CompleteRequest(text=SOURCE, prefix=prefix, options=options)
            reply = await service.complete(request, 60)
        return reply

    return asyncio.run(run()), calls


def test_later_keystrokes_translate_nothing_again(fixed_model, backends):
    _, calls = type_in(fixed_model, backends, ["", "学", "学生", "那", ""])
    assert (calls["decode"], calls["list_options"]) == (5, 4)


def test_a_decoder_that_is_down_is_left_out_and_named(fixed_model, backends):
    failing = {"stem": {"list_options": down}, "seq2seq": {"score_translations": down}}
    reply, _ = type_in(fixed_model, backends, ["学生在"], **failing)
    assert reply.completions[0] == TARGET[3:]
    assert reply.missing_services == ["decoder-seq2seq", "decoder-stem"]
    strict = api.TranslateOptions(require_all_services=True)
    with pytest.raises(UnavailableError, match="decoder-stem"):
        type_in(fixed_model, backends, ["学生在"], options=strict, **failing)


def test_with_no_phrases_at_all_the_translation_is_still_followed(fixed_model, backends):
    failing = {name: {"list_options": down} for name in backends.decoders}
    reply, _ = type_in(fixed_model, backends, ["同学在市"], **failing)
    assert reply.completions[0] == TARGET[4:]


def test_the_attention_model_can_change_an_open_choice(fixed_model, backends):
    async def contrary(request, timeout):
        [sentence] = request.sentences
        if not any(each.unfinished for each in sentence.nbest.hypotheses):
            return await backends.decoders["seq2seq"].score_translations(request, timeout)
        reply = ScoreTranslationsResponse()
        ranks = range(len(sentence.nbest.hypotheses))
        reply.sentences.add(log_probabilities=[0 if rank == 1 else -100 for rank in ranks])
        return reply

    usual, _ = type_in(fixed_model, backends, ["那"])
    judged, _ = type_in(fixed_model, backends, ["那"], seq2seq={"score_translations": contrary})
    assert judged.completions[0][0] != usual.completions[0][0]
    poor = {"network_bleu": 5, "seq2seq": {"score_translations": contrary}}
    unjudged, _ = type_in(fixed_model, backends, ["那"], **poor)
    assert unjudged.completions[0][0] != judged.completions[0][0]


def test_work_goes_on_for_the_next_caller_when_the_first_leaves():
    runs = []

    async def work():
        runs.append(1)
        await asyncio.sleep(0.05)
        return len(runs)

    async def run():
        shared = SharedWork(room=2)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(shared.get("a", work), 0.001)
        results = [await shared.get(key, work) for key in "abaca" + "b"]
        return [*results, await shared.get("b", work, is_current=lambda _: False)]

    assert asyncio.run(run()) == [1, 2, 1, 3, 1, 4, 5]


def test_grpc_and_http_answer_as_the_embedded_model_does(embedded, remote, gateway):
    expected = embedded.complete(SOURCE, "那", glossary={"گۈل": "玫瑰"})
    assert remote.complete(SOURCE, "那", glossary={"گۈل": "玫瑰"}) == expected
    asked = {"q": SOURCE, "prefix": "那", "source": "auto", "target": "zh"}
    with httpx.Client(base_url=f"http://{gateway['http']}", trust_env=False) as http:
        reply = http.post("/complete", json=asked | {"glossary": {"گۈل": "玫瑰"}})
        assert reply.json() == {"completions": expected, "missingServices": []}
        assert http.post("/complete", json=asked | {"target": "fr"}).status_code == 400
        assert "missing q" in http.post("/complete", json={"source": "ug", "target": "zh"}).text


def test_a_key_completes_only_in_its_memories_and_not_if_it_may_only_translate():
    request = api.CompleteRequest()
    Rights(frozenset({"ours"})).admit(request)
    assert request.options.memory == "ours"
    for rights in (Rights(frozenset({"theirs"})), Rights(translate_only=True)):
        with pytest.raises(ForbiddenError):
            rights.admit(request)
