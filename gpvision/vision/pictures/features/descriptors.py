"""The primitives that turn a plane into features. Each pools something over a grid of cells."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.fft import rfft

from gpvision.errors import InputError
from gpvision.gp.language.registry import Registry
from gpvision.vision.filters import FILTERS
from gpvision.vision.pictures.features import kernels

Descriptor = Callable[[np.ndarray, int, int], np.ndarray]
Function = TypeVar("Function", bound=Descriptor)

# Gradients that are fainter than this are mostly rounding.
FAINTEST = 1e-4
# A cell's gradients are divided by their own mean, and this share of the whole region's.
REGION_SHARE = 0.2
# Of a spectrum, for each cell of the grid along the line.
BANDS = 4

DESCRIPTORS: Registry[Descriptor] = Registry("descriptor")


def register_descriptor(function: Function, name: str | None = None) -> Function:
    """Make a primitive that turns a plane into features available to evolution. It serves as a decorator too.

    Parameters
    ----------
    function : callable
        Takes a float32 array of shape (count, height, width), and a grid's rows and columns, which are at most
        the height and the width. It returns an array that has the same features for each of the `count` planes.
    name : str, optional
        By default the function's.
    """
    name = name or function.__name__
    if not name.isidentifier() or name in ("crop", "concat") or name in FILTERS:
        raise InputError(f"descriptor {name!r}: it needs a plain name that no other primitive has")
    trial = np.random.default_rng(0).random((3, 8, 8), np.float32)
    together, alone = np.asarray(function(trial, 2, 2)), np.asarray(function(trial[:1], 2, 2))
    if together.shape != (3, *alone.shape[1:]) or not np.allclose(together[:1], alone, 1e-4, 1e-6):
        raise InputError(
            f"descriptor {name!r} must give a row for each plane, which depends on that plane alone"
        )
    DESCRIPTORS.add(name, function)
    return function


def edges(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """How strong the gradients are in each of eight directions, beside those of the whole region."""
    cells = kernels.histograms(planes, kernels.DIRECTION, rows, columns)
    return np.sqrt(cells / (cells.mean(axis=(1, 2, 3), keepdims=True) + FAINTEST))


def hog(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """As `edges`, but beside each cell's own, so that uneven light cancels (Dalal and Triggs 2005)."""
    cells = kernels.histograms(planes, kernels.DIRECTION, rows, columns)
    own = cells.mean(axis=3, keepdims=True)
    return np.sqrt(cells / (own + REGION_SHARE * own.mean(axis=(1, 2), keepdims=True) + FAINTEST))


def lbp(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Local binary patterns: how often each subset of a pixel's four neighbours is brighter than it."""
    return np.sqrt(kernels.histograms(planes, kernels.PATTERN, rows, columns))


def uniform_lbp(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The ten patterns of eight neighbours that turning leaves alike (Ojala, Pietikäinen and Mäenpää 2002)."""
    return np.sqrt(kernels.histograms(planes, kernels.UNIFORM_PATTERN, rows, columns))


def histogram(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """How often each value occurs."""
    return np.sqrt(kernels.histograms(planes, kernels.TONE, rows, columns))


def avg_pool(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return kernels.pooled(planes, kernels.MEAN, rows, columns)


def max_pool(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return kernels.pooled(planes, kernels.HIGHEST, rows, columns)


def min_pool(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return kernels.pooled(planes, kernels.LOWEST, rows, columns)


def row_spectra(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """How strongly the rows repeat in each band of frequencies, wherever the repeats begin."""
    # Without its first value, a flat row has a spectrum of exactly 0, and not one of rounding errors.
    amplitudes = np.abs(rfft(planes - planes[..., :1], norm="forward"))
    amplitudes[..., 0] = 0
    return np.sqrt(avg_pool(amplitudes, rows, min(BANDS * columns, amplitudes.shape[2])))


def column_spectra(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return row_spectra(np.ascontiguousarray(planes.transpose(0, 2, 1)), columns, rows)


# The exports know these.
BUILT_IN = {
    each.__name__: each
    for each in (
        *(edges, hog, lbp, uniform_lbp, histogram),
        *(avg_pool, max_pool, min_pool, row_spectra, column_spectra),
    )
}
# What the explorer calls each one's features.
WORDING = {
    "edges": "edge strengths by direction",
    "hog": "edge directions",
    "lbp": "small patterns",
    "uniform_lbp": "small patterns, however turned",
    "histogram": "counts of each value",
    "avg_pool": "means",
    "max_pool": "highest values",
    "min_pool": "lowest values",
    "row_spectra": "frequencies along the rows",
    "column_spectra": "frequencies along the columns",
}
for _name, _function in BUILT_IN.items():
    DESCRIPTORS.add(_name, _function)
DESCRIPTORS.seal()
