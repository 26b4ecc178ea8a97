"""What a model learnt about content: which words must be translated, and which negate."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.storage import StoredSettings
from tilmach_common.text.negation import Negation

# Within a model.
STEMS_FOLDER, NEGATION_FOLDER = "content/stems", "content/negation"


@dataclass(frozen=True)
class StemStatistics(StoredSettings):
    """Each source stem's importance and fertility, as SourceToken defines them."""

    stems: dict[str, tuple[float, float]]
    unseen: tuple[float, float]  # of any other stem
    unlinked: list[str] = field(default_factory=list)  # those that no pair shows a translation of

    @property
    def linked(self) -> set[str]:
        return self.stems.keys() - self.unlinked

    @classmethod
    def of_model(cls, model: Path) -> Self | None:
        has_them = Manifest.load(model).verified(model, STEMS_FOLDER)
        return cls.load(model / STEMS_FOLDER) if has_them else None


@dataclass(frozen=True)
class Negations(StoredSettings):
    """How the two languages of a model negate."""

    source: Negation
    target: Negation

    @classmethod
    def of_model(cls, model: Path) -> Self:
        """A model that learnt none knows only each language's plainest markers."""
        manifest = Manifest.load(model)
        if manifest.verified(model, NEGATION_FOLDER):
            return cls.load(model / NEGATION_FOLDER)
        return cls(Negation.seed(manifest.source_language), Negation.seed(manifest.target_language))
