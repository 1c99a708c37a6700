from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import gpvision
from gpvision import InputError
from gpvision.harness import registry
from gpvision.harness.config import load_config
from gpvision.plugins.prototypes.datasets import FoldedTable
from gpvision.plugins.prototypes.protocols import deal_folds
from gpvision.plugins.prototypes.rows import Rows

X, Y = make_moons(200, noise=0.1, random_state=0)
MOONS = pd.DataFrame({"width": X[:, 0], "height": X[:, 1], "kind": np.array(["upper", "lower"])[Y]}).round(4)


@pytest.fixture
def table(tmp_path):
    MOONS.to_csv(tmp_path / "moons.csv", index=False)
    return tmp_path / "moons.csv"


@pytest.fixture
def model(table, tmp_path):
    gpvision.train(table, tmp_path / "model.gpv", task="prototypes")
    return tmp_path / "model.gpv"


def test_folds_are_stratified_and_keep_equal_rows_together():
    rows = Rows(pd.DataFrame(np.tile(X, (2, 1))), np.tile(Y, 2))
    folds = deal_folds(rows, 5, seed=0)
    assert list(folds[:200]) == list(folds[200:]) != list(deal_folds(rows, 5, seed=1)[:200])
    assert (pd.crosstab(folds, rows.labels) == 40).all(axis=None)


def test_a_run_scores_tables_and_streams(table, tmp_path):
    config = {
        "task": "prototypes",
        "datasets": {"folded": {"path": table}, "stream": {"kind": "stream", "path": table}},
        "methods": {
            "all-1nn": {"only_on": "folded"},
            "best": {"only_on": "folded"},
            "gp": {"only_on": "folded", "population": 30, "generations": 2, "team_size": 2},
            "temporal-w-objects": {"only_on": "stream", "memory": 20},
        },
    }
    run = gpvision.run(config, tmp_path / "run")
    scores = run.metrics.pivot(index="method", columns="metric", values="value")
    assert scores.accuracy.min() > 0.8
    assert scores.kept["all-1nn"] == 1
    assert scores.kept["best"] <= 0.1 >= scores.kept["temporal-w-objects"]
    report = (tmp_path / "run/report.html").read_text("utf-8")
    assert "the boundary" in report
    assert "Accuracy along stream" in report
    evolved = gpvision.load(run.models()["folded/gp/0"])
    specimens = registry.task("prototypes").specimens(evolved, FoldedTable(path=table).load(), "gp.team")
    says_second = evolved.classifier_.team_(specimens.cases)[:, 0] > 0
    assert (says_second == specimens.targets).mean() > 0.8


def test_train_writes_the_kept_objects_and_scores_on_held_out_rows(table, tmp_path):
    trained = gpvision.train(table, tmp_path / "model.gpv", task="prototypes")
    kept = pd.read_csv(tmp_path / "model.kept.csv")
    assert list(kept) == ["width", "height", "class", "weight"]
    assert len(kept) <= 20
    assert kept.weight.sum() == 200
    assert trained.held_out["accuracy"] > 0.9


def test_apply_finds_columns_by_name_and_keeps_the_others(model, tmp_path):
    saved = MOONS[["height", "width"]].rename(columns=str.upper).assign(note="=1+1")
    saved.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    gpvision.apply(model, tmp_path / "new.csv", csv=tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert list(out) == ["HEIGHT", "WIDTH", "note", "prediction"]
    assert set(out.note) == {"'=1+1"}
    assert (out.prediction == MOONS.kind).mean() > 0.97


def test_tables_without_a_header_are_read_by_position(model, tmp_path):
    MOONS.iloc[:, :2].to_csv(tmp_path / "bare.csv", index=False, header=False)
    gpvision.apply(model, tmp_path / "bare.csv", csv=tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")) == ["width", "height", "prediction"]
    MOONS.assign(kind=MOONS.kind.str.upper()).to_csv(tmp_path / "bare.csv", index=False, header=False)
    assert gpvision.evaluate(model, tmp_path / "bare.csv")["accuracy"] > 0.97


def test_a_named_class_column_of_numbers_survives_another_spelling(tmp_path):
    for name, moon in (("whole", Y), ("real", Y * 1.0)):
        MOONS.assign(kind=moon)[["kind", "width", "height"]].to_csv(tmp_path / f"{name}.csv", index=False)
    gpvision.train(tmp_path / "whole.csv", tmp_path / "model.gpv", task="prototypes", labels="kind")
    assert gpvision.evaluate(tmp_path / "model.gpv", tmp_path / "real.csv")["accuracy"] > 0.97


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (MOONS.assign(width=MOONS.width.mask(MOONS.index == 3)), "row 5, column 'width': there is no value"),
        (MOONS.assign(height="tall"), "column 'height' has no numbers.*--labels"),
        (MOONS.assign(kind="upper"), "every row has the class upper"),
        (MOONS[["width", "height"]], "column 'height' has .* different values"),
        (MOONS[["kind"]], "expected columns of numbers"),
    ],
)
def test_a_table_that_cannot_be_learnt_is_refused(changed, message, tmp_path):
    changed.to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(InputError, match=message):
        gpvision.train(tmp_path / "bad.csv", tmp_path / "model.gpv", task="prototypes")


def test_a_missing_column_is_named(model, tmp_path):
    MOONS.rename(columns={"width": "wdith"}).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(InputError, match="unknown column 'width'; did you mean 'wdith'"):
        gpvision.apply(model, tmp_path / "new.csv", csv=tmp_path / "out.csv")


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[3].glob("experiments/prototypes/*.yaml")))
def test_the_experiments_are_valid(path, real_data):
    real_data("tabular")
    assert load_config(path).jobs()
