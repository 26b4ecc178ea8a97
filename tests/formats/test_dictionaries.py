"""Dictionaries as tables, term bases and StarDict files."""

import gzip
import struct
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilmach_common.errors import InvalidInputError
from tilmach_formats.dictionary import read_dictionaries

BOOK, WATER = "كىتاب", "سۇ"
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def pairs(path, source="ug", target="zh", encoding=""):
    (corpus,) = read_dictionaries([path], source, target, encoding)
    return [(pair.source, pair.target) for pair in corpus.pairs]


def write_stardict(folder, articles, types="m", *, bits=32, packed=False, synonyms=()):
    """The articles are stored in the reverse of the index's order, as the format allows."""
    data, index = b"", b""
    for word, article in reversed(articles):
        body = article if isinstance(article, bytes) else article.encode()
        place = struct.pack(">QI" if bits == 64 else ">II", len(data), len(body))
        index = word.encode() + b"\0" + place + index
        data += body
    folder.mkdir(exist_ok=True)
    if packed:
        (folder / "a.b.idx.gz").write_bytes(gzip.compress(index, mtime=0))
        (folder / "a.b.dict.dz").write_bytes(gzip.compress(data, mtime=0))
    else:
        (folder / "a.b.idx").write_bytes(index)
        (folder / "a.b.dict").write_bytes(data)
    header = f"StarDict's dict ifo file\nversion=3.0.0\nwordcount={len(articles)}\n"
    header += f"idxfilesize={len(index)}\nidxoffsetbits={bits}\n"
    if types:
        header += f"sametypesequence={types}\n"
    if synonyms:
        header += f"synwordcount={len(synonyms)}\n"
        records = (word.encode() + b"\0" + struct.pack(">I", entry) for word, entry in synonyms)
        (folder / "a.b.syn").write_bytes(b"".join(records))
    return write(folder / "a.b.ifo", header)


@pytest.mark.parametrize(
    "cell",
    [
        "书; 本子",
        "书；本子。",
        "书，本子",
        "书、本子",
        "书 / 本子",
        "书/本子",
        "书；本子/纸做的/",
        "书 本子",
        "书\u3000本子",
        "书 shū 本子 běnzi",
        "书shu1；本子 ben3 zi5",
        "1. 书 2. 本子",
        "1.书2.本子",
        "1、书 2、本子",
        "1) 书 2) 本子",
        "(1)书(2)本子",
        "①书②本子",
        "n. 书 vt.&vi. 本子",
        "n.1.书；2.本子",
        "[名]书[动]本子",
        "<名> 书；【旧】本子",
        "书（纸的，装订的（旧））；本(儿)子",
        "/kitab/ 书；本子（未完",
        "书\\n本子",
        "书<br>本子&nbsp;",
        "**1. 书 2. 本子**",
        "书；书；在…上；~架；123；book；本子",
        f"书；{BOOK} 读书；本子",
        "书；一种用纸装订而成的，可以用来阅读的东西，通常有封面；本子",
    ],
)
def test_a_cell_is_split_into_senses(tmp_path, cell):
    path = write(tmp_path / "d.tsv", f"{BOOK}\t{cell}\n{WATER}\t水\n")
    assert pairs(path) == [(BOOK, "书"), (BOOK, "本子"), (WATER, "水")]


@pytest.mark.parametrize(
    ("target", "sense"),
    [
        *(("zh", s) for s in ("谢尔盖·布林", "1,500米", "公里/小时", "T恤", "DNA", "2.5倍")),
        *(("en", s) for s in ("km/h", "U.S.", "a.m.", "etc.", "Roe v. Wade", "1,500 m", "I. Kant")),
        *(("zh", s) for s in ("维生素B2", "奥迪 A3", "播放器 mp3", "卡拉OK", "见面", "见")),
        *(("en", s) for s in ("and/or", "TCP/IP", "miles/hour", "a lot", "to and fro", "the")),
        *(("en", s) for s in ("The Hague", "to the left", "something")),
        *(("zh", s) for s in ("毫克/分升", "磅/平方英寸", "主要 的")),
        ("de", "am 3. Oktober"),
    ],
)
def test_marks_inside_a_sense_stay(tmp_path, target, sense):
    word = f"{BOOK} 1500 2.5 ٣"
    path = write(tmp_path / "d.tsv", f"{word}\t{sense}\n{WATER}\t{'水' if target == 'zh' else 'w'}")
    assert pairs(path, target=target)[0] == (word, sense)


def test_unusable_entries_are_counted(tmp_path):
    rows = ["a, b\t甲；乙", "a\t甲", "c\t", "d\t" + "长" * 17, "e f g h i j k\t丙", "12\t丁"]
    rows += ["f\t在…上", "g\t戊\t己", "h\t" + "长" * 16, "i," * 200 + "\t" + "庚；" * 200]
    (corpus,) = read_dictionaries([write(tmp_path / "d.txt", "\n".join(rows))], "ug", "zh")
    assert [pair[:3] for pair in corpus.pairs] == [
        *((1, word, sense) for word in "ab" for sense in "甲乙"),
        (9, "h", "长" * 16),
    ]
    assert corpus.left_out == {
        "repeated": 1,
        "with an empty side": 1,
        "too long": 2,
        "with no letter": 1,
        "with a gap": 1,
        "with too many columns": 1,
        "with too many senses": 1,
    }


@pytest.mark.parametrize(
    "text",
    [
        f"{BOOK},书;本子",
        f"{BOOK};书,本子",
        f"n. 书；本子\t{BOOK}",
        f"zh,note,ug\n书；本子,x,{BOOK}",
        f"单词,释义\n{BOOK},书；本子",
        f"{BOOK}\tn.\t书；本子",
    ],
)
def test_layouts(tmp_path, text):
    assert pairs(write(tmp_path / "d.csv", text)) == [(BOOK, "书"), (BOOK, "本子")]


def test_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append([BOOK, "1. 书\n2. 本子"])
    workbook.save(tmp_path / "d.xlsx")
    assert pairs(tmp_path / "d.xlsx") == [(BOOK, "书"), (BOOK, "本子")]


def test_a_term_base_gives_every_translation_with_the_preferred_first(tmp_path):
    def term(text, status=""):
        return f'<tig><term>{text}</term><termNote type="status">{status}</termNote></tig>'

    targets = term("冊", "admitted") + term("書籍（紙）") + term("簿", "deprecated")
    path = write(
        tmp_path / "d.tbx",
        f'<martif><termEntry><langSet xml:lang="ug">{term(BOOK)}</langSet><langSet '
        f'xml:lang="zh-TW">{targets}{term("書", "preferred")}</langSet></termEntry></martif>',
    )
    assert pairs(path) == [(BOOK, "書"), (BOOK, "書籍"), (BOOK, "冊")]


def test_a_folder_gives_each_dictionary_once_and_counts_the_other_files(tmp_path):
    names = write(tmp_path / "names" / "ru-zh.tsv", "иван\t伊万\n")
    header = write_stardict(tmp_path / "star", [(BOOK, "书")])
    write(tmp_path / "english.tsv", f"{BOOK}\tbook\n")
    write(tmp_path / "README.txt", "这是词典，请勿转载\n")
    again = [tmp_path, names, tmp_path / "star" / ".." / "star" / "a.b.idx"]
    *found, rest = read_dictionaries([tmp_path, *again], "ug", "zh")
    assert [corpus.name for corpus in found] == [str(names), str(header)]
    assert rest.passed_over == {"in other scripts": 1, "of other kinds": 1}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.tsv", None, "no such file"),
        ("d.tsv", "", "it is empty"),
        ("d.tsv", f"{BOOK}\t在…上", "1 with a gap"),
        ("d.tsv", f"{BOOK}\tbook", "in LATIN script"),
        ("d.pdf", "text", "must be a table"),
        ("d.ifo", "text", "not the header"),
        ("d.idx", "text", r"cannot read .*d\.ifo"),
    ],
)
def test_errors(tmp_path, name, text, message):
    if text is not None:
        write(tmp_path / name, text)
    with pytest.raises(InvalidInputError, match=message):
        pairs(tmp_path / name)


def test_a_folder_with_no_dictionary_says_why(tmp_path):
    with pytest.raises(InvalidInputError, match="it has no files"):
        pairs(tmp_path)
    write(tmp_path / "english.tsv", f"{BOOK}\tbook\n")
    with pytest.raises(InvalidInputError, match=r"found no ug-zh dictionary .* 1 in other scripts"):
        pairs(tmp_path)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("packed", [False, True])
def test_stardict_is_read_from_any_of_its_files(tmp_path, bits, packed):
    articles = [(BOOK, "书"), (WATER, "水")]
    write_stardict(tmp_path, articles, bits=bits, packed=packed, synonyms=[("سۈيى", 1)])
    for path in (tmp_path, *tmp_path.iterdir()):
        assert pairs(path) == [*articles, ("سۈيى", "水")]


@pytest.mark.parametrize(
    ("types", "article"),
    [
        ("m", f"{BOOK} [kitab]\nn.\n1. 书：{BOOK} ئوقۇماق 读书\n2. 本子\n~ خانا 书店"),
        ("m", f"{BOOK}\nkitab\n①书\nبۇ {BOOK}.\n这是书。\n②本子\n参见：杂志"),
        ("m", f"{BOOK}: 书，本子"),
        ("tym", "音\0标\0书；本子"),
        ("Wm", b"\0\0\0\2\0\xff" + "书；本子".encode()),
        ("mP", "书；本子\0".encode() + b"\xff\0"),
        ("", "t音\0m书\0".encode() + b"P\0\0\0\1\xff" + "g<b>本</b>子\0r图\0".encode()),
        ("l", "书；本子".encode("gbk")),
        ("h", '<style>宋{}</style><ol><li>&#20070;<p class="ex"><p>例</p>句</p><li>本子<img>'),
        (
            "x",
            f"<k>{BOOK}</k><tr>音</tr><abr>名</abr><dtrn>书</dtrn><ex>读书</ex><dtrn>本子</dtrn>",
        ),
    ],
)
def test_only_the_senses_of_an_article_are_taken(tmp_path, types, article):
    path = write_stardict(tmp_path, [(BOOK, article)], types)
    assert pairs(path, encoding="gbk") == [(BOOK, "书"), (BOOK, "本子")]


@pytest.mark.parametrize(
    ("source", "target", "word", "article", "expected"),
    [
        ("en", "zh", "tee", "*[ti:]\nn. T恤, 球座\nI wear a tee 我穿着", ["T恤", "球座"]),
        ("en", "de", "book", "book /bʊk/\nBuch, Heft\nread a book - lesen", ["Buch", "Heft"]),
        ("zh", "en", "书", "书 [shū]\nbook; letter\n读书 to read", ["book", "letter"]),
    ],
)
def test_articles_in_other_languages(tmp_path, source, target, word, article, expected):
    path = write_stardict(tmp_path, [(word, article)])
    assert pairs(path, source, target) == [(word, sense) for sense in expected]


def test_a_stardict_of_the_other_direction_is_turned_round(tmp_path):
    path = write_stardict(tmp_path, [("书", f"书\n{BOOK}، دەپتەر")])
    assert pairs(path) == [(BOOK, "书"), ("دەپتەر", "书")]


@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_stardict_file_is_named(tmp_path, packed):
    articles = [(BOOK, "书"), (WATER, "水")]
    header = write_stardict(tmp_path, articles, packed=packed, synonyms=[("a", 0)])
    for path in set(tmp_path.iterdir()) - {header}:
        data = path.read_bytes()
        for length in range(len(data)):
            path.write_bytes(data[:length])
            with pytest.raises(InvalidInputError, match=f"{path.name} is damaged"):
                pairs(header)
        path.write_bytes(data)


@pytest.mark.parametrize("place", [(2**64 - 1, 3), (0, 2**32 - 1)])
def test_huge_numbers_in_an_index_are_refused(tmp_path, place):
    header = write_stardict(tmp_path, [(BOOK, "书")], bits=64)
    (tmp_path / "a.b.idx").write_bytes(b"a\0" + struct.pack(">QI", *place))
    with pytest.raises(InvalidInputError, match="damaged"):
        pairs(header)


@SEEDED
@given(st.integers(0, 3), st.integers(0, 200), st.binary(max_size=4), st.booleans())
def test_damage_gives_pairs_or_a_clear_error(tmp_path_factory, file, place, damage, packed):
    folder = tmp_path_factory.mktemp("damaged")
    articles = [(BOOK, "h<b>书</b>\0W\0\0\0\1a"), (WATER, "m水\0")]
    header = write_stardict(folder, articles, "", packed=packed, synonyms=[("a", 1)])
    path = sorted(folder.iterdir())[file]
    data = path.read_bytes()
    start = place % len(data)
    path.write_bytes(data[:start] + damage + data[start + 1 :])
    try:
        outcome = bool(pairs(header))
    except InvalidInputError as error:
        outcome = str(folder / "a.b.") in str(error)
    assert outcome


@SEEDED
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "n. ", "[名]", "<动>", "①", "(2)"]),
            st.text("书本子水名动", min_size=1, max_size=5),
            st.sampled_from(["", "（旧，俗）", " (a; b)"]),
            st.sampled_from(["; ", "；", "，", "、", " / "]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_senses_come_back_from_any_decoration(tmp_path_factory, parts):
    cell = "".join(map("".join, parts))
    path = write(Path(tmp_path_factory.mktemp("senses"), "d.tsv"), f"{BOOK}\t{cell}\n")
    assert pairs(path) == list(dict.fromkeys((BOOK, sense) for _, sense, _, _ in parts))


@pytest.mark.parametrize(
    ("language", "cell", "headwords", "senses"),
    [
        ("en", "to repair", ["repair", "to repair"], ["repair"]),
        ("en", "the dog", ["dog", "the dog"], ["dog"]),
        ("en", "an ant", ["ant", "an ant"], ["ant"]),
        ("en", "wash sth.", ["wash"], ["wash"]),
        ("en", "to give sb sth", ["give"], ["give"]),
        ("en", "miss somebody/sth", ["miss"], ["miss"]),
        ("en", "a lot", ["a lot"], ["a lot"]),
        ("en", "make a copy/call", ["make a copy"], ["make a copy"]),
        ("de", "der Hund", ["Hund", "der Hund"], ["Hund"]),
        ("de", "jdm. etw. geben", ["geben"], ["geben"]),
        ("de", "laufen/rennen", ["laufen", "rennen"], ["laufen", "rennen"]),
        ("fr", "a priori", ["a priori"], ["a priori"]),
    ],
)
def test_the_forms_of_either_side(tmp_path, language, cell, headwords, senses):
    path = write(tmp_path / "d.tsv", f"{language}\tzh\n{cell}\t甲\n")
    assert pairs(path, language, "zh") == [(word, "甲") for word in headwords]
    assert pairs(path, "zh", language) == [("甲", sense) for sense in senses]


@pytest.mark.parametrize("as_article", [False, True])
@pytest.mark.parametrize("before", ["", "本子；", "本子，", "本子 "])
@pytest.mark.parametrize(
    "reference", ["见 kirpik", f"见{WATER}", "参见 x, y", "see x", "→ x", "= 水"]
)
def test_a_cross_reference_is_counted(tmp_path, reference, before, as_article):
    entries = [(BOOK, before + reference), *((WATER + end, "河水，湖水，海水") for end in "ابت")]
    if as_article:
        path = write_stardict(tmp_path, entries)
    else:
        path = write(tmp_path / "d.tsv", "\n".join(map("\t".join, entries)))
    (corpus,) = read_dictionaries([path], "ug", "zh")
    assert [p.target for p in corpus.pairs if p.source == BOOK] == (["本子"] if before else [])
    assert corpus.left_out == {"with a cross-reference": 1}


def test_see_is_also_a_sense(tmp_path):
    senses = [("看", "see"), ("送", "see off"), ("看病", "see a doctor")]
    entries = [*senses, ("瞧", "see 看")]
    assert pairs(write_stardict(tmp_path, entries), "zh", "en") == senses
    path = write(tmp_path / "d.tsv", "\n".join(map("\t".join, entries)))
    assert pairs(path, "zh", "en") == senses
    path = write(tmp_path / "d.tsv", "Hund\tdog\nKöter\tsee Hund\n")
    assert pairs(path, "de", "en") == [("Hund", "dog")]


def test_a_part_of_speech_on_its_own_line_is_a_label_beside_other_senses(tmp_path):
    label = "<font color=red>名词</font><br>"
    articles = [("sea", f"{label}<ol><li>海洋<li>海</ol>及物动词"), ("noun", f"{label}名词")]
    path = write_stardict(tmp_path, articles, "h")
    assert pairs(path, "en") == [("sea", "海洋"), ("sea", "海"), ("noun", "名词")]


def test_a_sense_may_not_add_a_number(tmp_path):
    path = write(tmp_path / "d.tsv", "grand\t1,000美元；宏伟\n1000 m\t1,000米；100米\n")
    (corpus,) = read_dictionaries([path], "en", "zh")
    assert [pair.target for pair in corpus.pairs] == ["宏伟", "1,000米"]
    assert corpus.left_out == {"with a number": 2}


def test_the_summary_of_a_folder_names_a_few_files(tmp_path):
    write(tmp_path / "good.tsv", f"{BOOK}\t书\n")
    write(tmp_path / "inner" / "gaps.tsv", f"{BOOK}\t在…上\n")
    for name in "abcde":
        write(tmp_path / f"{name}.xlsx", "no workbook")
    assert read_dictionaries([tmp_path], "ug", "zh")[-1].summary == (
        f"{tmp_path}: files passed over: 5 unreadable (a.xlsx, b.xlsx, c.xlsx, …), "
        "1 with no usable entry (gaps.tsv)"
    )
