"""The native Viterbi search against every state sequence of the model as it is defined."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import tilmach_native as native
from support.tiny_models import nbest
from tilmach_combiner.ballots import Ballots
from tilmach_combiner.settings import CombinerSettings, equal_priors

NULL_TRANSITION, NULL_EMISSION = 0.2, 0.3
OPTIONS = native.IhmmOptions(
    jump_exponent=2, null_transition=NULL_TRANSITION, null_emission=NULL_EMISSION
)


def path_probability(links, words, length, similarity):
    def weight(jump):
        return (1 + abs(min(max(jump, -4), 6) - 1)) ** -2

    probability, position = 1.0, -1
    for link, word in zip(links, words, strict=True):
        if link == -1:
            probability *= NULL_TRANSITION * NULL_EMISSION
        else:
            total = sum(weight(other - position) for other in range(length))
            transition = (1 - NULL_TRANSITION) * weight(link - position) / total
            probability *= transition * similarity[link, word]
            position = link
    return probability


@given(st.integers(1, 9), st.integers(0, 10**6))
def test_links_are_those_of_the_likeliest_path_made_one_to_one(length, seed):
    rng = np.random.default_rng(seed)
    backbone = [str(i) for i in range(length)]
    others = [rng.integers(length, size=rng.integers(4)).tolist() for _ in range(3)]
    lists = [nbest("A", backbone), nbest("B", *([str(word) for word in words] for words in others))]
    ballots = Ballots.collect(lists, CombinerSettings(equal_priors("AB"), {}))
    similarity = (rng.random((length, length)) ** 6 + 1e-4).astype(np.float32)
    found = native.align_ihmm(ballots.native, 0, similarity, OPTIONS, native.Deadline()).links[1:]
    for words, links in zip(others, found, strict=True):
        paths = list(itertools.product(range(-1, length), repeat=len(words)))
        odds = [path_probability(path, words, length, similarity) for path in paths]
        likeliest = [path for path, p in zip(paths, odds, strict=True) if p > max(odds) * 0.9999]
        assert any(
            sorted(link for link in links if link != -1) == sorted(set(path) - {-1})
            and all(link in (-1, wanted) for link, wanted in zip(links, path, strict=True))
            for path in likeliest
        )
