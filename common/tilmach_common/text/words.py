"""A word of running text, and the patterns of text that must not be translated."""

from typing import NamedTuple

from tilmach_common.v1.common_pb2 import ATOM_CLASS_UNSPECIFIED, AtomClass, TokenKind


class Word(NamedTuple):
    """A word, punctuation mark or protected span."""

    kind: TokenKind.ValueType
    surface: str  # normalised but with its case, and without `suffixes`
    start: int  # offsets in the original text, with the suffixes
    end: int
    suffixes: tuple[str, ...] = ()  # those that the spelling itself sets apart
    atom_class: AtomClass.ValueType = ATOM_CLASS_UNSPECIFIED


_URL_CHARACTER = r"[^\s\p{Cc}<>\"«»“”()\[\]،؛؟\p{Han}\u3000-\u303f\uff00-\uffef]"
_URL_PART = rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}{{0,200}}\))"

# Repeats that can fail are bounded, so that matching stays linear in the text.
ADDRESS = (
    rf"(?i:https?://|ftp://|www\.){_URL_PART}+(?<![.,;:!?'])"
    r"|[A-Za-z0-9][A-Za-z0-9._%+-]{0,63}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}"
)
PLACEHOLDER = "|".join(
    (
        r"%(?:\d{1,2}\$|\(\w{1,64}\))?[-+#']{0,2}(?:\d{1,3}|\*)?(?:\.(?:\d{1,2}|\*))?"
        r"(?:hh?|ll?|z)?[cdefgiopsuxEGSXr@]",
        r"%%|%L?[1-9](?![\d.,])",
        r"\{\{ ?[\w.]{0,64} ?\}\}",
        r"[$#%]?\{[\w.\[\]]{0,64}(?:![rsa])?(?::[!-z]{0,32})?\}",
        r"\$[A-Za-z_][A-Za-z0-9_]{0,63}|&#?[A-Za-z0-9]{2,8};",
    )
)
NUMBER = r"\d++(?!\p{Latin})(?:[-/.,:]\d++)*+(?:%(?![\p{Latin}(]))?"  # but not the 3 of 3D

# What the first split of a text keeps whole. Stored memories' keys depend on it, so wider patterns
# belong in codes.py.
PROTECTED = f"{ADDRESS}|{PLACEHOLDER}|{NUMBER}"
