"""Cuts a text into batches of [time, batch] tokens, with the tokens that follow them."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import SENTENCE_END, Sentences
from tilmach_common.neural.length_groups import LengthGroups

PADDING = -1  # a target that is not scored
Tokens = NDArray[np.int64]

_MOST_TOKENS = 2048  # in a batch
_LEAST_STEPS = 16  # in an epoch; a small text gets smaller batches
_WINDOW = 32  # steps of back-propagation through running text
_LONGEST_SENTENCE = 256  # a longer one is cut


class Batch(NamedTuple):
    """Input tokens, with the tokens to predict."""

    inputs: Tokens
    targets: Tokens


class Batches(Protocol):
    """A way to cut a text into batches."""

    def __len__(self) -> int: ...

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        """Has every token of the text, and every line's end, as a target once."""
        ...


def with_marks(text: Sentences) -> Tokens:
    """One mark ends a line and starts the next."""
    return np.insert(text.words.astype(np.int64), text.offsets.astype(np.int64), SENTENCE_END)


def _batch_tokens(stream: Tokens) -> int:
    return max(_WINDOW, min(_MOST_TOKENS, len(stream) // _LEAST_STEPS))


class RunningText:
    """Each column of a batch goes on from the same column of the batch before."""

    def __init__(self, text: Sentences) -> None:
        self._stream = with_marks(text)[:-1]  # a circle, which may be entered anywhere
        self._columns = _batch_tokens(self._stream) // _WINDOW
        self._rows = math.ceil(len(self._stream) / self._columns)

    def __len__(self) -> int:
        return math.ceil(self._rows / _WINDOW)

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        start, spare = rng.integers(len(self._stream)), -len(self._stream) % self._columns
        inputs, targets = (
            np.pad(np.roll(self._stream, -start - shift), (0, spare), constant_values=filler)
            .reshape(self._columns, -1)
            .T
            for shift, filler in ((0, SENTENCE_END), (1, PADDING))
        )
        for row in range(0, self._rows, _WINDOW):
            yield Batch(inputs[row : row + _WINDOW], targets[row : row + _WINDOW])


class SeparateSentences:
    """Each column is one sentence, and a batch has sentences of about one length."""

    def __init__(self, text: Sentences) -> None:
        self._stream = with_marks(text)
        marks = text.offsets.astype(np.int64) + np.arange(len(text) + 1)
        pieces = (range(a, b, _LONGEST_SENTENCE) for a, b in itertools.pairwise(marks))
        self._starts = np.array([start for piece in pieces for start in piece])
        self._lengths = np.diff(self._starts, append=marks[-1])
        self._groups = LengthGroups(self._lengths, _batch_tokens(self._stream))

    def __len__(self) -> int:
        return len(self._groups)

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        for group in self._groups.epoch(rng):
            starts, lengths = self._starts[group], self._lengths[group]
            steps = np.arange(lengths.max())[:, None]
            places = starts + np.minimum(steps, lengths - 1)
            targets = np.where(steps < lengths, self._stream[places + 1], PADDING)
            yield Batch(self._stream[places], targets)
