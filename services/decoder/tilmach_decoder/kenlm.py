"""Finds the parts of a KenLM binary file, which the native code queries in place.

The file is a header, an index of the words, the n-grams order by order, and the words' spellings.
Only the header's counts are stored, so the place of each part follows from the sizes before it.
"""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native

Bytes = NDArray[np.uint8]

MAGIC = b"mmap lm http://kheafield.com/code"
_VERSION = MAGIC + b" format version 5\n"
# Known numbers, which show that the file has this machine's byte order and alignment.
_PROBE_START, _PROBE = 56, struct.pack("<3f3IQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
# The order, hash buckets per n-gram, structure, whether words are spelled, and structure version.
_PARAMETERS = struct.Struct("<B3xfI?3xI")
_PROBING, _PROBING_WITH_REST_COSTS, _TRIE, _QUANTISED, _COMPRESSED, _QUANTISED_COMPRESSED = range(6)
_MAX_ORDER = 20
_MOST_QUANTISER_BITS = 25
_UNKNOWN = b"<unk>\0"  # always the first spelling
_REBUILD = "Build it again with build_binary, or use the ARPA file."


class KenlmError(ValueError):
    """The bytes are not a KenLM file that can be used."""


@dataclass(frozen=True)
class KenlmFile:
    """A model in any of KenLM's structures: probing, or a trie, perhaps quantised or compressed."""

    model: native.KenlmModel
    spellings: Bytes  # each ends with a zero byte

    @classmethod
    def parse(cls, data: Bytes) -> "KenlmFile":
        _check_version(data[: _PROBE_START + len(_PROBE)].tobytes())
        layout = _Layout(data, _PROBE_START + len(_PROBE))
        order, bucket_ratio, structure, spelled, version = layout.read(_PARAMETERS.format)
        is_trie = structure >= _TRIE
        if structure > _QUANTISED_COMPRESSED or version != (1 if is_trie else 0):
            raise KenlmError(f"its structure is of an unknown kind or version. {_REBUILD}")
        if not spelled:
            raise KenlmError(f"it was built without its words. {_REBUILD}")
        counts = list(map(int, layout.read(f"<{int(order)}Q")))
        if not (2 <= order <= _MAX_ORDER and (is_trie or 1 <= bucket_ratio < 1000)):
            raise KenlmError("its header is damaged")
        layout.take(-layout.place % 8)
        if is_trie:
            levels = _trie_levels(layout, counts, int(structure))
        else:
            levels = _probing_levels(layout, counts, bucket_ratio, int(structure))
        spellings = data[layout.place :]
        if spellings[: len(_UNKNOWN)].tobytes() != _UNKNOWN or spellings[-1] != 0:
            raise KenlmError("it is damaged or cut short")
        # The count leaves out <unk> if the ARPA file did.
        if np.count_nonzero(spellings == 0) - counts[0] not in (0, 1):
            raise KenlmError("it is damaged or cut short")
        return cls(native.KenlmModel(data, levels, is_trie=is_trie), spellings)

    def words(self) -> list[bytes]:
        """Each word, by its number in the model."""
        return self.spellings[:-1].tobytes().split(b"\0")


def _check_version(start: bytes) -> None:
    if start.startswith(MAGIC + b" incomplete"):
        raise KenlmError(f"build_binary did not finish writing it. {_REBUILD}")
    if not start.startswith(_VERSION):
        raise KenlmError(f"only version 5 of the format is supported. {_REBUILD}")
    if start[_PROBE_START:] != _PROBE:
        raise KenlmError(f"it is cut short, or from an old 32-bit or big-endian build. {_REBUILD}")


@dataclass
class _Layout:
    """Walks through the file, part by part."""

    data: Bytes
    place: int

    def take(self, size: int) -> int:
        """Passes over a part, and returns where it starts."""
        start, self.place = self.place, self.place + size
        if self.place > len(self.data):
            raise KenlmError("it is damaged or cut short")
        return start

    def read(self, fields: str) -> tuple[float, ...]:
        return struct.unpack_from(fields, self.data.data, self.take(struct.calcsize(fields)))


def _probing_levels(
    layout: _Layout, counts: list[int], bucket_ratio: float, structure: int
) -> list[native.KenlmLevel]:
    def hash_table(count: int, value_bytes: int) -> native.KenlmLevel:
        # KenLM multiplies in single precision, which for a large model changes the size.
        buckets = max(count + 1, int(np.float32(bucket_ratio) * np.float32(count)))
        record_bytes = 8 + value_bytes
        return native.KenlmLevel(layout.take(buckets * record_bytes), buckets, 8 * record_bytes)

    layout.take(8)
    hash_table(counts[0], 4)  # the index of words, which their spellings make needless
    # A probability and a back-off weight, and perhaps an estimate that only guides KenLM's users.
    score_bytes = 12 if structure == _PROBING_WITH_REST_COSTS else 8
    unigrams = layout.take((counts[0] + 1) * score_bytes)
    return [
        native.KenlmLevel(unigrams, counts[0], 8 * score_bytes),
        *(hash_table(count, score_bytes) for count in counts[1:-1]),
        hash_table(counts[-1], 4),
    ]


def _trie_levels(layout: _Layout, counts: list[int], structure: int) -> list[native.KenlmLevel]:
    layout.take(8 * (1 + counts[0]))  # the index of words
    if structure in (_QUANTISED, _QUANTISED_COMPRESSED):
        scores = _quantised_scores(layout, len(counts))
    else:
        middle = {"probability_bits": 31, "backoff_bits": 32}
        scores = [middle] * (len(counts) - 2) + [{"probability_bits": 31}]
    levels = [native.KenlmLevel(layout.take((counts[0] + 2) * 16), counts[0], 8 * 16)]
    for count, children, score in zip(counts[1:], [*counts[2:], None], scores, strict=True):
        fields = score | {"word_bits": counts[0].bit_length()}
        if children is not None and structure >= _COMPRESSED:
            fields |= _compressed_children(layout, count, children)
        elif children is not None:
            fields["child_bits"] = children.bit_length()
        bits = sum(size for name, size in fields.items() if name.endswith("_bits"))
        # One more record ends the last range of children, and 8 spare bytes make reading safe.
        start = layout.take(((count + 1) * bits + 7) // 8 + 8)
        levels.append(native.KenlmLevel(start, count, bits, **fields))
    return levels


def _quantised_scores(layout: _Layout, order: int) -> list[dict[str, int]]:
    """The width and the bins of each score, from the bigrams up."""
    version, probability_bits, backoff_bits = map(int, layout.read("<3B5x"))
    if version != 2 or max(probability_bits, backoff_bits) > _MOST_QUANTISER_BITS:
        raise KenlmError(f"its quantisation is of an unknown version. {_REBUILD}")
    scores = []
    for length in range(2, order + 1):
        bins = layout.take(4 << probability_bits)
        score = {"probability_bits": probability_bits, "probability_bins": bins}
        if length < order:
            score |= {"backoff_bits": backoff_bits, "backoff_bins": layout.take(4 << backoff_bits)}
        scores.append(score)
    return scores


def _compressed_children(layout: _Layout, count: int, children: int) -> dict[str, int]:
    """The high bits of the children's indexes are in a table (Raj and Whittaker 2003)."""
    start = layout.place
    version, most_high_bits = map(int, layout.read("<2B13x"))
    if version != 0:
        raise KenlmError(f"its compression is of an unknown version. {_REBUILD}")
    width = children.bit_length()

    def cost_in_bits(high_bits: int) -> int:
        return 64 * (children >> (width - high_bits)) - (count + 1) * high_bits

    # The file does not say how many bits it moved: as many as saved the most.
    low_bits = width - min(range(min(width, most_high_bits) + 1), key=cost_in_bits)
    entries = (children >> low_bits) + 1
    layout.take(8 * entries)
    aligned = start + -start % 8
    return {"child_bits": low_bits, "high_bits_start": aligned + 8, "high_bits_count": entries}
