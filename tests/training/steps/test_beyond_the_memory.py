"""Models that were trained with dictionaries, names, monolingual text and several corpora."""

import gzip
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilmach
from support import toy_corpus, toy_names
from support.processes import run, serving, train_arguments
from support.toy_names import chinese, cyrillic, uyghur
from tilmach_common.model.storage import read_json
from tilmach_common.v1 import translator_pb2 as api

WORDS = """\
ئالما\t苹果
سېتىۋالماق\t买下
ياقتۇرماق\t喜欢
تۆمۈر يول\t铁路
كىتاب\t典籍
ماشىنا\t机器；汽车
تېلېسكوپ\t望远镜
ئالماس\t钻石
"""
NAME, SURNAME = "bodumiko", "zupotiku"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy_data):
    folder = tmp_path_factory.mktemp("beyond")
    (folder / "lists").mkdir()
    (folder / "lists" / "words.tsv").write_text(WORDS, encoding="utf-8")
    toy_names.write_list(folder / "lists" / "names.tsv")
    text = "".join(
        f"{who}{verb}汽车。\n" for who in ("我们", "学生", "医生") for verb in ("看见", "购买")
    )
    (folder / "more.zh.gz").write_bytes(gzip.compress(text.encode()))
    # The larger corpus has another word for "book" than the dev set has.
    other = [(a, b.replace("书", "册")) for a, b in toy_corpus.sentences()[440:]]
    toy_corpus.write_corpus(folder / "other", other * 3)
    more = ("--train", folder / "other", "--dev", toy_data / "test", "--vote", "word")
    more += ("--morphology", toy_data / "morphology.tsv", "--dictionary", folder / "lists")
    more += ("--monolingual", folder / "more.zh.gz")
    _, log = run(*train_arguments(toy_data / "train", folder / "model", *more))
    (folder / "log").write_text(log, encoding="utf-8")
    return folder


@pytest.fixture
def translator(folder, tmp_path):
    with tilmach.load(folder / "model", state=tmp_path) as loaded:
        yield loaded


def translated(translator, text, **options):
    [reply] = translator.translate_batch([text], **options)
    return reply.text, [(w.kind, text[w.start : w.end]) for w in reply.warnings]


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("دوختۇر ئالمىنى ئالدى.", "苹果"),  # the ending weakens the stem's vowel
        ("دوختۇر گۈلنى ياقتۇردى.", "喜欢"),  # a verb is listed with -maq
        ("دوختۇر تۆمۈر يولنى كۆردى.", "铁路"),
    ],
)
def test_a_dictionary_translates_the_forms_of_words_that_the_corpus_lacks(translator, source, part):
    [reply] = translator.translate_batch([source], include_systems=True)
    assert len(reply.systems) > 3
    assert all(part in text for text in (reply.text, *reply.systems.values()))
    assert not [w for w in reply.warnings if w.kind == api.WARNING_KIND_UNKNOWN_WORD]


def test_the_corpus_that_is_like_the_dev_set_outweighs_a_dictionary_and_a_larger_corpus(translator):
    text = translator.translate("دوختۇر كىتابنى ياقتۇردى.")
    assert [word for word in ("书", "册", "典籍") if word in text] == ["书"]


def test_training_says_what_each_corpus_and_dictionary_is_worth(folder):
    log = (folder / "log").read_text(encoding="utf-8")
    assert "train: a pair counts as 1.00" in log
    assert "other: a pair counts as 0." in log
    assert "names.tsv is not in the source's script" in log
    assert "100% of new ones exact" in log
    weights = read_json(folder / "model/decoder/stem/search/settings.json")["weights"]
    assert [name for name in weights if "_dictionary_" in name] == ["sense_dictionary_1"]


def test_the_decoders_choose_the_sense_that_the_monolingual_text_has(translator):
    [reply] = translator.translate_batch(["دوختۇر ماشىنىنى كۆردى."], include_systems=True)
    assert reply.systems["word"] == reply.systems["morpheme"] == reply.text == "医生看见汽车。"


def test_a_headword_that_only_looks_negative_does_not_negate(translator):
    text, warnings = translated(translator, "دوختۇر ئالماس ئالدى.")
    assert "钻石" in text
    assert not warnings


def test_the_model_can_be_exported_to_moses_without_its_dictionaries(folder, tmp_path):
    run("export", "--model", folder / "model", "--system", "word", "--out", tmp_path / "moses")
    ini = (tmp_path / "moses/moses.ini").read_text(encoding="utf-8")
    assert len(ini.partition("TranslationModel0=")[2].splitlines()[0].split()) == 5


def test_a_negated_verb_of_a_dictionary_keeps_its_verb_and_its_negation(translator):
    assert "不喜欢" in translator.translate("دوختۇر گۈلنى ياقتۇرمايدۇ.")


def test_a_word_that_ends_in_without_is_not_guessed_to_be_its_opposite(translator):
    text = translator.translate("دوختۇر تېلېسكوپسىز كۆردى.")
    assert "تېلېسكوپسىز" in text
    assert "望远镜" not in text


def test_a_tag_between_the_parts_of_a_name_gets_no_dot(translator):
    source = f"<b>{uyghur(NAME)}</b> {uyghur(SURNAME)} گۈلنى ئالدى."
    assert f"<b>{chinese(NAME)}</b>" in translated(translator, source, html=True)[0]


@pytest.mark.parametrize(
    ("text", "cause"), [("\n 12\n", "no text"), ("Guten Tag\n", "LATIN script")]
)
def test_monolingual_text_must_be_in_the_target_language(toy_data, tmp_path, text, cause):
    (tmp_path / "more").write_text(text, encoding="utf-8")
    more = "--monolingual", tmp_path / "more"
    assert cause in run(*train_arguments(toy_data / "train", tmp_path / "m", *more), status=1)[1]


def test_a_misspelt_word_is_guessed_and_flagged(translator):
    text, warnings = translated(translator, "دوختۇر تېلىسكوپنى كۆردى.")
    assert "望远镜" in text
    assert (api.WARNING_KIND_UNKNOWN_WORD, "تېلىسكوپنى") in warnings


def test_a_new_name_is_transcribed_without_its_ending_and_flagged(translator):
    word = uyghur(NAME) + "نى"
    text, warnings = translated(translator, f"دوختۇر {word} كۆردى.")
    assert sorted(text) == sorted(f"医生看见{chinese(NAME)}。")
    assert chinese(NAME) in text
    assert warnings == [(api.WARNING_KIND_TRANSCRIBED_NAME, word)]


def test_the_parts_of_a_name_stay_together_and_an_ending_parts_two_names(translator):
    whole, _ = translated(translator, f"{uyghur(NAME)} {uyghur(SURNAME)} گۈلنى ئالدى.")
    assert f"{chinese(NAME)}·{chinese(SURNAME)}" in whole
    apart, _ = translated(translator, f"{uyghur(NAME)}نى {uyghur(SURNAME)} كۆردى.")
    assert "·" not in apart
    assert apart.count(chinese(NAME)) == apart.count(chinese(SURNAME)) == 1


def test_a_glossary_overrules_a_dictionary_and_a_transcription(translator):
    terms = {uyghur(NAME): "小明", "ئالما": "红富士"}
    text, warnings = translated(translator, f"{uyghur(NAME)} ئالمىنى ئالدى.", glossary=terms)
    assert sorted(text) == sorted("小明购买红富士。")
    assert not warnings


def test_a_correction_overrules_a_dictionary_and_a_transcription(translator):
    translator.add_correction("دوختۇر ئالمىنى كۆردى.", "医生看见沙果。")
    translator.add_correction(f"{uyghur(NAME)} ناننى كۆردى.", "小明看见面包。")
    text, warnings = translated(translator, f"{uyghur(NAME)} ئالمىنى ئالدى.")
    assert sorted(text) == sorted("小明购买沙果。")
    assert not warnings


@pytest.fixture(scope="module")
def shared_translator(folder):
    with tilmach.load(folder / "model", state=folder / "state") as loaded:
        yield loaded


PIECES = [uyghur(NAME), uyghur(SURNAME), "ئالما", "تۆمۈر", "يول", "ياقتۇر", "مايدۇ", "نى", "ب", "7"]


@given(st.lists(st.sampled_from([*PIECES, *"  -.«»"]), min_size=1, max_size=10).map("".join))
def test_each_transcription_is_flagged_in_any_mix_of_names_words_and_marks(shared_translator, text):
    [reply] = shared_translator.translate_batch([text])
    assert not reply.status.code
    assert not reply.missing_services
    flagged = [w for w in reply.warnings if w.kind == api.WARNING_KIND_TRANSCRIBED_NAME]
    assert flagged or chinese(NAME) not in reply.text


def test_the_services_give_the_embedded_translations(folder, translator):
    texts = ["دوختۇر تۆمۈر يولنى كۆردى.", f"{uyghur(NAME)} «ئالمىنى» ياقتۇردى."]
    with serving("--model", folder / "model") as (_, at), tilmach.connect(at["grpc"]) as remote:
        assert [translated(remote, t) for t in texts] == [translated(translator, t) for t in texts]


def test_a_dictionary_can_be_added_to_a_model_and_stays_in_the_next(
    folder, model, toy_data, tmp_path
):
    words, more = (
        ("--dictionary", folder / "lists/words.tsv"),
        ("--monolingual", folder / "more.zh.gz"),
    )
    run(*train_arguments(toy_data / "train", tmp_path / "a", "--from", model, *words))
    run(*train_arguments(toy_data / "train", tmp_path / "b", "--from", tmp_path / "a", *more))
    with tilmach.load(tmp_path / "b", state=tmp_path) as loaded:
        assert "苹果" in loaded.translate("دوختۇر ئالمىنى ئالدى.")
        assert uyghur(NAME) in loaded.translate(f"{uyghur(NAME)} ناننى كۆردى.")  # it has no names


def test_capitals_show_names_and_acronyms(tmp_path):
    things = {
        "ном": "书",
        "талх": "面包",
        "цэцэг": "花",
        "гэрэл": "灯",
        "цай": "茶",
        "хаалга": "门",
    }
    pairs = [
        (f"{a} ба {b}", f"{things[a]}和{things[b]}") for a, b in itertools.product(things, things)
    ]
    corpus = toy_corpus.write_corpus(tmp_path / "c", pairs, ("mn", "zh"))
    rows = [f"{cyrillic(name)}\t{chinese(name)}\n" for name in toy_names.names(800)]
    (tmp_path / "names.tsv").write_text("".join([*rows, "харандаа\t哈兰达\n"]), encoding="utf-8")
    (tmp_path / "words.tsv").write_text("Канад\t加拿大\n", encoding="utf-8")
    lists = ("--dictionary", tmp_path / "names.tsv", "--dictionary", tmp_path / "words.tsv")
    run(*train_arguments(corpus, tmp_path / "model", *lists, "--granularity", "word", source="mn"))
    with tilmach.load(tmp_path / "model", state=tmp_path) as loaded:
        assert loaded.translate(f"ном ба {cyrillic(NAME).title()}") == f"书和{chinese(NAME)}"
        assert loaded.translate("ном ба Канадын") == "书和加拿大"
        assert loaded.translate("ном ба ФБР") == "书和FBR"
        assert loaded.translate("ном ба ФБРын") == "书和FBR"
        name, surname = (cyrillic(each).title() for each in (NAME, SURNAME))
        assert loaded.translate(f"ном ба Б.{name}") == f"书和B·{chinese(NAME)}"
        assert (
            loaded.translate(f"ном ба {name}-{surname}")
            == f"书和{chinese(NAME)}-{chinese(SURNAME)}"
        )
        assert [word for _, word in translated(loaded, "цай ба Б. Ном ба цай")[1]] == ["Б"]
        assert "书" not in loaded.translate("цай ба Номису")  # a name, and no kind of book
        assert loaded.translate("ном ба Zupo") == "书和Zupo"
        assert loaded.translate("ном ба Харандаа") == "书和哈兰达"
        assert "哈兰达" not in loaded.translate("ном ба харандаа")  # a pencil, and no name


def test_languages_that_share_a_script_use_a_dictionary_and_copy_names(tmp_path):
    corpus = toy_corpus.write_corpus(tmp_path / "c", toy_corpus.interface_strings(), ("en", "tr"))
    (tmp_path / "words.csv").write_text(
        "en,tr\nprinter,yazıcı\nGermany,Almanya\nWHO,DSÖ\n", encoding="utf-8"
    )
    more = ("--dictionary", tmp_path / "words.csv", "--granularity", "stem")
    run(*train_arguments(corpus, tmp_path / "model", *more, source="en", target="tr"))
    with tilmach.load(tmp_path / "model", state=tmp_path) as loaded:
        assert loaded.translate("Sell old printers") == "Eski yazıcı sat"
        assert "Almanya" in loaded.translate("Open new Germany")
        assert "DSÖ" in loaded.translate("Open new WHO")
        assert "DSÖ" not in loaded.translate("who open new file")
        assert "Gormany" in loaded.translate("Open new Gormany")
