"""The names and starting weights of the phrase-based model's features."""

import math
from collections.abc import Collection

import tilmach_native as native
from tilmach_common.v1.common_pb2 import Sense

UNKNOWN_WORD, LANGUAGE_MODEL, RARITY = "unknown_word", "language_model", "rarity"

_BUILT_IN = native.decoder_feature_names()
_USUAL_SCORES = (
    "phrase_source_given_target",
    "lexical_source_given_target",
    "phrase_target_given_source",
    "lexical_target_given_source",
)
REORDERING = tuple(name for name in _BUILT_IN if name.startswith("reordering_"))

CONTENT = ("omission", "shortfall", "lost_negation", "added_negation")
EVIDENCE = tuple(name for name in _BUILT_IN if name.startswith("evidence_"))
NEAR = tuple(name for name in EVIDENCE if name.startswith("evidence_near_"))
LEARNT = tuple(name for name in EVIDENCE if name.startswith("evidence_learnt_"))
LEARNT_NGRAMS, OVERRULED_CHOICE = "evidence_learnt_ngrams", "evidence_overruled_choice"
NEW_SENSE = "dictionary_new_phrase"
NOT_IN_MOSES = (*CONTENT, *EVIDENCE, NEW_SENSE)
_OF_SENSES = "sense_"

# Where tuning starts: Moses's defaults, with rarity like the other translation scores.
DEFAULT_WEIGHTS = {
    UNKNOWN_WORD: 1.0,
    "word_penalty": -1.0,
    "phrase_penalty": 0.2,
    "distortion": 0.3,
    LANGUAGE_MODEL: 0.5,
    **dict.fromkeys(REORDERING, 0.3),
    **dict.fromkeys(CONTENT, 0.3),
    "evidence_near_ngrams": 0.2,
    "evidence_near_phrase": 0.5,
    "evidence_near_new_phrase": 1.0,
    LEARNT_NGRAMS: 0.35,
    "evidence_learnt_near_phrase": 2.0,
    "evidence_learnt_phrase": 0.6,
    "evidence_learnt_recent_phrase": 0.8,
    "evidence_learnt_new_phrase": 0.6,
    OVERRULED_CHOICE: 18.0,
    NEW_SENSE: 1.5,
    **dict.fromkeys((*_USUAL_SCORES, RARITY), 0.2),
}


def sense_weights(dictionary_count: int) -> dict[str, float]:
    """The features of a dictionary's sense, in the order of `sense_values`, with first weights."""
    of_files = {f"dictionary_{number + 1}": 1.0 for number in range(dictionary_count)}
    weights = {"used": 0.4, "rare": 3.0, "share": 1.0, "inflected": 0.0, "guess": 0.5, **of_files}
    return {_OF_SENSES + name: weight for name, weight in weights.items()}


def sense_values(sense: Sense, feature_count: int) -> list[float]:
    """The corpus knows its common words better than a dictionary, so most count by rarity."""
    rarity = sense.rarity
    values = [1, rarity, rarity * math.log(sense.share), -rarity * bool(sense.stem_letters)]
    values.append(-sense.is_guess)
    return values + [rarity * (n in sense.dictionaries) for n in range(feature_count - len(values))]


def sense_names(features: Collection[str]) -> list[str]:
    count = sum(name.startswith(_OF_SENSES) for name in features)
    return list(sense_weights(count - len(sense_weights(0)))) if count else []


def translation_names(score_count: int, *, rarity: bool = False) -> list[str]:
    """The columns of a phrase table. In one from Moses, those after the usual four are numbered."""
    known = [*_USUAL_SCORES, RARITY] if rarity else _USUAL_SCORES
    return [*known[:score_count], *(f"score_{n + 1}" for n in range(len(known), score_count))]


def language_model_names(index: int) -> tuple[str, str]:
    """A language model's score, and its count of unknown words. Only Moses models have several."""
    name = f"{LANGUAGE_MODEL}_{index + 1}" if index else LANGUAGE_MODEL
    return name, f"{name}_unknown"


def further_lm_names(features: Collection[str]) -> list[str]:
    """The language models' features that the native code's vectors have no place for."""
    return sorted(name for name in features if name.startswith(f"{LANGUAGE_MODEL}_"))


def names(score_count: int) -> list[str]:
    """All features of a model from Moses, in the order of the native code's vectors."""
    return [*_BUILT_IN, *translation_names(score_count)]


def table_names(features: Collection[str]) -> list[str]:
    """Those of the features that are the columns of the phrase table."""
    others = {*_BUILT_IN, *sense_names(features), *further_lm_names(features)}
    return translation_names(
        sum(name not in others for name in features), rarity=RARITY in features
    )


def in_native_order(features: Collection[str]) -> list[str]:
    return [*_BUILT_IN, *table_names(features), *sense_names(features)]
