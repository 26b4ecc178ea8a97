import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.oracles import KneserNey
from support.tiny_models import language_model
from tilmach_common.model.storage import write_arrays
from tilmach_common.model.vocabulary import SENTENCE_START, UNKNOWN, Vocabulary
from tilmach_common.ngram import kneser_ney

sentences = st.lists(st.sampled_from("abcde"), max_size=8)
corpora = st.lists(sentences, min_size=1, max_size=30)


@given(corpora, st.integers(1, 6), st.lists(st.sampled_from("abcdez"), max_size=10))
def test_the_automaton_scores_as_the_definition_does(corpus, order, sentence):
    lm = language_model(corpus, order)
    numbered = [lm.vocabulary.ids(words).tolist() for words in corpus]
    oracle = KneserNey(numbered, len(lm.vocabulary), order)
    words = lm.vocabulary.ids(sentence).tolist()
    assert lm.automaton.score_sentence(words) == pytest.approx(oracle.score_sentence(words), 1e-5)


@given(corpora, st.integers(2, 5))
def test_probabilities_sum_to_one_however_small_the_corpus(corpus, order):
    vocabulary = Vocabulary()
    model = kneser_ney.estimate(vocabulary.encode(corpus), len(vocabulary), order)
    children = {(p, w): n for n, (p, w) in enumerate(zip(model.parents, model.words, strict=True))}

    def log_probability(context, word):
        if (context, word) in children:
            return model.log_probabilities[children[context, word]]
        return model.log_backoffs[context] + log_probability(model.suffixes[context], word)

    predicted = [word for word in range(len(vocabulary)) if word != SENTENCE_START]
    for context in set(model.parents):
        total = sum(math.exp(log_probability(context, word)) for word in predicted)
        assert total == pytest.approx(1)


def test_a_probability_worked_by_hand():
    # Counts a: 2, b: 1, end: 2, so the discounts fall back to 0.5 and 1, and free 2.5 of 5.
    lm = language_model([["a", "b"], ["a"]], order=1)
    uniform = 2.5 / 5 / 4
    expected = math.log(0.5 / 5 + uniform) + math.log(1 / 5 + uniform)
    assert lm.automaton.score_sentence([lm.vocabulary.id("b")]) == pytest.approx(expected)


def test_text_that_looks_like_a_sentence_mark_is_an_ordinary_word():
    lm = language_model([["<s>", "a", "</s>", "<unk>"]])
    assert min(lm.vocabulary.ids(["<s>", "</s>", "<unk>"])) > 2
    assert lm.automaton.score_sentence([10**6]) == lm.automaton.score_sentence([UNKNOWN])


def test_a_nan_is_never_saved(tmp_path):
    with pytest.raises(ValueError, match="not finite"):
        write_arrays(tmp_path, {"scores": np.array([0.5, math.nan])})
    assert not list(tmp_path.iterdir())
