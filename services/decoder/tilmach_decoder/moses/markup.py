"""Moses's XML input: translations for spans of the sentence, zones and walls."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import tilmach_native as native
from tilmach_common.errors import InvalidInputError
from tilmach_decoder.moses.escapes import split_tokens

_PUNCTUATION = frozenset(',.!?:;"')
_UNSUPPORTED_TAGS = ("update", "weight-overwrite", "coord", "dlt", "ne")
# Not an XML parser's work: Moses has its own brackets, leaves a bare & or < as text, and keeps
# entities as they are, since the model spells its tokens with them.
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"((?:\\"|[^"])*)"|'([^']*)'|(\S+))""")
_SPAN = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class GivenTranslation(NamedTuple):
    """A translation that the input offers for the tokens from `start` up to `end`."""

    start: int
    end: int
    tokens: list[str]
    probability: float


@dataclass
class MarkedSentence:
    """The tokens of one line, with what its tags say of them."""

    tokens: list[str]
    translations: list[GivenTranslation] = field(default_factory=list)
    zones: set[tuple[int, int]] = field(default_factory=set)  # start and end
    walls: set[int] = field(default_factory=set)  # the token after each

    def add_walls_at_punctuation(self) -> None:
        """As in Moses, a mark may still change places with the word at the sentence's start."""
        for position, token in enumerate(self.tokens):
            if token in _PUNCTUATION and position > 0:
                self.walls.add(position + 1)
                if position > 1:
                    self.walls.add(position)

    def barriers(self) -> list[native.Barrier]:
        """A wall inside a zone orders only the words of the innermost such zone."""
        barriers = []
        for wall in self.walls:
            spans = [(0, len(self.tokens)), *self.zones]
            if around := [(end - start, start, end) for start, end in spans if start < wall < end]:
                _, first, last = min(around)
                barriers.append(native.Barrier(first, wall, last))
        return barriers


def parse_markup(line: str, brackets: tuple[str, str]) -> MarkedSentence:
    sentence = MarkedSentence([])
    opened: list[tuple[str, str, int]] = []
    elements = []
    for index, part in enumerate(_split_at_tags(line, *brackets)):
        if index % 2 == 0:
            sentence.tokens += split_tokens(part)
            continue
        name, _, attributes = part.removesuffix("/").replace("\t", " ").partition(" ")
        if not name.startswith("/"):
            opened.append((name, attributes, len(sentence.tokens)))
        if name.startswith("/") or part.endswith("/"):
            if not opened or opened[-1][0] != name.removeprefix("/"):
                raise InvalidInputError(f"<{name[:40]}> closes no tag, or not the last one opened")
            elements.append((*opened.pop(), len(sentence.tokens)))
    if opened:
        raise InvalidInputError(f"<{opened[-1][0][:40]}> is never closed")
    for name, attributes, start, end in elements:
        if any(bare.startswith(("'", '"')) for *_, bare in _ATTRIBUTE.findall(attributes)):
            raise InvalidInputError(f"a quote in <{name[:40]}> is never closed; write a > as &gt;")
        values = {key: "".join(forms) for key, *forms in _ATTRIBUTE.findall(attributes)}
        span = (
            _parse_span(values["span"], len(sentence.tokens)) if "span" in values else (start, end)
        )
        _add_element(sentence, name, values, *span)
    _check_nesting(sentence.zones)
    return sentence


def _split_at_tags(line: str, opening: str, closing: str) -> list[str]:
    """Text, the inside of a tag, text, and so on."""
    tag_start = re.compile(re.escape(opening) + "(?=[A-Za-z/])")
    parts, position = [], 0
    while (start := tag_start.search(line, position)) and (
        end := line.find(closing, start.end())
    ) >= 0:
        parts += [line[position : start.start()], line[start.end() : end].strip(" \t")]
        position = end + len(closing)
    return [*parts, line[position:]]


def _parse_span(text: str, length: int) -> tuple[int, int]:
    span = _SPAN.fullmatch(text.strip())
    if not span or not int(span[1]) <= int(span[2] or span[1]) < length:
        raise InvalidInputError(f'a span is "i" or "i-j", with positions from 0 to {length - 1}')
    return int(span[1]), int(span[2] or span[1]) + 1


def _add_element(
    sentence: MarkedSentence, name: str, values: dict[str, str], start: int, end: int
) -> None:
    if name in _UNSUPPORTED_TAGS:
        raise InvalidInputError(f"the tag <{name}> is not supported")
    if name == "wall":
        sentence.walls.update(range(start, end + 1))
    elif name == "zone":
        if start == end:
            raise InvalidInputError("a <zone> needs at least one token")
        sentence.zones.add((start, end))
    elif start < end:
        # `english` is the older name.
        texts = [*_alternatives(values, "translation"), *_alternatives(values, "english")]
        if texts and end - start > native.MAX_SOURCE_PHRASE_LENGTH:
            raise InvalidInputError(
                f"a translation may cover up to {native.MAX_SOURCE_PHRASE_LENGTH} tokens"
            )
        probabilities = list(map(_probability, _alternatives(values, "prob"))) or [1] * len(texts)
        if len(probabilities) != len(texts):
            raise InvalidInputError("a tag needs as many probabilities as translations")
        for text, probability in zip(texts, probabilities, strict=True):
            sentence.translations.append(
                GivenTranslation(start, end, split_tokens(text), probability)
            )


def _alternatives(values: dict[str, str], name: str) -> list[str]:
    return values[name].split("||") if values.get(name) else []


def _probability(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InvalidInputError("prob must be a number, and not below 0")
    return value


def _check_nesting(zones: Iterable[tuple[int, int]]) -> None:
    open_ends: list[int] = []
    for start, end in sorted(zones, key=lambda zone: (zone[0], -zone[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            raise InvalidInputError("two zones overlap, and neither is inside the other")
        open_ends.append(end)
