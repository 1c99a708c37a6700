from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness.documents import read_settings, read_yaml, yaml_text
from gpvision.learn.fuzzy import Mamdani
from gpvision.plugins.fuzzy.bench import scikit_fuzzy
from gpvision.plugins.fuzzy.examples import GRAIN, drawn_rows
from gpvision.plugins.fuzzy.plots import surface_figure

CONFIG = Path(__file__).parents[3] / "experiments/fuzzy/grain.yaml"
RULES = read_settings(Mamdani, GRAIN)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_agrees_with_scikit_fuzzy():
    pytest.importorskip("skfuzzy")
    inputs = drawn_rows(RULES, 400) * 0.65
    np.testing.assert_allclose(RULES(inputs), scikit_fuzzy(RULES, steps=301)(inputs), rtol=1e-5)


def test_dry_clean_grain_fetches_the_top_price():
    prices = RULES(np.random.default_rng(0).uniform(0, [13, 2], (50, 2)))
    assert ((prices > 4500) & (prices < 5000)).all()


def test_a_row_without_an_answer_gets_a_message(tmp_path, caplog):
    document = read_yaml(GRAIN)
    (tmp_path / "rules.yaml").write_text(yaml_text(document | {"rules": document["rules"][:1]}))
    (tmp_path / "lots.csv").write_text("Lot;Moisture;Dirt\n=a;12,5;1\nb;51;1\nc;40;1\nd;;1\n")
    gpvision.train(tmp_path / "rules.yaml", tmp_path / "m.gpv", task="fuzzy")
    gpvision.apply(
        tmp_path / "m.gpv", tmp_path / "lots.csv", csv=tmp_path / "out.csv", pictures=tmp_path / "p"
    )
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows) == ["Lot", "Moisture", "Dirt", "price", "message"]
    assert rows.Lot[0] == "'=a"
    np.testing.assert_allclose(rows.price, [4805.56, np.nan, np.nan, np.nan], atol=0.01)
    assert list(rows.message[1:]) == [
        "moisture is 51 and outside its range of 0 to 50",
        "no rule fires",
        "moisture has no value",
    ]
    assert "3 of 4 rows" in caplog.text
    assert sorted(path.name for path in (tmp_path / "p").iterdir()) == ["sets.png", "surface.png"]


def test_gp_learns_measured_prices_rather_than_the_rules(tmp_path):
    lots = pd.DataFrame(drawn_rows(RULES, 60), columns=["moisture", "dirt"])
    lots.assign(price=4000 + 10 * lots.moisture - 10 * lots.dirt).to_csv(tmp_path / "lots.csv", index=False)
    inputs, quick = [GRAIN, tmp_path / "lots.csv"], {"generations": 15, "team_size": 2}
    model, held_out = gpvision.train(inputs, tmp_path / "m.gpv", task="fuzzy", method="gp", overrides=quick)
    assert held_out["mape"] < 0.005
    assert held_out["examples_from_rules"] == 0
    assert gpvision.evaluate(tmp_path / "m.gpv", tmp_path / "lots.csv")["mape"] < 0.005
    assert np.isnan(model.predict(np.array([[51.0, 1.0]]))).all()


def test_an_example_out_of_range_is_refused(tmp_path):
    (tmp_path / "lots.csv").write_text("moisture,dirt,price\n12,1,4800\n12,21,4000\n")
    with pytest.raises(InputError, match="row 3: dirt is 21"):
        gpvision.train([GRAIN, tmp_path / "lots.csv"], tmp_path / "m.gpv", task="fuzzy")


@pytest.mark.parametrize(("inputs", "panels"), [(1, 1), (3, 6)])
def test_the_surface_for_any_number_of_inputs(inputs, panels):
    variable = {"range": [0, 1], "sets": {"on": [0, 1, 1]}}
    names = dict.fromkeys("abc"[:inputs], variable)
    rules = Mamdani.parse({"inputs": names, "output": {"y": variable}, "rules": ["if a is on then y is on"]})
    assert len(surface_figure(rules, rules).axes) == panels


def test_the_experiment_says_where_its_examples_come_from(tmp_path):
    run = gpvision.run(CONFIG, tmp_path, {"seeds": 1, "methods.gp.generations": 10})
    scores = run.metrics.pivot(index="method", columns="metric", values="value")
    assert scores.mape["paper"] == 0 < scores.mape["gp"] < scores.mape["mean"] / 2
    assert (scores.examples_from_rules == 1).all()
    assert "scored by the rules themselves" in (tmp_path / "report.html").read_text("utf-8")


def test_several_tables_are_stacked_if_their_columns_agree(tmp_path):
    contents = {
        "a.csv": "moisture,dirt\n12,1\n",
        "b.csv": "Dirt,Moisture\n2,40\n",
        "c.csv": "moisture,dirt,x\n1,1,1\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    model = gpvision.train(GRAIN, tmp_path / "m.gpv", task="fuzzy").model
    gpvision.apply(model, [tmp_path / "a.csv", tmp_path / "b.csv"], csv=tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows.moisture) == [12, 40]
    assert rows.source_table[1].endswith("b.csv")
    with pytest.raises(InputError, match="has other columns"):
        gpvision.apply(model, [tmp_path / "a.csv", tmp_path / "c.csv"], csv=tmp_path / "other.csv")
