"""Hides the syntax that localisation libraries allow inside a message."""

from collections import Counter

import regex

from tilmach_formats.stand_ins import StandIns

_SYNTAX = regex.compile(
    "|".join(
        (
            # MediaWiki's {{PLURAL:$1|page|pages}}, [[Page|text]] and [https://… text].
            r"(?P<open>\{\{(?i:plural|gender):[^{}|]*+\|)(?:(?P<form>(?&part))\|)*+"
            r"(?P<text>(?P<part>(?:[^{}|\[\]]|(?&braces)|(?&brackets))*+))(?P<close>\}\})",
            r"(?P<open>\[\[(?:[^\[\]{}|]|(?&braces))++\|)(?P<text>[^\[\]]++)(?P<close>\]\])",
            r"(?P<open>\[(?:https?://|\$\d|(?&braces))[^\s\[\]]*+ )(?P<text>[^\[\]]++)"
            r"(?P<close>\])(?!\()",
            r"\[\[[^\[\]]++\]\]|(?=\{\{[\w#]++[:|])(?P<braces>\{(?:[^{}]|(?&braces))*+\})",
            r"(?P<choice>(?=\{\d++,\s*+choice\s*+,)(?&braces))",  # Java's
            r"\$[A-Za-z_][\w@]*+\$",  # Chrome's $USER$
            r"\$t\([^()]*+\)|(?<!\w)(?a:@(?:\.\w++)?:[\w-]++(?:\.[\w-]++)*+)",  # another message
            r"(?(DEFINE)(?P<brackets>\[(?:[^\[\]]|(?&brackets))*+\]))(*FAIL)",
        )
    )
)
_MAY_HAVE_SYNTAX = regex.compile(r"[{\[$@]")
_EXACT_FORM = regex.compile(r"\d+=")
_MOST_BRACKETS = 200  # unclosed ones take quadratic time


def hide_syntax(message: str, stand_ins: StandIns, skipped: Counter[str]) -> str:
    """Of a MediaWiki plural or gender, the last form is translated, and serves for all."""

    def hide(match: regex.Match[str]) -> str:
        if match["choice"] or any(map(_EXACT_FORM.match, match.captures("form"))):
            skipped["a choice of words by number"] += 1
        elif match["text"]:
            if set(match.captures("form")) - {match["text"]}:
                skipped["wiki plural or gender forms, cut to the last"] += 1
            opening, closing = stand_ins.pair(match["open"], match["close"])
            return opening + _SYNTAX.sub(hide, match["text"]) + closing
        return stand_ins.placeholder(match[0])

    signs = len(_MAY_HAVE_SYNTAX.findall(message))
    return _SYNTAX.sub(hide, message) if 0 < signs <= _MOST_BRACKETS else message
