"""A parallel corpus with its word alignments: what the decoder and the combiner learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tilmach_common.model.storage import map_arrays, write_arrays
from tilmach_common.model.vocabulary import Ids, Sentences


@dataclass(frozen=True)
class Alignment:
    """The word links of every sentence pair of a corpus."""

    links: Ids  # rows of (source position, target position) within their sentences
    offsets: Ids  # of each sentence pair's rows

    @classmethod
    def of(cls, pairs: Iterable[Iterable[tuple[int, int]]]) -> "Alignment":
        flat = Sentences.of([position for link in links for position in link] for links in pairs)
        return cls(flat.words.reshape(-1, 2), flat.offsets // 2)

    @classmethod
    def load(cls, folder: Path) -> "Alignment":
        return cls(**map_arrays(folder, ("links", "offsets")))

    def head(self, count: int) -> "Alignment":
        return Alignment(self.links[: self.offsets[count]], self.offsets[: count + 1])

    def save(self, folder: Path) -> None:
        write_arrays(folder, {"links": self.links, "offsets": self.offsets})


@dataclass(frozen=True)
class AlignedCorpus:
    """Both sides of a corpus, as numbers, with their word links."""

    source: Sentences
    target: Sentences
    alignments: Sequence[Alignment]  # several, where no single one can be trusted

    def linked_positions(self, alignment: Alignment) -> tuple[Ids, Ids]:
        """The source and the target end of every link, as positions in the whole corpus."""
        counts = np.diff(alignment.offsets)
        return (
            np.repeat(self.source.offsets[:-1], counts) + alignment.links[:, 0],
            np.repeat(self.target.offsets[:-1], counts) + alignment.links[:, 1],
        )
