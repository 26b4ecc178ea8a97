"""Finds where a line divides into cells, which keep their order and are translated one by one."""

from itertools import pairwise

import regex

from tilmach_common.text.codes import TEMPLATE_TAG
from tilmach_formats.markup.templates import control_tags

Span = tuple[int, int]

_ARROW = r"(?:-?>|[→›▸])"
# Any line that has a break has one of these.
SIGN = (
    rf"[\t\f\v\x85\u2028\u2029|\\<]|\S   | {_ARROW} |(?:\.\.\.|…) |@(?:if|else|end|unless|foreach)"
    r"|\{(?:[%#:/]|if |else|foreach |\{(?! ?[\w.]++ ?\}))"
)

# A tab, spaces that make columns, a table's bar, and a line break that is rare or is an escape.
_BREAK = regex.compile(
    rf"(?:{TEMPLATE_TAG})(*SKIP)(*FAIL)"
    r"|\t[\s|]*+|(?<=\S) {3,}+(?=\S)| \|(?: |$)|^\| |(?<![\\:])\\N"
    r"|[\f\v\x85\u2028\u2029](?:(?<=\p{STerm} ?[\s\S])|(?= ?\p{Lu}))"  # not inside a sentence
    r"|(?<!:|\\\w{0,80})(?:\\n)++(?![\p{Ll}\d])"
)
_PASS_BRACKETS = (
    r"(?:\{[^{}]*+\}|\[[^\[\]]*+\]|\([^()]*+\)|<[^<>]*+>|`[^`]*+`|\"[^\"]*+\"|“[^“”]*+”|«[^«»]*+»)"
    r"(*SKIP)(*FAIL)"
)
# A step of a menu path, and an ellipsis between words.
_PAUSE = regex.compile(
    rf"{_PASS_BRACKETS}|(?<=\p{{L}}{{2}}) {_ARROW} (?=\p{{Lu}}\p{{L}}|\p{{Lo}})"
    r"|(?<=\p{L}) ?(?:\.\.\.|…) (?=\p{L})"
)
# The numbers that a plural's form is for: {0}, [2,*] or ]1,Inf[.
_NUMBERS = (
    r"(?P<numbers>\{\d++(?:, ?\d++)*+\}|\[\d++\]"
    r"|[\[\]]-?(?:\d++|\*|Inf), ?\+?(?:\d++|\*|Inf)[\[\]])"
)
_BAR = regex.compile(rf"^{_NUMBERS} *+|(?<!\|) ?\|(?!\|) ?(?:{_NUMBERS} *+)?|{_PASS_BRACKETS}")
_STARTS_MESSAGE = regex.compile(r"\p{Lu}(?:\p{Ll}| )|\p{Lo}|[:%{]\w")


def cell_breaks(text: str) -> list[Span]:
    """In order. What is in them belongs to the frame."""
    found = (*control_tags(text), *_BREAK.finditer(text), *_PAUSE.finditer(text))
    breaks: list[Span] = []
    for start, end in sorted([*(match.span() for match in found), *_plural_breaks(text)]):
        if breaks and start <= breaks[-1][1]:
            breaks[-1] = breaks[-1][0], max(end, breaks[-1][1])
        else:
            breaks.append((start, end))
    return breaks


def _plural_breaks(text: str) -> list[Span]:
    """Between the forms of "One file|Many files", but not in "Answer yes|no to go on"."""
    bars = list(_BAR.finditer(text)) if "|" in text else []
    places = [bar.start() + bar[0].index("|") for bar in bars if "|" in bar[0]]
    numbers = [bar["numbers"] for bar in bars if bar["numbers"]]
    # One {0}, or the same in each form, is a placeholder.
    if places and (len(set(numbers)) > 1 or any(each[0] != "{" for each in numbers)):
        return [bar.span() for bar in bars]
    forms = [text[start + 1 : end] for start, end in pairwise([-1, *places, len(text)])]
    words = [form.lower().split() or [""] for form in forms]
    are_alike = any(
        len(stems := {each[side][:3] for each in words}) == 1 and stems.pop().isalpha()
        for side in (0, -1)
    )
    are_messages = " " in text and all(map(_STARTS_MESSAGE.match, forms[1:]))
    return [(place, place + 1) for place in places] if are_alike or are_messages else []
