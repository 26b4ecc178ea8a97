"""Extracts the phrase pairs of an aligned corpus and counts them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.model.aligned_corpus import AlignedCorpus
from tilmach_common.model.vocabulary import Ids, Sentences
from tilmach_common.ngram.trie import NgramTrie, pack, unpack

Instances = NDArray[np.void]

# PhraseInstance in native/src/training/phrase_extraction.h.
_INSTANCE = np.dtype(
    [(name, np.uint32) for name in ("source_start", "target_start", "first_link")]
    + [(name, np.uint8) for name in ("source_length", "target_length", "alignment", "support")]
    + [("orientations", np.uint8, 6)],
    align=True,
)
_INSTANCES_AT_ONCE = 2_000_000  # sorting takes several times their memory


@dataclass(frozen=True)
class PhraseCounts:
    """The distinct pairs, ordered by source phrase. An occurrence counts once in each alignment."""

    source_trie: NgramTrie
    sources: Ids  # nodes of the trie
    targets: Ids  # equal for equal phrases
    counts: NDArray[np.float32]  # by the weights of their sentence pairs
    orientations: Ids  # counts toward the previous phrase, then the next
    examples: Instances  # an occurrence with the pair's most frequent inner alignment
    links: Ids  # where the examples' `first_link` points

    @classmethod
    def of(
        cls,
        corpus: AlignedCorpus,
        max_source_length: int,
        max_target_length: int,
        max_unaligned: int,
    ) -> "PhraseCounts":
        rows, links = native.extract_phrases(
            corpus.source.offsets,
            corpus.target.offsets,
            [(alignment.links, alignment.offsets) for alignment in corpus.alignments],
            max_source_length,
            max_target_length,
            max_unaligned,
        )
        instances = rows.reshape(-1).view(_INSTANCE)
        targets = _nodes(_trie(corpus.target, max_target_length), instances, "target")
        source_trie = _trie(corpus.source, max_source_length)
        sources = _nodes(source_trie, instances, "source")
        # Shards are ranges of source phrases, so no pair is in two and the order holds.
        cuts = np.sort(sources)[_INSTANCES_AT_ONCE::_INSTANCES_AT_ONCE]
        shard_of = np.searchsorted(cuts, sources).astype(np.uint16)
        shards = (np.flatnonzero(shard_of == shard) for shard in range(len(cuts) + 1))
        weights = corpus.token_weights(corpus.source)
        parts = [_count(sources[s], targets[s], instances[s], weights) for s in shards]
        del rows, instances
        sources, targets, counts, turns, examples = map(np.concatenate, zip(*parts, strict=True))
        return cls(source_trie, sources, targets, counts, turns, examples, links.reshape(-1))


def _trie(text: Sentences, max_length: int) -> NgramTrie:
    return NgramTrie.of(text, int(text.words.max()) + 1, max_length)


def _nodes(trie: NgramTrie, instances: Instances, side: str) -> Ids:
    return trie.nodes_at[instances[f"{side}_length"] - 1, instances[f"{side}_start"]]


def _count(
    sources: Ids, targets: Ids, instances: Instances, weights: NDArray[np.float64]
) -> tuple[Ids, Ids, NDArray[np.float32], Ids, Instances]:
    keys, pair_of = np.unique(pack(sources, targets), return_inverse=True)
    counts = np.bincount(pair_of, instances["support"] * weights[instances["source_start"]])
    orientations = [np.bincount(pair_of, seen) for seen in instances["orientations"].T]
    variants, firsts, variant_of = np.unique(
        pack(pair_of, instances["first_link"]), return_index=True, return_inverse=True
    )
    # Of equally frequent inner alignments, the first in the corpus wins.
    pairs, _ = unpack(variants)
    order = np.lexsort((firsts, -np.bincount(variant_of, instances["support"]), pairs))
    examples = instances[firsts[order[np.diff(pairs, prepend=-1) > 0]]]
    turns = np.column_stack(orientations).astype(np.uint32)
    return *unpack(keys), counts.astype(np.float32), turns, examples
