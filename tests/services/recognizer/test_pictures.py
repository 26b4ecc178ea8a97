"""Reading pictures and PDF files, with a small reader of the toy corpus."""

import io
import shutil
import struct
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from support import scans
from support.scans import PARAGRAPHS, SENTENCES, encoded, pdf, printed, scan
from tilmach_common.errors import InvalidInputError, ModelError, UnsupportedError
from tilmach_common.media import READER
from tilmach_common.model.manifest import Manifest
from tilmach_common.neural.session import Session
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import recognizer_pb2 as api
from tilmach_recognizer.pictures.learning.export import exported
from tilmach_recognizer.pictures.learning.fonts import find_fonts
from tilmach_recognizer.pictures.learning.network import Network
from tilmach_recognizer.pictures.learning.training import PrintShop
from tilmach_recognizer.pictures.visual_order import reordered
from tilmach_recognizer.recognizer import Recognizer
from tilmach_recognizer.search import error_rate
from tilmach_recognizer.settings import ReaderSettings


def texts(pages):
    return [paragraph.text for page in pages for paragraph in page.paragraphs]


def is_nearly(pages, truths=PARAGRAPHS, most=0.02):
    return len(texts(pages)) == len(truths) and error_rate(texts(pages), truths) <= most


def pages_of(model, data):
    return [response.page for response in Recognizer(model).recognize(io.BytesIO(data))]


def visual(text):
    return reordered(text, is_right_to_left=True)


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


def test_a_scan_becomes_paragraphs_with_the_places_of_their_lines(read):
    [page] = read(encoded(scan()), include_pictures=True)
    assert is_nearly([page])
    assert (page.number, page.source, page.unread_lines) == (1, api.PAGE_SOURCE_READER, 0)
    picture = np.asarray(Image.open(io.BytesIO(page.picture))).copy()
    height, width = picture.shape
    assert (picture < 100).mean() > 0.01
    for line in (line for paragraph in page.paragraphs for line in paragraph.lines):
        rows = slice(int(line.top * height) - 2, int(line.bottom * height) + 2)
        picture[rows, int(line.left * width) - 2 : int(line.right * width) + 2] = 255
    assert not (picture < 100).any()


def turned_by_exif(pixels):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(pixels), "JPEG", exif=exif, quality=90)


def transparent(pixels):
    return encoded(
        np.dstack(
            [np.zeros_like(pixels)] * 3
            + [np.clip(235 - pixels.astype(int), 0, 255).astype(np.uint8)]
        )
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda p: encoded(Image.fromarray(p).convert("CMYK"), "JPEG"),
        lambda p: encoded(Image.fromarray(p).convert("P")),
        lambda p: encoded(p.astype(np.uint16) * 257, "TIFF"),
        lambda p: encoded(Image.fromarray(p > 150), "TIFF", compression="group4"),
        lambda p: encoded(p[::2], "TIFF", dpi=(204, 98)),
        lambda p: encoded(p, "PDF", resolution=200),
        lambda p: encoded(255 - p),
        lambda p: encoded(np.rot90(p)),
        lambda p: encoded(np.rot90(p, 2)),
        turned_by_exif,
        transparent,
    ],
    ids=[
        "cmyk",
        "palette",
        "16-bit",
        "bilevel",
        "fax",
        "pdf",
        "negative",
        "sideways",
        "upside-down",
        "exif",
        "transparent",
    ],
)
def test_a_page_is_read_however_it_was_saved(read, save):
    assert is_nearly(read(save(scan())), most=0.04)


def test_a_tiff_has_pages_and_a_blank_one_is_kept_in_the_count(read):
    pages = read(
        encoded(
            [scan(PARAGRAPHS[:1]), np.full((500, 400), 250, np.uint8), scan(PARAGRAPHS[1:])], "TIFF"
        )
    )
    assert [(page.number, len(page.paragraphs)) for page in pages] == [(1, 1), (2, 0), (3, 1)]
    assert is_nearly(pages)


def test_an_illegible_line_is_counted_and_not_made_up(read):
    page = printed([(SENTENCES[row], 1300, 200 + 50 * row) for row in range(3)]).copy()
    blots = np.random.default_rng(0).random((4, 120)) < 0.45
    page[420:444, 580:1300] = np.kron(~blots, np.full((6, 6), 255))
    [found] = read(encoded(page))
    doubtful = [line for each in found.paragraphs for line in each.lines if line.doubtful]
    assert found.unread_lines + len(doubtful) == 1


def test_the_graph_gives_the_networks_scores():
    torch.manual_seed(0)
    network, strip = Network(30), torch.rand(40, 203)
    [scores] = Session(exported(network))(strip.numpy()[None, None])
    expected = network(strip).detach().numpy()
    assert np.abs(scores - expected).max() < 0.1 * np.ptp(expected)


def test_a_text_layer_is_put_into_reading_order_with_no_reader(tmp_path, no_tesseract):
    left = [(f"Сол багана {row} мөр энд байна.", 40, 100 + 40 * row) for row in range(6)]
    right = [(f"Баруун багана {row} мөр байна.", 330, 100 + 40 * row) for row in range(6)]
    drawn = [line for pair in zip(right, left, strict=True) for line in pair]
    Manifest("mn", "zh", {}, "word").seal(tmp_path)
    [page] = pages_of(tmp_path, pdf(drawn))
    assert " ".join(texts([page])) == " ".join(text for text, _, _ in left + right)
    assert page.source == api.PAGE_SOURCE_TEXT_LAYER


@pytest.mark.parametrize("brackets", ["()", ")("])
def test_right_to_left_text_comes_out_as_it_was_typed(small_model, no_tesseract, brackets):
    typed = "دوختۇر (دوست) 2024-يىلى Linux 6 ئالدى."
    drawn = visual(typed).translate(str.maketrans("()", brackets))
    assert texts(pages_of(small_model, pdf([(drawn, 100, 100)]))) == [typed]


def scan_with_layer(layer):
    """The page shows some sentences, and its hidden text is what `layer` makes of them."""
    shown = printed(
        [(text, 1400, 250 + 100 * row) for row, text in enumerate(SENTENCES[:4])], (1500, 1000)
    )
    lines = [
        (visual(layer(text)), 560 - scans.FONT.sized(12).getlength(text), 100 + 40 * row)
        for row, text in enumerate(SENTENCES[:4])
    ]
    return pdf(lines, picture=shown)


@pytest.mark.parametrize(
    ("layer", "source"),
    [
        (str, api.PAGE_SOURCE_TEXT_LAYER),
        (lambda text: text.translate(str.maketrans("ىاد", "ةصف")), api.PAGE_SOURCE_READER),
        (lambda text: text.encode("cp1256", "replace").decode("latin-1"), api.PAGE_SOURCE_READER),
        (lambda text: text[:2], api.PAGE_SOURCE_READER),
    ],
    ids=["sound", "other letters", "another code page", "most is missing"],
)
def test_a_text_layer_is_used_only_if_it_says_what_the_page_shows(read, layer, source):
    [page] = read(scan_with_layer(layer))
    assert page.source == source
    assert error_rate([" ".join(texts([page]))], [" ".join(SENTENCES[:4])]) < 0.03


def test_a_picture_among_sound_text_is_read_too(read):
    shown = printed([(SENTENCES[0], 1400, 800)], (1500, 1000))
    layer = [(f"Line {row} of a text that is sound.", 50, 30 + 20 * row) for row in range(8)]
    [page] = read(pdf(layer, picture=shown))
    assert page.source == api.PAGE_SOURCE_TEXT_LAYER
    assert texts([page])[-1] == SENTENCES[0]


def test_a_raised_digit_does_not_join_its_number(small_model, no_tesseract):
    drawn = [("ناتىك", 200, 100), ("10", 100, 100), ("6", 115.5, 96, 8)]
    assert "10⁶" in texts(pages_of(small_model, pdf(drawn)))[0]


def test_wide_spaces_are_read_as_spaces(read):
    assert (
        texts(read(encoded(printed([(SENTENCES[0].replace(" ", " " * 5), 1300, 200)]))))
        == SENTENCES[:1]
    )


def test_without_a_reader_garbage_is_refused_and_the_remedy_is_named(small_model, no_tesseract):
    for data in (encoded(scan()), pdf([("Äëèéí ìîíãîë÷óóäûí ìýäýý", 100, 100)])):
        with pytest.raises(UnsupportedError, match=r"--ocr, or install .*tesseract-ocr-uig"):
            pages_of(small_model, data)


def test_tesseract_reads_for_a_model_without_a_reader(printing, tesseract, small_model):
    [page] = pages_of(small_model, encoded(scan()))
    assert page.source == api.PAGE_SOURCE_TESSERACT
    assert error_rate([" ".join(texts([page]))], [" ".join(PARAGRAPHS)]) < 0.15


@pytest.mark.parametrize(
    ("rate", "source"), [(0, api.PAGE_SOURCE_TESSERACT), (1, api.PAGE_SOURCE_READER)]
)
def test_whichever_read_the_held_out_pages_better_is_used(
    tesseract, reading_model, tmp_path, rate, source
):
    model = shutil.copytree(reading_model, tmp_path / "model")
    measured = {"error_rate": 0.5, "tesseract_error_rate": rate}
    replace(ReaderSettings.load(model / READER), **measured).save(model / READER)
    with pytest.raises(ModelError, match="changed"):
        pages_of(model, encoded(scan()))
    Manifest.load(model).seal(model)
    assert pages_of(model, encoded(scan()))[0].source == source


def claiming(width, height):
    """A PNG file with a small picture's data."""
    data = bytearray(encoded(np.zeros((8, 8), np.uint8)))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "it is empty"),
        (lambda: b"GIF89a" + bytes(100), "not a PNG, JPEG, TIFF or PDF"),
        (lambda: encoded(scan())[:5_000], "damaged or cut short"),
        (lambda: pdf([("a", 1, 1)])[:400], "damaged or cut short"),
        (lambda: claiming(50_000, 50_000), "50,000 by 50,000 pixels"),
        (lambda: encoded([np.zeros((1, 1), np.uint8)] * 1_001, "TIFF"), "more than 1,000 pages"),
        (lambda: encoded(np.full((900, 700), 255, np.uint8)), "no text was found"),
        (
            lambda: encoded(np.random.default_rng(0).integers(0, 255, (900, 700), np.uint8)),
            "no text",
        ),
        (lambda: pdf([]), "no text was found"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, make, message):
    with pytest.raises(InvalidInputError, match=message):
        read(make())


@settings(max_examples=25)
@given(st.sampled_from(["PNG", "JPEG", "TIFF", "PDF"]), st.integers(0, 2**32))
def test_a_file_with_changed_bytes_is_read_or_refused(read, kind, seed):
    rng = np.random.default_rng(seed)
    data = np.frombuffer(encoded(printed([("نان گۈل", 150, 40)], (170, 60)), kind), np.uint8).copy()
    data[rng.integers(8, min(len(data), 900), 4)] = rng.integers(256, size=4)
    try:
        assert texts(read(data.tobytes()))
    except InvalidInputError as error:
        assert str(error)


def test_a_memory_that_was_copied_from_a_pdf_file_teaches_plain_letters(printing):
    pen = "\ufed7\ufeea\ufedf\ufeea\ufee1"
    shop = PrintShop(get_language("ug"), [pen, *SENTENCES], [pen], scans.FONT_FILE)
    assert shop.sentences[0] == shop.dev_sentences[0] == "قەلەم"
    assert set(pen).isdisjoint(shop.alphabet.tokens)


def test_fonts_that_cannot_print_the_text_are_left_out_or_named(printing, tmp_path):
    shutil.copy(scans.FONT_FILE.with_name("DejaVuSerif.ttf"), tmp_path)
    (tmp_path / "broken.otf").write_bytes(b"OTTO" + bytes(50))
    counts = Counter(" ".join(SENTENCES))
    with pytest.raises(InvalidInputError, match=r"DejaVuSerif\.ttf, lacks ى"):
        find_fonts(tmp_path, counts)
    (tmp_path / "inner").mkdir()
    shutil.copy(scans.FONT_FILE, tmp_path / "inner" / "SANS.TTF")
    assert [font.family for font in find_fonts(tmp_path, counts)] == ["DejaVu Sans"]
