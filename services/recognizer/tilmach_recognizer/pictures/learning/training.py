"""Trains a reader, measures it on pages that it has not seen, and writes its folder."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, median

import regex
import torch

from tilmach_common.limits import DEFAULT_TIMEOUT_SECONDS
from tilmach_common.neural.loss_plot import save_history
from tilmach_common.neural.training import Run, Schedule, Trainer
from tilmach_common.text.language import Language
from tilmach_recognizer.pictures.ink import marks_of
from tilmach_recognizer.pictures.learning.export import exported
from tilmach_recognizer.pictures.learning.fonts import find_fonts
from tilmach_recognizer.pictures.learning.line_scans import LinePrinter
from tilmach_recognizer.pictures.learning.network import Network
from tilmach_recognizer.pictures.learning.page_scans import HARSH, MILD, scanned_page
from tilmach_recognizer.pictures.learning.specimens import Specimens, alphabet_of, plain
from tilmach_recognizer.pictures.learning.task import ReadingTask
from tilmach_recognizer.pictures.line_reader import LineText
from tilmach_recognizer.pictures.lines import find_lines
from tilmach_recognizer.pictures.reader import Reader
from tilmach_recognizer.pictures.strips import HEIGHT
from tilmach_recognizer.pictures.tesseract import Tesseract
from tilmach_recognizer.pictures.visual_order import reordered, runs_right_to_left
from tilmach_recognizer.search import error_rate, learn_ngrams, tune
from tilmach_recognizer.settings import (
    ALPHABET,
    GRAPH,
    NGRAMS,
    ReaderSettings,
    SearchSettings,
)

SCHEDULE = Schedule(learning_rate=4e-3, weight_decay=0.05)

_LAST_SHARE = 0.12  # of the time, in which the held-out fonts are learnt too
_LAST_SCHEDULE = replace(SCHEDULE, learning_rate=SCHEDULE.learning_rate / 8)
_HELD_OUT_EVERY = 7  # one family in so many
_CHARACTER_WIDTH = 11  # pixels, on average
_NGRAM_ORDER = 6
_PAGES, _PAGE_LINES = 24, 8
_WORST_PAGE = 0.2  # so that a font of ornaments does not decide anything
_SEARCHES = [
    SearchSettings(width=8, lm_weight=weight, label_bonus=weight * bonus, threshold=7)
    for weight, bonus in product((0.15, 0.3, 0.45, 0.6, 0.8), (2, 3, 1))
]


class PrintShop:
    """The text, the alphabet and the fonts of one training."""

    def __init__(
        self, language: Language, train: Sequence[str], dev: Sequence[str], fonts: Path
    ) -> None:
        self.sentences, self.dev_sentences = (
            list(filter(None, map(plain, map(language.in_plain_letters, s)))) for s in (train, dev)
        )
        counts = Counter("".join(self.sentences))
        self.alphabet, self.is_right_to_left = alphabet_of(counts), runs_right_to_left(counts)
        direction = {"is_right_to_left": self.is_right_to_left}
        self.train = Specimens(self.sentences, self.alphabet, **direction)
        self.dev = Specimens(self.dev_sentences, self.alphabet, **direction)
        sample = " ".join(random.Random(0).choices(self.sentences, k=40))[:300]
        self.printers = [LinePrinter(f, sample, **direction) for f in find_fonts(fonts, counts)]
        self.stretch = _CHARACTER_WIDTH / HEIGHT / median(p.character_width for p in self.printers)
        # By its first words, since "UKIJ Tuz Kitab" gives away much of "UKIJ Tuz".
        kinds = {p: tuple(regex.findall(r"\p{L}+", p.font.family)[:2]) for p in self.printers}
        held_out = sorted(set(kinds.values()))[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
        self.kept = [p for p in self.printers if kinds[p] not in held_out]
        self.held_out = [p for p in self.printers if kinds[p] in held_out] or self.printers


def train_reader(shop: PrintShop, tesseract: Tesseract | None, run: Run, folder: Path) -> None:
    """Some fonts are held out until the search is tuned and the reader is measured."""
    torch.manual_seed(0)
    network = Network(len(shop.alphabet))

    def task(printers: Sequence[LinePrinter], seed: int) -> ReadingTask:
        texts = {"train": shop.train, "dev": shop.dev}
        return ReadingTask(network, shop.alphabet, printers, shop.stretch, seed=seed, **texts)

    share = _LAST_SHARE if len(shop.kept) < len(shop.printers) else 0
    history = Trainer(task(shop.kept, 0), SCHEDULE, run.part(0, 1 - share)).train()
    save_history(history, "reader", folder)
    lines = [reordered(each, is_right_to_left=shop.is_right_to_left) for each in shop.sentences]
    learn_ngrams(lines, _NGRAM_ORDER, folder / NGRAMS)
    shop.alphabet.save(folder / ALPHABET)
    (folder / GRAPH).write_bytes(exported(network))
    _measured(shop, tesseract, folder).save(folder)
    if share:
        Trainer(task(shop.printers, 1), _LAST_SCHEDULE, run.part(1 - share, 1)).train()
        (folder / GRAPH).write_bytes(exported(network))


def _measured(shop: PrintShop, tesseract: Tesseract | None, folder: Path) -> ReaderSettings:
    settings = ReaderSettings(shop.is_right_to_left, shop.stretch, _SEARCHES[0], 1.0, None)
    settings.save(folder)
    reader, rng = Reader(folder), random.Random(0)
    truths, scores, others = [], [], []
    for number in range(_PAGES):
        page = scanned_page(
            rng.choices(shop.dev_sentences, k=_PAGE_LINES),
            shop.held_out[number * len(shop.held_out) // _PAGES].font,
            (MILD, HARSH)[number % 2],
            rng,
            is_right_to_left=shop.is_right_to_left,
            most_lines=_PAGE_LINES,
        )
        marks = marks_of(page.pixels)
        columns = find_lines(marks, is_right_to_left=shop.is_right_to_left)
        cells = [cell for column in columns for line in column for cell in line]
        truths.append(" ".join(page.lines))
        scores.append([reader.scores(cell.cut(marks)) for cell in cells])
        if tesseract:
            others.append(tesseract.read(marks, cells, DEFAULT_TIMEOUT_SECONDS))

    def errors(pages: Sequence[Sequence[LineText]]) -> float:
        texts = (plain(" ".join(line.text for line in lines)) for lines in pages)
        rates = (error_rate([text], [truth]) for text, truth in zip(texts, truths, strict=True))
        return fmean(min(rate, _WORST_PAGE) for rate in rates)

    def own_errors() -> float:
        return errors([list(map(reader.text_of, lines)) for lines in scores])

    tune(reader.search, _SEARCHES, own_errors)
    return replace(
        settings,
        search=reader.search.settings,
        error_rate=own_errors(),
        tesseract_error_rate=errors(others) if tesseract else None,
    )
