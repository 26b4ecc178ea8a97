"""The syntax of PO files. What is not edited is written back letter for letter.

The PO libraries rewrite every entry, and change msgids that hold escapes or rare line separators.
"""

import codecs
import contextlib
import re
from dataclasses import dataclass, field

from tilmach_formats.document import Upload

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_TOKEN = re.compile(
    r"\s*+(?:(?P<comment>#[^\n]*+)"
    r"|(?P<domain>domain\b[^\n]*+)|(?P<field>(?P<keyword>msgctxt|msgid_plural|msgid|msgstr)"
    rf"(?:\s*+\[\s*+(?P<form>\d{{1,2}})\s*+\])?(?P<strings>(?:\s*+{_STRING})++))|(?P<other>\S))",
    re.DOTALL,
)
_STRINGS = re.compile(_STRING, re.DOTALL)
_CHARSET = re.compile(rb"Content-Type:[^\n]{0,80}?charset= *([\w.:-]+)")
_ESCAPE = re.compile(r"((?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}))++)|\\(.)", re.DOTALL)
_ESCAPED = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_TO_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPED.items()})
# The keywords that may come before each. Unlike gettext, some tools leave out an empty msgstr.
_PREDECESSORS = {
    "msgctxt": (None, "msgid", "msgid_plural", "msgstr"),
    "msgid": (None, "msgctxt", "msgid", "msgid_plural", "msgstr"),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid", "msgid_plural", "msgstr"),
}


@dataclass(slots=True)
class Entry:
    """A message. After a change to its comments or translations, set `is_edited`."""

    line: int
    comments: list[str]  # whole lines, with their #
    start: int  # of its comments in the file's text
    sources_start: int
    sources_end: int = 0
    end: int = 0
    msgctxt: str | None = None
    msgid: str = ""
    msgid_plural: str | None = None
    translations: dict[int, str] = field(default_factory=dict)  # by form; 0 if there is no plural
    is_edited: bool = False

    @property
    def flags(self) -> list[str]:
        lines = (line[2:] for line in self.comments if line.startswith("#,"))
        return [flag.strip() for line in lines for flag in line.split(",") if flag.strip()]

    @property
    def developer_comment(self) -> str:
        lines = (line[2:].strip() for line in self.comments if line.startswith("#."))
        return "\n".join(lines).strip()

    @property
    def is_fuzzy(self) -> bool:
        return any("fuzzy" in line for line in self.comments) and "fuzzy" in self.flags

    def set_fuzzy(self, *, fuzzy: bool) -> None:
        if fuzzy == self.is_fuzzy:
            return
        flags = ["fuzzy", *self.flags] if fuzzy else [f for f in self.flags if f != "fuzzy"]
        previous = [line for line in self.comments if line.startswith("#|")]
        others = [line for line in self.comments if not line.startswith(("#,", "#|"))]
        self.comments = [*others, *([f"#, {', '.join(flags)}"] if flags else []), *previous]

    def add_comment(self, text: str) -> None:
        """A translator's comment, which goes before those of the tools."""
        line = f"# {' '.join(text.split())}"
        tools = (i for i, old in enumerate(self.comments) if old[1:2] in (".", ":", ",", "|"))
        if line not in self.comments:
            self.comments.insert(next(tools, len(self.comments)), line)


class Catalogue:
    """A PO file: its header's fields and its messages, without the obsolete ones."""

    def __init__(self, upload: Upload) -> None:
        declared = _CHARSET.search(upload.data)
        self._charset = declared[1].decode() if declared else ""
        text = upload.text(self._charset)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = text.replace("\r\n" if "\n" in text else "\r", "\n")
        self._all = self._parse(upload)
        headers = (entry for entry in self._all if not entry.msgid and entry.msgctxt is None)
        self._header = next(headers, None) or Entry(0, [], 0, 0)
        self.entries = [entry for entry in self._all if entry.msgid or entry.msgctxt is not None]

    def header(self, name: str) -> str:
        found = _field(name).search(self._header.translations.get(0, ""))
        return found[1].strip() if found else ""

    def set_header(self, name: str, value: str) -> None:
        if self.header(name) == value:
            return
        line, fields = f"{name}: {value}", self._header.translations.get(0, "").rstrip("\n")
        fields, count = _field(name).subn(lambda _: line, fields)
        self._header.translations[0] = f"{fields}\n" if count else f"{fields}\n{line}\n".lstrip()
        self._header.is_edited = True

    def serialise(self) -> bytes:
        parts, done = [], 0
        if not self._header.line:
            parts.append(f'msgid ""\n{_written_translations(self._header)}\n\n')
        for entry in self._all:
            if entry.is_edited:
                parts.append(self._text[done : entry.start])
                parts += (f"{line}\n" for line in entry.comments)
                parts.append(self._text[entry.sources_start : entry.sources_end])
                parts.append(f"\n{_written_translations(entry)}")
                done = entry.end
        return "".join((*parts, self._text[done:])).replace("\n", self._newline).encode()

    def _parse(self, upload: Upload) -> list[Entry]:
        entries: list[Entry] = []
        comments: list[re.Match[str]] = []
        last: str | None = None
        line, counted = 1, 0
        for token in _TOKEN.finditer(self._text.rstrip()):
            # The comments above an obsolete message are its own.
            if token["domain"] or (token["comment"] or "").startswith("#~"):
                comments.clear()
                continue
            if token["comment"]:
                comments.append(token)
                continue
            start, keyword = token.start(token.lastgroup or 0), token["keyword"]
            line += self._text.count("\n", counted, start)
            counted = start
            if last not in _PREDECESSORS.get(keyword, ()):
                raise upload.error("this is not PO syntax", line)
            if keyword in ("msgctxt", "msgid") and last != "msgctxt":
                first = comments[0].start("comment") if comments else start
                entries.append(Entry(line, [each["comment"] for each in comments], first, start))
            comments.clear()
            entry, last, value = entries[-1], keyword, self._value(token["strings"])
            entry.end = token.end()
            if keyword != "msgstr":
                setattr(entry, keyword, value)
                entry.sources_end = token.end()
            elif (form := int(token["form"] or 0)) in entry.translations:
                raise upload.error("this is not PO syntax: a msgstr has no msgid", line)
            else:
                entry.translations[form] = value
        if last == "msgctxt":
            raise upload.error("this is not PO syntax: a msgctxt has no msgid", line)
        return entries

    def _value(self, strings: str) -> str:
        if strings.count('"') == 2:  # the usual case, and much quicker
            text = strings.lstrip()[1:-1]
        else:
            text = "".join(string[1:-1] for string in _STRINGS.findall(strings))
        return _ESCAPE.sub(self._unescape, text) if "\\" in text else text

    def _unescape(self, escape: re.Match[str]) -> str:
        if escape[2]:
            return "" if escape[2] == "\n" else _ESCAPED.get(escape[2], escape[0])
        # Numeric escapes are bytes in the file's charset.
        numbers = escape[1].split("\\")[1:]
        data = bytes(int(n[1:], 16) if n[0] == "x" else int(n, 8) % 256 for n in numbers)
        with contextlib.suppress(LookupError):
            return data.decode(codecs.lookup(self._charset).name, "replace")
        return data.decode(errors="replace")


def _field(name: str) -> re.Pattern[str]:
    return re.compile(rf"^{name}:(.*)", re.IGNORECASE | re.MULTILINE)


def _written_translations(entry: Entry) -> str:
    fields = []
    for form, text in sorted(entry.translations.items()):
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        strings = lines if len(lines) == 1 else ["", *lines]
        keyword = "msgstr" if entry.msgid_plural is None else f"msgstr[{form}]"
        fields.append(f"{keyword} " + "\n".join(f'"{s.translate(_TO_ESCAPES)}"' for s in strings))
    return "\n".join(fields)
