"""What a method may know of the days that it answers for."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

MEMORY = 30
MOST_DAYS_AHEAD = 14


@dataclass(frozen=True)
class Days:
    dates: np.ndarray
    past: np.ndarray
    """The readings of the `MEMORY` days before each date, by date, column and day. The last is the eve."""
    observed: np.ndarray | None = None
    """Each date's own readings with NaN for its rain, for the method that is no forecast."""

    @classmethod
    def of(cls, reports: pd.DataFrame, *, observed: bool = False) -> Self:
        """One for each day of the reports, and one for the day after."""
        readings = np.pad(reports.to_numpy(), ((MEMORY, 1), (0, 0)), constant_values=np.nan)
        dates = np.datetime64(reports.index[0], "D") + np.arange(len(reports) + 1).astype("timedelta64[D]")
        own = np.where(np.arange(reports.shape[1]) > 0, readings[MEMORY:], np.nan)
        return cls(dates, sliding_window_view(readings[:-1], MEMORY, axis=0), own if observed else None)

    def take(self, rows: np.ndarray | slice) -> Self:
        observed = None if self.observed is None else self.observed[rows]
        return replace(self, dates=self.dates[rows], past=self.past[rows], observed=observed)

    def filled(self, normals: np.ndarray) -> np.ndarray:
        """`past` with the latest earlier reading in each gap, or else that column's normal."""
        filled = self.past.copy()
        for day in range(MEMORY):
            np.copyto(
                filled[..., day], filled[..., day - 1] if day else normals, where=np.isnan(filled[..., day])
            )
        return filled
