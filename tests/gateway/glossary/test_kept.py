"""The glossaries that the state keeps."""

import asyncio
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilmach
import tilmach_native as native
from tilmach_common.errors import InvalidInputError, NotFoundError
from tilmach_common.text.languages import get_language
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.document import Upload
from tilmach_formats.glossary import glossary_as_csv, uploaded_glossary
from tilmach_gateway.glossary.loading import GlossaryLoader
from tilmach_gateway.glossary.watcher import GlossaryFile
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope

ACME = Scope("acme", "ug", "zh")
BOOK, SENTENCE = "كىتاب", "دوختۇر بازاردا كىتابلارنى ئالدى."


def terms(**translations):
    return [Term(source=source, target=target) for source, target in translations.items()]


@pytest.fixture
def store(any_state):
    corrections = Corrections(any_state)
    yield corrections
    corrections.database.close()


def test_a_kept_term_serves_its_memory_until_it_is_deleted(small_model, store, any_state):
    with (
        tilmach.load(small_model, state=any_state, memory="acme") as acme,
        tilmach.load(small_model, state=any_state) as other,
    ):
        usual = acme.translate(SENTENCE)
        store.terms.put(ACME, terms(**{BOOK: "典籍"}))
        assert "典籍" in acme.translate(SENTENCE)
        assert other.translate(SENTENCE) == usual
        store.terms.delete(ACME, BOOK)
        assert acme.translate(SENTENCE) == usual


def test_a_change_is_stored_whole_or_not_at_all(store, monkeypatch):
    store.terms.put(ACME, terms(a="1", b="2"))
    assert store.terms.put(ACME, terms(b="3", c="4"), replaces="a") == terms(b="2")
    monkeypatch.setattr("tilmach_gateway.memory.kept_terms.MOST_TERMS", 2)
    for bad in (terms(d="5", e="6"), terms(d="5", e=" "), terms(d="\0")):
        with pytest.raises(InvalidInputError):
            store.terms.put(ACME, bad, replaces="b")
    with pytest.raises(NotFoundError):
        store.terms.delete(ACME._replace(memory=""), "b")
    assert store.terms.all(ACME) == terms(b="3", c="4")


def test_the_index_is_the_same_while_unchanged_and_outlasts_its_store(tmp_path):
    corrections = Corrections(tmp_path)
    corrections.terms.put(ACME, terms(a="kept"))
    file = GlossaryFile(tmp_path / "terms.csv", lambda: terms(a="operator's"))
    loader = GlossaryLoader(get_language("ug"), get_language("zh"), [], file, corrections)

    def indexes():
        found = asyncio.run(loader.glossaries(terms(a="asked"), [ACME], native.Deadline(60)))
        return [glossary.index for glossary in found]

    first = indexes()
    assert [index.targets[0] for index in first] == ["asked", "kept", "operator's"]
    corrections.terms.put(ACME._replace(memory="other"), terms(a="other"))
    assert indexes()[1] is first[1]
    (tmp_path / "corrections.sqlite").write_text("damaged " * 99)
    assert indexes()[1] is first[1]


def test_the_glossary_of_an_older_folder_is_taken_once(store, tmp_path):
    old = Corrections(tmp_path / "old")
    old.terms.put(ACME, terms(a="1", b="2"))
    store.terms.copy_from(old.terms, [ACME])
    store.terms.delete(ACME, "a")
    store.terms.copy_from(old.terms, [ACME])
    assert store.terms.all(ACME) == terms(b="2")


def test_a_file_from_before_glossaries_gains_their_tables(tmp_path):
    Corrections(tmp_path).withdraw("1")
    connection = sqlite3.connect(tmp_path / "corrections.sqlite")
    connection.executescript("DROP TABLE terms; DROP TABLE glossaries; PRAGMA user_version = 1")
    connection.close()
    store = Corrections(tmp_path)
    store.terms.put(ACME, terms(a="1"))
    assert (store.terms.all(ACME), list(store.last_decisions(["1"]))) == (terms(a="1"), ["1"])


cells = st.text("ab=+-@'\",; ", min_size=1, max_size=6).map(lambda t: " ".join(t.split()))


@given(st.dictionaries(cells.filter(bool), cells.filter(bool), max_size=4))
def test_an_export_holds_no_formula_and_is_imported_as_it_was(translations):
    table = glossary_as_csv(terms(**translations), "en", "de")
    for line in table.decode("utf-8-sig").splitlines():
        assert not line.lstrip('"').startswith(tuple("=+-@")) or line.startswith('"""')
    assert uploaded_glossary(Upload("a.csv", table, "en", "de")) == (terms(**translations), {})
