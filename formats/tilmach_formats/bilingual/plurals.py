"""Gettext's plural forms."""

import contextlib
import gettext
import re
from typing import NamedTuple

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from tilmach_formats.bilingual.locales import ENGLISH

_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_PLACEHOLDER_SIGN = re.compile("[%{]")
_FEW_NUMBERS = 5  # msgfmt lets a form leave out the number if it stands for fewer than these


class PluralRule(NamedTuple):
    """What a catalogue's Plural-Forms says."""

    forms: int
    singular: int  # the index of the form for 1
    singular_is_shared: bool  # with many other numbers, as with 21 and 31 in Russian

    def source(self, index: int, msgid: str, msgid_plural: str) -> str:
        """The text that a form translates. One that stands for many numbers must show them."""
        hides_number = _PLACEHOLDER_SIGN.findall(msgid) != _PLACEHOLDER_SIGN.findall(msgid_plural)
        if index != self.singular or self.forms == 1 or (self.singular_is_shared and hides_number):
            return msgid_plural
        return msgid


def parse_rule(header: str) -> PluralRule | None:
    """None if there is no rule, as in a template's nplurals=INTEGER."""
    if declared := _HEADER.search(header):
        with contextlib.suppress(ValueError, ZeroDivisionError):
            forms = list(map(gettext.c2py(declared[2].strip()), range(200)))
            return PluralRule(int(declared[1]), forms[1], forms.count(forms[1]) >= _FEW_NUMBERS)
    return None


def usual_header(language: str) -> str:
    """The Plural-Forms of a language, or of English if Babel does not know it."""
    try:
        return str(get_plural(language.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        return str(get_plural(ENGLISH))


def form_name(name: str, index: int, msgid_plural: str) -> str:
    """The name of a form's context. It holds the placeholders that the form may use."""
    return f"{name}[{index}] {msgid_plural}"
