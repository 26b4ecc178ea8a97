"""Sorts a corpus's pairs into kinds of text, such as news and scripture, by their words."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from tilmach_common.model.vocabulary import Sentences, offsets_of

_MOST_CORPORA = 8  # the smaller ones beyond these count as one
_PAIRS_FOR_A_DOMAIN, _MOST_DOMAINS = 4_000, 4  # in one corpus
_ITERATIONS = 25
_SMOOTHING = 0.1
_RUN = 8  # neighbouring pairs that are sorted together: one short sentence says too little


def find_domains(text: Sentences, corpora: NDArray[np.intp]) -> NDArray[np.intp]:
    """Numbers each sentence's domain. `corpora` has its file, and a large file has several."""
    ranks = np.argsort(np.argsort(-np.bincount(corpora), kind="stable"))
    groups = np.minimum(ranks[corpora], _MOST_CORPORA - 1)
    domains = groups * _MOST_DOMAINS
    for group in np.unique(groups):
        own = groups == group
        count = min(_MOST_DOMAINS, int(own.sum()) // _PAIRS_FOR_A_DOMAIN)
        if count > 1:
            words = text.words[np.repeat(own, text.lengths)]
            domains[own] += _clusters(Sentences(words, offsets_of(text.lengths[own])), count)
    return np.unique(domains, return_inverse=True)[1]


def _clusters(text: Sentences, count: int) -> NDArray[np.intp]:
    """By a mixture of unigram models (Nigam et al. 2000)."""
    runs = np.arange(len(text)) // _RUN
    cells = np.ones(len(text.words)), (np.repeat(runs, text.lengths), text.words)
    uses = sparse.csr_array(cells)
    # Files are mostly in the order of their documents, so equal stretches are a good start.
    shares = np.eye(count)[np.arange(uses.shape[0]) * count // uses.shape[0]]
    for _ in range(_ITERATIONS):
        counts = np.asarray(uses.T @ shares) + _SMOOTHING
        priors = np.log(shares.sum(axis=0) + 1)
        shares = softmax(uses @ np.log(counts / counts.sum(axis=0)) + priors, axis=1)
    return np.asarray(shares.argmax(axis=1)[runs])
