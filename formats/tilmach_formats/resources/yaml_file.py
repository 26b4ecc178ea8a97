"""YAML, such as Rails's locale files. Comments, anchors and styles of quoting stay."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import yaml

from tilmach_common import limits
from tilmach_formats.document import Document, Upload, check_count
from tilmach_formats.resources.resource import Resource
from tilmach_formats.resources.tree import KeyPath, String, add_tree, are_locales
from tilmach_formats.splice import LINE_END, Splice
from tilmach_formats.values import NOT_TEXT

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_RESOLVER = yaml.resolver.Resolver()
_STRING_TAG = "tag:yaml.org,2002:str"
_PROPERTIES = re.compile(r"(?:[&!]\S*+\s*+(?:#.*+\s*+)*+)*+")  # an anchor and a tag
_BLOCK_HEADER = re.compile(r"[^\r\n]*+(?:[ \t]*+(?:\r\n?|\n))++")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@`\s.\d]|[:\s]$|:\s|\s#|[\t\n]|^[yYnN]$""")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}:?]")
_FOLDED_BREAK = re.compile(r"^[^ \t\n].*+\n(?=\n*+[^ \t\n])", re.MULTILINE)


@dataclass
class _Collection:
    is_mapping: bool
    is_flow: bool
    nodes: int = 0  # that have begun in it
    key: str = ""

    @property
    def is_at_key(self) -> bool:
        return self.is_mapping and self.nodes % 2 == 1


def open_yaml(upload: Upload, is_wanted: Callable[[KeyPath], bool] = lambda _: True) -> Document:
    splice = Splice(upload.text())
    strings, top_keys, others = defaultdict(list), defaultdict(list), 0  # by document
    try:
        for number, scalar, path, parents in _scalars(splice.source):
            is_flow = bool(parents) and parents[-1].is_flow
            string = String(path, scalar.value, partial(_write, splice, scalar, is_flow=is_flow))
            if any(parent.is_at_key for parent in parents):
                if len(parents) == 1:
                    top_keys[number].append(string)
            elif _is_string(scalar) and is_wanted(path):
                strings[number].append(string)
            else:
                others += bool(scalar.value)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise upload.error(f"this is not YAML ({error.problem})", line) from None
    except yaml.YAMLError:
        control = _NEEDS_ESCAPE.search(splice.source.replace("\r", " "))
        line = splice.line_at(control.start()) if control else None
        raise upload.error("this is not YAML (it has a control character)", line) from None
    resource = Resource(splice.encode)
    # Documents under locales are read as one, since they may hold one language each.
    localised = {number: keys for number, keys in top_keys.items() if are_locales(keys)}
    roots = [key for keys in localised.values() for key in keys]
    add_tree(resource, upload, [s for number in localised for s in strings.pop(number, [])], roots)
    add_tree(resource, upload, [s for rest in strings.values() for s in rest], [])
    resource.document.kept_texts[NOT_TEXT] += others
    return resource.document


def _scalars(text: str) -> Iterator[tuple[int, yaml.ScalarEvent, KeyPath, list[_Collection]]]:
    """Each after its document's number. Only events are read, so no alias is expanded."""
    parents: list[_Collection] = []
    values = number = 0
    for event in yaml.parse(text, _LOADER):
        number += isinstance(event, yaml.DocumentStartEvent)
        if isinstance(event, yaml.CollectionEndEvent):
            parents.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        if parents:
            parent = parents[-1]
            parent.nodes += 1
            if parent.is_at_key:
                parent.key = getattr(event, "value", "")
            elif not parent.is_mapping:
                parent.key = str(parent.nodes - 1)
        values += not (parents and parents[-1].is_at_key)
        check_count("values", values, limits.MAX_FILE_ITEMS)
        if isinstance(event, yaml.ScalarEvent):
            yield number, event, tuple(parent.key for parent in parents), parents
        elif isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            parents.append(_Collection(is_mapping, bool(event.flow_style)))
            check_count("levels of nesting", len(parents), limits.MAX_FILE_DEPTH)


def _is_string(scalar: yaml.ScalarEvent) -> bool:
    if scalar.tag:
        return scalar.tag in ("!", _STRING_TAG)
    return bool(scalar.style) or _reads_as_string(scalar.value)


def _reads_as_string(plain: str) -> bool:
    """Not as a number, a date, or a word such as no."""
    return _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False)) == _STRING_TAG


def _write(splice: Splice, scalar: yaml.ScalarEvent, text: str, *, is_flow: bool) -> None:
    assert scalar.start_mark and scalar.end_mark
    start, end = scalar.start_mark.index, scalar.end_mark.index
    if properties := _PROPERTIES.match(splice.source, start, end):
        start = properties.end()
    if scalar.style in ("|", ">"):
        _write_block(splice, (start, end), scalar, _NEEDS_ESCAPE.sub(" ", text))
    else:
        splice.replace((start, end), _quoted(text, scalar.style, is_flow=is_flow))


def _quoted(text: str, style: str | None, *, is_flow: bool) -> str:
    """In the source's style if that can hold the text, and otherwise in double quotes."""
    if text and "\n" not in text and not _NEEDS_ESCAPE.search(text):
        if style == "'":
            return "'" + text.replace("'", "''") + "'"
        needs_quotes = _NOT_PLAIN.search(text) or (is_flow and _NOT_PLAIN_IN_FLOW.search(text))
        if not style and not needs_quotes and _reads_as_string(text):
            return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda control: f"\\u{ord(control[0]):04x}", quoted)


def _write_block(
    splice: Splice, span: tuple[int, int], scalar: yaml.ScalarEvent, text: str
) -> None:
    """The header and the blank lines at both ends stay, so the final line breaks do too."""
    header = _BLOCK_HEADER.match(splice.source, *span)
    assert header
    body = splice.source[header.end() : span[1]].rstrip()
    first_line = next(line for line in scalar.value.split("\n") if line.strip())
    own_indent = first_line[: _indent(first_line)]
    indent = " " * (_indent(body) - len(own_indent))
    text = own_indent + text.strip()
    if scalar.style == ">":
        text = _FOLDED_BREAK.sub(lambda line: line[0] + "\n", text)
    lines = (indent + line if line else "" for line in LINE_END.split(text))
    splice.replace((header.end(), header.end() + len(body)), splice.line_end.join(lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
