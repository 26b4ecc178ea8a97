"""The names and starting weights of the features, in the order of native/src/decoder/features.h."""

UNKNOWN_WORD = "unknown_word"

REORDERING = tuple(
    f"reordering_{side}_{orientation}"
    for side in ("previous", "next")
    for orientation in ("monotone", "swap", "discontinuous")
)
TRANSLATION = (
    "phrase_source_given_target",
    "lexical_source_given_target",
    "phrase_target_given_source",
    "lexical_target_given_source",
    "rarity",
)

# Where tuning starts: Moses's defaults, with rarity like the other translation scores.
DEFAULT_WEIGHTS = {
    UNKNOWN_WORD: 1.0,
    "word_penalty": -1.0,
    "phrase_penalty": 0.2,
    "distortion": 0.3,
    "language_model": 0.5,
    **dict.fromkeys(REORDERING, 0.3),
    **dict.fromkeys(TRANSLATION, 0.2),
}


def translation_names(score_count: int) -> tuple[str, ...]:
    """For a table from Moses, whose scores after the usual four may mean anything."""
    usual = TRANSLATION[:4]
    return (*usual[:score_count], *(f"score_{n + 1}" for n in range(len(usual), score_count)))


def names(score_count: int) -> list[str]:
    others = [name for name in DEFAULT_WEIGHTS if name not in TRANSLATION]
    return [*others, *translation_names(score_count)]
