"""Opens Unicode's locale data."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale


def find_locale(tag: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError  # slow to load, and most texts have no number

    try:
        return Locale.parse(tag, sep="-")
    except UnknownLocaleError:
        return None


def plural_categories(tag: str, *, ordinal: bool = False) -> list[str]:
    """Such as one and other, in CLDR's order. Empty for a language that it does not know."""
    if not (locale := find_locale(tag)):
        return []
    rules = locale.ordinal_form if ordinal else locale.plural_form
    names = ("zero", "one", "two", "few", "many", "other")
    return [name for name in names if name in rules.tags or name == "other"]


@cache
def separator_table(source: str, target: str) -> dict[int, int]:
    """For `str.translate`: it turns 1,250.5 into 1.250,5 if the two languages differ so."""
    marks = [_decimal_mark(tag) for tag in (source, target)]
    return str.maketrans(".,", ",.") if set(marks) == {".", ","} else {}


def _decimal_mark(tag: str) -> str:
    locale = find_locale(tag)
    return str(locale.number_symbols["latn"].get("decimal", "")) if locale else ""
