"""The weights with which the gateway rescores the combiner's n-best."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tilmach_common.storage import read_json, write_json
from tilmach_common.v1.combiner_pb2 import Rescoring


@dataclass(frozen=True)
class RescoringSettings:
    nbest_size: int
    weights: list[dict[str, float]]  # for each set of scorers, since any of them may be down

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "settings.json"))

    def save(self, folder: Path) -> None:
        write_json(folder / "settings.json", vars(self))

    def messages(self) -> list[Rescoring]:
        return [Rescoring(weights=each, nbest_size=self.nbest_size) for each in self.weights]
