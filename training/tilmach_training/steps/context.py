"""What the steps of one training run share."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from tilmach_common.console import StepProgress, step
from tilmach_common.model.rescoring import Scores
from tilmach_common.model.system import System
from tilmach_common.model.vocabulary import Sentences, Vocabulary
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_formats.corpus import Pair
from tilmach_segmenter import segmenter
from tilmach_training.corpus.training_text import TargetText, source_texts
from tilmach_training.steps.inputs import Inputs
from tilmach_training.steps.step import Step
from tilmach_training.steps.workspace import Workspace
from tilmach_training.tuning.dev_set import DevSet
from tilmach_training.tuning.tuner import Tuner

DEV_SCORE = "dev_bleu.json"  # in each folder of tuned settings


class Scorer(Protocol):
    """Scores given translations of held-out sentences, for tuning the rescoring."""

    def score(
        self, sentences: DevSet, lists: Sequence[NBestList], progress: StepProgress
    ) -> list[Scores]: ...


class Voter(Scorer, Protocol):
    """How an engine trains one system. It is asked for scores only if the system can score."""

    system: System
    settings_folder: str  # the output of its last step

    def steps(self) -> list[Step]: ...

    def translate(self, sentences: DevSet, *, keep_repeats: bool) -> list[NBestList]: ...


class TrainingContext:
    """The inputs and the workspace, and the corpus in the forms that several steps need."""

    def __init__(self, inputs: Inputs, workspace: Workspace, systems: Sequence[System]) -> None:
        self.inputs, self.workspace = inputs, workspace
        self.model: Path = workspace.model
        self._granularities = dict.fromkeys(system.reads for system in systems)

    @cached_property
    def target(self) -> TargetText:
        return TargetText.of((pair.target_words for pair in self.inputs.train), self.inputs.target)

    @cached_property
    def segmenter(self) -> segmenter.Segmenter:
        return segmenter.Segmenter(self.model / segmenter.FOLDER, self.inputs.source)

    @cached_property
    def sources(self) -> dict[str, tuple[Vocabulary, Sentences]]:
        """The training sources in each granularity."""
        with step("Segmenting the corpus") as progress:
            lines = (pair.raw.source for pair in progress.track(self.inputs.train))
            return source_texts(map(self._segment, lines), self.inputs.granularities)

    @cached_property
    def dev(self) -> DevSet:
        return self.held_out([pair.raw for pair in self.inputs.dev])

    def held_out(self, pairs: Sequence[Pair]) -> DevSet:
        tuner = Tuner([pair.target for pair in pairs], self.inputs.target)
        return DevSet([self._segment(pair.source) for pair in pairs], tuner)

    def _segment(self, line: str) -> SegmentedSentence:
        return self.segmenter.segment_line(line, self._granularities)
