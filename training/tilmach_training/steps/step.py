"""A step of training, and the runner that decides which steps to run, skip or copy."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path

from tilmach_training.steps.base_model import BaseModel
from tilmach_training.steps.workspace import Workspace


class Given(Enum):
    """The inputs that come from the user, and not from another step."""

    CORPUS = auto()  # the cleaned training and dev pairs
    MEMORY = auto()  # all pairs as they were written
    MORPHOLOGY = auto()
    MONOLINGUAL_TEXT = auto()
    DICTIONARIES = auto()
    LM_OPTIONS = auto()
    SEQ2SEQ_OPTIONS = auto()
    PRETRAINED_OPTIONS = auto()
    CHAT_OPTIONS = auto()
    READER_OPTIONS = auto()
    SPEECH_OPTIONS = auto()
    WAKE_WORD_OPTIONS = auto()
    VOTE_OPTIONS = auto()


@dataclass(frozen=True)
class Step:
    """Fills one folder, reading only what it declares."""

    output: str  # the folder
    inputs: Sequence[str | Given]  # other steps, by their outputs
    run: Callable[[Path], object]
    kept: bool = True  # whether the output is part of the model, or only of use in training


class Runner:
    """Builds each output after its inputs, as make does.

    An output that an interrupted run left is kept. One that the base model has is copied, unless
    it depends on something that is `changed`.
    """

    def __init__(
        self,
        steps: Iterable[Step],
        workspace: Workspace,
        *,
        base: BaseModel | None = None,
        changed: Collection[Given] = (),
    ) -> None:
        self._steps = {step.output: step for step in steps}
        self._workspace, self._base, self._changed = workspace, base, changed

    def run(self) -> None:
        for step in self._steps.values():
            if step.kept:
                self._build(step)

    def build(self, output: str) -> None:
        self._build(self._steps[output])

    def _build(self, step: Step) -> None:
        folder = (self._workspace.model if step.kept else self._workspace.scratch) / step.output
        if folder.exists():
            return
        if self._base and step.kept and not self._is_new(step.output):
            self._workspace.build(folder, partial(self._base.copy, step.output))
            return
        for name in step.inputs:
            if not isinstance(name, Given):
                self._build(self._steps[name])
        self._workspace.build(folder, step.run)

    def _is_new(self, name: str | Given) -> bool:
        if isinstance(name, Given):
            return name in self._changed
        step = self._steps[name]
        if step.kept and not (self._base and self._base.has(name)):
            return True
        return any(map(self._is_new, step.inputs))
