"""An optional stage that fails in any way is left out, and the reply names it."""

import asyncio
from dataclasses import replace

import httpx
import pytest

import tilmach
from support.processes import serving
from support.toy_corpus import TRAIN
from tilmach.embedded import embedded_backends
from tilmach_common.errors import (
    InvalidInputError,
    ModelError,
    OverloadedError,
    UnavailableError,
)
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1.common_pb2 import STATUS_CODE_INTERNAL, STATUS_CODE_INVALID_ARGUMENT, Status
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_gateway.translate.translator import PairTranslator

SOURCES, TARGETS = map(list, zip(*TRAIN[:3], strict=True))
ERRORS = [
    RuntimeError("lost GPU"),
    OverloadedError("full"),
    InvalidInputError("x"),
    ModelError("x"),
]


class Raising:
    def __init__(self, error):
        self._error = error

    async def decode(self, request, timeout):
        raise self._error

    combine = score = score_translations = decode


class FailingOnTheSecond:
    def __init__(self, service, code):
        self._service, self._status = service, Status(code=code, message="no")

    def __getattr__(self, method):
        async def call(request, timeout):
            reply = await getattr(self._service, method)(request, timeout)
            reply.sentences[1].Clear()
            reply.sentences[1].status.CopyFrom(self._status)
            return reply

        return call


@pytest.fixture(scope="module")
def backends(fixed_model):
    return embedded_backends(fixed_model)


@pytest.fixture
def translate(fixed_model, backends):
    def call(decoders=(), options=(), **services):
        rigged = replace(backends, decoders=backends.decoders | dict(decoders), **services)
        pair = PairTranslator(Manifest.load(fixed_model), rigged)
        return asyncio.run(pair.translate(SOURCES, "zh", TranslateOptions(**dict(options)), 60))

    return call


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("stage", ["stem", "seq2seq", "combiner", "lm"])
def test_the_others_translate_when_a_stage_raises(translate, backends, stage, error):
    is_system = stage in backends.decoders
    rigged = {"decoders": {stage: Raising(error)}} if is_system else {stage: Raising(error)}
    replies = translate(**rigged)
    assert [reply.text for reply in replies] == TARGETS
    name = f"decoder-{stage}" if is_system else stage
    assert all(reply.missing_services == [name] for reply in replies)
    with pytest.raises(UnavailableError, match=name):
        translate(**rigged, options={"require_all_services": True})


@pytest.mark.parametrize("code", [STATUS_CODE_INTERNAL, STATUS_CODE_INVALID_ARGUMENT])
def test_a_failure_on_one_sentence_is_named_for_that_sentence_alone(translate, backends, code):
    replies = translate(
        decoders={"word": FailingOnTheSecond(backends.decoders["word"], code)},
        combiner=FailingOnTheSecond(backends.combiner, code),
    )
    assert [reply.text for reply in replies] == TARGETS
    assert [r.missing_services for r in replies] == [[], ["combiner", "decoder-word"], []]


def test_when_every_voter_fails_the_fault_is_not_the_callers(translate, backends):
    broken = dict.fromkeys(backends.decoders, Raising(InvalidInputError("a bug")))
    assert {reply.status.code for reply in translate(broken)} == {STATUS_CODE_INTERNAL}
    with pytest.raises(OverloadedError):
        translate(dict.fromkeys(backends.decoders, Raising(OverloadedError("full"))))


def test_the_combiner_gets_its_source_without_the_decoder_of_that_granularity(
    fixed_model, backends
):
    sources = []

    class Recording:
        async def combine(self, request, timeout):
            sources.extend(len(sentence.source) for sentence in request.sentences)
            return await backends.combiner.combine(request, timeout)

    manifest = Manifest.load(fixed_model)
    systems = {name: system for name, system in manifest.systems.items() if name != "subword"}
    manifest = replace(manifest, systems=systems, base_granularity="subword")
    pair = PairTranslator(manifest, replace(backends, combiner=Recording()))
    asyncio.run(pair.translate(SOURCES, "zh", TranslateOptions(), 60))
    assert len(sources) == 3
    assert min(sources) >= 4


def test_damaged_corrections_are_named_and_translation_goes_on(small_model, tmp_path):
    database = tmp_path / "corrections.sqlite"
    options = ("--model", small_model, "--state", tmp_path, "--http-port", 0)
    with (
        serving(*options) as (process, addresses),
        tilmach.connect(addresses["grpc"]) as translator,
        httpx.Client(base_url=f"http://{addresses['http']}", trust_env=False) as http,
    ):
        http.post("/suggest", json={"q": SOURCES[0], "s": "改", "source": "ug", "target": "zh"})
        whole = database.read_bytes()
        database.write_bytes(whole[:100] + bytes(len(whole) - 100))
        for _ in range(2):
            [reply] = translator.translate_batch(SOURCES[:1])
            assert (reply.text, reply.missing_services) == (TARGETS[0], ["corrections"])
        health = http.get("/health").json()
        assert (health["status"], health["services"]["corrections"]) == ("degraded", False)
        database.write_bytes(whole)
        assert translator.translate(SOURCES[0], require_all_services=True) == "改"
        assert http.get("/health").json()["status"] == "ok"
        process.terminate()
        assert process.stderr.read().count("corrections.sqlite") == 1
