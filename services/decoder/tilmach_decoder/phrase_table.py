"""The files of a phrase table, which the native code reads in place."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.errors import ModelError
from tilmach_common.storage import map_arrays, write_arrays
from tilmach_common.trie import ROOT, Keys, NgramTrie, pack, unpack
from tilmach_common.vocabulary import Ids, Sentences, offsets_of


class PhrasePair(NamedTuple):
    target: list[int]
    links: list[int]  # for each target word, a bit for each source token
    scores: NDArray[np.float32]
    reordering: int  # a row of the table's reorderings


@dataclass(frozen=True)
class PhraseTable:
    """The arrays that native/src/decoder/phrase_table.h describes."""

    trie: Keys
    first_pair: Ids
    first_word: Ids
    words: Ids
    links: Ids
    scores: NDArray[np.float32]
    reordering_of_pair: Ids
    reorderings: NDArray[np.float32]

    @classmethod
    def build(
        cls,
        source_trie: NgramTrie,
        sources: Ids,
        targets: Sentences,
        links: Ids,
        scores: NDArray[np.float32],
        reorderings: NDArray[np.float32],
    ) -> "PhraseTable":
        """Packs phrase pairs. `sources` is each one's node in the trie, in ascending order."""
        parents, words = unpack(source_trie.keys)
        needed = np.zeros(len(source_trie), np.bool_)
        needed[sources] = needed[ROOT] = True
        for level in reversed(source_trie.levels()):
            needed[parents[level][needed[level]]] = True
        renumbered = np.cumsum(needed) - 1
        rows = np.ascontiguousarray(reorderings)
        _, examples, reordering_of_pair = np.unique(
            rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel(),
            return_index=True,
            return_inverse=True,
        )
        return cls(
            trie=pack(renumbered[parents[needed]], words[needed])[ROOT + 1 :],
            first_pair=offsets_of(np.bincount(renumbered[sources], minlength=needed.sum())),
            first_word=targets.offsets,
            words=targets.words,
            links=links,
            scores=scores,
            reordering_of_pair=reordering_of_pair.astype(np.uint32),
            reorderings=rows[examples],
        )

    @classmethod
    def load(cls, folder: Path) -> "PhraseTable":
        return cls(**map_arrays(folder, cls.__dataclass_fields__))

    def save(self, folder: Path) -> None:
        write_arrays(folder, vars(self))

    def source_phrases(self) -> list[tuple[int, ...]]:
        """The words of each node of the trie."""
        phrases: list[tuple[int, ...]] = [()]
        for parent, word in zip(*(part.tolist() for part in unpack(self.trie)), strict=True):
            phrases.append((*phrases[parent], word))
        return phrases

    def pairs_of(self, node: int) -> Iterator[PhrasePair]:
        for i in range(self.first_pair.item(node), self.first_pair.item(node + 1)):
            words = slice(self.first_word.item(i), self.first_word.item(i + 1))
            target, links = self.words[words].tolist(), self.links[words].tolist()
            yield PhrasePair(target, links, self.scores[i], self.reordering_of_pair.item(i))

    def open(self) -> native.PhraseTable:
        try:
            return native.PhraseTable(**vars(self))
        except (TypeError, ValueError, native.DamagedModel):
            raise ModelError("the phrase table's arrays do not fit together") from None
