"""Slow, plain versions of what the native code does, written from the textbook definitions."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START
from tilmach_decoder.features import NOT_IN_MOSES


class KneserNey:
    """Interpolated modified Kneser-Ney by its recursive definition."""

    def __init__(self, sentences, vocabulary_size, order):
        self.order, self.size = order, vocabulary_size
        plain = Counter()
        for sentence in sentences:
            padded = (SENTENCE_START, *sentence, SENTENCE_END)
            for n in range(1, order + 1):
                plain.update(padded[i : i + n] for i in range(len(padded) - n + 1))
        preceded = Counter(ngram[1:] for ngram in plain)
        self.following = defaultdict(dict)
        by_order = defaultdict(Counter)
        for ngram, seen in plain.items():
            if ngram != (SENTENCE_START,):
                count = (
                    seen if len(ngram) == order or ngram[0] == SENTENCE_START else preceded[ngram]
                )
                self.following[ngram[:-1]][ngram[-1]] = count
                by_order[len(ngram)][count] += 1
        self.discounts = {n: self._discounts(t) for n, t in by_order.items()}

    @staticmethod
    def _discounts(t):
        if all(t[k] for k in range(1, 5)):
            y = t[1] / (t[1] + 2 * t[2])
            found = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / (self.size - 1)
        counts = self.following.get(context)
        if not counts:
            return lower
        discount = self.discounts[len(context) + 1]
        count = counts.get(word, 0)
        spare = sum(discount[min(c, 3)] for c in counts.values())
        return (count - discount[min(count, 3)] + spare * lower) / sum(counts.values())

    def score_sentence(self, words):
        padded = (SENTENCE_START, *words, SENTENCE_END)
        return sum(
            math.log(self.probability(padded[max(0, i - self.order + 1) : i], padded[i]))
            for i in range(1, len(padded))
        )


class Phrase(NamedTuple):
    start: int
    end: int
    words: tuple
    scores: tuple = (0, 0, 0, 0)
    reordering: tuple = (0,) * 6
    unknown: bool = False


def derivations(phrases, length, limit, walls=(), done=()):
    """Every order of phrases that covers the sentence within the distortion limit."""
    covered = {i for phrase in done for i in range(phrase.start, phrase.end)}
    if len(covered) == length:
        yield done
        return
    gap = min(set(range(length)) - covered)
    for phrase in phrases:
        if covered.intersection(range(phrase.start, phrase.end)):
            continue
        if abs(phrase.start - (done[-1].end if done else 0)) > limit:
            continue
        crosses_wall = any(gap <= wall < phrase.end for wall in walls)
        if phrase.start > gap and (phrase.end - gap > limit or crosses_wall):
            continue
        yield from derivations(phrases, length, limit, walls, (*done, phrase))


def feature_values(derivation, score_sentence):
    """In the order of tilmach_decoder.features."""
    words = [word for phrase in derivation for word in phrase.words]
    reordering, distortion, previous = [0.0] * 6, 0, None
    for phrase in derivation:
        previous_end = previous.end if previous else 0
        distortion -= abs(phrase.start - previous_end)
        swapped = previous and phrase.end == previous.start
        turn = 0 if phrase.start == previous_end else 1 if swapped else 2
        reordering[turn] += phrase.reordering[turn]
        if previous:
            reordering[3 + turn] += previous.reordering[3 + turn]
        previous = phrase
    return [
        -100 * sum(phrase.unknown for phrase in derivation),
        -len(words),
        len(derivation),
        distortion,
        score_sentence(words),
        *reordering,
        *[0] * len(NOT_IN_MOSES),  # which need a description of the source, or evidence
        *(sum(phrase.scores[i] for phrase in derivation) for i in range(4)),
    ]


def consistent_pairs(source_length, target_length, links, max_length, max_unaligned):
    """(source start, source end, target start, target end), by checking every rectangle."""

    def spans(length):
        return [
            (i, j) for i in range(length) for j in range(i + 1, min(length, i + max_length) + 1)
        ]

    for a, b in spans(source_length):
        for c, d in spans(target_length):
            inside = [(a <= i < b, c <= j < d) for i, j in links]
            if (True, True) in inside and all(row == column for row, column in inside):
                rows, columns = zip(*((i, j) for i, j in links if a <= i < b), strict=True)
                core = max(rows) - min(rows) + max(columns) - min(columns) + 2
                if b - a + d - c - core <= max_unaligned:
                    yield a, b, c, d
