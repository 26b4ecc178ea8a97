"""Says where a word negates, in the light of what the dictionaries have for it."""

from collections.abc import Sequence

from tilmach_common import limits
from tilmach_common.model.content import Negations
from tilmach_common.text.negation import Negation
from tilmach_common.v1.common_pb2 import Sense
from tilmach_segmenter.found import Found


def negating_letter(found: Found, negations: Negations) -> int | None:
    """A name has a marker only by chance, and so has a headword whose sense does not negate."""
    word = found.analysis.whole[0]
    letter = None if found.transcription else negations.source.find(word)
    if letter is None or not found.senses:
        return letter
    sense = found.senses[0]
    is_new_headword = sense.rarity == 1 and not (sense.is_guess or sense.further_words)
    if is_new_headword and letter < (sense.stem_letters or len(word)):
        return letter if _negates(sense, negations.target) else None
    return letter


def with_negated(senses: Sequence[Sense], target: Negation) -> list[Sense]:
    """Only some systems can translate the ending that negates, and only if they know it."""
    negated = []
    for sense in senses if target.particle else ():
        has_ending = sense.stem_letters or sense.is_guess
        if has_ending and not sense.further_words and not _negates(sense, target):
            negated.append(copy := Sense())
            copy.CopyFrom(sense)
            copy.target_tokens.insert(0, target.particle)
            copy.stem_letters = 0
    return [*negated, *senses][: limits.MAX_SENSES]


def _negates(sense: Sense, negation: Negation) -> bool:
    return any(negation.negates(token.lower()) for token in sense.target_tokens)
