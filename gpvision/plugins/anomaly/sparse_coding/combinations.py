"""Sparse combinations (Lu, Shi and Jia 2013): a few small subspaces that together fit all normal samples.

A combination S is kept as an orthonormal basis, so that ‖(S (SᵀS)⁻¹ Sᵀ − I) x‖² is ‖x‖² − ‖Sᵀx‖².
"""

import warnings

import numpy as np
from scipy.linalg import eigh

from gpvision.jit import kernel
from gpvision.simd import lane_sums
from gpvision.threads import repeatable_sums

_MOST_SAMPLES = 4000
_MOST_CLUSTERED = 1000
_STARTS = 3
_ROUNDS = 8
# Where a basis fits fewer samples than this share, it is refitted to the share that it fits best.
_LEAST_SHARE = 0.02

sum_of_squares = lane_sums(lambda values: (values * values,))


def learn_combinations(
    samples: np.ndarray, size: int, tolerance: float, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a combination, remove the samples that it reconstructs within `tolerance`, and repeat.

    Returns at most `most` bases of `size` rows each, and how many samples each removed.
    """
    bases: list[np.ndarray] = []
    counts = []
    while len(samples) >= size and len(bases) < most:
        basis = _fit(samples[rng.permutation(len(samples))[:_MOST_SAMPLES]], size, tolerance, rng)
        fitted = _best(_errors(samples, basis), tolerance, size)
        bases.append(basis)
        counts.append(np.count_nonzero(fitted))
        samples = samples[~fitted]
    return np.array(bases, np.float32).reshape(-1, size, samples.shape[1]), np.array(counts, np.int64)


def _fit(samples: np.ndarray, size: int, tolerance: float, rng: np.random.Generator) -> np.ndarray:
    """The basis that fits most samples, of those that start from the largest k-means clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    # The import may have loaded OpenMP. The warning is of repeated samples.
    with repeatable_sums(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(size, init="random", n_init=1, max_iter=10, random_state=rng.integers(2**31))
        labels = clusters.fit_predict(samples[:_MOST_CLUSTERED])
    # A basis of all the centres would straddle several subspaces, and stay there.
    largest = np.argsort(-np.bincount(labels), kind="stable")[:_STARTS]
    starts = (principal_axes(samples[:_MOST_CLUSTERED][labels == label], 1) for label in largest)
    bases = (_refined(start, samples, size, tolerance) for start in starts)
    return max(bases, key=lambda basis: np.count_nonzero(_errors(samples, basis) <= tolerance))


def _refined(basis: np.ndarray, samples: np.ndarray, size: int, tolerance: float) -> np.ndarray:
    """Alternate between selecting the samples that the basis fits, and fitting it to them."""
    least = max(2 * size, int(_LEAST_SHARE * len(samples)))
    selected = np.zeros(len(samples), bool)
    for _ in range(_ROUNDS):
        earlier, selected = selected, _best(_errors(samples, basis), tolerance, least)
        if np.array_equal(selected, earlier):
            break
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


@kernel
def reconstruction_errors(samples: np.ndarray, bases: np.ndarray, tolerance: float) -> np.ndarray:
    """Each sample's least error, but the test stops at the first combination that is within `tolerance`."""
    waiting, rows, count = samples.copy(), np.arange(len(samples)), len(samples)
    squares = np.empty(count, np.float32)
    for row in range(count):
        squares[row] = sum_of_squares(samples[row])[0]
    errors = squares.copy()
    for combination in range(len(bases)):
        if not count:
            break
        coefficients = waiting[:count] @ bases[combination].T
        for place in range(count - 1, -1, -1):
            row = rows[place]
            errors[row] = min(errors[row], max(squares[row] - sum_of_squares(coefficients[place])[0], 0))
            if errors[row] <= tolerance:
                count -= 1
                rows[place] = rows[count]
                for index in range(waiting.shape[1]):
                    waiting[place, index] = waiting[count, index]
    return errors
