"""For the benchmark's peer: primitives as a DEAP user writes them, with OpenCV on one picture."""

from collections.abc import Callable
from functools import cache, partial, reduce

import cv2
import numpy as np

from gpvision.vision.pictures.features.programs import Block, Crop

Descriptor = Callable[[np.ndarray, int, int], np.ndarray]


def _blur(plane: np.ndarray, size: float) -> np.ndarray:
    side = 2 * round(2.5 * size) + 1
    return cv2.GaussianBlur(plane, (side, side), size)


def _gradient(plane: np.ndarray, size: float) -> np.ndarray:
    return cv2.magnitude(*_derivatives(_blur(plane, size)))


def _derivatives(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(plane, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(plane, cv2.CV_32F, 0, 1, ksize=1)


def _morphology(operation: int, shape: int, plane: np.ndarray, size: float) -> np.ndarray:
    return cv2.morphologyEx(plane, operation, cv2.getStructuringElement(shape, (2 * round(size) + 1,) * 2))


FILTERS: dict[str, Callable[..., np.ndarray]] = {
    "blur": _blur,
    "high_pass": lambda plane, size: plane - _blur(plane, size),
    "gradient": _gradient,
    "laplacian": lambda plane, size: cv2.Laplacian(_blur(plane, size), cv2.CV_32F, scale=size**2 / 2),
    "spread": lambda plane, size: _blur(np.abs(plane - _blur(plane, size)), size),
    "dilate": partial(_morphology, cv2.MORPH_DILATE, cv2.MORPH_ELLIPSE),
    "erode": partial(_morphology, cv2.MORPH_ERODE, cv2.MORPH_ELLIPSE),
    "top_hat": partial(_morphology, cv2.MORPH_TOPHAT, cv2.MORPH_ELLIPSE),
    "AVG": lambda plane, size: cv2.blur(plane, (2 * round(size) + 1,) * 2),
    "MAX": partial(_morphology, cv2.MORPH_DILATE, cv2.MORPH_RECT),
    "MIN": partial(_morphology, cv2.MORPH_ERODE, cv2.MORPH_RECT),
    "add": cv2.add,
    "sub": cv2.subtract,
    "mul": cv2.multiply,
    "abs": np.abs,
    "relu": lambda plane: np.maximum(plane, 0),
}


@cache
def _cell_numbers(height: int, width: int, rows: int, columns: int) -> np.ndarray:
    return np.arange(height)[:, None] * rows // height * columns + np.arange(width) * columns // width


def _counted(
    bins: np.ndarray, size: int, rows: int, columns: int, votes: np.ndarray | None = None
) -> np.ndarray:
    """A pixel counts in one cell and one bin, which is less work than our sharing among neighbours."""
    places = (_cell_numbers(*bins.shape, rows, columns) * size + bins).ravel()
    counts = np.bincount(places, None if votes is None else votes.ravel(), rows * columns * size)
    return counts.reshape(-1, size) * (rows * columns / bins.size)


def _hog(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    strengths, angles = cv2.cartToPolar(*_derivatives(plane))
    cells = _counted((angles * (4 / np.pi) + 0.5).astype(np.uint8) & 7, 8, rows, columns, strengths)
    return np.sqrt(cells / (cells.mean(axis=1, keepdims=True) + 0.2 * cells.mean() + 1e-4))


def _lbp(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    wide, bar = cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_REPLICATE), plane + 0.001
    neighbours = wide[:-2, 1:-1], wide[1:-1, 2:], wide[2:, 1:-1], wide[1:-1, :-2]
    patterns = reduce(np.add, ((each > bar).view(np.uint8) << k for k, each in enumerate(neighbours)))
    return np.sqrt(_counted(patterns, 16, rows, columns))


def _histogram(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    roots = np.copysign(np.sqrt(np.abs(plane)), plane).clip(-1, 1)
    return np.sqrt(_counted((roots * 11.5 + 12).astype(np.uint8), 24, rows, columns))


def _max_pool(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    for cells in (rows, columns):
        plane = np.maximum.reduceat(plane, np.arange(cells) * len(plane) // cells).T
    return plane


DESCRIPTORS: dict[str, Descriptor] = {
    "hog": _hog,
    "lbp": _lbp,
    "histogram": _histogram,
    "avg_pool": lambda plane, rows, columns: cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA),
    "max_pool": _max_pool,
}


def described(descriptor: Descriptor, plane: np.ndarray, crop: Crop, shrink: int, *grid: int) -> np.ndarray:
    if shrink > 1:
        plane = cv2.resize(plane, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    (top, left, height, width), cells = _layout(crop, grid, plane.shape)
    return descriptor(plane[top : top + height, left : left + width], *cells).ravel()


@cache
def _layout(
    crop: Crop, grid: tuple[int, int], shape: tuple[int, int]
) -> tuple[tuple[int, ...], tuple[int, int]]:
    block = Block("", "", crop, 1, *grid)
    return block.box(shape), block.grid(shape)
