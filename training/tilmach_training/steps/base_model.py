"""An existing model, from which training makes a new version with neural parts added."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tilmach_combiner import combiner
from tilmach_combiner.settings import CombinerSettings
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_segmenter import segmenter
from tilmach_training.corpus.cleaning import CleanPair
from tilmach_training.tuning.vote_choice import VoteOptions

DEV_DIGEST = "dev_digest"
HELD_OUT_PAIRS = "held_out_pairs_learnt"


def dev_digest(dev: Sequence[CleanPair]) -> str:
    return hashlib.sha256(ascii(sorted(pair.raw.source for pair in dev)).encode()).hexdigest()


@dataclass(frozen=True)
class BaseModel:
    """The model of `train --from`, with its files verified."""

    path: Path
    manifest: Manifest

    @classmethod
    def load(cls, path: Path) -> Self:
        parts = {name.partition("/")[0] for name in Manifest.load(path).checksums}
        return cls(path, Manifest.load(path, *sorted({segmenter.FOLDER, combiner.FOLDER} | parts)))

    @property
    def vote(self) -> VoteOptions:
        settings = CombinerSettings.load(self.path / combiner.SETTINGS_FOLDER)
        return VoteOptions(
            vote=settings.vote,
            aligner=settings.aligner,
            base_granularity=self.manifest.base_granularity,
            keep_repeats=self.manifest.keep_repeats,
        )

    @property
    def knows_held_out_pairs(self) -> bool:
        return bool(self.manifest.training.get(HELD_OUT_PAIRS))

    def check_corpus(self, train: Sequence[CleanPair], dev: Sequence[CleanPair]) -> None:
        """Tuning on sentences that its tables have seen would trust them far too much."""
        before = [self.manifest.training[name] for name in ("training_pairs", "dev_pairs")]
        if not before[0]:
            raise InvalidInputError(
                f"{self.path} was made with no memory, so there is nothing to build on. Leave out "
                "--from, and give its --pretrained or --chat-server again."
            )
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

    def has(self, part: str) -> bool:
        return bool(self.manifest.files(part))

    def copy(self, part: str, folder: Path) -> None:
        for name in self.manifest.files(part):
            copy = folder / Path(name).relative_to(part)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, copy)  # not its mode: the original may be read-only
