"""Tesseract and MMS name languages by three letters."""

from babel.core import get_global


def three_letter_codes(tag: str) -> list[str]:
    """Those of ISO 639 that CLDR takes for a canonical tag: khk and mon for mn."""
    language, aliases = tag.partition("-")[0], get_global("language_aliases").items()
    return sorted(code for code, same in aliases if same == language and len(code) == 3) or [tag]
