"""The fault benchmark in short form, and what a caller sees of each fault."""

import contextlib
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import faults
import tilmach
from cluster import Cluster
from support.processes import run, wait_until
from tilmach_common.errors import DeadlineError, UnavailableError
from traffic import RIGHT


@contextlib.contextmanager
def frozen(cluster, name):
    cluster[name].process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        cluster[name].process.send_signal(signal.SIGCONT)
        wait_until(lambda: health(cluster) == "ok")


def health(cluster):
    address = f"http://{cluster['gateway'].addresses['http']}/health"
    return httpx.get(address, trust_env=False).json()["status"]


def test_with_two_replicas_no_request_fails_or_is_wrong(small_model, texts):
    doubled = ("gateway", "segmenter", "decoder-stem", "combiner")
    with Cluster(small_model, dict.fromkeys(doubled, 2)) as cluster:
        steps = [(f, cluster[name]) for name in doubled for f in (faults.kill, faults.restart)]
        steps += [(faults.freeze, cluster[name]) for name in ("decoder-stem", "gateway")]
        traffic = faults.under_faults(cluster, texts, steps, requests=300)
        assert set(traffic.results) == {RIGHT}
        assert traffic.slowest < faults.FROZEN_SECONDS  # no call waited for the thaw
        for name in doubled:  # each came back into use
            assert cluster[name].metric("tilmach_calls_total", code="OK") > 0


def test_a_change_of_model_loses_no_request(small_model, model, texts):
    traffic = faults.change_of_model(small_model, model, texts, 90)
    assert set(traffic.results) == {RIGHT}


@pytest.mark.parametrize("name", ["decoder-stem", "combiner"])
def test_a_lone_frozen_service_is_left_out_even_under_a_short_deadline(cluster, texts, name):
    before = cluster["gateway"].metric("tilmach_degraded_replies_total", missing=name)
    with frozen(cluster, name), tilmach.connect(cluster.address(), timeout=2) as translator:
        [reply] = translator.translate_batch(texts[:1], ignore_memory=True)
    assert reply.text
    assert reply.missing_services == [name]
    assert cluster["gateway"].metric("tilmach_degraded_replies_total", missing=name) == before + 1


def test_a_request_can_ask_to_fail_instead(cluster, texts):
    cluster["decoder-word"].end()
    with (
        tilmach.connect(cluster.address()) as translator,
        pytest.raises(UnavailableError, match="no answer from decoder-word"),
    ):
        translator.translate(texts[0], require_all_services=True)
    ask = {"q": texts[0], "source": "ug", "target": "zh"}
    for strict, status in ((True, 503), (False, 200)):
        address = f"http://{cluster['gateway'].addresses['http']}/translate"
        reply = httpx.post(address, json=ask | {"require_all_services": strict}, trust_env=False)
        assert reply.status_code == status
    command = ("translate", "--server", cluster.address(), "--require-all-services")
    assert "decoder-word" in run(*command, stdin=texts[0], status=1)[1]
    cluster["decoder-word"].start_again()
    wait_until(lambda: health(cluster) == "ok")


def test_a_missing_segmenter_is_waited_for(cluster, texts):
    with tilmach.connect(cluster.address()) as translator, ThreadPoolExecutor() as threads:
        expected = translator.translate(texts[0])
        cluster["segmenter"].end(signal.SIGKILL)
        call = threads.submit(translator.translate, texts[0])
        wait_until(lambda: cluster["gateway"].metric("tilmach_queue_depth") == 1)
        cluster["segmenter"].start_again()
        assert call.result() == expected


def test_an_expired_call_stops_using_the_cpu(cluster, texts):
    long = [" ".join(texts * 10).replace(".", "")] * 2
    with tilmach.connect(cluster.address()) as translator:
        started = time.monotonic()
        translator.translate_batch(long)
        whole = time.monotonic() - started
    with (
        tilmach.connect(cluster.address(), timeout=whole / 3) as hurried,
        pytest.raises(DeadlineError),
    ):
        hurried.translate_batch(long)
    before = sum(replica.cpu_seconds for replica in cluster.all())
    time.sleep(whole / 2)
    assert sum(replica.cpu_seconds for replica in cluster.all()) - before < whole / 6
    assert not any(replica.metric("tilmach_queue_depth") for replica in cluster.all())


def test_http_calls_outlive_the_stop_signal(cluster, texts):
    gateway = cluster["gateway"]
    ask = {"q": " ".join(texts * 20), "source": "ug", "target": "zh"}
    with ThreadPoolExecutor() as threads:
        address = f"http://{gateway.addresses['http']}/translate"
        call = threads.submit(httpx.post, address, json=ask, trust_env=False, timeout=60)
        wait_until(lambda: gateway.metric("tilmach_queue_depth") == 1)
        assert gateway.end() == 0
        assert call.result().json()["details"]["missingServices"] == []
    gateway.start_again()
