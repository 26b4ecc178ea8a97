"""Turns outside systems' text into ballots, and the winning tokens back into text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from tilmach_common.text.language import Language
from tilmach_common.text.words import PROTECTED
from tilmach_common.v1.common_pb2 import ORIGIN_FORCED, NBestList
from tilmach_training.combining.system_output import Scored

_PROTECTED = regex.compile(PROTECTED, regex.V1)


class OutsideSentence:
    """What the systems made of one sentence, by system name."""

    def __init__(self, translations: Mapping[str, Sequence[Scored]], language: Language) -> None:
        self._language = language
        self._spaces: Counter[tuple[str, str]] = Counter()  # below 0 if the two mostly touch
        self._hypotheses = {
            system: [(self._tokenise(each.text), each.score) for each in own]
            for system, own in translations.items()
        }

    def lists(self) -> list[NBestList]:
        """A system with nothing to say abstains, unless all do."""
        voters = {system: own for system, own in self._hypotheses.items() if own and own[0][0]} or {
            next(iter(self._hypotheses)): [([], 0.0)]
        }
        agreed = _agreed_protected_tokens([tokens for own in voters.values() for tokens, _ in own])
        lists = []
        for system, own in voters.items():
            nbest = NBestList(system=system)
            indexes: dict[str, int] = {}
            for tokens, score in own:
                places = [indexes.setdefault(token, len(indexes)) for token in tokens]
                nbest.hypotheses.add(tokens=places, score=score)
            for token in indexes:
                added = nbest.tokens.add(text=token)
                if token in agreed:
                    added.origin = ORIGIN_FORCED
                    added.source_words.append(agreed[token])
            lists.append(nbest)
        return lists

    def join(self, tokens: Sequence[str]) -> str:
        """Spaces tokens as the systems did, so tokenised and plain text each keep their form."""
        if not self._language.spaced or not tokens:
            return self._language.join(tokens)
        return tokens[0] + "".join(self._gap(pair) + pair[1] for pair in pairwise(tokens))

    def _gap(self, pair: tuple[str, str]) -> str:
        if pair in self._spaces:
            return " " if self._spaces[pair] >= 0 else ""
        # Punctuation decides whether it touches its neighbours, so ask how it did elsewhere.
        evidence = sum(
            count
            for other, count in self._spaces.items()
            for side in (0, 1)
            if other[side] == pair[side] and not any(map(str.isalnum, pair[side]))
        )
        return " " if evidence >= 0 else ""

    def _tokenise(self, text: str) -> list[str]:
        tokens: list[str] = []
        for chunk in text.split():
            for place, token in enumerate(_split_chunk(chunk, self._language)):
                if tokens and self._language.spaced:
                    self._spaces[tokens[-1], token] += -1 if place else 1
                tokens.append(token)
        return tokens


@lru_cache(maxsize=1 << 12)
def _split_chunk(chunk: str, language: Language) -> list[str]:
    return language.tokens(language.target_words(chunk))


def _agreed_protected_tokens(hypotheses: Sequence[Sequence[str]]) -> dict[str, int]:
    """Numbers the placeholders, URLs and numbers that every hypothesis has equally often."""
    first = hypotheses[0]
    agreed = (
        token
        for token in dict.fromkeys(filter(_PROTECTED.fullmatch, first))
        if all(tokens.count(token) == first.count(token) for tokens in hypotheses)
    )
    return {token: number for number, token in enumerate(agreed)}
