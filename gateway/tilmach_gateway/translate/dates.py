"""Finds dates that are written with words, and writes them as the target language does."""

import datetime
from collections.abc import Iterator
from functools import cached_property

import regex

from tilmach_common.text.cldr import find_locale
from tilmach_common.text.writing import Span

# What follows the number of a year, a month and a day, where CLDR's month names are not enough.
_UNITS = {
    "mn": (
        r" ?он(?:ы|д)?",
        r" ?(?:-?р|д[уү]г[аэ]{2}р)? ?сар(?:ын|д)?",
        r"(?:-?(?:нд|ны|ний)\b)?(?: өдөр\b)?",
    ),
    "ug": (
        r" ?-? ?يىل(?:ى|ىنىڭ)?",
        r" ?- ?ئاي(?:نىڭ|دا|دىكى)?",
        r"(?: ?- ?(?:كۈن|چېسلا)(?:س?ى|ىدە|دا)?)?",
    ),
    "zh": (r" ?年", r" ?月", r" ?[日号]"),
    "ja": (r"年", r"月", r"日"),
}
_USUAL_UNITS = ("", "(?!)", r"(?:st|nd|rd|th|er|\.)?")
_ANY_LEAP_YEAR = 2024


class DateFinder:
    """Reads and writes the dates of one language pair, by the patterns of Unicode's CLDR."""

    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Each date's place and translation. A date needs a month, and a day or a year."""
        for match in self._pattern.finditer(text):
            if written := self._write(match):
                yield match.span(), written

    def _write(self, match: regex.Match[str]) -> str | None:
        from babel.dates import format_date, format_skeleton

        year, day, locale = match["year"], match["day"], find_locale(self._target)
        if not locale or not (year or day):
            return None
        month = int(match["month"]) if match["month"] else self._months[match["name"].casefold()]
        try:
            date = datetime.date(int(year or _ANY_LEAP_YEAR), month, int(day or 1))
        except ValueError:
            return None
        if year and day:
            return format_date(date, "long", locale)
        return format_skeleton("yMMMM" if year else "MMMMd", date, locale=locale)

    @cached_property
    def _months(self) -> dict[str, int]:
        locale = find_locale(self._source)
        forms = [context["wide"] for context in locale.months.values()] if locale else []
        return {name.casefold(): number for names in forms for number, name in names.items()}

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        after_year, after_month, after_day = _UNITS.get(self._source, _USUAL_UNITS)
        year = rf"(?P<year>[12]\d{{3}})(?![.,:]?\d){after_year}"
        day = rf"(?P<day>[0-3]?\d)(?![.,:]?\d){after_day}"
        name = r"(?P<name>(?i:\L<months>))(?<!may|march)"  # in English, these two are verbs
        month = rf"(?:(?P<month>[01]?\d){after_month}|{name}(?:ын|д|نىڭ|دا)?)"
        return regex.compile(
            rf"(?<![\d.,:])(?:(?:{year} ?)?{day}(?: ?- ?| of | de | ){name}(?:,? (?:de )?{year})?"
            rf"|(?:{year} ?)?{month}(?: ?{day})?(?:,? {year})?)",
            months=list(self._months),
        )
