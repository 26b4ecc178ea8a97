"""The bit-parallel aligner against the textbook table of edit distances."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilmach_native as native
from support.tiny_models import nbest
from tilmach_combiner.ballots import Ballots
from tilmach_combiner.settings import CombinerSettings, equal_priors


def align(backbone, words):
    lists = [nbest("A", list(backbone)), nbest("B", list(words))]
    ballots = Ballots.collect(lists, CombinerSettings(equal_priors("AB"), {}))
    return native.align_ter(ballots.native, 0, native.Deadline()).links[1]


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def edits(backbone, words, links):
    """What is left to do once the words are in the backbone's order."""
    linked = [(backbone[link], word) for link, word in zip(links, words, strict=True) if link >= 0]
    return len(backbone) + len(words) - sum(1 + (a == b) for a, b in linked)


@pytest.mark.parametrize(
    ("words", "links"),
    [
        ("abcdef", [0, 1, 2, 3, 4, 5]),
        ("abXdef", [0, 1, 2, 3, 4, 5]),
        ("abdef", [0, 1, 3, 4, 5]),
        ("abcXdef", [0, 1, 2, -1, 3, 4, 5]),
        ("efabcd", [4, 5, 0, 1, 2, 3]),
        ("", []),
    ],
)
def test_worked_by_hand(words, links):
    assert align("abcdef", words) == links


@given(st.integers(0, 200), st.integers(0, 10**6))
def test_where_no_shift_can_help_the_edit_is_a_cheapest_one(length, seed):
    rng = random.Random(seed)
    backbone = [str(i) for i in range(length)]
    words = [w for word in backbone for w in rng.choice([[word], [word], [], ["x"], ["y", word]])]
    links = align(backbone, words)
    if [link for link in links if link >= 0] == sorted(set(links) - {-1}):
        assert edits(backbone, words, links) == levenshtein(backbone, words)
    else:
        assert edits(backbone, words, links) < levenshtein(backbone, words)


@given(st.text("abcd", max_size=150), st.text("abcd", max_size=150))
def test_links_are_one_to_one_and_shifts_never_add_edits(backbone, words):
    links = align(backbone, words)
    used = [link for link in links if link >= 0]
    assert len(used) == len(set(used))
    assert edits(backbone, words, links) <= levenshtein(backbone, words)
