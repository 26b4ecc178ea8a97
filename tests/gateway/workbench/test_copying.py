"""`tilmach corrections copy` takes glossaries and documents along, and names what it leaves."""

from support.processes import run
from tilmach_common.v1.translator_pb2 import Term
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.workbench.editing import Edit, apply_edits
from tilmach_gateway.workbench.store import Documents

ACME = Scope("acme", "en", "zh")


def copy(origin, state):
    return run("corrections", "copy", "--from", origin, env={"TILMACH_STATE": str(state)})[1]


def test_a_glossary_is_copied_again_until_it_is_changed_in_the_new_state(any_state, tmp_path):
    def terms():
        return {term.source: term.target for term in new.all(ACME)}

    old, new = Corrections(tmp_path / "old").terms, Corrections(any_state).terms
    old.put(ACME, [Term(source="book", target="书"), Term(source="pen", target="笔")])
    assert "Copied 2 terms" in copy(tmp_path / "old", any_state)
    old.put(ACME, [Term(source="ink", target="墨")], replaces="pen")
    copy(tmp_path / "old", any_state)
    assert terms() == {"book": "书", "ink": "墨"}

    new.delete(ACME, "ink")
    assert "left out the en-zh glossary of the memory acme" in copy(tmp_path / "old", any_state)
    assert terms() == {"book": "书"}


def test_a_document_is_copied_again_until_it_is_edited_in_the_new_state(
    any_state, desk_in, tmp_path
):
    def texts(since=0):
        return [row.target.text for row in documents.rows(desk.header.id, since=since)]

    desk, state = desk_in(tmp_path / "old", "a.txt", "One.\nTwo.\n"), Corrections(any_state)
    documents = Documents(state.database)
    assert "1 documents" in copy(tmp_path / "old", any_state)
    assert documents.file(desk.header.id) == b"One.\nTwo.\n"
    seen = documents.header(desk.header.id, "").revision
    desk.confirm(1, "一。")
    copy(tmp_path / "old", any_state)
    assert texts(since=seen) == ["一。", ""]

    apply_edits(documents, state, desk.header, [Edit(2, "二。", "type", "you:1", "")])
    assert "left out the document" not in copy(tmp_path / "old", any_state)
    desk.edit(2, "两。")
    assert "left out the document a.txt" in copy(tmp_path / "old", any_state)
    assert texts() == ["一。", "二。"]
    documents.database.close()
