"""The store in PostgreSQL, when the server crashes, freezes or is not as expected."""

import sys

import psycopg
import pytest

import tilmach
from support.corrections import FIRST, SECOND, stored, verdict
from support.postgresql import PASSWORD
from support.processes import run, wait_until
from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_gateway.memory.corrections import Corrections


@pytest.fixture
def memory_state(postgresql):
    return postgresql.new_state()


def missing(translator):
    [reply] = translator.translate_batch([FIRST])
    assert reply.text
    return reply.missing_services


def test_the_first_call_after_a_crash_works_and_nothing_is_lost(memory, postgresql):
    reader, writer = memory(), memory()
    assert not missing(reader)
    writer.add_correction(FIRST, "甲。")
    with postgresql.down():
        pass
    assert verdict(reader, FIRST) == ("甲。", True)
    writer.add_correction(SECOND, "乙。")
    assert len(stored(reader)) == 2


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_translation_goes_on_through_an_outage(memory, postgresql, outage, monkeypatch, caplog):
    translator = memory()
    translator.add_correction(FIRST, "甲。")
    with getattr(postgresql, outage)(), monkeypatch.context() as patch:
        patch.setattr("tilmach_gateway.memory.postgresql.READ_SECONDS", 0.3)
        assert missing(translator) == ["corrections"]
        patch.setattr("tilmach_gateway.memory.postgresql.READ_SECONDS", 3_600)  # none may wait
        for _ in range(5):
            assert missing(translator) == ["corrections"]
        with pytest.raises(UnavailableError, match="PostgreSQL"):
            translator.add_correction(SECOND, "乙。")
    wait_until(lambda: not missing(translator))
    assert stored(translator) == [(FIRST, "甲。")]
    assert caplog.text.count("PostgreSQL cannot be used") == 1
    assert PASSWORD not in caplog.text


def test_a_wrong_password_is_named_and_not_shown(memory_state):
    wrong = memory_state.replace(PASSWORD, "mistaken")
    err = run("corrections", "list", "--state", wrong, status=1)[1]
    assert "password authentication failed" in err
    assert "mistaken" not in err


def test_the_commands_and_the_library_share_a_database(fixed_model, memory_state, tmp_path):
    url, env = memory_state.replace(f":{PASSWORD}", ""), {"PGPASSWORD": PASSWORD}
    place = "--model", fixed_model, "--memory-name", "acme"
    (tmp_path / "a.tsv").write_text(f"{FIRST}\t甲。\n", encoding="utf-8")
    run("learn", tmp_path / "a.tsv", *place, "--state", url, env=env)
    assert run("translate", *place, stdin=FIRST, env=env | {"TILMACH_STATE": url})[0] == "甲。\n"
    with tilmach.load(fixed_model, state=memory_state) as translator:
        assert translator.memories() == {"acme": 1}


def test_a_database_of_a_newer_release_is_left_alone(memory_state):
    assert Corrections(memory_state).is_readable()
    with psycopg.connect(memory_state) as connection:
        connection.execute("UPDATE tilmach_version SET number = 99")
    with pytest.raises(UnavailableError, match="newer"):
        Corrections(memory_state).withdraw("1")


def test_a_database_that_cannot_hold_every_script_is_refused(postgresql):
    url = postgresql.new_database("ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(UnavailableError, match="UTF8"):
        Corrections(url).clock()


def test_without_psycopg_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "tilmach_gateway.memory.postgresql", raising=False)
    with pytest.raises(InvalidInputError, match=r"tilmach\[postgresql\]"):
        Corrections("postgresql://127.0.0.1/a")
