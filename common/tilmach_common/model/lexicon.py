"""Word translation probabilities in both directions, counted from a word alignment."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.storage import map_arrays, write_arrays
from tilmach_common.model.vocabulary import SENTENCE_START, Ids
from tilmach_common.ngram.trie import Keys, pack, unpack

NULL = SENTENCE_START  # what an unaligned word translates; no sentence holds this number
Probabilities = NDArray[np.float32]


@dataclass(frozen=True)
class Lexicon:
    """How likely each source word and each target word are to translate each other."""

    keys: Keys  # pack(source, target), sorted
    source_given_target: Probabilities
    target_given_source: Probabilities

    @classmethod
    def estimate(cls, corpus: AlignedCorpus) -> "Lexicon":
        parts = [_count_links(corpus, alignment) for alignment in corpus.alignments]
        keys, rows = np.unique(np.concatenate([part[0] for part in parts]), return_inverse=True)
        counts = np.bincount(rows, np.concatenate([part[1] for part in parts]))
        given_source, given_target = (
            (counts / np.bincount(words, counts)[words]).astype(np.float32)
            for words in unpack(keys)
        )
        return cls(keys, given_target, given_source)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        return cls(**map_arrays(folder, cls.__dataclass_fields__))

    def save(self, folder: Path) -> None:
        write_arrays(folder, vars(self))

    def look_up(self, sources: Ids, targets: Ids) -> tuple[Probabilities, Probabilities]:
        """p(source | target) and p(target | source), 0 if never linked. The arrays broadcast."""
        wanted = pack(sources, targets)
        rows = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        found = self.keys[rows] == wanted
        return self.source_given_target[rows] * found, self.target_given_source[rows] * found


def _count_links(corpus: AlignedCorpus, alignment: Alignment) -> tuple[Keys, NDArray[np.number]]:
    source_positions, target_positions = corpus.linked_positions(alignment)
    source, target, null = corpus.source.words, corpus.target.words, np.array(NULL)
    pairs = (
        pack(source[source_positions], target[target_positions]),
        pack(np.delete(source, source_positions), null),
        pack(null, np.delete(target, target_positions)),
    )
    of_source, of_target = map(corpus.token_weights, (corpus.source, corpus.target))
    weights = (
        of_source[source_positions],
        np.delete(of_source, source_positions),
        np.delete(of_target, target_positions),
    )
    keys, rows = np.unique(np.concatenate(pairs), return_inverse=True)
    return keys, np.bincount(rows, np.concatenate(weights))
