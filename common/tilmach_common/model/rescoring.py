"""The log-linear model that ranks the vote's n-best list again, with neural models' scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from tilmach_common.v1.common_pb2 import NBestList

# The features that need no scorer. The vote has the n-gram model in it already, but a neural one
# helps more where it can take that one's place.
VOTE, WORDS, NGRAMS = "vote", "words", "language_model"

Scores = Sequence[float]  # of each hypothesis


def rescoring_features(nbest: NBestList, scores: Mapping[str, Scores]) -> dict[str, Scores]:
    """`scores` are by scorer."""
    hypotheses, names = nbest.hypotheses, list(nbest.feature_names)
    return {
        VOTE: [each.score for each in hypotheses],
        WORDS: [len(each.tokens) for each in hypotheses],
        NGRAMS: [
            each.features[names.index(NGRAMS)] if NGRAMS in names else 0 for each in hypotheses
        ],
        **scores,
    }


def rerank(
    nbest: NBestList, scores: Mapping[str, Scores], weights: Mapping[str, float]
) -> tuple[NBestList, int]:
    """Returns the new list, and the old rank of its best."""
    features = rescoring_features(nbest, scores)
    rows = np.column_stack(list(features.values()))
    totals = (rows * [weights[name] for name in features]).sum(axis=1)
    order = np.argsort(-totals, kind="stable").tolist()
    result = NBestList(system=nbest.system, feature_names=features, tokens=nbest.tokens)
    for rank in order:
        tokens = nbest.hypotheses[rank].tokens
        result.hypotheses.add(tokens=tokens, features=rows[rank], score=totals[rank])
    return result, order[0]
