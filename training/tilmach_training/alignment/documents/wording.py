"""What their words say of whether sentences translate each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tilmach_common.model.vocabulary import RESERVED, UNKNOWN
from tilmach_training.alignment.documents.lattice import (
    BLOCK_ROWS,
    LONGEST_SIDE,
    SHAPES,
    Bead,
    Block,
    Indexes,
    Scores,
)
from tilmach_training.alignment.documents.sentences import SplitDocument
from tilmach_training.alignment.documents.terms import DocumentTerms, runs, term_of, words_of
from tilmach_training.alignment.documents.translation_table import FOLDS, Links, learn_tables

_SAME_TERM_COUNT, _LEXICON_COUNT = 4.0, 6.0  # what each is worth, in meetings in the documents
_WEAKER_WEIGHT, _STRONGER_WEIGHT = 0.8, 0.2  # of the two directions
_MOST_LINKS = 2_000_000  # that are learnt from, which bounds time and memory
_MOST_TERMS = 100  # in a sentence that is learnt from
_RARE_COUNT, _ANCHOR_COUNT = 6, 2.0


class WordTranslation(NamedTuple):
    """An entry of a lexicon, for some source word."""

    target: str
    target_given_source: float
    source_given_target: float


Lexicon = Callable[[str], Iterable[WordTranslation]]


class Wording:
    """Scores beads by the documents' shared terms, a lexicon, and what likely beads teach."""

    def __init__(
        self, source: SplitDocument, target: SplitDocument, lexicon: Lexicon | None
    ) -> None:
        self._source, self._target = DocumentTerms(source), DocumentTerms(target)
        self._priors = _prior_counts(self._source, self._target, lexicon)
        self.fit([])

    def anchors(self) -> dict[int, list[int]]:
        """For a source sentence, the target sentences that have a translation of a rare term."""
        sources, targets = map(_sentences_with_rare_terms, (self._source, self._target))
        anchors: dict[int, list[int]] = defaultdict(list)
        for (source, target), counts in self._priors.items():
            if min(counts) >= _ANCHOR_COUNT and target in targets:
                for sentence in sources.get(source, ()):
                    anchors[sentence] += targets[target]
        return anchors

    def fit(self, beads: Sequence[Bead]) -> None:
        source, target = self._source, self._target
        source_places, target_places, folds = self._meetings(beads)
        size = len(target.vocabulary)
        known = np.array([s * size + t for s, t in self._priors], np.intp)
        met = source.terms[source_places] * size + target.terms[target_places]
        keys, entries = np.unique(np.concatenate((known, met)), return_inverse=True)
        priors = np.zeros((2, len(keys)))
        priors[:, entries[: len(known)]] = np.reshape(list(self._priors.values()), (-1, 2)).T
        pairs, entries = np.stack(np.divmod(keys, size)), entries[len(known) :]
        self._forward = learn_tables(
            (source, target), pairs, priors[0], Links(entries, target_places, folds)
        )
        self._reverse = learn_tables(
            (target, source), pairs[::-1], priors[1], Links(entries, source_places, folds)
        )

    def scores(self, block: Block) -> Scores:
        """[shape, row, column] for the beads that end in each cell."""
        sources, targets = (range(max(0, s.start - LONGEST_SIDE), s.stop - 1) for s in block)
        fold = _fold(block.rows.start)
        both = (
            self._forward[fold].scores(sources, targets),
            self._reverse[fold].scores(targets, sources).transpose(0, 2, 1),
        )
        # Cell (i, j) comes after sentences i - 1 and j - 1.
        rows, columns = len(block.rows), len(block.columns)
        forward, reverse = padded = np.zeros(
            (2, LONGEST_SIDE, rows + LONGEST_SIDE, columns + LONGEST_SIDE)
        )
        padded[..., -len(sources) :, -len(targets) :] = both
        scores = np.zeros((2, len(SHAPES), rows, columns))
        for shape, (down, across) in enumerate(SHAPES):
            for back in range(across):
                scores[0, shape] += forward[down - 1, -rows:, LONGEST_SIDE - back :][:, :columns]
            for back in range(down):
                scores[1, shape] += reverse[across - 1, LONGEST_SIDE - back :, -columns:][:rows]
        # One sentence can explain two that are alike, so the direction that doubts counts more.
        return _WEAKER_WEIGHT * scores.min(axis=0) + _STRONGER_WEIGHT * scores.max(axis=0)

    def _meetings(self, beads: Sequence[Bead]) -> tuple[Indexes, Indexes, Indexes]:
        """The places of each source and target term that are in one bead, and the bead's fold."""
        source, target = self._source, self._target
        single = [(b.source[0], b.target[0]) for b in beads if len(b.source) == len(b.target) == 1]
        i, j = np.array(single, np.intp).reshape(-1, 2).T
        short = np.maximum(source.sizes[i], target.sizes[j]) <= _MOST_TERMS
        i, j = i[short], j[short]
        stride = 1 + int(source.sizes[i] @ target.sizes[j]) // _MOST_LINKS
        i, j = i[::stride], j[::stride]
        fans = np.repeat(target.sizes[j], source.sizes[i])
        source_places = np.repeat(runs(source.offsets[i], source.sizes[i]), fans)
        target_places = runs(np.repeat(target.offsets[j], source.sizes[i]), fans)
        folds = np.array([_fold(sentence + 1) for sentence in i.tolist()], np.intp)
        return source_places, target_places, np.repeat(folds, source.sizes[i] * target.sizes[j])


def _fold(row: int) -> int:
    return row // BLOCK_ROWS % FOLDS


def _prior_counts(
    source: DocumentTerms, target: DocumentTerms, lexicon: Lexicon | None
) -> dict[tuple[int, int], tuple[float, float]]:
    """For a source and a target term, their count in each direction before any is learnt."""
    counts = {
        (number, same): (_SAME_TERM_COUNT, _SAME_TERM_COUNT)
        for number, term in enumerate(source.vocabulary.tokens, RESERVED)
        if (same := target.vocabulary.id(term)) != UNKNOWN
    }
    if not lexicon:
        return counts
    for word in source.words:
        number = source.vocabulary.id(term_of(word))
        for translation, forward, reverse in lexicon(word):
            for part in words_of(translation):
                if (other := target.vocabulary.id(term_of(part))) != UNKNOWN:
                    old = counts.get((number, other), (0.0, 0.0))
                    counts[number, other] = (
                        max(old[0], _LEXICON_COUNT * forward),
                        max(old[1], _LEXICON_COUNT * reverse),
                    )
    return counts


def _sentences_with_rare_terms(document: DocumentTerms) -> dict[int, list[int]]:
    rare = document.counts[document.terms] <= _RARE_COUNT
    sentences = defaultdict(list)
    for term, owner in zip(
        document.terms[rare].tolist(), document.owners[rare].tolist(), strict=True
    ):
        sentences[term].append(owner)
    return sentences
