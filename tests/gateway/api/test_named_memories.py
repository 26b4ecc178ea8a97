"""Named memories and limited keys, over every way into a real gateway."""

import json

import grpc
import httpx
import pytest

import tilmach
from cluster import Cluster
from support.processes import run
from tilmach_common.errors import ForbiddenError, NotFoundError
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

# Only acme's correction has the last word, so a near match or a learnt phrase would show.
SENTENCE, SIMILAR = "دوختۇر بازاردا كىتابلارنى ئالدى زەپمۇ", "دوست بازاردا كىتابلارنى ئالدى زەپمۇ"
SECRET = "医生在市场购买这些书鑫"
PAIR = {"source": "ug", "target": "zh"}
KEYS = """
[[keys]]
key = "acme"
memories = ["acme"]
[[keys]]
key = "others"
memories = ["beta", "gamma"]
[[keys]]
key = "reader"
memories = ["acme"]
translate_only = true
"""


@pytest.fixture(scope="module")
def served(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    (folder / "limited.toml").write_text(KEYS)
    options = [f"--limited-keys={folder}/limited.toml", f"--state={folder}"]
    with Cluster(model, gateway=options, env={"TILMACH_API_KEY": "owner"}) as cluster:
        yield cluster["gateway"].addresses


@pytest.fixture(scope="module")
def http(served):
    def call(key, method, path, *, files=None, **fields):
        fields = PAIR | fields
        way = {"data": fields, "files": files} if files else {"json": fields}
        return client.request(method, path, headers={"Authorization": f"Bearer {key}"}, **way)

    with httpx.Client(base_url=f"http://{served['http']}", trust_env=False, timeout=60) as client:
        yield call


@pytest.fixture(scope="module", autouse=True)
def secret_id(http):
    http("owner", "POST", "/suggest", q="نان", s="馕", memory="beta")
    return http("acme", "POST", "/corrections", q=SENTENCE, s=SECRET).json()["corrections"][0]["id"]


def translated_file(http, key, **fields):
    reply = http(key, "POST", "/translate_file", files={"file": ("a.txt", SENTENCE)}, **fields)
    return http(key, "GET", reply.json()["translatedFileUrl"]) if reply.is_success else reply


def http_reads(http, key, **memory):
    asked = memory | {"near_matches": True, "alternatives": 5}
    return [
        http(key, "POST", "/translate", q=SENTENCE, **asked),
        http(key, "POST", "/translate", q=SIMILAR, **asked),
        http(key, "POST", "/page/explain", q=SIMILAR, **memory),
        translated_file(http, key, **memory),
        http(key, "GET", "/corrections", **memory),
        http(key, "GET", "/corrections.tmx", **memory),
    ]


def streamed(served, key, *memories):
    options = {"include_near_matches": True, "include_systems": True, "include_network": True}
    requests = (
        api.TranslateStreamRequest(text=text, options=options | {"memory": memory})
        for memory in memories
        for text in (SENTENCE, SIMILAR)
    )
    with grpc.insecure_channel(served["grpc"]) as channel:
        metadata = [("authorization", f"Bearer {key}")]
        replies = TranslatorStub(channel).TranslateStream(requests, metadata=metadata)
        return [reply.translation for reply in replies]


@pytest.mark.parametrize(
    ("key", "memory", "is_shown"),
    [
        ("acme", "", True),
        ("owner", "acme", True),
        ("owner", "", False),
        ("owner", "Acme", False),
        ("others", "beta", False),
    ],
)
def test_a_sentence_shows_only_in_its_own_memory(served, http, key, memory, is_shown):
    for reply in http_reads(http, key, memory=memory):
        assert (reply.status_code, "鑫" in reply.text) == (200, is_shown), reply.url
    for translation in streamed(served, key, memory):
        assert ("鑫".encode() in translation.SerializeToString()) == is_shown


@pytest.mark.parametrize(("key", "memory"), [("others", "acme"), ("others", ""), ("acme", "beta")])
def test_a_key_is_kept_to_its_memories(served, http, secret_id, key, memory):
    fields = {"memory": memory, "q": "نان", "s": "坏", "pairs": []}
    writes = [http(key, "POST", path, **fields) for path in ("/suggest", "/corrections", "/learn")]
    writes += (http(key, verb, f"/corrections/{secret_id}", **fields) for verb in ("PUT", "DELETE"))
    assert {reply.status_code for reply in http_reads(http, key, memory=memory) + writes} == {403}
    with tilmach.connect(served["grpc"], api_key=key, memory=memory) as translator:
        assert translator.pair().model.source_language == "ug"
        for call in (lambda: translator.translate(SENTENCE), *grpc_calls(translator, secret_id)):
            with pytest.raises(ForbiddenError):
                call()


def grpc_calls(translator, correction_id):
    return (
        lambda: translator.add_correction("نان", "坏"),
        lambda: translator.learn([("نان", "坏")]),
        lambda: list(translator.corrections()),
        lambda: translator.replace_correction(correction_id, "坏"),
        lambda: translator.withdraw_correction(correction_id),
    )


def test_each_message_of_a_stream_is_checked(served):
    with pytest.raises(grpc.RpcError) as refusal:
        streamed(served, "others", "beta", "acme")
    assert refusal.value.code() == grpc.StatusCode.PERMISSION_DENIED


def test_an_id_and_a_name_are_of_no_use_from_another_memory(served, http, secret_id):
    with tilmach.connect(served["grpc"], api_key="others", memory="beta") as translator:
        for call in grpc_calls(translator, secret_id)[-2:]:
            with pytest.raises(NotFoundError):
                call()
        assert translator.memories() == {"beta": 1}
    assert http("acme", "GET", "/memories").json() == [{"name": "acme", "corrections": 1}]
    assert [each["name"] for each in http("owner", "GET", "/memories").json()] == ["acme", "beta"]


def test_a_key_that_only_translates_gets_translations_and_nothing_else(served, http, secret_id):
    exact, similar, explained, file, *listings = http_reads(http, "reader")
    assert exact.json()["translatedText"] == file.text == SECRET
    assert exact.json()["details"]["matches"] == similar.json()["details"]["matches"] == []
    assert (explained.json()["matches"], explained.json()["systems"]) == ([], {})
    fields = {"q": "نان", "s": "坏", "pairs": []}
    posts = "/suggest", "/corrections", "/learn", "/page/models", "/page/predict"
    refused = [*listings, *(http("reader", "POST", path, **fields) for path in posts)]
    refused += (http("reader", v, f"/corrections/{secret_id}", **fields) for v in ("PUT", "DELETE"))
    refused.append(http("reader", "GET", "/memories"))
    assert {reply.status_code for reply in refused} == {403}

    with tilmach.connect(served["grpc"], api_key="reader") as translator:
        replies = translator.translate_batch([SENTENCE, SIMILAR], include_near_matches=True)
        for call in (*grpc_calls(translator, secret_id), translator.memories):
            with pytest.raises(ForbiddenError):
                call()
    replies += streamed(served, "reader", "")
    assert [reply.text for reply in replies[::2]] == [SECRET] * 2
    assert not any(reply.matches or reply.systems or reply.sentences for reply in replies)


def test_a_batch_is_learnt_over_http_and_used_from_the_command_line(served, http):
    pairs = [{"q": "گۈل", "s": "古丽"}, {"q": "%s", "s": ""}]
    reply = http("others", "POST", "/learn", pairs=pairs, memory="gamma")
    assert reply.json() == {"learnt": 1, "unusable": 1, "outdated": 0, "unusableIndexes": [1]}
    place, env = ("--server", served["grpc"], "--memory-name=gamma"), {"TILMACH_API_KEY": "others"}
    assert run("translate", *place, stdin="گۈل", env=env)[0] == "古丽\n"
    listed = json.loads(run("corrections", "list", *place, env=env)[0])
    assert http("others", "DELETE", f"/corrections/{listed['id']}", memory="gamma").is_success
    assert "missing pairs.0.s" in http("owner", "POST", "/learn", pairs=[{"q": "a"}]).text
    assert http("owner", "POST", "/translate", q="a", memory="a/b").status_code == 400
