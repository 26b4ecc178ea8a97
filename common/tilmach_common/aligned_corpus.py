"""A parallel corpus with its word alignment: what the decoder and the combiner learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tilmach_common.storage import map_arrays, write_arrays
from tilmach_common.vocabulary import Ids, Sentences


@dataclass(frozen=True)
class Alignment:
    links: Ids  # rows of (source position, target position) within their sentences
    offsets: Ids  # of each sentence pair's rows

    @classmethod
    def of(cls, pairs: list[list[tuple[int, int]]]) -> "Alignment":
        flat = Sentences.of([[position for link in links for position in link] for links in pairs])
        return cls(flat.words.reshape(-1, 2), flat.offsets // 2)

    @classmethod
    def load(cls, folder: Path) -> "Alignment":
        return cls(**map_arrays(folder, ("links", "offsets")))

    def save(self, folder: Path) -> None:
        write_arrays(folder, {"links": self.links, "offsets": self.offsets})


@dataclass(frozen=True)
class AlignedCorpus:
    source: Sentences
    target: Sentences
    alignment: Alignment

    def linked_positions(self) -> tuple[Ids, Ids]:
        """The source and the target end of every link, as positions in the whole corpus."""
        links, counts = self.alignment.links, np.diff(self.alignment.offsets)
        return (
            np.repeat(self.source.offsets[:-1], counts) + links[:, 0],
            np.repeat(self.target.offsets[:-1], counts) + links[:, 1],
        )
