from pathlib import Path

import pandas as pd
import pytest

import gpvision
from gpvision.errors import InputError

EXPERIMENTS = Path(__file__).parents[3] / "experiments/ranking"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    quick = {"seeds": 1, "methods.gp.generations": 20}
    return gpvision.run(EXPERIMENTS / "candidates.yaml", tmp_path_factory.mktemp("run"), quick)


def ranked(folder, criteria, source):
    (folder / "criteria.yaml").write_text(f"criteria: {criteria}")
    gpvision.train(folder / "criteria.yaml", folder / "m.gpv", task="ranking")
    gpvision.apply(
        folder / "m.gpv", source, csv=folder / "ranked.csv", pictures=folder / "pictures", overwrite=True
    )
    return pd.read_csv(folder / "ranked.csv")


def test_the_ranked_table_has_ties_shares_and_limits(tmp_path):
    (tmp_path / "offers.csv").write_text("offer,skill,fee\na,2,10\nb,8,20\nc,2,10\nd,1,40\n")
    rows = ranked(tmp_path, "{skill: {weight: 1}, fee: {weight: 1, kind: cost}}", tmp_path / "offers.csv")
    assert list(rows) == ["offer", "skill", "fee", "score", "rank", "tied", "skill_share", "fee_share"]
    assert list(rows.offer) == ["b", "a", "c", "d"]
    assert list(rows["rank"]) == [1, 2, 2, 4]
    assert list(rows.tied) == [False, True, True, False]
    assert list(rows.skill_share + rows.fee_share) == list(rows.score) == [0.75, 0.625, 0.625, 0.1875]
    skill = pd.read_csv(tmp_path / "ranked-sensitivity.csv").iloc[0]
    assert (skill.lowest, skill.highest, skill.winner_below) == (0.4, 1, "a")
    assert (tmp_path / "pictures/offers.png").exists()


def test_the_sensitivity_file_never_replaces_an_input(tmp_path):
    (tmp_path / "ranked-sensitivity.csv").write_text("skill\n1\n")
    with pytest.raises(InputError, match="would be overwritten"):
        ranked(tmp_path, "{skill: {weight: 1}}", tmp_path / "ranked-sensitivity.csv")


def test_gp_imitates_the_weights_and_the_report_says_so(run):
    scores = run.metrics.pivot(index="method", columns="metric", values="value")
    assert scores.spearman["paper"] == pytest.approx(1)
    assert scores.spearman["gp"] > scores.spearman["equal-weights"]
    assert "scored by the rules themselves" in (run.folder / "report.html").read_text("utf-8")


def test_a_runs_methods_are_ranked(run, tmp_path):
    criteria = "{spearman: {weight: 1}, seconds: {weight: 0, kind: cost}, bytes: {weight: 0.1, kind: cost}}"
    rows = ranked(tmp_path, criteria, run.folder)
    assert list(rows.method) == ["paper", "equal-weights", "gp"]
    assert rows.bytes[2] == run.models()["candidates/gp/0"].stat().st_size
    with pytest.raises(InputError, match="unknown column 'accuracy'"):
        ranked(tmp_path, "{accuracy: {weight: 1}}", run.folder)


def test_gp_learns_known_scores_that_the_weights_miss(tmp_path):
    rows = [(f"n{a}{b}", a, b, min(a, b)) for a in range(1, 8) for b in range(1, 8)]
    pd.DataFrame(rows, columns=["name", "a", "b", "score"]).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "c.yaml").write_text("criteria: {a: {weight: 1}, b: {weight: 1}}")
    inputs = [tmp_path / "c.yaml", tmp_path / "t.csv"]
    evolved = gpvision.train(inputs, tmp_path / "gp.gpv", task="ranking", method="gp").held_out
    weighted = gpvision.train(inputs, tmp_path / "sum.gpv", task="ranking").held_out
    assert evolved["spearman"] > 0.97 > weighted["spearman"]
    gpvision.apply(tmp_path / "gp.gpv", tmp_path / "t.csv", csv=tmp_path / "ranked.csv")
    assert pd.read_csv(tmp_path / "ranked.csv").name[0] == "n77"
    with pytest.raises(InputError, match="learns from examples"):
        gpvision.train(inputs[0], tmp_path / "gp.gpv", task="ranking", method="gp")


def test_an_index_column_hides_no_duplicate(tmp_path):
    pd.DataFrame({"offer": ["a", "b", "a"], "skill": [2, 8, 3]}).to_csv(tmp_path / "offers.csv")
    with pytest.raises(InputError, match="row 4: a duplicate of row 2"):
        ranked(tmp_path, "{skill: {weight: 1}}", tmp_path / "offers.csv")
