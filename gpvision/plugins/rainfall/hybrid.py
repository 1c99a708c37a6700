"""The paper's method: screening by correlation, a network that forecasts the weather, and fuzzy rules."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from gpvision.errors import InputError
from gpvision.learn.fuzzy import Mamdani
from gpvision.learn.network import Layer, Network, TrainingSettings, train
from gpvision.plugins.rainfall.days import MEMORY, Days
from gpvision.plugins.rainfall.forecaster import LEAST_DAYS, Forecaster
from gpvision.plugins.rainfall.rules import learn_rules, rule_table
from gpvision.settings import Count, NonNegative


class FuzzyRules(Forecaster):
    """Fuzzy rules on the predicted day's observed weather. This is no forecast."""

    learnt = ("correlations",)
    sees_the_day: ClassVar = True

    keep: Annotated[int, Field(ge=1, le=5)] = 3
    """How many variables to keep, of those that correlate most with the next day being wet."""
    sets: Annotated[int, Field(ge=2, le=5)] = 3
    """Fuzzy sets for each variable."""

    def learn(self, reports: pd.DataFrame, wet: np.ndarray) -> None:
        next_day = pd.Series(wet, reports.index).shift(-1)
        together = pd.concat([next_day, reports.iloc[:, 1:]], axis=1)
        self.correlations_ = together.corr(min_periods=LEAST_DAYS // 2).to_numpy()[0, 1:]
        weather = reports.iloc[:, self.kept]
        complete = weather.notna().all(axis=1).to_numpy() & np.isfinite(wet)
        if not len(self.kept) or not complete.any():
            raise InputError("this method needs columns besides rain that vary, such as humidity")
        self.system_ = learn_rules(weather[complete], wet[complete], self.sets)

    @property
    def kept(self) -> np.ndarray:
        """The places of the columns that passed the screening."""
        strongest = np.argsort(-np.abs(self.correlations_), kind="stable")[: self.keep]
        return 1 + strongest[np.isfinite(self.correlations_[strongest])]

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        assert days.observed is not None
        latest = days.filled(self.normals_)[..., -1]
        return self.chance(np.where(np.isnan(days.observed), latest, days.observed)[:, self.kept])

    def chance(self, weather: np.ndarray) -> np.ndarray:
        """The outer sets go on for ever, so a record-breaking day is no error."""
        return self.system_(weather.clip(*self.system_.ranges)).round(12).clip(0, 1)

    def tables(self) -> dict[str, pd.DataFrame]:
        screening = pd.DataFrame({"variable": self.columns_[1:], "correlation": self.correlations_})
        return {
            "screening": screening.assign(kept=(screening.index + 1).isin(self.kept)),
            "rules": rule_table(self.system_, [self.columns_[place] for place in self.kept]),
        }

    def state(self) -> dict[str, Any]:
        return super().state() | {"system": self.system_.settings()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.system_ = Mamdani.parse(state["system"])
        return super().restore(state)


class Hybrid(FuzzyRules, TrainingSettings):
    """Fuzzy rules on a network's forecast of the weather. For later days, the network reads its own forecasts."""

    sees_the_day: ClassVar = False

    lags: Annotated[int, Field(ge=1, le=MEMORY)] = 5
    """How many days the network looks back."""
    hidden: Annotated[int, Field(ge=1, le=1000)] = 8
    """Its hidden units."""
    epochs: Count = 60
    weight_decay: NonNegative = 1e-3

    def learn(self, reports: pd.DataFrame, wet: np.ndarray) -> None:
        super().learn(reports, wet)
        inputs = self._recent(Days.of(reports))[:-1]
        targets = ((reports.to_numpy() - self.normals_) / self.spreads_)[:, self.kept]
        known = np.isfinite(targets).all(axis=1)
        layers = [Layer(self.hidden, "tanh"), Layer(len(self.kept), "linear")]
        self.network_ = Network.random(inputs[0].size, layers, self.random_state, np.float64)
        train(self.network_, inputs[known], targets[known], self, seed=self.random_state)

    def weather(self, days: Days, ahead: int = 1) -> pd.DataFrame:
        recent = self._recent(days)
        for _ in range(ahead):
            recent = np.dstack([recent[..., 1:], self.network_(recent)])
        readings = recent[..., -1] * self.spreads_[self.kept] + self.normals_[self.kept]
        return pd.DataFrame(readings, columns=[self.columns_[place] for place in self.kept])

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        return self.chance(self.weather(days, ahead).to_numpy())

    def _recent(self, days: Days) -> np.ndarray:
        return self.standardised(days)[:, self.kept, -self.lags :]

    def state(self) -> dict[str, Any]:
        return super().state() | {"network": self.network_.state()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.network_ = Network.from_state(state["network"])
        return super().restore(state)
