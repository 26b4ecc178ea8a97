"""Finds the part of a written word that each of its dictionary-form morphs stands for."""

from functools import lru_cache

from tilmach_segmenter.morphology_file import Analysis

# A linking letter goes to the suffix, whose few spellings are easier to learn than every stem's.
_ADDED_TO_STEM, _ADDED_TO_SUFFIX = 1.3, 1.1  # against 1 for a letter that is dropped
_MOST_ADDED = 4  # letters, to one morph


def shared_prefix(first: str, second: str) -> int:
    length, most = 0, min(len(first), len(second))
    while length < most and first[length] == second[length]:
        length += 1
    return length


def align_morphs(word: str, morphs: Analysis) -> Analysis | None:
    """Cuts the word into a piece for each morph with the fewest changes, if it can be cut."""
    if "".join(morphs) == word:
        return morphs
    best: dict[int, tuple[float, Analysis]] = {0: (0.0, ())}  # by the number of letters used
    for place, morph in enumerate(morphs):
        price = _ADDED_TO_SUFFIX if place else _ADDED_TO_STEM
        before, best = best, {}
        for start, (cost, pieces) in before.items():
            for end in range(start + 1, min(len(word), start + len(morph) + _MOST_ADDED) + 1):
                piece = word[start:end]
                option = (cost + _change_cost(morph, piece, price), (*pieces, piece))
                best[end] = min(best.get(end, option), option)
    return best[len(word)][1] if len(word) in best else None


@lru_cache(maxsize=1 << 16)
def _change_cost(morph: str, piece: str, price_of_adding: float) -> float:
    kept = shared_prefix(morph, piece)
    kept += shared_prefix(morph[kept:][::-1], piece[kept:][::-1])
    return len(morph) - kept + price_of_adding * (len(piece) - kept)
