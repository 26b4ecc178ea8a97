"""Finds, without gold data, how suffixes change the end of a stem, as in çubuk and çubuğu."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from tilmach_segmenter.morphology_file import Analysis
from tilmach_segmenter.morphotactics import Segmentation

_SHORTEST_STEM, _LEAST_WORDS = 3, 5
_LEAST_STEMS, _LEAST_ODDS = 5, 1.5  # with a change, and against those without it

_Change = tuple[str, str, bool]  # a stem's end, what it becomes, and whether before a vowel


def with_changed_stems(
    analyses: Mapping[str, Segmentation], vowels: str
) -> dict[str, Segmentation]:
    """Analyses anew each word that is a regularly changed stem with a common ending."""
    roots = {word for word, (pieces, _) in analyses.items() if len(pieces) == 1}
    counts = Counter(pieces[1:] for pieces, _ in analyses.values() if pieces[1:])
    endings = {"".join(each): each for each, n in counts.most_common()[::-1] if n >= _LEAST_WORDS}
    near = defaultdict[str, list[tuple[str, str]]](list)
    for root in sorted(roots):
        for pattern, old in _patterns(root, vowels):
            near[pattern].append((root, old))

    changed = defaultdict[_Change, set[str]](set)
    kept = defaultdict[tuple[str, bool], set[str]](set)
    options: list[tuple[str, int, str, _Change]] = []
    for word in analyses:
        for cut in (i for i in range(_SHORTEST_STEM, len(word)) if word[i:] in endings):
            head, before_vowel = word[:cut], word[cut] in vowels
            if head in roots:
                for end in (head[-1:], head[-2:]):
                    kept[end, before_vowel].add(head)
            elif head not in analyses:
                for pattern, new in (*_patterns(head, vowels), (head, head[-1])):
                    for root, old in near.get(pattern, ()):
                        if len(old) == len(new) or pattern == head:
                            changed[old, new, before_vowel].add(root)
                            options.append((word, cut, root, (old, new, before_vowel)))

    result = dict(analyses)
    for word, cut, root, change in options:
        least = max(_LEAST_STEMS, _LEAST_ODDS * len(kept[change[0], change[2]]))
        stem = analyses[word].pieces[0]
        if len(changed[change]) >= least and (stem not in roots or len(stem) < cut or stem == word):
            suffixes: Analysis = endings[word[cut:]]
            result[word] = Segmentation((word[:cut], *suffixes), (root, *suffixes))
    return result


def with_change_in_stem(analysis: Segmentation) -> Segmentation:
    """An analyser may cut çubuk and u as çubu and ğu, although it is the stem that changes."""
    pieces, morphs = analysis
    if pieces[1:] and len(pieces[0]) < len(morphs[0]) and pieces[1].endswith(morphs[1]):
        stem = pieces[0] + pieces[1].removesuffix(morphs[1])
        return Segmentation((stem, morphs[1], *pieces[2:]), morphs)
    return analysis


def _patterns(stem: str, vowels: str) -> Iterator[tuple[str, str]]:
    """What stays of a stem if its last letter changes, or its last vowel changes or is lost.

    Each comes with the end that is affected.
    """
    if len(stem) >= _SHORTEST_STEM:
        yield stem[:-1] + ("V" if stem[-1] in vowels else "C"), stem[-1]
        if stem[-2] in vowels and stem[-1] not in vowels:
            yield f"{stem[:-2]}V{stem[-1]}", stem[-2:]
            yield stem[:-2] + stem[-1], stem[-2:]
