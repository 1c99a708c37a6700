from itertools import cycle, islice

import numpy as np
import pytest

import gpvision
from gpvision import InputError, MotionDetector
from gpvision.data.labels import frame_file_name
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene
from gpvision.harness.models import model_bytes
from gpvision.metrics import Confusion
from gpvision.plugins.motion.footage import Footage

QUICK = {"generations": 4, "population": 40, "team_size": 2}
SCENE = Scene("ball", length=40, shape=(72, 96))
LABELLED = range(10, 40, 5)


@pytest.fixture(scope="module")
def frames():
    return [frame.pixels for frame in SCENE]


@pytest.fixture(scope="module")
def masks():
    return [SCENE.labels.mask(number) if number in LABELLED else None for number in SCENE.numbers()]


@pytest.fixture(scope="module")
def detector(frames, masks):
    return MotionDetector(**QUICK).fit(frames, masks)


def test_arrays_paths_and_footage_give_one_model(detector, frames, masks, tmp_path):
    for number, (frame, mask) in enumerate(zip(frames, masks, strict=True), start=1):
        write_picture(tmp_path / "frames" / frame_file_name(number), frame)
        if mask is not None:
            write_picture(tmp_path / "masks" / frame_file_name(number), mask)
    for given in (
        (iter(frames), iter(masks)),
        (tmp_path / "frames", str(tmp_path / "masks")),
        ([Footage(SCENE, SCENE.labels.subset(LABELLED))],),
    ):
        assert model_bytes(MotionDetector(**QUICK).fit(*given)) == model_bytes(detector)


def test_boxes_teach_it_too(frames):
    boxes = [SCENE.labels.boxes(number) if number in LABELLED else None for number in SCENE.numbers()]
    corners = [
        None if each is None else np.hstack((each[:, :2], each[:, :2] + each[:, 2:])) for each in boxes
    ]
    found = np.array(list(MotionDetector(**QUICK).fit(frames, corners).predict(frames)))
    truth = np.array([SCENE.labels.mask(number) for number in SCENE.numbers()])
    assert Confusion.of(truth[10:] == 255, found[10:] > 0).f_measure > 0.5


def test_track_gives_the_objects_of_applys_masks_with_lasting_ids(detector, frames, tmp_path):
    gpvision.save(detector, tmp_path / "m.gpv")
    loaded, largest = gpvision.load(tmp_path / "m.gpv"), []
    for frame, found in zip(frames, islice(detector.track(cycle(frames)), len(frames)), strict=True):
        np.testing.assert_array_equal(found.foreground, loaded.apply(frame))
        assert found.mask.shape == (len(found), 72, 96)
        assert len(set(found.tracker_id)) == len(found.confidence) == len(found.xyxy) == len(found)
        for mask, box in zip(found.mask, found.xyxy, strict=True):
            rows, columns = np.nonzero(mask)
            assert box.tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        if len(found):
            largest.append(found.tracker_id[found.mask.sum(axis=(1, 2)).argmax()])
    assert len(largest) > 20
    assert len(set(largest[-20:])) == 1


def test_mistakes_are_named(frames):
    with pytest.raises(InputError, match="learnt nothing"):
        MotionDetector().apply(frames[0])
    with pytest.raises(InputError, match="learnt nothing"):
        next(MotionDetector().track(frames))
    with pytest.raises(InputError, match="no labels"):
        MotionDetector().fit(frames)
    with pytest.raises(InputError, match="one picture"):
        MotionDetector().fit(frames[0], [None] * 72)
