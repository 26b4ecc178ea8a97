"""Lists the steps of a model, runs them, and writes its manifest."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from tilmach_combiner import combiner
from tilmach_common.console import say
from tilmach_common.model.manifest import COMBINED, LM, REVERSE, Manifest
from tilmach_common.model.storage import read_json
from tilmach_common.model.system import System
from tilmach_common.rpc.decoder_input import VOTING_NBEST_SIZE
from tilmach_decoder.phrase_scoring import TableSettings
from tilmach_training.corpus.training_text import LM_ORDER
from tilmach_training.steps.alignments import Aligner, alignment_steps
from tilmach_training.steps.base_model import DEV_DIGEST, HELD_OUT_PAIRS, dev_digest
from tilmach_training.steps.both_ways import SharedAlignments, reversed_inputs
from tilmach_training.steps.codec import codec_steps
from tilmach_training.steps.content import content_steps
from tilmach_training.steps.context import DEV_SCORE, Scorer, TrainingContext, Voter
from tilmach_training.steps.dictionaries import dictionary_steps
from tilmach_training.steps.examples import example_steps
from tilmach_training.steps.inputs import Inputs
from tilmach_training.steps.names import name_step
from tilmach_training.steps.recognizer import recognizer_steps
from tilmach_training.steps.shared import shared_steps
from tilmach_training.steps.step import Given, Runner, Step
from tilmach_training.steps.vote import VoteSteps
from tilmach_training.steps.without_memory import assemble_without_memory
from tilmach_training.steps.workspace import Workspace

# The systems to train, each with its engine's trainer.
Trainers = Mapping[System, Callable[[TrainingContext, System], Voter]]


def train_model(inputs: Inputs, trainers_for: Callable[[Inputs], Trainers], out: Path) -> None:
    trainers = trainers_for(inputs)
    with Workspace.open(out, inputs.fingerprint()) as workspace:
        if not inputs.train:
            context = TrainingContext(inputs, workspace, list(trainers))
            voters = [trainer(context, system) for system, trainer in trainers.items()]
            workspace.publish(assemble_without_memory(context, voters))
            return
        training = Training(inputs, trainers, workspace)
        manifest = training.run()
        if inputs.both_ways:
            say(f"The other direction, {inputs.target.tag} to {inputs.source.tag}:")
            other, inner = reversed_inputs(inputs), workspace.within(REVERSE)
            shared = SharedAlignments(training.context, training.runner.build)
            Training(other, trainers_for(other), inner, shared).run().seal(inner.model)
        workspace.publish(manifest)


class Training:
    """One run of training, in a workspace."""

    def __init__(
        self,
        inputs: Inputs,
        trainers: Trainers,
        workspace: Workspace,
        shared: Aligner | None = None,
    ) -> None:
        self._inputs, self._shared = inputs, shared
        self.context = TrainingContext(inputs, workspace, list(trainers))
        self._voters = [trainer(self.context, system) for system, trainer in trainers.items()]
        self.vote = VoteSteps(self.context, self._voters)

    def run(self) -> Manifest:
        self.runner.run()
        return self._manifest()

    @cached_property
    def runner(self) -> Runner:
        inputs = self._inputs
        # What a new version may change. Its corpus and morphology are the base model's.
        options = {
            Given.MONOLINGUAL_TEXT: inputs.monolingual,
            Given.DICTIONARIES: inputs.dictionaries,
            Given.LM_OPTIONS: inputs.lm,
            Given.SEQ2SEQ_OPTIONS: inputs.seq2seq,
            Given.PRETRAINED_OPTIONS: inputs.pretrained,
            Given.CHAT_OPTIONS: inputs.chat,
            Given.READER_OPTIONS: inputs.reader,
            Given.SPEECH_OPTIONS: inputs.speech,
            Given.WAKE_WORD_OPTIONS: inputs.wake_word,
        }
        changed = {Given.MEMORY, Given.VOTE_OPTIONS, *filter(options.get, options)}
        return Runner(self.steps(), self.context.workspace, base=inputs.base, changed=changed)

    def steps(self) -> list[Step]:
        steps = shared_steps(self.context) + content_steps(self.context) + codec_steps(self.context)
        steps += example_steps(self.context) + dictionary_steps(self.context)
        steps += [name_step(self.context), *alignment_steps(self.context, self._shared)]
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
        return steps + recognizer_steps(self.context)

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
            both_ways=inputs.both_ways,
            voting_nbest_size=VOTING_NBEST_SIZE,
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
