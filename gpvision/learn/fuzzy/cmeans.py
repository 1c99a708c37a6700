"""Fuzzy c-means (Bezdek 1981)."""

import numpy as np

_MOST_ROUNDS = 1000
_TOLERANCE = 1e-7


def c_means(points: np.ndarray, clusters: int, fuzziness: float = 2.0) -> tuple[np.ndarray, np.ndarray]:
    """The centres, and each point's membership of each, that minimise Σ u^fuzziness · distance².

    The centres start at evenly spaced ranks of the distinct points, so that none coincide and nothing is
    random. There are fewer than `clusters` if there are fewer distinct points.
    """
    distinct = np.unique(points, axis=0).astype(np.float64)
    clusters = min(clusters, len(distinct))
    centres = distinct[((np.arange(clusters) + 0.5) * len(distinct) / clusters).astype(int)]
    for _ in range(_MOST_ROUNDS):
        pull = _memberships(points, centres, fuzziness)[..., None] ** fuzziness
        before, centres = centres, (pull * points[:, None]).sum(axis=0) / pull.sum(axis=0)
        if np.abs(centres - before).max() <= _TOLERANCE * np.ptp(distinct, axis=0).max():
            break
    return centres, _memberships(points, centres, fuzziness)


def _memberships(points: np.ndarray, centres: np.ndarray, fuzziness: float) -> np.ndarray:
    squares = np.maximum(((points[:, None] - centres) ** 2).sum(axis=2), np.finfo(np.float64).tiny)
    closeness = (squares.min(axis=1, keepdims=True) / squares) ** (1 / (fuzziness - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)
