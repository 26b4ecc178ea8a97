"""The shared server runner, around a service whose timing the test controls."""

import asyncio
import contextlib
import threading

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import tilmach_native as native
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.batches import run_batch
from tilmach_common.rpc.handlers import Entry
from tilmach_common.rpc.server import Server, ServerSettings
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import STATUS_CODE_INTERNAL
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse
from tilmach_common.v1.segmenter_pb2_grpc import SegmenterStub
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub
from tilmach_gateway.api import service as gateway
from tilmach_gateway.api.keys import ApiKeys
from tilmach_segmenter.service import CONTRACT

SERVING, NOT_SERVING = 1, 2


class Gated:
    def __init__(self):
        self.may_load, self.ready, self.called, self.may_answer = (
            asyncio.Event() for _ in range(4)
        )
        self.timeout = None

    async def load(self):
        await self.may_load.wait()
        return self

    async def segment(self, request, timeout):
        self.timeout = timeout
        self.called.set()
        if request.texts:
            raise KeyError(request.texts[0])
        await self.may_answer.wait()
        return SegmentResponse(texts=[{}])


class GatedStreams(Gated, gateway.TranslatorService):
    reply = ""

    def check_room(self, timeout):
        pass

    async def translate(self, request, timeout):
        self.called.set()
        await self.may_answer.wait()
        return api.TranslateResponse(translations=[{"text": self.reply}])


@contextlib.asynccontextmanager
async def streaming(service, **settings):
    """Yields a function that opens a stream and sends so many texts."""

    def send(count, size=1000):
        return stub.TranslateStream(iter([api.TranslateStreamRequest(text="a" * size)] * count))

    service.may_load.set()
    async with running(service, gateway.CONTRACTS[0], **settings) as (server, _):
        await service.ready.wait()
        # The asyncio client reports INTERNAL if a stream is ended while it is sending.
        with grpc.insecure_channel(str(server.addresses["grpc"])) as channel:
            stub = TranslatorStub(channel)
            yield send


async def outcome(stream):
    replies = 0
    with contextlib.suppress(grpc.RpcError):
        while await asyncio.to_thread(next, stream, None):
            replies += 1
    return replies, stream.code().name


@contextlib.asynccontextmanager
async def running(service, contract=CONTRACT, **settings):
    server = Server([contract], ServerSettings(Address("127.0.0.1", 0), **settings))
    task = asyncio.create_task(server.run(service.load, service.ready.set))
    async with (
        grpc.aio.insecure_channel(str(server.addresses["grpc"])) as channel,
        asyncio.timeout(30),
    ):
        await channel.channel_ready()
        try:
            yield server, channel
        finally:
            server.stop()
            await task


def test_health_follows_loading_and_a_call_outlives_the_stop_signal():
    async def scenario():
        service = Gated()
        async with running(service) as (server, channel):
            health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
            assert (await health.read()).status == NOT_SERVING
            with pytest.raises(grpc.RpcError) as early:
                await SegmenterStub(channel).Segment(SegmentRequest())
            assert early.value.code() == grpc.StatusCode.UNAVAILABLE

            service.may_load.set()
            assert (await health.read()).status == SERVING
            call = SegmenterStub(channel).Segment(SegmentRequest(), timeout=20)
            await service.called.wait()
            assert 10 < service.timeout < 21
            server.stop()
            assert (await health.read()).status == NOT_SERVING
            service.may_answer.set()
            assert len((await call).texts) == 1
            health.cancel()

    asyncio.run(scenario())


def test_a_fault_reveals_no_text_in_the_reply_or_the_log(caplog):
    private = "a private sentence"

    async def scenario():
        service = Gated()
        service.may_load.set()
        async with running(service) as (_, channel):
            await service.ready.wait()
            with pytest.raises(grpc.RpcError) as caught:
                await SegmenterStub(channel).Segment(SegmentRequest(texts=[private]))
            return caught.value

    error = asyncio.run(scenario())
    assert error.code() == grpc.StatusCode.INTERNAL
    assert "KeyError" in caplog.text
    assert private not in caplog.text + error.details()


@pytest.mark.parametrize(("reads", "code"), [(1, "RESOURCE_EXHAUSTED"), (3, "OK")])
def test_a_slow_sender_is_refused_only_if_it_could_hold_up_others(reads, code, monkeypatch):
    monkeypatch.setattr("tilmach_common.rpc.handlers.SLOW_READ_SECONDS", 0.02)

    async def scenario():
        service, may_send = Gated(), asyncio.Event()
        service.may_load.set()
        service.may_answer.set()

        async def late():
            await may_send.wait()
            yield b""

        async with running(service, entry=Entry(most_reads=reads)) as (_, channel):
            await service.ready.wait()
            slow = channel.stream_unary(f"/{CONTRACT.full_name}/Segment")(late())
            await asyncio.sleep(0.2)
            assert (await SegmenterStub(channel).Segment(SegmentRequest())).texts
            may_send.set()
            return (await slow.code()).name

    assert asyncio.run(scenario()) == code


def test_each_message_of_a_stream_draws_on_the_rate():
    async def scenario():
        service = GatedStreams()
        service.may_answer.set()
        async with streaming(service, entry=Entry(ApiKeys([], calls_a_minute=4).check)) as send:
            return await outcome(send(9))

    assert asyncio.run(scenario()) == (3, "RESOURCE_EXHAUSTED")


@pytest.mark.parametrize("waits_for", ["the translation", "its caller to read"])
def test_a_stream_holds_memory_until_it_is_answered_or_cancelled(waits_for, monkeypatch):
    monkeypatch.setattr("tilmach_common.limits.MAX_HELD_BYTES", 4500)

    async def scenario():
        service = GatedStreams()
        if waits_for == "its caller to read":
            service.reply = "a" * 3 * 2**20  # more than gRPC buffers
            service.may_answer.set()
        async with streaming(service) as send:
            stalled = send(4)
            await service.called.wait()
            await asyncio.sleep(0.2)
            assert await outcome(send(1, 4000)) == (0, "RESOURCE_EXHAUSTED")
            stalled.cancel()
            service.reply = ""
            service.may_answer.set()
            while await outcome(send(1, 4000)) != (1, "OK"):
                await asyncio.sleep(0.01)

    asyncio.run(scenario())


def test_a_fault_in_one_sentence_spares_the_others():
    results = asyncio.run(run_batch(lambda n, _: 6 // n, [1, 0, 3], lambda s: s.code, 10))
    assert results == [6, STATUS_CODE_INTERNAL, 2]


def test_cancelling_a_call_stops_the_work_on_its_thread():
    started, stopped = threading.Event(), threading.Event()

    def work(_, deadline):
        started.set()
        try:
            while True:
                deadline.check()
        except native.DeadlineExceeded:
            stopped.set()
            raise

    async def scenario():
        call = asyncio.create_task(run_batch(work, [1], repr, 60))
        await asyncio.to_thread(started.wait)
        call.cancel()
        return await asyncio.to_thread(stopped.wait, 10)

    assert asyncio.run(scenario())
