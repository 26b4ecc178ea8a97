"""Tells a template's control tags, which stay where they are, from the values that it prints."""

from collections.abc import Iterator

import regex

from tilmach_common.text.codes import TEMPLATE_TAG

TAG = regex.compile(
    "|".join(
        (
            TEMPLATE_TAG,
            r"\{#\s[^{}]*+(?<=#)\}",  # a comment
            # Svelte's and Smarty's, and then Blade's.
            r"\{(?:[#:/](?:if|else|each|foreach|await|then|catch)(?: [^{}]*+)?|else"
            r"|(?:if|elseif|foreach) [!(]*+\$[^{}]*+)\}",
            r"(?<!\w)@(?:(?:if|elseif|unless|foreach) ?\((?:[^()@]|\([^()@]*+\))*+\)"
            r"|(?:else|end(?:if|unless|foreach))\b)",
        )
    )
)
# A statement is a control tag unless it is known to print. With {{ }}, it is the other way round.
_VALUE = regex.compile(
    r"""\{%-?\s*+(?:=|(?:url|static|now|firstof|cycle|echo|link)\s|(?:t|trans|translate)\s++["'])"""
    r"|<%(?:=|-\s*+(?!end\b|else\b)[\w.]++\s*+%>)|<\?(?:=|(?:php)?\s++(?:echo|printf?|_e)\b)"
    r"|\{\{(?![-~]?\s*+(?:[#/^!]|else\b|(?:if|range|with|define|block)\s++[^\s|}]))"
)
_END = regex.compile(r"\{\{-?\s*+end\s*+-?\}\}")
_NAMED = regex.compile(r"\{\{(?:[<%] ?)?(?P<closes>/)?(?P<name>[\w-]++)")  # also Hugo's {{< /a >}}


def is_control(tag: str) -> bool:
    return not _VALUE.match(tag)


def control_tags(text: str) -> Iterator[regex.Match[str]]:
    """Also those that look like values, but end or begin a block, as Go's {{end}} does."""
    closed = {each["name"] for each in _NAMED.finditer(text) if each["closes"]}
    in_block = False  # without which it may be the value in "from {{start}} to {{end}}"
    for tag in TAG.finditer(text):
        is_end = _END.fullmatch(tag[0]) and (in_block or "-" in tag[0])
        is_paired = (named := _NAMED.match(tag[0])) and named["name"] in closed
        if is_end or is_paired or is_control(tag[0]):
            in_block = in_block or tag[0].startswith("{{")
            yield tag
