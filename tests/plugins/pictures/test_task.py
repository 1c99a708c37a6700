import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.pictures import read_picture, write_picture
from gpvision.errors import InputError
from gpvision.harness.config.experiment import load_config
from gpvision.harness.store.reading import Run
from gpvision.plugins.pictures import datasets
from gpvision.plugins.pictures.best import ImageClassifier
from gpvision.plugins.pictures.datasets import Digits, Folders
from gpvision.plugins.pictures.hog import HogSvm
from gpvision.plugins.pictures.network import DescriptorNetwork
from gpvision.plugins.pictures.paper import PaperNetwork
from gpvision.plugins.pictures.regions import RegionPrograms
from gpvision.plugins.pictures.task import PicturesTask

CLASSES = ("=rings", "red stripes", "stripes")


def drawn(name, random):
    picture = random.integers(150, 220, (*random.integers(40, 60, 2), 3), np.uint8)
    if name == "=rings":
        return cv2.circle(picture, random.integers(15, 30, 2).tolist(), 12, (0, 0, 0), 2)
    picture[random.integers(6) :: 6] = (0, 0, 200) if name == "red stripes" else 60
    return picture


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, random = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0)
    for name in CLASSES:
        for index in range(12):
            picture = drawn(name, random)
            write_picture(root / name / f"{index}.png", picture)
            write_picture(root / name / "copies" / f"{index}.bmp", picture)
    return root


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.gpv"
    assert gpvision.train(folder, path, task="pictures", max_nodes=60).held_out["accuracy"] == 1
    return path


@pytest.mark.parametrize(
    ("method", "least"),
    [
        (PaperNetwork(size=(8, 8)), 0.8),
        (RegionPrograms(team_size=2, generations=5), 0.7),
        (DescriptorNetwork(copies=0), 0.9),
        (HogSvm(), 0.85),
        (ImageClassifier(programs=6, sample=150, alterations=()), 0.85),
    ],
)
def test_methods_learn_the_digits(method, least):
    digits = Digits().load()
    method.fit(digits.pictures[:500], digits.labels[:500])
    assert np.mean(method.predict(digits.pictures[500:800]) == digits.labels[500:800]) > least
    odd = [np.zeros((1, 1), np.uint8), np.full((3, 700, 3), 255, np.uint8)]
    np.testing.assert_allclose(method.predict_proba(odd).sum(axis=1), 1, rtol=1e-5)


def test_a_run_keeps_copies_in_one_fold_and_tabulates_iterations(folder, tmp_path):
    dataset = {"path": folder, "merge": {"striped": ["red stripes", "stripes"]}, "positive": "striped"}
    methods = {"majority": None, "paper": {"hidden": {"sweep": [30, 35]}, "size": [8, 8], "epochs": 20}}
    gpvision.run({"task": "pictures", "datasets": {"toy": dataset}, "methods": methods}, tmp_path, jobs=1)
    run = Run(tmp_path)
    answers = run.table("predictions")
    originals = answers.picture.str.replace("copies/", "").str[:-4]
    assert set(answers.groupby(originals).fold.nunique()) == {1}
    assert set(answers.fold) == {1, 2, 3, 4, 5}
    majority = run.metrics[run.metrics.method == "majority"].set_index("metric").value
    assert majority[["accuracy", "sensitivity", "specificity"]].tolist() == pytest.approx([2 / 3, 1, 0])
    assert ">35</td>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_dataset_may_name_its_own_test_folder(folder, tmp_path):
    for name in CLASSES[:2]:
        write_picture(tmp_path / "test" / name / "1.png", drawn(CLASSES[0], np.random.default_rng(9)))
    dataset = {"path": folder, "test": tmp_path / "test", "positive": CLASSES[0]}
    config = {"task": "pictures", "datasets": {"toy": dataset}, "methods": {"best": {"max_nodes": 50}}}
    scores = gpvision.run(config, tmp_path / "run", jobs=1).metrics.set_index("metric").value
    assert scores[["accuracy", "sensitivity", "specificity"]].tolist() == [0.5, 1, 0]
    assert 30 <= scores["nodes"] <= 50
    assert set(Run(tmp_path / "run").histories().member) == set(range(5))


def test_apply_labels_new_pictures_of_any_size_and_goes_on_past_a_damaged_one(model, tmp_path):
    for index, name in enumerate(CLASSES, 1):
        picture = cv2.resize(drawn(name, np.random.default_rng(index)), None, fx=15, fy=15)
        write_picture(tmp_path / f"in/{index}.jpg", picture)
    (tmp_path / "in/0.png").write_text("not a picture")
    with pytest.raises(InputError, match=r"0\.png: is damaged.*1 of 4"):
        gpvision.apply(model, tmp_path / "in", csv=tmp_path / "out.csv", pictures=tmp_path / "marked")
    assert pd.read_csv(tmp_path / "out.csv").label.fillna("").tolist() == ["", "'=rings", *CLASSES[1:]]
    assert read_picture(tmp_path / "marked/3.png").shape == picture.shape


def test_apply_never_overwrites_an_input(folder, model, tmp_path):
    shutil.copy(folder / "stripes/0.png", tmp_path)
    with pytest.raises(InputError, match="would be overwritten"):
        gpvision.apply(model, tmp_path / "0.png", pictures=tmp_path)


def test_marked_pictures_neither_join_an_input_nor_replace_others_unasked(folder, model, tmp_path):
    source = shutil.copytree(folder / "stripes", tmp_path / "in")
    with pytest.raises(InputError, match="holds pictures that are an input"):
        gpvision.apply(model, source, pictures=source / "copies", overwrite=True)
    with pytest.raises(InputError, match=r"0\.png exists"):
        gpvision.apply(model, folder / "stripes/0.png", pictures=source)
    with pytest.raises(InputError, match="already an input"):
        gpvision.apply(model, source, csv=source / "copies/0.bmp", overwrite=True)


def test_apply_scales_deep_pictures_as_training_did(tmp_path):
    noise = np.random.default_rng(0).integers(50, size=(12, 16, 16), dtype=np.uint16)
    for name, level in (("cool", 3000), ("warm", 3150)):
        (tmp_path / "in" / name).mkdir(parents=True)
        for index, picture in enumerate(noise + level):
            cv2.imwrite(str(tmp_path / "in" / name / f"{index}.png"), picture)
    model = gpvision.train(tmp_path / "in", tmp_path / "m.gpv", task="pictures", max_nodes=30).model
    gpvision.apply(model, tmp_path / "in", csv=tmp_path / "out.csv", pictures=tmp_path / "marked")
    assert pd.read_csv(tmp_path / "out.csv").label.tolist() == ["cool"] * 12 + ["warm"] * 12


def test_evaluate_keeps_to_the_classes_of_training(folder, tmp_path):
    gpvision.train(folder, tmp_path / "m.gpv", task="pictures", method="majority", classes=CLASSES[:2])
    assert gpvision.evaluate(tmp_path / "m.gpv", folder)["accuracy"] == 0.5


def test_evaluate_scores_known_classes_only(folder, model, tmp_path):
    assert gpvision.evaluate(model, folder)["accuracy"] == 1
    shutil.copytree(folder / "stripes", tmp_path / "spots")
    with pytest.raises(InputError, match="spots: the model knows only"):
        gpvision.evaluate(model, tmp_path)


def test_mistakes_in_a_dataset_get_a_message(folder, tmp_path, monkeypatch, caplog):
    with pytest.raises(InputError, match="did you mean 'stripes'"):
        Folders(path=folder, merge={"all": ("stripe",)}).load()
    with pytest.raises(InputError, match="add a folder for another class"):
        gpvision.train(folder, tmp_path / "m.gpv", task="pictures", classes=["stripes"])
    for name in "ab":
        write_picture(tmp_path / name / "1.png", np.zeros((4, 4), np.uint8))
    Folders(path=tmp_path).load()
    assert "b/1.png is the same picture as a/1.png" in caplog.text
    monkeypatch.setattr(datasets, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="shrink them"):
        Folders(path=folder).load()


def test_specimens_are_what_the_team_reads(folder):
    album = Folders(path=folder).load()
    fitted = RegionPrograms(team_size=2, generations=3).fit(album.pictures, album.labels)
    specimens, team = PicturesTask().specimens(fitted, album, "team"), fitted.state()["team"]
    assert team.language.names[-2:] == ("red", "blue")
    assert np.mean(team(specimens.cases).argmax(axis=1) == specimens.targets) > 0.9


def test_the_ecg_experiment_has_two_classes(real_data):
    real_data("ecg")
    config = load_config(Path(gpvision.__file__).parents[1] / "experiments/pictures/ecg.yaml")
    labels = config.datasets["ecg"].settings.load().labels
    assert ((labels == "normal").sum(), (labels == "abnormal").sum()) == (142, 349)
