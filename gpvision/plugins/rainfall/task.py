"""Learn from a station's earlier days, and say of each later day whether it will be wet."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gpvision.data.tables import write_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores, Section, Specimens, Toy
from gpvision.harness.report.figures import literal, new_figure
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.harness.store.reading import Run
from gpvision.harness.table_task import TableTask, columns_named
from gpvision.metrics import Confusion
from gpvision.plugins.rainfall.days import Days
from gpvision.plugins.rainfall.forecaster import Forecaster
from gpvision.plugins.rainfall.station import Layout, read_reports

TRAINING_SHARE = 0.8
MOST_SPECIMENS = 3000
_NO_FORECAST = "reads the predicted day's own weather, and so is no forecast"
_FITTED_TABLES = {
    "screening": "Each variable's correlation with the next day being wet",
    "rules": "The fuzzy rules, with each set's peak",
}
_STARTER = """\
task: rainfall
datasets:
  station:
    path: weather.csv  # One row a day, with a column of dates. A folder of such tables works too.
    rain: RR  # The column of rainfall in mm.
    missing: [9999]
methods:
  gp:
  paper:
  logistic:
  persistence:
  majority:
seeds: 3
"""

log = logging.getLogger(__name__)


class RainfallTask(TableTask[pd.DataFrame, Forecaster]):
    """Forecast wet days from a weather station's daily reports."""

    datasets: ClassVar = {"station": "gpvision.plugins.rainfall.station:Station"}
    methods: ClassVar = {
        "fuzzy": "gpvision.plugins.rainfall.hybrid:FuzzyRules",
        "paper": "gpvision.plugins.rainfall.hybrid:Hybrid",
        "gp": "gpvision.plugins.rainfall.evolved:Evolved",
        "logistic": "gpvision.plugins.rainfall.evolved:Logistic",
        "persistence": "gpvision.plugins.rainfall.forecaster:Persistence",
        "majority": "gpvision.plugins.rainfall.forecaster:Majority",
    }
    recommended = "gp"
    starter = _STARTER

    def fit(self, new_method: Callable[[], Forecaster], data: pd.DataFrame, dataset: Any) -> Forecaster:
        return replace(new_method(), **vars(Layout.taken_from(dataset))).fit(data)

    def score(self, model: Forecaster, data: pd.DataFrame, dataset: Any) -> Scores:
        """Every day but the first, which has no past."""
        return _scores(model, columns_named(data, model.columns_), 1)

    def run(self, job: Job) -> Outcome:
        reports, test_from = job.data, job.dataset.test_from
        first = (reports.index < pd.Timestamp(test_from)).sum() if test_from else _first_held_out(reports)
        model = self.fit(job.new_method, reports[:first], job.dataset)
        tables = model.tables() if job.illustrate else {}
        if not model.sees_the_day:
            leads = range(1, model.days + 1)
            skill = [_scores(model, reports, first, ahead)["balanced_accuracy"] for ahead in leads]
            tables["skill"] = pd.DataFrame({"days_ahead": leads, "balanced_accuracy": skill})
        return Outcome({"test": _scores(model, reports, first)}, model, tables=tables)

    def report(self, run: Run) -> Iterable[Section]:
        marked = run.metrics[(run.metrics.metric == "is_forecast") & (run.metrics.value == 0)]
        for method in marked.method.unique():
            yield Section(f"{method} is no forecast", f"It {_NO_FORECAST}. The others see only earlier days.")
        for dataset, skill in run.table("skill").groupby("dataset", sort=False):
            yield Section(f"Forecasts further ahead: {dataset}", figure=_skill_figure(skill))
        for name, title in _FITTED_TABLES.items():
            if len(table := run.table(name).drop(columns="seed")):
                alike = table.groupby([*table.columns.drop("method")], sort=False, dropna=False).method
                yield Section(title, table=alike.agg(", ".join).reset_index())

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Forecaster, Scores]:
        reports = read_reports(request.inputs, new_method())
        try:
            model = new_method().fit(reports)
        except InputError as error:
            raise InputError(f"{', '.join(request.inputs)}: {error}") from None
        first = _first_held_out(reports)
        try:
            return model, _scores(new_method().fit(reports[:first]), reports, first)
        except InputError:
            log.warning("there are too few readings to hold some out, so the model has no scores")
            return model, {}

    def apply(self, model: Forecaster, request: ApplyRequest) -> None:
        """The inputs together are one station's reports."""
        assert request.csv is not None
        reports = _reports_for(model, request.inputs)
        days = Days.of(reports, observed=model.sees_the_day)
        if model.sees_the_day:
            log.warning(f"this method {_NO_FORECAST}; its answers are for the table's own days")
            rows = _answers(model, days.take(slice(-1)), 1)
        else:
            _warn_of_gaps(reports)
            last = days.take(slice(-1, None))
            rows = pd.concat(
                _answers(model, last, ahead).assign(days_ahead=ahead) for ahead in range(1, model.days + 1)
            )
        write_table(request.csv, rows.reset_index(names=reports.index.name, allow_duplicates=True))

    def target_of(self, model: Forecaster) -> str:
        return model.rain

    def read(self, model: Forecaster, source: str, *, labelled: bool) -> pd.DataFrame:
        return _reports_for(model, [source])

    def specimens(self, model: Any, data: pd.DataFrame, team: str) -> Specimens:
        wet = model.wet_days(data)
        rows = np.flatnonzero(np.isfinite(wet))[-MOST_SPECIMENS:]
        days = Days.of(data).take(rows)
        readings = {f"{data.columns[0]} that day": data.iloc[rows, 0].to_numpy()}
        readings |= {f"{name} the day before": days.past[:, k, -1] for k, name in enumerate(data.columns)}
        dates = list(map(str, days.dates))
        return Specimens(model.cases(days), wet[rows].astype(int), ("dry", "wet"), None, dates, readings)

    def toy(self) -> Toy:
        reports = made_up_reports(150)
        days = Days.of(reports, observed=True).take(slice(120, 150))
        return Toy((reports[:120],), days, {"population": 30, "generations": 3, "epochs": 3})


def made_up_reports(days: int) -> pd.DataFrame:
    """Humid spells bring rain on the next day; temperature falls with humidity; wind is noise."""
    random = np.random.default_rng(0)
    damp = np.convolve(random.normal(size=days + 3), np.ones(3) / np.sqrt(3), "valid")
    readings = {
        "RR": np.maximum(8 * damp[:-1] + random.normal(0, 4, days), 0),
        "humidity": 80 + 5 * damp[1:],
        "temperature": 27 - damp[1:] + random.normal(0, 1, days),
        "wind": random.gamma(3, 1, days),
    }
    return pd.DataFrame(readings, pd.date_range("2020-01-01", periods=days, name="date")).round(1)


def _first_held_out(reports: pd.DataFrame) -> int:
    return round(TRAINING_SHARE * len(reports))


def _reports_for(model: Forecaster, sources: Iterable[str]) -> pd.DataFrame:
    climate = dict(zip(model.columns_, zip(model.normals_, model.spreads_, strict=True), strict=True))
    return read_reports(sources, Layout.taken_from(model, variables=model.columns_[1:]), climate)


def _scores(model: Forecaster, reports: pd.DataFrame, first: int, ahead: int = 1) -> Scores:
    """Over the days from position `first` on that have a reading of rain."""
    wet = model.wet_days(reports)
    rows = first + np.flatnonzero(np.isfinite(wet[first:]))
    if not len(rows):
        raise InputError(
            f"no day that is to be scored has a reading; the reports end on {reports.index[-1].date()}"
        )
    days = Days.of(reports, observed=model.sees_the_day).take(rows - ahead + 1)
    chances = model.predict(days, ahead)
    counts = Confusion.of(wet[rows], chances > model.threshold)
    expected = model.weather(days, ahead)
    errors = (expected - reports[expected.columns].iloc[rows].to_numpy()).abs().mean()
    return {
        "accuracy": float(counts.accuracy),
        "balanced_accuracy": float(counts.balanced_accuracy),
        "brier": float(np.mean((chances - wet[rows]) ** 2)),
        "days": len(rows),
        "days_without_reading": len(reports) - first - len(rows),
        "is_forecast": float(not model.sees_the_day),
    } | {f"mae_{name}": error for name, error in errors.items()}


def _answers(model: Forecaster, days: Days, ahead: int) -> pd.DataFrame:
    chances = model.predict(days, ahead)
    answers = pd.DataFrame({"chance": chances, "label": np.where(chances > model.threshold, "wet", "dry")})
    answers = answers.join(model.weather(days, ahead).add_suffix("_expected"))
    return answers.round(4).set_axis((days.dates + np.timedelta64(ahead - 1, "D")).tolist())


def _warn_of_gaps(reports: pd.DataFrame) -> None:
    if absent := ", ".join(reports.columns[reports.iloc[-1].isna()]):
        log.warning(f"the last day, {reports.index[-1].date()}, has no {absent}; earlier readings stand in")
    if len(reports) < 7:
        log.warning(
            f"there are only {len(reports)} days of reports; normal weather stands in for those before"
        )


def _skill_figure(skill: pd.DataFrame) -> Any:
    figure = new_figure(7, 3.4)
    axis = figure.subplots()
    for method, rows in skill.groupby("method", sort=False):
        axis.plot(rows.groupby("days_ahead").balanced_accuracy.mean(), marker="o", label=literal(method))
    axis.set(xlabel="days ahead", ylabel="balanced accuracy", xticks=skill.days_ahead.unique())
    axis.legend(frameon=False)
    return figure
