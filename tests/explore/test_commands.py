import runpy

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.explore.commands import TARGETS
from gpvision.gp import Cases, Language, Program, Team
from gpvision.harness import registry
from gpvision.harness.contracts import Specimens
from gpvision.harness.models import teams_of, with_teams
from tests.explore.conftest import command, model_data, team_data
from tests.test_every_method import fitted_on_toy
from tests.test_released_models import RELEASED

SLOW_TO_FIT = ("anomaly", "faces")
BUILT_IN_TASKS = [
    name for name, target in registry.installed("tasks").items() if target.startswith("gpvision.")
]


@pytest.fixture
def model_file(motion_run):
    return motion_run.models()["room/paper/1"]


@pytest.mark.parametrize("task", BUILT_IN_TASKS)
def test_every_tasks_evolved_model_can_be_explored_and_exported(task, tmp_path, monkeypatch):
    monkeypatch.setattr("gpvision.plugins.motion.commands.explore.EXAMPLE_FRAMES", 20)
    offered = registry.offered(task, "methods")
    # The first of these that a task offers has teams. Feature programs have none, and tests of their own.
    method = next(name for name in ("regions", "gp", "paper", "best") if name in offered)
    released = RELEASED / f"format-1/{task}.{method}.gpv"
    model = gpvision.load(released) if task in SLOW_TO_FIT else fitted_on_toy(task, method)
    shown = model_data(gpvision.explorer(model))
    assert [team["size"] for team in team_data(shown)] == [team.size for team in teams_of(model).values()]
    assert all(stage["text"] for stage in shown["stages"])
    for target in TARGETS:
        gpvision.export(model, tmp_path / target, to=target)
    assert teams_of(gpvision.load(tmp_path / "gpv")).keys() == teams_of(model).keys()
    assert "expression" in runpy.run_path(tmp_path / "sympy")
    assert any(name.startswith("score") for name in runpy.run_path(tmp_path / "python"))


def test_a_model_in_a_run_is_shown_on_the_runs_data(model_file, tmp_path):
    assert command("explore", model_file, "--out", tmp_path / "page.html") == 0
    model = model_data((tmp_path / "page.html").read_text("utf-8"))
    assert model["origin"] == "the run's data" and model["evaluation"]["labelled"]


def test_a_model_is_shown_on_a_clip_without_labels(model_file, clip):
    model = model_data(gpvision.explorer(model_file, on=clip / "frames"))
    assert not model["evaluation"]["labelled"]
    assert [frame["size"] for frame in model["frames"]] == [[96, 72]] * 12


def test_any_program_of_the_front_becomes_a_model(motion_run, model_file, tmp_path):
    cutouts = np.random.default_rng(0).uniform(0, 40, (200, 12, 12))
    for program in gpvision.load(model_file).team.evolutions[0].front:
        chosen = f"room/paper/1/tree1/size{len(program)}"
        gpvision.export(motion_run.folder, tmp_path / "chosen.gpv", to="gpv", program=chosen)
        np.testing.assert_array_equal(
            gpvision.load(tmp_path / "chosen.gpv").team.programs[0](cutouts), program(cutouts)
        )


def test_a_run_exports_its_first_model_and_says_so(motion_run, tmp_path, capsys):
    assert command("export", motion_run.folder, "--to", "latex", "--out", tmp_path / "tree.tex") == 0
    assert "exporting room/paper/0" in capsys.readouterr().err
    assert (tmp_path / "tree.tex").read_text().startswith(r"\begin{align*}")


def test_a_team_that_gets_no_cases_is_still_drawn(monkeypatch, caplog):
    task = type(registry.task("rainfall"))
    monkeypatch.setattr(task, "data_to_explore", lambda *_: "days")
    monkeypatch.setattr(task, "specimens", lambda *_: Specimens(Cases.of(np.empty((0, 3)))))
    (team,) = team_data(model_data(gpvision.explorer(fitted_on_toy("rainfall", "gp"))))
    assert "no cases" in caplog.text and "evaluation" not in team and team["members"][0]["front"]


def test_pruning(model_file, clip, tmp_path):
    out = tmp_path / "pruned.gpv"
    gpvision.export(model_file, out, to="gpv", prune=1, on=clip / "frames", labels=clip / "masks")
    assert gpvision.load(out).team.size == 1 < gpvision.load(model_file).team.size


def test_pruning_keeps_a_teams_score_and_not_just_its_sign(tmp_path, monkeypatch):
    toy, task = registry.task("rainfall").toy(), type(registry.task("rainfall"))
    model = registry.method_class("rainfall", "gp")(population=10, generations=0).fit(*toy.training)
    (inputs,) = (team.language.input_count for team in teams_of(model).values())
    language, cases = Language(["mul", "add"], inputs), np.random.default_rng(0).normal(size=(200, inputs))
    programs = [
        Program.parse(text, language) for text in ("mul(Att[0], 2)", "add(Att[0], mul(Att[1], 1e-6))")
    ]
    team = Team(programs, [[-99, 99]] * 2, [[1], [1]], [0])
    monkeypatch.setattr(task, "data_to_explore", lambda *_: cases)
    monkeypatch.setattr(
        task, "specimens", lambda *_: Specimens(Cases.of(cases), cases[:, 0] > 0, ("no", "yes"))
    )
    model = with_teams(model, dict.fromkeys(teams_of(model), team))
    gpvision.export(model, tmp_path / "pruned.gpv", to="gpv", prune=0.001, on="cases")
    (pruned,) = teams_of(gpvision.load(tmp_path / "pruned.gpv")).values()
    assert list(map(str, pruned.programs)) == ["mul(Att[0], 2.0)", "Att[0]"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "pyton"], "did you mean 'python'"),
        (["--to", "c", "--program", "tree2"], "unknown program 'tree2'"),
        (["--to", "c", "--prune", "0.01"], "go together"),
        (["--to", "c", "--labels", "masks"], "--labels needs --on"),
        (["--to", "c", "--prune", "0", "--on", "absent.mp4"], "absent.mp4"),
    ],
)
def test_mistakes(model_file, tmp_path, capsys, options, message):
    assert command("export", model_file, "--out", tmp_path / "out", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_model_is_not_overwritten(model_file):
    with pytest.raises(gpvision.InputError, match="already an input"):
        gpvision.export(model_file, model_file, to="gpv")


def test_a_model_without_a_program_is_refused(tmp_path):
    toy = registry.task("rainfall").toy()
    model = registry.method_class("rainfall", "majority")().fit(*toy.training)
    with pytest.raises(gpvision.InputError, match="no evolved program"):
        gpvision.explorer(model, tmp_path / "page.html")


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_fitted_estimator_is_saved_exported_and_explored(classes, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).random((200, 2)) * [1000, 1], columns=["mass", "tilt"])
    y = X.mass / 1000 + X.tilt
    y = pd.qcut(y, classes, labels=["1.10", "b", 'c"'][:classes]).astype(str) if classes else y
    kind = gpvision.GPClassifier if classes else gpvision.GPRegressor
    model = kind(population=50, generations=5, callback=lambda _: None).fit(X, y)
    gpvision.save(model, tmp_path / "model.gpv")
    np.testing.assert_array_equal(gpvision.load(tmp_path / "model.gpv").predict(X), model.predict(X))
    for target in TARGETS:
        gpvision.export(model, tmp_path / target, to=target)
    exported = runpy.run_path(tmp_path / "python")
    answers = model.decision_function(X) if classes else model.predict(X)
    np.testing.assert_array_equal(exported["scores"](X).squeeze(), answers)
    assert exported.get("CLASSES") == (sorted(set(y)) if classes else None)
    evaluation = model_data(gpvision.explorer(model, on=X[["tilt", "mass"]], labels=y))["evaluation"]
    assert evaluation["basis"] == "200 cases"
    assert next(iter(evaluation["results"][0]["scores"].values())) == pytest.approx(model.score(X, y), 1e-4)
    X.to_csv(tmp_path / "rows.csv", index=False)
    for more in ((), ("--on", tmp_path / "rows.csv")):
        assert command("explore", tmp_path / "model.gpv", "--out", tmp_path / "page.html", *more) == 0


def test_a_smaller_model_is_picked_from_the_front(tmp_path):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 4))
    labels = rows[:, 0] * rows[:, 1] + rows[:, 2] ** 2 - rows[:, 3] > 1
    model = gpvision.GPClassifier(population=60, generations=4, team_size=5, random_state=0).fit(rows, labels)
    front = gpvision.front(model)
    sizes = [each.size for each in front]
    assert len(sizes) > 1
    assert sizes == sorted(set(sizes))
    assert (front[-1].model.predict(rows) == model.predict(rows)).all()
    written = gpvision.export(model, tmp_path / "small.gpv", to="gpv", max_nodes=sizes[-1] - 1)
    assert written == (tmp_path / "small.gpv").read_bytes()
    assert gpvision.front(tmp_path / "small.gpv")[-1].size <= sizes[-2]
    assert (gpvision.load(tmp_path / "small.gpv").predict(rows) == front[-2].model.predict(rows)).all()
    assert "def scores" in gpvision.export(model, to="python", max_nodes=sizes[0])
    with pytest.raises(gpvision.InputError, match=f"has {sizes[0]} nodes"):
        gpvision.export(model, to="c", max_nodes=sizes[0] - 1)
