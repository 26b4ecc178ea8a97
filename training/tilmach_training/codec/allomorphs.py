"""Finds the spellings of one suffix, such as -lar and -ler, by where they occur."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations, pairwise

import numpy as np

from tilmach_segmenter.morphotactics import Segmentation

_SURE_VOWELS = "aeiouаоуэاە"  # to start from, or the two classes could change places
_MOST_SUFFIXES, _LEAST_WORDS = 400, 3
_MOST_OVERLAP = 0.2  # of two suffixes' contexts, for them to be in complementary distribution
_MOST_CONTESTED = 0.5  # of the rarer one's uses
_LEAST_SUPPORT = 0.06  # of the commonest alternation's

_Contexts = Counter[tuple[str, str]]  # the last vowel and the last letter before a suffix


def find_vowels(words: Iterable[str]) -> str:
    """Sukhotin's algorithm: vowels and consonants mostly stand beside each other."""
    pairs = Counter(pair for word in words for pair in pairwise(word.lower()) if pair[0] != pair[1])
    letters = sorted({letter for pair in pairs for letter in pair})
    beside = np.array([[pairs[a, b] + pairs[b, a] for a in letters] for b in letters])
    vowels, sums = "", beside.sum(axis=0)
    known = [place for place, letter in enumerate(letters) if letter in _SURE_VOWELS]
    while known or (letters and sums.max() > 0):
        best = known.pop() if known else int(sums.argmax())
        vowels += letters[best]
        sums = sums - 2 * beside[best]
        sums[best] = 0
    return vowels


def find_allomorphs(words: Collection[Segmentation], vowels: str) -> dict[str, str]:
    """Maps suffixes to their commonest spellings.

    Two are one if the sounds before them tell them apart, and if they differ only in letters that
    alternate in many other suffixes.
    """
    contexts = defaultdict[str, _Contexts](Counter)
    for pieces, morphs in words:
        for place in range(1, len(morphs)):
            before = morphs[0] + "".join(pieces[1:place])
            vowel = next((letter for letter in reversed(before) if letter in vowels), "")
            contexts[morphs[place]][vowel, before[-1]] += 1
    common = sorted(contexts, key=lambda suffix: (-contexts[suffix].total(), suffix))
    common = [each for each in common[:_MOST_SUFFIXES] if contexts[each].total() >= _LEAST_WORDS]
    pairs = {
        (a, b): differences
        for a, b in combinations(common, 2)
        if (differences := _differences(a, b, vowels)) and _are_apart(contexts[a], contexts[b])
    }
    support = Counter[frozenset[str]]()
    for (_, rarer), differences in pairs.items():
        if len(differences) == 1:
            support[next(iter(differences))] += contexts[rarer].total()
    least = _LEAST_SUPPORT * max(support.values(), default=0)
    strength = {pair: min(map(support.__getitem__, own)) for pair, own in pairs.items()}
    names = {suffix: suffix for suffix in common}
    for a, b in sorted(pairs, key=strength.__getitem__, reverse=True):
        kept, merged = sorted((names[a], names[b]), key=common.index)
        if strength[a, b] > least and _are_apart(contexts[kept], contexts[merged]):
            contexts[kept] += contexts[merged]
            names = {suffix: kept if name == merged else name for suffix, name in names.items()}
    return names


def _differences(a: str, b: str, vowels: str) -> set[frozenset[str]]:
    """A vowel for a vowel, a first consonant for another, or one linking letter. Else none."""
    if a[1:] == b or b[1:] == a:
        return {frozenset((max(a, b, key=len)[0], ""))}
    if len(a) != len(b):
        return set()
    differing = [(i, x, y) for i, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    are_alike = all(
        (x in vowels) == (y in vowels) and (x in vowels or place == 0) for place, x, y in differing
    )
    return {frozenset((x, y)) for _, x, y in differing} if are_alike else set()


def _are_apart(a: _Contexts, b: _Contexts) -> bool:
    of_a, of_b = a.total(), b.total()
    # A rare suffix may keep to contexts that a common one seldom has, and yet not prevail in them.
    if (a & b).total() >= _MOST_CONTESTED * min(of_a, of_b):
        return False
    return sum(min(a[key] / of_a, b[key] / of_b) for key in a.keys() & b.keys()) < _MOST_OVERLAP
