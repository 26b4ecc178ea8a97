"""How the gateway finds replicas, and which it refuses."""

import asyncio
import contextlib
import threading
from collections import Counter

import dnslib
import pytest
from dnslib.server import DNSLogger, DNSServer

import tilmach
from cluster import Replica
from support.processes import run, serving
from tilmach.embedded import embedded_backends
from tilmach.serving.addresses import find_services
from tilmach.serving.options import Links
from tilmach_common.errors import InvalidInputError, TilmachError, UnavailableError
from tilmach_common.model.manifest import Manifest
from tilmach_common.neural.work_queue import WorkQueue
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.batches import run_batch
from tilmach_common.rpc.channels import Target
from tilmach_common.rpc.server import Server, ServerSettings
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.segmenter_pb2 import SegmentRequest, SegmentResponse
from tilmach_common.v1.segmenter_pb2_grpc import SegmenterStub
from tilmach_gateway.backends.replicas import Dialling, Replicas
from tilmach_segmenter.service import CONTRACT


class Named:
    def __init__(self, name, hangs=False):
        self.name, self.hangs = name, hangs

    async def segment(self, request, timeout):
        if self.hangs:
            await asyncio.Event().wait()
        return SegmentResponse(model=ModelRef(model_id=self.name))


@contextlib.asynccontextmanager
async def replica(service, host="127.0.0.1", port=0, health="right", seconds=60):
    settings = ServerSettings(
        Address(host, port), health_names=[health], connection_seconds=seconds
    )
    server, ready = Server([CONTRACT], settings), asyncio.Event()
    task = asyncio.create_task(server.run(lambda: asyncio.sleep(0, service), ready.set))
    await ready.wait()
    try:
        yield server.addresses["grpc"]
    finally:
        server.stop()
        await task


def segment(channel):
    return SegmenterStub(channel).Segment


@contextlib.asynccontextmanager
async def reached(address, attempt_seconds=30):
    replicas = Replicas("segmenter", address, "right", Dialling(None, attempt_seconds))

    async def ask():
        return (await replicas.call(segment, SegmentRequest(), 20)).model.model_id

    try:
        async with asyncio.timeout(30):
            yield replicas, ask
    finally:
        await replicas.close()


class Zone:
    """Answers for every name."""

    def __init__(self):
        self.hosts, self.lookups = [], 0
        self.dns = DNSServer(self, "127.0.0.1", 0, logger=DNSLogger(logf=lambda _: None))

    def name(self, port):
        return f"dns://127.0.0.1:{self.dns.server.server_address[1]}/segmenter.test.:{port}"

    def resolve(self, request, _):
        reply = request.reply()
        if request.q.qtype == dnslib.QTYPE.A:
            self.lookups += 1
            for host in self.hosts:
                reply.add_answer(dnslib.RR(request.q.qname, rdata=dnslib.A(host), ttl=0))
        return reply


@pytest.fixture
def zone():
    zone = Zone()
    zone.dns.start_thread()
    yield zone
    zone.dns.stop()


def test_a_replica_added_behind_a_name_gets_traffic(zone):
    async def scenario():
        zone.hosts.append("127.0.0.1")
        async with (
            replica(Named("first"), seconds=1) as first,
            reached(zone.name(first.port)) as (_, ask),
        ):
            assert await ask() == "first"
            async with replica(Named("second"), "127.0.0.2", first.port):
                zone.hosts.append("127.0.0.2")
                while await ask() != "second":
                    pass
                return Counter([await ask() for _ in range(100)])

    counts = asyncio.run(scenario())
    assert min(counts["first"], counts["second"]) > 25


def test_a_name_that_is_not_found_is_looked_up_again_without_backing_off(zone, monkeypatch):
    monkeypatch.setattr("tilmach_gateway.backends.replicas.REDIAL_SECONDS", 0.02)

    async def scenario():
        async with replica(Named("late")) as late, reached(zone.name(late.port)) as (replicas, _):
            call = asyncio.create_task(replicas.call(segment, SegmentRequest(), 20, essential=True))
            while zone.lookups < 20:  # gRPC alone would take minutes
                await asyncio.sleep(0.01)
            zone.hosts.append("127.0.0.1")
            return await call

    assert asyncio.run(scenario()).model.model_id == "late"


def test_a_replica_that_answers_pings_and_no_calls_is_passed_over():
    async def scenario():
        async with (
            replica(Named("hung", hangs=True)) as hung,
            replica(Named("sound")) as sound,
        ):
            async with reached(f"{hung},{sound}", attempt_seconds=0.3) as (_, ask):
                assert {await ask() for _ in range(4)} == {"sound"}
            async with reached(str(hung), attempt_seconds=0.05) as (_, ask):
                with pytest.raises(UnavailableError, match="gave no answer"):
                    await ask()

    asyncio.run(scenario())


class Stuck(Named):
    """Its worker takes no notice of the end of a call."""

    def __init__(self, neural):
        super().__init__("stuck")
        self.freed, self.queue = threading.Event(), WorkQueue(10) if neural else None

    async def segment(self, request, timeout):
        if self.queue:
            await self.queue.run(lambda _: [self.freed.wait(30)], ["a"], len, timeout)
        else:
            await run_batch(lambda *_: self.freed.wait(30), ["a"], repr, timeout)
        return await super().segment(request, timeout)


@pytest.mark.parametrize("neural", [False, True])
def test_a_replica_with_a_stuck_worker_gets_no_call_until_it_is_free(neural, monkeypatch, caplog):
    monkeypatch.setattr("tilmach_common.rpc.watchdog.STUCK_SECONDS", 0.05)
    monkeypatch.setattr("tilmach_common.rpc.server._WATCH_SECONDS", 0.02)
    service = Stuck(neural)

    async def scenario():
        async with (
            replica(service) as address,
            reached(str(address), attempt_seconds=0.5) as (replicas, ask),
        ):
            try:
                with pytest.raises(UnavailableError):
                    await ask()
                assert "stuck" in await replicas.trouble()
                with pytest.raises(UnavailableError, match="no replica is serving"):
                    await ask()
            finally:
                service.freed.set()
            while not await replicas.is_serving():
                await asyncio.sleep(0.01)
            assert await ask() == "stuck"

    asyncio.run(scenario())
    assert "a worker is stuck" in caplog.text


class Faulty(Named):
    """Fails on the text "poison", and on everything while it is broken."""

    broken = False

    async def segment(self, request, timeout):
        if self.broken or "poison" in request.texts:
            raise RuntimeError("a lost GPU")
        return await super().segment(request, timeout)

    async def self_test(self, timeout):
        self.tested.set()
        await self.segment(SegmentRequest(), timeout)


def test_a_failing_replica_leaves_until_it_works_but_not_for_one_bad_input(monkeypatch, caplog):
    monkeypatch.setattr("tilmach_common.rpc.server._WATCH_SECONDS", 0.02)
    service = Faulty("faulty")

    async def scenario():
        service.tested = asyncio.Event()
        async with replica(service) as address, reached(str(address)) as (replicas, ask):
            with pytest.raises(TilmachError, match="internal error"):
                await replicas.call(segment, SegmentRequest(texts=["poison"]), 20)
            await service.tested.wait()
            assert await ask() == "faulty"
            assert "self-test" not in caplog.text
            service.broken = True
            with pytest.raises(TilmachError):
                await ask()
            while await replicas.is_serving():
                await asyncio.sleep(0.01)
            service.broken = False
            while not await replicas.is_serving():
                await asyncio.sleep(0.01)
            assert await ask() == "faulty"

    asyncio.run(scenario())
    assert "fails its self-test: RuntimeError" in caplog.text


def test_each_services_self_test_passes_until_its_model_fails(fixed_model, monkeypatch):
    backends = embedded_backends(fixed_model)
    services = [backends.segmenter, backends.combiner, backends.lm, *backends.decoders.values()]

    def fail(*_, **__):
        raise RuntimeError("a lost GPU")

    async def scenario():
        for service in services:
            await service.self_test(60)
        for method in (
            "tilmach_segmenter.segmenter.Segmenter.segment_text",
            "tilmach_native.decode",
            "tilmach_native.search_networks",
            "tilmach_lm.model.NeuralLm.score_beginnings",
            "tilmach_seq2seq.inference.runtime.Runtime.start",
        ):
            monkeypatch.setattr(method, fail)
        for service in services:
            with pytest.raises((RuntimeError, TilmachError)):
                await service.self_test(60)

    asyncio.run(scenario())


def test_slow_work_that_a_caller_waits_for_is_not_stuck(monkeypatch, caplog):
    monkeypatch.setattr("tilmach_common.rpc.watchdog.STUCK_SECONDS", 0)
    monkeypatch.setattr("tilmach_common.rpc.server._WATCH_SECONDS", 0.02)
    service = Stuck(neural=False)

    async def scenario():
        async with replica(service) as address, reached(str(address)) as (_, ask):
            asyncio.get_running_loop().call_later(0.5, service.freed.set)
            await ask()

    asyncio.run(scenario())
    assert "stuck" not in caplog.text


def test_messages_may_pass_four_mebibytes_both_ways():
    large = "x" * 5 * 2**20

    async def scenario():
        async with replica(Named(large)) as address, reached(str(address)) as (replicas, _):
            return await replicas.call(segment, SegmentRequest(texts=[large]), 20)

    assert asyncio.run(scenario()).model.model_id == large


def test_the_gateway_can_say_why_a_replica_is_not_used():
    async def scenario():
        async with replica(Named(""), health="wrong") as other, reached(str(other)) as (found, _):
            return await found.is_serving(), await found.trouble()

    serving, trouble = asyncio.run(scenario())
    assert not serving
    assert "another model" in trouble


def test_a_replica_with_another_model_or_system_gets_no_call(
    cluster, small_model, fixed_model, texts
):
    strangers = [
        Replica(["decoder", f"--model={fixed_model}", "--system=stem"], {}, None),
        Replica(["decoder", f"--model={small_model}", "--system=word"], {}, None),
    ]
    with contextlib.ExitStack() as stack:
        links = [f"--{name}={cluster.address(name)}" for name in ("segmenter", "combiner")]
        links.append(f"--decoder=stem={cluster.address('decoder-stem')}")
        for stranger in strangers:
            stack.callback(stranger.end)
            stranger.wait_until_ready()
            links.append(f"--decoder=stem={stranger.addresses['grpc']}")
        gateway = serving("gateway", "--model", small_model, *links, "--http-port", 0)
        translator = stack.enter_context(tilmach.connect(stack.enter_context(gateway)[1]["grpc"]))
        assert all(translator.translate(text, require_all_services=True) for text in texts[:12])
        assert not any(stranger.metric("tilmach_calls_total") for stranger in strangers)


def test_replicas_share_the_models_pages(cluster):
    maps = [m for m in cluster["decoder-stem"].usage.memory_maps(False) if m.path.endswith(".npy")]
    assert any("phrase_table" in each.path for each in maps)
    assert {each.perms for each in maps} == {"r--s"}


@pytest.mark.parametrize(
    ("address", "uri"),
    [
        ("decoder:1", "decoder:1"),
        ("10.0.0.1:1, 10.0.0.2:2,", "ipv4:10.0.0.1:1,10.0.0.2:2"),
        ("[::1]:1,[::1]:2", "ipv6:[::1]:1,[::1]:2"),
    ],
)
def test_addresses(address, uri):
    assert Target.parse(address).uri == uri


@pytest.mark.parametrize("address", ["a:1,b:2", "10.0.0.1:1,[::1]:2", "10.0.0.1,10.0.0.2", ","])
def test_a_list_that_cannot_be_followed_is_refused(address):
    with pytest.raises(InvalidInputError, match="IP:PORT,IP:PORT"):
        Target.parse(address)


def test_a_pattern_fills_in_what_is_not_named(fixed_model):
    manifest = Manifest.load(fixed_model)
    links = Links(services="{service}.local:1", decoder=["stem=other:2"])
    [found], lm = find_services({manifest.pair: manifest}, links)
    assert (found.segmenter, lm) == ("segmenter.local:1", "lm.local:1")
    assert [found.decoders[name] for name in ("word", "stem", "seq2seq")] == [
        "decoder-word.local:1",
        "other:2",
        "seq2seq.local:1",
    ]
    _, err = run("serve", "gateway", "--model", fixed_model, "--services", "a:1", status=1)
    assert "needs {service}" in err
