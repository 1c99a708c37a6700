"""Histograms of oriented gradients (Dalal and Triggs 2005), without block normalisation."""

from functools import lru_cache

import cv2
import numpy as np


def orientation_histograms(
    picture: np.ndarray, grid: tuple[int, int], directions: int, floor: float = 0.0
) -> np.ndarray:
    """The mean edge strength of a float32 grey picture, by a grid's row, its column and the edge's direction.

    The directions cover the full circle, so the two sides of a line count apart. Only strength above
    `floor` counts.
    """
    across, down = (cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    # Drawings and masks are mostly flat, so skipping flat pixels saves most of the work.
    edges = np.flatnonzero(across * across + down * down > floor * floor)
    across, down = across.ravel()[edges], down.ravel()[edges]
    strength = np.sqrt(across * across + down * down) - floor
    turn = np.arctan2(down, across) * np.float32(directions / (2 * np.pi))
    below = np.floor(turn)
    upper_share = strength * (turn - below)
    bins = _cells(picture.shape, grid)[edges] * directions + below.astype(np.intp) % directions
    shape = (*grid, directions)
    lower, upper = (
        np.bincount(bins, share, grid[0] * grid[1] * directions).reshape(shape)
        for share in (strength - upper_share, upper_share)
    )
    histograms = lower + upper[..., np.arange(-1, directions - 1)]
    return (histograms * (grid[0] * grid[1] / picture.size)).astype(np.float32)


@lru_cache(maxsize=16)
def _cells(shape: tuple[int, int], grid: tuple[int, int]) -> np.ndarray:
    rows, columns = (np.arange(side) * cells // side for side, cells in zip(shape, grid, strict=True))
    return (rows[:, None] * grid[1] + columns).ravel()
