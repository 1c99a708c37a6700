"""Weighted least squares without BLAS, whose rounding depends on the processor and on the number of threads."""

import math

import numpy as np

from gpvision.jit import kernel
from gpvision.simd import lane_sums

_BLOCK = 512
_dot = lane_sums(np.multiply)


@kernel
def normal_equations(
    design: np.ndarray, weights: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """X·diag(weights)·Xᵀ and X·residuals, for a design X with one row a feature."""
    size, cases = design.shape
    gram, moment, weighted = np.zeros((size, size)), np.zeros(size), np.empty(_BLOCK)
    for start in range(0, cases, _BLOCK):
        weight, residual = weights[start : start + _BLOCK], residuals[start : start + _BLOCK]
        for i in range(size):
            first = design[i][start : start + _BLOCK]
            moment[i] += _dot(first, residual)[0]
            for case in range(len(first)):
                weighted[case] = first[case] * weight[case]
            for j in range(i + 1):
                gram[i, j] += _dot(design[j][start : start + _BLOCK], weighted)[0]
                gram[j, i] = gram[i, j]
    return gram, moment


@kernel
def solve(gram: np.ndarray, moment: np.ndarray, tolerance: float) -> np.ndarray:
    """By Cholesky's method. A feature gets 0 if the earlier ones explain all but `tolerance` of it."""
    size = len(moment)
    lower, solution = np.zeros((size, size)), np.zeros(size)
    for i in range(size):
        for j in range(i):
            if lower[j, j]:
                lower[i, j] = (gram[i, j] - _dot(lower[i][:j], lower[j])[0]) / lower[j, j]
        pivot = gram[i, i] - _dot(lower[i][:i], lower[i])[0]
        if pivot > tolerance * gram[i, i]:
            lower[i, i] = math.sqrt(pivot)
            solution[i] = (moment[i] - _dot(lower[i][:i], solution)[0]) / lower[i, i]
    for i in range(size - 1, -1, -1):
        if lower[i, i]:
            solution[i] /= lower[i, i]
            for j in range(i):
                solution[j] -= lower[i, j] * solution[i]
    return solution


@kernel
def combine(design: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    scores = np.zeros(design.shape[1])
    for feature in range(len(coefficients)):
        for case in range(len(scores)):
            scores[case] += coefficients[feature] * design[feature, case]
    return scores


@kernel
def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """NumPy's own `exp` and `tanh` round differently for each vector width."""
    result = np.empty(len(log_odds))
    for case in range(len(log_odds)):
        result[case] = 1 / (1 + math.exp(-log_odds[case]))
    return result
