"""StarDict dictionaries: an .ifo header, an .idx of headwords, a .dict of articles, and perhaps a
.syn of further headwords. All text is UTF-8 unless its type says otherwise."""

import contextlib
import gzip
import html
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.encodings import encoding_named

_INDEX, _ARTICLES, _SYNONYMS = (".idx", ".idx.gz"), (".dict", ".dict.dz"), (".syn", ".syn.dz")
_SUFFIXES = (".ifo", *_INDEX, *_ARTICLES, *_SYNONYMS)
_SIGNATURE = "StarDict's dict ifo file"
_NUMBER_BYTES = 4  # of a size or an entry's number; all numbers are big-endian
_LONGEST_HEADER = 1 << 20  # bytes
_LONGEST_ARTICLE = 1 << 20  # bytes
_LONGEST_HEADWORD = 1024  # bytes; the format allows 255, which some converters exceed
_BLOCK_BYTES = 1 << 16
# Pango, HTML and XDXF. Phonetics (t), readings (y), links to files and media hold no senses.
_MARKUP_TYPES = "ghx"
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)([^<>]*+)>|<!--[^<>]*>")
_LINE_TAGS = {"br", "p", "div", "li", "dd", "dt", "td", "hr", "ol", "ul", "blockquote"}
_LINE_TAGS |= {"def", "deftext", "dtrn"}
_EMPTY_TAGS = {"br", "hr", "img"}
_ASIDE_TAGS = {"script", "style", "head", "sup", "h1", "h2", "h3"}
# XDXF's headword, example, comment, grammar, labels, etymology and links.
_ASIDE_TAGS |= {"k", "ex", "co", "gr", "pos", "abr", "abbr", "etm", "sr", "rref", "iref"}
_ASIDE_CLASS = re.compile(r"""class=["']?(?:ex|examples?|pos|gram\w*|phon\w*|pron\w*|hw)\b""")


class Article(NamedTuple):
    """An entry of a dictionary, as lines of plain text."""

    number: int  # its place in the index, from 1
    headwords: list[str]  # its own, then its synonyms
    text: str


class _Entry(NamedTuple):
    offset: int
    size: int
    number: int
    headword: bytes


def header_of(path: Path) -> Path | None:
    """The .ifo that goes with any file of a dictionary. None for a file of another kind."""
    for suffix in _SUFFIXES:
        if path.name.lower().endswith(suffix):
            stem = path.parent / path.name[: -len(suffix)]
            return _find(stem, (".ifo",)) or Path(f"{stem}.ifo")
    return None


def read_articles(header: Path, encoding: str, left_out: Counter[str]) -> list[Article]:
    """In the order of the index. `encoding` is that of fields in the author's locale (type l)."""
    options = _options(header)
    types = options.get("sametypesequence", "")
    entries = _index(header, options)
    synonyms = _synonyms(header, options, len(entries))
    local_encoding = encoding_named(encoding) or "utf-8"
    path = _required(header, _ARTICLES)
    articles = []
    for entry, data in _article_data(path, entries, left_out):
        try:
            headwords = [word.decode() for word in (entry.headword, *synonyms[entry.number])]
            text = "\n".join(_texts(_fields(data, types), local_encoding))
        except UnicodeError:
            left_out["in another encoding"] += 1
        except ValueError:
            raise _damaged(path, f"article {entry.number + 1:,} is malformed") from None
        else:
            articles.append(Article(entry.number + 1, headwords, text))
    return sorted(articles)


def _find(stem: Path, suffixes: tuple[str, ...]) -> Path | None:
    names = (f"{stem}{form}" for suffix in suffixes for form in (suffix, suffix.upper()))
    return next(filter(Path.is_file, map(Path, names)), None)


def _required(header: Path, suffixes: tuple[str, ...]) -> Path:
    if path := _find(header.with_suffix(""), suffixes):
        return path
    names = " or ".join(header.stem + suffix for suffix in suffixes)
    raise InvalidInputError(f"{header}: a StarDict dictionary needs {names} in the same folder")


def _damaged(path: Path, reason: str) -> InvalidInputError:
    return InvalidInputError(f"{path} is damaged or cut short: {reason}")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BufferedIOBase]:
    """A dictzip file (.dz) is a gzip file with a table for seeking, which is not needed here."""
    is_packed = path.suffix.lower() in (".gz", ".dz")
    try:
        with gzip.open(path) if is_packed else path.open("rb") as stream:
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise _damaged(path, str(error)) from None
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None


def _options(header: Path) -> dict[str, str]:
    with _opened(header) as stream:
        text = stream.read(_LONGEST_HEADER).decode("utf-8-sig", "replace")
    if not text.startswith(_SIGNATURE):
        raise InvalidInputError(f"{header}: this is not the header of a StarDict dictionary")
    settings = (line.partition("=") for line in text.splitlines())
    options = {name.strip(): value.strip() for name, _, value in settings}
    if "wordcount" not in options:
        raise _damaged(header, "it has no wordcount")
    for name, valid in (
        ("wordcount", "[0-9]{1,10}"),
        ("synwordcount", "[0-9]{1,10}"),
        ("idxoffsetbits", "32|64"),
        ("sametypesequence", "[a-zA-Z]*"),
    ):
        if name in options and not re.fullmatch(valid, options[name]):
            raise _damaged(header, f"its {name} is not valid")
    return options


def _records(path: Path, number_bytes: int, count: int) -> Iterator[tuple[bytes, bytes]]:
    """The `count` records of an index: each a word, a zero byte, and `number_bytes` more."""
    record = re.compile(rb"([^\0]{0,%d})\0(.{%d})" % (_LONGEST_HEADWORD, number_bytes), re.DOTALL)
    found, rest = 0, b""
    with _opened(path) as stream:
        while found <= count and (block := stream.read(_BLOCK_BYTES)):
            rest += block
            start = 0
            while match := record.match(rest, start):
                yield match[1], match[2]
                found, start = found + 1, match.end()
            rest = rest[start:]
            if len(rest) > _LONGEST_HEADWORD + number_bytes:
                raise _damaged(path, f"headword {found + 1:,} has no end")
    if found != count or rest:
        raise _damaged(path, f"it does not have the {count:,} entries that the .ifo declares")


def _index(header: Path, options: dict[str, str]) -> list[_Entry]:
    offset_bytes = int(options.get("idxoffsetbits", "32")) // 8
    path = _required(header, _INDEX)
    entries: list[_Entry] = []
    for word, numbers in _records(path, offset_bytes + _NUMBER_BYTES, int(options["wordcount"])):
        offset, size = map(int.from_bytes, (numbers[:offset_bytes], numbers[offset_bytes:]))
        if not word and not size:  # as in a download that was left full of zeros
            raise _damaged(path, f"entry {len(entries) + 1:,} is blank")
        entries.append(_Entry(offset, size, len(entries), word))
    return entries


def _synonyms(header: Path, options: dict[str, str], entries: int) -> defaultdict[int, list[bytes]]:
    """By the number of their entry. The file is optional, even if the header counts its words."""
    synonyms: defaultdict[int, list[bytes]] = defaultdict(list)
    path = _find(header.with_suffix(""), _SYNONYMS)
    if path and "synwordcount" in options:
        for word, digits in _records(path, _NUMBER_BYTES, int(options["synwordcount"])):
            number = int.from_bytes(digits)
            if number >= entries or not word:
                raise _damaged(path, "a synonym is blank or has no article")
            synonyms[number].append(word)
    return synonyms


def _article_data(
    path: Path, entries: list[_Entry], left_out: Counter[str]
) -> Iterator[tuple[_Entry, bytes]]:
    """Reads the file once from start to end, as going back in a packed one starts it again."""
    with _opened(path) as stream:
        start, held = 0, b""  # articles may overlap, or be shared by several entries
        for entry in sorted(entries):
            if entry.size > _LONGEST_ARTICLE:
                left_out["with an article of over 1 MiB"] += 1
                continue
            _skip(stream, entry.offset - start - len(held))
            start, held = entry.offset, held[entry.offset - start :]
            held += stream.read(max(0, entry.size - len(held)))
            if len(held) < entry.size:
                raise _damaged(path, f"it ends before article {entry.number + 1:,} does")
            yield entry, held[: entry.size]
        while stream.read(_BLOCK_BYTES):  # gzip's checksum is tested only at the end
            pass
        if any(entry.offset + entry.size > stream.tell() for entry in entries):
            raise _damaged(path, "the index points past its end")


def _skip(stream: BufferedIOBase, count: int) -> None:
    """Unlike `seek`, this takes any number that a damaged index may hold."""
    while count > 0 and (block := stream.read(min(count, _BLOCK_BYTES))):
        count -= len(block)


def _fields(data: bytes, types: str) -> Iterator[tuple[str, bytes]]:
    """Each field with its type. Raises ValueError if they do not fit the data.

    A small letter is a text that ends with a zero byte, and a capital is data after its size. If
    the header gives the `types`, the letters are omitted, and so is the last field's zero or size.
    """
    start = number = 0
    while start < len(data):
        if types:
            kind, number = types[number], number + 1
            if number == len(types):
                yield kind, data[start:]
                return
        else:
            kind, start = chr(data[start]), start + 1
        if "a" <= kind <= "z":
            end = data.index(0, start)
            yield kind, data[start:end]
            start = end + 1
        elif "A" <= kind <= "Z":
            start += _NUMBER_BYTES + int.from_bytes(data[start : start + _NUMBER_BYTES])
        else:
            raise ValueError("unknown type")
    if start > len(data):
        raise ValueError("a field is longer than its article")


def _texts(fields: Iterator[tuple[str, bytes]], local_encoding: str) -> Iterator[str]:
    for kind, field in fields:
        if kind in "ml":
            yield field.decode(local_encoding if kind == "l" else "utf-8").rstrip("\0")
        elif kind in _MARKUP_TYPES:
            yield _without_markup(field.decode().rstrip("\0"), is_xdxf=kind == "x")


def _without_markup(markup: str, *, is_xdxf: bool) -> str:
    """Drops the elements that hold no senses. Articles are seldom well-formed, so none is parsed
    as a tree."""
    parts = []
    aside, depth, start = "", 0, 0  # the element being dropped, and how many of its name are open
    for tag in _TAG.finditer(markup):
        if not depth:
            parts.append(markup[start : tag.start()])
        start = tag.end()
        is_end, name, attributes = bool(tag[1]), (tag[2] or "").lower(), tag[3] or ""
        has_content = name not in _EMPTY_TAGS and not attributes.endswith("/")
        # In XDXF, <tr> is a transcription. In HTML it is a row.
        is_aside = name in _ASIDE_TAGS or (is_xdxf and name == "tr")
        if depth:
            if name == aside and has_content:
                depth += -1 if is_end else 1
        elif has_content and not is_end and (is_aside or _ASIDE_CLASS.search(attributes)):
            aside, depth = name, 1
            parts.append("\n")
        elif name in _LINE_TAGS:
            parts.append("\n")
    if not depth:
        parts.append(markup[start:])
    return html.unescape("".join(parts))
