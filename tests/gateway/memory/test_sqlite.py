"""corrections.sqlite: where it is, what it keeps, and how a released one is migrated."""

import contextlib
import json
import shutil
import sqlite3

import pytest

import tilmach
from support.corrections import FIRST, SECOND, THIRD, stored, verdict
from support.processes import run
from tilmach_common.errors import UnavailableError
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.state import find_state


def test_withdrawn_text_leaves_the_file(memory, tmp_path):
    translator, file = memory(), tmp_path / "state" / "corrections.sqlite"
    [correction] = translator.add_correction(FIRST, "机密。")
    assert "机密".encode() in file.read_bytes()
    translator.withdraw_correction(correction.id)
    assert "机密".encode() not in file.read_bytes()


def write_released_file(state, *rows):
    """As version 0.3.0 wrote it."""
    state.mkdir()
    with contextlib.closing(sqlite3.connect(state / "corrections.sqlite")) as database, database:
        database.execute(
            "CREATE TABLE corrections (source_language TEXT, target_language TEXT, key TEXT, "
            "source TEXT, target TEXT, made TEXT, "
            "PRIMARY KEY (source_language, target_language, key))"
        )
        for language, target_language, source, target in rows:
            row = language, target_language, source, source, target, "20261130T093000Z"
            database.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)", row)


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_released_file_is_migrated_whole(memory, tmp_path, monkeypatch, is_writable):
    rows = [
        ("ug", "zh", FIRST, "按<Enter>键。"),
        ("ug", "zh", f"{SECOND} {THIRD}", "学员买花。大夫见书。"),
        ("ug", "zh", "%(name)s نان", "馕"),
        ("ug", "zh-Hant", FIRST, "台北的群組。"),
        ("mn", "zh", "ном", "图书"),
    ]
    write_released_file(tmp_path / "state", *rows)
    before = (tmp_path / "state" / "corrections.sqlite").read_bytes()
    monkeypatch.setattr("os.access", lambda *_: is_writable)  # root could write in any case
    translator, store = memory(), Corrections(tmp_path / "state")
    assert verdict(translator, FIRST) == ("按<Enter>键。", True)
    assert verdict(translator, rows[1][2]) == (rows[1][3], True)
    assert verdict(translator, rows[2][2])[1] is False
    assert verdict(memory(target="zh-TW"), FIRST) == ("台北的群組。", True)
    entries = [e for scope in store.scopes() for e in store.newest([scope])]
    assert {(e.source_language, e.target_language, e.source, e.target) for e in entries} == set(
        rows
    )
    assert {entry.changed[:19] for entry in entries} == {"2026-11-30T09:30:00"}
    assert (store.database.path.read_bytes() != before) == is_writable


def test_a_file_from_a_newer_release_is_left_alone(memory, tmp_path):
    translator = memory()
    translator.add_correction(FIRST, "甲。")
    with contextlib.closing(sqlite3.connect(tmp_path / "state" / "corrections.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert translator.translate_batch([FIRST])[0].missing_services == ["corrections"]
    with pytest.raises(UnavailableError, match="newer"):
        translator.add_correction(FIRST, "乙。")


def test_corrections_follow_a_link_to_the_next_version(fixed_model, tmp_path):
    for version in ("v1", "v2"):
        shutil.copytree(fixed_model, tmp_path / version)
    write_released_file(
        tmp_path / "v1.state", ("ug", "zh", FIRST, "甲。"), ("ug", "zh", "نان", "馕")
    )
    (current := tmp_path / "current").symlink_to("v1")
    with tilmach.load(current) as translator:
        translator.add_correction(SECOND, "乙。")
        translator.withdraw_correction(next(translator.corrections(search="馕")).id)
    for version in ("v1", "v2"):
        current.unlink()
        current.symlink_to(version)
        with tilmach.load(current) as translator:
            assert stored(translator) == sorted([(FIRST, "甲。"), (SECOND, "乙。")])


def test_a_second_model_takes_its_corrections_from_the_first_ones_folder(fixed_model, tmp_path):
    first, second = tmp_path / "first", shutil.copytree(fixed_model, tmp_path / "second")
    write_released_file(
        tmp_path / "first.state", ("ug", "zh", FIRST, "甲。"), ("mn", "zh", "ном", "书")
    )
    find_state(second, None, served_with=[first, second])
    listed = run("corrections", "list", "--model", second)[0].splitlines()
    assert [json.loads(line)["target"] for line in listed] == ["甲。"]
