"""The paper's preprocessing, and its network's hidden sums on every window of a tile."""

import numpy as np

from gpvision.jit import kernel

SIDE = 20

_FROM_CENTRE = np.abs(np.arange(SIDE) - (SIDE - 1) / 2)
# 0 on a triangle of ten pixels in each corner.
MASK = (_FROM_CENTRE + _FROM_CENTRE[:, np.newaxis] <= 15).astype(np.float32)
_SCALE = MASK / SIDE**2


def preprocessed(windows: np.ndarray) -> np.ndarray:
    """Windows of 0 to 255, with their histograms equalised onto −1…1 and their corners masked."""
    levels = np.rint(windows).astype(np.uint8)
    tones = _tones(np.hstack(list(levels)), SIDE)
    return np.take_along_axis(tones, levels.reshape(len(levels), -1), 1).reshape(levels.shape) * _SCALE


def links_of(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hidden layer's links from unmasked pixels, in the pixels' order: pixel, unit and scaled weight."""
    weights = matrix * _SCALE.reshape(-1, 1)
    pixels, units = np.nonzero(weights)
    return pixels.copy(), units.copy(), weights[pixels, units]


@kernel
def hidden_sums(
    tile: np.ndarray, stride: int, links: tuple[np.ndarray, np.ndarray, np.ndarray], biases: np.ndarray
) -> np.ndarray:
    """By row, unit and column, the weighted sum of the preprocessed window.

    Each link serves a whole row of windows at once, which vectorises however small the fields are.
    """
    pixels, units, weights = links
    rows, columns = (tile.shape[0] - SIDE) // stride + 1, (tile.shape[1] - SIDE) // stride + 1
    sums, inputs = np.empty((rows, len(biases), columns), np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        band = tile[row * stride : row * stride + SIDE]
        tones = _tones(band, stride)
        for unit in range(len(biases)):
            sums[row, unit] = biases[unit]
        for link in range(len(pixels)):
            if link == 0 or pixels[link] != pixels[link - 1]:
                y, x = np.uint64(pixels[link] // SIDE), pixels[link] % SIDE
                for column in range(columns):
                    inputs[column] = tones[column, band[y, np.uint64(x + column * stride)]]
            totals, weight = sums[row, units[link]], weights[link]
            for column in range(columns):
                totals[column] += weight * inputs[column]
    return sums


@kernel
def _tones(band: np.ndarray, stride: int) -> np.ndarray:
    """For each window along the band and each grey level, the pixels that are darker less those lighter.

    The histogram slides with the window.
    """
    tones, counts = np.empty(((band.shape[1] - SIDE) // stride + 1, 256), np.int16), np.zeros(256, np.int64)
    for window in range(len(tones)):
        end = window * stride + SIDE
        for x in range(end - stride if window else 0, end):
            for y in range(SIDE):
                counts[band[y, np.uint64(x)]] += 1
                if window:
                    counts[band[y, np.uint64(x - SIDE)]] -= 1
        balance = -SIDE * SIDE
        for level in range(256):
            count = counts[level]
            tones[window, level] = balance + count
            balance += 2 * count
    return tones
