from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import gpvision
from gpvision import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import load_config
from gpvision.plugins.prototypes.datasets import FoldedTable
from gpvision.plugins.prototypes.protocols import deal_folds
from gpvision.plugins.prototypes.rows import Rows, class_codes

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


def predictions(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    gpvision.train(folder / "table.csv", folder / "model.gpv", task="prototypes")
    gpvision.apply(folder / "model.gpv", folder / "table.csv", csv=folder / "out.csv")
    return pd.read_csv(folder / "out.csv", dtype=str).prediction


@pytest.mark.parametrize(
    "classes", [("1.1", "1.10", "007"), ("7", "07", "1e3"), ("9007199254740992", "9007199254740993", "10")]
)
def test_classes_keep_their_spelling(classes, tmp_path):
    kinds = np.array(classes)[np.digitize(MOONS.width, (0, 1))]
    assert (predictions(MOONS.assign(kind=kinds), tmp_path) == kinds).mean() > 0.9
    assert gpvision.evaluate(tmp_path / "model.gpv", tmp_path / "table.csv")["accuracy"] > 0.9


def test_a_respelt_class_is_known_and_another_class_of_its_value_is_not():
    assert list(class_codes(np.array(["7", "1,5", "1.1", "1.10"]), ["007", "1.5", "1.1"])) == [0, 1, 2, -1]


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("", np.arange(200)),
        ("", np.r_[:100, 500:5000:45] * 100),
        ("Unnamed: 0", np.r_[:100, 50:150]),
        ("patientID", np.arange(200) // 4),
        ("No.", np.arange(200) * 1000),
        ("specimen", np.arange(200)[::-1] * 3 + 1001),
        ("", [f"row {row}" for row in range(200)]),
    ],
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_row_numbers_and_ids_are_not_learnt_from(name, numbers, shuffled, tmp_path):
    table = MOONS.sort_values("kind")
    table.insert(0, name, numbers)
    (table.sample(frac=1, random_state=0) if shuffled else table).to_csv(tmp_path / "table.csv", index=False)
    assert list(FoldedTable(path=tmp_path / "table.csv").load().values) == ["width", "height"]


def test_measurements_are_not_taken_for_ids(tmp_path):
    rng = np.random.default_rng(0)
    measured = {"income": np.sort(rng.choice(90_000, 200, False)), "NO": rng.poisson(9, 200), "ID": X[:, 0]}
    measured["Column 1"] = rng.poisson(3, 200)
    pd.DataFrame(measured).assign(step=range(200), kind=Y).to_csv(tmp_path / "table.csv", index=False)
    assert list(FoldedTable(path=tmp_path / "table.csv").load().values) == list(measured)
    assert list(FoldedTable(path=tmp_path / "table.csv", columns=("step",)).load().values) == ["step"]


def test_a_counter_in_a_table_without_a_header_shifts_no_column(model, tmp_path):
    MOONS.iloc[:, :2].to_csv(tmp_path / "new.csv", header=False)
    with pytest.raises(InputError, match="add a header that names width, height"):
        gpvision.apply(model, tmp_path / "new.csv", csv=tmp_path / "out.csv")
    MOONS.to_csv(tmp_path / "bare.csv", header=False)
    gpvision.train(tmp_path / "bare.csv", tmp_path / "bare.gpv", task="prototypes")
    gpvision.apply(tmp_path / "bare.gpv", tmp_path / "new.csv", csv=tmp_path / "out.csv")
    assert (pd.read_csv(tmp_path / "out.csv").prediction == MOONS.kind).mean() > 0.97


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (MOONS.assign(kind=["AA", "Aa", "aa", "aa"] * 50), "row 3, .*'Aa' and 'AA' may be one class or two"),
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
