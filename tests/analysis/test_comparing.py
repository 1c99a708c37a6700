import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.cli import main
from gpvision.errors import InputError
from gpvision.harness.report.tables import summary
from gpvision.harness.store.reading import METRICS_COLUMNS

ODD = r"<b>|50%_&#$x$\input{y}"


@pytest.fixture
def scores(tmp_path):
    """On each of seven datasets, `good` beats two methods that differ by noise alone."""
    noise = np.random.default_rng(1).normal(0, 0.01, (7, 3, 10))
    rows = [
        (f"d{d}", method, seed, "test", metric, value)
        for (d, m, seed), jitter in np.ndenumerate(noise)
        for method, accuracy in [(("plain", "good", ODD)[m], 0.5 + 0.05 * d + 0.1 * (m == 1) + jitter)]
        for metric, value in (("accuracy", accuracy), ("mean_error", 1 - accuracy))
    ]
    pd.DataFrame(rows, columns=METRICS_COLUMNS).to_csv(tmp_path / "metrics.csv", index=False)
    return tmp_path / "metrics.csv"


@pytest.mark.parametrize("metric", [None, "mean_error"])
def test_a_real_lead_is_found_and_noise_is_not(scores, metric):
    comparison = gpvision.compare(scores, metric=metric)
    tests = comparison.wilcoxon
    assert set(tests.verdict[tests["first"] == "good"]) == {"good is better"}
    assert set(tests.verdict[tests["first"] != "good"]) == {"may be noise"}
    assert tests.holm_p[0] == pytest.approx(3 * 2 / 2**10)
    assert tests.query("dataset == 'all datasets'").pairs.tolist() == [7, 7, 7]
    assert (comparison.friedman.holm_p < 0.05).tolist() == [True] * 8
    assert set(comparison.summary.query("method == 'good'").mean_rank) == {1}
    assert comparison.summary.query("winner").method.tolist() == ["good"] * 8
    won = tests[tests["first"] == "good"]
    assert set(won.rank_biserial) == set(won.a12.dropna()) == {1}
    assert won.a12.isna().tolist() == (won.dataset == "all datasets").tolist()


def test_the_best_mean_is_bold_and_only_a_tested_winner_is_starred(tmp_path):
    lucky = gpvision.compare(written(tmp_path / "a.csv", low=[1, 2], high=[2, 3]))
    assert "| low | **1.500 ± 6.353 (2)** |" in lucky.page.markdown()
    assert lucky.wilcoxon.a12[0] == 3.5 / 4
    sure = gpvision.compare(written(tmp_path / "a.csv", low=range(6), high=range(1, 7))).page.latex()
    assert r"\textbf{2.500 $\pm$ 1.963 (6) *}" in sure
    assert r"\caption{error rate on the split test; lower is better. Scores." in sure
    assert r"\label{tab:comparison-test-error-rate-scores}" in sure


def test_the_direction_can_be_given(scores):
    assert set(gpvision.compare(scores, better="lower").summary.query("method == 'good'").mean_rank) == {3}


def test_names_stay_text_in_markdown_and_latex(scores, tmp_path):
    gpvision.compare(scores, tmp_path / "out")
    assert r"| \<b\>\|50%\_\&#\$x\$\\input{y} |" in (tmp_path / "out/comparison.md").read_text()
    assert r"\textbackslash{}input\{y\}" in (tmp_path / "out/comparison.tex").read_text()
    latex = shutil.which("pdflatex") or pytest.skip("needs pdflatex")
    document = r"\documentclass{article}\usepackage{graphicx}\begin{document}\input{comparison}\end{document}"
    compiled = subprocess.run([latex, "-halt-on-error", document], cwd=tmp_path / "out", capture_output=True)
    assert compiled.returncode == 0, compiled.stdout.decode()


def test_runs_are_told_apart_and_their_evolutions_compared(tmp_path, capsys):
    def run(name, population):
        methods = {"gp": {"population": population, "generations": 2, "team_size": 2}, "mean": {}}
        datasets = {"grain": {}}
        seeds = [0, 1] if name == "small" else [1, 2]
        config = {"task": "fuzzy", "seeds": seeds, "datasets": datasets, "methods": methods}
        return str(gpvision.run(config, tmp_path / name).folder)

    with pytest.raises(SystemExit, match="0"):
        main(["compare", run("small", 10), run("large", 30), "--out", str(tmp_path / "out")])
    printed = capsys.readouterr().out
    assert "mape on the split test; lower is better" in printed
    assert "too few shared seeds to tell" in printed
    assert "| grain | large: gp | 2 |" in printed.partition("Tree sizes")[2]
    summary = pd.read_csv(tmp_path / "out/comparison-summary.csv")
    assert set(summary.method) == {"small: gp", "large: gp", "small: mean", "large: mean"}
    assert "![Convergence](comparison-4.png)" in (tmp_path / "out/comparison.md").read_text()
    assert (tmp_path / "out/comparison-4.png").read_bytes().startswith(b"\x89PNG")


def test_mistakes_are_named(scores, tmp_path):
    with pytest.raises(InputError, match="did you mean 'accuracy'"):
        gpvision.compare(scores, metric="acuracy")
    with pytest.raises(InputError, match="not a finished run"):
        gpvision.compare(tmp_path / "nowhere")
    lines = scores.read_text().splitlines()
    for last, problem in (
        (lines[1], "row 4: an earlier row"),
        ("a,b,0,test,c,high", "row 4, column 'value'"),
    ):
        scores.write_text("\n".join([*lines[:3], last]))
        with pytest.raises(InputError, match=problem):
            gpvision.compare(scores)


def written(path, **methods):
    rows = [
        ("d", name, seed, "test", "error rate", value)
        for name, values in methods.items()
        for seed, value in enumerate(values)
    ]
    pd.DataFrame(rows, columns=METRICS_COLUMNS).to_csv(path, index=False)
    return path


def test_infinite_scores_count_and_undefined_ones_are_named(tmp_path):
    path = written(tmp_path / "a.csv", wild=[1] * 3 + [np.inf] * 17, steady=[2] * 18 + [np.nan, np.inf])
    comparison = gpvision.compare([path, tmp_path / "../" / tmp_path.name / "a.csv"], tmp_path / "out")
    assert comparison.wilcoxon[["pairs", "verdict"]].to_numpy().tolist() == [[19, "steady is better"]]
    assert "1 jobs failed, are unfinished or have no value" in comparison.page.markdown()
    with pytest.raises(InputError, match="has no values"):
        gpvision.compare(written(path, empty=[np.nan] * 2))


def test_the_leader_of_many_is_corrected_for_every_pair(tmp_path):
    path = written(tmp_path / "a.csv", **{f"m{k}": k + np.arange(12) * (1 + k / 10) for k in range(8)})
    tests = gpvision.compare(path).wilcoxon
    assert list(tests["first"]) == ["m0"] * 7
    assert tests.holm_p.min() == pytest.approx(28 * 2 / 2**12)


def test_plus_minus_means_the_same_in_a_report_and_in_a_comparison(tmp_path):
    rows = [("d", "m", seed, "test", "accuracy", value) for seed, value in enumerate((0.5, 0.6, 0.7))]
    metrics = pd.DataFrame(rows, columns=METRICS_COLUMNS)
    metrics.to_csv(tmp_path / "metrics.csv", index=False)
    assert summary(metrics).accuracy[0] == "0.6000 ± 0.2484"
    assert "0.6000 ± 0.2484" in gpvision.compare(tmp_path / "metrics.csv").page.markdown()


def test_one_result_that_every_seed_repeats_is_no_finding(tmp_path):
    rows = [("d", name, seed, "test", "f", f) for seed in range(9) for name, f in (("a", 0.81), ("b", 0.8))]
    pd.DataFrame(rows, columns=METRICS_COLUMNS).to_csv(tmp_path / "metrics.csv", index=False)
    assert "the seed changes neither" in gpvision.compare(tmp_path / "metrics.csv").wilcoxon.verdict[0]


def test_a_comparison_replaces_only_an_earlier_one(tmp_path):
    rows = [("d", name, seed, "test", "f", seed) for seed in range(2) for name in "ab"]
    pd.DataFrame(rows, columns=METRICS_COLUMNS).to_csv(scores := tmp_path / "metrics.csv", index=False)
    for name in ("comparison.md", "comparison-9.png"):
        (tmp_path / name).write_text("Mine.")
    with pytest.raises(InputError, match=r"comparison\.md exists.*--overwrite"):
        gpvision.compare(scores, tmp_path)
    gpvision.compare(scores, tmp_path, overwrite=True)
    gpvision.compare(scores, tmp_path)
    assert (tmp_path / "comparison-9.png").read_text() == "Mine."


def test_a_seed_whose_row_is_misspelt_is_counted_as_left_out(tmp_path, caplog):
    rows = [("d", "m", seed, split, "f", seed) for seed, split in enumerate(("test", "test", "Test."))]
    pd.DataFrame(rows, columns=METRICS_COLUMNS).to_csv(tmp_path / "metrics.csv", index=False)
    gpvision.compare(tmp_path / "metrics.csv")
    assert "1 of d/m" in caplog.text
