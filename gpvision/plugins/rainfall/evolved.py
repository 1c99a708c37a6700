"""An evolved forecast, and logistic regression on the same summaries of the past."""

import numpy as np
import pandas as pd

from gpvision.gp import Cases, Team, TeamSettings, evolve_team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.ensemble.linear import expit, fit_logistic
from gpvision.gp.evolution.settings import Size
from gpvision.harness.contracts import Meaning, StageDescription
from gpvision.plugins.rainfall.days import MOST_DAYS_AHEAD, Days
from gpvision.plugins.rainfall.forecaster import Forecaster
from gpvision.settings import Natural, NonNegative

_DAYS_A_YEAR = 365.2425
_RIDGE = 20.0
_CLIMATE = ("wet_month", "year_sin", "year_cos", "half_year_sin", "half_year_cos")


class Logistic(Forecaster):
    """Logistic regression on summaries of the past, fitted for each number of days ahead."""

    learnt = ("coefficients",)

    @property
    def threshold(self) -> float:
        """For calibrated chances, this one gives the highest balanced accuracy."""
        return self.wet_share_

    def summaries(self, days: Days) -> dict[str, np.ndarray]:
        """Numbers of a size near 1, by the names that a formula uses."""
        past, rain = self.standardised(days), days.past[:, 0]
        wet = 2 * np.where(np.isnan(rain), self.wet_share_, rain >= self.wet) - 1
        angle = 2 * np.pi * days.dates.astype(np.int64) / _DAYS_A_YEAR
        climate = wet.mean(axis=1), np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)
        summaries = {"wet_today": wet[:, -1], "wet_week": wet[:, -7:].mean(axis=1)}
        for name, readings in zip(self.columns_[1:], past.swapaxes(0, 1)[1:], strict=True):
            summaries[f"{name}_today"] = readings[:, -1]
            summaries[f"{name}_change"] = readings[:, -1] - readings[:, -2]
            summaries[f"{name}_week"] = readings[:, -7:].mean(axis=1)
        return summaries | dict(zip(_CLIMATE, climate, strict=True))

    def predictors(self, days: Days) -> np.ndarray:
        """One row a predictor and one column a date."""
        return np.array(list(self.summaries(days).values()))

    def learn(self, reports: pd.DataFrame, wet: np.ndarray) -> None:
        predictors = self.predictors(Days.of(reports))
        self.coefficients_ = np.zeros((MOST_DAYS_AHEAD, 1 + len(predictors)))
        for later, coefficients in enumerate(self.coefficients_):
            rows = np.flatnonzero(np.isfinite(wet[later:]))
            coefficients[:], _ = fit_logistic(
                predictors[:, rows], wet[rows + later], np.ones(len(rows)), _RIDGE, coefficients
            )

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        bias, *slopes = self.coefficients_[ahead - 1]
        terms = zip(slopes, self.predictors(days), strict=True)
        return expit(sum((slope * predictor for slope, predictor in terms), bias))


class Evolved(Logistic, TeamSettings):
    """A team of trees gives tomorrow's log-odds. For later days, a regression weighs it against the season."""

    learnt = ("team",)

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max")
    generations: Natural = 40
    max_size: Size = 15
    parsimony: NonNegative = 1e-3
    team_size: TeamSize = 2

    def cases(self, days: Days) -> Cases:
        return Cases.of(np.column_stack(list(self.summaries(days).values())))

    def describe(self) -> list[StageDescription]:
        share = "From −1 if all were dry to 1 if all were wet."
        inputs = {
            "wet_today": Meaning("wet the day before", "1 if it was wet, and −1 if dry."),
            "wet_week": Meaning("wet days in the last week", share),
            "wet_month": Meaning("wet days in the last month", share),
        }
        for name, cycle in (("year", "yearly"), ("half_year", "half-yearly")):
            for wave, word in (("sin", "sine"), ("cos", "cosine")):
                inputs[f"{name}_{wave}"] = Meaning(
                    f"season ({cycle} {word})", "From the date, between −1 and 1."
                )
        for name, normal, spread in list(zip(self.columns_, self.normals_, self.spreads_, strict=True))[1:]:
            scale = f"In steps of {spread:.3g} from {normal:.4g}."
            inputs[f"{name}_today"] = Meaning(f"{name} the day before", scale)
            inputs[f"{name}_change"] = Meaning(f"{name}, last daily change", f"In steps of {spread:.3g}.")
            inputs[f"{name}_week"] = Meaning(f"{name}, mean of the last week", scale)
        past, chance = "Past days", self.threshold
        text = (
            f"Gives the log-odds of rain on a day, which is called wet if the chance is above {chance:.0%}."
        )
        odds = (float(np.log(chance / (1 - chance))),)
        return [
            StageDescription(past, "The readings of the last 30 days are summed up in a few numbers."),
            StageDescription("Forecast", text, (past,), "team", "day", inputs, odds, ("dry", "wet")),
        ]

    def predictors(self, days: Days) -> np.ndarray:
        summaries = self.summaries(days)
        return np.array([self._log_odds(days), *(summaries[name] for name in _CLIMATE)])

    def learn(self, reports: pd.DataFrame, wet: np.ndarray) -> None:
        known = np.flatnonzero(np.isfinite(wet))
        days = Days.of(reports).take(known)
        names = list(self.summaries(days))
        self.team_: Team = evolve_team(
            self.cases(days), wet[known], self, classify=True, names=names, seed=self.random_state
        )
        super().learn(reports, wet)

    def predict(self, days: Days, /, ahead: int = 1) -> np.ndarray:
        return expit(self._log_odds(days)) if ahead == 1 else super().predict(days, ahead)

    def _log_odds(self, days: Days) -> np.ndarray:
        return self.team_(self.cases(days), self.threads)[:, 0].astype(np.float64)
