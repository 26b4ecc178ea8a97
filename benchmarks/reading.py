"""Character errors and speed of a model's reader and of Tesseract, on synthetic pages.

The pages are FLORES text in fonts that the reader must not have been trained in. It needs the
Debian packages in docs/benchmarks.md. Each reader is a whole command, on one core.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import regex
from PIL import Image

from harness import model_options, print_table, read_part
from tilmach.serving.launch import TILMACH
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.cldr import is_right_to_left
from tilmach_recognizer.pictures.learning.fonts import open_font
from tilmach_recognizer.pictures.learning.page_scans import HARSH, MILD, scanned_page
from tilmach_recognizer.pictures.learning.specimens import plain
from tilmach_recognizer.pictures.tesseract import Tesseract
from tilmach_recognizer.search import error_rate

FONTS = {
    "ug": (
        *("UKIJBasma", "UKIJEkran", "UKIJNsq", "Amiri-Regular", "Scheherazade-Regular"),
        *("NotoNaskhArabic-Regular", "NotoSansArabic-Regular"),
    ),
    "mn": (
        *("LiberationSerif-Regular", "LiberationSerif-Italic", "LiberationSans-Regular"),
        *("LiberationMono-Regular", "PTF55F", "PTS55F", "Carlito-Regular"),
    ),
}
PAGES_PER_FONT = 3


def comparable(text: str) -> str:
    """Lines, dashes, quotation marks and the spaces around marks are a matter of style."""
    text = regex.sub(r"\p{Pd}", "-", regex.sub("[“”„‘’']", '"', plain(text)))
    return regex.sub(r" ?(\p{P}) ?", r"\1", text)


def letters(text: str) -> str:
    """With the digits. Tesseract's Uyghur lacks the Arabic comma, for one."""
    return regex.sub(r"[^\p{L}\p{N}]", "", plain(text))


def timed(command: Sequence[str]) -> tuple[str, float]:
    def one_core() -> None:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    started, one_thread = time.perf_counter(), os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        command, capture_output=True, check=True, env=one_thread, preexec_fn=one_core
    )
    return done.stdout.decode(), time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--plain-model", type=Path, required=True, help="one without a reader")
    arguments = parser.parse_args()
    language = Manifest.load(arguments.model).source_language
    tesseract = Tesseract.installed(language)
    assert tesseract and shutil.which("tesseract"), "Tesseract and its data are not installed"
    sentences = [plain(p.source) for p in read_part(arguments.data, language, "flores").pairs]
    files = {path.stem: path for path in Path("/usr/share/fonts").rglob("*.ttf")}
    fonts = [font for name in FONTS[language] if (font := open_font(files[name]))]

    def ours(model: Path) -> Callable[[str], list[str]]:
        return lambda file: [*TILMACH, "recognize", f"--model={model}", file]

    def theirs(mode: str) -> Callable[[str], list[str]]:
        return lambda file: ["tesseract", file, "-", "-l", tesseract.language, "--psm", mode]

    readers = {
        "the reader": ours(arguments.model),
        "Tesseract": theirs("3"),
        "Tesseract, told that a page is one block": theirs("6"),
        "Tesseract on the lines that we find": ours(arguments.plain_model),
    }
    rng, direction = random.Random(0), is_right_to_left(language)
    for name, wear in {"mild": MILD, "harsh": HARSH}.items():
        pages = [
            scanned_page(rng.sample(sentences, 30), font, wear, rng, is_right_to_left=direction)
            for font in fonts * PAGES_PER_FONT
        ]
        truth, rows = " ".join(line for page in pages for line in page.lines), []
        with tempfile.TemporaryDirectory() as folder:
            first, *others = (Image.fromarray(page.pixels) for page in pages)
            first.save(one := f"{folder}/one.tif")
            first.save(every := f"{folder}/all.tif", save_all=True, append_images=others)
            for reader, command in readers.items():
                text, seconds = timed(command(every))
                rates = (error_rate([form(text)], [form(truth)]) for form in (comparable, letters))
                speeds = f"{seconds / len(pages):.2f}", f"{timed(command(one))[1]:.2f}"
                rows.append([reader, *(f"{rate:.2%}" for rate in rates), *speeds])
        print(f"{language}, {name}: {len(pages)} pages, {len(truth):,} characters\n")
        print_table(["", "errors", "in letters and digits", "s a page", "s for one page"], rows)


if __name__ == "__main__":
    main()
