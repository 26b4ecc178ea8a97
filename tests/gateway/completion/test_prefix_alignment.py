"""The native alignment, against sums over every derivation of a tiny sentence."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach_native as native
from tilmach_common.model.vocabulary import SENTENCE_END, offsets_of
from tilmach_common.text.languages import get_language
from tilmach_gateway.completion.target_model import TargetModel

UNIFORM = TargetModel(get_language("zh"), None, [])
NEVER = 60.0
# With no cost for jumps, a derivation's weight is the product of its phrases'.
EXACT = dict.fromkeys(("omission", "insertion", "substitution", "late_start", "early_end"), NEVER)
EXACT |= dict.fromkeys(("lm_weight", "adaptation_weight", "reordering_scale", "zone_break"), 0.0)
EXACT |= {"forward_jump": 0.0, "backward_jump": 0.0, "omission_per_importance": 0.0}
EXACT |= {"scale": 1.0, "jump_power": 1.0, "beam_size": 500}


def predictor_of(length, phrases, **changes):
    options = native.AlignmentOptions(**EXACT | changes)
    source = native.PhraseSource(
        np.array([span for span, *_ in phrases], np.uint32).reshape(-1, 2),
        np.array([symbol for _, symbols, _ in phrases for symbol in symbols], np.uint32),
        offsets_of([len(symbols) for _, symbols, _ in phrases]),
        np.array([score for *_, score in phrases], np.float32),
        np.zeros((len(phrases), 6), np.float32),
        [(0.0, 0, place) for place in range(length)],
        1.0,
        options,
        options,
    )
    lm, successors = UNIFORM.lm.automaton, UNIFORM.successors
    return native.Predictor(lm, successors, native.Evidence(), [], [source])


def after(predictor, symbols):
    state = predictor.start()
    for symbol in symbols:
        state = predictor.advance(state, [(symbol, 1.0)])
    return state


def test_two_translations_of_a_word_share_by_their_scores():
    predictor = predictor_of(1, [((0, 1), [10], 0.0), ((0, 1), [11], -1.0)])
    found = dict(predictor.candidates(predictor.start(), [], 5))
    assert found[10] == pytest.approx(1 / (1 + math.exp(-1)))
    assert predictor.candidates(after(predictor, [11]), [], 1) == [(SENTENCE_END, 1.0)]


def test_the_next_token_has_the_weight_of_all_derivations_that_write_it():
    phrases = [
        ((0, 1), [10], -0.5),
        ((0, 1), [10, 11], -1.0),
        ((1, 2), [10, 12], -0.2),
        ((1, 2), [13], -2.0),
        ((0, 2), [10, 14], -1.5),
    ]
    weights = Counter()
    for span, symbols, score in phrases:
        rests = [p for p in phrases if p[0] == (1 - span[0], 2 - span[0])]
        for _, more, own in [(None, [], 0.0)] if span == (0, 2) else rests:
            if (written := symbols + more)[0] == 10:
                weights[written[1]] += math.exp(score + own)
    predictor = predictor_of(2, phrases)
    found = dict(predictor.candidates(after(predictor, [10]), list(weights), 9))
    assert found == pytest.approx({s: w / weights.total() for s, w in weights.items()}, rel=1e-4)


def test_the_rest_finishes_its_phrase_and_takes_the_best_for_what_is_left():
    phrases = [((0, 1), [10], 0.0), ((0, 1), [15], -1.0), ((1, 2), [11, 12], 0.0)]
    predictor = predictor_of(2, phrases)
    assert predictor.finish(after(predictor, [11]), 0) == [12, 10]


@settings(max_examples=40)
@given(st.integers(1, 150), st.lists(st.integers(3, 200), max_size=80), st.randoms())
def test_any_prefix_of_a_long_sentence_leaves_a_distribution(length, prefix, random):
    phrases = [((i, i + 1), [10 + i], 0.0) for i in range(length)]
    for _ in range(length):
        start = random.randrange(length)
        span = start, random.randint(start + 1, min(length, start + 90))
        phrases.append((span, random.choices(range(3, 200), k=3), random.uniform(-300, 300)))
    costs = {"omission": 2.0, "insertion": 1.0, "substitution": 2.0, "forward_jump": 0.3}
    predictor = predictor_of(length, phrases, beam_size=4, **costs)
    state = after(predictor, prefix)
    probabilities = [p for _, p in predictor.candidates(state, [], 500)]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 <= probabilities[-1] <= sum(probabilities) <= 1.001
    assert len(predictor.finish(state, 0)) <= 3 * length + 2


def test_a_phrase_outside_the_sentence_is_refused():
    with pytest.raises(ValueError, match="outside"):
        predictor_of(1, [((0, 2), [10], 0.0)])
