"""Cuts a text and its translation into pairs of sentences, where that is safe."""

import re
from itertools import pairwise

from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.sentences import sentence_ends
from tilmach_common.text.template import Template
from tilmach_formats.markup.frame import has_frame, leading_marker
from tilmach_formats.markup.layout import plain_layout

_LONGEST_TITLE = 4  # letters
_MOST_UNEVEN = 1.7  # the ratio of a sentence's share of its text to its translation's share
_QUESTION = re.compile(r"[?؟？]\W*$")
_SMOOTHING = 0.1  # added to both shares, since a short sentence's length says little


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def sentences_of(line: str, language: Language) -> list[str]:
    """The 1. that begins a list item is not a sentence, and the Dr. before a name ends none."""
    words, starts = language.words(line), [0]
    for end in sentence_ends(words):
        before = words[end - 1].surface
        is_title = words[end].surface == "." and before.istitle() and len(before) <= _LONGEST_TITLE
        if not is_title and any(map(str.isalpha, line[starts[-1] : words[end].end])):
            starts.append(words[end + 1].start)
    return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]


def sentence_pairs(
    source: str, target: str, source_language: Language, target_language: Language
) -> list[tuple[str, str]]:
    """Of one line. The line stays whole unless its sentences clearly pair up in order."""
    if (marker := leading_marker(source)) and marker == leading_marker(target):
        source, target = source.removeprefix(marker), target.removeprefix(marker)
    sources = sentences_of(source, source_language)
    targets = sentences_of(target, target_language)
    # A frame is taken out before sentences are looked up, so only the whole line would be found.
    is_framed = has_frame(plain_layout(strip_tags(source)).lines[0])
    if is_framed or not 1 < len(sources) == len(targets):
        return [(source, target)]
    pairs = list(zip(sources, targets, strict=True))
    copied = _slots(source) & _slots(target)
    for sentence, translation in pairs:
        shares = len(sentence) / len(source), len(translation) / len(target)
        is_uneven = max(shares) + _SMOOTHING > _MOST_UNEVEN * (min(shares) + _SMOOTHING)
        asks = _QUESTION.search(sentence), _QUESTION.search(translation)
        if is_uneven or any(asks) != all(asks) or copied & (_slots(sentence) ^ _slots(translation)):
            return [(source, target)]
    cuts_a_pair_of_tags = sum(map(_paired_tags, sources)) != _paired_tags(source)
    return [(source, target)] if cuts_a_pair_of_tags else pairs


def _slots(text: str) -> set[str]:
    return {slot.text for slot in Template.parse(text).slots}


def _paired_tags(text: str) -> int:
    return sum(slot.is_paired for slot in Template.parse(text).slots)
