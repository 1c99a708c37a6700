"""A dataset of each table task may name its own test part."""

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.plugins.rainfall.task import made_up_reports

ROWS = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (160, 2)), columns=["moisture", "dirt"])
CLASSES = ROWS.assign(label=np.where(ROWS.moisture > 5, "wet", "dry"))
PRICES = ROWS.assign(price=4000 + 50 * ROWS.moisture)
DAYS = made_up_reports(160).reset_index()


@pytest.mark.parametrize(
    ("task", "method", "settings", "table", "target", "metric"),
    [
        ("prototypes", "all-1nn", {}, CLASSES, "label", "accuracy"),
        ("prototypes", "window-knn", {"kind": "stream"}, CLASSES, "label", "accuracy"),
        (
            "ranking",
            "paper",
            {"criteria": "criteria.yaml"},
            ROWS.assign(score=ROWS.dirt),
            "score",
            "spearman",
        ),
        ("fuzzy", "mean", {}, PRICES, "price", "mape"),
        ("rainfall", "logistic", {}, DAYS, "RR", "brier"),
        ("regression", "linear", {}, PRICES, "price", "r2"),
    ],
)
def test_it_learns_from_one_file_and_is_scored_on_the_other(
    task, method, settings, table, target, metric, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "criteria.yaml").write_text("criteria: {dirt: {weight: 1}}")
    training, test = table[:120], table[120:]
    parts = {
        "training": training,
        "plain": test,
        "reordered": test.iloc[:, ::-1].rename(columns=str.upper),
        "mislabelled": test.assign(**{target: np.roll(table[target], 60)[120:]}),
    }
    for name, part in parts.items():
        part.to_csv(f"{name}.csv", index=False)
    datasets = {name: settings | {"path": "training.csv", "test": f"{name}.csv"} for name in list(parts)[1:]}
    run = gpvision.run({"task": task, "datasets": datasets, "methods": {method: {}}, "seeds": 1}, "run")
    scores = run.metrics[run.metrics.metric == metric].set_index("dataset").value
    assert scores["plain"] == scores["reordered"] != scores["mislabelled"]
    assert len({path.read_bytes() for path in run.models().values()}) == 1
    if "kind" not in settings:
        model = next(iter(run.models().values()))
        assert gpvision.evaluate(model, "plain.csv")[metric] == pytest.approx(scores["plain"])
