"""Opens Unicode's locale data."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale


def find_locale(tag: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError  # slow to load, and most texts have no number

    try:
        return Locale.parse(tag, sep="-")
    except UnknownLocaleError:
        return None
