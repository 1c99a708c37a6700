import math
import re

import pandas as pd
import pytest

import gpvision
from gpvision.harness.report.curves import first_trees, panels
from gpvision.harness.report.leaders import who_won
from gpvision.harness.report.measures import bounds
from gpvision.harness.report.page import report_html
from gpvision.harness.store.reading import METRICS_COLUMNS


def scores(metric="accuracy", **datasets):
    rows = [
        (dataset, method, seed, "test", metric, value)
        for dataset, methods in datasets.items()
        for method, values in methods.items()
        for seed, value in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=METRICS_COLUMNS)


@pytest.mark.parametrize(
    ("metric", "methods", "headline", "details"),
    [
        ("accuracy", {"a": [0.5, 0.6], "b": [0.7, 0.8]}, "“b” has the highest", "a gap of 0.2000 ± 0.0000."),
        ("error", {"a": [0.5, 0.6], "b": [0.7, 0.8]}, "“a” has the lowest", "a gap of 0.2000 ± 0.0000."),
        ("accuracy", {"a": [0.5, 0.9], "b": [0.7, 0.6]}, "“a” has", "(within the seeds' noise)."),
        (
            "accuracy",
            {"a": [0.5], "b": [0.7], "c": [math.nan]},
            "“b” has",
            "a gap of 0.2000 (one seed only).",
        ),
        ("accuracy", {"a": [1], "b": [1], "c": [0]}, "“a” and “b” share the highest", "(one seed only)."),
        ("error", {"a": [math.inf] * 2, "b": [1, 2]}, "“b” has the lowest", "a gap of inf."),
        ("accuracy", {"a": [0.5]}, "“a” has this test accuracy on d: 0.5000", ""),
    ],
)
def test_the_report_says_who_won_and_how_surely(metric, methods, headline, details):
    finding = who_won(scores(metric, d=methods))
    assert finding.headline.startswith(headline)
    assert finding.details.endswith(details)


def test_a_method_that_ran_on_the_easy_dataset_alone_does_not_lead_the_average():
    finding = who_won(
        scores(
            easy={"a": [0.9], "b": [0.8], "picky": [1]},
            hard={"a": [0.3], "b": [0.2]},
            harder={"a": [0.3], "b": [0.2]},
        )
    )
    assert finding.headline == "“a” has the highest test accuracy on 2 of 3 datasets; “picky” on 1."
    assert finding.details.startswith("Over the datasets, “a” has a mean of 0.5000. Next is “b”")
    assert finding.table["first"].tolist() == ["picky", "a", "a"]


def test_methods_that_tie_at_the_top_share_their_wins():
    methods = {"a": [0.9], "b": [0.9], "c": [0.5]}
    finding = who_won(scores(one=methods, two=methods))
    assert finding.headline == "“a” and “b” share the highest test accuracy on 2 of 2 datasets."
    assert finding.table.next.tolist() == ["c", "c"]


def test_bounds_follow_the_name_unless_the_values_pass_them():
    assert bounds("tp_rate", [0.2, 1]) == (0, 1)
    assert bounds("accuracy", [95]) == bounds("count_error", [0.5]) == (0, math.inf)
    assert bounds("r2", [0.5]) == (-math.inf, 1)
    assert bounds("gain", [-1]) == (-math.inf, math.inf)


def test_links_lead_to_files_that_exist(config, tmp_path):
    run = gpvision.run(config, tmp_path / "run")
    assert re.findall('<a href="(.*?)"', report_html(run)) == ["metrics.csv", "params.csv"]
    (run.folder / "explorer.html").touch()
    assert '<a href="explorer.html"' in report_html(run)


def test_only_equal_losses_share_an_axis(tmp_path):
    small = {"method": "gp", "generations": 1, "team_size": 1, "population": {"sweep": [8, 9]}}
    methods = {"a": small | {"fitness": "mae"}, "b": small | {"fitness": "mse", "population": 8}}
    run = gpvision.run({"task": "fuzzy", "datasets": {"grain": {}}, "methods": methods}, tmp_path)
    shown = {title: set(rows.method) for title, rows in panels(first_trees(run)).items()}
    assert shown == {"grain: gp (mae)": {"a@population=8", "a@population=9"}, "grain: gp (mse)": {"b"}}


def test_many_measures_fit_any_window(config, tmp_path, browser):
    run = gpvision.run(config, tmp_path / "run")
    run.metrics = pd.concat(run.metrics.assign(metric=f"false_alarms_{number}") for number in range(20))
    page = browser.new_page()
    page.set_content(report_html(run))
    for width in (1280, 800, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("td:visible").count() == 2 * 20
        edges = page.locator("td").evaluate_all("cells => cells.map(c => c.getBoundingClientRect().right)")
        assert max(edges) <= width
