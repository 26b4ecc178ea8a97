"""The steps that learn which words must be translated, which negate, and how marks are written."""

from functools import partial
from pathlib import Path

import numpy as np

from tilmach_common.console import step
from tilmach_common.model import target_style
from tilmach_common.model.content import NEGATION_FOLDER, STEMS_FOLDER, Negations
from tilmach_common.model.system import STEM
from tilmach_common.model.target_style import TargetStyle
from tilmach_common.text.negation import Negation
from tilmach_segmenter import segmenter
from tilmach_training.alignment.negation_markers import learn_exceptions, learn_markers
from tilmach_training.alignment.stem_statistics import stem_statistics
from tilmach_training.codec.quotes import with_learnt_quotes
from tilmach_training.steps.alignments import aligned_corpus, alignment_parts
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step
from tilmach_training.steps.weighing import pair_weights, weight_parts


def content_steps(context: TrainingContext) -> list[Step]:
    return [
        Step(NEGATION_FOLDER, [Given.CORPUS], partial(_learn_negation, context)),
        Step(STEMS_FOLDER, alignment_parts(context, STEM), partial(_count_stems, context)),
        Step(
            target_style.FOLDER,
            [segmenter.FOLDER, *weight_parts(context)],
            partial(_learn_style, context),
        ),
    ]


def _learn_negation(context: TrainingContext, folder: Path) -> None:
    """The plainest markers of either language say which pairs are negative."""
    inputs = context.inputs
    with step("Learning how the languages negate") as progress:
        sources = [pair.key.split() for pair in context.pairs]
        targets = [list(map(inputs.target.fold, pair.target_words)) for pair in context.pairs]
        source, target = (Negation.seed(each.tag) for each in (inputs.source, inputs.target))
        # A name such as 利未 must be ruled out first, or its translation would seem to negate.
        cautious = learn_exceptions(targets, _negative(sources, source), target)
        negative = _negative(targets, cautious)
        source = learn_exceptions(sources, negative, learn_markers(sources, negative, source))
        negative = _negative(sources, source)
        if inputs.target.spaced:  # otherwise a token is a character, and the seeds are all there is
            target = learn_markers(targets, negative, target)
        target = learn_exceptions(targets, negative, target)
        progress.result = f"{len(source.markers)} and {len(target.markers)} markers"
    Negations(source, target).save(folder)


def _negative(text: list[list[str]], negation: Negation) -> list[bool]:
    negating = set(filter(negation.negates, {word for words in text for word in words}))
    return [not negating.isdisjoint(words) for words in text]


def _count_stems(context: TrainingContext, folder: Path) -> None:
    stems, _ = context.table_source(STEM)
    stem_statistics(aligned_corpus(context, STEM), stems, context.target.vocabulary).save(folder)


def _learn_style(context: TrainingContext, folder: Path) -> None:
    text, vocabulary = context.target.tokens, context.target.vocabulary
    weights = pair_weights(context)
    of_tokens = None if weights is None else np.repeat(weights, text.lengths)
    counts = np.bincount(text.words, of_tokens, len(vocabulary))
    inputs, pairs = context.inputs, [pair.raw for pair in context.pairs]
    style = TargetStyle.of(vocabulary, counts, inputs.target)
    if inputs.target.spaced:
        style = with_learnt_quotes(style, pairs, inputs.source, inputs.target)
    style.save(folder)
