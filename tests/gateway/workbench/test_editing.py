"""A document's rows in each kind of state, as people edit them and the machine drafts them."""

from itertools import permutations

import pytest

from tilmach_common.errors import InvalidInputError, NotFoundError, UnavailableError
from tilmach_common.model.memory import Entry
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import new_correction
from tilmach_gateway.workbench.drafting import store_drafts
from tilmach_gateway.workbench.editing import Edit
from tilmach_gateway.workbench.store import Documents

TEXT = "Open it. Save %s.\nOpen it.\nOpen it.\n"


@pytest.fixture
def work(desk_in, any_state):
    return desk_in(any_state, "a.txt", TEXT)


def draft(work, rows, text, **fields):
    translations = [Translation(text=text, **fields)] * len(rows)
    store_drafts(work.documents, work.header, rows, translations)


def test_work_is_found_again_only_in_its_memory_until_it_is_deleted(work, any_state):
    work.confirm(2, "保存%s。")
    again = Documents(Corrections(any_state).database)
    [header] = again.headers("")
    assert (header.name, header.rows, header.finished) == ("a.txt", 4, 1)
    assert [row.number for row in again.rows(header.id, since=1)] == [2]
    assert not again.headers("acme")
    assert again.header(header.id, "acme") is None
    again.delete(header.id)
    again.database.close()
    assert not work.rows
    assert work.learnt() == {"Save %s.": "保存%s。"}
    with pytest.raises(NotFoundError):
        work.send(Edit(1, "开", "type", "a:1", ""))


def test_confirming_reaches_repeats_but_not_what_a_person_typed(work):
    work.edit(4, "我的")
    work.confirm(1, "打开。")
    origins = [("打开。", "confirmed"), ("", "none"), ("打开。", "correction"), ("我的", "edited")]
    assert work.targets() == origins
    assert work.output().data.decode() == "打开。Save %s.\n打开。\n我的\n"


def test_a_late_draft_overwrites_nothing_that_has_changed(work):
    before = work.rows
    work.confirm(1, "打开。")
    draft(work, before, "机器")
    assert [text for text, _ in work.targets()] == ["打开。", "机器", "打开。", "打开。"]


def test_a_draft_made_in_an_outage_is_marked_and_replaces_no_sound_one(work):
    draft(work, work.rows[:1], "好")
    draft(work, work.rows[:2], "差", missing_services=["combiner"])
    first, second = (row.target for row in work.rows[:2])
    assert (first.text, second.text, second.missing_services) == ("好", "差", ("combiner",))


def test_of_two_people_the_second_is_told_and_may_insist(work):
    assert not work.send(Edit(1, "甲", "type", "ann:1", "")).conflicts
    assert work.send(Edit(1, "乙", "confirm", "bob:1", "")).conflicts == [1]
    assert (work.targets()[0], work.learnt()) == (("甲", "edited"), {})
    assert not work.send(Edit(1, "乙", "type", "bob:2", "ann:1")).conflicts
    assert work.send(Edit(1, "甲甲", "type", "ann:2", "ann:1")).conflicts == [1]


def test_edits_that_are_sent_again_or_late_do_no_harm(work):
    first, second = Edit(1, "一", "type", "a:9", ""), Edit(1, "二", "confirm", "a:10", "")
    for edit in (first, second, second, first):
        assert work.send(edit) == ([], {})
    assert work.targets()[0] == ("二", "confirmed")
    assert work.documents.headers("")[0].finished == 1


def test_a_lost_placeholder_is_kept_as_text_and_not_learnt(work):
    assert list(work.confirm(2, "保存。").refusals) == [2]
    target = work.rows[1].target
    assert (target.text, target.origin, work.learnt()) == ("保存。", "edited", {})
    assert [(p.kind, p.parts) for p in target.problems] == [("missing_placeholder", ("%s",))]


def test_unconfirming_takes_back_only_what_the_row_taught(work):
    work.corrections.add([new_correction(Entry("", "Open it.", "旧。"), work.scope)])
    work.confirm(2, "保存%s。")
    work.confirm(1, "新。")
    work.edit(1, "更新。")
    assert work.learnt()["Open it."] == "新。"
    work.confirm(1, "更新。")
    work.confirm(3, "更新。")
    work.edit(1, "更新。", "unconfirm")
    assert work.learnt()["Open it."] == "更新。"  # row 3 still stands for it
    work.edit(3, "更新。", "unconfirm")
    work.edit(2, "保存%s。", "unconfirm")
    assert work.learnt() == {"Open it.": "旧。"}
    assert work.documents.headers("")[0].finished == 0


@pytest.mark.parametrize("texts", ["甲乙丙", "甲乙甲", "甲甲乙"])
def test_repeats_can_be_unconfirmed_in_any_order(desk, texts):
    work = desk("a.txt", TEXT)
    for order in permutations((1, 3, 4)):
        confirmed = dict(zip((1, 3, 4), texts, strict=True))
        for number, text in confirmed.items():
            work.confirm(number, text)
        for number in order:
            assert work.learnt()["Open it."] in confirmed.values()
            work.edit(number, confirmed.pop(number), "unconfirm")
        assert work.learnt() == {}


def test_repeats_that_were_confirmed_at_once_and_again_restore_the_earlier_correction(work):
    work.corrections.add([new_correction(Entry("", "Open it.", "旧"), work.scope)])
    work.send(Edit(1, "甲", "confirm", "a:1", ""), Edit(3, "乙", "confirm", "a:2", ""))
    work.confirm(1, "丙")
    work.edit(3, "乙", "unconfirm")
    work.edit(1, "丙", "unconfirm")
    assert work.learnt() == {"Open it.": "旧"}


def test_a_correction_that_was_edited_elsewhere_outlasts_its_rows(work):
    work.confirm(1, "甲")
    work.corrections.add([new_correction(Entry("", "Open it.", "改"), work.scope)])
    work.confirm(3, "乙")
    work.edit(3, "乙", "unconfirm")
    assert work.targets()[0] == ("甲", "confirmed")
    work.edit(1, "甲", "unconfirm")
    assert work.learnt() == {"Open it.": "改"}


@pytest.mark.parametrize(
    ("typed", "problems"),
    [
        ("%d 次复制到文件夹 %s %s。", [("placeholder_order", ("%1$s", "%2$s", "%3$d"))]),
        ("%3$d 次复制到文件夹 %s %s。", [("placeholder_order", ("%1$s", "%2$s", "%3$d"))]),
        ("%3$d 次复制到文件夹 %2$s %1$s。", []),
        ("%3$d 次复制 %1$s。", [("missing_placeholder", ("%s",))]),
    ],
)
def test_placeholders_may_move_only_if_they_are_numbered(desk, typed, problems):
    work = desk("a.txt", "%s dosyası %s klasörüne %d kez kopyalandı.", source="tr")
    assert bool(work.confirm(1, typed).refusals) == bool(problems)
    assert [(p.kind, p.parts) for p in work.rows[0].target.problems] == problems


def test_the_text_is_safe_while_the_corrections_cannot_be_written(desk, tmp_path):
    work, edit = desk("a.txt", TEXT), Edit(1, "打开。", "confirm", "a:1", "")
    (damaged := tmp_path / "state" / "corrections.sqlite").write_text("damaged " * 99)
    with pytest.raises(UnavailableError):
        work.send(edit)
    assert work.targets()[0] == ("打开。", "edited")
    damaged.unlink()
    work.send(edit)
    assert (work.targets()[0], work.learnt()) == (("打开。", "confirmed"), {"Open it.": "打开。"})


def test_a_paragraph_that_the_memory_has_stays_whole(desk):
    entries = [Entry("open it . save it .", "Open it. Save it.", "打开并保存。")]
    work = desk("a.txt", "Open it. Save it.\nOpen it. Close it.", entries=entries)
    assert work.sources() == ["Open it. Save it.", "Open it.", "Close it."]
    assert desk("a.txt", "Open it. Close it.", by_sentence=False).sources() == [
        "Open it. Close it."
    ]


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("store.MOST_DOCUMENTS", 1, "too_many_documents"),
        ("store.MOST_BYTES", 900, "documents_full"),
        ("opening.MOST_ROWS", 3, "too_many_rows"),
    ],
)
def test_a_document_past_a_limit_is_refused(
    work, desk_in, any_state, monkeypatch, limit, value, reason
):
    monkeypatch.setattr(f"tilmach_gateway.workbench.{limit}", value)
    with pytest.raises(InvalidInputError) as refusal:
        desk_in(any_state, "b.txt", TEXT)
    assert refusal.value.reason == reason
    assert len(work.documents.headers("")) == 1
