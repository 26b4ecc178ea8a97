"""The operator's file, as it is saved again."""

import asyncio
import logging
import threading
import time
from functools import partial

import pytest

from tilmach_common.errors import InvalidInputError
from tilmach_formats.glossary import read_glossary
from tilmach_gateway.glossary import watcher as module
from tilmach_gateway.glossary.watcher import GlossaryFile, GlossaryWatcher


@pytest.fixture
def path(tmp_path, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(module, "_SETTLING_SECONDS", 0)
    path = tmp_path / "terms.tsv"
    path.write_text("ном\t书\nхот\t城\n", encoding="utf-8")
    return path


def watch(path, read=None):
    read = read or partial(read_glossary, path, "mn", "zh")
    return GlossaryWatcher(GlossaryFile(path, read), "mn")


def targets(watcher):
    return asyncio.run(watcher.index()).targets


def wait_for(condition):
    until = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.01)


def test_a_bad_file_stops_the_start(path):
    path.write_text("ном\t书\nном\t本\n", encoding="utf-8")
    with pytest.raises(InvalidInputError, match="line 2"):
        watch(path)


def test_the_old_terms_serve_during_a_load_and_a_file_that_changed_in_it_is_read_again(path):
    reading, may_go_on, seen = threading.Event(), threading.Event(), set()

    def read():
        terms = read_glossary(path, "mn", "zh")
        if terms[0].target == "半":
            reading.set()
            may_go_on.wait(60)
        return terms

    watcher = watch(path, read)
    path.write_text("ном\t半\n", encoding="utf-8")
    assert reading.wait(60)
    assert targets(watcher) == ["书", "城"]
    path.write_text("ном\t全书\n", encoding="utf-8")
    may_go_on.set()
    wait_for(lambda: seen.update(targets(watcher)) or "全书" in seen)
    assert "半" not in seen


def test_a_large_file_is_loaded_by_another_process_and_logged_without_its_text(path, caplog):
    watcher = watch(path)
    rows = "".join(f"ном {number}\t书籍\n" for number in range(5_000))
    path.write_text(rows, encoding="utf-8")
    wait_for(lambda: len(targets(watcher)) == 5_000)
    assert "is being loaded" in caplog.text
    assert "loaded 5000 terms in place of 2" in caplog.text
    assert "ном" not in caplog.text


def test_an_emptied_file_is_logged_and_a_deleted_one_keeps_its_terms(path, caplog):
    watcher = watch(path)
    path.unlink()
    wait_for(lambda: "keeps its 2 terms" in caplog.text)
    assert targets(watcher) == ["书", "城"]
    path.touch()
    wait_for(lambda: not targets(watcher))
    assert "is empty now, so its 2 terms no longer apply" in caplog.text
