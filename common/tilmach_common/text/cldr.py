"""Opens Unicode's locale data."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_RIGHT_TO_LEFT_SCRIPTS = frozenset(("Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"))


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


@cache
def _likely_subtags(tag: str) -> list[str]:
    """The language, script and region, of which the last two are empty if they are unknown."""
    from babel.core import get_global

    likely: str = get_global("likely_subtags").get(tag.replace("-", "_"), f"{tag}__")
    return likely.split("_")[:3]


def script_of(tag: str) -> str:
    """The usual script of a canonical tag, such as Arab for ug."""
    return _likely_subtags(tag)[1]


def locale_of(tag: str) -> str:
    """A canonical tag with its usual region, as Office names languages: zh-TW for zh-Hant."""
    language, _, region = _likely_subtags(tag)
    return f"{language}-{region}" if region.isalpha() else language


def is_right_to_left(tag: str) -> bool:
    return script_of(tag) in _RIGHT_TO_LEFT_SCRIPTS
