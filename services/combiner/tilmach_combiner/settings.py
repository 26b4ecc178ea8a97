"""The combiner's tuned weights and constants."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import tilmach_native as native
from tilmach_common.storage import read_json, write_json

# In the order of native/src/combiner/network_search.h, with their starting weights.
SHARED_WEIGHTS = {"log_confidence": 0.3, "language_model": 0.1, "empty_arcs": 0.0, "words": -0.3}
SYSTEM_WEIGHTS = {
    "backbone": 0.0,
    "slot_votes": 0.0,
    **{f"{n}gram_votes": 0.4 for n in range(1, native.VOTE_ORDER + 1)},
}
# Arguments of native.IhmmOptions. A model records them, so that it keeps its behaviour.
_IHMM = {"jump_exponent": 2.0, "null_transition": 0.1, "null_emission": 0.05}


def default_weights(priors: dict[str, float]) -> dict[str, float]:
    return SHARED_WEIGHTS | {
        f"{system}.{name}": weight * prior
        for system, prior in priors.items()
        for name, weight in SYSTEM_WEIGHTS.items()
    }


def equal_priors(systems: Iterable[str]) -> dict[str, float]:
    names = list(systems)
    return dict.fromkeys(names, 1 / len(names))


@dataclass(frozen=True)
class CombinerSettings:
    priors: dict[str, float]  # each system's share of the vote
    weights: dict[str, float]
    # A hypothesis's posterior is proportional to exp(scale * score).
    posterior_scale: float = 1.5
    # Hypotheses below this share of their system's best posterior are not worth aligning.
    posterior_floor: float = 0.001
    # The rest of a word pair's similarity comes from its spelling.
    semantic_share: float = 0.3
    # Surface similarity is exp(sharpness * (overlap - 1)).
    surface_sharpness: float = 3.0
    ihmm: dict[str, float] = field(default_factory=_IHMM.copy)

    @classmethod
    def load(cls, folder: Path) -> "CombinerSettings":
        return cls(**read_json(folder / "settings.json"))

    def save(self, folder: Path) -> None:
        write_json(folder / "settings.json", vars(self))
