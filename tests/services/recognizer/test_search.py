"""The prefix beam search, against the sum over every path."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilmach_common.model.vocabulary import RESERVED, Vocabulary
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_recognizer.search import BLANK, Search, error_rate, greedy_text, learn_ngrams
from tilmach_recognizer.settings import SearchSettings

ALPHABET = Vocabulary(" ab")


@pytest.fixture(scope="module")
def ngrams(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ngrams")
    learn_ngrams(["ab ab", "abba b", "ab", "Cat 17", "cat 17 cat"], 3, folder)
    return folder


def frames(alphabet, *rows):
    """Each row gives some characters' probabilities, and the blank has the rest."""
    scores = np.full((len(rows), len(alphabet)), 1e-9)
    for own, row in zip(scores, rows, strict=True):
        own[[alphabet.id(character) for character in row]] = list(row.values())
        own[BLANK] = max(1e-9, 1 - sum(row.values()))
    return np.log(scores).astype(np.float32)


def term_letters(text, terms):
    """Of the longest term that each word begins with."""
    return sum(
        max((len(t) for t in terms if word.startswith(t)), default=0) for word in text.split()
    )


@settings(max_examples=40)
@given(
    st.integers(0, 2**32),
    st.integers(1, 5),
    st.sampled_from([0, 0.7]),
    st.lists(st.text("ab", min_size=1, max_size=3), max_size=3),
)
def test_a_wide_search_finds_the_best_text_over_all_paths(ngrams, seed, length, weight, terms):
    labels = [BLANK, *range(RESERVED, len(ALPHABET))]
    scores = np.full((length, len(ALPHABET)), -1e4, np.float32)
    scores[:, labels] = np.log(np.random.default_rng(seed).dirichlet([2] * 4, length))
    sums = defaultdict(float)  # by text, with its first space
    for path in itertools.product(labels, repeat=length):
        text = " " + greedy_text(np.eye(len(ALPHABET))[list(path)], ALPHABET)
        squeezed = "".join(
            c for c, run in itertools.groupby(text) for _ in list(run)[: 1 if c == " " else None]
        )
        sums[squeezed] += np.exp(scores[range(length), path].sum())
    lm = LanguageModel.load(ngrams)

    def merit(text):
        closed = text.rstrip() + " "
        ids = lm.vocabulary.ids(closed).tolist()
        [(_, state)], total = lm.automaton.advance(0, ids[:1]), 0.0
        for word in ids[1:]:
            [(score, state)] = lm.automaton.advance(state, [word])
            total += weight * max(score, -1.5) + 0.3
        return np.log(sums[text]) + total + 0.5 * term_letters(text, terms)

    search = Search(
        ALPHABET, ngrams, SearchSettings(1_000, weight, 0.3, 50, term_bonus=0.5, lm_floor=-1.5)
    )
    found = " " + search(scores, search.term_trie(terms)).text
    best = max(merit(text) for text in sums if text.rstrip() == found.rstrip())
    assert best == pytest.approx(max(map(merit, sums)), abs=1e-3)


def test_the_ngrams_mend_a_doubtful_letter_but_have_no_say_in_digits_or_case(ngrams):
    alphabet = Vocabulary(" Caceot147")
    scores = frames(
        alphabet,
        {"C": 0.4, "c": 0.6},
        {"o": 0.6, "a": 0.4},
        {"t": 1},
        {" ": 1},
        {"4": 0.6, "1": 0.4},
    )
    assert greedy_text(scores, alphabet) == "cot 4"
    reading = Search(alphabet, ngrams, SearchSettings(8, 1.0, 1.0, 10))(scores)
    assert (reading.text, reading.frames) == ("cat 4", [0, 1, 2, 3, 4])
    assert reading.confidence == pytest.approx((0.6 + 0.4 + 1 + 1 + 0.6) / 5)


def test_a_term_is_heard_in_letters_that_the_memory_lacks_and_only_if_it_is_finished(ngrams):
    alphabet = Vocabulary(" xyz")
    scores = frames(alphabet, {"x": 0.6, "y": 0.4}, {"z": 1})
    search = Search(alphabet, ngrams, SearchSettings(8, 0.1, 0, 10, term_bonus=0.5))
    assert search(scores).text == "xz"
    assert search(scores, search.term_trie(["yz"])).text == "yz"
    assert search(scores, search.term_trie(["yzx"])).text == "xz"


def test_no_frames_are_no_text(ngrams):
    search = Search(ALPHABET, ngrams, SearchSettings(8, 1, 0, 10))
    assert search(np.zeros((0, len(ALPHABET)), np.float32)) == ("", [], [])


def test_the_error_rate_counts_edits_against_the_truths():
    assert error_rate(["abd", ""], ["abc", "z"]) == 2 / 4
    assert error_rate([["a", "big", "cat"]], [["a", "cat"]]) == 1 / 2
