"""Makes a model of outside voters alone, for a user who has no translation memory yet."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tilmach_combiner import combiner, features
from tilmach_combiner.settings import CombinerSettings, Vote, equal_priors
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import STEM
from tilmach_common.text.cldr import find_locale
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_segmenter import segmenter
from tilmach_segmenter.training import save_untrained_segmenter
from tilmach_training.steps.context import TrainingContext, Voter
from tilmach_training.steps.step import Runner, Step


def assemble_without_memory(context: TrainingContext, voters: Sequence[Voter]) -> Manifest:
    """With nothing to tune on, the voters choose among whole sentences, with equal votes."""
    inputs, systems = context.inputs, {voter.system.name: voter.system for voter in voters}

    def save_vote(folder: Path) -> None:
        weights = features.sentence_weights(systems)
        CombinerSettings(equal_priors(systems), weights, Vote.SENTENCE).save(folder)

    steps = [
        Step(segmenter.FOLDER, [], partial(save_untrained_segmenter, _script(inputs.source))),
        *(step for voter in voters for step in voter.steps()),
        Step(combiner.SETTINGS_FOLDER, [], save_vote),
    ]
    Runner(steps, context.workspace).run()
    training = {"training_pairs": 0, "dev_pairs": 0}
    return Manifest(inputs.source.tag, inputs.target.tag, systems, STEM, training=training)


def _script(language: Language) -> str:
    """That of the language's own name. Empty if it is unknown, or if Japanese mixes several."""
    locale = None if language.tag == "ja" else find_locale(language.tag)
    return script_of(locale.language_name or "") if locale else ""
