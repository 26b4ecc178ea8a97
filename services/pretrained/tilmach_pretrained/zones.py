"""Gives an outside voter's translation the marks of its source's zones, each exactly once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tilmach_common.rpc.decoder_input import zone_marks
from tilmach_common.text.paired_marks import APOSTROPHES, BRACKETS, QUOTE_MARKS, QUOTES
from tilmach_common.v1.common_pb2 import TargetToken
from tilmach_common.v1.decoder_pb2 import Zone
from tilmach_pretrained.source import TAG_MARKS, Source

Unit = list[TargetToken]  # a word, or a term: what no mark may cut

_QUOTATION = "quotation"
_CLOSERS = BRACKETS | QUOTES
_NARROW = str.maketrans("（）【】［］", "()[][]")


def with_zones(units: list[Unit], source: Source) -> list[Unit]:
    """The voter's own marks are used where it wrote them. Otherwise the word links place them."""
    if not source.sentence.zones and not source.lone_marks:
        return units
    return _Placing(units, source).result()


def _kind(mark: str) -> str:
    """Languages differ in their quotation marks, so any may stand for any other."""
    if mark in QUOTE_MARKS:
        return _QUOTATION
    narrow = mark.translate(_NARROW)
    return next((opener for opener, closer in BRACKETS.items() if narrow in (opener, closer)), "")


class _Placing:
    def __init__(self, units: list[Unit], source: Source) -> None:
        self._units, self._source = list(units), source
        self._marks = zone_marks(source.sentence)
        self._texts = ["" if unit[0].origin else unit[0].text for unit in units]
        self._links = [{word for token in unit for word in token.source_words} for unit in units]
        self._pairs = dict(self._written_pairs())  # the place of each one's second mark
        self._added: dict[int, list[Unit]] = defaultdict(list)  # before each place
        # Marks of these kinds are left over from a zone, and are dropped.
        self._replaced_kinds = {TAG_MARKS[0] for mark in self._marks.values() if not mark.text}

    def result(self) -> list[Unit]:
        zones = sorted(self._source.sentence.zones, key=lambda zone: zone.opening)
        paired = {place for pair in self._pairs.items() for place in pair}
        self._place(zones, range(len(self._units)))
        for mark in self._source.lone_marks:
            for place, text in enumerate(self._texts):
                is_free = place not in paired and not self._units[place][0].origin
                if is_free and text not in APOSTROPHES and _kind(text) == _kind(mark.text):
                    self._units[place] = [mark]
                    break
            else:
                if (word := mark.source_words[0]) in (0, len(self._source.words) - 1):
                    self._added[len(self._units) if word else 0].append([mark])
        result = []
        for place, unit in enumerate(self._units):
            result += self._added[place]
            text = "" if unit[0].origin or unit[0].text in APOSTROPHES else unit[0].text
            if not text or _kind(text) not in self._replaced_kinds:
                result.append(unit)
        return result + self._added[len(self._units)]

    def _written_pairs(self) -> Iterator[tuple[int, int]]:
        tokens = self._source.tokens
        has_single = any(
            tokens[z.closing].surface in APOSTROPHES for z in self._source.sentence.zones
        )
        waiting: list[int] = []
        for place, text in enumerate(self._texts):
            if not text or (text in APOSTROPHES and not has_single):
                continue
            if waiting and text in _CLOSERS[self._texts[waiting[-1]]]:
                yield waiting.pop(), place
            elif text in _CLOSERS:
                waiting.append(place)

    def _place(self, zones: Sequence[Zone], within: range) -> None:
        """`zones` are in the source's order, with those inside them."""
        outer = [z for z in zones if not any(o.opening < z.opening < o.closing for o in zones)]
        taken: list[range] = []
        written = {zone.opening: self._take_pair(zone, within, taken) for zone in outer}
        projected = {
            zone.opening: self._project(zone, within, taken)
            for zone in outer
            if written[zone.opening] is None
        }
        spans = {start: own for start, own in written.items() if own is not None} | projected
        for zone in sorted(outer, key=lambda z: (spans[z.opening].start, spans[z.opening].stop)):
            span, first, last = (
                spans[zone.opening],
                self._marks[zone.opening],
                self._marks[zone.closing],
            )
            inner = [z for z in zones if zone.opening < z.opening < zone.closing]
            if zone.opening in projected:
                self._replaced_kinds.add(self._kind_of(zone))
                self._added[span.start].append([first])
                self._place(inner, span)
                self._added[span.stop].append([last])
            else:
                self._units[span[0]], self._units[span[-1]] = [first], [last]
                self._place(inner, span[1:-1])

    def _kind_of(self, zone: Zone) -> str:
        return _kind(self._source.tokens[zone.opening].surface or TAG_MARKS[0])

    def _words(self, zone: Zone) -> set[int]:
        return {token.word_index for token in self._source.tokens[zone.opening + 1 : zone.closing]}

    def _take_pair(self, zone: Zone, within: range, taken: list[range]) -> range | None:
        """The written pair that holds most of the zone's words, or else the first."""
        kind, words = self._kind_of(zone), self._words(zone)
        free = [
            range(first, last + 1)
            for first, last in sorted(self._pairs.items())
            if _kind(self._texts[first]) == kind
            and first in within
            and last in within
            and all(last < other.start or other.stop <= first for other in taken)
        ]
        if not free:
            return None
        taken.append(max(free, key=lambda span: sum(bool(self._links[i] & words) for i in span)))
        return taken[-1]

    def _project(self, zone: Zone, within: range, taken: list[range]) -> range:
        words, count = self._words(zone), len(self._source.words)
        linked = [place for place in within if self._links[place] & words]
        if not linked and words:
            start, end = (len(self._units) * i // count for i in (min(words), max(words) + 1))
            linked = list(range(start, max(start + 1, end)))
        edges = sorted((span.start, span.stop) for span in taken)
        bounds = pairwise([(0, within.start), *edges, (within.stop, 0)])
        gaps = [range(before[1], after[0]) for before, after in bounds]
        gap = max(gaps, key=lambda gap: (sum(place in gap for place in linked), len(gap)))
        inside = [place for place in linked if place in gap] or gap
        taken.append(range(inside[0], inside[-1] + 1) if inside else gap)
        return taken[-1]
