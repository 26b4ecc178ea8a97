"""Reads lines with an installed Tesseract.

It gets the lines one by one, since its own layout analysis drops many lines of Uyghur books.
"""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from statistics import fmean
from typing import Self

import numpy as np
from PIL import Image

from tilmach_common.errors import UnavailableError
from tilmach_common.rpc.batches import core_count, workers
from tilmach_common.v1.recognizer_pb2 import PAGE_SOURCE_TESSERACT
from tilmach_recognizer.language_codes import three_letter_codes
from tilmach_recognizer.pictures.ink import Marks
from tilmach_recognizer.pictures.line_reader import LineText, changes_case
from tilmach_recognizer.pictures.lines import Cell

_PROGRAM = "tesseract"
_SPECIAL_NAMES = {"zh": "chi_sim", "zh-Hant": "chi_tra"}
# Its modes for one line. The first finds no text in some lines, and the second adds stray marks.
_LINE, _RAW_LINE = "7", "13"
_LEAST_SHARE = 8  # lines that repay starting a process
_SURE = 0.75
_MARGIN = 10  # pixels


class Tesseract:
    """Tesseract with the data of one language."""

    source, upright, legible, error_rate = PAGE_SOURCE_TESSERACT, 0.6, 0.15, 0.25

    def __init__(self, language: str) -> None:
        self.language = language  # as Tesseract names it

    @classmethod
    def installed(cls, tag: str) -> Self | None:
        if not shutil.which(_PROGRAM):
            return None
        listed = subprocess.run([_PROGRAM, "--list-langs"], capture_output=True, check=False)
        names = set(listed.stdout.decode(errors="replace").split()).intersection(names_of(tag))
        return cls(min(names)) if names else None

    def read(self, marks: Marks, cells: Sequence[Cell], timeout: float) -> list[LineText]:
        share = max(_LEAST_SHARE, -(-len(cells) // core_count()))
        parts = [cells[start : start + share] for start in range(0, len(cells), share)]
        found = workers().map(lambda part: self._read(marks, part, timeout), parts)
        return [line for part in found for line in part]

    def keeps_hyphen(self, start: str, end: str) -> bool:
        return changes_case(start, end)

    def _read(self, marks: Marks, cells: Sequence[Cell], timeout: float) -> list[LineText]:
        lines = self._run(marks, cells, _LINE, timeout)
        missed = [cell for cell, line in zip(cells, lines, strict=True) if not line.text]
        again = iter(self._run(marks, missed, _RAW_LINE, timeout) if missed else ())
        return [line if line.text else next(again) for line in lines]

    def _run(
        self, marks: Marks, cells: Sequence[Cell], mode: str, timeout: float
    ) -> list[LineText]:
        pages = [Image.fromarray(~np.pad(cell.cut(marks, alone=True), _MARGIN)) for cell in cells]
        pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
        command = [_PROGRAM, "-", "-", "-l", self.language, "--psm", mode]
        try:
            table = subprocess.run(
                [*command, "-c", "tessedit_create_tsv=1"],
                input=tiff.getvalue(),
                capture_output=True,
                check=True,
                timeout=timeout,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only slow it down
            ).stdout.decode()
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        except subprocess.CalledProcessError as error:
            raise UnavailableError(f"Tesseract ended with status {error.returncode}") from None
        words: list[list[tuple[str, float]]] = [[] for _ in cells]
        for row in table.split("\n")[1:-1]:
            _, page, *_, confidence, text = row.split("\t")
            if text := text.strip().strip("\u200e\u200f"):
                words[int(page) - 1].append((text, float(confidence) / 100))
        texts = (" ".join(text for text, _ in line) for line in words)
        confidences = (fmean([own for _, own in line] or [0]) for line in words)
        return [LineText(text, c, c < _SURE) for text, c in zip(texts, confidences, strict=True)]


def names_of(tag: str) -> list[str]:
    """What Tesseract may call a language."""
    return [_SPECIAL_NAMES[tag]] if tag in _SPECIAL_NAMES else three_letter_codes(tag)
