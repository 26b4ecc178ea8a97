"""Reads and writes Moses's text phrase table and reordering table."""

from array import array
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import Ids, Sentences, Vocabulary, offsets_of
from tilmach_common.ngram.trie import NgramTrie, pack
from tilmach_decoder.features import REORDERING
from tilmach_decoder.moses.byte_text import read_byte_lines
from tilmach_decoder.moses.escapes import escape, is_factored, source_to_moses, split_tokens
from tilmach_decoder.phrase_table import PhraseTable, distinct_rows, index_sources

LOWEST_SCORE = -100.0  # Moses floors ln 0 here


class _Phrases:
    """Numbers each distinct phrase, so that a row of a table costs two integers."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._words = array("I")
        self.ids: dict[str, int] = {}
        self.lengths = array("I")

    def add(self, text: str) -> int:
        index = self.ids.setdefault(text, len(self.ids))
        if index == len(self.lengths):
            tokens = split_tokens(text)
            if "|" in text and any(map(is_factored, tokens)):
                raise ValueError("factored tokens such as word|tag are not supported")
            self._words.extend(map(self._vocabulary.add, tokens))
            self.lengths.append(len(tokens))
        return index

    def sentences(self) -> Sentences:
        return Sentences(np.array(self._words, np.uint32), offsets_of(self.lengths))


class Pairs(NamedTuple):
    """The rows of a phrase table, with each phrase as its number."""

    sources: Ids
    targets: Ids
    first_links: Ids
    scores: NDArray[np.float32]

    def select(self, rows: NDArray[np.intp]) -> "Pairs":
        return Pairs(
            self.sources[rows], self.targets[rows], self.first_links[rows], self.scores[rows]
        )

    def also_in(self, sources: Ids, targets: Ids) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows whose pair another list has too, and their rows in that list."""
        keys, listed = pack(self.sources, self.targets), pack(sources, targets)
        order = np.argsort(listed, kind="stable")
        rows = order[np.minimum(np.searchsorted(listed[order], keys), len(order) - 1)]
        found = np.flatnonzero(listed[rows] == keys)
        return found, rows[found]


class TableReader:
    """Reads a model's phrase tables, which share their numbers for words and phrases."""

    def __init__(self, targets: Vocabulary) -> None:
        """New target words are added to `targets`."""
        self.sources = Vocabulary()
        self.source_phrases, self.target_phrases = _Phrases(self.sources), _Phrases(targets)
        self._links = array("I")
        self._first_links: dict[tuple[str, int, int], int] = {}

    def read(self, path: Path, score_count: int) -> Pairs:
        sources, targets, first_links = self.source_phrases, self.target_phrases, self._first_links
        pairs, scores = array("I"), array("d")
        for number, fields, values in _rows(path, score_count):
            if not fields[0]:  # Moses skips such a line too
                continue
            try:
                source, target = sources.add(fields[0]), targets.add(fields[1])
                lengths = sources.lengths[source], targets.lengths[target]
                alignment = (fields[3] if len(fields) > 3 else "", *lengths)
                if alignment not in first_links:
                    first_links[alignment] = len(self._links)
                    self._links.extend(_links(*alignment))
            except ValueError as error:
                raise InvalidInputError(f"{path}, line {number}: {error}") from None
            pairs.extend((source, target, first_links[alignment]))
            scores.extend(values)
        if not pairs:
            raise InvalidInputError(f"{path} has no phrase pairs")
        source_ids, target_ids, links = np.array(pairs, np.uint32).reshape(-1, 3).T
        return Pairs(source_ids, target_ids, links, _logs(scores, score_count))

    def build(self, pairs: Pairs, reordering_path: Path | None) -> PhraseTable:
        # A pair that the reordering table lacks keeps scores of 0, as in Moses.
        reorderings = np.zeros((len(pairs.sources), len(REORDERING)), np.float32)
        if reordering_path:
            sources, targets, scores = self._read_reorderings(reordering_path)
            rows, listed = pairs.also_in(sources, targets)
            reorderings[rows] = scores[listed]

        phrases = self.source_phrases.sentences()
        trie = NgramTrie.of(phrases, len(self.sources), int(phrases.lengths.max()))
        nodes = trie.nodes_of(phrases)[pairs.sources]
        order = np.argsort(nodes, kind="stable")
        text = self.target_phrases.sentences()
        examples, reordering_ids = distinct_rows(reorderings.view(np.uint32))
        words = text.offsets[pairs.targets], text.lengths[pairs.targets]
        return PhraseTable(
            *index_sources(trie, nodes[order]),
            records=np.column_stack((*words, pairs.first_links, reordering_ids))[order].astype(
                np.uint32
            ),
            scores=pairs.scores[order],
            words=text.words,
            links=np.array(self._links, np.uint32),
            reorderings=reorderings[examples],
        )

    def _read_reorderings(self, path: Path) -> tuple[Ids, Ids, NDArray[np.float32]]:
        sources, targets = self.source_phrases.ids, self.target_phrases.ids
        pairs, scores = array("I"), array("d")
        for _, fields, values in _rows(path, len(REORDERING)):
            if fields[0] in sources and fields[1] in targets:
                pairs.extend((sources[fields[0]], targets[fields[1]]))
                scores.extend(values)
        if not pairs:
            raise InvalidInputError(f"{path} has none of the phrase table's pairs")
        source_ids, target_ids = np.array(pairs, np.uint32).reshape(-1, 2).T
        return source_ids, target_ids, _logs(scores, len(REORDERING))


def _rows(path: Path, score_count: int) -> Iterator[tuple[int, list[str], list[float]]]:
    for number, line in enumerate(read_byte_lines(path), 1):
        fields = [field.strip(" \t") for field in line.split("|||", 4)]
        if fields == [""]:
            continue
        try:
            values = list(map(float, fields[2].split()))
        except (IndexError, ValueError):
            values = []
        if len(values) != score_count or not (min(values) >= 0 and sum(values) < 1e30):
            raise InvalidInputError(
                f"{path}, line {number}: expected source ||| target ||| {score_count} probabilities"
            )
        yield number, fields, values


def _links(alignment: str, source_length: int, target_length: int) -> list[int]:
    if not 0 < source_length <= native.MAX_SOURCE_PHRASE_LENGTH:
        raise ValueError(f"a source phrase has 1 to {native.MAX_SOURCE_PHRASE_LENGTH} tokens")
    links = [0] * target_length
    # Old tables have their counts where newer ones have the alignment.
    for link in alignment.split() if "-" in alignment.replace("e-", "") else ():
        i, _, j = link.partition("-")
        if not (
            i.isdecimal() and j.isdecimal() and int(i) < source_length and int(j) < target_length
        ):
            raise ValueError("an alignment point is malformed or outside the phrase pair")
        links[int(j)] |= 1 << int(i)
    return links


def _logs(probabilities: "array[float]", columns: int) -> NDArray[np.float32]:
    floored = np.maximum(np.frombuffer(probabilities), np.exp(LOWEST_SCORE))
    return np.log(floored).astype(np.float32).reshape(-1, columns)


def table_lines(
    table: PhraseTable, sources: Vocabulary, targets: Vocabulary
) -> Iterator[tuple[str, str]]:
    """Each pair's line in the phrase table and in the reordering table, in Moses's order."""
    source_words = sources.spellings(source_to_moses)
    target_words = targets.spellings(escape)
    phrases = {
        " ".join([source_words[word] for word in phrase]) + " ||| ": node
        for node, phrase in enumerate(table.source_phrases())
    }
    reorderings = [_probabilities(row) for row in table.reorderings]
    # Moses's tools want the order of `LC_ALL=C sort`, which for UTF-8 is that of code points.
    for source in sorted(phrases):
        rows = []
        for pair in table.pairs_of(phrases[source]):
            start = source + " ".join([target_words[word] for word in pair.target]) + " ||| "
            phrase_line = f"{start}{_probabilities(pair.scores)} ||| {_points(tuple(pair.links))}"
            rows.append((phrase_line, start + reorderings[pair.reordering]))
        yield from sorted(rows)


def _probabilities(logs: NDArray[np.float32]) -> str:
    return " ".join([f"{value:.7g}" for value in np.exp(logs, dtype=np.float64).tolist()])


@lru_cache(maxsize=1 << 16)
def _points(links: tuple[int, ...]) -> str:
    pairs = ((i, j) for j, bits in enumerate(links) for i in range(bits.bit_length()))
    return " ".join(f"{i}-{j}" for i, j in pairs if links[j] >> i & 1)
