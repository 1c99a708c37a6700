"""A mean over seeds and its interval: the one meaning of ± in every report and table."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

LEVEL = 0.05
# Scores that differ by less differ by rounding alone.
DIGITS = 12
PLUS_MINUS = "the mean ± half its 95% interval"


class Estimate(NamedTuple):
    """A mean, and half the width of its 95% interval by Student's t, which one seed does not have."""

    mean: float
    margin: float
    runs: int

    @classmethod
    def of(cls, scores: pd.Series) -> "Estimate":
        if len(scores) < 2 or not np.isfinite(scores).all():
            return cls(scores.mean(), math.nan, len(scores))
        from scipy.special import stdtrit  # Slow to import, though much quicker than scipy.stats.

        margin = stdtrit(len(scores) - 1, 1 - LEVEL / 2) * scores.sem()
        return cls(scores.mean(), round(margin, DIGITS), len(scores))

    def formatted(self, form: str) -> str:
        return f"{self.mean:{form}}" + ("" if math.isnan(self.margin) else f" ± {self.margin:{form}}")

    def brief(self) -> str:
        """With fewer decimals the greater it is."""
        size = abs(self.mean)
        return self.formatted(f",.{4 if size <= 1 else 2 if size < 100 else 0}f")

    def interval(self, bounds: tuple[float, float]) -> tuple[float, float]:
        """Its two ends, within the bounds of the measure."""
        low, high = np.clip((self.mean - self.margin, self.mean + self.margin), *bounds)
        return float(low), float(high)

    def text(self, digits: int) -> str:
        """With the number of seeds in brackets."""
        return f"{self.formatted(f'.{digits}f')} ({self.runs})"
