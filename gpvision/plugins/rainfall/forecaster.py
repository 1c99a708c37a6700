"""What all rainfall methods share, and the two baselines that learn next to nothing."""

from abc import abstractmethod
from dataclasses import fields
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.data.tables import TableFormat
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.rainfall.days import MOST_DAYS_AHEAD, Days
from gpvision.plugins.rainfall.station import Layout

LEAST_DAYS = 60


class Forecaster(Method, Layout):
    """Gives the chance of a wet day. In a run, the fields of `Layout` are the dataset's."""

    learnt: ClassVar[tuple[str, ...]] = ("columns", "normals", "spreads", "wet_share")
    adjustable: ClassVar = ("days", "date", "trace", *(field.name for field in fields(TableFormat)))
    # Whether it reads the predicted day's own weather, and so is no forecast.
    sees_the_day: ClassVar[bool] = False

    days: Annotated[int, Field(ge=1, le=MOST_DAYS_AHEAD)] = 7
    """How many days `apply` forecasts."""

    def fit(self, reports: pd.DataFrame) -> Self:
        wet = self.wet_days(reports)
        if np.isfinite(wet).sum() < LEAST_DAYS or np.nanmin(wet) == np.nanmax(wet):
            raise InputError(
                f"there are {np.sum(wet == 1)} wet and {np.sum(wet == 0)} dry days to learn from; "
                f"give at least {LEAST_DAYS} days, with both kinds"
            )
        self.columns_ = list(reports.columns)
        self.normals_, self.spreads_ = np.array([reports.mean().fillna(0), reports.std().fillna(0)])
        self.spreads_[self.spreads_ == 0] = 1
        self.wet_share_ = float(np.nanmean(wet))
        self.learn(reports, wet)
        return self

    def learn(self, reports: pd.DataFrame, wet: np.ndarray) -> None:
        """Fit what goes beyond each column's mean and spread."""

    @abstractmethod
    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        """The chance of rain on the day that is `ahead` days after the eve of each date."""

    @property
    def threshold(self) -> float:
        """A day is called wet if its chance is above this."""
        return 0.5

    def weather(self, days: Days, ahead: int = 1) -> pd.DataFrame:
        """The other readings that the method expects for that day, if any."""
        return pd.DataFrame(index=range(len(days.dates)))

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a report can show of the fitted method."""
        return {}

    def wet_days(self, reports: pd.DataFrame) -> np.ndarray:
        """1, 0, or NaN where there is no reading."""
        return np.heaviside(reports.iloc[:, 0].to_numpy() - self.wet, 1)

    def standardised(self, days: Days) -> np.ndarray:
        """Their past without gaps, in standard deviations from the normals."""
        return (days.filled(self.normals_) - self.normals_[:, None]) / self.spreads_[:, None]

    def verify(self) -> None:
        for each in (self.normals_, self.spreads_):
            require_array(each, len(self.columns_))
        usual_day = pd.DataFrame([self.normals_], pd.to_datetime(["2000-01-01"]))
        self.predict(Days.of(usual_day, observed=True), 1 if self.sees_the_day else MOST_DAYS_AHEAD)


class Majority(Forecaster):
    """Every day is as most training days were."""

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        return np.full(len(days.dates), self.wet_share_)


class Persistence(Forecaster):
    """Every day is as the last one with a reading was."""

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        rain = days.filled(np.full_like(self.normals_, np.nan))[:, 0, -1]
        return np.where(np.isnan(rain), self.wet_share_, rain >= self.wet)
