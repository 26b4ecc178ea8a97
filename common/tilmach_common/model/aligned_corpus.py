"""A parallel corpus with its word alignments: what the decoder and the combiner learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
    def of_positions(
        cls, source: Sentences, target: Sentences, sources: ArrayLike, targets: ArrayLike
    ) -> "Alignment":
        """From the links' ends in the whole corpus, in any order and with repeats."""
        keys = np.unique(np.asarray(sources, np.int64) << 32 | np.asarray(targets, np.int64))
        ends = np.column_stack(np.divmod(keys, 1 << 32))
        offsets = np.searchsorted(ends[:, 0], source.offsets)
        starts = np.column_stack((source.offsets[:-1], target.offsets[:-1]))
        links = ends - np.repeat(starts, np.diff(offsets), axis=0)
        return cls(links.astype(np.uint32), offsets.astype(np.uint32))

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
    weights: NDArray[np.float64] | None = None  # how much each pair counts, unless all count as 1

    def token_weights(self, side: Sentences) -> NDArray[np.float64]:
        """The weight of each token's pair, for the source or the target."""
        return np.repeat(np.ones(len(side)) if self.weights is None else self.weights, side.lengths)

    def linked_positions(self, alignment: Alignment) -> tuple[Ids, Ids]:
        """The source and the target end of every link, as positions in the whole corpus."""
        counts = np.diff(alignment.offsets)
        return (
            np.repeat(self.source.offsets[:-1], counts) + alignment.links[:, 0],
            np.repeat(self.target.offsets[:-1], counts) + alignment.links[:, 1],
        )

    def linked_spans(self, alignment: Alignment) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first and last target position of each source one. With no link, the last is -1."""
        sources, targets = self.linked_positions(alignment)
        size = len(self.source.words)
        firsts, lasts = np.full(size, len(self.target.words)), np.full(size, -1)
        np.minimum.at(firsts, sources, targets)
        np.maximum.at(lasts, sources, targets)
        return firsts, lasts
