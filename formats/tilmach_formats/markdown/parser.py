"""Sets up markdown-it so that its tokens tell how they were written."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from tilmach_common import limits
from tilmach_formats.document import check_count

_Rule = Callable[[StateInline, bool], bool]

_MOST_CHARACTERS = 2 * limits.MAX_FILE_CHARACTERS
_TAB = re.compile(r'^([ \t>]*+)===[+!]{0,2}(?= ".*" *$)', re.MULTILINE)


class Parser:
    """Parses one file: its blocks first, which define its references, and then each one's text."""

    def __init__(self) -> None:
        self._markdown = MarkdownIt("gfm-like", {"linkify": False, "inline_definitions": True})
        self._markdown.use(admon_plugin).use(deflist_plugin)
        self._markdown.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
        self._markdown.use(
            dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True
        )
        self._markdown.options["maxNesting"] = limits.MAX_FILE_DEPTH
        ruler = self._markdown.inline.ruler
        for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
            if name in ("backticks", "autolink", "math_inline", "footnote_ref"):
                ruler.at(name, _with_source(rule))
        ruler.at("link", _with_source(rules_inline.link, label_at=0))
        ruler.at("image", _with_source(rules_inline.image, label_at=1))
        self._env: EnvType = {}
        self._characters = self._tokens = 0

    def blocks(self, text: str) -> list[Token]:
        """`text` has line feeds as its line ends."""
        tokens = _LimitedTokens()
        text = _TAB.sub(r"\1!!! tab", text)  # MkDocs's tabs are laid out as its notes are
        self._markdown.block.parse(text, self._markdown, self._env, tokens)
        return tokens

    def source_inlines(self, text: str) -> list[Token]:
        """Counts the file's own paragraphs against the limits, with words or without."""
        self._characters += len(text)
        check_count("characters in one paragraph", len(text), limits.MAX_TEXT_CHARACTERS)
        check_count("characters of text and markup", self._characters, _MOST_CHARACTERS)
        tokens = self.inlines(text)
        self._tokens += len(tokens)
        check_count("parts of paragraphs", self._tokens, limits.MAX_FILE_ITEMS)
        return tokens

    def inlines(self, text: str) -> list[Token]:
        return self._markdown.inline.parse(text, self._markdown, self._env, [])


class _LimitedTokens(list[Token]):
    """Stops the parser before a file of tiny blocks fills the memory."""

    def append(self, token: Token) -> None:
        check_count("parts of blocks", len(self), limits.MAX_FILE_ITEMS)
        # The parser would pass over what is deeper without a word.
        check_count("levels of nesting", token.level + 2, limits.MAX_FILE_DEPTH)
        super().append(token)


def _with_source(rule: _Rule, label_at: int | None = None) -> _Rule:
    """Notes the source on the rule's last token, and for a link, the label and what follows it."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        # Two variables such as ${name} would pass for the ends of a formula.
        if state.src.startswith("${", start) or not rule(state, silent):
            return False
        if len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["source"] = state.src[start : state.pos]
            if label_at is not None:
                end = state.md.helpers.parseLinkLabel(state, start + label_at)
                meta["label"] = state.src[start + label_at + 1 : end]
                meta["tail"] = state.src[end + 1 : state.pos]
        return True

    return noting
