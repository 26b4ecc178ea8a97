"""Predicts a translation's chrF from how the vote went, with no reference."""

import math
from collections import defaultdict
from dataclasses import dataclass

from tilmach_common.model.storage import StoredSettings
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.rpc.nbest import hypothesis_tokens
from tilmach_common.v1.combiner_pb2 import Candidates
from tilmach_common.v1.common_pb2 import ORIGIN_COPIED, TOKEN_KIND_WORD, NBestList

Features = dict[str, float]

_OF_DECODERS = frozenset(
    (
        "phrase_penalty",
        "distortion",
        "omission",
        "phrase_source_given_target",
        "lexical_source_given_target",
        "phrase_target_given_source",
        "lexical_target_given_source",
        "rarity",
    )
)
_OF_THE_VOTE = ("gram_votes", "log_confidence", "empty_arcs", "_source", "_target", "_words")


@dataclass(frozen=True)
class QualityModel(StoredSettings):
    """A logistic regression of sentence chrF on `quality_features`."""

    bias: float
    weights: Features

    def predict(self, features: Features) -> float:
        """From 0 to 100."""
        total = self.bias + sum(self.weights.get(name, 0) * x for name, x in features.items())
        # A dev set with no unknown words cannot teach what they cost.
        return min(50 * (1 + math.tanh(total / 2)), 100 * (1 - features.get("unknown", 0)))


def quality_features(candidates: Candidates, voted: NBestList, lm: LanguageModel) -> Features:
    """Of the best translation. They are means and shares, so a missing system changes little."""
    tokens = [token for token in hypothesis_tokens(voted) if token.text]
    size = len(tokens) + 1
    words = [token for token in candidates.source if token.kind == TOKEN_KIND_WORD]
    count = len(words) + 1
    letters = sum(len(token.text) for token in tokens) + 1
    expected = sum(word.fertility for word in words) + 1
    linked = {word for token in tokens for word in token.source_words}
    ids = [lm.vocabulary.target_id(token.text, token.atom_class) for token in tokens]
    cost = -lm.automaton.score_sentence(ids)
    features: Features = defaultdict(
        float,
        length=math.log(size),
        source_length=math.log(count),
        length_misfit=abs(math.log(size / expected)),
        fertility=expected / count,
        fluency=-cost / size,
        word_probability=math.exp(-cost / size),
        sentence_cost=math.log1p(cost),
        unknown=sum(token.unknown for token in candidates.source) / count,
        unseen_forms=sum(bool(word.fallback) for word in words) / count,
        omitted=sum(word.importance for word in words if word.word_index not in linked) / count,
        copied=sum(len(t.text) for t in tokens if t.origin == ORIGIN_COPIED) / letters,
        atoms=sum(len(t.text) for t in tokens if t.atom_class) / letters,
        unaligned=sum(not token.source_words for token in tokens) / size,
    )
    systems = len(candidates.lists)
    for name, value in zip(voted.feature_names, voted.hypotheses[0].features, strict=True):
        if name.endswith(_OF_THE_VOTE):
            system, _, kind = name.rpartition(".")
            features[f"voted {kind}"] += value / size / (systems if system else 1)
        elif name == "expected_bleu":
            features[name] = value
    for nbest in candidates.lists:
        best, last = nbest.hypotheses[0], nbest.hypotheses[:10][-1]
        features["margin"] += math.log1p(max(0, best.score - last.score)) / systems
        for name, value in zip(nbest.feature_names, best.features, strict=True):
            if name in _OF_DECODERS:
                features[name] += value / (len(best.tokens) + 1) / systems
    # In a short sentence, one word decides much more.
    shortness = 1 / math.sqrt(count)
    return features | {f"{name} if short": x * shortness for name, x in features.items()}
