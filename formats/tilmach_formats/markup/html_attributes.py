"""Translates the attributes of a start tag, and relabels its language, direction and charset."""

import html
import re
from typing import NamedTuple

import turbohtml

from tilmach_common.text.cldr import script_of
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.markup.html_tokens import Token
from tilmach_formats.scripts import MIRRORED
from tilmach_formats.two_pass import Texts

CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)

# The tokenizer has found where the tag ends, but gives no places inside it.
_ATTRIBUTE = re.compile(
    r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""", re.ASCII
)
_READABLE = frozenset(
    {"abbr", "alt", "label", "placeholder", "summary", "title", "aria-description", "aria-label"}
    | {"aria-placeholder", "aria-roledescription", "aria-valuetext"}
)
_READABLE_META = frozenset(
    {"application-name", "description", "keywords", "og:description", "og:image:alt", "og:title"}
    | {"twitter:description", "twitter:image:alt", "twitter:title"}
)
# A template's code that escaping would damage, or whose own quotes seem to end the value.
_CODE = re.compile(r"""<[?%]|\{[{%][^{}"'<>&]*+(?![{}])""")
_BUTTONS = ("button", "reset", "submit")
_PAGE = ("html", "body")
_BLOCKS = frozenset(
    {"article", "aside", "blockquote", "caption", "div", "dl", "figure", "footer", "form", "h1"}
    | {"h2", "h3", "h4", "h5", "h6", "header", "main", "nav", "ol", "p", "section", "table", "ul"}
)
_CSS_DIRECTION = re.compile(r"((?<![\w-])direction\s*:\s*)(?:rtl|ltr)\b", re.IGNORECASE)
_CSS_ALIGNMENT = re.compile(r"((?<![\w-])text-align\s*:\s*)(left|right)\b", re.IGNORECASE)
_CSS_RULE = re.compile(r"(?<![^{}])([^{}]*+)\{([^{}]*+)\}")
# A rule for one direction or language, or for code, is right whatever the page's language.
_CSS_SPECIAL_CASE = re.compile(r"rtl|ltr|lang\b|\b(?:pre|code|kbd|samp)\b", re.IGNORECASE)


class _Attribute(NamedTuple):
    value: str
    name_end: int
    span: tuple[int, int]  # of the value with its quotes, or (-1, -1) if there is none


def attributes_of(tag: Token) -> dict[str, _Attribute]:
    values = dict(next(turbohtml.tokenize(tag.raw)).attrs or ())
    attributes: dict[str, _Attribute] = {}
    for match in _ATTRIBUTE.finditer(tag.raw, len(tag.name) + 1):
        name = match[1].lower()
        attributes.setdefault(name, _Attribute(values.get(name, ""), match.end(1), match.span(2)))
    return attributes


def with_utf8(declaration: str) -> str:
    old = CHARSET.search(declaration)
    if not old or old[1].lower() == "utf-8":
        return declaration
    return f"{declaration[: old.start(1)]}utf-8{declaration[old.end(1) :]}"


class TagEditor:
    """Edits the start tags of one page, in their order."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._direction = "rtl" if texts.target_is_rtl else "ltr"
        self._languages = {texts.upload.source}  # which stand for the source
        self._is_in_page = False

    def edit(self, tag: Token) -> str:
        """The tag as it was written, but for the values that change."""
        attributes = attributes_of(tag) if "=" in tag.raw else {}
        values = {name: attribute.value for name, attribute in attributes.items()}
        changes = self._translations(tag, values)
        if self._texts.is_writing and (not tag.kept_by or tag.name == "meta"):
            changes |= self._labels(tag, values)
        raw = tag.raw
        for name, attribute in reversed(attributes.items()):
            if changes.get(name, attribute.value) != attribute.value:
                raw = _with_value(raw, attribute, changes[name])
        if "dir" in changes and "dir" not in attributes:
            end = len(tag.name) + 1
            raw = f'{raw[:end]} dir="{changes["dir"]}"{raw[end:]}'
        return raw

    def edit_style_sheet(self, css: str) -> str:
        """Turns the rules that set the source's direction."""

        def turned(rule: re.Match[str]) -> str:
            old = _CSS_DIRECTION.search(rule[2])
            if not old or _CSS_SPECIAL_CASE.search(rule[1]):
                return rule[0]
            return f"{rule[1]}{{{self._turned_style(rule[2])}}}"

        return _CSS_RULE.sub(turned, css) if self._texts.turns else css

    def _translations(self, tag: Token, values: dict[str, str]) -> dict[str, str]:
        names = [name for name in values if name in _READABLE]
        if tag.name in ("link", "style"):  # their title is a style sheet's name
            return {}
        if tag.name == "input" and "value" in values and values.get("type", "").lower() in _BUTTONS:
            names.append("value")
        if tag.name == "meta" and "content" in values:
            subject = values.get("name") or values.get("property") or values.get("itemprop", "")
            if subject.lower() in _READABLE_META:
                names.append("content")
        # A text area's content is kept, but its hint is for the reader.
        if tag.kept_by and (tag.kept_by, tag.name) != ("textarea", "textarea"):
            for name in names:
                self._texts.keep("code, or marked not to be translated", values[name])
            return {}
        self._texts.skip("in a frame's srcdoc", strip_tags(values.get("srcdoc", "")))
        with_code = [name for name in names if _CODE.search(values[name])]
        for name in with_code:
            self._texts.skip("in an attribute with a template's code", values[name])
        return {n: self._texts.translate(values[n]) for n in names if n not in with_code}

    def _labels(self, tag: Token, values: dict[str, str]) -> dict[str, str]:
        upload = self._texts.upload
        if tag.name == "meta":
            return _meta_labels(values, upload.target)
        changes = {}
        for name in ("lang", "xml:lang"):
            if language := canonical_tag(values.get(name, "")):
                if tag.name in _PAGE:
                    self._languages.add(language)
                if language in self._languages:
                    changes[name] = upload.target
                elif upload.source and script_of(language) != script_of(upload.source):
                    return {}  # a quotation in another script, which stays as it is
        # The root sets the direction. A fragment has none, so each of its blocks does.
        sets_direction = not self._is_in_page and (tag.name in _PAGE or tag.name in _BLOCKS)
        self._is_in_page |= tag.name in _PAGE
        has_direction = values.get("dir", "").lower() in ("ltr", "rtl")
        if has_direction and (tag.name in _PAGE or self._texts.turns):
            changes["dir"] = self._direction
        if self._texts.target_is_rtl and "dir" not in values and sets_direction:
            changes["dir"] = self._direction
        if self._texts.turns:
            if "style" in values:
                changes["style"] = self._turned_style(values["style"])
            if values.get("align", "").lower() in MIRRORED:
                changes["align"] = MIRRORED[values["align"].lower()]
        return changes

    def _turned_style(self, css: str) -> str:
        if (old := _CSS_DIRECTION.search(css)) and old[0].lower().endswith(self._direction):
            return css
        css = _CSS_DIRECTION.sub(rf"\g<1>{self._direction}", css)
        return _CSS_ALIGNMENT.sub(lambda old: old[1] + MIRRORED[old[2].lower()], css)


def _meta_labels(values: dict[str, str], target: str) -> dict[str, str]:
    header = values.get("http-equiv", "").lower()
    if values.get("charset", "utf-8").lower() != "utf-8":
        return {"charset": "utf-8"}
    if header == "content-type":
        return {"content": with_utf8(values.get("content", ""))}
    return {"content": target} if header == "content-language" else {}


def _with_value(raw: str, attribute: _Attribute, value: str) -> str:
    start, end = attribute.span
    if start < 0:
        return f'{raw[: attribute.name_end]}="{html.escape(value)}"{raw[attribute.name_end :]}'
    quote = raw[start] if raw[start] in "\"'" else "" if re.fullmatch(r"[\w-]+", value) else '"'
    escaped = html.escape(value, quote=False)
    if quote:
        escaped = escaped.replace(quote, html.escape(quote))
    return f"{raw[:start]}{quote}{escaped}{quote}{raw[end:]}"
