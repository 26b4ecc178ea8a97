"""The features of each kind of vote, with their starting weights."""

from collections.abc import Collection, Iterable

import tilmach_native as native

LANGUAGE_MODEL, MONOLINGUAL_MODEL = "language_model", "monolingual_model"
COVERAGE = "coverage"

# Of a path through a network.
_OF_ARCS = {"log_confidence": 0.3, "empty_arcs": 0.0, "words": -0.6}
_OF_WORDS = dict.fromkeys(
    ("letters", "lexical_target_given_source", "lexical_source_given_target", "unsupported_words"),
    0.0,
)
_OF_CONTENT = {COVERAGE: 0.3, "kept_negation": 1.0, "added_negation": -0.5}
_ONE_MODEL, _TWO_MODELS = {LANGUAGE_MODEL: 0.1}, {LANGUAGE_MODEL: 0.05, MONOLINGUAL_MODEL: 0.15}
_VOTES = {"slot_votes": 0.0, **{f"{n}gram_votes": 0.4 for n in range(1, native.VOTE_ORDER + 1)}}
_OF_SYSTEMS = {"backbone": 0.0, **_VOTES}
TYPICAL_WORD_COST = 3.0  # to a language model, in nats


def network_weights(
    priors: dict[str, float], models: Collection[str], word_cost: float = TYPICAL_WORD_COST
) -> dict[str, float]:
    """`models` names the language models that there are."""
    starts = _TWO_MODELS if MONOLINGUAL_MODEL in models else _ONE_MODEL
    of_models = {name: starts[name] for name in models}
    weights = _OF_ARCS | _OF_WORDS | _OF_CONTENT | of_models
    weights["words"] += word_cost * sum(of_models.values())
    weights |= {
        f"{system}.{name}": weight * prior
        for system, prior in priors.items()
        for name, weight in _OF_SYSTEMS.items()
    }
    return {
        name: weights[name] for name in native.network_feature_names(list(models), list(priors))
    }


def sentence_weights(systems: Iterable[str]) -> dict[str, float]:
    return {"expected_bleu": 1.0, "words": 0.0} | {f"{system}.chosen": 0.0 for system in systems}


def without_absent_systems(
    weights: dict[str, float], systems: Collection[str], present: Collection[str]
) -> dict[str, float]:
    """Shares out the weights of absent systems' votes, which keeps the output's length."""
    shared = dict(weights)
    for name in _VOTES:
        spare = sum(weights[f"{system}.{name}"] for system in systems if system not in present)
        for system in present:
            shared[f"{system}.{name}"] += spare / len(present)
    return shared
