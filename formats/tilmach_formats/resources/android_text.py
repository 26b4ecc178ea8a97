"""The content of an Android string: its escapes, quoting, tags and placeholders."""

import html
import re
from xml.parsers import expat

from tilmach_common.text.inline_tags import TAG
from tilmach_formats.document import LostCodeError
from tilmach_formats.stand_ins import StandIns
from tilmach_formats.xml_files import xml_text

START_TAG = r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""

_PART = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)\]\]>|(?P<comment><!--.*?-->|<\?.*?\?>)"
    rf"|(?=<(?P<g>\w+:g)[\s>]){START_TAG}(?<!/>)(?P<protected>.*?)</(?P=g)\s*>"
    rf"|(?P<tag>{START_TAG})|[^<]+",
    re.DOTALL,
)
_TAG_IN_TEXT = re.compile(r"(</?[A-Za-z][^<>]*+>)")
_SPECIAL = re.compile(r'\\u[\da-fA-F]{4}(?:\\u[dD][c-fC-F][\da-fA-F]{2})?|\\.?|"|[ \t\r\n]+', re.S)
_FORMAT = re.compile(r"%(?:\d+\$)?[-#+0,(]*\d*(?:\.\d+)?[a-zA-Z]|\{\w+\}|\^\d")
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"})
_FRAGILE_SPACE = re.compile(r"^ | \Z|(?<= ) ")  # which Android would drop


class AndroidText:
    """Reads the XML inside a string as `text`, and writes a translation in the same manner."""

    def __init__(self, content: str) -> None:
        parts = list(_PART.finditer(content))
        self._stand_ins = StandIns(content)
        self._is_quoted = content.startswith('"') and content.endswith('"')
        has_elements = any(part["tag"] or part["g"] or part["comment"] for part in parts)
        self._is_cdata = "<![CDATA[" in content and not has_elements
        self._in_quotes = False
        # Spaces that Android collapses are read as NUL, which XML cannot hold, until the end.
        text = "".join(map(self._read, parts))
        self.text = re.sub("\0+", " ", text.strip("\0"))

    def content(self, translation: str) -> str:
        content = self._stand_ins.restore(xml_text(translation), self._escape)
        if self._is_quoted:
            content = f'"{content}"'
        else:
            content = _FRAGILE_SPACE.sub(r"\\u0020", content)
            content = "\\" + content if content.startswith(("@", "?")) else content
        if self._is_cdata:
            content = f"<![CDATA[{content.replace(']]>', ']]]]><![CDATA[>')}]]>"
        try:
            expat.ParserCreate().Parse(f"<string>{content}</string>", True)
        except expat.ExpatError:
            raise LostCodeError from None
        return content

    def _read(self, part: re.Match[str]) -> str:
        if part["g"]:
            if _FORMAT.fullmatch(part["protected"]):
                return self._stand_ins.add(part["protected"], part[0])
            return self._stand_ins.placeholder(part[0])
        if part["comment"]:
            return self._stand_ins.empty_tag(part[0])
        if part["tag"]:
            return self._tag(part[0], part[0])
        text = html.unescape(part[0]) if part["cdata"] is None else part["cdata"]
        pieces = _TAG_IN_TEXT.split(text)
        return "".join(
            self._tag(piece, self._for_xml(piece))
            if index % 2 and TAG.fullmatch(_plain_tag(piece))
            else _SPECIAL.sub(self._unescape, piece)
            for index, piece in enumerate(pieces)
        )

    def _tag(self, tag: str, original: str) -> str:
        return self._stand_ins.add(_plain_tag(tag), " ".join(original.split()))

    def _unescape(self, special: re.Match[str]) -> str:
        if special[0] == '"':
            self._in_quotes = not self._in_quotes
            return ""
        if special[0].isspace():
            return special[0] if self._in_quotes else "\0"
        if len(special[0]) > 2:
            return bytes.fromhex(special[0].replace("\\u", "")).decode("utf-16-be", "replace")
        return {"n": "\n", "t": "\t"}.get(special[0][1:], special[0][1:])

    def _escape(self, text: str) -> str:
        return self._for_xml(text.translate(_ESCAPES))

    def _for_xml(self, text: str) -> str:
        return text if self._is_cdata else html.escape(text, quote=False)


def _plain_tag(tag: str) -> str:
    return re.sub(r" ?= ?", "=", " ".join(tag.replace("\\", "").split()))
