"""Queues and rates have bounds, and what passes them is refused."""

import asyncio
import contextlib
import re
import resource
from pathlib import Path

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from hypothesis import given
from hypothesis import strategies as st

import callers
import tilmach
from cluster import Cluster
from tilmach_common import limits
from tilmach_common.errors import OverloadedError
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.decoder_pb2 import DecodeRequest
from tilmach_common.v1.decoder_pb2_grpc import DecoderStub
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub
from tilmach_gateway.api.admission import Admission
from tilmach_gateway.api.keys import ApiKeys, TokenBucket
from traffic import Traffic, expected_from


def test_a_flood_is_refused_while_health_and_the_admitted_calls_go_on(small_model, texts):
    request = api.TranslateRequest(texts=texts)

    async def flood(address):
        async with grpc.aio.insecure_channel(address) as channel:
            calls = [TranslatorStub(channel).Translate(request) for _ in range(200)]
            health = await health_pb2_grpc.HealthStub(channel).Check(
                health_pb2.HealthCheckRequest()
            )
            return health.status, [(await call.code()).name for call in calls]

    with Cluster(small_model, gateway=["--max-calls=4", "--rate-limit=200"]) as cluster:
        health, codes = asyncio.run(flood(cluster.address()))
        assert health == health_pb2.HealthCheckResponse.SERVING
        assert set(codes) == {callers.OK, callers.REFUSED}
        refused = cluster["gateway"].metric("tilmach_calls_total", code=callers.REFUSED)
        assert refused == codes.count(callers.REFUSED)

        # Both sides draw on one rate. Over HTTP, a call waits for it.
        address = f"http://{cluster['gateway'].addresses['http']}"
        with (
            httpx.Client(base_url=address, trust_env=False, timeout=60) as http,
            tilmach.connect(cluster.address()) as translator,
        ):
            with pytest.raises(OverloadedError, match="200 a minute"):
                all(translator.languages() for _ in range(150))
            assert {http.post("/detect", json={"q": "a"}).status_code for _ in range(4)} == {200}


def test_a_call_that_would_expire_in_the_queue_is_refused_and_a_patient_one_is_not():
    async def scenario():
        admission, working, most = Admission(places=2), set(), 0

        async def call(timeout):
            nonlocal most
            async with admission.turn(["text"], timeout):
                working.add(asyncio.current_task())
                most = max(most, len(working))
                await asyncio.sleep(0.02)
                working.remove(asyncio.current_task())

        await asyncio.gather(*(call(60) for _ in range(10)))
        queue = asyncio.gather(*(call(60) for _ in range(60)))
        await asyncio.sleep(0)
        with pytest.raises(OverloadedError):
            await call(0.5)
        await asyncio.gather(queue, call(60))
        await call(0.5)
        return most

    assert asyncio.run(scenario()) == 2


def test_a_small_call_is_not_refused_for_the_large_ones_that_it_would_overtake():
    async def scenario():
        admission, large = Admission(), ["a" * 100_000]
        async with admission.turn(["a" * 10_000], 60):
            await asyncio.sleep(0.1)
        async with contextlib.AsyncExitStack() as working:
            for texts, timeout in [(large, 6000)] * 4 + [(["small"], 5)]:
                await working.enter_async_context(admission.turn(texts, timeout))
            with pytest.raises(OverloadedError):
                await working.enter_async_context(admission.turn(large, 5))
            await working.enter_async_context(admission.turn(large, 5, patient=True))

    asyncio.run(scenario())


@given(st.integers(1, 20), st.lists(st.floats(0, 20), min_size=1, max_size=80))
def test_no_stretch_of_time_lets_through_more_than_the_rate(rate, pauses):
    now, taken = [0.0], []
    bucket = TokenBucket(rate, lambda: now[0])
    for pause in pauses:
        now[0] += pause
        try:
            bucket.take()
            taken.append(now[0])
        except OverloadedError:
            assert len(taken) >= rate
            assert now[0] - taken[-1] <= 60 / rate + 1e-6
    for first, began in enumerate(taken):
        assert len(taken) - first <= rate + (taken[-1] - began) * rate / 60 + 1e-6


def test_each_key_has_its_own_rate():
    keys = ApiKeys(["one", "two"], calls_a_minute=1)
    keys.check("one")
    with pytest.raises(OverloadedError):
        keys.check("one")
    keys.check("two")


def test_requests_past_the_limits_are_refused_under_a_cap_on_memory(cluster, texts):
    gateway = cluster["gateway"].usage
    with grpc.insecure_channel(cluster.address()) as channel:
        call = channel.unary_unary("/tilmach.v1.Translator/Translate")
        call(api.TranslateRequest(texts=texts).SerializeToString())
        cap = gateway.memory_info().data + 2**29
        gateway.rlimit(resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
        size = limits.MAX_REQUEST_BYTES
        for data, code in 3 * (
            (api.TranslateRequest(texts=["a" * size]).SerializeToString(), "RESOURCE_EXHAUSTED"),
            (b"\x12\x00" * (size // 2), "INVALID_ARGUMENT"),  # millions of empty texts
            (b"\x12\x02\xff\xff", "INVALID_ARGUMENT"),  # a text that is not UTF-8
        ):
            with pytest.raises(grpc.RpcError) as caught:
                call(data, timeout=20)
            assert caught.value.code().name == code
    with tilmach.connect(cluster.address()) as translator:
        assert translator.translate(texts[0])
    gateway.rlimit(resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
    with (
        grpc.insecure_channel(cluster.address("decoder-stem")) as channel,
        pytest.raises(grpc.RpcError, match="the limit is 1,000"),
    ):
        DecoderStub(channel).Decode(DecodeRequest(sentences=[{}], nbest_size=2**31))


def test_many_large_requests_at_once_are_not_all_let_into_memory(small_model):
    data, count = api.TranslateRequest(texts=["a" * 2**23]).SerializeToString(), 200

    async def flood(address):
        async with grpc.aio.insecure_channel(address) as channel:
            call = channel.unary_unary("/tilmach.v1.Translator/Translate")
            return {(await each.code()).name for each in [call(data) for _ in range(count)]}

    with Cluster(small_model) as cluster:
        at_rest = cluster["gateway"].usage.memory_info().rss
        assert asyncio.run(flood(cluster.address())) <= {callers.OK, callers.REFUSED}
        status = Path(f"/proc/{cluster['gateway'].process.pid}/status").read_text()
    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])
    # Beside those held are those being read, and each is in memory twice while it is parsed.
    assert peak - at_rest < 2 * (limits.MAX_HELD_BYTES + limits.MAX_READS * len(data))


def test_memory_does_not_grow_with_requests(cluster, texts):
    def private():
        return sum(replica.private_bytes for replica in cluster.all())

    with Traffic(cluster.address(), expected_from(cluster.address(), texts)) as traffic:
        traffic.wait_for(400)
        before = private()
        traffic.wait_for(800)
        assert private() - before < 8 * 2**20  # one list kept for each request would be more
