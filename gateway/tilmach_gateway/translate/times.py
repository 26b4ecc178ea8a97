"""Rewrites a time of the 12-hour clock, which is wrong without its "pm", in the target's way."""

from collections.abc import Iterator
from datetime import time

import regex

from tilmach_common.text.cldr import find_locale
from tilmach_common.text.writing import Span

# A stop after it is left to end the sentence, unless a lower-case word follows.
_TIME = regex.compile(
    r"(?<![\w.:,-])(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minute>[0-5]\d))? ?"
    r"(?:(?P<half>[apAP])[mM]\b|(?P<half>[apAP])\.[mM]\b(?:\.(?=,| \p{Ll}))?)"
)


class TimeFinder:
    """Finds the times of English text."""

    def __init__(self, source: str, target: str) -> None:
        self._is_english, self._target = source == "en", target

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        for match in _TIME.finditer(text) if self._is_english else ():
            from babel.dates import format_time  # slow to load, and most texts have no time

            if locale := find_locale(self._target):
                hour = int(match["hour"]) % 12 + (12 if match["half"] in "pP" else 0)
                moment = time(hour, int(match["minute"] or 0))
                yield match.span(), format_time(moment, "short", locale=locale)
