from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.pictures import read_picture, write_picture
from gpvision.errors import InputError
from gpvision.harness.config.experiment import load_config
from gpvision.harness.contracts import Job
from gpvision.harness.store.reading import Run
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.base import AspectRatio
from gpvision.plugins.silhouettes.datasets import MaskFolders
from gpvision.plugins.silhouettes.evolved import ShapePrograms
from gpvision.plugins.silhouettes.task import SilhouettesTask

SUBJECT = r"\w+/subject\d"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, random = tmp_path_factory.mktemp("masks"), np.random.default_rng(1)
    sources = {"People/hall": puppets.person, "People/yard": puppets.person}
    for source, make in (sources | {"dogs/park": puppets.animal, "cars/road": puppets.vehicle}).items():
        for index in range(15):
            write_picture(root / source / f"subject{index % 5}-{index}.png", np.pad(make(random), 10))
    return root


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.gpv"
    assert gpvision.train(folder, path, task="silhouettes", method="paper").held_out["accuracy"] > 0.5
    return path


def test_no_fit_sees_a_subject_or_source_that_it_is_scored_on(folder):
    dataset = MaskFolders(path=folder, subject=SUBJECT, folds=4, leave_sources_out=True)
    data, tested = dataset.load(), []
    group_of = {id(shape): group for shape, group in zip(data.pictures, data.groups, strict=True)}

    class Spy(AspectRatio):
        def fit(self, shapes, human):
            self.seen = {group_of[id(shape)] for shape in shapes}
            return super().fit(shapes, human)

        def predict(self, shapes):
            assert not self.seen & {group_of[id(shape)] for shape in shapes}
            tested.extend(shapes)
            return super().predict(shapes)

    scores = SilhouettesTask().run(Job(dataset, data, Spy, seed=0)).scores
    assert (len(set(data.groups)), len(tested)) == (20, 120)
    assert set(scores) == {"test", "without-hall", "without-yard", "without-park", "without-road"}
    assert "specificity" not in scores["without-hall"]


def test_a_run_reports_sources_left_out_and_figures(folder, tmp_path):
    dataset = {"path": folder, "subject": SUBJECT, "folds": 3, "leave_sources_out": True}
    methods = {"paper": {"epochs": 4}, "whole": {"method": "paper", "alpha": None, "step": 15, "epochs": 4}}
    gpvision.run({"task": "silhouettes", "datasets": {"toy": dataset}, "methods": methods}, tmp_path, jobs=1)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Each source left out", "centroid profile"))
    assert len(Run(tmp_path).table("predictions")) == 120


def test_apply_labels_what_it_can_and_explains_the_rest(folder, model, tmp_path, caplog):
    person = read_picture(folder / "People/hall/subject0-0.png", grey=True)
    write_picture(tmp_path / "in/a.png", 255 - person)
    write_picture(tmp_path / "in/b.png", read_picture(folder / "cars/road/subject0-0.png") // 255)
    write_picture(tmp_path / "in/c.png", 0 * person)
    write_picture(tmp_path / "in/d.png", np.hstack([person, 0 * person, person]))
    gpvision.apply(model, tmp_path / "in", csv=tmp_path / "out.csv", pictures=tmp_path / "marked")
    rows = pd.read_csv(tmp_path / "out.csv").fillna({"label": ""})
    assert rows.label.tolist() == ["human", "not human", "", "human"]
    assert (rows.x[0], rows.y[0]) == (10, 10)
    assert "dark side" in rows.note[0]
    assert "only the largest" in rows.note[3]
    assert "c.png: the mask is empty" in caplog.text
    assert read_picture(tmp_path / "marked/b.png").mean() > 50
    with pytest.raises(InputError, match=r"c\.png: the mask is empty"):
        gpvision.apply(model, tmp_path / "in/c.png", csv=tmp_path / "empty.csv")


def test_apply_takes_stills_with_their_background(folder, model, tmp_path):
    mask = read_picture(folder / "People/hall/subject0-0.png") > 0
    scene = np.random.default_rng(0).integers(120, 200, mask.shape, np.uint8)
    write_picture(tmp_path / "empty.png", scene)
    write_picture(tmp_path / "visitor.png", np.where(mask, 30, scene))
    gpvision.apply(model, tmp_path, subtract=tmp_path / "empty.png", csv=tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").label.tolist() == ["human"]


def test_the_folder_of_people_can_be_named(folder, model, tmp_path):
    assert gpvision.evaluate(model, folder)["accuracy"] > 0.95
    assert gpvision.evaluate(model, folder, classes=["dogs", "cars"])["accuracy"] < 0.05
    with pytest.raises(InputError, match="name it with --classes"):
        gpvision.train([folder / "dogs", folder / "cars"], tmp_path / "m.gpv", task="silhouettes")
    with pytest.raises(InputError, match="did you mean 'People'"):
        gpvision.evaluate(model, folder, classes=["people"])


def test_evaluate_keeps_to_the_folders_of_people_that_training_had(folder, tmp_path):
    gpvision.train(folder, tmp_path / "m.gpv", task="silhouettes", method="paper", classes=["dogs"])
    scores = gpvision.evaluate(tmp_path / "m.gpv", folder)
    assert scores == gpvision.evaluate(tmp_path / "m.gpv", folder, classes=["dogs"])
    assert scores != gpvision.evaluate(tmp_path / "m.gpv", folder, classes=["People"])


def test_the_empty_scene_is_not_written_to(folder, model, tmp_path):
    write_picture(empty := tmp_path / "empty.png", np.zeros((8, 8), np.uint8))
    with pytest.raises(InputError, match="already an input"):
        gpvision.apply(model, folder, subtract=empty, csv=empty, overwrite=True)


def test_specimens_are_what_the_team_reads(folder):
    data = MaskFolders(path=folder).load()
    fitted = ShapePrograms(team_size=2, generations=2).fit(data.pictures, data.human)
    specimens = SilhouettesTask().specimens(fitted, data, "team")
    answers = fitted.state()["team"](specimens.cases)[:, 0] > 0
    np.testing.assert_array_equal(answers, fitted.predict(data.pictures) > 0.5)


def test_the_experiment_reads_the_stated_side_views(real_data):
    real_data("silhouettes")
    config = load_config(Path(gpvision.__file__).parents[1] / "experiments/silhouettes/human.yaml")
    data = config.datasets["side-views"].settings.load()
    assert (data.human.sum(), (~data.human).sum()) == (720, 327 + 180)
    assert len(set(data.groups[data.human])) == 20
    assert len(set(data.groups[data.sources == "eth80"])) == 30
