"""Glossaries, through the whole pipeline."""

import asyncio
import itertools

import pytest

import tilmach
from support.processes import run
from support.toy_corpus import OBJECTS, PLACES, SUBJECTS, VERBS
from tilmach.embedded import embedded_backends
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_formats.glossary import read_glossary
from tilmach_gateway.glossary.watcher import GlossaryFile
from tilmach_gateway.translate.translator import PairTranslator

NEW = "ئوقۇغۇچى گۈلنى ئالدى."


def test_a_term_survives_every_system_and_the_vote_in_every_inflected_use(neural_model):
    glossary = {stem: f"甲{number}号 X-{number}" for number, stem in enumerate(OBJECTS)}
    glossary |= dict(zip(PLACES, ("巴扎", "大都会", "铺子"), strict=True))
    uses = list(itertools.product(OBJECTS, ["نى", "لارنى"], PLACES, VERBS))
    texts = [
        f"{subject} {place}دا {thing}{ending} {verb}دى."
        for subject, (thing, ending, place, verb) in zip(itertools.cycle(SUBJECTS), uses)
    ]
    with tilmach.load(neural_model) as translator:
        options = {"glossary": glossary, "ignore_memory": True, "include_systems": True}
        replies = translator.translate_batch(texts, **options)
    for (thing, _, place, _), reply in zip(uses, replies, strict=True):
        assert len(reply.systems) == 5
        for text in (reply.text, *reply.systems.values()):
            assert (text.count(glossary[thing]), text.count(glossary[place])) == (1, 1)


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("دوست بازار ناننى كۆردى", ["集市馕"], ["巴扎", "馕饼"]),
        ("دوست نان نان كۆردى", ["馕饼馕饼"], []),
        ("دوست بازار. نان كۆردى", ["巴扎", "馕饼"], ["集市馕"]),
        ("دوست Windows 10 كۆردى", ["视窗十"], ["10"]),
        ("دوست كىتابنى كۆردى", ["书"], ["丛书"]),
        ("دوست بالىنى كۆردى", ["娃娃"], []),
    ],
)
def test_the_longest_term_wins_and_only_whole_terms_match(embedded, text, wanted, unwanted):
    glossary = {"نان": "馕饼", "بازار": "巴扎", "بازار نان": "集市馕", "windows 10": "视窗十"}
    glossary |= {"كىتابلار": "丛书", "بالا": "娃娃"}
    [reply] = embedded.translate_batch([text], glossary=glossary)
    assert [term for term in wanted + unwanted if term in reply.text] == wanted


def test_a_bad_term_is_refused(embedded):
    with pytest.raises(InvalidInputError, match="one line of text"):
        embedded.translate_batch([NEW], glossary={"نان": " "})


def test_the_operators_file_is_followed_and_a_request_wins_over_it(model, tmp_path):
    path = tmp_path / "terms.csv"
    path.touch()
    file = GlossaryFile(path, lambda: read_glossary(path, "ug", "zh"))
    pair = PairTranslator(Manifest.load(model), embedded_backends(model), glossary=file)

    def translate(content, **options):
        path.write_text(content, encoding="utf-8-sig")
        return asyncio.run(pair.translate([NEW], "zh", TranslateOptions(**options), 60))[0].text

    assert "鲜卉" in translate("گۈل,鲜卉\n")
    assert "玫瑰" in translate("Terms\n\nChinese;Uyghur;note\n玫瑰;گۈل;\n")
    assert "玫瑰" in translate("گۈل,甲\nگۈل,乙\n")  # a mistake leaves the last good one
    assert "牡丹" in translate("گۈل,鲜卉\n", glossary=[{"source": "گۈل", "target": "牡丹"}])


def test_the_command_line_reads_a_glossary_and_names_a_bad_line(gateway, tmp_path):
    path = tmp_path / "terms.tsv"
    command = ("translate", "--server", gateway["grpc"], "--glossary", path, "--target", "zh-TW")
    path.write_text("گۈل\t红玫瑰\n", encoding="utf-8")
    assert "紅玫瑰" in run(*command, stdin=NEW)[0]
    path.write_text("گۈل\t玫瑰\nگۈل\t牡丹\n", encoding="utf-8")
    assert "terms.tsv, line 2:" in run(*command, stdin=NEW, status=1)[1]
    path.write_text("گۈل\nنان\n", encoding="utf-8")
    assert "terms.tsv has 1 column" in run(*command, stdin=NEW, status=1)[1]
