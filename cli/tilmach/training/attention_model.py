"""Trains the attention model, and tunes its search."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from tilmach.console import step
from tilmach.training.cleaning import CleanPair
from tilmach.training.dev_set import DevSet
from tilmach.training.inputs import Inputs
from tilmach.training.neural_run import shown_run
from tilmach.training.term_pairs import term_pairs
from tilmach.training.workspace import Workspace
from tilmach_common.nbest import all_words
from tilmach_common.neural.training import History
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_gateway.outcome import decoder_input
from tilmach_segmenter.segmenter import Segmenter
from tilmach_seq2seq.model import Request, Seq2seq
from tilmach_seq2seq.settings import (
    GRANULARITY,
    NETWORK_FOLDER,
    SEARCH_FOLDER,
    SearchSettings,
    Seq2seqOptions,
    Shape,
)
from tilmach_seq2seq.training import Example, train_seq2seq

_BEAM_WIDTHS = (10, 5)
_ALPHAS = (0.7, 0.5, 1.0, 1.3, 1.6, 2.0, 2.5)  # the first wins a tie
_USEFUL_EPOCHS = 10


def train_network(
    workspace: Workspace,
    inputs: Inputs,
    options: Seq2seqOptions,
    segmenter: Segmenter,
    folder: Path,
) -> None:
    def examples(pairs: Sequence[CleanPair]) -> list[Example]:
        views = (
            segmenter.segment_line(p.raw.source, [GRANULARITY]).views for p in progress.track(pairs)
        )
        sources = [decoder_input(each[GRANULARITY]) for each in views]
        words = [pair.target_words for pair in pairs]
        terms = term_pairs(sources, words, inputs.target)
        return list(map(Example, sources, map(inputs.target.tokens, words), terms))

    with step("Preparing the attention model's text") as progress:
        train, dev = examples(inputs.train), examples(inputs.dev)
    checkpoint = workspace.scratch / "seq2seq.safetensors"
    advise = partial(advice_on_time, options)
    with shown_run("attention model", options.minutes, options.epochs, checkpoint, advise) as run:
        train_seq2seq(train, dev, Shape(options.arch), run, folder)


def advice_on_time(options: Seq2seqOptions, history: History) -> str | None:
    """A network that is cut short slows translation as much as a good one, and adds little."""
    wanted = min(_USEFUL_EPOCHS, options.epochs)
    minutes_each = history.seconds / 60 / history.epochs[-1]
    if options.minutes >= minutes_each * wanted / 2:
        return None
    return (
        f"The time limit allows only {options.minutes / minutes_each:.1f} epochs, which may add "
        f"nothing to the vote. For {wanted}, give --seq2seq-minutes "
        f"{math.ceil(minutes_each * wanted)}."
    )


class AttentionOnDev:
    """A model's trained network, with the dev set. Each beam width is searched once."""

    def __init__(self, model: Path, dev: DevSet) -> None:
        self._model, self._dev = model, dev
        self._searched: Callable[[int], list[NBestList]] = cache(self._search)

    def tune(self) -> tuple[SearchSettings, float]:
        choices = [SearchSettings(width, alpha) for width in _BEAM_WIDTHS for alpha in _ALPHAS]
        scores = {choice: self._dev.tuner.bleu(self._ranked(choice)) for choice in choices}
        return max(scores.items(), key=lambda item: item[1])

    def lists(self) -> list[NBestList]:
        return list(self._ranked(SearchSettings.load(self._model / SEARCH_FOLDER)))

    def score(self, sentence: int, nbest: NBestList) -> list[float]:
        return self._seq2seq.score(self._sources[sentence], all_words(nbest))

    @cached_property
    def _seq2seq(self) -> Seq2seq:
        return Seq2seq.load(self._model / NETWORK_FOLDER, SearchSettings())

    @cached_property
    def _sources(self) -> list[SourceSentence]:
        return [decoder_input(sentence.views[GRANULARITY]) for sentence in self._dev.sentences]

    def _search(self, width: int) -> list[NBestList]:
        seq2seq = replace(self._seq2seq, search=SearchSettings(width))
        return seq2seq.translate([Request(source, width) for source in self._sources])

    def _ranked(self, search: SearchSettings) -> Iterator[NBestList]:
        for nbest in self._searched(search.beam_width):
            for hypothesis in nbest.hypotheses:
                hypothesis.score = search.score(*hypothesis.features)
            nbest.hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
            yield nbest
