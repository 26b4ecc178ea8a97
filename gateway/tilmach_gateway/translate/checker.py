"""Judges the structure of a translation by its text alone.

It shares no code or pattern with the segmenter and the searches, so that it can catch their faults.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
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

_NAMED = regex.compile(r"%\((\w+)\)|\{\{\s*([\w.]+)\s*\}\}|\{([\w.\[\]]+)(?:[!:][^{}\s]*)?[},]")
_PRINTF = regex.compile(r"%%|(?<!\d)%(?:(\d+)\$)?[-+#0']*[\d*]*(?:\.[\d*]+)?[hlzj]*([a-zA-Z@])")
_PRINTF_CONVERSIONS = frozenset("cdefgiopsuxEGXr@")
_OTHER_PLACEHOLDER = regex.compile(r"(?<!\d)\$[A-Za-z_]\w*|\[X\d+X\]")
_QT_PLACEHOLDER = regex.compile(r"%L?([1-9])(?![\d$]|[.,]\d|[a-z])")
_ICU_CHOICE = regex.compile(r"\{\s*\w+\s*,\s*(?:plural|select)")
_ICU_BRANCH = regex.compile(r"(?<=[,}]\s*(?:offset:\d+\s*)?)=?\w+\s*\{")
_TAG = regex.compile(r"</?[A-Za-z\d][^<>]*>")
_MARKUP_OR_ADDRESS = regex.compile(r"</\w+>|(?:https?://|www\.)[\w.-]*\w|\w@\w[\w-]*\.\w+")
_VALUE = regex.compile(r"\d+(?:[.,'\u00a0\u202f ]\d{3})*(?!\d)")
_NUMERALS = regex.compile("[〇零一二两兩三四五六七八九十百千万萬亿億半首双雙]+")
_SCALED = regex.compile(r"\d ?[百千万萬亿億]")
_BRACKET = regex.compile(r"[()（）\[\]【】]")
_LARGEST_SPELT_OUT = 12


class Fault(Enum):
    """The ways in which a translation can be broken."""

    NO_WORDS = "the translation has no words"
    EMPTY_PAIR = "the words between a pair of marks or tags are left out"
    MISSING = "text that must be kept is missing or changed"
    NEW_NUMBER = "the translation has a number that the source lacks"
    NEW_VARIABLE = "the translation has a placeholder or an address that the source lacks"
    ORDER = "placeholders that are filled in by their position have changed places"
    UNPAIRED = "quotation marks or brackets do not pair up"
    LOST_NUMBER = "a number of the source is missing or changed"
    LOST_TAG = "a tag or an address of the source is missing or changed"


class Finding(NamedTuple):
    """A fault, with the index of the required text that it is about, if any."""

    fault: Fault
    required: int | None = None


class Checker:
    """Judges translations of one source, each of which must hold every `required` text.

    `respelt` has another spelling of some of those, which will do as well.
    """

    def __init__(
        self,
        source: str,
        required: Sequence[str],
        *,
        needs_words: bool,
        respelt: Mapping[str, str] | None = None,
    ) -> None:
        self._respelt = respelt or {}
        self._required = sorted(enumerate(required), key=lambda item: -len(item[1]))
        self._needs_words = needs_words
        self._source = source

    def check(self, text: str, inflected: Sequence[str] = ()) -> list[Finding]:
        """`inflected` has its terms as they are written, which will do if they keep their stems."""
        rest, missing = self._without_required(text, inflected)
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

    def _without_required(self, text: str, inflected: Sequence[str] = ()) -> tuple[str, list[int]]:
        missing = []
        for index, required in self._required:
            forms = (form for form in inflected if _keeps_stem(form, required))
            spellings = required, self._respelt.get(required, required), *forms
            written = next((each for each in spellings if each in text), required)
            if written not in text:
                missing.append(index)
            text = text.replace(written, " ", 1)
        return text, missing

    def _is_reordered(self, text: str) -> bool:
        """The first letter of each is enough, since a suffix may run on from it."""
        source, target = (
            [found[:2] for found in _BY_POSITION.findall(side) if found]
            for side in (self._source, text)
        )
        return source != target and sorted(source) == sorted(target)


def _keeps_stem(form: str, term: str) -> bool:
    """A suffix may change the last two letters, and a sentence's start may capitalise the first."""
    kept = max(2, len(term) - 2)
    return len(form) >= len(term) and form[1:kept] == term[1:kept] and term[-1].isalpha()


def check_human_translation(source: str, target: str, context: str = "") -> list[Fault]:
    """A person may spell out a number or add a tag, as the machine may not.

    A placeholder that `context` has is optional, as the count is in a plural's forms.
    """
    faults = []
    optional = _placeholders(context, like=context)
    wanted, found = (_placeholders(side, like=source) for side in (source, target))
    if wanted - found - optional:
        faults.append(Fault.MISSING)
    if found - wanted - optional:
        faults.append(Fault.NEW_VARIABLE)
    source_text, target_text = (_TAG.sub(" ", side) for side in (source, target))
    if _WORD.search(source_text) and not target_text.strip():
        faults.append(Fault.NO_WORDS)
    if _loses_number(*(_VARIABLE.sub(" ", side) for side in (source_text, target_text))):
        faults.append(Fault.LOST_NUMBER)
    if set(_MARKUP_OR_ADDRESS.findall(source)) - set(_MARKUP_OR_ADDRESS.findall(target)):
        faults.append(Fault.LOST_TAG)
    # Not quotation marks, since one language opens a long quotation anew where another does not.
    source_brackets, brackets = ("".join(_BRACKET.findall(side)) for side in (source, target))
    if _pairs_up(source_brackets) and not _pairs_up(brackets):
        faults.append(Fault.UNPAIRED)
    return faults


def breaks_a_program(faults: Sequence[Fault]) -> bool:
    """Whether a person's translation is too broken to be used, even with a warning."""
    return any(fault in (Fault.MISSING, Fault.NEW_VARIABLE, Fault.NO_WORDS) for fault in faults)


def _placeholders(text: str, *, like: str) -> set[str]:
    """Named alike however they are spelt: the second of "%s %d" is "%2$d".

    `like` is the source, which shows what syntax is in use. Turkish writes 5% as %5.
    """
    if _ICU_CHOICE.search(like):
        text = _ICU_BRANCH.sub(" ", text)
    names = {"".join(groups) for groups in _NAMED.findall(text)}
    names |= {str(index) for index in range(text.count("{}"))}
    names |= set(_OTHER_PLACEHOLDER.findall(text))
    if _QT_PLACEHOLDER.search(like):
        names |= {f"%{digit}" for digit in _QT_PLACEHOLDER.findall(text)}
    is_date_format = {kind for _, kind in _PRINTF.findall(like)} - {"", *_PRINTF_CONVERSIONS}
    if not is_date_format:
        printf = [found for found in _PRINTF.findall(text) if found[1] in _PRINTF_CONVERSIONS]
        names |= {f"%{place or i}${kind}" for i, (place, kind) in enumerate(printf, 1)}
    return names


def _loses_number(source: str, target: str) -> bool:
    """Digits are compared without separators or final zeros, so that 1,500,000 may be 150万."""

    def values(text: str) -> set[int]:
        return {int("".join(_DIGITS.findall(found))[:100]) for found in _VALUE.findall(text)}

    lost, new = values(source) - values(target), values(target) - values(source)
    if not lost or "".join(_DIGITS.findall(source)) == "".join(_DIGITS.findall(target)):
        return False
    if _SCALED.search(target):
        digits = "".join(_DIGITS.findall(target))
        return not all(str(value).rstrip("0") in digits for value in lost)
    return bool(new) or (max(lost) > _LARGEST_SPELT_OUT and not _NUMERALS.search(target))


def _pairs_up(text: str) -> bool:
    waiting = []
    for mark in _PAIRED.findall(text):
        if mark in _OPENING:
            waiting.append(_CLOSING[_OPENING.index(mark)])
        elif not waiting or waiting.pop() != mark:
            return False
    return not waiting
