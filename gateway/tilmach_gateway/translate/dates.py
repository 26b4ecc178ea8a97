"""Finds dates that are written with words, and writes them as the target language does."""

import datetime
from calendar import monthrange
from collections.abc import Iterator
from functools import cached_property

import regex

from tilmach_common.text.cldr import find_locale
from tilmach_common.text.writing import Span

# What follows the number of a year, a month and a day, where CLDR's month names are not enough.
_UNITS = {
    "mn": (
        r" ?он(?:ы|д)?",
        # "3 сарын 20" alone may be "20 of 3 months", so it needs an ordinal, a year or a suffix.
        r"(?:(?<=он\w? ?\d\d?)| ?-?р| ?д[уү]г[аэ]{2}р|(?= ?сарын \d\d?-?н)) ?сар(?:ын|д)?",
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
        from babel.dates import format_date, format_interval, format_skeleton

        year, day, locale = match["year"], match["day"], find_locale(self._target)
        if not locale or not (year or day):
            return None
        month = int(match["month"]) if match["month"] else self._months[match["name"].casefold()]
        try:
            date = datetime.date(int(year or _ANY_LEAP_YEAR), month, int(day or 1))
        except ValueError:
            return None
        if day and match["last"]:
            if not date.day < (last := int(match["last"])) <= monthrange(date.year, month)[1]:
                return None
            skeleton = "yMMMd" if year else "MMMd"
            return format_interval(date, date.replace(day=last), skeleton, locale=locale)
        if year and day:
            return format_date(date, "long", locale)
        return format_skeleton("yMMMM" if year else "MMMMd", date, locale=locale)

    @cached_property
    def _months(self) -> dict[str, int]:
        locale = find_locale(self._source)
        contexts = list(locale.months.values()) if locale else []
        forms = [context[width] for context in contexts for width in ("abbreviated", "wide")]
        return {
            name.casefold().rstrip("."): number
            for names in forms
            for number, name in names.items()
            if not any(map(str.isdigit, name))
        }

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        after_year, after_month, after_day = _UNITS.get(self._source, _USUAL_UNITS)
        year = rf"(?P<year>[12]\d{{3}})(?![.,:]?\d){after_year}"
        day = rf"(?P<day>[0-3]?\d)(?:[-–](?P<last>[0-3]?\d))?(?![.,:]?\d){after_day}"
        # In English, "may" and "march" are verbs. An abbreviation's dot is taken in "Jan. 3, 2021".
        name = r"(?P<name>(?i:\L<months>))(?<!\b(?:may|mar|march))(?:(?<=\b\w{3})\.(?= \d\d?,))?"
        month = rf"(?:(?P<month>[01]?\d){after_month}|{name}(?:ын|д|نىڭ|دا)?)"
        return regex.compile(
            rf"(?<![\d.,:])(?:(?:{year} ?)?{day}(?: ?- ?| of | de | ){name}(?:,? (?:de )?{year})?"
            rf"|(?:{year} ?)?{month}(?: ?{day})?(?:,? {year})?)",
            months=list(self._months),
        )
