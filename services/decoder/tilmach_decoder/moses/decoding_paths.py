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
    on_paths = list(zip(config.paths, offers, strict=True))
    chosen = [pairs for path, pairs in on_paths if not path.is_backoff]
    untranslated_words = source_lengths == 1
    for pairs in chosen:
        untranslated_words[pairs.sources] = False
    for path, pairs in on_paths:
        if path.is_backoff:
            for earlier in tables[: path.tables[0]]:  # even if its path could not use them
                untranslated_words[earlier.sources] = False
            chosen.append(pairs.select(np.flatnonzero(untranslated_words[pairs.sources])))
            untranslated_words[pairs.sources] = False
    return Pairs(*(np.concatenate(column) for column in zip(*chosen, strict=True)))


def _follow(
    path: DecodingPath,
    tables: Sequence[Pairs],
    config: ModelConfig,
    target_scores: NDArray[np.float64],
) -> Pairs:
    starts = np.cumsum([0, *(len(table.features) for table in config.tables)])

    def best_of(index: int) -> Pairs:
        table, pairs = config.tables[index], tables[index]
        weights = np.array([config.weights[name] for name in table.features])
        scores = pairs.scores @ weights + target_scores[pairs.targets]
        best = pairs.select(best_rows(pairs.sources, scores, table.limit))
        padding = starts[index], starts[-1] - starts[index + 1]
        return best._replace(scores=np.pad(best.scores, ((0, 0), padding)))

    common = best_of(path.tables[0])
    for index in path.tables[1:]:
        other = best_of(index)
        rows, other_rows = common.also_in(other.sources, other.targets)
        common = common.select(rows)
        common.scores[:] += other.scores[other_rows]
    return common
