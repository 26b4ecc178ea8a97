"""The step that keeps the aligned corpus in the model, for the nearest pairs and for learning."""

from functools import partial
from pathlib import Path

import numpy as np

from tilmach_common.evidence import corpus
from tilmach_common.evidence.hashed_views import key_hash, view_names
from tilmach_common.model.vocabulary import Sentences
from tilmach_training.steps.alignments import aligned_corpus, alignment_parts
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Step


def example_steps(context: TrainingContext) -> list[Step]:
    names = view_names(context.inputs.granularities)
    return [
        each.step(corpus.FOLDER, alignment_parts(context, names[2]), partial(_save, each, names))
        for each in context.versions
    ]


def _save(context: TrainingContext, names: list[str], folder: Path) -> None:
    sources = []
    for name in names:
        vocabulary, sentences = context.sources[name]
        hashes = np.array(list(map(key_hash, vocabulary.spellings())), np.uint32)
        sources.append((name, Sentences(hashes[sentences.words], sentences.offsets)))
    # The alignment to whole words, which keeps the characters of a Chinese word together.
    alignment = aligned_corpus(context, names[2]).alignments[-1]
    target = context.target
    corpus.save_examples(folder, sources, target.vocabulary, target.tokens, alignment)
