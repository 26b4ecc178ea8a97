"""Metrics, logs and traces follow a request, and hold none of its text."""

import json
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import httpx
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from cluster import Cluster
from support.processes import serving, wait_until
from tilmach_common.v1.translator_pb2 import TranslateRequest
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

PRIVATE = "Zxprivate"
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.exports = []

    def Export(self, request, context):
        self.exports.append(request)
        return trace_service_pb2.ExportTraceServiceResponse()

    def spans(self, trace):
        return [
            (
                next(
                    a.value.string_value
                    for a in part.resource.attributes
                    if a.key == "service.name"
                ),
                span,
            )
            for export in self.exports
            for part in export.resource_spans
            for scope in part.scope_spans
            for span in scope.spans
            if span.trace_id.hex() == trace
        ]


@pytest.fixture(scope="module")
def watched(small_model, texts, tmp_path_factory):
    """After one call over gRPC and three over HTTP."""
    collector, server = Collector(), grpc.server(ThreadPoolExecutor(2))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, server)
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}",
        "OTEL_BSP_SCHEDULE_DELAY": "50",
        "TILMACH_LOG_LEVEL": "info",
        "no_proxy": "127.0.0.1",
    }
    server.start()
    log, text = tmp_path_factory.mktemp("logs") / "log", f"{texts[0][:-1]} {PRIVATE}"
    with Cluster(small_model, env=env, log=log) as cluster:
        headers = (("x-request-id", "mine"), ("traceparent", f"00-{TRACE}-00f067aa0ba902b7-01"))
        with grpc.insecure_channel(cluster.address()) as channel:
            translate = TranslatorStub(channel).Translate
            _, call = translate.with_call(TranslateRequest(texts=[text]), metadata=headers)
        address = f"http://{cluster['gateway'].addresses['http']}"
        with httpx.Client(base_url=address, trust_env=False) as http:
            ask = {"q": text, "source": "ug", "target": "zh"}
            reply = http.post("/translate", params=ask, headers={"x-request-id": f"{PRIVATE} !"})
            http.post("/translate", params=ask | {"target": PRIVATE})
            http.get(f"/download_file/a/{PRIVATE}.txt")
        wait_until(lambda: "download_file" in str(collector.exports))
        yield SimpleNamespace(cluster=cluster, collector=collector, log=log, call=call, reply=reply)
    server.stop(None)


def test_one_request_id_reaches_every_services_log(watched):
    lines = list(map(json.loads, watched.log.read_text().splitlines()))
    assert dict(watched.call.trailing_metadata())["x-request-id"] == "mine"
    for wanted in ("mine", watched.reply.headers["x-request-id"]):
        own = [line for line in lines if line.get("request_id") == wanted]
        assert {line["service"] for line in own} == watched.cluster.services.keys()
        assert {line["code"] for line in own} == {"OK"}


def test_one_trace_spans_the_fan_out(watched):
    count = 2 * len(watched.cluster.services) - 1
    wait_until(lambda: len(watched.collector.spans(TRACE)) == count)
    spans = watched.collector.spans(TRACE)
    names = {span.span_id: span.name for _, span in spans}
    parents = {service: names.get(span.parent_span_id) for service, span in spans}
    assert parents.pop("tilmach-gateway") in ("Translate", None)
    assert parents == {f"tilmach-{n}": n for n in watched.cluster.services if n != "gateway"}


def test_each_service_counts_and_times_its_calls(watched):
    for replica in watched.cluster.all():
        assert replica.metric("tilmach_calls_total", code="OK") == 2
        assert replica.metric("tilmach_call_seconds_count") == 2
        assert replica.metric("tilmach_queue_depth") == 0
    labels = {"method": "/translate", "code": "INVALID_ARGUMENT"}
    assert watched.cluster["gateway"].metric("tilmach_calls_total", **labels) == 1


def test_no_text_is_in_logs_traces_or_metrics(watched, texts):
    address = f"http://{watched.cluster['gateway'].addresses['metrics']}"
    everything = watched.log.read_text() + httpx.get(address, trust_env=False).text
    everything += "".join(
        e.SerializeToString().decode(errors="ignore") for e in watched.collector.exports
    )
    word = texts[0].split()[0]
    for secret in (
        PRIVATE,
        PRIVATE.lower(),
        word,
        urllib.parse.quote(word),
        json.dumps(word)[1:-1],
    ):
        assert secret not in everything


def test_serve_announces_the_gateways_metrics(small_model):
    with serving("--model", small_model, "--http-port", 0, "--metrics-port", 0) as (_, addresses):
        text = httpx.get(f"http://{addresses['metrics']}/metrics", trust_env=False).text
    assert 'service="gateway"' in text
