"""Judges the structure of a translation by its text alone.

It shares no code or pattern with the segmenter and the searches, so that it can catch their faults.
"""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import regex

_DIGITS = regex.compile(r"\d+")
_VARIABLE = regex.compile(
    r"%[\d$#+.-]*(?:\(\w+\))?[\d.]*[A-Za-z@]|\{[^{}\s]*\}|\$\w+|</?\w+/?>|&#?\w+;|\w://|\w@\w+\."
)
_BY_POSITION = regex.compile(r"%%|(%[#+'-]*[\d.*]*[A-Za-z@]+|\{\})")
_WORD = regex.compile(r"[\p{L}\d]")
_OPENING, _CLOSING = "(（[{【«「『《", ")）]}】»」』》"
_PAIRED = regex.compile(f"[{regex.escape(_OPENING + _CLOSING)}]")


class Fault(Enum):
    """The ways in which a translation can be broken."""

    NO_WORDS = "the translation has no words"
    EMPTY_PAIR = "the words between a pair of marks or tags are left out"
    MISSING = "text that must be kept is missing or changed"
    NEW_NUMBER = "the translation has a number that the source lacks"
    NEW_VARIABLE = "the translation has a placeholder or an address that the source lacks"
    ORDER = "placeholders that are filled in by their position have changed places"
    UNPAIRED = "quotation marks or brackets do not pair up"


class Finding(NamedTuple):
    """A fault, with the index of the required text that it is about, if any."""

    fault: Fault
    required: int | None = None


class Checker:
    """Judges translations of one source, each of which must hold every `required` text."""

    def __init__(self, source: str, required: Sequence[str], *, needs_words: bool) -> None:
        self._required = sorted(enumerate(required), key=lambda item: -len(item[1]))
        self._needs_words = needs_words
        self._source = source

    def check(self, text: str) -> list[Finding]:
        rest, missing = self._without_required(text)
        findings = [Finding(Fault.MISSING, index) for index in missing]
        if self._needs_words and not _WORD.search(rest):
            findings.append(Finding(Fault.NO_WORDS))
        for pattern, fault in ((_DIGITS, Fault.NEW_NUMBER), (_VARIABLE, Fault.NEW_VARIABLE)):
            if found := pattern.findall(rest):
                spare, _ = self._without_required(self._source)
                if Counter(found) - Counter(pattern.findall(spare)):
                    findings.append(Finding(fault))
        if not missing and ("%" in text or "{" in text) and self._is_reordered(text):
            findings.append(Finding(Fault.ORDER))
        if not _pairs_up(text) and _pairs_up(self._source) and not _pairs_up(rest):
            findings.append(Finding(Fault.UNPAIRED))
        return findings

    def _without_required(self, text: str) -> tuple[str, list[int]]:
        missing = []
        for index, required in self._required:
            if required not in text:
                missing.append(index)
            text = text.replace(required, " ", 1)
        return text, missing

    def _is_reordered(self, text: str) -> bool:
        """The first letter of each is enough, since a suffix may run on from it."""
        source, target = (
            [found[:2] for found in _BY_POSITION.findall(side) if found]
            for side in (self._source, text)
        )
        return source != target and sorted(source) == sorted(target)


def _pairs_up(text: str) -> bool:
    waiting = []
    for mark in _PAIRED.findall(text):
        if mark in _OPENING:
            waiting.append(_CLOSING[_OPENING.index(mark)])
        elif not waiting or waiting.pop() != mark:
            return False
    return not waiting
