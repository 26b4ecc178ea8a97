"""Training from translators' own formats."""

import openpyxl
import pytest

from support.toy_corpus import TRAIN, write_corpus
from tilmach_common.errors import InvalidInputError
from tilmach_formats.corpus import read_corpus
from tilmach_training.steps.inputs import read_inputs

PAIRS = [("сайн уу", "你好"), ("ном", "书")]
FILES = {
    "a.TMX": """<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>
      <tu><tuv xml:lang="ZH-cn"><seg>你<hi>好</hi></seg></tuv><tuv xml:lang="en"><seg>hi</seg></tuv>
        <tuv xml:lang="mn-MN"><seg><bpt i="1">{\\b </bpt>сайн<ept i="1">}</ept>
          уу<ph>&lt;img&gt;</ph></seg></tuv></tu>
      <tu><tuv lang="mn"><seg>ганц</seg></tuv></tu>
      <tu><tuv lang="mn"><seg>ном</seg></tuv><tuv lang="zh"><seg>书</seg></tuv></tu>
      </body></tmx>""",
    "a.xlf": """<xliff version="1.2"><file source-language="zh-CN" target-language="mn"><body>
      <trans-unit><source><g id="1">你</g>好</source><target>сайн<x id="2"/>уу</target></trans-unit>
      <trans-unit><source>不</source>
        <target state="needs-review-translation">муу</target></trans-unit>
      <trans-unit><source>书</source><target>ном</target>
        <alt-trans><source>本</source><target>дэвтэр</target></alt-trans></trans-unit>
      </body></file></xliff>""",
    "a.xliff": """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"
      version="2.0" srcLang="mn" trgLang="zh">
      <file><unit><segment><source><pc id="1">сайн</pc> уу</source><target>你好</target></segment>
      <segment><source>ном</source><target>书</target></segment></unit></file></xliff>""",
    "a.po": 'msgid "сайн уу\\n"\nmsgstr "你好\\n"\n\n#, fuzzy\nmsgid "муу"\nmsgstr "不"\n\n'
    'msgid "ганц"\nmsgstr ""\n\nmsgid "ном"\nmsgstr "书"\n',
}


def read(path, source="mn"):
    return [
        (" ".join(pair.source.split()), pair.target.strip())
        for pair in read_corpus(path, source, "zh").pairs
    ]


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_its_finished_pairs_without_codes(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], encoding="utf-8-sig", newline="\r\n")
    assert read(tmp_path / name) == PAIRS


def test_tmx_in_utf16_and_in_other_languages(tmp_path):
    (tmp_path / "a.tmx").write_text(FILES["a.TMX"], encoding="utf-16")
    assert read(tmp_path / "a.tmx") == PAIRS
    with pytest.raises(InvalidInputError, match="no unit has both ug and zh; it has en, mn, zh"):
        read(tmp_path / "a.tmx", "ug")


@pytest.mark.parametrize(
    "rows",
    [
        [["Terms"], [], ["No.", "中文", "Mongolian"], *([1, b, a] for a, b in PAIRS)],
        [[None, "Terms"], [], *([None, *pair] for pair in PAIRS)],
    ],
)
def test_a_workbook_with_or_without_a_header(tmp_path, rows):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == PAIRS


def test_tags_written_as_text_do_not_become_words_and_corpora_add_up(tmp_path):
    tagged = [
        (f'<a href="x">{source}</a>', f"<b>{target}</b><br/>") for source, target in TRAIN[:30]
    ]
    halves = [write_corpus(tmp_path / "a", tagged[:15]), write_corpus(tmp_path / "b", tagged[15:])]
    got, clean = (
        read_inputs("ug", "zh", corpora, None, None, None).train
        for corpora in (halves, [write_corpus(tmp_path / "c", TRAIN[:30])])
    )
    assert [(p.key, p.target_words) for p in got] == [(p.key, p.target_words) for p in clean]
