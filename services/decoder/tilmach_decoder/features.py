"""The names and starting weights of the phrase-based model's features."""

from collections.abc import Collection

import tilmach_native as native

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
NOT_IN_MOSES = (*CONTENT, *EVIDENCE)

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
    **dict.fromkeys((*_USUAL_SCORES, RARITY), 0.2),
}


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


def names(score_count: int, *, rarity: bool = False) -> list[str]:
    """All features, in the order of the native code's vectors."""
    return [*_BUILT_IN, *translation_names(score_count, rarity=rarity)]


def in_native_order(features: Collection[str]) -> list[str]:
    score_count = sum(name not in _BUILT_IN for name in features) - len(further_lm_names(features))
    return names(score_count, rarity=RARITY in features)
