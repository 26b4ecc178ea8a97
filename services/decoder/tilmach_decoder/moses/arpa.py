"""Reads and writes n-gram models in the ARPA format."""

import math
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import RESERVED, Sentences, Vocabulary, offsets_of
from tilmach_common.ngram.language_model import BackoffModel, Ngram
from tilmach_common.ngram.trie import ROOT, NgramTrie, unpack
from tilmach_decoder.moses.byte_text import read_byte_lines
from tilmach_decoder.moses.config import LmConfig
from tilmach_decoder.moses.escapes import escape, split_tokens

MARKS = ("<unk>", "<s>", "</s>")  # in the order of the reserved word numbers
_LN_10 = math.log(10)
_FLOOR = -100.0  # log10; also what KenLM gives <unk> if the file lacks it
_IRSTLM_UNKNOWN = -7.0  # what Moses with IRSTLM gives an unknown word, whatever the file says
_BINARY_STARTS = (b"blmt", b"Qblmt", b"SRILM_BINARY")
_MAX_ORDER = 20


def read_arpa(config: LmConfig) -> tuple[BackoffModel, Vocabulary]:
    """Tokens are kept as the file spells them."""
    path, max_order = config.path, config.order
    with path.open("rb") as file:
        if file.read(16).startswith(_BINARY_STARTS):
            raise InvalidInputError(
                f"{path}: IRSTLM's and SRILM's binary files are not supported; use the ARPA file"
            )
    ids = {mark: index for index, mark in enumerate(MARKS)}
    words, orders, values = array("I"), array("I"), array("d")
    for number, order, fields in _entries(path):
        if (max_order and order > max_order) or (config.is_irstlm and MARKS[0] in fields):
            continue
        try:
            if not order < len(fields) <= order + 2:
                raise ValueError
            backoff = float(fields[-1]) if len(fields) > order + 1 else 0.0
            pair = max(float(fields[0]), _FLOOR), max(backoff, _FLOOR)
            if not (pair[0] <= -_FLOOR and pair[1] <= -_FLOOR):  # also true of NaN
                raise ValueError
        except ValueError:
            raise InvalidInputError(
                f"{path}, line {number}: expected a log probability, {order} words, and perhaps "
                "a back-off weight"
            ) from None
        words.extend([ids.setdefault(word, len(ids)) for word in fields[1 : order + 1]])
        orders.append(order)
        values.extend(pair)
    if not orders:
        raise InvalidInputError(f"{path} has no words")
    vocabulary = Vocabulary(list(ids)[RESERVED:])
    ngrams = Sentences(np.array(words, np.uint32), offsets_of(orders))
    unknown = _IRSTLM_UNKNOWN if config.is_irstlm else _FLOOR
    return _build(
        ngrams, np.array(values).reshape(-1, 2) * _LN_10, len(vocabulary), unknown
    ), vocabulary


def _entries(path: Path) -> Iterator[tuple[int, int, list[str]]]:
    """Yields each n-gram's line number, order and fields, and checks them against the header."""
    announced: dict[int, int] = {}
    found: dict[int, int] = {}
    order = number = 0
    for number, line in enumerate(read_byte_lines(path), 1):
        if line.startswith("\\"):
            if line.strip() == "\\end\\":
                break
            if section := re.fullmatch(r"\\([0-9]{1,2})-grams:", line.strip()):
                order = int(section[1])
                if not 0 < order <= _MAX_ORDER:
                    raise InvalidInputError(
                        f"{path}, line {number}: orders run from 1 to {_MAX_ORDER}"
                    )
        elif order == 0:
            if count := re.fullmatch(r"ngram +([0-9]{1,2}) *= *([0-9]{1,12})", line.strip()):
                announced[int(count[1])] = int(count[2])
        elif fields := split_tokens(line):
            found[order] = found.get(order, 0) + 1
            yield number, order, fields
    else:
        raise InvalidInputError(f"{path}, line {number}: not ARPA, or cut short before \\end\\")
    if 1 not in found or found != {n: count for n, count in announced.items() if count}:
        raise InvalidInputError(
            f"{path}, line {number}: the header announces {announced} n-grams by order, but "
            f"there are {found}"
        )


def _build(
    ngrams: Sentences, values: NDArray[np.float64], size: int, unlisted: float
) -> BackoffModel:
    """`unlisted` is the log10 probability of <unk>, if it is not among the n-grams."""
    trie = NgramTrie.of(ngrams, size, int(ngrams.lengths.max()))
    parents, words = unpack(trie.keys)
    suffixes, listed = trie.suffixes(), trie.nodes_of(ngrams)
    log_probabilities, log_backoffs = np.full(len(trie), np.nan), np.zeros(len(trie))
    log_probabilities[listed], log_backoffs[listed] = values.T
    log_backoffs[trie.levels()[-1]] = 0  # the longest n-grams are never a context
    # A pruned model may list an n-gram without its parts. Those get what backing off gives.
    unknown = log_probabilities[ROOT + 1]
    log_probabilities[ROOT] = unlisted * _LN_10 if np.isnan(unknown) else unknown
    for level in trie.levels():
        backed_off = log_backoffs[parents[level]] + log_probabilities[suffixes[level]]
        own = log_probabilities[level]
        log_probabilities[level] = np.where(np.isnan(own), backed_off, own)
    return BackoffModel(parents, words, suffixes, log_probabilities, log_backoffs)


def arpa_lines(levels: list[list[Ngram]], vocabulary: Vocabulary) -> Iterator[str]:
    spellings = [*MARKS, *map(escape, vocabulary.tokens)]
    yield "\\data\\"
    yield from (f"ngram {order}={len(level)}" for order, level in enumerate(levels, 1))
    for order, level in enumerate(levels, 1):
        yield f"\n\\{order}-grams:"
        for words, log_probability, log_backoff in level:
            line = (
                f"{log_probability / _LN_10:.8g}\t{' '.join([spellings[word] for word in words])}"
            )
            yield line if order == len(levels) else f"{line}\t{log_backoff / _LN_10:.8g}"
    yield "\n\\end\\"
