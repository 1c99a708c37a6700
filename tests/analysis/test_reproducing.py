import shutil
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gpvision
from gpvision.analysis import reproducing
from gpvision.analysis.paper_page import paper_page
from gpvision.analysis.published import Measure, Paper, Row, Table, experiments_folder, read_published
from gpvision.analysis.standing import standing
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import load_config
from gpvision.harness.documents import read_yaml
from gpvision.harness.run import runner
from gpvision.harness.store.reading import METRICS_COLUMNS

CONFIG = """\
task: guessing
seeds: 4
datasets: {here: {path: numbers.txt, transfer: [away]}, away: {path: gone.txt}}
methods: {paper: {method: guess, noise: 1}, naive: {method: guess, noise: 100}, best: {method: guess, noise: 0.5}}
"""
PUBLISHED = """\
measures: {error: {label: error, digits: 3}}
papers:
  guessing/mean:
    {title: Guesses, source: A paper., their_data: theirs., our_data: ours., tables: [
      {title: Errors, methods: [paper, best], baseline: naive, measures: [error], rows: [
        {name: easy, dataset: here, published: {error: 9}},
        {name: hard, dataset: here, published: {error: 0.001}},
        {dataset: away, published: {error: 1}}]}]}
  absent/plugin:
    {title: Absent, source: Another., their_data: theirs., our_data: ours., tables: [
      {title: Errors, methods: [paper], measures: [error], rows: [{dataset: any}]}]}
"""


@pytest.fixture
def out(tmp_path, monkeypatch):
    """Where two made-up papers' tables go."""
    files = {"published.yaml": PUBLISHED, "guessing/mean.yaml": CONFIG, "guessing/numbers.txt": "1 2 6"}
    for name, text in (files | {"absent/plugin.yaml": "task: absent"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setitem(registry.installed("tasks"), "guessing", "tests.harness.guessing:Guessing")
    monkeypatch.setattr(reproducing, "experiments_folder", lambda: tmp_path)
    return tmp_path / "results"


def test_every_number_comes_from_the_metrics_and_a_shortfall_shows(out):
    gpvision.tables(out=out, jobs=1)
    scores = pd.read_csv(out / "runs/guessing-mean/metrics.csv").pivot(
        index="seed", columns="method", values="value"
    )
    cells = pd.read_csv(out / "guessing-mean.csv").set_index(["row", "method"])
    ours = cells.loc["hard", "paper"]
    interval = np.clip(stats.t.interval(0.95, 3, scores.paper.mean(), scores.paper.sem()), 0, None)
    np.testing.assert_allclose(
        [ours["mean"], ours.low, ours.high], [scores.paper.mean(), *interval], atol=1e-9
    )
    # The table has six tests, and their p-values are equal here.
    assert ours.p_against_baseline == pytest.approx(
        min(1, 6 * stats.ttest_rel(scores.paper, scores.naive).pvalue)
    )
    assert cells.verdict.xs("paper", level="method").tolist() == ["reached", "short", "not run"]
    page = (out / "guessing-mean.md").read_text()
    assert f"SHORT by {scores.paper.mean() - 0.001:.3f}, within the interval, on other data |" in page
    assert "| away | error | 1 | not run |  | not run | not run |" in page
    assert "the data for away is missing" in page
    assert "SHORT" in (out / "guessing-mean.tex").read_text()
    assert "the plugin absent is not installed" in (out / "absent-plugin.md").read_text()
    assert (
        "| 1 not run, 1 reached, 1 short, on other data; 3 of our 9 cells are not run |"
        in (out / "README.md").read_text()
    )


def test_a_second_call_runs_nothing_and_writes_the_same(out, monkeypatch):
    def written():
        return {path: path.read_bytes() for path in out.rglob("*.*") if path.is_file()}

    gpvision.tables(["guessing"], out, jobs=1)
    first = written()
    monkeypatch.delattr(runner, "run_job")
    assert gpvision.tables(["guessing/mean"], out) == [out / "guessing-mean.md"]
    assert written() == first


@pytest.mark.parametrize("lacking", ["all data", "some data", "the plugin", "a method"])
def test_a_page_keeps_the_results_that_a_run_lacks(out, tmp_path, monkeypatch, caplog, lacking):
    def pages():
        return {path.name: path.read_bytes() for path in out.glob("*.*")}

    (tmp_path / "guessing/gone.txt").write_text("3 4")
    gpvision.tables(out=out, jobs=1)
    committed = pages()
    assert "guessing-mean-1.png" in committed
    shutil.rmtree(out / "runs")
    for name in {"all data": ("gone", "numbers"), "some data": ("gone",)}.get(lacking, ()):
        (tmp_path / f"guessing/{name}.txt").unlink()
    if lacking == "the plugin":
        monkeypatch.delitem(registry.installed("tasks"), "guessing")
    with pytest.raises(InputError, match="it failed") if lacking == "a method" else nullcontext():
        gpvision.tables((), out, {"methods.best.fails": "user"} if lacking == "a method" else {}, jobs=1)
    assert pages() == committed
    assert "guessing-mean.md is left as it is" in caplog.text


def test_two_methods_that_the_seed_does_not_change_get_no_test():
    table = Table(title="T", methods=("paper",), baseline="naive", measures=("f",), rows=(Row(dataset="d"),))
    paper = Paper(title="", source="", their_data="", our_data="", tables=(table,))
    rows = [
        ("d", name, seed, "test", "f", f)
        for seed in range(3)
        for name, f in (("paper", 0.81), ("naive", 0.8))
    ]
    cells = standing(paper, {"f": Measure(label="F")}, pd.DataFrame(rows, columns=METRICS_COLUMNS))
    assert cells.p_against_baseline.isna().all()


@pytest.mark.parametrize(
    ("differs", "verdict"), [("on another clip", "reached, on another clip"), ("", "reached")]
)
def test_a_papers_best_run_is_judged_against_ours(differs, verdict):
    rows = tuple(Row(name=split, dataset="d", split=split, published={"rate": 0.95}) for split in ("a", "b"))
    table = Table(title="T", methods=("paper",), measures=("rate",), rows=rows, best_run_on="b")
    paper = Paper(title="", source="", their_data="", our_data="", differs=differs, tables=(table,))
    values, measures = {"a": (1, 0.9, 0.5), "b": (0.6, 0.96, 0.7)}, {"rate": Measure(label="rate")}
    scores = [("d", "paper", seed, split, "rate", values[split][seed]) for split in "ab" for seed in range(3)]
    cells = standing(paper, measures, pd.DataFrame(scores, columns=METRICS_COLUMNS))
    # One run stands for both splits, though another did better on the first.
    assert cells[["best_run", "verdict", "high"]].to_numpy().tolist() == [
        [0.9, "short", 1],
        [0.96, "reached", 1],
    ]
    page = paper_page("name", paper, measures, cells, [])
    assert f"| 0.75 ± 0.46 (3) | 0.96 | best run {verdict} |" in page.markdown()
    assert "best run SHORT by 0.05" in page.markdown()
    assert all(axis.get_xlim()[1] < 1.05 for axis in page.sections[0].figure.axes)


def test_changed_settings_and_failed_jobs_are_stated(out):
    with pytest.raises(InputError, match="it failed"):
        gpvision.tables(["guessing"], out, ["seeds=2", "methods.best.fails=user"], jobs=1)
    page = (out / "guessing-mean.md").read_text()
    assert "Run with seeds = 2." in page
    assert "2 jobs failed" in page


def test_mistakes_are_named_and_a_readme_is_spared(out):
    with pytest.raises(InputError, match="did you mean 'guessing'"):
        gpvision.tables(["guesing"], out)
    with pytest.raises(InputError, match="none of these tables' configs"):
        gpvision.tables(["guessing"], out, ["methods.bset.noise=1"])
    out.mkdir()
    (out / "README.md").write_text("Mine.")
    with pytest.raises(InputError, match="would overwrite"):
        gpvision.tables(out=out)


@pytest.mark.parametrize(
    ("name", "paper"), read_published(experiments_folder()).papers.items(), ids=lambda _: ""
)
def test_the_published_tables_name_what_the_configs_run(name, paper):
    path = experiments_folder() / f"{name}.yaml"
    variants = load_config(path, without_missing_data=True).variants
    for table in paper.tables:
        for row in table.rows:
            assert {row.ours or table.methods[0], *table.columns[1:]} <= variants.keys()
            assert set(row.datasets) <= read_yaml(path)["datasets"].keys()
