"""Weighted least squares' sums, without BLAS, whose rounding can depend on its thread count."""

import numpy as np

from gpvision.jit import summing_kernel

_BLOCK = 512


@summing_kernel
def normal_equations(
    design: np.ndarray, weights: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """X·diag(weights)·Xᵀ and X·residuals, for a design X with one row a feature."""
    size, cases = design.shape
    gram, moment = np.zeros((size, size)), np.zeros(size)
    for start in range(0, cases, _BLOCK):
        weight, residual = weights[start : start + _BLOCK], residuals[start : start + _BLOCK]
        for i in range(size):
            first, total = design[i, start : start + _BLOCK], 0.0
            for case in range(len(first)):
                total += first[case] * residual[case]
            moment[i] += total
            for j in range(i + 1):
                second, total = design[j, start : start + _BLOCK], 0.0
                for case in range(len(first)):
                    total += first[case] * weight[case] * second[case]
                gram[i, j] += total
                gram[j, i] = gram[i, j]
    return gram, moment


@summing_kernel
def combine(design: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    scores = np.zeros(design.shape[1])
    for feature in range(len(coefficients)):
        for case in range(len(scores)):
            scores[case] += coefficients[feature] * design[feature, case]
    return scores
