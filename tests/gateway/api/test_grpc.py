"""The public API, through real processes."""

import json
import queue
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import tilmach
from support.toy_corpus import TEST
from tilmach_common import limits
from tilmach_common.errors import DeadlineError, InvalidInputError
from tilmach_common.v1 import common_pb2 as common
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

SOURCES = [source for source, _ in TEST]
EVERYTHING = {"include_systems": True, "include_tokens": True, "include_network": True}
TOO_LONG = "نان " * limits.MAX_TEXT_CHARACTERS


@pytest.fixture(scope="module")
def channel(gateway):
    with grpc.insecure_channel(gateway["grpc"]) as channel:
        yield channel


def test_grpc_and_embedded_give_the_same_replies(remote, embedded):
    texts = [*SOURCES, "", " ".join(SOURCES), "CNN 25 %s\nدوست", "dost nanni kördi."]
    replies = [t.translate_batch(texts, alternatives=3, **EVERYTHING) for t in (remote, embedded)]
    assert replies[0] == replies[1]


def test_alternatives_systems_tokens_and_network_come_on_request(remote):
    source = "دوست بازاردا ناننى كۆردى."
    [plain] = remote.translate_batch([source], ignore_memory=True)
    assert plain == api.Translation(text=plain.text, quality=plain.quality)
    [full] = remote.translate_batch([source], alternatives=3, ignore_memory=True, **EVERYTHING)
    assert full.text == plain.text
    assert len({full.text, *full.alternatives}) == 1 + len(full.alternatives) <= 4
    assert dict(full.systems) == {
        name: remote.translate(source, system=name) for name in remote.languages()[0].systems
    }
    [sentence] = full.sentences
    assert "".join(slot.arcs[slot.chosen].text for slot in sentence.network.slots) == full.text
    bread = next(token for token in sentence.target if "面" in token.text)
    behind = [sentence.source[i] for i in bread.source_words]
    assert "ناننى" in [source[word.start : word.end] for word in behind]


def test_one_system_has_alternatives_too(remote):
    [reply] = remote.translate_batch([SOURCES[0]], system="stem", alternatives=2)
    assert len({reply.text, *reply.alternatives}) == 3


def test_many_requests_at_once_equal_one_at_a_time(remote):
    alone = [remote.translate(source) for source in SOURCES]
    with ThreadPoolExecutor(20) as threads:
        assert list(threads.map(remote.translate, SOURCES * 3)) == alone * 3


def test_one_bad_text_fails_alone(channel, remote):
    request = api.TranslateRequest(texts=[SOURCES[0], TOO_LONG, SOURCES[1]])
    first, bad, last = TranslatorStub(channel).Translate(request).translations
    assert [first.text, last.text] == [remote.translate(source) for source in SOURCES[:2]]
    assert bad.status.code == common.STATUS_CODE_INVALID_ARGUMENT
    assert "the limit is 100,000" in bad.status.message
    with pytest.raises(InvalidInputError, match="the limit is 100,000"):
        remote.translate(TOO_LONG)


def test_a_stream_answers_each_text_before_the_next_is_sent(channel, remote):
    outbox = queue.Queue()
    replies = TranslatorStub(channel).TranslateStream(iter(outbox.get, None), timeout=60)
    for text in SOURCES[:3]:
        outbox.put(api.TranslateStreamRequest(text=text))
        assert next(replies).translation.text == remote.translate(text)
    outbox.put(None)
    assert list(replies) == []


def test_a_stream_keeps_its_order_and_survives_a_bad_text(channel, remote):
    texts = [" ".join(SOURCES), TOO_LONG, *SOURCES]
    requests = (api.TranslateStreamRequest(text=text) for text in texts)
    replies = [reply.translation for reply in TranslatorStub(channel).TranslateStream(requests)]
    assert replies == remote.translate_batch(texts)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"model": {"source_language": "mn"}}, "NOT_FOUND"),
        ({"model": {"target_language": "en"}}, "NOT_FOUND"),
        ({"model": {"model_id": "other"}}, "FAILED_PRECONDITION"),
        ({"options": {"system": "syllable"}}, "INVALID_ARGUMENT"),
        ({"options": {"alternatives": 21}}, "INVALID_ARGUMENT"),
        ({"texts": [""] * 1001}, "INVALID_ARGUMENT"),
        ({"texts": ["a" * 100_000] * 6}, "INVALID_ARGUMENT"),
    ],
)
def test_bad_calls_get_their_documented_codes(channel, fields, code):
    with pytest.raises(grpc.RpcError) as caught:
        TranslatorStub(channel).Translate(api.TranslateRequest(**fields))
    assert caught.value.code().name == code


def test_the_client_splits_a_batch_that_passes_the_limits(remote):
    assert len(remote.translate_batch([""] * 2500 + [" " * 90_000] * 7)) == 2507


def test_language_tags_may_be_spelled_in_any_way(gateway, remote):
    with tilmach.connect(gateway["grpc"], source="UG", target="zh_Hans") as translator:
        assert translator.translate(SOURCES[0]) == remote.translate(SOURCES[0])


def test_a_deadline_ends_the_call_and_the_server_goes_on(gateway, model, remote):
    for hurried in (
        tilmach.connect(gateway["grpc"], timeout=0.02),
        tilmach.load(model, timeout=0.02),
    ):
        with hurried, pytest.raises(DeadlineError):
            hurried.translate(" ".join(SOURCES * 50))
    assert remote.translate(SOURCES[0])


def test_languages(remote, embedded):
    [pair] = remote.languages()
    assert (pair.model.source_language, pair.model.target_language) == ("ug", "zh")
    assert set(pair.systems) == {"word", "stem", "morpheme", "subword"}
    assert embedded.languages() == [pair]


def test_health_reflection_and_loopback(gateway, channel):
    assert all(address.startswith("127.0.0.1:") for address in gateway.values())
    request = health_pb2.HealthCheckRequest(service="tilmach.v1.Translator")
    assert health_pb2_grpc.HealthStub(channel).Check(request).status == 1
    reflection = ProtoReflectionDescriptorDatabase(channel)
    assert "tilmach.v1.Translator" in reflection.get_services()
    assert reflection.FindFileContainingSymbol("tilmach.v1.Translator").service[0].method
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{gateway['http']}/health") as reply:
        health = json.load(reply)
    assert health["status"] == "ok"
    assert len(health["services"]) == 7
