"""What programs read in a file must come back as it was. The texts are model-written."""

import io

import openpyxl
import pytest

from support.marked_files import saved, translate_file
from support.rewriting import opened, rewritten
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.translator_pb2 import WARNING_KIND_UNKNOWN_WORD, Translation, Warning
from tilmach_formats.corpus import read_corpus
from tilmach_formats.document import review_notes
from tilmach_formats.values import is_text


def assert_only_marks_change(name, page):
    """Each § is text to translate, and every other "word" must stay."""
    output = rewritten(name, page.replace("§", "word"), lambda text: text.replace("word", "söz"))
    assert output.decode() == page.replace("§", "söz")


@pytest.mark.parametrize(
    "page",
    [
        "<p><% if word > 1 && b %>§<% else %>§ <%= word '<b>' %><% end %></p>",
        "<p><?php if ($a->word): ?>§ <?= $word ?><?php endif; ?></p>",
        '<p <?php if ($a->word): ?>class="word"<?php endif ?>>§</p>',
        "<p>{% if word<b %}§{% endif %} {{ word > 1 }}</p>",
        "<p title='<?= $word ?>'>§</p><img alt=\"{% trans 'word' %}\">",
        "<code>{{</code> § <code>}}</code>",
    ],
)
def test_a_templates_code_is_neither_escaped_nor_translated_in_html(page):
    assert_only_marks_change("a.html", page)


def test_the_page_in_a_frames_attribute_is_counted():
    assert opened("a.html", '<iframe srcdoc="<p>Hello">').skipped_texts.total() == 1


def test_a_new_charset_gets_a_head():
    output = rewritten("a.html", "<html><body>Hi", {}).decode()
    assert output == '<html><head><meta charset="utf-8"></head><body>Hi'


@pytest.mark.parametrize(
    "page",
    [
        "> [!CAUTION] §\n> §\n",
        "> [!word]+ § *§*\n> §\n",
        ":::word §\n§\n:::\n\n:::word[§]\n§\n:::\n\n::: {.word}\n§\n:::\n\n::: word.word\n",
        '=== "§"\n\n    §\n\n    ```\n    word\n    ```\n\n===+ "§"\n    §\n',
        '{{< word src="word" caption="§" >}}\n',
        "{% if word_a > 1 %}§{% else %}§{% endif %}\n",
    ],
)
def test_the_titles_of_markdowns_extensions_are_translated_apart(page):
    assert_only_marks_change("a.md", page)


def test_text_inside_markdowns_codes_is_counted():
    page = 'See [[Home|the start]], ![[a.png|100]] and {{< icon title="A star" >}} here.'
    assert opened("a.md", page).skipped_texts.total() == 2


@pytest.mark.parametrize(
    "pattern",
    ["dd.MM.yy", "EEE, d MMM", "h:mm a", "yyyyMMdd", "Y-m-d H:i:s", "yyyy-MM-dd'T'HH:mm", "MMMM"],
)
def test_a_date_pattern_is_not_text(pattern):
    assert not is_text(pattern)


@pytest.mark.parametrize("text", ["Add", "Do", "Add a day", "mass", "Y/N", "'Hello'", "[Add]", "a"])
def test_words_of_the_same_letters_are_text(text):
    assert is_text(text)


def test_a_root_locale_is_renamed_whatever_other_documents_hold():
    source = "en:\n  a: Open\n---\nde:\n  a: Open\n---\ntitle: Open\n"
    output = rewritten("a.yml", source, {"Open": "开"}).decode()
    assert output == "zh:\n  a: 开\n---\nde:\n  a: Open\n---\ntitle: 开\n"


@pytest.mark.parametrize("title", ["", "Report\r\n\r\n"])
def test_columns_of_keys_and_codes_are_kept(title):
    table = title + 'Item key;note;;land\r\nopen;"a;\nb";;NO\r\nsave;;;IN\r\nshut;NO;;\r\n'
    document = opened("a.csv", table)
    assert document.segments[-5:] == ["Item key", "note", "land", "a;\nb", "NO"]
    assert document.kept_texts == {"in a column of keys or codes": 5}


def test_a_cell_that_names_a_sheet_for_a_formula_stays_and_is_skipped():
    book = openpyxl.Workbook()
    book.create_sheet("page")
    book.active.append(["Page", "page!B2", "file", '=INDIRECT(A1&"!A1")', '=IF(A1,"Yes")'])
    words = {"Page": "x", "page": "x", "file": "文件"}
    document, output = translate_file("a.xlsx", saved(book), "en", words=words)
    row = next(openpyxl.load_workbook(io.BytesIO(output)).active.values)
    assert row[:3] == ("Page", "page!B2", "文件")
    assert document.skipped_texts.total() == 3


def test_an_old_target_that_needs_translation_is_skipped_and_stays():
    source = (
        '<xliff version="1.2"><file><body><trans-unit id="1"><source>Open</source>'
        '<target state="needs-translation">旧</target></trans-unit></body></file></xliff>'
    )
    document = opened("a.xlf", source)
    assert (document.kept_texts.total(), document.skipped_texts.total()) == (0, 1)
    assert "旧" in document.write([]).decode()


def test_equal_warnings_make_one_note():
    warnings = [Warning(kind=WARNING_KIND_UNKNOWN_WORD, start=i, end=i + 2) for i in (0, 3)]
    assert len(review_notes("ab ab", Translation(warnings=warnings))) == 1


@pytest.mark.parametrize(
    ("translation", "timed"),
    [
        ("bir iki üç", "bir <00:02.200>iki <00:02.500>üç"),
        ("打开这个文件", "打开<00:02.200>这个<00:02.500>文件"),
        ("aç", "<00:02.200>aç<00:02.500>"),
    ],
)
def test_webvtt_gets_the_targets_language_and_spreads_its_word_times(translation, timed):
    page = "WEBVTT\nLanguage: {}\n\n00:02.000 --> 00:03.000\n{}\n"
    source = page.format("en", "Open<00:02.200><c> the</c><00:02.500><c> file</c>")
    output = rewritten("a.vtt", source, {"Open the file": translation})
    assert output.decode() == page.format("zh", timed)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-16", "line 1: this is not UTF-16"), ("idna", "not an encoding"), ("punycode", "not an")],
)
def test_an_encoding_that_cannot_be_the_files_is_refused(encoding, message):
    with pytest.raises(InvalidInputError, match=message):
        opened("a.txt", "Open it\n", encoding=encoding)


@pytest.mark.parametrize("header", ["sentence1,sentence2", "text_a,text_b", "Column 1,Column 2"])
def test_numbered_names_are_a_header_and_the_summary_gives_the_columns(tmp_path, header):
    (tmp_path / "a.csv").write_text(f",{header}\n,Open,Aç\n")
    corpus = read_corpus(tmp_path / "a.csv", "en", "tr")
    assert corpus.summary.endswith("1 pair; source in column 2, target in column 3")
