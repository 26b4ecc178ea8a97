"""Lets the search see a glossary's term as something that the model knows, a stand-in.

A rare term would break the n-grams around it and shut out the phrases that cross its edges, and so
change its neighbours. The stand-in is searched in its place, and swapped for it afterwards.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import tilmach_native as native
from tilmach_common.codec.morphs import is_suffix
from tilmach_common.model.vocabulary import UNKNOWN, Vocabulary, class_token
from tilmach_common.v1.common_pb2 import ATOM_CLASS_NAME, ORIGIN_FORCED, NBestList, SourceToken
from tilmach_common.v1.decoder_pb2 import ForcedSpan
from tilmach_decoder.word_flags import Flags

NAME = SourceToken(atom_class=ATOM_CLASS_NAME)

_TARGET_GIVEN_SOURCE = 2  # the column of a phrase table
_MOST_STAND_INS = 10
_BEAM = 2.0  # how far a stand-in's log probability may be below the best one's
_FORMS_BEAM = 4.0  # the same for an inflected one
_WHOLE_BONUS = 1.0  # and a longer translation's below that of a piece of it
_SURE = math.log(0.6)
_LONGEST_PLAIN_WORD = 2  # tokens; in a longer term, each may be known and yet the whole be strange


@dataclass(frozen=True)
class StandIns:
    """Chooses stand-ins from one system's phrase table."""

    table: native.PhraseTable
    vocabulary: Vocabulary  # of the target
    flags: Flags

    def of(self, source: Sequence[int], term: Sequence[str]) -> list[list[int]]:
        """The system's own translations of the source, best first. The term is best, if among them.

        Without any, a plain word stands for itself, and anything else is read as a name.
        """
        target = list(map(self.vocabulary.id, term))
        scored = self._translations(source)
        if any(words == target for _, words in scored):
            return [target]
        scored = [each for each in scored if not self._may_be_piece(*each)]
        is_plain = UNKNOWN not in target and len(target) <= _LONGEST_PLAIN_WORD
        if is_plain and not scored:
            return [target]
        return _whole_words(scored) or self._as_name()

    def forms(self, source: Sequence[int], term: Sequence[str]) -> list[list[int]]:
        """For a target with suffixes: the likely translations in any form, best first."""
        target = list(map(self.vocabulary.id, term))
        scored = sorted(self._translations(source), reverse=True)
        scored = [each for each in scored if not is_suffix(self.vocabulary.token(each[1][0]))]
        best = [each for each in scored[:_MOST_STAND_INS] if each[0] >= scored[0][0] - _FORMS_BEAM]
        if best:
            return [words for _, words in best]
        return self._as_name() if UNKNOWN in target else [target]

    def _as_name(self) -> list[list[int]]:
        name = self.vocabulary.id(class_token(ATOM_CLASS_NAME))
        return [] if name == UNKNOWN else [[name]]

    def _translations(self, source: Sequence[int]) -> list[tuple[float, list[int]]]:
        return [
            (scores[_TARGET_GIVEN_SOURCE], words)
            for words, links, scores in self.table.translations(source)
            if words and links[0] and links[-1] and not any(map(self._is_punctuation, words))
        ]

    def _may_be_piece(self, score: float, words: Sequence[int]) -> bool:
        """A lone character is often half of what two source words mean together."""
        return not words[1:] and len(self.vocabulary.token(words[0])) == 1 and score < _SURE

    def _is_punctuation(self, word: int) -> bool:
        return word < len(self.flags) and bool(self.flags[word] & int(native.WordFlag.PUNCTUATION))


def _whole_words(scored: Sequence[tuple[float, list[int]]]) -> list[list[int]]:
    """The likely translations, without the pieces of better ones.

    Chinese is written a character at a time. If the 量 of 音量 (volume) stood in, the n-grams
    would have a neighbour write 音, and that would be left beside the term.
    """
    best = sorted(scored, reverse=True)[:_MOST_STAND_INS]
    return [
        words
        for score, words in best
        if score >= best[0][0] - _BEAM
        and not any(set(words) < set(other) and own > score - _WHOLE_BONUS for own, other in best)
    ]


def put_terms_back(nbest: NBestList, terms: Mapping[int, ForcedSpan], *, distinct: bool) -> None:
    """`terms` has the term that each of a stand-in's tokens belongs to, by the token's index."""
    kept = [index for index in range(len(nbest.tokens)) if index not in terms]
    result = NBestList(tokens=[nbest.tokens[index] for index in kept])
    renumbered = {old: new for new, old in enumerate(kept)}
    written: dict[int, range] = {}  # each term's tokens, by the start of its span
    spellings, seen = [token.text for token in result.tokens], set()
    for hypothesis in nbest.hypotheses:
        tokens: list[int] = []
        for term, group in groupby(hypothesis.tokens, terms.get):
            if term is None:
                tokens += (renumbered[index] for index in group)
                continue
            if term.start not in written:  # so its stand-in is that of the best hypothesis
                stand_in, first = [nbest.tokens[index] for index in group], len(result.tokens)
                words = stand_in[0].source_words
                for text in term.target_tokens:
                    result.tokens.add(text=text, source_words=words, origin=ORIGIN_FORCED)
                result.tokens[first].stand_in.extend(token.text for token in stand_in)
                spellings += term.target_tokens
                written[term.start] = range(first, len(result.tokens))
            tokens += written[term.start]
        spelling = tuple(spellings[index] for index in tokens)
        if not distinct or spelling not in seen:
            seen.add(spelling)
            result.hypotheses.add(
                tokens=tokens, features=hypothesis.features, score=hypothesis.score
            )
    del nbest.tokens[:], nbest.hypotheses[:]
    nbest.MergeFrom(result)
