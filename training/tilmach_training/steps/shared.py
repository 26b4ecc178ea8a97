"""The steps that every model needs: its memory, segmenter, n-gram model and word alignments."""

import sys
from functools import partial
from pathlib import Path

from tilmach_common.console import step
from tilmach_common.model import memory
from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.storage import write_json
from tilmach_decoder import decoder
from tilmach_segmenter import segmenter
from tilmach_segmenter.forgetting import copy_with_only
from tilmach_segmenter.training import train_segmenter
from tilmach_training.alignment.lexical_fit import LexicalFit
from tilmach_training.alignment.word_alignment import align
from tilmach_training.corpus.atom_classes import translated_atoms
from tilmach_training.corpus.memory_entries import memory_entries
from tilmach_training.corpus.training_text import TargetText
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step
from tilmach_training.steps.weighing import save_language_model, weighing_steps, weight_parts

_TARGET_UNITS = ("tokens", "words")  # the source is aligned to each


def shared_steps(context: TrainingContext) -> list[Step]:
    alignments = (
        Step(
            alignment_folder(granularity),
            [Given.CORPUS, segmenter.FOLDER],
            partial(_align, context, granularity),
            kept=False,
        )
        for granularity in context.aligned_granularities
    )
    learnt_from: list[str | Given] = [Given.CORPUS, segmenter.FOLDER]
    texts = [*learnt_from, Given.MONOLINGUAL_TEXT, *weight_parts(context)]
    ngrams = (
        each.step(decoder.LANGUAGE_MODEL_FOLDER, texts, partial(_estimate_ngrams, each))
        for each in context.versions
    )
    steps = [
        Step(memory.FOLDER, [Given.MEMORY], partial(_save_memory, context)),
        Step(
            segmenter.FOLDER, [Given.CORPUS, Given.MORPHOLOGY], partial(_train_segmenter, context)
        ),
        *weighing_steps(context),
        *ngrams,
        *alignments,
    ]
    if context.tuning is not context:
        steps.append(context.tuning.step(segmenter.FOLDER, learnt_from, partial(_forget, context)))
    return steps


def alignment_folder(granularity: str) -> str:
    return f"alignment-{granularity}"


def aligned_corpus(context: TrainingContext, granularity: str) -> AlignedCorpus:
    folder = context.workspace.scratch / alignment_folder(granularity)
    alignments = [Alignment.load(folder / unit).head(len(context.pairs)) for unit in _TARGET_UNITS]
    return AlignedCorpus(context.sources[granularity][1], context.target.tokens, alignments)


def _save_memory(context: TrainingContext, folder: Path) -> None:
    memory.save_entries(memory_entries(context.inputs.memory, context.inputs.source), folder)


def _train_segmenter(context: TrainingContext, folder: Path) -> None:
    inputs = context.inputs
    with step("Training the segmenter"):
        sentences = [list(map(sys.intern, pair.key.split())) for pair in context.pairs]
        target = TargetText.of((pair.target_words for pair in context.pairs), inputs.target)
        judge = LexicalFit(sentences, target.tokens)
        train_segmenter(sentences, inputs.morphology, judge, inputs.source, folder)
        lines = segmenter.Segmenter(folder, inputs.source).lines
        pairs = ((lines.split(pair.raw.source).words, pair.raw.target) for pair in context.pairs)
        write_json(folder / segmenter.TRANSLATED, translated_atoms(pairs), indent=0)


def _forget(context: TrainingContext, folder: Path) -> None:
    words = {word for pair in context.tuning.pairs for word in pair.key.split()}
    copy_with_only(words, context.model / segmenter.FOLDER, folder)


def _estimate_ngrams(context: TrainingContext, folder: Path) -> None:
    with step("Estimating the language model") as progress:
        progress.result = save_language_model(context, context.inputs.monolingual, folder)


def _align(context: TrainingContext, granularity: str, folder: Path) -> None:
    source, target = context.sources[granularity][1], context.target
    # The aligner samples at random, so the two runs differ even where words are tokens.
    with step(f"Aligning by {granularity}") as progress:
        target.to_tokens(source, align(source, target.words)).save(folder / "words")
        progress.report(1, 2)
        align(source, target.tokens).save(folder / "tokens")
