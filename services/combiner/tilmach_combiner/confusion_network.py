"""One sentence's confusion networks, and the paths through them as contract messages."""

from collections.abc import Sequence
from dataclasses import dataclass

import tilmach_native as native
from tilmach_combiner.ballots import Ballots
from tilmach_common.manifest import COMBINED
from tilmach_common.v1.common_pb2 import ConfusionNetwork, NBestList
from tilmach_common.vocabulary import Ids


@dataclass(frozen=True)
class Networks:
    """Everything that does not depend on the weights, so tuning builds it once."""

    ballots: Ballots
    votes: native.NgramVotes
    networks: list[native.ConfusionNetwork]  # one for each backbone
    lm_words: Ids  # the language model's number for each of the ballots' words

    def nbest(self, paths: Sequence[native.NetworkPath], feature_names: Sequence[str]) -> NBestList:
        nbest = NBestList(system=COMBINED, feature_names=feature_names)
        indexes: dict[tuple[int, float], int] = {}
        for path in paths:
            tokens = [indexes.setdefault(word, len(indexes)) for word in path.words]
            nbest.hypotheses.add(tokens=tokens, features=path.features, score=path.score)
        for token, confidence in indexes:
            nbest.tokens.append(self.ballots.tokens[token])
            nbest.tokens[-1].confidence = min(confidence, 1.0)
        return nbest

    def describe(self, path: native.NetworkPath, systems: Sequence[str]) -> ConfusionNetwork:
        network = self.networks[path.network]
        message = ConfusionNetwork(backbone_system=systems[network.backbone_system])
        for arcs, chosen in zip(network.slots, path.arcs, strict=True):
            slot = message.slots.add(chosen=chosen)
            for arc in arcs:
                slot.arcs.add(
                    text=""
                    if arc.token == native.EMPTY_ARC
                    else self.ballots.tokens[arc.token].text,
                    votes={
                        name: vote for name, vote in zip(systems, arc.votes, strict=True) if vote
                    },
                )
        return message
