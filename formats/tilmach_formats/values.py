"""Tells text from the other values of a data file."""

import regex

from tilmach_common.text.codes import is_date_pattern

NOT_TEXT = "not text"  # the reason in a summary

_PLACEHOLDER = regex.compile(
    r"\{\{?[\w.$ -]{0,80}+\}\}?|%(?:\d{1,2}\$|\(\w{1,64}\))?[-#0-9.]{0,6}+[A-Za-z]"
    r"|</?[^<>]{1,200}+>"
)
_LETTER = regex.compile(r"\p{L}")
_DATUM = regex.compile(
    "|".join(
        (
            r"(?:[a-z][a-z\d+.-]*+://|(?:mailto|tel|data|urn|classpath|jdbc):|www\.)\S++",
            r"[\w.+-]++@[\w-]++(?:\.[\w-]++)++",
            r"(?:\.{0,2}/|~/|[A-Z]:\\)[!-~]++",  # a path
            r"(?:[\w@.-]++/)*+[\w-]++(?:\.[a-z\d][\w-]*+)++",  # a file, a host or a dotted name
            r"[a-z]++(?:\.\w++){2,}+",  # a class, with its package
            r"(?:application|audio|font|image|text|video)/[\w.+-]++",
            r"#[\da-fA-F]{3,8}|(?:rgb|hsl)a?\([^()]*+\)",
            r"[-+]?(?:[\d.,]++[eE][-+]?\d++|[Ii]nf)|NaN|NA|[Nn]/[Aa]|NULL|#[A-Z/0]++[!?]?",
            r"[:$@][a-z][\w.:/-]*+",  # a symbol or a reference
            r"_*+[A-Za-z\d]++(?:_++[A-Za-z\d]++)++_*+|[a-z]{2,}+(?:[A-Z][a-z\d]++)++",
            r"(?=[A-Za-z:+-]*+\d)(?!\d++-[a-z]++$|[A-Z][a-z]++-?\d++$)[\w:+-]++",  # 12px, an id
            r"[a-z]{2,3}-(?:[A-Z]{2}|[A-Z][a-z]{3})|true|false|null|TRUE|FALSE|ltr|rtl",
        )
    ),
    regex.ASCII,
)
# Under such a key, "text" or "arrow-left" is a setting, whereas "Text" is a label.
_SETTING_KEY = regex.compile(
    r"(?:^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:id|key|type|kind|icon|class|classname|colou?r|slug|url"
    r"|href|src|path|layout|template|format|style|variant|align|target|locale|lang|font|theme)$"
)
_SETTING = regex.compile(r"[a-z][a-z\d/-]*+")


def has_words(text: str) -> bool:
    return bool(_LETTER.search(_PLACEHOLDER.sub("", text)))


def is_text(value: str, key: str = "") -> bool:
    """False for numbers, addresses, paths, colours, identifiers, date patterns and placeholders."""
    if not _LETTER.search(value):
        return False
    value = value.strip()
    if _SETTING.fullmatch(value) and _SETTING_KEY.search(key):
        return False
    return not _DATUM.fullmatch(value) and not is_date_pattern(value) and has_words(value)
