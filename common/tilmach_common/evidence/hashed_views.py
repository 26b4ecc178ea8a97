"""A segmented sentence as the numbers by which examples are compared."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from tilmach_common.model.system import CHARACTER, MORPHEME, STEM, WORD
from tilmach_common.model.vocabulary import table_key
from tilmach_common.v1.common_pb2 import SourceToken
from tilmach_common.v1.segmenter_pb2 import View

HashedViews = list[list[int]]

_FINEST = (MORPHEME, CHARACTER)


def view_names(granularities: Iterable[str]) -> list[str]:
    """Words, stems and the aligned view, as the native code expects, and then a model's others."""
    granularities = list(granularities)
    first = [WORD, STEM, next((name for name in _FINEST if name in granularities), STEM)]
    return first + [name for name in granularities if name not in first]


@lru_cache(maxsize=1 << 17)
def key_hash(key: str) -> int:
    """Of a `table_key`. Hashes need no vocabulary, and the lowest bit marks a suffix."""
    return zlib.crc32(key.encode(errors="replace")) & ~1 | key.startswith("+")


def token_hashes(tokens: Iterable[SourceToken]) -> list[int]:
    return [key_hash(table_key(token)) for token in tokens]


def hashed_views(views: Mapping[str, View], names: Sequence[str]) -> HashedViews:
    return [token_hashes(views[name].tokens) for name in names]
