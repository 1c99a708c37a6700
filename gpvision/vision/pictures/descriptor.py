"""A fixed description of a picture, in blocks that each see one aspect of it."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.fft import rfft

from gpvision.data.pictures import resized
from gpvision.learn.gradients import orientation_histograms

_LEVELS = 4
_DIRECTIONS = 12
_GRIDS = (8, 4, 1)
_STRIPS = 4
_PROFILE_STEPS = 64
_FREQUENCIES = 64
_TONES = 16
_LEAST_CONTRAST = 0.02
# In standard deviations of the picture. Fainter edges are taken for noise.
_FAINTEST_EDGE = 0.15


def describe(planes: list[np.ndarray]) -> list[np.ndarray]:
    """Flat blocks, from the planes that a `Canvas` gives."""
    grey = planes[0]
    blocks = [_averaged(grey, 16, 16), *(_averaged(tint, 4, 4) for tint in planes[1:])]
    blocks += [_tones(grey, 0, 1), *(_tones(tint, -0.25, 0.25) for tint in planes[1:])]
    # The other blocks ignore exposure and contrast.
    grey = (grey - grey.mean()) / (grey.std() + _LEAST_CONTRAST)
    blocks += _edges(grey)
    for lines in (grey, cv2.transpose(grey)):
        blocks += [_averaged(lines, _PROFILE_STEPS, _STRIPS), _rhythms(lines)]
    return [block.ravel() for block in blocks]


def _edges(grey: np.ndarray) -> Iterator[np.ndarray]:
    """Which way edges run, at each scale, in fine cells, in coarse cells and over the whole picture."""
    for _ in range(_LEVELS):
        histograms = orientation_histograms(grey, (_GRIDS[0], _GRIDS[0]), _DIRECTIONS, _FAINTEST_EDGE)
        for cells in _GRIDS:
            side = _GRIDS[0] // cells
            yield np.sqrt(histograms.reshape(cells, side, cells, side, -1).mean(axis=(1, 3)))
        if min(grey.shape) < 2 * _GRIDS[0]:
            break
        grey = cv2.pyrDown(grey)


def _rhythms(grey: np.ndarray) -> np.ndarray:
    """How strongly each horizontal strip repeats at each frequency, wherever the repeats begin."""
    amplitudes = np.abs(rfft(_averaged(grey, _PROFILE_STEPS, 4 * _FREQUENCIES)))[:, 1 : _FREQUENCIES + 1]
    return np.sqrt(_averaged(amplitudes, _STRIPS, _FREQUENCIES))


def _tones(plane: np.ndarray, low: float, high: float) -> np.ndarray:
    counts = cv2.calcHist([plane.clip(low, high - 1e-3)], [0], None, [_TONES], [low, high])
    return np.sqrt(counts / plane.size)


def _averaged(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return resized(plane, (min(rows, plane.shape[0]), min(columns, plane.shape[1])))
