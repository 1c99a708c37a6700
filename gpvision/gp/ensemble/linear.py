"""A team's weights. Features have one row a program; coefficients start with the bias.

These run once for every tree of a team, so they start from the last fit and need no heavy import.
"""

from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels.normal_equations import combine, normal_equations, probabilities, solve

_NEWTON_STEPS = 30
_CONVERGED = 1e-4
# A feature gets no weight if the earlier ones leave less than this share of its variance.
_REDUNDANT = 1e-9


def expit(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def log_loss(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    return (weights * (np.maximum(scores, 0) - truth * scores + np.log1p(np.exp(-np.abs(scores))))).sum()


class _Standardised:
    """Features of mean 0 and deviation 1, below a row of ones."""

    def __init__(self, features: np.ndarray, weights: np.ndarray) -> None:
        self.design = np.ascontiguousarray(np.vstack((np.ones(len(weights)), features)))
        self.means = (self.design[1:] * weights).sum(axis=1) / weights.sum()
        self.design[1:] -= self.means[:, np.newaxis]
        deviations = np.sqrt((self.design[1:] ** 2 * weights).sum(axis=1) / weights.sum())
        # A feature that varies less than float32 can tell is a constant, and gets no weight.
        self.scales = np.where(deviations > 1e-7 * np.abs(self.means) + 1e-30, deviations, np.inf)
        self.design[1:] /= self.scales[:, np.newaxis]

    def from_raw(self, raw: np.ndarray) -> np.ndarray:
        return np.r_[raw[0] + (raw[1:] * self.means).sum(), raw[1:] * np.nan_to_num(self.scales, posinf=0)]

    def to_raw(self, standard: np.ndarray) -> np.ndarray:
        slopes = standard[1:] / self.scales
        return np.r_[standard[0] - (slopes * self.means).sum(), slopes]


def fit_linear(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Least-squares coefficients, and the fitted values."""
    standard = _Standardised(features, weights)
    gram, moment = normal_equations(standard.design, weights, weights * targets)
    coefficients = solve(gram, moment, _REDUNDANT)
    return standard.to_raw(coefficients), combine(standard.design, coefficients)


def fit_logistic(
    features: np.ndarray, truth: np.ndarray, weights: np.ndarray, ridge: float, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients of penalised logistic regression, by damped Newton steps, and the fitted log-odds."""
    standard = _Standardised(features, weights)
    penalty = np.r_[0, np.full(len(features), ridge)] + 1e-9 * weights.sum()

    def assess(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        scores = combine(standard.design, coefficients)
        loss = log_loss(scores, truth, weights) + 0.5 * (penalty * coefficients**2).sum()
        return coefficients, scores, loss

    coefficients, scores, loss = assess(standard.from_raw(start))
    for _ in range(_NEWTON_STEPS):
        chance = probabilities(scores)
        curvature, gradient = weights * chance * (1 - chance), weights * (truth - chance)
        hessian, slope = normal_equations(standard.design, curvature, gradient)
        slope -= penalty * coefficients
        step = solve(hessian + np.diag(penalty), slope, 0.0)
        if (step * slope).sum() <= _CONVERGED * loss:
            break
        while (trial := assess(coefficients + step))[2] > loss:
            step /= 2
        coefficients, scores, loss = trial
    return standard.to_raw(coefficients), scores


class Fit(NamedTuple):
    coefficients: np.ndarray
    scores: np.ndarray
    loss: float


class Objective(NamedTuple):
    """What a team's weights minimise: the log loss if it classifies, and else the squared error."""

    targets: np.ndarray
    weights: np.ndarray
    classify: bool
    ridge: float

    def fit(self, features: np.ndarray, start: np.ndarray) -> Fit:
        if self.classify:
            coefficients, scores = fit_logistic(features, self.targets, self.weights, self.ridge, start)
            return Fit(coefficients, scores, log_loss(scores, self.targets, self.weights))
        coefficients, scores = fit_linear(features, self.targets, self.weights)
        return Fit(coefficients, scores, float((self.weights * (self.targets - scores) ** 2).sum()))

    def quadratic_model(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the weighted targets of the least squares that is like it near `scores`."""
        answers = probabilities(scores) if self.classify else scores
        curvature = self.weights * (answers * (1 - answers) if self.classify else 1)
        return curvature, curvature * scores + self.weights * (self.targets - answers)
