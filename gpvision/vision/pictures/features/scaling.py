"""Bring every descriptor's features to a like size, so that none drowns the others."""

from typing import NamedTuple, Self

import numpy as np

# A feature that hardly varies is scaled up only so far, as a share of its descriptor's mean variance.
_VARIANCE_FLOOR = 0.3
# Vectors whose squared length is well above this are brought to one length, which tames odd pictures.
SOFTNESS = 0.3
# With less variance than this, features differ only by rounding.
_LEAST_VARIANCE = 1e-10


class Scaling(NamedTuple):
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> Self:
        """From one row a picture. The scale is 0 if they are all alike."""
        mean, variance = features.mean(axis=0), features.var(axis=0)
        if not _LEAST_VARIANCE < variance.mean() < np.inf:
            return cls(mean, np.zeros_like(mean))
        inverse = 1 / (variance + _VARIANCE_FLOOR * variance.mean())
        return cls(mean, np.sqrt(inverse / (variance * inverse).sum()))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Rows of about length 1."""
        values = features - self.mean
        values *= self.scale
        values *= np.sqrt((1 + SOFTNESS) / (np.einsum("ij,ij->i", values, values) + SOFTNESS))[:, None]
        return values
