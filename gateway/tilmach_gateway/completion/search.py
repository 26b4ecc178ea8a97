"""Writes completions of one segment: the likeliest next tokens, and then a search for the rest."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tilmach_common.codec.spacing import Spacing
from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.text.paired_marks import CLOSING_MARKS
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_gateway.completion.prediction import Choice, Cursor, Predictor
from tilmach_gateway.completion.structure import sound_tokens
from tilmach_gateway.translate.spelling import Speller

_LEAST_CHANCE = 0.1  # that an offer is still right, for its next token to be predicted
_MOST_STEPS = 12
_LEAST_SHARE = 0.02  # of the best offer's chance, for an alternative
_LEAST_GAP_SHARE = 0.02  # so that a space that the memory would not have forbids nothing
_CONVERSION_CONTEXT = 4  # characters


class Step(NamedTuple):
    """A place in a completion, with what may come there. The first choice is taken."""

    cursor: Cursor
    choices: Sequence[Choice]

    @property
    def symbol(self) -> int:
        return self.choices[0].symbol


Head = list[Step]  # the start of a completion


class PrefixSearch:
    """An offer is of use only up to its first wrong token, so its head is predicted greedily.

    Further on that would drift from the source. So the rest is a translation of what is left.
    """

    def __init__(self, predictor: Predictor, spacing: Spacing, prefix: str) -> None:
        self._predictor, self._symbols, self._spacing = predictor, predictor.symbols, spacing
        self._prefix = prefix
        self.typed = self._symbols.read(prefix)
        choices: list[Choice] = []
        if self.typed.unfinished:
            cursor = predictor.after(self.typed)
            if wanted := self._symbols.beginning_with(self.typed.unfinished):
                choices = normalised(predictor.choices(cursor, wanted))
            if not choices:  # it is a word of the translator's own
                self.typed = self._symbols.read(prefix, is_whole=True)
        if not choices:
            cursor = predictor.after(self.typed)
            choices = self._fitting_gap(predictor.choices(cursor))
        self.first = Step(cursor, choices or [Choice(1.0, SENTENCE_END)])

    def extend(self, head: Head) -> Head:
        """As long as it is likely to be right."""
        head, chance = head.copy(), math.prod(step.choices[0].probability for step in head)
        while (
            head[-1].symbol != SENTENCE_END and len(head) < _MOST_STEPS and chance >= _LEAST_CHANCE
        ):
            cursor = self._predictor.advance(head[-1].cursor, head[-1].symbol)
            if not (choices := self._predictor.choices(cursor)):
                break
            chance *= choices[0].probability
            head.append(Step(cursor, choices))
        return head

    def alternatives(self, best: Head, count: int) -> list[Head]:
        """Those that leave the best head where it is likeliest to be wrong."""
        branches, chance = [], 1.0
        for place, step in enumerate(best):
            for rank, choice in enumerate(step.choices[1:], 1):
                if choice.symbol != SENTENCE_END:
                    branches.append((chance * choice.probability, place, rank))
            chance *= step.choices[0].probability
        return [
            [*best[:place], Step(best[place].cursor, best[place].choices[rank:])]
            for own, place, rank in sorted(branches, reverse=True)[:count]
            if own >= _LEAST_SHARE * chance
        ]

    def text(self, head: Head, speller: Speller) -> str:
        """All that follows the prefix."""
        offered = [step.symbol for step in head]
        if offered[-1] == SENTENCE_END:
            cursor = head[-1].cursor
            offered.pop()
        else:
            cursor = self._predictor.advance(head[-1].cursor, head[-1].symbol)
        offered += self._predictor.finish(cursor)
        tokens = sound_tokens(
            self.typed.texts,
            offered,
            unused=self.first.cursor.unused,
            symbols=self._symbols,
            shown=self._predictor.shown,
        )
        text = self._prefix
        if tokens and self.typed.unfinished:
            text += tokens.pop(0)[len(self.typed.unfinished) :]
        for form in tokens:
            token = self._symbols.cased(form, text)
            if self._lacks_host(token, text):
                continue
            has_gap = not text[-1:].isspace() and self._spacing.has_gap(text, token)
            text += " " + token if has_gap else token
        # With the last few typed characters, by which a conversion may choose.
        start = max(0, len(self._prefix) - _CONVERSION_CONTEXT)
        fixed = map(self._symbols.text, self._symbols.uses)
        return speller.machine_text(text[start:], typed=fixed)[len(self._prefix) - start :]

    def _lacks_host(self, token: str, before: str) -> bool:
        """Whether it is a suffix such as 'de, and follows nothing that could take one."""
        last = before[-1:]
        if last.isalnum() or last in CLOSING_MARKS | {'"'} or not MARKED_SUFFIX.fullmatch(token):
            return False
        return token not in map(self._symbols.text, self._symbols.uses)  # an option, as in -help

    def _fitting_gap(self, choices: list[Choice]) -> list[Choice]:
        """A space that was typed says what kind of token comes next."""
        if not (self._prefix[-1:].isspace() and (before := self._prefix.rstrip())):
            return choices
        weighed = []
        for probability, symbol in choices:
            text = "" if symbol == SENTENCE_END else self._symbols.text(symbol)
            share = max(_LEAST_GAP_SHARE, self._spacing.share(before, text))
            weighed.append(Choice(probability * share, symbol))
        return normalised(sorted(weighed, reverse=True))


def normalised(choices: list[Choice]) -> list[Choice]:
    total = sum(choice.probability for choice in choices) or 1.0
    return [Choice(choice.probability / total, choice.symbol) for choice in choices]
