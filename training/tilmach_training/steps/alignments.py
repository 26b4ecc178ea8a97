"""The steps that align the corpus, and the two alignments that each phrase table is made from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from tilmach_common.console import step
from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.system import CHARACTER, MORPHEME, STEM, WORD
from tilmach_segmenter import segmenter
from tilmach_training.alignment.word_alignment import align
from tilmach_training.steps.context import WHOLE, TrainingContext
from tilmach_training.steps.step import Given, Step

Units = tuple[str, str]  # of the source and of the target
Aligner = Callable[[TrainingContext, Units], Alignment]


def alignment_steps(context: TrainingContext, shared: Aligner | None) -> list[Step]:
    """Each runs only if another step needs it. `shared` gives links that are already known."""
    return [
        Step(
            alignment_folder(units),
            [Given.CORPUS, segmenter.FOLDER, *context.target_parts(units[1])],
            partial(_align, context, units, shared),
            kept=False,
        )
        for units in wanted_alignments(context)
    ]


def wanted_alignments(context: TrainingContext) -> list[Units]:
    inputs = context.inputs
    wanted = [(system.reads, system.writes) for system in inputs.systems]
    wanted += ((reads, WORD) for reads in (*inputs.granularities, STEM))
    return list(dict.fromkeys(units for each in wanted for units in _runs(context, *each)))


def alignment_parts(context: TrainingContext, reads: str, writes: str = WORD) -> list[str]:
    """What a step that calls `aligned_corpus` declares."""
    return list(map(alignment_folder, _runs(context, reads, writes)))


def aligned_corpus(context: TrainingContext, reads: str, writes: str = WORD) -> AlignedCorpus:
    """The last of its alignments keeps each target word's tokens together."""
    source, target, alignments = context.table_source(reads)[1], context.target_in(writes), []
    for units in _runs(context, reads, writes):
        found = Alignment.load(context.workspace.scratch / alignment_folder(units)).head(
            len(context.pairs)
        )
        if units[0] != reads:  # a word may be several tokens, and a stem is always one
            words, places = context.table_source(WORD)[1], context.word_starts(WORD)
            aligned = context.target_in(units[1]).tokens
            tokens, targets = AlignedCorpus(words, aligned, []).linked_positions(found)
            stems = np.searchsorted(places, tokens, side="right") - 1
            found = Alignment.of_positions(source, aligned, stems, targets)
        if units[1] != writes:
            found = target.to_tokens(source, context.target_in(units[1]).to_words(source, found))
        alignments.append(found)
    return AlignedCorpus(source, target.tokens, alignments)


def _runs(context: TrainingContext, reads: str, writes: str) -> list[Units]:
    """The aligner samples at random, so two runs differ even where words are tokens.

    Most forms of a word are too rare to be aligned well, so a rich target has morphs and stems.
    """
    if reads == STEM and CHARACTER in context.inputs.granularities:
        reads = WORD  # a Chinese word is its own stem
    if not context.inputs.is_rich:
        return [(reads, WORD), (reads, WHOLE)]
    return [(reads, MORPHEME if writes == WORD else writes), (reads, STEM)]


def alignment_folder(units: Units) -> str:
    return "-".join(("alignment", *units))


def _align(context: TrainingContext, units: Units, shared: Aligner | None, folder: Path) -> None:
    source, target = context.table_source(units[0])[1], context.target_in(units[1]).tokens
    name = {WORD: "token", WHOLE: "word"}.get(units[1], units[1])
    with step(f"{'Sharing links of' if shared else 'Aligning'} {units[0]}s with {name}s"):
        (shared(context, units) if shared else align(source, target)).save(folder)
