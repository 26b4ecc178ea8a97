"""Lists the steps of a model, runs them, and writes its manifest."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from tilmach_combiner import combiner
from tilmach_common.model.manifest import COMBINED, LM, Manifest
from tilmach_common.model.storage import read_json
from tilmach_common.model.system import System
from tilmach_decoder.phrase_scoring import TableSettings
from tilmach_training.corpus.training_text import LM_ORDER
from tilmach_training.steps.base_model import DEV_DIGEST, HELD_OUT_PAIRS, dev_digest
from tilmach_training.steps.content import content_steps
from tilmach_training.steps.context import DEV_SCORE, Scorer, TrainingContext, Voter
from tilmach_training.steps.dictionaries import dictionary_steps
from tilmach_training.steps.examples import example_steps
from tilmach_training.steps.inputs import Inputs
from tilmach_training.steps.names import name_step
from tilmach_training.steps.shared import shared_steps
from tilmach_training.steps.step import Given, Runner, Step
from tilmach_training.steps.vote import VoteSteps
from tilmach_training.steps.without_memory import assemble_without_memory
from tilmach_training.steps.workspace import Workspace

# The systems to train, each with its engine's trainer.
Trainers = Mapping[System, Callable[[TrainingContext, System], Voter]]


def train_model(inputs: Inputs, trainers: Trainers, out: Path) -> None:
    with Workspace.open(out, inputs.fingerprint()) as workspace:
        if inputs.train:
            workspace.publish(Training(inputs, trainers, workspace).run())
        else:
            context = TrainingContext(inputs, workspace, list(trainers))
            voters = [trainer(context, system) for system, trainer in trainers.items()]
            workspace.publish(assemble_without_memory(context, voters))


class Training:
    """One run of training, in a workspace."""

    def __init__(self, inputs: Inputs, trainers: Trainers, workspace: Workspace) -> None:
        self._inputs = inputs
        self.context = TrainingContext(inputs, workspace, list(trainers))
        self._voters = [trainer(self.context, system) for system, trainer in trainers.items()]
        self.vote = VoteSteps(self.context, self._voters)

    def run(self) -> Manifest:
        inputs = self._inputs
        # What a new version may change. Its corpus and morphology are the base model's.
        options = {
            Given.MONOLINGUAL_TEXT: inputs.monolingual,
            Given.DICTIONARIES: inputs.dictionaries,
            Given.LM_OPTIONS: inputs.lm,
            Given.SEQ2SEQ_OPTIONS: inputs.seq2seq,
            Given.PRETRAINED_OPTIONS: inputs.pretrained,
            Given.CHAT_OPTIONS: inputs.chat,
        }
        changed = {Given.MEMORY, Given.VOTE_OPTIONS, *filter(options.get, options)}
        Runner(self.steps(), self.context.workspace, base=inputs.base, changed=changed).run()
        return self._manifest()

    def steps(self) -> list[Step]:
        steps = shared_steps(self.context) + content_steps(self.context)
        steps += example_steps(self.context) + dictionary_steps(self.context)
        steps.append(name_step(self.context))
        scorers: dict[str, Scorer] = {}
        for voter in self._voters:
            steps += voter.steps()
        if self._inputs.lm or self._inputs.inherits(LM):
            from tilmach_training.steps.neural_lm import TargetLm  # it needs PyTorch

            scorers[LM] = lm = TargetLm(self.context)
            steps += lm.steps()
        lms = list(scorers)
        scorers |= {voter.system.name: voter for voter in self._voters if voter.system.can_score}
        steps += self.vote.steps()
        if scorers:
            steps.append(self.vote.rescoring_step(scorers, lms))
        return steps

    def _manifest(self) -> Manifest:
        inputs, model = self._inputs, self.context.model
        folders = {voter.system.name: voter.settings_folder for voter in self._voters}
        rescored = (model / combiner.RESCORING_FOLDER).exists()
        folders[COMBINED] = combiner.RESCORING_FOLDER if rescored else combiner.SETTINGS_FOLDER
        scores = {name: read_json(model / folder / DEV_SCORE) for name, folder in folders.items()}
        systems = sorted((voter.system for voter in self._voters), key=lambda s: -scores[s.name])
        morphology_entries = len(inputs.morphology or ())
        if inputs.base:
            morphology_entries = inputs.base.manifest.training["morphology_entries"]
        choice = self.vote.choice()
        return Manifest(
            source_language=inputs.source.tag,
            target_language=inputs.target.tag,
            systems={s.name: replace(s, rank=rank) for rank, s in enumerate(systems)},
            base_granularity=choice.base_granularity,
            keep_repeats=choice.keep_repeats,
            training={
                "training_pairs": len(inputs.train),
                "dev_pairs": len(inputs.dev),
                HELD_OUT_PAIRS: len(inputs.held_out),
                DEV_DIGEST: dev_digest(inputs.dev),
                "morphology_entries": morphology_entries,
                "monolingual_sentences": len(inputs.monolingual),
                "lm_order": LM_ORDER,
                "phrase_table": asdict(TableSettings()),
                "dev_bleu": scores,
            },
        )
