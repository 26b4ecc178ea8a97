"""Predicts the next token of one segment's translation, after any prefix."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import tilmach_native as native
from tilmach_common.evidence.native_form import native_evidence
from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_gateway.completion import phrase_sources
from tilmach_gateway.completion.guides import Guide
from tilmach_gateway.completion.symbols import Options, Symbols, Token, Typed
from tilmach_gateway.completion.target_model import TargetModel

_CANDIDATES = 6
# The best system's rest says much more if it is longer by this factor, and by this many tokens.
_LONGER_REST, _MORE_TOKENS = 1.6, 4
_SPARE_TOKENS, _LENGTH_SLACK = 30, 3  # a prefix that is longer than that is read only at its end


class Choice(NamedTuple):
    """A symbol that may come next, or the sentence's end."""

    probability: float
    symbol: int


class Cursor(NamedTuple):
    """The end of some typed or offered text."""

    state: native.PrefixState
    unused: Counter[int]  # the fixed texts that may still be written


class Predictor:
    """Threads may share it. It keeps its states along the latest prefix, for the next keystroke."""

    def __init__(
        self, target: TargetModel, systems: Sequence[Options], guides: Sequence[Guide]
    ) -> None:
        """The best system comes first, and so does the translation that is shown."""
        self.symbols = symbols = Symbols(target, systems, guides[0].text)
        translations = [symbols.of_translation(guide.text) for guide in guides]
        self.shown = translations[0]
        total = len(systems) + sum(guide.weight for guide in guides)
        sources = [
            phrase_sources.of_system(*system, own, weight=1 / total, finishes=rank == 0)
            for rank, (system, own) in enumerate(zip(systems, symbols.of_lists, strict=True))
        ]
        sources += (
            phrase_sources.of_translation(own, weight=guide.weight / total, finishes=rank == 0)
            for rank, (guide, own) in enumerate(zip(guides, translations, strict=True))
        )
        self._shown_source = len(systems)
        self._has_machine_rest = bool(systems) and not guides[0].is_human
        sentence = systems[0][0] if systems else SourceSentence()
        ids = list(map(symbols.word, sentence.evidence.words))
        self._native = native.Predictor(
            target.lm.automaton,
            target.successors,
            native_evidence(sentence.evidence, sentence.tokens, ids),
            symbols.stand_ins,
            sources,
        )
        self._path: tuple[list[Token], list[native.PrefixState]] = [], [self._native.start()]

    def after(self, typed: Typed) -> Cursor:
        longest = _LENGTH_SLACK * len(self.shown)
        tokens = [*typed.tokens[:longest], *typed.tokens[longest:][-_SPARE_TOKENS:]]
        known, states = self._path
        shared = sum(takewhile(bool, map(eq, known, tokens)))
        states = states[: shared + 1]
        for token in tokens[shared:]:
            states.append(self._native.advance(states[-1], token))
        self._path = tokens, states
        return Cursor(states[-1], self.symbols.uses - Counter(t[0][0] for t in typed.tokens))

    def advance(self, cursor: Cursor, symbol: int) -> Cursor:
        unused = cursor.unused - Counter([symbol]) if symbol in cursor.unused else cursor.unused
        return Cursor(self._native.advance(cursor.state, [(symbol, 1.0)]), unused)

    def choices(self, cursor: Cursor, wanted: Iterable[int] = ()) -> list[Choice]:
        """Best first. Only among `wanted`, if there are any."""
        return [
            Choice(probability, symbol)
            for symbol, probability in self._native.candidates(cursor.state, [*wanted], _CANDIDATES)
            if symbol == SENTENCE_END or symbol in cursor.unused or self.symbols.is_allowed(symbol)
        ]

    def finish(self, cursor: Cursor) -> list[int]:
        """What is left of the translation that is shown, since the vote words it best.

        That knows nothing of the source. So the best system's rest is taken if it says much more.
        """
        shown = self._native.finish(cursor.state, self._shown_source)
        if not self._has_machine_rest:
            return shown
        own = self._native.finish(cursor.state, 0)
        says_more = len(own) >= max(_LONGER_REST * len(shown), len(shown) + _MORE_TOKENS)
        return own if says_more else shown
