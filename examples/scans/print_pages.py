"""Prints some lines of a text file, and spoils them as a scanner would, to try a reader on."""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from PIL import Image

from tilmach_recognizer.pictures.learning.fonts import open_font
from tilmach_recognizer.pictures.learning.page_scans import MILD, scanned_page
from tilmach_recognizer.pictures.visual_order import runs_right_to_left

PAGES, PARAGRAPHS = 2, 8  # of the PDF file, and on each
CODE = re.compile(r"[%<{]")  # of placeholders and tags, which a printed page would not have


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("font", type=Path)
    parser.add_argument("out", type=Path, help="a folder for page.png, page.txt and pages.pdf")
    arguments = parser.parse_args()
    if not (font := open_font(arguments.font)):
        parser.error(f"{arguments.font} is not a font")
    text = arguments.text.read_text(encoding="utf-8")
    sentences = [line for line in text.splitlines() if line.endswith(".") and not CODE.search(line)]
    rng, is_right_to_left = random.Random(0), runs_right_to_left(Counter(text))
    pages = [
        scanned_page(
            sentences[start : start + PARAGRAPHS],
            font,
            MILD,
            rng,
            is_right_to_left=is_right_to_left,
        )
        for start in range(0, PAGES * PARAGRAPHS, PARAGRAPHS)
    ]
    first, *others = (Image.fromarray(page.pixels) for page in pages)
    arguments.out.mkdir(parents=True, exist_ok=True)
    first.save(arguments.out / "page.png")
    first.save(arguments.out / "pages.pdf", save_all=True, append_images=others, resolution=200)
    (arguments.out / "page.txt").write_text("\n".join(pages[0].lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
