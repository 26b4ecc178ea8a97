import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.tiny_models import nbest
from tilmach_common.console import StepProgress
from tilmach_common.rpc.nbest import hypothesis_words
from tilmach_common.text.languages import get_language
from tilmach_training.evaluation.metrics import bleu_metric
from tilmach_training.tuning.candidate_pool import CandidatePool
from tilmach_training.tuning.minimum_risk import ExpectedBleu
from tilmach_training.tuning.tuner import Tuner

ZH = get_language("zh")
LETTERS = "天地人日月水火山川木金土风云雨雪花草鸟鱼"
QUIET = StepProgress(lambda **fields: None)

tokens = st.lists(
    st.sampled_from(["我们", "我", "们", "好", "，", "CNN", "3.5%", "%(n)s"]), max_size=9
)


@given(tokens, tokens.filter(bool))
def test_pool_statistics_are_sacrebleus_on_the_final_text(hypothesis, reference):
    metric = bleu_metric("zh", [ZH.join(reference)])
    pool = CandidatePool([ZH.join(reference)], metric.tokenizer)
    pool.add(0, nbest("system", hypothesis))
    expected = metric.corpus_score([ZH.join(hypothesis)], None)
    assert pool.candidates().statistics[0].tolist() == expected.counts + expected.totals


class PaddingSystem:
    """Each sentence may be cut short or padded to six times its length, and padding adds matches.

    A search sees only the few candidates that its weights favour, as a real decoder's does.
    """

    def __init__(self):
        rng = random.Random(0)
        self.references = ["".join(rng.choices(LETTERS, k=12)) for _ in range(60)]
        self.candidates = [
            [self._candidate(r, n, rng) for n in range(4, 73)] for r in self.references
        ]

    @staticmethod
    def _candidate(reference, length, rng):
        errors = rng.random() * 0.6
        words = [
            rng.choice(LETTERS) if rng.random() < errors else w for w in (reference * 6)[:length]
        ]
        return words, [-length, -((length - 12) ** 2) / 40 - 4 * errors, rng.gauss(0, 1)]

    def search(self, weights):
        for candidates in self.candidates:
            best = sorted(candidates, key=lambda c: -np.dot(c[1], list(weights.values())))[:15]
            result = nbest("system", *(words for words, _ in best))
            for hypothesis, (_, features) in zip(result.hypotheses, best, strict=True):
                hypothesis.features.extend(features)
            yield result

    def score(self, weights):
        texts = [ZH.join(hypothesis_words(each)) for each in self.search(weights)]
        return bleu_metric("zh", self.references).corpus_score(texts, None)


@pytest.mark.parametrize("word_penalty", [-3.0, 0.0, 3.0])
def test_tuning_does_not_run_away_to_long_or_short_output(word_penalty):
    system = PaddingSystem()
    start = {"word_penalty": word_penalty, "model": 1.0, "noise": 1.0}
    tuned = Tuner(system.references, ZH).tune(system.search, start, QUIET)
    result = system.score(tuned.weights)
    assert 0.9 < result.ratio < 1.15
    assert tuned.bleu == pytest.approx(result.score)
    assert tuned.bleu > system.score(start).score + 10


def test_the_best_round_is_kept_when_later_ones_are_worse():
    system = PaddingSystem()
    start = {"word_penalty": 0.0, "model": 1.0, "noise": 0.5}

    def search(weights):
        return system.search(weights if weights == start else start | {"word_penalty": -9.0})

    assert Tuner(system.references, ZH).tune(search, start, QUIET).weights == start


def test_a_weight_does_not_go_below_its_floor():
    system = PaddingSystem()
    start = {"word_penalty": -1.0, "model": 1.0, "noise": 0.5}
    tuner = Tuner(system.references, ZH)
    assert tuner.tune(system.search, start, QUIET).weights["noise"] < 0.4
    floored = tuner.tune(system.search, start, QUIET, floors={"noise": 0.4})
    assert 0.4 <= floored.weights["noise"] < start["noise"]


def test_a_weight_does_not_go_above_its_ceiling():
    system = PaddingSystem()
    start = {"word_penalty": -1.0, "model": 1.0, "noise": 0.5}
    tuner = Tuner(system.references, ZH)
    assert tuner.tune(system.search, start, QUIET).weights["model"] > 1.1
    assert tuner.tune(system.search, start, QUIET, ceilings={"model": 1.1}).weights["model"] <= 1.1


def test_fixed_weights_stay():
    system = PaddingSystem()
    start = {"word_penalty": -1.0, "model": 1.0, "noise": 0.25}
    tuned = Tuner(system.references, ZH).tune(system.search, start, QUIET, fixed=["noise"])
    assert tuned.weights["noise"] == 0.25
    assert tuned.weights != start


@pytest.mark.parametrize("word_penalty", [-0.3, 0.3])
def test_the_gradient_matches_finite_differences(word_penalty):
    system = PaddingSystem()
    weights = np.array([word_penalty, 1.0, 0.3])
    pool = CandidatePool(system.references, bleu_metric("zh", system.references).tokenizer)
    for sentence, each in enumerate(system.search(dict(enumerate(weights)))):
        pool.add(sentence, each)
    objective = ExpectedBleu(pool.candidates())
    slopes = [
        (objective(weights + h)[0] - objective(weights - h)[0]) / 2e-3 for h in np.eye(3) / 1e3
    ]
    assert objective(weights)[1] == pytest.approx(slopes, abs=2e-3)
