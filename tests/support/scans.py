"""Pages and PDF files for the recognizer's tests, in a font that comes with matplotlib."""

import ctypes
import io
import random
from pathlib import Path

import matplotlib
import numpy as np
import pypdfium2
from PIL import Image, ImageDraw
from pypdfium2 import raw

from support import toy_corpus
from tilmach_recognizer.pictures.learning.fonts import open_font
from tilmach_recognizer.pictures.learning.page_scans import MILD, scanned_page

FONT_FILE = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
FONT = open_font(FONT_FILE)
SENTENCES = [source for source, _ in toy_corpus.TEST]
PARAGRAPHS = [" ".join(SENTENCES[:5]), " ".join(SENTENCES[5:9])]


def scan(paragraphs=PARAGRAPHS, wear=MILD, seed=0):
    return scanned_page(paragraphs, FONT, wear, random.Random(seed), is_right_to_left=True).pixels


def printed(lines, size=(1400, 1000), em=30):
    """A clean page. Each line is its text, its right end and its baseline, and perhaps its em."""
    page = Image.new("L", size, 255)
    for text, right, baseline, *own in lines:
        face = FONT.sized(own[0] if own else em)
        ImageDraw.Draw(page).text((right, baseline), text, 0, face, "rs", direction="rtl")
    return np.asarray(page)


def encoded(pages, kind="PNG", **options):
    pages = pages if isinstance(pages, list) else [pages]
    first, *others = (p if isinstance(p, Image.Image) else Image.fromarray(p) for p in pages)
    if others:
        options |= {"save_all": True, "append_images": others}
    first.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def pdf(lines, *, picture=None):
    """A page of 600 by 400 points. Each line runs left to right from its x and baseline, in 12
    points unless a size follows.

    With a `picture`, that is what shows, and the text is hidden behind it.
    """
    document, data = pypdfium2.PdfDocument.new(), FONT_FILE.read_bytes()
    page = document.new_page(600, 400)
    buffer = (ctypes.c_uint8 * len(data)).from_buffer_copy(data)
    font = raw.FPDFText_LoadFont(document, buffer, len(data), raw.FPDF_FONT_TRUETYPE, True)
    for text, x, baseline, *size in lines:
        drawn = raw.FPDFPageObj_CreateTextObj(document, font, size[0] if size else 12)
        units = ctypes.create_string_buffer((text + "\0").encode("utf-16-le"))
        raw.FPDFText_SetText(drawn, ctypes.cast(units, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, x, 400 - baseline)
        raw.FPDFPage_InsertObject(page, drawn)
    if picture is not None:
        image = pypdfium2.PdfImage.new(document)
        image.load_jpeg(io.BytesIO(encoded(picture, "JPEG", quality=90)), inline=True)
        image.set_matrix(pypdfium2.PdfMatrix().scale(600, 400))
        page.insert_obj(image)
    page.gen_content()
    document.save(file := io.BytesIO())
    return file.getvalue()
