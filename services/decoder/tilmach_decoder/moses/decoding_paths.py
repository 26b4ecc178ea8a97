"""Merges several phrase tables into one that offers what Moses's decoding paths would.

A path gives the pairs that all of its tables have. Each path's pairs compete with those of the
others, and score 0 in the columns of the tables that are not on it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import Ids
from tilmach_decoder.moses.config import DecodingPath, ModelConfig
from tilmach_decoder.moses.table_limit import best_rows
from tilmach_decoder.moses.tables import Pairs


def merge_tables(
    tables: Sequence[Pairs],
    config: ModelConfig,
    target_scores: NDArray[np.float64],
    source_lengths: Ids,
) -> Pairs:
    """The last two arguments have an entry for each target phrase and each source phrase."""
    offers = [_follow(path, tables, config, target_scores) for path in config.paths]
    translated = np.zeros(len(source_lengths), np.bool_)
    chosen = []

    def choose(pairs: Pairs, wanted: NDArray[np.bool_]) -> None:
        chosen.append(pairs.select(np.flatnonzero(wanted[pairs.sources])))
        translated[chosen[-1].sources] = True

    for path, pairs in zip(config.paths, offers, strict=True):
        if path.backoff:
            # Moses's manual has this test the other way round. Weights are tuned to its code.
            choose(pairs, ~translated & (source_lengths > path.backoff))
        else:
            choose(pairs, np.ones_like(translated))
    for pairs in offers:
        choose(pairs, ~translated & (source_lengths == 1))
    return Pairs(*(np.concatenate(column) for column in zip(*chosen, strict=True)))


def _follow(
    path: DecodingPath,
    tables: Sequence[Pairs],
    config: ModelConfig,
    target_scores: NDArray[np.float64],
) -> Pairs:
    starts = np.cumsum([0, *(len(table.features) for table in config.tables)])

    def best_of(index: int, *, is_first: bool) -> Pairs:
        table, pairs = config.tables[index], tables[index]
        scores = pairs.scores @ np.array([config.weights[name] for name in table.features])
        if is_first:  # Moses ranks a later table by its own scores alone
            scores += target_scores[pairs.targets]
        best = pairs.select(best_rows(pairs.sources, scores, table.limit))
        padding = starts[index], starts[-1] - starts[index + 1]
        return best._replace(scores=np.pad(best.scores, ((0, 0), padding)))

    common = best_of(path.tables[0], is_first=True)
    for index in path.tables[1:]:
        other = best_of(index, is_first=False)
        rows, other_rows = common.also_in(other.sources, other.targets)
        common = common.select(rows)
        common.scores[:] += other.scores[other_rows]
    return common
