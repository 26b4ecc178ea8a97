"""Values that the target language writes in another way, such as dates and large numbers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import SourceToken
from tilmach_common.v1.decoder_pb2 import ForcedSpan
from tilmach_gateway.translate.dates import DateFinder
from tilmach_gateway.translate.quantities import QuantityFinder
from tilmach_gateway.translate.times import TimeFinder


class Conversion(NamedTuple):
    """A value in a sentence, with its translation."""

    words: range
    target_tokens: Sequence[str]

    def span(self, tokens: Sequence[SourceToken]) -> ForcedSpan:
        places = [
            i for i, token in enumerate(tokens) if token.word_index in self.words and token.text
        ]
        return ForcedSpan(start=places[0], end=places[-1] + 1, target_tokens=self.target_tokens)


class Converter:
    """Finds the values of one language pair's sentences."""

    def __init__(self, source: Language, target: Language) -> None:
        self._target = target
        self._quantities = QuantityFinder(source.tag, target.tag)
        tags = source.tag, target.tag
        self._finders = DateFinder(*tags), TimeFinder(*tags), self._quantities

    def starts_with_quantity(self, text: str) -> bool:
        return any(start == 0 for (start, _), _ in self._quantities.find(text))

    def find(self, text: str, words: Sequence[SourceToken], offset: int) -> Iterator[Conversion]:
        """`text` starts at `offset`. A value is made of whole words, and overlaps no other."""
        starts = {word.start - offset: index for index, word in enumerate(words)}
        ends = {word.end - offset: index for index, word in enumerate(words)}
        taken: set[int] = set()
        for finder in self._finders:
            for (start, end), written in finder.find(text):
                if start in starts and end in ends:
                    covered = range(starts[start], ends[end] + 1)
                    if taken.isdisjoint(covered):
                        taken.update(covered)
                        yield Conversion(covered, self._target.exact_tokens(written))
