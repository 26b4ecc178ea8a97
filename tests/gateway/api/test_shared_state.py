"""Two gateways that share nothing but PostgreSQL."""

import signal

import httpx
import psutil
import pytest

import tilmach
from cluster import Cluster
from support.corrections import FIRST, SECOND, verdict
from support.postgresql import PASSWORD
from support.processes import serving, wait_until

PAIR = {"source": "ug", "target": "zh"}


@pytest.fixture(scope="module")
def url(postgresql):
    return postgresql.new_database()


@pytest.fixture(scope="module")
def gateways(small_model, url):
    with Cluster(small_model, {"gateway": 2}, env={"TILMACH_STATE": url}) as cluster:
        yield cluster.services["gateway"]


def http(gateway, method, path, **request):
    place = f"http://{gateway.addresses['http']}/{path}"
    return httpx.request(method, place, trust_env=False, timeout=60, **request)


def upload(gateway):
    reply = http(gateway, "POST", "translate_file", data=PAIR, files={"file": ("a.txt", SECOND)})
    return reply.json()["translatedFileUrl"].split("/", 3)[3]


def test_a_file_is_fetched_from_either_gateway_once(gateways):
    path = upload(gateways[0])
    assert http(gateways[1], "GET", path).text == "学生购买花。"
    assert http(gateways[0], "GET", path).status_code == 404


def test_an_acknowledged_correction_outlives_its_gateway_and_the_database(gateways, postgresql):
    first, second = gateways
    assert http(first, "POST", "suggest", json=PAIR | {"q": FIRST, "s": "甲。"}).is_success
    first.end(signal.SIGKILL)
    with postgresql.down():
        first.start_again()
        for gateway in gateways:
            health = http(gateway, "GET", "health").json()
            assert (health["status"], health["services"]["corrections"]) == ("degraded", False)
        assert http(second, "POST", "suggest", json=PAIR | {"q": "a", "s": "b"}).status_code == 503
        path = upload(second)
        assert http(first, "GET", path).status_code == 503
        assert http(second, "GET", path).text == "学生购买花。"
    for gateway in gateways:
        wait_until(lambda g=gateway: http(g, "GET", "health").json()["status"] == "ok")
        with tilmach.connect(gateway.addresses["grpc"]) as translator:
            assert verdict(translator, FIRST) == ("甲。", True)


def test_the_password_is_in_no_arguments_of_the_processes_that_serve_starts(small_model, url):
    with serving("--model", small_model, "--state", url, "--http-port", 0) as (process, addresses):
        arguments = [child.cmdline() for child in psutil.Process(process.pid).children()]
        with tilmach.connect(addresses["grpc"], memory="served") as translator:
            translator.add_correction(SECOND, "乙。")
    assert any("gateway" in words for words in arguments)
    assert PASSWORD not in str(arguments)
    with tilmach.load(small_model, state=url, memory="served") as translator:
        assert translator.translate(SECOND) == "乙。"
