"""JSON: i18next's, Flutter's ARB, Chrome's, MediaWiki's, or any other. Comments are allowed."""

import json
import re
from functools import partial

from tilmach_common import limits
from tilmach_formats.document import Document, Upload, check_count
from tilmach_formats.resources.resource import Resource
from tilmach_formats.resources.tree import String, add_tree
from tilmach_formats.splice import Splice

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
# The json module checks the file and reads its strings, but does not say where they are.
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|[\[\]{{}},]", re.DOTALL)
# Comments, a final comma, and the no-break spaces of text that was copied from a web page.
_NOT_STRICT = re.compile(rf"({_STRING})|\xa0|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])", re.DOTALL)
_UNWRITABLE = re.compile("[\ud800-\udfff]")


def open_json(upload: Upload) -> Document:
    splice = Splice(upload.text())
    _check(upload, splice.source)
    is_escaped = splice.source.isascii() and "\\u" in splice.source

    def write(span: tuple[int, int], text: str) -> None:
        splice.replace(span, json.dumps(text, ensure_ascii=is_escaped))

    strings, top_keys = [], []
    path: list[str | int | None] = []  # None where an object's key comes next
    for token in _TOKEN.finditer(splice.source):
        match token[0][0]:
            case "{" | "[":
                path.append(None if token[0] == "{" else 0)
            case "}" | "]":
                path.pop()
            case ",":
                path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
            case '"':
                value, own = json.loads(token[0], strict=False), partial(write, token.span())
                if _UNWRITABLE.search(value):
                    line = splice.line_at(token.start())
                    raise upload.error("a \\u escape is half of a character", line)
                if not path or path[-1] is not None:
                    strings.append(String(tuple(map(str, path)), value, own))
                else:
                    path[-1] = value
                    if len(path) == 1:
                        top_keys.append(String((), value, own))
    resource = Resource(splice.encode)
    add_tree(resource, upload, strings, top_keys)
    return resource.document


def _check(upload: Upload, text: str) -> None:
    depth = values = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        values += token[0] in "[{,"
        check_count("levels of nesting", depth, limits.MAX_FILE_DEPTH)
        check_count("values", values, limits.MAX_FILE_ITEMS)
    strict = _NOT_STRICT.sub(lambda part: part[1] or "\n" * part[0].count("\n") + " ", text)
    try:
        json.loads(strict, strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        raise upload.error(f"this is not JSON ({error.msg.lower()})", error.lineno) from None
