"""Learns which quotation marks a target writes, and which of the source's it does without."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tilmach_common.model.target_style import TargetStyle
from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import APOSTROPHES, QUOTE_MARKS, pair_marks
from tilmach_formats.pairs import Pair

_MARKS = QUOTE_MARKS - APOSTROPHES
_LEAST_USES, _LEAST_UNWRITTEN = 50, 0.85
# The inner marks of the styles that counting single marks cannot tell from others.
_INNER = {"””": "’’", "„”": "‚’", "»«": "›‹", "»»": "››"}


def with_learnt_quotes(
    style: TargetStyle, pairs: Sequence[Pair], source: Language, target: Language
) -> TargetStyle:
    """A Chinese manual puts a button's name in 「」, where a Turkish one only capitalises it."""
    uses, unwritten, written = Counter[str](), Counter[str](), Counter[str]()
    for pair in pairs:
        written.update(_quotes(pair.target, target))
        own = set(_quotes(pair.source, source))
        uses.update(own)
        unwritten.update(own if _MARKS.isdisjoint(pair.target) else ())
    for outer, _ in written.most_common(1):
        style = replace(style, quotes=outer + _INNER[outer]) if outer in _INNER else style
    least = {marks: _LEAST_UNWRITTEN * n for marks, n in uses.items() if n >= _LEAST_USES}
    return replace(style, unwritten="".join(m for m in sorted(least) if unwritten[m] >= least[m]))


def _quotes(text: str, language: Language) -> Iterator[str]:
    words = language.words(text) if not _MARKS.isdisjoint(text) else []
    for first, last in pair_marks(words).items():
        if first < last and words[first].surface in _MARKS:
            yield words[first].surface + words[last].surface
