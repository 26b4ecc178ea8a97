"""`tilmach serve` changes to a new model by itself, and loses no request."""

import contextlib
import queue
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import grpc
import httpx
import psutil
import pytest

import tilmach
from support import toy_corpus
from support.processes import run, serving, train_arguments, wait_until
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

OLD = {"ном": "书", "талх": "面包", "цэцэг": "花", "ус": "水", "сүү": "牛奶", "цай": "茶"}
NEW = OLD | {"ном": "图册", "цай": "红茶"}
TEXTS = ["ном ба ус ба талх", "сүү ба цэцэг ба цай"]  # neither is in the memory
LANGUAGES = {"source": "mn", "target": "zh"}
PATIENCE = 120


def train(words, out, *granularities):
    pairs = [(f"{a} ба {b}", f"{words[a]}和{words[b]}") for a in words for b in words]
    corpus = toy_corpus.write_corpus(out.with_name(f"{out.name}-corpus"), pairs, ("mn", "zh"))
    systems = (f"--granularity={name}" for name in granularities)
    run(*train_arguments(corpus, out, *systems, source="mn"))
    return out


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return train(OLD, tmp_path_factory.mktemp("old") / "v1", "word")


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    """It has one system more."""
    return train(NEW, tmp_path_factory.mktemp("new") / "v2", "word", "morpheme")


def translations(model):
    with tilmach.load(model) as translator:
        return tuple(each.text for each in translator.translate_batch(TEXTS))


class Server:
    """A running `tilmach serve`, with its log so far."""

    def __init__(self, process, addresses, http):
        self.process, self.grpc, self.http, self.log = process, addresses["grpc"], http, []
        threading.Thread(target=self._read_log, daemon=True).start()

    def _read_log(self):
        with contextlib.suppress(ValueError):  # the pipe has been closed
            for line in self.process.stderr:
                self.log.append(line)

    def count(self, words):
        return sum(words in line for line in self.log)

    def wait_for(self, words, times=1):
        try:
            wait_until(lambda: self.count(words) >= times, PATIENCE)
        except AssertionError:
            pytest.fail(f"no {words!r} in {''.join(self.log)}")

    def children(self, word):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child] if word in child.cmdline() else []
        return found

    def post(self, path, **fields):
        return self.http.post(path, json=LANGUAGES | fields).raise_for_status().json()

    def translate(self, texts=TEXTS):
        return tuple(self.post("/translate", q=texts, require_all_services=True)["translatedText"])


@pytest.fixture
def serve(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            process, addresses = stack.enter_context(serving(*arguments, "--http-port", 0))
            http = httpx.Client(base_url=f"http://{addresses['http']}", trust_env=False, timeout=60)
            return Server(process, addresses, stack.enter_context(http))

        yield start
    assert not list((tmp_path / "tmp").glob("tilmach-*"))


@contextlib.contextmanager
def callers(server):
    """Yields a list for each caller, of the sets of answers that its replies held."""
    done, repeats = threading.Event(), 130  # so that the gateway translates a list in two batches

    def keep_calling(call, seen):
        while not done.wait(0.02):
            answers = call()
            seen.append(set(zip(answers[::2], answers[1::2], strict=True)))

    def over_grpc():
        replies = translator.translate_batch(TEXTS, require_all_services=True)
        return [each.text for each in replies]

    calls = [over_grpc, server.translate, lambda: server.translate(TEXTS * repeats)]
    seen = [[] for _ in calls]
    with tilmach.connect(server.grpc, **LANGUAGES) as translator, ThreadPoolExecutor() as pool:
        running = [pool.submit(keep_calling, *each) for each in zip(calls, seen, strict=True)]

        def wait_for(answers):
            def ended():
                return any(each.done() for each in running)

            wait_until(lambda: ended() or all({answers} in own for own in seen), PATIENCE)

        try:
            yield seen, wait_for
        finally:
            done.set()
            for each in running:
                each.result()


def free_ports(count):
    """The first of so many in a row, below those that the system hands out."""
    for first in range(21_000, 30_000, count):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            for port in range(first, first + count):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    pytest.skip("no ports are free")


def test_retraining_under_load_loses_nothing(serve, old, new, tmp_path):
    model, port = shutil.copytree(old, tmp_path / "model"), free_ports(5)
    before, after = translations(old), translations(new)
    assert all(a != b for a, b in zip(before, after, strict=True))
    (tmp_path / "terms.tsv").write_text("морь\t骏马\n", encoding="utf-8")
    server = serve("--model", model, "--glossary", tmp_path / "terms.tsv", "--metrics-port", port)
    server.post("/suggest", q="тэмээ", s="骆驼")
    upload = {"files": {"file": ("a.txt", TEXTS[0].encode())}, "data": LANGUAGES}
    url = server.http.post("/translate_file", **upload).json()["translatedFileUrl"]
    [gateway], messages = server.children("gateway"), queue.Queue()

    with grpc.insecure_channel(server.grpc) as channel, callers(server) as (seen, wait_for):
        stream = TranslatorStub(channel).TranslateStream(iter(messages.get, None))
        messages.put(api.TranslateStreamRequest(text=TEXTS[0]))
        assert next(stream).translation.text == before[0]
        wait_for(before)
        train(NEW, model, "word", "morpheme")
        wait_for(after)
        wait_until(lambda: len(server.children("segmenter")) == 1, PATIENCE)
        messages.put(api.TranslateStreamRequest(text=TEXTS[0]))
        assert next(stream).translation.text == after[0]
        messages.put(None)

    for own in seen:
        olds = own.count({before})
        assert own == [{before}] * olds + [{after}] * (len(own) - olds)
    assert server.children("gateway") == [gateway]
    assert server.http.get(url).text == before[0]
    corrected, with_term = server.translate(["тэмээ", "морь ба ус"])
    assert (corrected, with_term) == ("骆驼", "骏马和水")
    assert (tmp_path / "model.state/corrections.sqlite").exists()
    wait_until(lambda: len(list(tmp_path.glob("tmp/tilmach-*/*"))) == 1)

    def has_metrics(offset, name):
        with contextlib.suppress(httpx.ConnectError):
            return f'service="{name}"' in server.http.get(f"http://127.0.0.1:{port + offset}").text

    names = ["gateway", "combiner", "decoder-word", "segmenter", "recognizer", "decoder-morpheme"]
    wait_until(lambda: all(has_metrics(*each) for each in enumerate(names)))

    gateway.kill()
    server.wait_for("gateway ended")

    def is_back():
        with contextlib.suppress(httpx.TransportError):
            return server.translate() == after

    wait_until(is_back, PATIENCE)


def test_broken_models_are_logged_once_and_the_old_one_stays_whole(
    serve, old, new, small_model, tmp_path
):
    model, before = shutil.copytree(old, tmp_path / "model"), translations(old)
    server = serve("--model", model)

    def reseal(name):
        (model / name).write_text("[]]")
        Manifest.load(model).seal(model)

    with callers(server) as (seen, wait_for):
        # Written in place, as `cp -r` does, over the tables that a decoder would have mapped.
        for path in model.rglob("*.npy"):
            path.write_bytes(b"")
        shutil.copy(new / "manifest.json", model)
        server.wait_for("is missing, cut short or changed")
        (model / "manifest.json").touch()
        shutil.copytree(small_model, tmp_path / "other")
        model.rename(tmp_path / "damaged")
        (tmp_path / "other").rename(model)
        server.wait_for("the new one translates ug-zh, not mn-zh")
        model.rename(tmp_path / "other")
        shutil.copytree(new, model)
        reseal("segmenter/settings.json")
        server.wait_for("segmenter could not start")
        shutil.copytree(new, model, dirs_exist_ok=True)
        reseal("memory/entries.json")
        server.wait_for("entries.json")
        wait_for(before)
    assert all(answers == {before} for own in seen for answers in own)

    wait_until(lambda: len(server.children("segmenter")) == 1, PATIENCE)
    server.children("segmenter")[0].kill()
    assert server.translate() == before
    assert server.count("still serving") == 4

    shutil.copytree(new, model, dirs_exist_ok=True)
    server.wait_for("now serving")
    assert server.translate() == translations(new)


def test_one_relinked_model_changes_and_the_other_goes_on(serve, old, new, small_model, tmp_path):
    current, other = tmp_path / "current", shutil.copytree(small_model, tmp_path / "other")
    current.symlink_to(new)
    server = serve("--model", other, "--model", current)
    server.post("/suggest", q="тэмээ", s="骆驼")
    [untouched] = server.children("--system=stem")

    current.unlink()
    current.symlink_to(old)
    server.wait_for("now serving")
    assert server.translate() == translations(old)
    assert server.translate(["тэмээ"]) == ("骆驼",)
    assert server.post("/translate", q="a", source="ug", require_all_services=True)
    wait_until(lambda: len(server.children("decoder")) == 3 + 1, PATIENCE)
    assert server.children("--system=stem") == [untouched]
    assert server.http.get("/health").json()["status"] == "ok"


def test_a_model_gains_a_language_model_and_a_further_one_changes(serve, fixed_model, tmp_path):
    def variant(name, *, with_lm, systems=("word", "seq2seq")):
        copy = shutil.copytree(fixed_model, tmp_path / name)
        manifest = Manifest.load(copy)
        if not with_lm:
            shutil.rmtree(copy / LM)
        (copy / "name").write_text(name)
        replace(manifest, systems={each: manifest.systems[each] for each in systems}).seal(copy)
        return copy

    def relink(link, target):
        link.unlink(missing_ok=True)
        link.symlink_to(target)

    def names():
        return [each["name"] for each in server.post("/page/models")["models"]]

    model, extra = tmp_path / "model", tmp_path / "extra"
    relink(model, variant("plain", with_lm=False))
    relink(extra, variant("news", with_lm=True))
    server = serve("--model", model, "--lm-model", extra)
    assert names() == ["news"]
    # Every service of this one starts, but its combiner wants scores that nothing gives.
    relink(model, variant("incomplete", with_lm=False, systems=["word"]))
    server.wait_for("failed on a trial sentence")
    relink(model, variant("rescored", with_lm=True))
    relink(extra, variant("law", with_lm=True))
    server.wait_for("now serving", 2)
    assert names() == ["rescored", "law"]
    assert server.post(
        "/translate", q=toy_corpus.TEST[0][0], source="ug", require_all_services=True
    )
