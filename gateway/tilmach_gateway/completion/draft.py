"""A text's machine translation in stretches, and where in it a prefix has got to."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from tilmach_formats.markup.word_codes import STAND_IN
from tilmach_gateway.translate.rendering import Stretch

_SENTENCE_END = regex.compile(r"(?:[。！？]|[.!?؟](?=\s|$))[\p{Pe}\p{Pf}\"]*\s*")
_MOST_OVERRUN = 1.5  # times a stretch's length, after which a prefix is taken to be in the next


class Place(NamedTuple):
    """Where a prefix ends."""

    stretch: int  # its index
    typed: str  # its part of the prefix
    frame: str  # what is still to be typed before the stretch


class Draft:
    """The last stretch has only the frame that ends the text."""

    def __init__(self, stretches: Sequence[Stretch], *, has_codes: bool) -> None:
        self.stretches, self._has_codes = stretches, has_codes
        self.text = self.without_codes(self.after(-1))

    def after(self, index: int) -> str:
        return "".join(each.before + each.text for each in self.stretches[index + 1 :])

    def without_codes(self, text: str) -> str:
        """Tags that were translated as words are left out, as all others are."""
        return STAND_IN.sub("", text) if self._has_codes else text

    def locate(self, prefix: str) -> Place:
        start = 0
        for index, stretch in enumerate(self.stretches):
            if prefix.startswith(stretch.before, start):
                start += len(stretch.before)
            elif len(prefix) - start < len(stretch.before):
                if stretch.before.startswith(rest := prefix[start:]):
                    return Place(index, "", stretch.before[len(rest) :])
            elif prefix.startswith(sign := stretch.before.strip(), start):
                start += len(sign)
            end = self._end(index, prefix, start)
            if end is None:
                return Place(index, prefix[start:], "")
            start = end
        raise AssertionError("the last stretch has no end")

    def _end(self, index: int, prefix: str, start: int) -> int | None:
        """Where the prefix leaves a stretch, if it does."""
        if index + 1 == len(self.stretches):
            return None
        own, following = self.stretches[index : index + 2]
        if following.before.strip(" "):
            return _frame_start(following.before, own.text, prefix, start)
        if not following.text:
            return None
        if sentences := len(_SENTENCE_END.findall(own.text)):
            for count, stop in enumerate(_SENTENCE_END.finditer(prefix, start), 1):
                if count == sentences and _SENTENCE_END.search(own.text[-4:]):
                    return start + len(prefix[start : stop.end()].rstrip())
        if prefix.startswith(own.text, start):
            return start + len(own.text)
        is_past = len(prefix) - start > _MOST_OVERRUN * len(own.text) + len(following.text) / 2
        return start + len(own.text) if is_past else None


def _frame_start(frame: str, text: str, prefix: str, start: int) -> int | None:
    """Where a frame begins in the prefix, or would if the rest of it were typed."""
    sign = next((mark for mark in "\n\t" if mark in frame), frame.strip()[:1])
    found = start - 1
    for _ in range(text.count(sign) + 1):
        if (found := prefix.find(sign, found + 1)) < 0:
            return None
    lead = frame[: frame.index(sign)]
    return found - len(lead) if prefix.endswith(lead, start, found) else found
