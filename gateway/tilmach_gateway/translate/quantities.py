"""Converts numbers with scale words between thousands and myriads: 45 million is 4500万."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

import regex

from tilmach_common.text.cldr import find_locale
from tilmach_common.text.writing import Span

_MYRIAD = 10_000
_ENDING = r"[\p{L}--\p{Han}]{0,4}(?![\p{L}--\p{Han}])"
_NUMBER = r"\d{1,6}(?:[ \u00a0\u202f.,]\d{3}){0,2}(?:[.,]\d{1,2})?"


class QuantityFinder:
    """Where both languages count alike, scale words translate as words, and nothing is found."""

    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Each quantity's place and translation."""
        for match in self._pattern.finditer(text) if self._pattern else ():
            numbers = map(self._read, match.captures("number"))
            scales = [self._scales[word.casefold()] for word in match.captures("scale")]
            if scales == sorted(set(scales), reverse=True):
                parts = (n * scale for n, scale in zip(numbers, scales, strict=True))
                value = sum(parts, Decimal(match["rest"] or 0))
                low = (
                    self._write(self._read(match["low"]) * scales[0]) + "-" if match["low"] else ""
                )
                yield match.span(), match["sign"] + low + self._write(value)

    def _read(self, number: str) -> Decimal:
        """A separator before three digits is read as the source language's convention has it."""
        from babel.numbers import get_decimal_symbol

        point = regex.escape(get_decimal_symbol(find_locale(self._source)))
        lone_point = rf"(?<!{point}.*){point}"  # one that repeats, as in 1.234.567, groups digits
        whole, *fraction = regex.split(rf"[.,](?=\d\d?$)|{lone_point}(?=\d{{3}}$)", number)
        return Decimal(".".join([regex.sub(r"\D", "", whole), *fraction]))

    def _write(self, value: Decimal) -> str:
        from babel.numbers import format_compact_decimal

        locale = find_locale(self._target)
        return format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=12)

    @cached_property
    def _scales(self) -> dict[str, int]:
        return _scale_words(self._source)

    @cached_property
    def _pattern(self) -> regex.Pattern[str] | None:
        ours, theirs = self._scales.values(), _scale_words(self._target).values()
        if not ours or not theirs or (_MYRIAD in ours) == (_MYRIAD in theirs):
            return None
        # A scale word may have a case ending, and "2 thousand 500" has a rest.
        part = rf"(?P<number>{_NUMBER}) ?(?P<scale>(?i:\L<scales>)){_ENDING}"
        return regex.compile(
            rf"(?<![\d.,:]|\d )(?P<sign>[-−\p{{Sc}}]?)(?:(?P<low>{_NUMBER}) ?[-–] ?)?"
            rf"{part}(?: {part}){{0,3}}+"
            r"(?: (?P<rest>\d{3})(?![.,:]?\d))?",
            regex.V1,
            scales=list(self._scales),
        )


def _scale_words(language: str) -> dict[str, int]:
    """Such as {"thousand": 1000}, from the patterns for writing numbers briefly."""
    locale, words = find_locale(language), {}
    for patterns in locale.compact_decimal_formats["long"].values() if locale else ():
        for value, pattern in patterns.items():
            if match := regex.fullmatch(r"0\s?(\p{L}{2,}|\p{Han})", pattern.pattern):
                words[match[1].casefold()] = int(value)
    return words
