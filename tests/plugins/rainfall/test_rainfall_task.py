import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness.models import load_model
from gpvision.plugins.rainfall.days import Days
from gpvision.plugins.rainfall.forecaster import Persistence
from gpvision.plugins.rainfall.task import RainfallTask, made_up_reports

REPORTS = made_up_reports(700).rename(columns={"RR": "rain"})
REPORTS.loc[["2020-03-01", "2021-08-01", "2021-08-02"], "rain"] = np.nan
FORECASTS = ["paper", "gp", "logistic", "persistence", "majority"]


def run_on(reports, folder):
    reports.to_csv(folder / "reports.csv")
    dataset = {"path": folder / "reports.csv", "rain": "rain", "test_from": "2021-05-01"}
    config = {
        "task": "rainfall",
        "datasets": {"made": dataset},
        "methods": dict.fromkeys(RainfallTask.methods),
    }
    return gpvision.run(config, folder / "run")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_on(REPORTS, tmp_path_factory.mktemp("rainfall"))


def test_a_day_shows_only_earlier_days_and_never_its_rain():
    days = Days.of(REPORTS, observed=True).take(np.array([40]))
    assert days.dates[0] == REPORTS.index[40]
    np.testing.assert_equal(days.past[0].T, REPORTS[10:40].to_numpy())
    np.testing.assert_equal(days.observed[0], [np.nan, *REPORTS.iloc[40, 1:]])
    assert Days.of(REPORTS).observed is None


def test_the_test_days_change_no_model(run, tmp_path):
    changed = REPORTS.copy()
    changed.loc["2021-05-01":] *= 2
    for name, path in run_on(changed, tmp_path).models().items():
        assert path.read_bytes() == run.models()[name].read_bytes()


def test_scores_and_counts(run):
    scores = run.metrics.pivot(index="method", columns="metric", values="value")
    skill = scores.balanced_accuracy
    assert min(skill["gp"], skill["logistic"]) > skill["persistence"] > skill["majority"] == 0.5
    assert min(skill["paper"], skill["fuzzy"]) > 0.6
    assert (scores.days == len(REPORTS["2021-05-01":]) - 2).all()
    assert (scores.days_without_reading == 2).all()
    assert list(scores.index[scores.is_forecast == 0]) == ["fuzzy"]
    assert "fuzzy is no forecast" in (run.folder / "report.html").read_text("utf-8")


def test_screening_puts_humidity_first(run):
    model = load_model(run.models()["made/paper/0"])
    assert [model.columns_[place] for place in model.kept] == ["humidity", "temperature", "wind"]
    assert len(model.system_.rules) == 27


def test_persistence_repeats_the_last_reading():
    recent = REPORTS[:4].assign(rain=[0.9, 1, np.nan, 0])
    assert Persistence().fit(REPORTS).predict(Days.of(recent))[1:].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("method", FORECASTS)
def test_apply_forecasts_the_days_after_the_end(run, tmp_path, method):
    REPORTS[:"2021-06-30"].iloc[::-1, ::-1].to_csv(
        tmp_path / "t.csv", sep=";", decimal=",", date_format="%d/%m/%Y"
    )
    path = run.models()[f"made/{method}/0"]
    gpvision.apply(path, tmp_path / "t.csv", csv=tmp_path / "out.csv", overrides=["days=3"])
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows.date) == ["2021-07-01", "2021-07-02", "2021-07-03"]
    scored = load_model(path).predict(Days.of(REPORTS))[REPORTS.index.get_loc("2021-07-01")]
    assert rows.chance[0] == pytest.approx(scored, abs=1e-4)


def test_fuzzy_answers_for_the_tables_own_days(run, tmp_path, caplog):
    REPORTS[:9].assign(humidity=1000).to_csv(tmp_path / "t.csv")
    gpvision.apply(run.models()["made/fuzzy/0"], tmp_path / "t.csv", csv=tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").chance.between(0, 1).tolist() == [True] * 9
    assert "no forecast" in caplog.text


def test_train_needs_only_rain_and_enough_days(tmp_path):
    def train(days, method="gp"):
        REPORTS[:days].rain.to_csv(tmp_path / "t.csv")
        options = {"task": "rainfall", "method": method, "overrides": ["rain=rain"]}
        return gpvision.train(tmp_path / "t.csv", tmp_path / "m.gpv", **options).held_out

    assert train(300)["days"] == 60
    assert gpvision.evaluate(tmp_path / "m.gpv", tmp_path / "t.csv")["balanced_accuracy"] > 0.6
    assert train(65) == {}
    with pytest.raises(InputError, match=r"t\.csv: .*give at least 60 days"):
        train(30)
    with pytest.raises(InputError, match="needs columns besides rain"):
        train(300, "paper")
