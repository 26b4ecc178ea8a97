"""The weights with which the gateway rescores the combiner's n-best."""

from dataclasses import dataclass

from tilmach_common.model.storage import StoredSettings
from tilmach_common.v1.combiner_pb2 import Rescoring


@dataclass(frozen=True)
class RescoringSettings(StoredSettings):
    """How many of the vote's best translations to rank again, and with which weights."""

    nbest_size: int
    weights: list[dict[str, float]]  # for each set of scorers, since any of them may be down

    def messages(self) -> list[Rescoring]:
        return [Rescoring(weights=each, nbest_size=self.nbest_size) for each in self.weights]
