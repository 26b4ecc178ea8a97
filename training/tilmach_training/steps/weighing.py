"""Weighs several corpora, and monolingual text, by how well they predict the dev set."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilmach_common.console import say, step
from tilmach_common.model.storage import map_arrays, write_arrays
from tilmach_common.model.system import WORD
from tilmach_common.model.vocabulary import Sentences
from tilmach_common.ngram.mixture import Mask, Mixture, Vector, mixture_weights
from tilmach_segmenter import segmenter
from tilmach_training.corpus.domains import find_domains
from tilmach_training.corpus.training_text import LM_ORDER, TargetText
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step

_FOLDER = "corpus_weights"  # in the workspace's scratch
# A translation suits other text more often than a wording does, and no pair is worthless.
_DAMPING, _LEAST_WEIGHT = 0.75, 0.05
_LEAST_SHARE = 0.02  # so that a few pairs cannot make all the others count for nothing
_MOST_LINES = 10  # of the report


def weighing_steps(context: TrainingContext) -> list[Step]:
    weigh = partial(_weigh_corpora, context)
    return [Step(_FOLDER, [Given.CORPUS, segmenter.FOLDER], weigh, kept=False)]


def weight_parts(context: TrainingContext) -> list[str]:
    """What a step that calls `pair_weights` or `save_language_model` declares.

    A dev set that was drawn from all the corpora would say that they are all alike.
    """
    has_several = len({pair.corpus for pair in context.pairs}) > 1
    return [_FOLDER] if has_several and context.inputs.has_own_dev else []


def pair_weights(context: TrainingContext) -> Vector | None:
    if not weight_parts(context):
        return None
    return map_arrays(context.workspace.scratch / _FOLDER, ["weights"])["weights"]


def save_language_model(
    context: TrainingContext, monolingual: Sequence[Sequence[str]], folder: Path, unit: str = WORD
) -> str:
    """Its vocabulary starts with the corpus's. Returns a note for the user."""
    if not (monolingual or weight_parts(context)):
        text = context.target_in(unit)
        text.language_model().save(folder, text.vocabulary)
        return ""
    domains = None
    if weight_parts(context):
        domains = map_arrays(context.workspace.scratch / _FOLDER, ["domains"])["domains"]
    texts = _Texts(context, domains, monolingual, unit)
    weights = texts.weights()
    texts.mixture.model(texts.parts, weights.tolist(), texts.monolingual).save(
        folder, texts.vocabulary
    )
    return f"{weights[-1]:.0%} of it from the monolingual text" if monolingual else ""


class _Texts:
    """The corpus, the monolingual text and the dev set, end to end.

    The parts of their mixture are the whole corpus, each domain, and the monolingual text.
    """

    def __init__(
        self,
        context: TrainingContext,
        domains: NDArray[np.intp] | None,
        monolingual: Sequence[Sequence[str]] = (),
        unit: str = WORD,
    ) -> None:
        inputs, corpus = context.inputs, context.target_sentences
        split = context.splitter(unit)
        text = TargetText.of([*corpus, *monolingual], split)
        self.vocabulary = text.vocabulary
        words = (context.target_words(pair, as_classes=True) for pair in inputs.dev)
        dev = Sentences.of(self.vocabulary.ids(chain(*map(split, own))) for own in words)
        self.mixture = Mixture(Sentences.joined([text.tokens, dev]), len(self.vocabulary), LM_ORDER)
        places = np.arange(len(text.tokens) + len(dev))
        self._dev = places >= len(text.tokens)
        self._held_out = (len(inputs.train) <= places) & (places < len(corpus))
        self.parts: list[Mask] = [places < len(corpus)]
        self.monolingual = ~(self.parts[0] | self._dev)
        if domains is not None:
            of_place = np.pad(domains, (0, len(places) - len(domains)), constant_values=-1)
            self.parts += [of_place == domain for domain in np.unique(domains)]
        if monolingual:
            self.parts.append(self.monolingual)

    def weights(self) -> Vector:
        parts = [part & ~self._held_out for part in self.parts]
        return mixture_weights(self.mixture.likelihoods(parts, self._dev))


def _weigh_corpora(context: TrainingContext, folder: Path) -> None:
    """A pair counts as much as a word of it does in the best mixture of language models."""
    text, corpora = context.target.tokens, np.array([pair.corpus for pair in context.pairs])
    with step("Weighing the corpora"):
        domains = find_domains(text, corpora)
        of_all, *of_domains = _Texts(context, domains).weights()
        shares = np.bincount(domains, text.lengths) / len(text.words)
        ratios = of_all + np.array(of_domains) / np.maximum(shares, _LEAST_SHARE)
        weights = np.maximum((ratios / ratios.max()) ** _DAMPING, _LEAST_WEIGHT)[domains]
    for number, corpus in enumerate(context.inputs.memory):
        if any(pair.is_correction for pair in corpus.pairs):
            weights[corpora == number] = 1  # they say what the user wants, whatever the dev set is
    write_arrays(folder, {"domains": domains, "weights": weights})
    for number in np.unique(corpora)[:_MOST_LINES]:
        own = weights[corpora == number]
        values = " to ".join(dict.fromkeys(f"{value:.2f}" for value in (own.min(), own.max())))
        say(f"  {context.inputs.memory[number].name}: a pair counts as {values}")
