"""The bilingual formats, whose finished translations can be learnt."""

from collections import Counter
from collections.abc import Callable, Iterator

from tilmach_formats.document import Upload
from tilmach_formats.pairs import Pair
from tilmach_formats.po import po_pairs
from tilmach_formats.tmx import tmx_pairs
from tilmach_formats.xliff import XLIFF_SUFFIXES, xliff_pairs

# Each counts the units that it leaves out, by reason.
PAIR_READERS: dict[str, Callable[[Upload, Counter[str]], Iterator[Pair]]] = {
    ".tmx": tmx_pairs,
    ".po": po_pairs,
    **dict.fromkeys(XLIFF_SUFFIXES, xliff_pairs),
}
