"""The columns of tables, and glossaries."""

import pytest

from support.bilingual import learnt, saved, sides
from tilmach_common.errors import InvalidInputError
from tilmach_formats.glossary import read_glossary

PAIRS = [("ном", "书"), ("ус", "水")]


def table(header, row):
    rows = (row.format(n=n, mn=mn, zh=zh) for n, (mn, zh) in enumerate(PAIRS, 1))
    return "\n".join((header, *rows))


def terms(folder, name, text, target="zh"):
    found = read_glossary(saved(folder, {name: text}) / name, "mn", target)
    return [(term.source, term.target) for term in found]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Source,Mongolian,Chinese", "shop,{mn},{zh}"),
        ("Source,Text,Chinese", "shop,{mn},{zh}"),
        ("序号,蒙古文,中文", "{n},{mn},{zh}"),
        ("汉语译文;蒙文术语;备注", "{zh};{mn};无"),
        ("Source (zh-CN),Target (mn-MN)", "{zh},{mn}"),
        ("Chinese (Traditional),Chinese (Simplified),Монгол хэл", "書,{zh},{mn}"),
        ("mn-Mong\tmn-Cyrl\tzh_text\tChinese definition", "ᠨᠣᠮ\t{mn}\t{zh}\t东西"),
        ("Source term,Target term", "{mn},{zh}"),
        ("№,Үг,Утга", "{n},{mn},{zh}"),
        ("", "{mn},{zh},"),
        ("", ",{mn},,{zh},,"),
        ("", "shop\t{zh}\t{mn}"),
        ("sep=;", "{mn};{zh}"),
    ],
)
def test_the_right_columns_are_found(tmp_path, header, row):
    assert sides(learnt(tmp_path, "a.csv", table(header, row), "mn", "zh")) == PAIRS


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("mn,Chinese,中文", "{mn},{zh},{zh}", "columns 2 and 3 could both be the zh text"),
        ("Russian,Chinese", "{mn},{zh}", "its header names ru, zh, not mn and zh"),
        ("", "{mn},{zh},备注", "has 3 columns of text, not 2. Add a header"),
        ("", "{mn} = {zh}", "has 1 column of text, not 2. Separate"),
        ("", "{n},{zh}", "has 1 column of text"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, header, row, message):
    with pytest.raises(InvalidInputError, match=message):
        learnt(tmp_path, "a.csv", table(header, row), "mn", "zh")


@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "utf-16"), ("a.tsv", "gb18030")])
def test_excels_encodings(tmp_path, name, encoding):
    data = table("蒙古语\t中文", "{mn}\t{zh}").encode(encoding)
    assert sides(learnt(tmp_path, name, data, "mn", "zh")) == PAIRS


def test_a_glossary_keeps_its_translations_and_counts_unfinished_rows(tmp_path, caplog):
    text = "ном,書 Ａ,\nгэр,,\nус,水,\n"
    assert terms(tmp_path, "a.csv", text) == [("ном", "書 Ａ"), ("ус", "水")]
    assert "1 with an empty side" in caplog.text


VERSION_2 = (
    "<martif>{}</martif>",
    "<termEntry>{}</termEntry>",
    '<langSet xml:lang="{}">{}</langSet>',
    '<ntig><termGrp><term>{}</term><termNote type="administrativeStatus">{}</termNote></termGrp>'
    "</ntig>",
)
VERSION_3 = (
    '<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="urn:min">{}</tbx>',
    "<conceptEntry>{}</conceptEntry>",
    '<langSec xml:lang="{}">{}</langSec>',
    "<termSec><term>{}</term><min:administrativeStatus>{}</min:administrativeStatus></termSec>",
)
STATUSES = {
    "!": "preferredTerm-admn-sts",
    "?": "admittedTerm-admn-sts",
    "-": "deprecatedTerm-admn-sts",
}


def term_base(version, *concepts):
    """A concept gives each language's terms, which may end in the sign of a status."""
    root, entry, section, term = version

    def written(words):
        return "".join(term.format(w.rstrip("!?-"), STATUSES.get(w[-1], "")) for w in words.split())

    sections = ("".join(section.format(tag, written(w)) for tag, w in c.items()) for c in concepts)
    return root.format("".join(map(entry.format, sections)))


@pytest.mark.parametrize("version", [VERSION_2, VERSION_3])
def test_a_term_base_gives_every_usable_term_its_preferred_translation(tmp_path, caplog, version):
    text = term_base(
        version,
        {"mn-MN": "ном дэвтэр? бичиг-", "zh-CN": "本子- 书籍? 图书!", "en": "book"},
        {"mn": "дэвтэр", "zh": "笔记本"},
        {"mn": "сар", "zh": "月亮"},
        {"mn": "сар", "zh": "月份"},
        {"mn": "ус уснууд", "zh": "水"},
        {"mn": "гэр", "zh": "房-"},
    )
    expected = {"ном": "图书", "дэвтэр": "笔记本", "ус": "水", "уснууд": "水"}
    assert dict(terms(tmp_path, "a.tbx", text)) == expected
    assert "3 deprecated or forbidden, 1 not translated, 1 with several meanings" in caplog.text


def test_a_term_base_gives_the_kind_of_chinese_that_is_asked_for_or_else_the_other(tmp_path):
    both = term_base(VERSION_2, {"mn": "ном", "zh-CN": "图书", "zh-TW": "書籍"})
    assert terms(tmp_path, "a.tbx", both, "zh-Hant") == [("ном", "書籍")]
    one = term_base(VERSION_2, {"mn": "ном", "zh-CN": "图书"})
    assert terms(tmp_path, "a.tbx", one, "zh-Hant") == [("ном", "图书")]
    with pytest.raises(InvalidInputError, match="no unit has both mn and tr; it has mn, zh"):
        terms(tmp_path, "a.tbx", one, "tr")


def test_terms_that_differ_only_in_case_are_two_entries(tmp_path):
    expected = [("Эрдэнэ", "额尔德尼"), ("эрдэнэ", "珍宝")]
    assert terms(tmp_path, "a.csv", "\n".join(map(",".join, expected))) == expected
    concepts = ({"mn": source, "zh": target} for source, target in expected)
    assert terms(tmp_path, "a.tbx", term_base(VERSION_2, *concepts)) == expected
    with pytest.raises(InvalidInputError, match="line 1 translates the same term otherwise"):
        terms(tmp_path, "b.csv", "ном,书\nном,图书")
