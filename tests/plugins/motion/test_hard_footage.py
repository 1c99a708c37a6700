"""Footage on which a detector could answer wrongly without a word."""

import copy
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import ArrayClip
from gpvision.data.labels import MOVING, Labels
from gpvision.data.pictures import write_picture
from gpvision.harness.requests import ApplyRequest
from gpvision.metrics import Confusion
from gpvision.plugins.motion.best import Best
from gpvision.plugins.motion.footage import Footage
from gpvision.plugins.motion.learning.backgrounds import fit_with_backgrounds
from gpvision.plugins.motion.paper import Threshold
from gpvision.vision.watching import apply_to_clips
from tests.plugins.motion.test_best import parking


def quick():
    return Best(team_size=4, generations=20)


@pytest.fixture(scope="module")
def later(street):
    return [frame.pixels for frame in street.read(range(240, 300))]


@pytest.fixture(scope="module")
def square():
    clip, labels = parking(stop=38, length=38)
    return Footage(clip, labels.subset(range(3, 38, 3)))


def noisy(frames, deviation):
    rng = np.random.default_rng(0)
    return [cv2.add(each, rng.normal(0, deviation, each.shape), dtype=cv2.CV_8U) for each in frames]


def tables_of(model, frames, folder):
    request = ApplyRequest((), events=folder / "events.csv", csv=folder / "blobs.csv")
    apply_to_clips(model, [ArrayClip(frames)], request)
    return {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
@pytest.mark.parametrize("method", ["best", "threshold"])
def test_a_copy_of_a_used_model_or_stream_goes_on_as_the_original(trained, street, later, method, clone):
    if method == "best":
        model = replace(trained.model).restore(trained.model.state())
    else:
        model = Threshold(window=8).fit([Footage(street, street.labels.subset(range(250, 260)))])
    for original in (model, model.stream()):
        for frame in later[:9]:
            original.apply(frame)
        twin = clone(original)
        expected = [original.apply(frame) for frame in later[9:20]]
        assert np.any(expected)
        np.testing.assert_array_equal([twin.apply(frame) for frame in later[9:20]], expected)


OUTAGES = {
    "dark": lambda frames: noisy([np.full_like(each, 12) for each in frames], 6),
    "blank": lambda frames: [np.full_like(each, 128) for each in frames],
    "noisy": lambda frames: noisy(frames, 40),
}


@pytest.mark.parametrize("reason", OUTAGES)
@pytest.mark.parametrize("before", [0, 20])
def test_an_outage_is_reported_and_leaves_no_trace(trained, later, reason, before, tmp_path, caplog):
    frames = [*later[:before], *OUTAGES[reason](later), *later[before:]]
    tables = tables_of(trained.model, frames, tmp_path)
    outage = [before + 1, before + 60]
    assert tables["events-outages"][["start_frame", "end_frame", "reason"]].to_numpy().tolist() == [
        [*outage, reason]
    ]
    assert "frames {} to {} had no usable picture".format(*outage) in caplog.text
    assert not tables["blobs"].frame.between(*outage).any()
    masks = list(trained.model.predict(ArrayClip(frames)))
    np.testing.assert_array_equal(
        masks[:before] + masks[before + 60 :], list(trained.model.predict(ArrayClip(later)))
    )


def test_a_fade_is_no_object(trained, later):
    gains = np.r_[np.linspace(0, 1, 20), np.linspace(1, 0, 20), np.linspace(0, 1, 20)]
    masks = trained.model.predict(
        ArrayClip(np.uint8(each * gain) for each, gain in zip(later, gains, strict=True))
    )
    assert max(np.mean(mask > 0) for mask in masks) < 0.4


def test_an_object_that_fills_most_of_the_frame_is_found(trained, later, tmp_path):
    side = cv2.resize(np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8), (160, 120))
    frames = [each.copy() for each in later[:32]]
    for step, frame in enumerate(frames, 1):
        frame[:, : 4 * step] = side[:, -4 * step :]
    tables = tables_of(trained.model, frames, tmp_path)
    assert "events-outages" not in tables
    *_, mask = trained.model.predict(ArrayClip(frames))
    assert np.mean(mask[:, :128] > 0) > 0.5


def test_a_vehicle_that_stops_is_one_event_until_it_is_absorbed(trained, street, tmp_path):
    arriving, truth = (
        [each.pixels for each in street.read(range(270, 291))],
        street.labels.mask(290) == MOVING,
    )
    frames = arriving + noisy(arriving[-1:] * 7, 1) * 70
    model = replace(trained.model, absorb_after=15).restore(trained.model.state())
    found = [np.mean(mask[truth] > 0) for mask in model.predict(ArrayClip(frames))]
    assert min(found[30:330]) > 0.6
    assert found[-1] == 0
    events = tables_of(model, frames[:330], tmp_path)["events"]
    vehicles = events[events.end_frame > 30]
    assert len(vehicles) > 0
    assert (vehicles.end_frame == 330).all()
    assert (vehicles.start_frame <= 21).mean() > 0.5


def test_what_a_knock_brings_is_not_held_like_a_stopped_object(trained, street):
    frames = [np.roll(each.pixels, 4 * (each.number > 220), axis=1) for each in street.read(range(200, 260))]
    stream = trained.model.stream()
    masks = list(map(stream.apply, frames))
    assert np.mean(masks[22] > 0) > np.mean(masks[19] > 0)
    assert np.mean(stream.runtime.states()["stood"] > 6) < 0.01


def test_vehicles_score_higher_than_false_alarms(trained, street, later, tmp_path):
    eager = replace(trained.model, sensitivity=0.9).restore(trained.model.state())
    blobs = tables_of(eager, later, tmp_path)["blobs"]
    real = np.array(
        [
            np.mean(street.labels.mask(239 + n)[y : y + height, x : x + width] == MOVING)
            for n, x, y, width, height in blobs[["frame", "x", "y", "width", "height"]].to_numpy()
        ]
    )
    # Scores that all round to 1 would rank nothing.
    assert blobs.score[real == 0].quantile(0.9) < blobs.score[real > 0.3].median() - 0.02 < 0.98


def test_objects_as_small_as_the_labelled_ones_are_events(tmp_path):
    rng = np.random.default_rng(0)
    ground = cv2.resize(rng.integers(60, 140, (30, 40, 3), np.uint8), (640, 480))
    frames, masks = [], {}
    for number in range(1, 25):
        masks[number] = np.zeros((480, 640), np.uint8)
        masks[number][200:210, 3 * number : 3 * number + 5] = MOVING
        frames.append(ground | masks[number][..., None])
    model = quick().fit([Footage(ArrayClip(frames), Labels.from_masks(masks).subset(range(4, 25, 5)))])
    assert model.shape == (480, 640)
    assert len(tables_of(model, frames, tmp_path)["events"]) == 1


def test_objects_in_a_background_clip_are_named_and_not_learnt_as_background(square, caplog):
    red = ArrayClip(
        (
            np.where(each.pixels > 150, each.pixels // np.uint8([4, 4, 1]), each.pixels)
            for each in square.clip
        ),
        name="red",
    )
    same = ArrayClip((each.pixels for each in square.clip), name="same")
    model, _ = fit_with_backgrounds(quick, [square], [red, same])
    assert "same: is given as --background, but shows objects like the labelled ones in frames" in caplog.text
    assert "red: " not in caplog.text
    found, false = (sum(map(np.count_nonzero, model.predict(clip))) for clip in (same, red))
    assert false < 0.1 * 38 * 14 * 14 < 0.8 * 38 * 14 * 14 < found


def test_a_model_keeps_the_scaling_of_its_deep_frames(square, tmp_path):
    deep = [
        cv2.cvtColor(each.pixels, cv2.COLOR_BGR2GRAY).astype(np.uint16) * 3 + 7000 for each in square.clip
    ]
    gpvision.save(quick().fit([replace(square, clip=ArrayClip(deep))]), tmp_path / "m.gpv")
    model = gpvision.load(tmp_path / "m.gpv")
    masks = list(model.predict(ArrayClip(deep)))
    assert Confusion.of(square.labels.mask(30) == MOVING, masks[29]).f_measure > 0.9
    np.testing.assert_array_equal(list(map(model.apply, deep)), masks)
    # Something hot at the end would give this clip another scaling of its own.
    hot = ArrayClip([*deep, deep[-1] * 2])
    np.testing.assert_array_equal(list(model.predict(hot))[:-1], masks)


def test_evaluate_counts_the_classes_that_the_model_was_trained_for(square, tmp_path):
    rows = ["frame,id,x,y,width,height,label"]
    for frame in square.clip:
        write_picture(tmp_path / "frames" / f"{frame.number}.png", frame.pixels)
        rows += [f"{frame.number},1,{2 * frame.number},20,14,14,cart", f"{frame.number},2,2,2,30,12,sign"]
    (tmp_path / "gt.csv").write_text("\n".join(rows))
    write_picture(tmp_path / "masks" / "30.png", square.labels.mask(30))
    model = Threshold(window=8, classes=("cart", "bus")).fit([square])

    def f_measure(labels, **options):
        return gpvision.evaluate(model, tmp_path / "frames", tmp_path / labels, **options)["f_measure"]

    assert (
        f_measure("gt.csv")
        == f_measure("gt.csv", classes=["cart"])
        > f_measure("gt.csv", classes=["cart", "sign"])
    )
    assert f_measure("masks") > 0.5


def test_labelled_empty_frames_teach_the_papers_method():
    """The later frames show a flicker, weaker than the object, that only their empty labels speak against."""
    rng, mask = np.random.default_rng(0), np.zeros((40, 50), np.uint8)
    mask[10:26, 20:36] = MOVING
    frames = [
        *(rng.integers(0, 256, (12, 40, 50), np.uint8) & mask),
        *rng.integers(0, 100, (24, 40, 50), np.uint8),
    ]
    masks = dict.fromkeys(range(1, 13), mask) | dict.fromkeys(range(20, 37), 0 * mask)
    model = Threshold(window=8).fit([Footage(ArrayClip(frames), Labels.from_masks(masks))])
    answers = list(model.predict(ArrayClip(frames)))
    assert answers[11].any()
    assert not answers[-1].any()
