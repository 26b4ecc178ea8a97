"""An existing model, from which training makes a new version with neural parts added."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from tilmach.training.cleaning import CleanPair
from tilmach.training.vote_choice import VoteOptions
from tilmach.training.workspace import Workspace
from tilmach_combiner import combiner
from tilmach_combiner.settings import AlignerName, CombinerSettings, Vote
from tilmach_common.errors import InvalidInputError
from tilmach_common.manifest import LM, SEQ2SEQ, Manifest
from tilmach_segmenter import segmenter

_ALWAYS = (segmenter.FOLDER, "decoder", combiner.LANGUAGE_MODEL_FOLDER, combiner.LEXICON_FOLDER)
_OPTIONAL = (combiner.MONOLINGUAL_MODEL_FOLDER, LM, SEQ2SEQ)

DEV_DIGEST = "dev_digest"


def dev_digest(dev: Sequence[CleanPair]) -> str:
    return hashlib.sha256(ascii(sorted(pair.raw.source for pair in dev)).encode()).hexdigest()


@dataclass(frozen=True)
class BaseModel:
    path: Path
    manifest: Manifest

    @classmethod
    def load(cls, path: Path) -> Self:
        optional = filter(Manifest.load(path).files, _OPTIONAL)
        return cls(path, Manifest.load(path, *_ALWAYS, combiner.SETTINGS_FOLDER, *optional))

    @property
    def granularities(self) -> tuple[str, ...]:
        return tuple(name for name in self.manifest.systems if name != SEQ2SEQ)

    @property
    def vote(self) -> VoteOptions:
        settings, manifest = (
            CombinerSettings.load(self.path / combiner.SETTINGS_FOLDER),
            self.manifest,
        )
        method = Vote(settings.vote), AlignerName(settings.aligner)
        return VoteOptions(*method, manifest.base_granularity, manifest.keep_repeats)

    def check_corpus(self, train: Sequence[CleanPair], dev: Sequence[CleanPair]) -> None:
        """Tuning on sentences that its tables have seen would trust them far too much."""
        before = [self.manifest.training[name] for name in ("training_pairs", "dev_pairs")]
        if before != [len(train), len(dev)]:
            raise InvalidInputError(
                f"{self.path} was made from {before[0]:,} training and {before[1]:,} dev pairs, "
                f"and these are {len(train):,} and {len(dev):,}. Give the same --train and --dev."
            )
        if self.manifest.training.get(DEV_DIGEST) not in (None, dev_digest(dev)):
            raise InvalidInputError(
                f"{self.path} was tuned on other sentences. Give the same --train and --dev, with "
                "their rows in the same order."
            )

    def copy_into(self, workspace: Workspace, renewed: set[str]) -> None:
        for part in (*_ALWAYS, *_OPTIONAL):
            if part not in renewed and self.manifest.files(part):
                workspace.build(workspace.model / part, partial(self._copy, part))

    def _copy(self, part: str, folder: Path) -> None:
        for name in self.manifest.files(part):
            copy = folder / Path(name).relative_to(part)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, copy)  # not its mode: the original may be read-only
