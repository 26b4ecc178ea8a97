"""Hands the search the senses that dictionaries offer for a sentence's words."""

from collections.abc import Callable, Iterator, Sequence

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX, Sense, SourceToken
from tilmach_decoder.features import sense_values


def native_senses(
    tokens: Sequence[SourceToken], feature_count: int, id_of: Callable[[str], int]
) -> Iterator[native.Sense]:
    """A sense is left out if the sentence ends, or a tag stands, within its words."""
    firsts = [i for i, token in enumerate(tokens) if token.kind != TOKEN_KIND_SUFFIX]
    bounds = [*firsts, len(tokens)]
    for word, start in enumerate(firsts):
        limits.check_limit("senses of a word", len(tokens[start].senses), limits.MAX_SENSES)
        for sense in tokens[start].senses:
            _check(sense)
            last = word + sense.further_words
            if last >= len(firsts) or not all(tokens[i].text for i in firsts[word : last + 1]):
                continue
            own = tokens[bounds[last] : bounds[last + 1]]
            stem_end = bounds[last] + _stem_tokens(own, sense.stem_letters)
            if stem_end - start < native.MAX_SOURCE_PHRASE_LENGTH:
                words = list(map(id_of, sense.target_tokens))
                values = sense_values(sense, feature_count)
                yield native.Sense(start, stem_end, bounds[last + 1], words, sense.share, values)


def _stem_tokens(word: Sequence[SourceToken], letters: int) -> int:
    """How many of a word's tokens spell its stem. An ending may have taken the last letter."""
    spelt = 0
    for count, token in enumerate(word if letters else (), 1):
        spelt += len(token.text)
        if spelt >= letters - 1:
            return count
    return len(word)


def _check(sense: Sense) -> None:
    limits.check_limit("tokens in a sense", len(sense.target_tokens), limits.MAX_FORCED_TOKENS)
    has_tokens = sense.target_tokens and all(sense.target_tokens)
    if not (has_tokens and 0 < sense.share <= 1 and 0 <= sense.rarity <= 1):
        raise InvalidInputError("a sense is empty, or its share or rarity is out of range")
