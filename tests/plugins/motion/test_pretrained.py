"""The detector that ships, and training on top of it."""

import zipfile

import cv2
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import ArrayClip
from gpvision.data.labels import MOVING, Labels
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene
from gpvision.errors import InputError
from gpvision.metrics import Confusion
from gpvision.plugins.motion.best import SHIPPED, MotionDetector
from gpvision.plugins.motion.cues import cue_graph
from gpvision.plugins.motion.learning.first_background import first_background
from gpvision.vision.footage import Footage


def walking(places, seed=0):
    """A patterned figure at each of those distances from the left, or absent for None; and its masks."""
    rng = np.random.default_rng(seed)
    room = cv2.resize(rng.integers(90, 170, (9, 16, 3), np.uint8), (160, 96), interpolation=cv2.INTER_CUBIC)
    figure = cv2.resize(rng.integers(0, 70, (8, 3, 3), np.uint8), (20, 50), interpolation=cv2.INTER_NEAREST)
    frames, masks = [], []
    for left in places:
        frames.append(room + rng.integers(0, 4, room.shape, np.uint8))
        masks.append(np.zeros(room.shape[:2], np.uint8))
        if left is not None:
            frames[-1][24:74, left : left + 20], masks[-1][24:74, left : left + 20] = figure, MOVING
    return frames, masks


def f_measure(found, masks):
    return Confusion.of(np.array(masks) == MOVING, np.array(found)).f_measure


def quick(**settings):
    return MotionDetector(team_size=3, generations=8, **settings)


def test_it_was_evolved_on_todays_planes_and_holds_no_pixels():
    """If the planes have changed, evolve it again with experiments/motion/pretrain.yaml."""
    model = MotionDetector.pretrained()
    assert model.graph.planes == cue_graph().planes
    assert all(values.size == 1 for start in model.starts_ for values in start.values())
    assert (
        sum(member.file_size for member in zipfile.ZipFile(SHIPPED).infolist() if "npy" in member.filename)
        < 10_000
    )


def test_it_finds_what_passes_in_a_scene_that_it_never_saw():
    scene = Scene("vehicles", seed=3, length=130, shape=(180, 240))
    found = list(MotionDetector.pretrained().predict(scene))[60:]
    masks = [MOVING * np.any([each.mask for each in scene.objects(n)], axis=0) for n in range(61, 131)]
    assert f_measure(found, masks) > 0.8


@pytest.mark.parametrize(
    ("shape", "working"),
    [((1, 1), (1, 1)), ((33, 7), (33, 7)), ((720, 1280), (180, 320)), ((1080, 1920), (180, 320))],
)
def test_it_takes_frames_of_any_size(shape, working):
    model, frame = MotionDetector.pretrained(), np.random.default_rng(0).integers(90, 99, shape, np.uint8)
    assert model.working_shape(shape) == working
    for _ in range(2):
        np.testing.assert_array_equal(model.apply(frame), np.zeros(shape))


@pytest.mark.parametrize("seed", range(10))
def test_an_object_that_is_there_at_the_start_leaves_no_ghost(seed):
    frames, masks = walking([10] * 15 * seed + [*range(10, 130, 3)] + [130] * 40, seed)
    found = list(MotionDetector.pretrained().predict(frames))
    assert not found[-1][:, :100].any()
    assert f_measure(found[-10:], masks[-10:]) > 0.85


@pytest.mark.parametrize("fps", [5, 60])
def test_seconds_mean_the_same_at_any_frame_rate(fps):
    frames, _ = walking([None] * 2 * fps + [*range(0, 60, 60 // fps)] + [60] * 6 * fps)
    found = list(map(MotionDetector.pretrained(absorb_after=3).stream(fps).apply, frames))
    assert np.count_nonzero(found[4 * fps]) > 800
    assert not found[-1].any()


@pytest.mark.parametrize("before", [0, 40])
def test_a_person_who_stands_in_one_place_in_all_the_labels_and_then_walks_off(before):
    frames, masks = walking([None] * before + [20] * 60 + [*range(20, 140, 2)] + [None] * 20)
    labels = Labels.from_masks({before + number: masks[before] for number in (10, 30, 50)})
    found = list(quick().fit([Footage(ArrayClip(frames[: before + 50]), labels)]).predict(frames))
    assert f_measure(found[before:][:60], masks[before:][:60]) > 0.9
    assert f_measure(found[-80:], masks[-80:]) > 0.8
    assert not found[-1].any()


@pytest.mark.parametrize("seed", range(10))
def test_the_background_behind_a_standing_person_is_found_among_ripples(seed):
    frames, masks = walking([None] * 8 + [20] * 7, seed)
    rng = np.random.default_rng(seed)
    rippled = [cv2.add(each, 18 * rng.standard_normal((96, 160, 1)).repeat(3, 2), dtype=0) for each in frames]
    labelled = [(frame, np.float32(masks[-1] > 0)) for frame in rippled[-3:]]
    start = first_background(cue_graph(), labelled, rippled[:-3])
    assert "hidden" not in start
    assert start["back_grey"][masks[-1] > 0].mean() > 100
    assert first_background(cue_graph(), labelled, rippled[8:-3])["hidden"].sum() == 250


def test_training_starts_from_the_pretrained_trees_unless_told_not_to():
    frames, masks = walking(range(0, 120, 4))
    footage = [Footage(ArrayClip(frames), Labels.from_masks({n: masks[n - 1] for n in (10, 20, 30)}))]
    shipped = set(map(str, gpvision.load(SHIPPED).teams_to_build_on["coarse"].programs))
    assert shipped < set(map(str, MotionDetector.pretrained().teams["coarse"].programs))
    trained = quick().fit(footage)
    assert shipped <= set(map(str, trained.teams["coarse"].programs))
    assert trained.scalars()["patience"] == 30 * trained.fps_
    assert len(quick(from_scratch=True).fit(footage).teams["coarse"].programs) <= 3


def test_each_object_gets_its_class(tmp_path):
    scene, names = Scene("vehicles", seed=2, length=330, shape=(120, 160)), {"pedestrian": "person"}
    rows = ["frame,id,x,y,width,height,label"]
    for frame in scene:
        write_picture(tmp_path / "frames" / f"{frame.number}.bmp", frame.pixels)
    for number in range(1, 201, 8):
        for each in scene.objects(number):
            rows.append(",".join(map(str, (number, each.identity, *each.box, names.get(each.kind, "car")))))
    (tmp_path / "gt.csv").write_text("\n".join(rows))
    model = quick(classes=("car", "person")).fit(tmp_path / "frames", tmp_path / "gt.csv")
    gpvision.apply(gpvision.save(model, tmp_path / "m.gpv"), tmp_path / "frames", csv=tmp_path / "found.csv")
    pairs = []
    for row in pd.read_csv(tmp_path / "found.csv").query("frame > 200").itertuples():
        box = np.s_[row.y : row.y + row.height, row.x : row.x + row.width]
        inside = [each for each in scene.objects(row.frame) if each.mask[box].sum() > each.mask.sum() / 2]
        pairs += [(names.get(each.kind, "car"), row.label) for each in inside if len(inside) == 1]
    for name in ("car", "person"):
        assert np.mean([given == name for true, given in pairs if true == name]) > 0.8


def test_a_scene_cannot_be_scored_by_a_detector_that_was_evolved_on_it(tmp_path):
    for number, (frame, mask) in enumerate(zip(*walking(range(0, 40, 4)), strict=True), 1):
        write_picture(tmp_path / "room" / "input" / f"in{number}.png", frame)
        write_picture(tmp_path / "room" / "groundtruth" / f"gt{number}.png", mask)
    room = str(tmp_path / "room")
    dataset = {"path": room, "protocol": "no-labels", "pretraining": {"paths": [room]}}
    with pytest.raises(InputError, match="add room to its `without`"):
        gpvision.run(
            {"task": "motion", "datasets": {"room": dataset}, "methods": {"pretrained": {}}},
            tmp_path / "run",
            jobs=1,
        )
