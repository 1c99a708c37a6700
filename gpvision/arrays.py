"""Checking an array that came from a user or a model file, before a kernel indexes it unchecked."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError


def require_array(array: Any, *shape: int | None, kind: type = np.floating) -> None:
    """Raise ValueError unless it has that shape and kind of values. None stands for any length but 0."""
    if not isinstance(array, np.ndarray):
        raise ValueError(f"it has {type(array).__name__} in place of an array")
    fits = (
        found > 0 if wanted is None else found == wanted
        for found, wanted in zip(array.shape, shape, strict=True)
    )
    if array.ndim != len(shape) or not all(fits) or not np.issubdtype(array.dtype, kind):
        raise ValueError(f"an array of {array.dtype} and shape {array.shape} does not fit the rest")


def require_indices(array: Any, length: int, below: int) -> None:
    require_array(array, length, kind=np.signedinteger)
    if np.any((array < 0) | (array >= below)):
        raise ValueError(f"an index lies outside 0 to {below - 1}")


def sample_weights(weights: ArrayLike | None, count: int) -> np.ndarray:
    """scikit-learn's `sample_weight` as float64, one for each of `count` samples."""
    array = np.asarray(1.0 if weights is None else weights, np.float64)
    if array.shape not in ((), (count,)):
        raise InputError(f"sample_weight has shape {array.shape}, but there are {count} samples")
    if not np.isfinite(array).all() or (array < 0).any():
        raise InputError("sample weights must be finite and not negative")
    if not array.any():
        raise InputError("every sample weight is zero")
    return np.broadcast_to(array, count).copy()


def drawn_by(importance: np.ndarray, count: int, phase: float) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` indices, in order, each drawn with odds in proportion to its importance; and those odds.

    This is systematic sampling, which needs one random `phase` from 0 to 1 and never gives an empty sample.
    """
    odds = np.minimum(count * importance / importance.sum(dtype=np.float64), 1, dtype=np.float64)
    rows = np.flatnonzero(np.diff(np.floor(np.cumsum(odds) + phase), prepend=0))
    return rows, odds[rows]
