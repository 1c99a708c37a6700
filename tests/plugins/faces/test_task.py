import signal

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import gpvision
from gpvision.data.frames import ArrayClip, Frame, open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import read_picture, write_picture
from gpvision.data.video.live import LiveClip
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.plugins.faces import applying
from gpvision.plugins.faces.data import toy
from gpvision.plugins.faces.data.labels import read_photos
from gpvision.plugins.faces.methods.best import VerifiedCascade
from gpvision.plugins.faces.scoring import match
from gpvision.plugins.faces.task import FacesTask
from gpvision.vision.windows.cutouts import WindowExamples

BOX = ["x", "y", "width", "height"]


def quick(method):
    known = registry.method_class("faces", method)().settings()
    return {key: value for key, value in (toy.QUICK | {"steps": 60}).items() if key in known}


@pytest.fixture(scope="module")
def run(folders):
    dataset = {"path": str(folders / "test"), "validation": str(folders / "validation")}
    dataset |= {"faces": [str(folders / "training")], "scenery": [str(folders / "scenery")]}
    methods = {name: quick(name) for name in FacesTask.methods}
    return gpvision.run({"task": "faces", "datasets": {"toy": dataset}, "methods": methods}, folders / "run")


@pytest.fixture(scope="module")
def best(run):
    return run.models()["toy/best/0"]


@pytest.mark.parametrize("method", FacesTask.methods)
def test_each_method_finds_the_drawn_faces_and_its_saved_model_scores_the_same(run, folders, method):
    scores = run.records[f"toy/{method}/0"]["scores"]
    assert scores["test"]["detection_rate"] >= 0.8
    assert scores["test"]["false_positives"] <= 3
    assert scores["evaluation"]["false_positives"] == 0
    assert gpvision.evaluate(run.models()[f"toy/{method}/0"], folders / "test") == scores["test"]


def test_the_report_has_the_curve(run):
    assert "Detection rate against false positives: toy" in (run.folder / "report.html").read_text("utf-8")


def test_apply_writes_boxes_that_serve_as_labels(best, folders, tmp_path):
    gpvision.apply(best, folders / "test", csv=tmp_path / "boxes.csv", pictures=tmp_path / "marked")
    scores = gpvision.evaluate(best, folders / "test", tmp_path / "boxes.csv")
    assert scores == {"detection_rate": 1, "false_positives": 0, "precision": 1}
    assert set(pd.read_csv(tmp_path / "boxes.csv").frame) == {1, 2, 3, 4, 5}
    assert len(list((tmp_path / "marked").iterdir())) == 5


def test_a_large_photo_is_turned_upright_by_its_exif_tag(best, folders, tmp_path):
    photo, exif = read_photos(folders / "test")[0], Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(np.rot90(photo.pixels())).resize((512, 512)).convert("RGB")
    sideways.save(tmp_path / "phone.jpg", exif=exif)
    # Four small validation photos show no false positive, so they left the threshold at 0.
    usual = {"threshold": VerifiedCascade.usual_threshold}
    gpvision.apply(best, tmp_path / "phone.jpg", csv=tmp_path / "boxes.csv", min_size=80**2, overrides=usual)
    assert sorted(match(pd.read_csv(tmp_path / "boxes.csv")[BOX].to_numpy(), 4 * photo.faces)) == [0, 1]


def test_apply_marks_a_video(best, folders, tmp_path):
    with VideoWriter(tmp_path / "in.mp4", 10) as video:
        for photo in read_photos(folders / "test")[:3]:
            video.write(photo.pixels())
    gpvision.apply(best, tmp_path / "in.mp4", csv=tmp_path / "boxes.csv", video=tmp_path / "out.mp4")
    assert set(pd.read_csv(tmp_path / "boxes.csv").time) == {0, 0.1, 0.2}
    assert len(list(open_clip(tmp_path / "out.mp4"))) == 3


def test_a_signal_ends_a_camera_and_leaves_a_whole_video(best, tmp_path, monkeypatch):
    class Camera(LiveClip):
        def __init__(self):
            self.name, self.fps, self.length, self.shape, self.stopped = "camera", 10, None, (32, 32), False

        def read(self, numbers=None):
            for number in range(1, 9):
                if number == 4:
                    signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
                if not self.stopped:
                    yield Frame(number, number / 10, np.zeros((32, 32, 3), np.uint8))

    monkeypatch.setattr(applying, "open_clip", lambda _: Camera())
    gpvision.apply(best, "camera", video=tmp_path / "out.mp4")
    assert len(list(open_clip(tmp_path / "out.mp4"))) == 3


def test_a_camera_that_starts_again_adds_to_its_rows_pictures_and_videos(
    best, folders, tmp_path, monkeypatch
):
    camera = ArrayClip(photo.pixels() for photo in read_photos(folders / "test")[:2])
    camera.live, counts = True, []
    monkeypatch.setattr(applying, "open_clip", lambda _: camera)
    for _ in range(2):
        gpvision.apply(
            best, "0", csv=tmp_path / "c.csv", video=tmp_path / "v.mp4", pictures=tmp_path / "marked"
        )
        files = (len(list(tmp_path.rglob(pattern))) for pattern in ("*.mp4", "*.png"))
        counts.append([len(pd.read_csv(tmp_path / "c.csv")), *files])
    assert counts[1] == [2 * count for count in counts[0]]
    assert all(counts[0])


@pytest.mark.parametrize("method", FacesTask.methods)
@pytest.mark.parametrize("shape", [(1, 1), (15, 300), (60, 60, 3)])
def test_blank_and_tiny_pictures_have_no_faces(run, method, shape):
    model = gpvision.load(run.models()[f"toy/{method}/0"])
    assert model.detect(np.full(shape, 99, np.uint8)).boxes.shape == (0, 4)


def test_a_low_sensitivity_finds_less(best, folders):
    scores = gpvision.evaluate(best, folders / "test", overrides={"threshold": 1, "sensitivity": 1e-4})
    assert scores["detection_rate"] == 0


def test_training_on_crops(folders, tmp_path):
    for index, face in enumerate(toy.examples(np.random.default_rng(5)).positives):
        write_picture(tmp_path / "crops" / f"{index}.png", face[6:-6, 6:-6])
    options = {"task": "faces", "background": folders / "scenery", "overrides": quick("best")}
    gpvision.train(tmp_path / "crops", tmp_path / "model.gpv", **options)
    assert gpvision.evaluate(tmp_path / "model.gpv", folders / "test")["detection_rate"] >= 0.7


def test_blank_scenery_is_refused(folders, tmp_path):
    write_picture(tmp_path / "wall.png", read_picture(folders / "scenery" / "0.png") * 0)
    with pytest.raises(InputError, match="blank or tiny"):
        gpvision.train(folders / "test", tmp_path / "m.gpv", task="faces", background=tmp_path / "wall.png")


def test_regions_that_cannot_be_scanned_are_refused():
    with pytest.raises(InputError, match="without MAX and MIN"):
        registry.method_class("faces", "gp").parse({"primitives": ["add", "MAX"]})


def test_specimens_are_what_the_stage_tells_apart(best, folders):
    task, model = FacesTask(), gpvision.load(best)
    specimens = task.specimens(model, task.data_to_explore(model, folders / "test", None), "stages.0")
    assert ((model.state()["stages"][0](specimens.cases)[:, 0] > 0) == specimens.targets).mean() > 0.7


@pytest.mark.parametrize(
    ("faces", "settings", "expected"),
    [
        (10, {}, (300, 12, 10_000)),
        (750, {}, (1500, 60, 50_000)),
        (750, {"steps": 2000}, (2000, 60, 50_000)),
        (750, {"effort": 1}, (3000, 120, 100_000)),
        (6000, {}, (3000, 120, 100_000)),
    ],
)
def test_the_effort_follows_the_faces_and_spares_what_was_set(best, monkeypatch, faces, settings, expected):
    trained, budgets = gpvision.load(best), []

    def learn(model, *_):
        budgets.append((model.steps, model.generations, model.non_faces))
        model.restore(trained.state())

    monkeypatch.setattr(VerifiedCascade, "_learn", learn)
    model = VerifiedCascade(**settings).fit(WindowExamples(np.zeros((faces, 1, 1)), []))
    assert budgets == [expected]
    assert model.settings() == VerifiedCascade(**settings).settings()
