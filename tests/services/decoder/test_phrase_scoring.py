import math
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.oracles import consistent_pairs
from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_decoder import phrase_counting
from tilmach_decoder.phrase_scoring import TableSettings, train_phrase_table


def train(rows, **settings):
    """Rows are (source, target, links, …). Returns the pairs by (source, target)."""
    sources, targets = Vocabulary(), Vocabulary()
    corpus = AlignedCorpus(
        sources.encode(row[0] for row in rows),
        targets.encode(row[1] for row in rows),
        [Alignment.of(map(sorted, links)) for links in list(zip(*rows, strict=True))[2:]],
    )
    table = train_phrase_table(corpus, replace(TableSettings.as_moses(), **settings))
    pairs = {}
    for node, source in enumerate(table.source_phrases()):
        for pair in table.pairs_of(node):
            key = "".join(map(sources.token, source)), "".join(map(targets.token, pair.target))
            pairs[key] = pair._replace(reordering=table.reorderings[pair.reordering])
    return pairs


@st.composite
def aligned_pairs(draw):
    source, target = (
        draw(st.text("abc", min_size=1, max_size=6)),
        draw(st.text("xyz", min_size=1, max_size=6)),
    )
    link = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, draw(st.sets(link, max_size=5)), draw(st.sets(link, max_size=5))


@given(st.lists(aligned_pairs(), min_size=1, max_size=12), st.integers(1, 4), st.integers(0, 6))
def test_pairs_and_frequencies_match_a_brute_force_count(rows, length, unaligned):
    counts = Counter(
        (source[a:b], target[c:d])
        for source, target, *alignments in rows
        for links in alignments
        for a, b, c, d in consistent_pairs(len(source), len(target), links, length, unaligned)
    )
    with patch.object(phrase_counting, "_INSTANCES_AT_ONCE", 10):  # so that there are shards
        pairs = train(
            rows, max_source_length=length, max_target_length=length, max_unaligned=unaligned
        )
    assert pairs.keys() == counts.keys()
    for (source, target), pair in pairs.items():
        of_target = sum(n for (_, other), n in counts.items() if other == target)
        of_source = sum(n for (other, _), n in counts.items() if other == source)
        assert math.exp(pair.scores[0]) == pytest.approx(counts[source, target] / of_target, 1e-5)
        assert math.exp(pair.scores[2]) == pytest.approx(counts[source, target] / of_source, 1e-5)


def test_lexical_weights_links_and_orientations_worked_by_hand():
    rows = [("ab", "yx", {(0, 1), (1, 0)}), ("a", "zx", {(0, 0), (0, 1)}), ("c", "x", {(0, 0)})]
    pairs = train(rows)
    # a is linked to x twice and to z once; x to a twice and to c once.
    assert np.exp(pairs["a", "zx"].scores[[1, 3]]) == pytest.approx(
        [(1 + 2 / 3) / 2, 1 / 3 * 2 / 3]
    )
    assert pairs["ab", "yx"].links == [0b10, 0b01]
    # Seen once: swapped with the previous phrase, and not next to the sentence's end.
    assert np.exp(pairs["a", "x"].reordering) == pytest.approx([0.2, 0.6, 0.2, 0.2, 0.2, 0.6])


def test_smoothing_trusts_a_pair_seen_once_less_than_one_seen_often():
    pairs = train([("a", "x", {(0, 0)})] * 9 + [("b", "y", {(0, 0)})], smoothing=1, rarity=True)
    assert [pairs[key].scores[4] for key in (("a", "x"), ("b", "y"))] == pytest.approx([-1 / 3, -1])
    assert pairs["b", "y"].scores[2] < pairs["a", "x"].scores[2] < 0


def test_only_the_best_translations_are_kept():
    rows = [("a", target, {(0, 0)}) for target in "xxxyyz"]
    assert train(rows, max_translations=2).keys() == {("a", "x"), ("a", "y")}
