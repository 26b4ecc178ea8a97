"""Translation into a toy Turkish, whose grammar says what is right, and back."""

import json

import httpx
import pytest

import tilmach
from support import toy_turkish
from support.processes import run, serving, train_arguments
from support.toy_corpus import write_corpus
from support.toy_turkish import NEVER_OBJECT, sentence
from tilmach_common.errors import NotFoundError
from tilmach_gateway.memory.state import default_state


def train(folder, source, *more):
    corpus = write_corpus(folder / "train", toy_turkish.corpus(source), (source, "tr"))
    (folder / "morphs.tsv").write_text(toy_turkish.morphology(), encoding="utf-8")
    options = ("--target-morphology", folder / "morphs.tsv", "--vote", "word", *more)
    run(*train_arguments(corpus, folder / "model", *options, source=source, target="tr"))
    return folder / "model"


@pytest.fixture(scope="module")
def two_way(tmp_path_factory):
    return train(tmp_path_factory.mktemp("two-way"), "zh", "--both-ways", "--no-repeats")


@pytest.fixture(scope="module")
def from_chinese(two_way):
    with tilmach.load(two_way) as translator:
        yield translator


@pytest.fixture(scope="module")
def from_english(tmp_path_factory):
    with tilmach.load(
        train(tmp_path_factory.mktemp("one-way"), "en", "--no-repeats")
    ) as translator:
        yield translator


def machine(translator, text, **options):
    return translator.translate_batch([text], ignore_memory=True, **options)[0]


def test_chinese_is_read_as_words_and_characters(two_way):
    systems = json.loads((two_way / "manifest.json").read_text())["systems"].values()
    assert {each["reads"] for each in systems} == {"word", "character"}
    assert {each["writes"] for each in systems} == {"word", "morpheme", "subword"}


def test_a_form_that_training_never_showed_is_written(from_english):
    for row in (sentence("açın", NEVER_OBJECT, "belge"), sentence("silin", NEVER_OBJECT, "sayfa")):
        assert machine(from_english, row["en"], system="morpheme").text == row["tr"]
        assert machine(from_english, row["en"], system="word").text != row["tr"]


@pytest.mark.parametrize("source", ["en", "zh"])
def test_the_vote_has_the_right_forms_and_capitals(from_english, from_chinese, source):
    translator = {"en": from_english, "zh": from_chinese}[source]
    for row in (sentence("silin", "çubuk", "tablo", True), sentence("seçin", "hücre", "grafik")):
        assert machine(translator, row[source]).text == row["tr"]


def test_a_source_in_capitals_is_translated_in_capitals(from_english):
    assert machine(from_english, "DELETE TABLE IN PAGE.").text == "SAYFADA TABLOYU SİLİN."


def test_a_variable_in_square_brackets_is_kept_whole(from_english):
    assert "$[product]" in machine(from_english, "Delete table in $[product].").text


def test_a_chinese_comma_is_not_copied(from_chinese):
    text = machine(from_chinese, "在文档中删除表格、页面。").text
    assert "," in text and "、" not in text


def test_completion_goes_on_from_a_typed_apostrophe(from_chinese):
    assert from_chinese.complete("在 Calc 中打开表格。", "Calc'")[0] == "ta tabloyu açın."


@pytest.mark.parametrize("prefix", ["Calc ", "Calc:", "Calc,"])
def test_completion_offers_a_marked_suffix_only_straight_after_its_host(from_chinese, prefix):
    offers = from_chinese.complete("在 Calc 中打开表格。", prefix)
    assert offers
    assert not any(offer.lstrip().startswith("'") for offer in offers)


def test_completion_closes_a_quotation_as_it_was_opened(from_english):
    offer = from_english.complete('Delete "table" in page.', "Sayfada “tabloyu")[0]
    assert offer == "” silin."


def test_a_correction_teaches_the_other_direction_only_in_its_script(two_way, tmp_path):
    with tilmach.load(two_way, state=tmp_path) as forward:
        forward.add_correction("在文檔中刪除水印。", "Belgede filigranı silin.")
        forward.add_correction("zai wendang zhong dakai biaoge", "Belgede tabloyu açın.")
    with tilmach.load(two_way, source="tr", state=tmp_path) as back:
        assert back.translate("Belgede filigranı silin.") == "在文档中删除水印。"
        assert back.translate("Belgede tabloyu açın.") == "在文档中打开表格。"


def test_a_new_name_gets_its_suffix_after_an_apostrophe(from_chinese):
    assert machine(from_chinese, "在 Excel 中打开表格。").text == "Excel'de tabloyu açın."


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("çizelge", "Sayfada çizelgeyi silin."),
        ("veri kümes", "Sayfada veri kümesi silin."),
        ("ızgaralık", "Sayfada ızgaralığı silin."),
    ],
)
def test_a_term_takes_its_suffix_in_every_system(from_english, term, expected):
    reply = machine(
        from_english, "Delete table in page.", glossary={"table": term}, include_systems=True
    )
    assert {reply.text, *reply.systems.values()} == {expected}
    assert not reply.warnings


def test_a_term_at_the_start_is_capitalised(from_chinese):
    reply = machine(from_chinese, "在表格中删除页面。", glossary={"表格": "çizelge"})
    assert reply.text == "Çizelgede sayfayı silin."


def test_completion_keeps_capitals_and_a_terms_suffix(from_english):
    text, options = "Delete table in page.", {"glossary": {"table": "çizelge"}}
    assert from_english.complete(text, "Belgede ", **options)[0] == "çizelgeyi silin."
    assert from_english.complete(text, "Sayfada çizelgeleri ", **options)[0] == "silin."
    assert all(offer[0].isupper() for offer in from_english.complete(text, ""))


def test_a_correction_teaches_capitals_and_a_word_that_then_takes_other_places(two_way, tmp_path):
    with tilmach.load(two_way, state=tmp_path) as translator:
        [made] = translator.add_correction("在文档中删除窗口。", "Belgede Pencereyi silin.")
        assert translator.translate("在 Excel 中删除窗口。") == "Excel'de Pencereyi silin."
        translator.withdraw_correction(made.id)
        assert translator.translate("在 Excel 中删除窗口。") == "Excel'de pencereyi silin."


def test_the_other_direction_translates_with_the_shared_links(two_way):
    with tilmach.load(two_way, source="tr") as translator:
        for row in (sentence("silin", "çubuk", "tablo", True), sentence("seçin", "hücre", "belge")):
            assert machine(translator, row["tr"]).text == row["zh"]


def test_one_server_offers_both_directions_and_a_correction_teaches_both(two_way, tmp_path):
    with serving("--model", two_way, "--state", tmp_path, "--http-port", 0) as (_, addresses):
        languages = httpx.get(f"http://{addresses['http']}/languages", trust_env=False).json()
        assert {"zh", "tr"} <= {each["code"] for each in languages if each["targets"]}
        with (
            tilmach.connect(addresses["grpc"], source="zh", target="tr") as forward,
            tilmach.connect(addresses["grpc"], source="tr", target="zh") as back,
        ):
            [made] = forward.add_correction("在文档中删除水印。", "Belgede filigranı silin.")
            [reply] = back.translate_batch(["Belgede filigranı silin."])
            assert (reply.text, reply.approved) == ("在文档中删除水印。", True)
            assert back.translate("Tabloda filigranı seçin.") == "在表格中选择水印。"
            back.add_correction("Belgede filigranı silin.", "删掉文档里的水印。")
            forward.add_correction("在文档中删除水印。", "Belgede filigranı silin.")
            assert back.translate("Belgede filigranı silin.") == "删掉文档里的水印。"
            for correction in (*back.corrections(), made):
                forward.withdraw_correction(correction.id)
            assert "水印" not in back.translate("Belgede filigranı silin.")
            with pytest.raises(NotFoundError):
                forward.withdraw_correction(made.id)


def test_the_two_directions_have_one_state_by_default(two_way):
    assert default_state(two_way / "reverse") == default_state(two_way)


def test_a_system_that_writes_pieces_is_not_exported(two_way, tmp_path):
    _, error = run(
        "export", "--model", two_way, "--system", "morpheme", "--out", tmp_path, status=1
    )
    assert "choose word" in error
