"""The memory, through the whole pipeline."""

import asyncio
import re

import pytest

from support.toy_corpus import TEST, TRAIN
from tilmach.embedded import embedded_backends
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.memory import index_pairs
from tilmach_common.text.languages import get_language
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_gateway.memory.training_memory import Memory
from tilmach_gateway.translate.translator import PairTranslator

SENTENCE, NEW = "دوست ناننى كۆردى.", "ئوقۇغۇچى گۈلنى ئالدى."


@pytest.fixture(scope="module")
def translator(fixed_model):
    """With a memory that the model could not have produced."""
    pairs = [
        (SENTENCE, "少见"),
        *[(SENTENCE, "友人瞧见面包了！")] * 2,
        (SENTENCE.replace(" ", "  "), "最后"),
        ("<b>{Name}</b> نان", "馕：<b>{Name}</b>"),
    ]
    memory = Memory(index_pairs(pairs, get_language("ug")))
    pair = PairTranslator(Manifest.load(fixed_model), embedded_backends(fixed_model), memory=memory)

    def call(text, target="zh", **options):
        return asyncio.run(pair.translate([text], target, TranslateOptions(**options), 60))[0]

    return call


def test_a_known_sentence_gets_its_most_frequent_translation_and_is_marked(translator):
    reply = translator(SENTENCE.replace("نان", "نـان"), alternatives=2, include_systems=True)
    assert (reply.text, reply.approved, reply.alternatives) == ("友人瞧见面包了！", True, [])
    assert reply.systems["morpheme"] == "朋友看见面包。"
    assert translator(SENTENCE, "zh-Hant").text == "友人瞧見面包了！"
    for options in ({"ignore_memory": True}, {"system": "morpheme"}):
        plain = translator(SENTENCE, **options)
        assert (plain.text, plain.approved, plain.matches) == ("朋友看见面包。", False, [])


def test_a_known_sentence_is_found_inside_a_paragraph(translator):
    text = f"{NEW} {SENTENCE} {NEW}\n\n{SENTENCE}"
    reply = translator(text)
    assert reply.text == "学生购买花。友人瞧见面包了！学生购买花。\n\n友人瞧见面包了！"
    assert not reply.approved
    assert [text[match.start : match.end] for match in reply.matches] == [SENTENCE] * 2


def test_tags_and_placeholders_in_approved_translations(translator):
    tagged = translator(SENTENCE.replace("ناننى", "<i>ناننى</i>")).text
    assert re.fullmatch("友人瞧(见<i>|<i>见)面包(</i>了！|了</i>！)", tagged)
    assert translator("<b>{Name}</b> نان").text == "馕：<b>{Name}</b>"
    assert translator("{Name} نان").text == "馕：{Name}"
    assert not translator("{name} نان").approved


def test_near_matches_are_offered_and_not_used(translator):
    reply = translator("دوست ناننى ئالدى.", include_near_matches=True)
    assert reply.text == "朋友购买面包。"
    # 15 of each key's 18 characters are shared.
    assert [(match.source, match.percent) for match in reply.matches] == [(SENTENCE, 83)]
    assert not translator(NEW, include_near_matches=True).matches


def test_training_keeps_every_pair_held_out_ones_too(embedded):
    replies = embedded.translate_batch([source for source, _ in [*TRAIN, TEST[0]]])
    assert [each.approved for each in replies] == [True] * len(TRAIN) + [False]
