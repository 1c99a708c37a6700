"""Deep pictures, of more than 8 bits or of floats, and how they become the 8 bits that every method reads."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import cv2
import numpy as np

Levels = tuple[float, float]
"""The deep values that become black and white."""

FULL_RANGE: Levels = (0.0, 65535.0)

_SAMPLE_SIZE = 16
_SAMPLE_PIXELS = 2**16
# Values that span this share of a usual range are an ordinary picture, and keep that range.
_ORDINARY_SHARE = 1 / 4
_USUAL_WHITES = (1.0, 255.0, 1023.0, 4095.0, 16383.0, 65535.0)
_HEADROOM = 1 / 4

T = TypeVar("T")


def is_deep(pixels: np.ndarray) -> bool:
    return isinstance(pixels, np.ndarray) and pixels.dtype.kind in "uif" and pixels.dtype != np.uint8


def to_eight_bit(pixels: np.ndarray, levels: Levels | None = None) -> np.ndarray:
    """A deep array as uint8, scaled by `levels` or else by its own. Any other array is returned as it is."""
    if not is_deep(pixels):
        return pixels
    black, white = levels or choose_levels([pixels]) or FULL_RANGE
    if pixels.dtype == np.uint16 and (black, white) == FULL_RANGE:
        return (pixels >> 8).astype(np.uint8)
    scaled = np.subtract(pixels, black, dtype=np.result_type(pixels, np.float32))
    scaled *= 255 / (white - black)
    return np.rint(np.fmin(np.fmax(scaled, 0), 255)).astype(np.uint8)  # fmax makes NaN black.


def choose_levels(pictures: Iterable[np.ndarray], step: float = 1.0) -> Levels | None:
    """One scaling for the deep ones among `pictures`, or None if there are none.

    A narrow range is stretched, with room on both sides for values that the pictures do not show. Integers,
    which differ by `step` or more, are never stretched beyond one grey level a step.
    """
    deep = [(_values(each), each.dtype.kind != "f") for each in pictures if is_deep(each) and each.size]
    if not deep:
        return None
    integers = deep[0][1]
    ranges = [_range(values) for values, _ in deep]
    ranges = [(low, high) for low, high in ranges if low < high] or ranges  # Without blank frames.
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    white = next((white for white in _USUAL_WHITES[integers:] if high <= white), None)
    if white and low >= 0 and (high - low >= _ORDINARY_SHARE * white or (integers and white == 255)):
        return 0.0, white
    if low == high and white and low >= 0:
        return FULL_RANGE if integers else (0.0, white)
    width = max((high - low) * (1 + 2 * _HEADROOM), 255 * step if integers else 0) or 1.0
    black = (low + high - width) / 2
    black = float(np.floor(black)) if integers else black
    return black, black + width


def moved_to_fit(levels: Levels, pixels: np.ndarray) -> Levels:
    """`levels`, unless most of `pixels` lie outside them: then as wide or wider, around those pixels."""
    low, middle, high = np.percentile(_values(pixels), (10, 50, 90)).tolist()
    if low == high or (levels[0] <= low and high <= levels[1]):
        return levels
    half = max(levels[1] - levels[0], (high - low) * (1 + 2 * _HEADROOM)) / 2
    return middle - half, middle + half


def spread(items: Sequence[T], count: int = _SAMPLE_SIZE) -> list[T]:
    """At most `count` of `items`, evenly from the first to the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(count, len(items)))]


def _values(pixels: np.ndarray) -> np.ndarray:
    """A picture's values without dead pixels, NaN, or the zeros that pad it."""
    stride = max(1, round((pixels.size / _SAMPLE_PIXELS) ** 0.5))
    values: np.ndarray = pixels.astype(np.float32)
    if values.ndim > 1 and min(values.shape[:2]) > 8 and values.shape[2:] in {(), (1,), (3,)}:
        values = cv2.medianBlur(values, 3)[::stride, ::stride]
    values = values[np.isfinite(values)]
    lit = values[values != 0]
    return lit if lit.size and np.ptp(lit) else values if values.size else np.zeros(1)


def _range(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest value, but for a few far ones, which may not flatten all the rest."""
    least, low, high, greatest = np.percentile(values, (0, 0.5, 99.5, 100)).tolist()
    reach = 3 * (high - low) or np.inf
    return max(least, low - reach), min(greatest, high + reach)
