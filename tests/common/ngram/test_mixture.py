import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START, Sentences, Vocabulary
from tilmach_common.ngram import kneser_ney
from tilmach_common.ngram.mixture import Mixture, mixture_weights

LETTERS = "abcde"
TEXTS = st.lists(st.text(LETTERS, min_size=1, max_size=7), min_size=1, max_size=8)


def masks(*texts):
    owners = np.repeat(range(len(texts)), list(map(len, texts)))
    return [owners == index for index in range(len(texts))]


def mixture_of(*texts, order):
    vocabulary = Vocabulary(LETTERS)
    text = vocabulary.encode(line for own in texts for line in own)
    return Mixture(text, len(vocabulary), order), vocabulary


@given(TEXTS, TEXTS, st.text(LETTERS, max_size=6), st.floats(0.05, 0.95), st.integers(1, 6))
def test_the_words_after_any_history_share_all_the_probability(
    first, second, history, share, order
):
    mixture, vocabulary = mixture_of(first, second, order=order)
    parts = masks(first, second)
    model = mixture.model(parts, [share, 1 - share], pruned=parts[1]).open()
    state = model.sentence_start
    for letter in history:
        [(_, state)] = model.advance(state, [vocabulary.id(letter)])
    words = [word for word in range(len(vocabulary)) if word != SENTENCE_START]
    assert sum(math.exp(p) for p, _ in model.advance(state, words)) == pytest.approx(1, abs=1e-4)


@given(TEXTS, TEXTS)
def test_a_sentence_of_either_text_has_the_mixed_probabilities_of_separate_models(first, second):
    mixture, vocabulary = mixture_of(first, second, order=3)
    parts = masks(first, second)
    mixed = mixture.model(parts, [0.3, 0.7], pruned=np.zeros_like(parts[0])).open()
    models = [
        kneser_ney.estimate(vocabulary.encode(text), len(vocabulary), 3).open()
        for text in (first, second)
    ]
    words = list(map(vocabulary.id, second[0]))
    states, expected = [model.sentence_start for model in models], 0
    for word in (*words, SENTENCE_END):
        steps = [m.advance(s, [word])[0] for m, s in zip(models, states, strict=True)]
        states = [state for _, state in steps]
        expected += math.log(0.3 * math.exp(steps[0][0]) + 0.7 * math.exp(steps[1][0]))
    assert mixed.score_sentence(words) == pytest.approx(expected, abs=1e-3)


def test_the_weights_are_the_shares_in_which_held_out_text_was_drawn():
    rng = random.Random(0)
    first, second = (["".join(rng.choices(own, k=30)) for _ in range(80)] for own in ("ab", "cd"))
    texts = first[:60], second[:60], first[60:65] + second[60:75]
    *parts, held_out = masks(*texts)
    likelihoods = mixture_of(*texts, order=1)[0].likelihoods(parts, held_out)
    assert mixture_weights(likelihoods) == pytest.approx([0.25, 0.75], abs=0.02)


def test_held_out_sentences_leave_nothing_in_the_model():
    def arrays(held_out):
        text = Sentences.of([[3, 4, 5], [4, 5], *held_out])
        parts = masks([0], [0], held_out)[:2]
        return Mixture(text, 7, 4).model(parts, [0.5, 0.5], parts[1]).arrays()

    with_them, without = arrays([[6, 5, 4, 3], [3, 4, 6]]), arrays([])
    assert all(np.array_equal(with_them[name], without[name]) for name in without)
