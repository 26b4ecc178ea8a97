"""Counts, from the word alignments, how much of a translation each source stem accounts for."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from tilmach_common.model.aligned_corpus import AlignedCorpus
from tilmach_common.model.content import StemStatistics
from tilmach_common.model.vocabulary import Sentences, Vocabulary

Vector = NDArray[np.float64]

_RIDGE = 1.0
_RARE = 3  # uses; such stems stand for those that the corpus lacks
_PRIOR_USES = 3.0  # of the rare stems' means, added to each stem's own


def stem_statistics(
    corpus: AlignedCorpus, stems: Vocabulary, targets: Vocabulary
) -> StemStatistics:
    """A stem's fertility is its share of the target tokens, and its importance grows with the
    share of its uses in which it is linked to any. Punctuation is not counted."""
    is_word = np.array([any(map(str.isalnum, token)) for token in targets.spellings()])
    written = is_word[corpus.target.words]
    size = len(corpus.source.words)
    linked, fertility = np.zeros(size), np.zeros(size)
    for alignment in corpus.alignments:
        source, target = corpus.linked_positions(alignment)
        source, target = source[written[target]], target[written[target]]
        shares = np.bincount(source, 1 / np.bincount(target)[target], size)
        linked += (shares > 0) / len(corpus.alignments)
        fertility += shares / len(corpus.alignments)

    words = corpus.source.words
    uses = np.bincount(words, minlength=len(stems))
    spellings = stems.spellings()
    is_stem = np.array([key[:1] == " " and key[1:2].isalpha() for key in spellings])
    rare = (is_stem & (uses <= _RARE))[words]
    if not rare.any():
        rare = is_stem[words]
    priors = [float(values[rare].mean()) if rare.any() else 1.0 for values in (linked, fertility)]
    means = [
        (np.bincount(words, values, len(stems)) + _PRIOR_USES * prior) / (uses + _PRIOR_USES)
        for values, prior in zip((linked, fertility), priors, strict=True)
    ]
    lengths = np.add.reduceat(written.astype(float), corpus.target.offsets[:-1].astype(np.intp))
    fertilities, unseen = _fitted_to_lengths(
        corpus.source, lengths, means[1] * is_stem, priors[1], uses
    )
    is_unlinked = np.bincount(words, linked, len(stems)) == 0
    return StemStatistics(
        {
            spellings[index][1:]: _rounded(means[0][index], fertilities[index])
            for index in np.flatnonzero(is_stem)
        },
        _rounded(priors[0], unseen),
        [spellings[index][1:] for index in np.flatnonzero(is_stem & is_unlinked)],
    )


def _fitted_to_lengths(
    source: Sentences, lengths: Vector, linked: Vector, unseen: float, uses: NDArray[np.intp]
) -> tuple[Vector, float]:
    """Many target tokens have no link, so the fertilities are fitted to the sentences' lengths.

    A ridge regression moves each stem from its share of the links, by a term of its own and by
    terms that it shares with all stems, which grow with its rarity.
    """
    cells = (
        np.ones(len(source.words)),
        source.words.astype(np.int64),
        source.offsets.astype(np.int64),
    )
    counts = sparse.csr_array(cells, shape=(len(source), len(linked)))
    is_stem = linked > 0
    shared: Vector = np.column_stack((linked, is_stem, is_stem / np.sqrt(uses + 1))).astype(float)
    # Long sentences vary more, and so count for less.
    weights = 1 / np.sqrt(source.lengths)
    totals = np.asarray(counts @ shared, np.float64)
    common = np.linalg.lstsq(totals * weights[:, None], lengths * weights)[0]
    start = shared @ common
    scaled = sparse.diags_array(weights) @ counts
    changes = lsqr(scaled, (lengths - counts @ start) * weights, damp=_RIDGE)[0]
    return np.maximum(start + changes, 0), max(0, float(common @ (unseen, 1, 1)))


def _rounded(linked: float, fertility: float) -> tuple[float, float]:
    # Aligners link even function words in most of their uses, so the share is sharpened.
    return round(float(linked) ** 3, 2), round(float(fertility), 2)
