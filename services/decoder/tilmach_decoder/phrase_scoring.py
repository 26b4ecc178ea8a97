"""Extracts phrase pairs from an aligned corpus and estimates their scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.aligned_corpus import AlignedCorpus
from tilmach_common.kneser_ney import discounts
from tilmach_common.trie import NgramTrie, pack, unpack
from tilmach_common.vocabulary import Ids, Sentences, gather
from tilmach_decoder.lexical_weighting import LexicalWeights
from tilmach_decoder.phrase_table import PhraseTable

Indexes = NDArray[np.intp]
Instances = NDArray[np.void]

# PhraseInstance in native/src/training/phrase_extraction.h.
_INSTANCE = np.dtype(
    [(name, np.uint32) for name in ("source_start", "target_start", "alignment_hash")]
    + [(name, np.uint8) for name in ("source_length", "target_length", "backward", "forward")]
)
_ORIENTATIONS = 3
_ORIENTATION_SMOOTHING = 0.5


@dataclass(frozen=True)
class TableSettings:
    max_length: int = 7  # tokens on each side
    smooth: bool = True  # most pairs occur once, and relative frequency trusts them fully
    max_translations: int | None = 50  # of one source phrase; the search keeps fewer still


def train_phrase_table(corpus: AlignedCorpus, settings: TableSettings) -> PhraseTable:
    instances = _extract(corpus, settings.max_length)
    source_trie = _trie(corpus.source, settings.max_length)
    keys, pair_of, counts = np.unique(
        pack(
            source_trie.nodes_at[instances["source_length"] - 1, instances["source_start"]],
            _trie(corpus.target, settings.max_length).nodes_at[
                instances["target_length"] - 1, instances["target_start"]
            ],
        ),
        return_inverse=True,
        return_counts=True,
    )
    sources, targets = unpack(keys)
    examples = instances[_commonest_alignments(pair_of, instances["alignment_hash"])]
    lexical = LexicalWeights(corpus)
    scores = np.column_stack(
        (
            _log_conditional(sources, targets, counts, settings.smooth),
            lexical.of_source(examples["source_start"], examples["source_length"]),
            _log_conditional(targets, sources, counts, settings.smooth),
            lexical.of_target(examples["target_start"], examples["target_length"]),
        )
    )
    kept = _best_translations(sources, scores.sum(axis=1), settings.max_translations)
    reorderings = np.hstack(
        [
            _log_orientations(pair_of, instances[side], counts)[kept]
            for side in ("backward", "forward")
        ]
    )
    words, links = _target_phrases(corpus, examples[kept])
    return PhraseTable.build(source_trie, sources[kept], words, links, scores[kept], reorderings)


def _extract(corpus: AlignedCorpus, max_length: int) -> Instances:
    alignment = corpus.alignment
    rows = native.extract_phrases(
        corpus.source.offsets, corpus.target.offsets, alignment.links, alignment.offsets, max_length
    )
    return rows.reshape(-1).view(_INSTANCE)


def _trie(text: Sentences, max_length: int) -> NgramTrie:
    return NgramTrie.of(text, int(text.words.max()) + 1, max_length)


def _commonest_alignments(pair_of: Indexes, alignments: Ids) -> Indexes:
    """For each pair, an instance with its most frequent internal alignment; the first on a tie."""
    keys, firsts, counts = np.unique(
        pack(pair_of, alignments), return_index=True, return_counts=True
    )
    pairs, _ = unpack(keys)
    order = np.lexsort((firsts, -counts, pairs))
    return firsts[order[np.diff(pairs, prepend=-1) > 0]]


def _log_conditional(
    outcomes: Ids, conditions: Ids, counts: Indexes, smooth: bool
) -> NDArray[np.float32]:
    """ln p(outcome | condition), with Kneser-Ney smoothing as in Foster et al. (2006)."""
    totals = np.bincount(conditions, counts)[conditions]
    mass = counts.astype(np.float64)
    if smooth:
        discount = discounts(counts)
        spread = np.bincount(outcomes)[outcomes] / len(outcomes)
        mass += np.bincount(conditions, discount)[conditions] * spread - discount
    return np.log(mass / totals).astype(np.float32)


def _log_orientations(
    pair_of: Indexes, orientations: NDArray[np.uint8], counts: Indexes
) -> NDArray[np.float32]:
    seen = np.bincount(
        pair_of * _ORIENTATIONS + orientations, minlength=len(counts) * _ORIENTATIONS
    )
    smoothed = seen.reshape(-1, _ORIENTATIONS).astype(np.float32) + _ORIENTATION_SMOOTHING
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))


def _best_translations(sources: Ids, merit: NDArray[np.float32], limit: int | None) -> Indexes:
    """The pairs to keep, grouped by source phrase as they are now."""
    order = np.lexsort((-merit, sources))
    ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
    return order if limit is None else order[ranks < limit]


def _target_phrases(corpus: AlignedCorpus, examples: Instances) -> tuple[Sentences, Ids]:
    """The examples' target words, and for each word a bit for each source token it is linked to."""
    source_positions, target_positions = corpus.linked_positions()
    # Bit i stands for the source positions that equal i modulo 32: no phrase holds two of them.
    bits = np.zeros(len(corpus.target.words), np.uint32)
    np.bitwise_or.at(bits, target_positions, np.uint32(1) << source_positions % 32)
    starts, lengths = examples["target_start"], examples["target_length"]
    links = gather(bits, starts, lengths).words
    shifts = np.repeat(examples["source_start"] % 32, lengths)
    rotated = links >> shifts | links << (32 - shifts) % 32
    return gather(corpus.target.words, starts, lengths), rotated
