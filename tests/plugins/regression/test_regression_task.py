import ctypes
import logging
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.gp import TeamSettings
from gpvision.plugins.regression.methods import AveragedFormulas, Formula
from tests.compiling import compiled, pointer

QUICK = {"generations": 15, "population": 100, "threads": 1}
METALS = {"iron": 0, "Tin": 5, 'le"ad': -7}


def rods(count=120, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": np.arange(count),
            "length (mm)": rng.uniform(1000, 9000, count),
            "metal": rng.choice(list(METALS), count),
            "width": rng.uniform(0.001, 0.009, count),
            "remark": [f"rod number {k}" for k in range(count)],
        }
    )
    return table.assign(mass=table["length (mm)"] * table.width + table.metal.map(METALS))


def trained(folder, table, method, seed=0, **settings):
    table.to_csv(folder / "table.csv", index=False)
    overrides = (QUICK if method != "linear" else {}) | settings
    return gpvision.train(
        folder / "table.csv",
        folder / "m.gpv",
        task="regression",
        method=method,
        overrides=overrides,
        seed=seed,
    )


def applied(folder, table, **saving):
    table.to_csv(folder / "new.csv", index=False, **saving)
    gpvision.apply(folder / "m.gpv", folder / "new.csv", csv=folder / "out.csv", overwrite=True)
    return pd.read_csv(folder / "out.csv")


def test_gp_has_the_estimators_defaults():
    ours, theirs = Formula(), gpvision.GPRegressor()
    assert all(getattr(ours, each.name) == getattr(theirs, each.name) for each in fields(TeamSettings))


@pytest.mark.parametrize("method", ["gp", "best"])
def test_train_finds_the_formula_and_prints_it_in_the_tables_names(tmp_path, caplog, method, seed=0):
    with caplog.at_level(logging.INFO, "gpvision"):
        model, held_out = trained(tmp_path, rods(), method, seed)
    assert held_out["r2"] > 0.95
    assert [column.name for column in model.columns_] == ["length (mm)", "metal", "width"]
    formula = next(line for line in caplog.messages if line.startswith("mass = "))
    assert "length (mm)" in formula
    rods(seed=1).iloc[:, ::-1].to_csv(tmp_path / "other.csv", index=False)
    assert gpvision.evaluate(tmp_path / "m.gpv", tmp_path / "other.csv")["r2"] > 0.95


def test_best_is_the_mean_of_its_formulas_and_keeps_within_max_nodes():
    table, quick = rods(), QUICK | {"generations": 3, "max_size": 15}
    training = table[["length (mm)", "width"]], table.mass
    alone = [Formula(**quick, random_state=seed).fit(*training).predict(table) for seed in range(2)]
    model = AveragedFormulas(**quick, max_nodes=35).fit(*training)
    np.testing.assert_allclose(model.predict(table), np.mean(alone, axis=0), atol=1e-3)
    sizes = [team.size for team, _ in model.team_.front()]
    assert sizes == sorted(set(sizes))
    assert sizes[-1] <= 35


def test_the_score_is_of_rows_held_out_and_the_model_of_all(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 41))).add_prefix("c")
    model, held_out = trained(tmp_path, noise, "linear", target="C3")
    assert held_out["r2"] < 0
    design = np.c_[np.ones(60), noise.drop(columns="c3")]
    np.testing.assert_allclose(
        model.predict(noise), design @ np.linalg.lstsq(design, noise.c3, None)[0], atol=1e-3
    )


def test_apply_needs_no_target_and_says_what_stood_in_for_a_gap(tmp_path):
    table = rods()
    table.loc[:4, "mass"], table.loc[7, "width"] = np.nan, np.nan
    trained(tmp_path, table, "linear")
    usual, median = table.metal[5:].mode()[0], table.width[5:].median()
    new = pd.DataFrame(
        {"Width": [median, np.nan, median], "metal": [usual.upper(), usual, "gold"], "length (mm)": 2000}
    )
    rows = applied(tmp_path, new)
    assert list(rows) == [*new, "prediction", "message"]
    assert rows.prediction.nunique() == 1
    assert list(rows.message.fillna("")) == [
        "",
        f"width was taken as {median:g}",
        f"metal was taken as {usual}",
    ]
    with pytest.raises(InputError, match="width"):
        applied(tmp_path, new.drop(columns="Width"))


def test_a_table_without_a_header_is_read_by_position(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["x1", "x2"])
    table.assign(y=table.x1 - table.x2).to_csv(tmp_path / "t.csv", header=False, index=False)
    gpvision.train(tmp_path / "t.csv", tmp_path / "m.gpv", task="regression", method="linear")
    np.testing.assert_allclose(
        applied(tmp_path, table, header=False).prediction, table.x1 - table.x2, atol=1e-5
    )
    assert gpvision.evaluate(tmp_path / "m.gpv", tmp_path / "t.csv")["r2"] > 0.999


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda table: table.iloc[:, :3], {}, "'metal' holds no numbers to predict; set `target`"),
        (lambda table: table.assign(width=["wide", *table.width[1:]]), {}, "row 2, column 'width'"),
        (lambda table: table[:7], {}, "7 rows have a mass; give at least 8"),
        (lambda table: table[["remark", "mass"]], {}, "no column to predict 'mass' from"),
        (lambda table: table, {"target": "mas"}, "mass"),
        (lambda table: table, {"columns": ["mass"]}, "is the target"),
        (lambda table: table, {"categories": ["width"]}, "120 different words"),
    ],
)
def test_an_unusable_table_gets_a_message(tmp_path, change, settings, message):
    with pytest.raises(InputError, match=message):
        trained(tmp_path, change(rods()), "linear", **settings)


@pytest.mark.parametrize(("method", "offset"), [("gp", 1.7e9), ("best", 0), ("best", 1.7e9), ("linear", 0)])
def test_exported_code_answers_as_the_model_does_from_raw_values(tmp_path, method, offset):
    table, names = rods(), {}
    trained(tmp_path, table.assign(mass=table.mass + offset), method, missing=[-1])
    new = rods(20, seed=1).drop(columns="mass")
    new.loc[0, "width"], new.loc[1, "length (mm)"], new.loc[2, "metal"] = np.nan, -1, "gold"
    expected = applied(tmp_path, new).prediction - offset
    for target, file in (("python", "m.py"), ("c", "m.c")):
        gpvision.export(tmp_path / "m.gpv", tmp_path / file, to=target)
    exec((tmp_path / "m.py").read_text("utf-8"), names)
    np.testing.assert_allclose(names["predict"](new) - offset, expected, atol=1e-3)
    assert names["predict"](new.iloc[5].to_dict()) - offset == pytest.approx(expected[5], abs=1e-3)
    predict = compiled((tmp_path / "m.c").read_text("utf-8")).predict
    predict.restype = ctypes.c_double
    numbers = np.ascontiguousarray(new[["length (mm)", "width"]])
    answers = [
        predict(pointer(row), (ctypes.c_char_p * 1)(word.encode()))
        for row, word in zip(numbers, new.metal, strict=True)
    ]
    np.testing.assert_allclose(np.array(answers) - offset, expected, atol=1e-3)


def test_a_config_needs_no_plugin_and_its_run_can_be_explored(tmp_path):
    rods().iloc[:, ::-1].to_csv(tmp_path / "rods.csv", index=False)
    config = {
        "task": "regression",
        "datasets": {"rods": {"path": tmp_path / "rods.csv", "target": "mass"}},
        "methods": {
            "gp": QUICK | {"objectives": ["loss", "cost"], "max_seconds": 5, "max_size": 15},
            "linear": {},
        },
    }
    gpvision.run(config, tmp_path / "run")
    scores = pd.read_csv(tmp_path / "run/metrics.csv").groupby(["method", "metric"]).value.mean()
    assert scores["linear", "r2"] > 0.6
    assert scores["gp", "nodes"] <= 15
    gpvision.explorer(tmp_path / "run", tmp_path / "page.html")
    assert "width" in (tmp_path / "page.html").read_text("utf-8")
