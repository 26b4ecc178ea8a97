"""Makes a model's `Morphs` from analyses of the target's words."""

from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from tilmach_common.codec.morphs import NEGATING, SUFFIX, Morphs
from tilmach_common.text.negation import Negation
from tilmach_segmenter.morphology_file import Analysis
from tilmach_segmenter.morphotactics import Segmentation
from tilmach_training.codec.allomorphs import find_allomorphs


def morphs_of(
    words: Counter[str], analyses: Mapping[str, Segmentation], vowels: str, negation: Negation
) -> Morphs:
    """If two words would have the same tokens, the rarer stays whole, so that none is lost."""
    names = find_allomorphs(analyses.values(), vowels)
    cut: dict[str, tuple[Analysis, Analysis]] = {}
    taken = set()
    for word, _ in words.most_common():
        pieces, (stem, *suffixes) = analyses[word]
        tokens = [stem, *(SUFFIX + names.get(suffix, suffix) for suffix in suffixes)]
        if suffixes and (letter := negation.find(word)) is not None:
            place = sum(end <= letter for end in accumulate(map(len, pieces[:-1])))
            tokens[place] += NEGATING
        if suffixes and tuple(tokens) not in taken:
            taken.add(tuple(tokens))
            cut[word] = pieces, tuple(tokens)
    return Morphs(cut, [word for word, _ in words.most_common() if word not in cut], vowels)
