"""Tags as they are written in plain text, such as <b> and <a href="…">."""

import regex

_NAME = r"[A-Za-z_][A-Za-z0-9_:.-]{0,40}+"
# Every attribute needs its value, so that "x<y and z>w" stays text.
_ATTRIBUTE = rf"""[ \t]++{_NAME}=(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>]+?(?=/?>|\s))"""
TAG = regex.compile(
    r"(?<!(?<!\d)%)"  # %<PRIu64> is a placeholder
    rf"<(?P<closes>/)?(?P<name>{_NAME}|\d{{1,3}})(?:{_ATTRIBUTE})*+ ?(?P<empty>/)?>"
)


def separates_words(tag: regex.Match[str]) -> bool:
    return bool(tag["empty"]) or tag["name"].lower() in ("br", "p", "li", "div", "td", "img")


def strip_tags(text: str) -> str:
    return TAG.sub(lambda tag: " " if separates_words(tag) else "", text)


def tags_in(text: str) -> list[str]:
    return sorted(tag[0] for tag in TAG.finditer(text))
