"""Sparse combinations (Lu, Shi and Jia 2013): a few small subspaces that together fit all normal samples.

A combination S is kept as an orthonormal basis, so that ‖(S (SᵀS)⁻¹ Sᵀ − I) x‖² is ‖x‖² − ‖Sᵀx‖².
"""

import warnings

import numpy as np
from scipy.linalg import eigh

from gpvision.jit import summing_kernel

_MOST_SAMPLES = 4000
_MOST_CLUSTERED = 1000
# In each round the basis is refitted to the samples that it fits, or if those are fewer, to this best share.
_LEAST_SHARES = (*np.geomspace(0.5, 0.05, 7), 0.05, 0.05, 0.05)


def learn_combinations(
    samples: np.ndarray, size: int, tolerance: float, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a combination, remove the samples that it reconstructs within `tolerance`, and repeat.

    Returns at most `most` bases of `size` rows each, and how many samples each removed.
    """
    bases, counts = [], []
    while len(samples) >= size and len(bases) < most:
        basis = _fit(samples[rng.permutation(len(samples))[:_MOST_SAMPLES]], size, tolerance, rng)
        fitted = _best(_errors(samples, basis), tolerance, size)
        bases.append(basis)
        counts.append(np.count_nonzero(fitted))
        samples = samples[~fitted]
    return np.array(bases, np.float32).reshape(-1, size, samples.shape[1]), np.array(counts, np.int64)


def _fit(samples: np.ndarray, size: int, tolerance: float, rng: np.random.Generator) -> np.ndarray:
    """Start from k-means, and alternate between selecting samples and the basis that fits them best."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Repeated samples.
        clusters = KMeans(size, init="random", n_init=1, max_iter=10, random_state=rng.integers(2**31))
        basis = principal_axes(clusters.fit(samples[:_MOST_CLUSTERED]).cluster_centers_, size)
    for share in _LEAST_SHARES:
        selected = _best(_errors(samples, basis), tolerance, max(2 * size, int(share * len(samples))))
        basis = principal_axes(samples[selected], size)
    return basis


def principal_axes(samples: np.ndarray, count: int) -> np.ndarray:
    """Orthonormal rows that span the subspace of least squared error."""
    length = samples.shape[1]
    axes = eigh(samples.T @ samples, subset_by_index=(length - count, length - 1))[1]
    return np.ascontiguousarray(axes.T[::-1])


def _errors(samples: np.ndarray, basis: np.ndarray) -> np.ndarray:
    coefficients = samples @ basis.T
    return np.einsum("ij,ij->i", samples, samples) - np.einsum("ij,ij->i", coefficients, coefficients)


def _best(errors: np.ndarray, tolerance: float, least: int) -> np.ndarray:
    """Those within the tolerance, or the `least` best if that is more."""
    rank = min(least, len(errors)) - 1
    return errors <= max(tolerance, np.partition(errors, rank)[rank])


@summing_kernel
def reconstruction_errors(samples: np.ndarray, bases: np.ndarray, tolerance: float) -> np.ndarray:
    """Each sample's least error, but the test stops at the first combination that is within `tolerance`."""
    waiting, rows, count = samples.copy(), np.arange(len(samples)), len(samples)
    squares = np.empty(count, np.float32)
    for row in range(count):
        squares[row] = _squared_length(samples[row])
    errors = squares.copy()
    for combination in range(len(bases)):
        if not count:
            break
        coefficients = waiting[:count] @ bases[combination].T
        for place in range(count - 1, -1, -1):
            row = rows[place]
            errors[row] = min(errors[row], max(squares[row] - _squared_length(coefficients[place]), 0))
            if errors[row] <= tolerance:
                count -= 1
                rows[place] = rows[count]
                for index in range(waiting.shape[1]):
                    waiting[place, index] = waiting[count, index]
    return errors


@summing_kernel
def _squared_length(vector: np.ndarray) -> float:
    total = np.float32(0)
    for index in range(len(vector)):
        total += vector[index] * vector[index]
    return total
