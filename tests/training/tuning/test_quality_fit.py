import numpy as np
import pytest
from scipy.special import expit

from tilmach_training.tuning.quality_fit import fit_quality


def rows_of(values):
    return [{"signal": signal, "noise": noise} for signal, noise in values]


def test_a_known_rule_is_recovered():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 2)) * (1, 50)
    chrf = 100 * expit(values[:, 0] - 0.5) + rng.normal(size=400)
    model, correlation = fit_quality(rows_of(values), chrf)
    assert correlation > 0.99
    assert model.predict({"signal": 1.5, "noise": 80}) == pytest.approx(100 * expit(1), abs=2)


def test_noise_gives_the_mean_and_no_claim_of_correlation():
    rng = np.random.default_rng(0)
    model, correlation = fit_quality(rows_of(rng.normal(size=(400, 2))), rng.uniform(20, 40, 400))
    assert correlation < 0.15
    assert model.predict({"signal": 2, "noise": -2}) == pytest.approx(30, abs=2)
