"""Starting and stopping `tilmach serve`."""

import contextlib
import json
import os
import shutil
import signal
import urllib.error
import urllib.request

import grpc
import psutil
import pytest

import tilmach
from support.processes import run, serving, wait_until
from support.toy_corpus import TEST
from tilmach_common.errors import UnavailableError
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

SOURCE = TEST[0][0]


def alive(processes):
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)
    return alive(processes)


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_during_a_call_lets_it_finish(model, stop_signal):
    with serving("--model", model, "--http-port", 0) as (process, addresses):
        children = psutil.Process(process.pid).children(recursive=True)
        # Each is a fresh interpreter, never a fork that inherited a channel.
        services = sorted(child.cmdline()[child.cmdline().index("serve") + 1] for child in children)
        assert services == ["combiner", *["decoder"] * 4, "gateway", "recognizer", "segmenter"]

        with grpc.insecure_channel(addresses["grpc"]) as channel:
            texts = [SOURCE, f"{SOURCE} " * 1000]
            requests = (api.TranslateStreamRequest(text=text) for text in texts)
            replies = TranslatorStub(channel).TranslateStream(requests)
            short = next(replies).translation
            os.killpg(process.pid, stop_signal)  # as a terminal sends Ctrl-C
            long = next(replies).translation
        assert long.text.rstrip() == short.text * 1000
        assert not long.missing_services
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
        assert not alive(children)


def test_a_killed_supervisor_leaves_no_orphan(model):
    with serving("--model", model, "--http-port", 0) as (process, _):
        children = psutil.Process(process.pid).children()
        process.kill()
        wait_until(lambda: not alive(children))


def test_a_dead_service_is_named_and_started_again_at_its_address(model, embedded):
    with serving("--model", model, "--http-port", 0) as (process, addresses):
        supervisor = psutil.Process(process.pid)
        for child in supervisor.children():
            if {"combiner", "gateway"} & set(child.cmdline()):
                child.kill()
                wait_until(lambda child=child: not alive([child]))

        def whole():
            with tilmach.connect(addresses["grpc"]) as t, contextlib.suppress(UnavailableError):
                return t.translate_batch([SOURCE]) == embedded.translate_batch([SOURCE])

        wait_until(whole)
        children = supervisor.children()
        process.terminate()
        assert process.wait(60) == 0
        assert "combiner ended with status -9" in process.stderr.read()
        assert not alive(children)


@pytest.mark.parametrize("taken", ["grpc", "http"])
def test_a_second_server_on_a_port_fails_clearly(model, gateway, remote, taken):
    ports = {"grpc": 0, "http": 0, taken: gateway[taken].rpartition(":")[2]}
    arguments = ("--model", model, "--port", ports["grpc"], "--http-port", ports["http"])
    _, err = run("serve", *arguments, status=1)
    assert f"cannot listen on {gateway[taken]}: the port is in use" in err
    assert remote.translate(SOURCE)


def test_a_damaged_model_is_not_served(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / "decoder/stem/phrase_table/words.npy").write_bytes(b"")
    out, err = run("serve", "--model", copy, "--port", 0, "--http-port", 0, status=1)
    assert not out
    assert "words.npy is missing, cut short or changed" in err


def http_health(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        reply = direct.open(f"http://{address}/health")
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)["status"]


def test_services_started_by_hand_and_lost_one_by_one(model, embedded):
    with contextlib.ExitStack() as stack:
        processes, options = {}, []
        for name in ("segmenter", "combiner", "word", "stem", "morpheme"):
            is_decoder = name not in ("segmenter", "combiner")
            command = ("decoder", "--system", name) if is_decoder else (name,)
            processes[name], ready = stack.enter_context(serving(*command, "--model", model))
            options.append(f"--{'decoder=' * is_decoder}{name}={ready['grpc']}")
        _, public = stack.enter_context(
            serving("gateway", "--model", model, *options, "--http-port", 0)
        )
        translator = stack.enter_context(tilmach.connect(public["grpc"]))

        def lose(name):
            processes[name].terminate()
            assert processes[name].wait(60) == 0
            return translator.translate_batch([SOURCE])[0]

        assert translator.translate(SOURCE) == embedded.translate(SOURCE)
        best, second, worst = translator.languages()[0].systems
        reply = lose(worst)
        assert reply.text
        assert reply.missing_services == [f"decoder-{worst}"]
        assert http_health(public["http"]) == (200, "degraded")
        reply = lose("combiner")
        assert reply.text == embedded.translate(SOURCE, system=best)
        assert reply.missing_services == ["combiner", f"decoder-{worst}"]
        assert lose(best).text == embedded.translate(SOURCE, system=second)
        processes["segmenter"].terminate()
        processes["segmenter"].wait(60)
        with (
            tilmach.connect(public["grpc"], timeout=1) as hurried,
            pytest.raises(UnavailableError, match="segmenter is unavailable"),
        ):
            hurried.translate(SOURCE)
        assert http_health(public["http"]) == (503, "unavailable")
