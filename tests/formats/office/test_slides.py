"""Presentations: slides, groups, tables, notes and charts."""

import io

import openpyxl
import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.text import PP_ALIGN

from support.marked_files import saved, translate_file

BOX = (0, 0, 2_000_000, 1_000_000)


def presentation():
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[5])
    slide.shapes.title.text = "page\vfile"
    box = slide.shapes.add_group_shape().shapes.add_textbox(*BOX)
    box.text_frame.text = "file "
    link = box.text_frame.paragraphs[0].add_run()
    link.text, link.hyperlink.address = "picture", "https://example.org/"
    slide.shapes.add_table(1, 1, *BOX).table.cell(0, 0).text = "page"
    data = CategoryChartData()
    data.categories = ["page"]
    data.add_series("file", [3])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data)
    slide.notes_slide.notes_text_frame.text = "picture"
    return saved(slides)


def first_slide(data):
    return pptx.Presentation(io.BytesIO(data)).slides[0]


def test_all_text_of_a_slide_is_translated():
    document, output = translate_file("a.pptx", presentation(), "en", "ug")
    slide = first_slide(output)
    title, group, table, chart = slide.shapes
    assert title.text == "بەت\vھۆججەت"
    runs = group.shapes[0].text_frame.paragraphs[0].runs
    assert [(run.text, run.hyperlink.address) for run in runs] == [
        ("ھۆججەت ", None),
        ("سۈرەت", "https://example.org/"),
    ]
    assert table.table.cell(0, 0).text == "بەت"
    assert slide.notes_slide.notes_text_frame.text == "سۈرەت"
    plot = chart.chart.plots[0]
    assert (list(plot.categories), plot.series[0].name) == (["بەت"], "ھۆججەت")
    cells = openpyxl.load_workbook(io.BytesIO(chart.chart.part.chart_workbook.xlsx_part.blob))
    assert list(cells.active.values) == [(None, "ھۆججەت"), ("بەت", 3)]
    assert not document.skipped_texts


def test_slides_turn_right_to_left_and_back():
    def layout(data):
        _, group, table, _ = first_slide(data).shapes
        paragraph = group.shapes[0].text_frame.paragraphs[0]
        return paragraph.alignment, paragraph._p.pPr.get("rtl"), table.table._tbl.tblPr.get("rtl")

    _, uyghur = translate_file("a.pptx", presentation(), "en", "ug")
    assert layout(uyghur) == (PP_ALIGN.RIGHT, "1", "1")
    assert layout(translate_file("a.pptx", uyghur)[1]) == (PP_ALIGN.LEFT, "0", "0")
