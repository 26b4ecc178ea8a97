"""Workbooks: text changes, and whatever depends on it stays true."""

import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from support.marked_files import WORDS, part_of, translate_file


def workbook(fill, **options):
    with xlsxwriter.Workbook(stream := io.BytesIO(), options) as book:
        fill(book, book.add_worksheet("1"))
    return stream.getvalue()


def translated(fill, *languages, words=WORDS, **options):
    data = workbook(fill, **options)
    document, output = translate_file("a.xlsx", data, *languages, words=words)
    return document, openpyxl.load_workbook(io.BytesIO(output), rich_text=True).active, output


@pytest.mark.parametrize("inline", [False, True])
def test_text_is_translated_and_stays_text(inline):
    def fill(book, sheet):
        sheet.write_row("A1", ["بەت\nسۈرەت", 12.5, "=B1*2", "007", "sum"])
        sheet.write_rich_string("F1", "بەت ", book.add_format({"bold": True}), "سۈرەت")
        sheet.right_to_left()

    _, sheet, _ = translated(fill, words=WORDS | {"sum": "=1+1"}, constant_memory=inline)
    assert [(cell.value, cell.data_type) for cell in sheet[1][:5]] == [
        ("页面\n图片", "s"),
        (12.5, "n"),
        ("=B1*2", "f"),
        ("007", "s"),
        ("=1+1", "s"),
    ]
    bold = sheet["F1"].value[1]
    assert (str(sheet["F1"].value), bold.text, bold.font.b) == ("页面 图片", "图片", True)
    assert not sheet.sheet_view.rightToLeft


def test_headers_and_choices_match_their_cells_and_stay_different():
    def fill(_, sheet):
        sheet.add_table("A1:B2", {"columns": [{"header": "page"}, {"header": "sheet"}]})
        sheet.write("A2", "yes")
        sheet.data_validation("A2", {"validate": "list", "source": ["yes", "file"]})

    words = {"page": "sayfa", "sheet": "Sayfa", "yes": "evet, olur", "file": "dosya"}
    _, sheet, _ = translated(fill, "en", "tr", words=words)
    headers = [cell.value for cell in sheet[1]]
    assert headers == sheet.tables["Table1"].column_names == ["sayfa", "Sayfa 2"]
    assert sheet["A2"].value == "evet olur"
    assert sheet.data_validations.dataValidation[0].formula1 == '"evet olur,dosya"'


@pytest.mark.parametrize(
    "formula", ['=COUNTIF(A:A,"PAGE")', '=COUNTIF(A:A,"*ag*")', "=SUM(Table1[page])"]
)
def test_a_text_that_a_formula_names_stays_and_counts_as_skipped(formula):
    document, sheet, _ = translated(
        lambda _, sheet: sheet.write_row("A1", ["page", "file", formula]), "en", "ug"
    )
    assert [cell.value for cell in sheet[1]] == ["page", "ھۆججەت", formula]
    assert document.skipped_texts["a formula or pivot table refers to it"] == 1
    assert sheet.sheet_view.rightToLeft


def test_keys_that_a_formula_looks_up_stay_different():
    row = ["page", "sheet", "page", "=COUNTIF(A1:C1,A1)"]
    words = {"page": "sayfa", "sheet": "sayfa"}
    _, sheet, _ = translated(lambda _, sheet: sheet.write_row("A1", row), "en", "tr", words=words)
    assert [cell.value for cell in sheet[1][:3]] == ["sayfa", "sayfa 2", "sayfa"]


def test_notes_shapes_charts_and_page_headers_are_translated_and_no_part_is_lost():
    def fill(book, sheet):
        sheet.write_row("A1", ["بەت", 1])
        sheet.write_comment("A1", "سۈرەت")
        sheet.insert_textbox("C1", "ھۆججەت")
        sheet.set_header("&L&12بەت &P&Rسۈرەت && ھۆججەت")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "='1'!$A$1:$A$1", "values": "='1'!$B$1:$B$1"})
        chart.set_title({"name": "سۈرەت"})
        sheet.insert_chart("C9", chart)

    _, sheet, output = translated(fill)
    assert sheet["A1"].comment.text == "图片"
    header = part_of(output, "xl/worksheets/sheet1.xml").findtext(".//{*}oddHeader")
    assert header == "&L&12页面 &P&R图片 && 文件"
    assert part_of(output, "xl/drawings/drawing1.xml").findtext(".//{*}t") == "文件"
    chart = part_of(output, "xl/charts/chart1.xml")
    assert [text.text for text in chart.iter("{*}t", "{*}v")] == ["图片", "页面", "1"]
    before, after = (zipfile.ZipFile(io.BytesIO(data)) for data in (workbook(fill), output))
    assert after.namelist() == before.namelist()
