"""A trained combiner: n-best lists in, confusion networks, and the best paths out."""

from dataclasses import dataclass
from pathlib import Path

import tilmach_native as native
from tilmach_combiner.aligners import Aligner, IhmmAligner
from tilmach_combiner.backbone import choose_backbones
from tilmach_combiner.ballots import Ballots
from tilmach_combiner.confusion_network import Networks
from tilmach_combiner.settings import SHARED_WEIGHTS, SYSTEM_WEIGHTS, CombinerSettings
from tilmach_combiner.similarity import SemanticSimilarity
from tilmach_common import limits
from tilmach_common.ngram_model import LanguageModel
from tilmach_common.text.language import Language
from tilmach_common.v1.combiner_pb2 import Candidates, CombinedSentence

# Within a model.
FOLDER = "combiner"
LANGUAGE_MODEL_FOLDER = f"{FOLDER}/language_model"
LEXICON_FOLDER = f"{FOLDER}/lexicon"
SETTINGS_FOLDER = f"{FOLDER}/search"


@dataclass(frozen=True)
class Combiner:
    language: Language
    lm: LanguageModel
    semantics: SemanticSimilarity  # its target words have the language model's numbers
    settings: CombinerSettings

    @classmethod
    def load(
        cls, model: Path, language: Language, settings: CombinerSettings | None = None
    ) -> "Combiner":
        return cls(
            language,
            LanguageModel.load(model / LANGUAGE_MODEL_FOLDER),
            SemanticSimilarity.load(model / LEXICON_FOLDER),
            settings or CombinerSettings.load(model / SETTINGS_FOLDER),
        )

    def build_networks(self, candidates: Candidates, deadline: native.Deadline) -> Networks:
        limits.check_limit("source tokens", len(candidates.source), limits.MAX_SENTENCE_TOKENS)
        ballots = Ballots.collect(candidates.lists, self.settings)
        votes = native.NgramVotes(ballots.native)
        lm_words = self.lm.vocabulary.ids(ballots.words)
        semantic = self.semantics.matrix(candidates.source, lm_words)
        aligner: Aligner = IhmmAligner(ballots.words, semantic, self.language.spaced, self.settings)
        networks = [
            native.ConfusionNetwork(ballots.native, i, aligner.align(ballots, i, deadline))
            for i in choose_backbones(ballots, votes)
        ]
        return Networks(ballots, votes, networks, lm_words)

    def search(
        self,
        networks: Networks,
        nbest_size: int,
        deadline: native.Deadline,
        include_network: bool = False,
    ) -> CombinedSentence:
        paths = native.search_networks(
            networks.networks,
            networks.votes,
            self.lm.automaton,
            networks.lm_words,
            self._weights({int(system) for system in networks.ballots.systems}),
            native.NetworkSearchOptions(),
            nbest_size,
            deadline,
        )
        result = CombinedSentence(nbest=networks.nbest(paths, list(self.settings.weights)))
        if include_network:
            result.network.CopyFrom(networks.describe(paths[0], list(self.settings.priors)))
        return result

    def _weights(self, present: set[int]) -> list[float]:
        """Shares out the weights of absent systems' votes, which keeps the output's length."""
        weights = list(self.settings.weights.values())
        systems = range(len(self.settings.priors))
        for offset, name in enumerate(SYSTEM_WEIGHTS):
            if name == "backbone":
                continue
            places = [len(SHARED_WEIGHTS) + s * len(SYSTEM_WEIGHTS) + offset for s in systems]
            spare = sum(weights[places[s]] for s in systems if s not in present)
            for system in present:
                weights[places[system]] += spare / len(present)
        return weights
