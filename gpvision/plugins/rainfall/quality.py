"""Readings that no weather gives: undeclared codes for no value, and slips of the keyboard."""

import logging
import re

import numpy as np
import pandas as pd

from gpvision.data.tables import folded

log = logging.getLogger(__name__)

# In standard deviations from the normal. A gale at a calm station is about 10.
FARTHEST, FARTHEST_CODE = 20, 8
FEWEST_VALUES = 5
_CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 32767, 32768)
# Ranges that hold in any unit, by a word of the column's name. Hygrometers overshoot a little.
_RANGES = {
    re.compile(r"\b(rh|hum|humidity|kelemba[bp]an)\b"): (0, 110),
    re.compile(r"\b(ddd|direction)\b"): (0, 360),
    re.compile(r"\b(ff|speed|gust|ss|sunshine|pressure)\b"): (0, np.inf),
}
_SIGNED = re.compile(r"\b(anomaly|change|delta|diff|difference|tendency|u|v|z)\b")

Climate = dict[str, tuple[float, float]]
"""Each column's normal and standard deviation."""


def without_impossible(reports: pd.DataFrame, climate: Climate) -> pd.DataFrame:
    """With gaps in their place. The index is (day, place), and rain, the first column, is left as it is."""
    reports = reports.copy()
    for name in reports.columns[1:]:
        values = reports[name].to_numpy()
        impossible = _impossible(name, values, *(climate.get(name) or _robust_climate(values)))
        if len(rows := np.flatnonzero(impossible)):
            log.warning(
                f"{reports.index[rows[0]][1]}: {name} cannot be {values[rows[0]]:g}, so it counts as no reading"
                + f", as do {len(rows) - 1:,} more of that column" * (len(rows) > 1)
            )
            reports[name] = np.where(impossible, np.nan, values)
    return reports


def _impossible(name: str, values: np.ndarray, normal: float, spread: float) -> np.ndarray:
    words = folded(re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", name))
    ranges = [] if _SIGNED.search(words) else [span for word, span in _RANGES.items() if word.search(words)]
    low, high = ranges[0] if ranges else (-np.inf, np.inf)
    # A humidity of 99 and a pressure of 999 are readings as well.
    farthest = np.where(np.isin(values, _CODES) & (high == np.inf), FARTHEST_CODE, FARTHEST)
    is_outside = (values < low) | (values > high)
    return is_outside | np.isin(-values, _CODES) | (abs(values - normal) > farthest * spread)


def _robust_climate(values: np.ndarray) -> tuple[float, float]:
    """From the quartiles of the distinct values, among which even the commonest code counts only once."""
    distinct = np.unique(values[np.isfinite(values) & ~np.isin(abs(values), _CODES)])
    if len(distinct) < FEWEST_VALUES:
        return (np.median(distinct), max(np.ptp(distinct), 1)) if len(distinct) else (0, np.inf)
    lower, middle, upper = np.quantile(distinct, (0.25, 0.5, 0.75))
    return middle, (upper - lower) / 1.349
