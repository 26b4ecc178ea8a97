"""Finding lines and their order, and joining them into paragraphs. No reader is needed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from support.scans import FONT, SENTENCES, printed
from tilmach_common.v1.recognizer_pb2 import Page, PrintedLine
from tilmach_recognizer.pictures.ink import marks_of
from tilmach_recognizer.pictures.line_reader import changes_case
from tilmach_recognizer.pictures.lines import find_lines
from tilmach_recognizer.pictures.paragraphs import ParagraphBuilder, TextLine
from tilmach_recognizer.pictures.visual_order import as_typed, reordered

pytestmark = pytest.mark.usefixtures("printing")


def layout(pixels, is_right_to_left=True):
    return find_lines(marks_of(pixels), is_right_to_left=is_right_to_left)


def block(count, right, top=200, pitch=46, words=2):
    texts = (" ".join(SENTENCES[row : row + words]) for row in range(count))
    return [(text, right, top + pitch * row) for row, text in enumerate(texts)]


@settings(max_examples=8)
@given(st.floats(-9, 9), st.sampled_from([0.5, 1, 2]))
def test_every_line_is_found_at_any_skew_and_size_even_one_short_word(angle, scale):
    lines = block(9, 1300)
    lines[4] = ("نان", *lines[4][1:])
    page = Image.fromarray(printed(lines)).resize((int(1400 * scale), int(1000 * scale)))
    [column] = layout(np.asarray(page.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=255)))
    widths = [line[0].box.right - line[0].box.left for line in column]
    assert list(map(len, column)) == [1] * 9
    assert np.argmin(widths) == 4


@pytest.mark.parametrize("is_right_to_left", [True, False])
def test_a_heading_comes_before_two_columns_which_are_in_the_scripts_order(is_right_to_left):
    heading = (SENTENCES[0], 1250, 110, 56)
    page = printed([heading, *block(12, 1330, words=1), *block(10, 660, words=1)]).copy()
    page[170:760, 690:693] = 0  # a rule between the columns
    counts = list(map(len, layout(page, is_right_to_left)))
    assert counts == ([1, 12, 10] if is_right_to_left else [1, 10, 12])


def test_columns_are_found_where_a_camera_has_made_the_gutter_lean():
    line = " ".join(SENTENCES[0].split()[:3])
    width = int(FONT.sized(30).getlength(line))
    rows = [
        (line, right + 2 * row, 60 + 46 * row) for row in range(20) for right in (650, 680 + width)
    ]
    assert list(map(len, layout(printed(rows)))) == [20, 20]


def test_a_table_is_read_by_rows_and_its_grid_is_not_text():
    words = ["كىتاب", "قەلەم", "نان"]
    cells = [(w, 900 - 250 * c, 250 + 70 * r) for r in range(4) for c, w in enumerate(words)]
    page = printed(cells).copy()
    page[200:482:70, 220:930] = page[200:482, 220:930:236] = 0
    rows = [line for column in layout(page) for line in column]
    assert list(map(len, rows)) == [3] * 4
    assert rows[0][0].box.left > rows[0][1].box.right


def test_a_table_as_wide_as_the_page_is_not_taken_for_columns():
    cells = [("كىتاب", 1350 - 400 * c, 150 + 60 * r) for r in range(6) for c in range(4)]
    [column] = layout(printed(cells))
    assert list(map(len, column)) == [4] * 6


def test_the_cells_of_a_row_with_several_lines_are_read_one_by_one():
    first = [*block(3, 1290, top=150, words=1), *block(2, 690, top=150, words=1)]
    page = printed([*first, ("نان", 765, 330), ("گۈل", 695, 330)]).copy()
    for y in (100, 280, 360):
        page[y : y + 2, 100:1310] = 0
    for x in (100, 710, 1310):
        page[100:362, x : x + 2] = 0
    assert [list(map(len, column)) for column in layout(page)] == [[1] * 3, [1] * 2, [2]]


def test_grey_print_and_light_print_in_a_dark_box_are_found_beside_black():
    page = printed(block(6, 1300, pitch=80)).copy()
    page[240:300] = 170 + page[240:300] // 3
    page[400:462, 150:1350] = 255 - page[400:462, 150:1350] * 0.85
    [column] = layout(page)
    assert len(column) == 6
    assert min(line[0].box.right - line[0].box.left for line in column) > 600


def test_a_shadow_a_black_border_and_a_photograph_add_no_line():
    page = printed(block(5, 1300)) * np.linspace(0.45, 1, 1400)
    page[:, :40] = 10
    page[520:900, 400:1000] = np.random.default_rng(0).integers(0, 60, (380, 600))
    assert [len(column) for column in layout(page.astype(np.uint8))] == [5]


@pytest.mark.parametrize("shape", [(1, 1), (3, 4_000), (900, 700)])
def test_blank_paper_has_no_lines(shape):
    assert layout(np.random.default_rng(0).integers(236, 244, shape, np.uint8)) == []


@given(
    st.lists(st.sampled_from(["كىتاب", "(نان)", "2024-يىلى", "12.5%", "«گۈل»،", "3-5"]), max_size=6)
)
def test_visual_order_is_undone_by_itself(words):
    line = " ".join(words)
    assert reordered(reordered(line, is_right_to_left=True), is_right_to_left=True) == line


def test_digits_and_latin_names_keep_their_direction():
    assert reordered("ئات Windows 10 نان 25", is_right_to_left=True) == "25 نان Windows 10 تائ"


def test_a_foreign_line_keeps_its_stop_and_a_name_that_ends_a_sentence_gets_its_own():
    assert as_typed("See page 4.", is_right_to_left=True) == "See page 4."
    assert as_typed(".Linux", is_right_to_left=True) == "Linux."


def column_of(*texts, page=1, top=0.2):
    """In a fixed-width font, 30 characters to the line. Spaces indent, and "" is a gap."""
    lines = []
    for row, text in enumerate(texts):
        place = PrintedLine(page=page, top=top + row / 50, bottom=top + (row + 1) / 50)
        start = len(text) - len(text.lstrip())
        lines += [TextLine(text.strip(), place, start, len(text), 3 * row, 2)] * bool(text)
    return lines


def paragraphs(*pages):
    builder, built = ParagraphBuilder(changes_case), [Page() for _ in pages]
    for page, columns in zip(built, pages, strict=True):
        builder.add_page(page, columns)
    return [paragraph for page in built for paragraph in page.paragraphs]


def test_lines_join_until_one_is_short_or_the_next_is_indented_apart_or_an_item():
    column = column_of(
        "A title",
        "   The farmer went to the mar-",
        "ket and met the doctor Bat-",
        "Erdene there, who bought pens.",
        "   He went home in the evening",
        "and read the paper to the end.",
        "",
        "After a gap, more text comes:",
        "1. the first item of the list",
        "2\tcells",
    )
    assert [each.text for each in paragraphs([column])] == [
        "A title",
        "The farmer went to the market and met the doctor Bat-Erdene there, who bought pens.",
        "He went home in the evening and read the paper to the end.",
        "After a gap, more text comes:",
        "1. the first item of the list",
        "2\tcells",
    ]


def test_a_sentence_runs_on_over_a_page_number_and_a_running_head():
    first = column_of(
        "The farmer went to the market", "and there he met the old doc-", "             7"
    )
    second = column_of("The book's name", "", "tor, who had come for grapes.", page=2, top=0.05)
    sentence, number, head = paragraphs([first], [second])
    assert sentence.text.endswith("the old doctor, who had come for grapes.")
    assert [(line.page, sentence.text[line.start]) for line in sentence.lines] == [
        (1, "T"),
        (1, "a"),
        (2, "t"),
    ]
    assert (number.text, head.text) == ("7", "The book's name")


def test_the_wide_spaces_of_a_justified_line_are_not_cells():
    rows = ["The farmer went to the market,"] * 3
    [paragraph] = paragraphs(
        [column_of(*rows, "notwithstanding\tcircumstances,", "and bought a pen.")]
    )
    assert "\t" not in paragraph.text


def test_a_finished_sentence_does_not_run_on():
    pages = (
        [column_of(*["The farmer went to the market."] * 3)],
        [column_of("He met the old doctor there.")],
    )
    assert len(paragraphs(*pages)) == 2
