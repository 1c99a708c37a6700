"""Ridge regression on one column for each class, whose cross-validation has a closed form.

A Gram matrix holds the product of every two cases' features. Its diagonal is taken to be about 1.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_SHARPNESS = (0.1, 60.0)


class LinearClassifier(NamedTuple):
    """The softmax of `features @ weights + bias` gives the classes' probabilities."""

    weights: np.ndarray
    bias: np.ndarray


class Validation(NamedTuple):
    """The least mean log loss on cases that are left out, and the settings that give it."""

    loss: float
    penalty: float
    # The factor that turns the regression's answers into logits.
    sharpness: float


def centred_targets(codes: np.ndarray) -> np.ndarray:
    targets = (codes[:, None] == np.unique(codes)).astype(np.float32)
    return targets - targets.mean(axis=0)


def sequential_loss(gram: np.ndarray, targets: np.ndarray) -> float:
    """The log loss when each case is predicted from those before it. `gram` has the penalty on its diagonal.

    It is the same in any order, and equals leave-p-out cross-validation summed over every p (Fong and Holmes
    2020). Small training sets count too, so a search overfits it far less than it does leave-one-out.
    `gram` is overwritten.
    """
    factor, failed = linalg.lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        return np.inf
    surprises = linalg.blas.strsm(1.0, factor, targets, lower=True)
    return float(np.log(np.square(surprises).mean()) / 2 + np.log(factor.diagonal()).mean())


def leave_one_out(features: np.ndarray, codes: np.ndarray) -> Validation:
    """`features` are by case, version and feature. A case's versions leave together; the first is scored."""
    count, versions, length = features.shape
    cases, truths = features.reshape(-1, length), (codes[:, None] == np.unique(codes)).astype(np.float32)
    # The constant stands for the bias.
    values, vectors = linalg.eigh(cases @ cases.T + 1, driver="evd")
    rotated, vectors = vectors.T @ truths.repeat(versions, axis=0), vectors.reshape(count, versions, -1)
    # As in Platt's scaling, no case is taken as certain, or faultless answers would call for infinite sharpness.
    softened = (truths * count + 1 / truths.shape[1]) / (count + 1)

    def validation(penalty: float) -> Validation:
        scaled = vectors / (values.clip(0) + penalty * versions)
        errors = np.linalg.solve(scaled @ vectors.transpose(0, 2, 1), np.tensordot(scaled, rotated, 1))
        scores = np.float64(truths - errors[:, 0])
        best = minimize_scalar(
            lambda k: -np.sum(softened * log_softmax(k * scores, axis=1)), bounds=_SHARPNESS
        )
        return Validation(best.fun / count, penalty, float(best.x))

    return min(map(validation, PENALTIES))


def fit_classifier(features: np.ndarray, codes: np.ndarray, validation: Validation) -> LinearClassifier:
    """`features` are by case, version and feature. They are centred in place, to save memory."""
    count, versions, length = features.shape
    cases, targets = features.reshape(-1, length), centred_targets(codes).repeat(versions, axis=0)
    cases -= (mean := cases.mean(axis=0))
    if len(cases) < length:
        weights = cases.T @ _solved(cases @ cases.T, validation.penalty * versions, targets)
    else:
        weights = _solved(cases.T @ cases, validation.penalty * versions, cases.T @ targets)
    bias = (np.bincount(codes) / count - mean @ weights).astype(np.float32)
    return LinearClassifier(validation.sharpness * weights, validation.sharpness * bias)


def _solved(products: np.ndarray, penalty: float, targets: np.ndarray) -> np.ndarray:
    products.flat[:: len(products) + 1] += penalty
    return linalg.cho_solve(linalg.cho_factor(products.T, overwrite_a=True), targets)
