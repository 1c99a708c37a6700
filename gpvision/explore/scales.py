"""Ranges and histograms that outliers do not flatten, and numbers as the page holds them."""

import math
from typing import Any

import numpy as np

BINS = 24
# A bin's height is one letter, from "A" for none to "Z" for its class's tallest.
HEIGHTS = 25
# How far a range may reach beyond the middle 80% of the values, in multiples of their spread.
_FENCE = 3
_MOST_SORTED = 20_000


def brief(value: Any, digits: int = 4) -> float | None:
    """So many digits, and None for what JSON cannot hold."""
    return float(f"{value:.{digits}g}") if value is not None and math.isfinite(value) else None


def trimmed_range(ordered: np.ndarray, share: float) -> tuple[float, float]:
    """Of rising values, without that share at either end."""
    trim = int(share * len(ordered))
    return (float(ordered[trim]), float(ordered[-1 - trim])) if len(ordered) else (0.0, 0.0)


def usual_range(values: np.ndarray) -> tuple[float, float]:
    """Without the outer 2% on each side, nor a long tail such as a quotient's.

    Where nearly all values are equal, it reaches from those to the usual range of the others.
    """
    sample = values.ravel()[:: 1 + values.size // _MOST_SORTED | 1]
    ordered = np.sort(sample[np.isfinite(sample)])
    (low, high), (first, last) = trimmed_range(ordered, 0.02), trimmed_range(ordered, 0.1)
    if first < last:
        return max(low, first - _FENCE * (last - first)), min(high, last + _FENCE * (last - first))
    if not len(others := ordered[ordered != first]):
        return first, last
    low, high = usual_range(others) if len(others) > 20 else np.quantile(others, (0.25, 0.5), method="lower")
    return min(first, float(low)), max(last, float(high))


def shares(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """From 0 at `low` to 1 at `high`. NaN counts as low, as it does in a team."""
    with np.errstate(all="ignore"):
        return np.fmin(np.fmax((values.astype(np.float64) - low) / ((high - low) or 1), 0), 1)


def grey_levels(values: np.ndarray) -> np.ndarray:
    return np.rint(255 * shares(values, *usual_range(values))).astype(np.uint8)


def distribution(values: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """A histogram for each group, where `groups` has each value's."""
    low, high = usual_range(values)
    bins = np.minimum(shares(values, low, high) * BINS, BINS - 1).astype(np.intp)
    counts = np.bincount(groups * BINS + bins, minlength=(groups.max() + 1) * BINS).reshape(-1, BINS)
    heights = np.ceil(HEIGHTS * counts / np.maximum(counts.max(axis=1, keepdims=True), 1))
    letters = (heights + ord("A")).astype(np.uint8)
    return {"range": [brief(low), brief(high)], "bins": letters.tobytes().decode()}
