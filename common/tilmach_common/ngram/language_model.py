"""The files of an n-gram language model, which the native code queries in place."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.errors import ModelError
from tilmach_common.model.storage import map_arrays, write_arrays
from tilmach_common.model.vocabulary import Ids, Vocabulary
from tilmach_common.ngram.trie import ROOT

# Within a model. The systems share one language model, and so its vocabulary and its pages.
SHARED_FOLDER = "decoder/language_model"
VOCABULARY_FILE = "vocabulary.json"
_ARRAYS = ("unigrams", "contexts", "table")
_BUCKETS_PER_NGRAM = 1.5  # fuller tables make linear probing slow


class Ngram(NamedTuple):
    """One line of an ARPA file, in numbers."""

    words: tuple[int, ...]
    log_probability: float
    log_backoff: float


@dataclass(frozen=True)
class BackoffModel:
    """An n-gram model as a trie: each array has an entry for each node, shorter n-grams first."""

    parents: Ids  # the n-gram without its last word
    words: Ids
    suffixes: Ids  # the n-gram without its first word
    log_probabilities: NDArray[np.float64]
    log_backoffs: NDArray[np.float64]

    def save(self, folder: Path, vocabulary: Vocabulary) -> None:
        write_arrays(folder, self.arrays())
        vocabulary.save(folder / VOCABULARY_FILE)

    def open(self) -> native.NgramModel:
        return native.NgramModel(**self.arrays())

    def arrays(self) -> dict[str, Ids]:
        """The arrays that native/src/common/ngram_model.h describes."""
        is_state = self.log_backoffs != 0
        is_state[self.parents] = True
        # An n-gram that no word extends leads to the state of its longest suffix that one does.
        state_node = np.arange(len(is_state))
        while (pending := np.flatnonzero(~is_state[state_node])).size:
            state_node[pending] = self.suffixes[state_node[pending]]
        states = (np.cumsum(is_state) - 1).astype(np.uint32)[state_node]

        transitions = np.column_stack(
            (states[self.parents], self.words, _float_bits(self.log_probabilities), states)
        )[ROOT + 1 :]
        unigrams, longer = np.split(transitions, [np.count_nonzero(transitions[:, 0] == ROOT)])
        contexts = np.zeros((is_state.sum(), 4), np.uint32)
        contexts[:, 0] = _float_bits(self.log_backoffs[is_state])
        contexts[:, 1] = states[self.suffixes[is_state]]
        table = np.zeros((int(len(longer) * _BUCKETS_PER_NGRAM) + 1, 4), np.uint32)
        native.hash_transitions(longer, contexts, table)
        return {"unigrams": unigrams.copy(), "contexts": contexts, "table": table}


@dataclass(frozen=True)
class LanguageModel:
    """An n-gram model that is ready to be queried, with its vocabulary."""

    vocabulary: Vocabulary
    automaton: native.NgramModel

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        arrays = map_arrays(folder, _ARRAYS)
        try:
            return cls(Vocabulary.load(folder / VOCABULARY_FILE), native.NgramModel(**arrays))
        except (TypeError, ValueError, native.DamagedModel):
            raise ModelError(f"{folder} does not hold a language model") from None


def read_ngrams(folder: Path) -> list[list[Ngram]]:
    """Lists a saved model's n-grams, order by order."""
    unigrams, contexts, table = map_arrays(folder, _ARRAYS).values()
    transitions = np.vstack((unigrams, table[table[:, 0] != ROOT]))
    # States are numbered by length, so a state is first reached by its own n-gram.
    transitions = transitions[np.lexsort((transitions[:, 1], transitions[:, 0]))]
    log_backoffs = contexts[:, 0].view(np.float32).tolist()
    log_probabilities = transitions[:, 2].view(np.float32).tolist()
    histories: dict[int, tuple[int, ...]] = {ROOT: ()}
    levels: list[list[Ngram]] = []
    for (context, word, _, state), log_p in zip(
        transitions.tolist(), log_probabilities, strict=True
    ):
        words = (*histories[context], word)
        is_state = histories.setdefault(state, words) is words
        if len(words) > len(levels):
            levels.append([])
        levels[-1].append(Ngram(words, log_p, log_backoffs[state] if is_state else 0.0))
    return levels


def _float_bits(values: NDArray[np.float64]) -> Ids:
    if not np.isfinite(values).all():
        raise ValueError("a probability is zero or not a number")
    return values.astype(np.float32).view(np.uint32)
