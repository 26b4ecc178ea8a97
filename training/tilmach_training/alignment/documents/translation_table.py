"""IBM Model 1 in one direction, learnt from the documents themselves (Moore 2002)."""

from typing import NamedTuple

import numpy as np

from tilmach_training.alignment.documents.lattice import LONGEST_SIDE, Indexes, Scores
from tilmach_training.alignment.documents.terms import DocumentTerms, runs

FOLDS = 8

_ITERATIONS = 4
_UNEXPLAINED_COUNT = 0.7  # added to each term's, so that one meeting proves little
_LEAST_PROBABILITY = 0.02
_TRANSLATED_SHARE = 0.8  # of a sentence's terms; the others are there by chance


class Links(NamedTuple):
    """Every meeting of a given term with a predicted one, in the pairs that are learnt."""

    entries: Indexes  # the number of each one's pair of terms
    places: Indexes  # of the predicted term in its document
    folds: Indexes


class TranslationTable:
    """How likely each term of one document is, given a term of the other."""

    def __init__(
        self, sides: tuple[DocumentTerms, DocumentTerms], pairs: Indexes, counts: Scores
    ) -> None:
        """`pairs` is [2, entries] of given and predicted terms, sorted by the given."""
        self._given, self._predicted = sides
        size = len(self._given.vocabulary)
        totals = np.bincount(pairs[0], counts, size) + _UNEXPLAINED_COUNT
        probabilities = counts / totals[pairs[0]]
        kept = probabilities > _LEAST_PROBABILITY
        givens, self._terms = pairs[:, kept]
        self._probabilities = probabilities[kept]
        self._starts = np.searchsorted(givens, np.arange(size + 1))
        shares = self._predicted.shares
        expected = self._probabilities * self._given.shares[givens]
        by_chance = np.bincount(self._terms, expected, len(shares))
        # A term's likelihood ratio is base + slope * its mean probability. In unrelated sentences
        # that is 1 on average, and it is always 1 for a term that the table does not know.
        self._slopes = _TRANSLATED_SHARE / np.maximum(np.maximum(shares, by_chance), 1e-12)
        self._bases = 1 - self._slopes * by_chance

    def scores(self, givens: range, predicted: range) -> Scores:
        """[k - 1, i, j]: the log-likelihood ratio of predicted sentence j, given the k sentences
        that end with i."""
        places, wanted = self._given.places(givens), self._predicted.places(predicted)
        terms, columns = np.unique(self._predicted.terms[wanted], return_inverse=True)
        column_of = np.full(len(self._slopes), len(terms))  # the others go to a spare column
        column_of[terms] = np.arange(len(terms))
        starts = self._starts[self._given.terms[places]]
        lengths = self._starts[self._given.terms[places] + 1] - starts
        entries, width = runs(starts, lengths), len(terms) + 1
        rows = np.repeat(self._given.owners[places] - givens.start, lengths)
        cells = rows * width + column_of[self._terms[entries]]
        masses = np.bincount(cells, self._probabilities[entries], len(givens) * width)
        masses = (masses.reshape(-1, width)[:, :-1] * self._slopes[terms]).astype(np.float32)
        sizes = self._given.sizes[givens.start : givens.stop, None].astype(np.float32)
        bases = self._bases[terms].astype(np.float32)
        bounds = self._predicted.offsets[predicted.start : predicted.stop] - wanted.start
        scores = np.empty((LONGEST_SIDE, len(givens), len(predicted)))
        mass, size = np.zeros_like(masses), np.zeros_like(sizes)
        for back in range(LONGEST_SIDE):
            mass[back:] += masses[: max(0, len(givens) - back)]
            size[back:] += sizes[: max(0, len(givens) - back)]
            scores[back] = np.add.reduceat(np.log(bases + mass / size)[:, columns], bounds, axis=1)
        return scores


def learn_tables(
    sides: tuple[DocumentTerms, DocumentTerms], pairs: Indexes, priors: Scores, links: Links
) -> list[TranslationTable]:
    """A table for each fold, without that fold's counts. Or a wrong pair would confirm itself."""
    givens, predicted = pairs
    size = len(sides[1].terms)
    by_chance = sides[1].shares[predicted[links.entries]]  # in place of the empty word
    counts = priors + 0.01 * np.bincount(links.entries, minlength=len(priors))
    for _ in range(_ITERATIONS):
        probabilities = counts / (np.bincount(givens, counts)[givens] + _UNEXPLAINED_COUNT)
        odds = probabilities[links.entries]
        shares = odds / np.bincount(links.places, odds + by_chance / 4, size)[links.places]
        counts = priors + np.bincount(links.entries, shares, len(priors))
    order = np.argsort(givens, kind="stable")
    order = order[probabilities[order] > _LEAST_PROBABILITY / 2]
    tables = []
    for fold in range(FOLDS):
        own = links.folds == fold
        others = counts - np.bincount(links.entries[own], shares[own], len(priors))
        tables.append(TranslationTable(sides, pairs[:, order], others[order]))
    return tables
