"""Fits the model that predicts a sentence's chrF."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from tilmach_combiner.quality import Features, QualityModel

Array = NDArray[np.float64]

_PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)  # on the squared weights
_FOLDS = 5


def fit_quality(rows: Sequence[Features], chrf: Sequence[float]) -> tuple[QualityModel, float]:
    """Also returns the correlation of its cross-validated predictions with the truth."""
    names = sorted({name for row in rows for name in row})
    features = np.array([[row.get(name, 0) for name in names] for row in rows])
    means, spreads = features.mean(axis=0), np.maximum(features.std(axis=0), 0.02)
    inputs, truth = (features - means) / spreads, np.array(chrf) / 100
    predictions = {penalty: _cross_validate(inputs, truth, penalty) for penalty in _PENALTIES}
    penalty = min(
        reversed(_PENALTIES), key=lambda p: float(np.square(predictions[p] - truth).sum())
    )
    fitted = _fit(inputs, truth, penalty)
    weights = fitted[1:] / spreads
    model = QualityModel(
        float(fitted[0] - weights @ means), dict(zip(names, weights.tolist(), strict=True))
    )
    varies = truth.std() > 0 and predictions[penalty].std() > 0
    return model, float(np.corrcoef(predictions[penalty], truth)[0, 1]) if varies else 0.0


def _cross_validate(inputs: Array, truth: Array, penalty: float) -> Array:
    predictions = np.full(len(truth), 0.5)
    for fold in np.array_split(np.arange(len(truth)), _FOLDS):
        if len(fold) < len(truth):
            weights = _fit(np.delete(inputs, fold, axis=0), np.delete(truth, fold), penalty)
            predictions[fold] = expit(weights[0] + inputs[fold] @ weights[1:])
    return predictions


def _fit(inputs: Array, truth: Array, penalty: float) -> Array:
    """The bias, then the weights, by least squares."""

    def loss(weights: Array) -> tuple[float, Array]:
        predicted = expit(weights[0] + inputs @ weights[1:])
        errors = predicted - truth
        slopes = 2 * errors * predicted * (1 - predicted)
        gradient = np.concatenate(([slopes.sum()], slopes @ inputs + 2 * penalty * weights[1:]))
        return float(errors @ errors + penalty * weights[1:] @ weights[1:]), gradient

    start = np.zeros(1 + inputs.shape[1])
    start[0] = logit(np.clip(truth.mean(), 0.01, 0.99))
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x)
