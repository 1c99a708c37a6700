import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import gpvision
from gpvision.data.frames import ArrayClip
from gpvision.data.labels import MOVING, Labels
from gpvision.data.scenes import Scene
from gpvision.errors import InputError
from gpvision.harness.models import with_teams
from gpvision.jit import stopwatch
from gpvision.metrics import Confusion
from gpvision.plugins.motion.best import Best
from gpvision.plugins.motion.boosted import BINS, binned
from gpvision.plugins.motion.evaluation.few_labels import training_part
from gpvision.plugins.motion.evaluation.scoring import box_counts
from gpvision.plugins.motion.footage import Footage
from gpvision.plugins.motion.learning.augmentation import also_elsewhere
from gpvision.plugins.motion.paper import Paper
from gpvision.vision.pixels.labelled import LabelledFrame, Truth

LATER = range(240, 330)


def f_measure(model, scene, numbers=LATER, change=lambda pixels: pixels, fps=None, settling=0):
    stream, counts = model.stream(fps), Confusion()
    for index, frame in enumerate(scene.read(numbers)):
        mask = cv2.resize(
            stream.apply(change(frame.pixels)), scene.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        if index >= settling:
            counts = counts.plus(Confusion.of(scene.labels.mask(frame.number) == MOVING, mask))
    return counts.f_measure


CHANGES = {
    "none": lambda pixels: pixels,
    "darker": lambda pixels: cv2.convertScaleAbs(pixels, alpha=0.5),
    "warmer": lambda pixels: cv2.multiply(pixels, (0.8, 0.95, 1.15, 1)),
    "larger": lambda pixels: cv2.resize(pixels, (401, 299)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_works_on_later_footage(trained, street, change):
    assert f_measure(trained.model, street, change=CHANGES[change]) > 0.85


APPLY_AND_COUNT_COMPILATIONS = """
import sys, gpvision, numpy
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    gpvision.load(sys.argv[1]).apply(numpy.zeros((120, 160, 3), numpy.uint8))
print(len(compilations.buffer))
"""


def test_another_process_applies_a_trained_model_without_compiling(trained, files):
    command = [sys.executable, "-c", APPLY_AND_COUNT_COMPILATIONS, files / "best.gpv"]
    assert int(subprocess.check_output(command)) == 0


def test_works_at_half_the_frame_rate_and_from_the_first_frame(trained, street):
    assert f_measure(trained.model, street, LATER[::2], fps=12.5) > 0.85
    assert f_measure(trained.model, street, [max(LATER, key=lambda n: street.labels.mask(n).sum())]) > 0.8


def test_rebuilds_its_background_on_another_scene(trained):
    room = Scene("ball", length=120, shape=(120, 160))
    stream = trained.model.stream()
    flagged = [
        stream.apply(frame.pixels)[room.labels.mask(frame.number) != MOVING].mean() / 255 for frame in room
    ]
    assert max(flagged[40:]) < 0.02
    # The street is empty at first. A bus in the first frame would leave a ghost, whose size varies by seed.
    elsewhere, numbers = Scene("vehicles", seed=6, length=523, shape=(120, 160)), range(223, 524)
    assert not elsewhere.labels.mask(numbers[0]).any()
    assert f_measure(trained.model, elsewhere, numbers, settling=150) > 0.88


def test_boxes_are_nearly_as_good_as_masks(trained, street):
    model = Best().fit([Footage(street, street.labels.subset(range(10, 220, 14)).as_boxes())])
    assert f_measure(model, street) > f_measure(trained.model, street) - 0.08


def parking(stop, length):
    """A patterned square drives into a noisy scene and stops at frame `stop`."""
    rng = np.random.default_rng(0)
    scene, square = (
        cv2.blur(rng.integers(60, 140, (48, 96, 3), np.uint8), (3, 3)),
        rng.integers(160, 255, (14, 14, 3)),
    )
    frames, masks = [], {}
    for number in range(1, length + 1):
        frames.append(scene + rng.integers(0, 5, scene.shape, np.uint8))
        masks[number], left = np.zeros((48, 96), np.uint8), 2 * min(number, stop)
        frames[-1][20:34, left : left + 14], masks[number][20:34, left : left + 14] = square, MOVING
    return ArrayClip(frames), Labels.from_masks(masks)


def test_a_stopped_object_stays_until_it_is_to_be_absorbed():
    clip, labels = parking(stop=30, length=140)
    model = Best(team_size=4).fit([Footage(clip, labels.subset(range(5, 90, 6)))])
    hasty = replace(model, absorb_after=2).restore(model.state())
    areas = [[np.count_nonzero(mask) for mask in each.predict(clip)] for each in (model, hasty)]
    assert min(areas[0][-1], areas[1][60]) > 150
    assert areas[1][-1] == 0


def test_sensitivity_only_ever_adds_pixels(trained, street):
    frame = next(street.read([250])).pixels
    low, high = (
        replace(trained.model, sensitivity=s).restore(trained.model.state()).apply(frame)
        for s in (0.05, 0.95)
    )
    assert (low <= high).all()
    assert 0 < low.sum() < high.sum() < 3 * low.sum()


def test_a_background_clip_cures_its_false_alarm():
    clip, labels = parking(stop=38, length=38)
    footage = Footage(clip, labels.subset(range(3, 38, 3)))
    # The same square in red, which is of no interest.
    nuisance = ArrayClip(
        np.where(labels.mask(each.number)[..., None], each.pixels // np.uint8([4, 4, 1]), each.pixels)
        for each in clip
    )
    before, after = (Best(team_size=4).fit(each) for each in ([footage], [footage, Footage(nuisance)]))
    alarms = [sum(np.count_nonzero(mask) for mask in each.predict(nuisance)) for each in (before, after)]
    assert alarms[0] > 1000
    assert alarms[1] < alarms[0] / 20


def test_the_protocol_hides_later_frames_and_other_labels(street):
    given = training_part(Footage(street, street.labels, ([20, 50], range(100, 200))))
    assert (list(given.labels.numbers), given.clip.numbers()[-1]) == ([20, 50], 50)
    assert list(given.clip.read([51])) == []
    with pytest.raises(InputError):
        given.labels.mask(21)


def test_boxes_match_one_to_one():
    mask = np.zeros((40, 40), np.uint8)
    mask[:10, :10] = mask[20:24, 20:24] = 255
    assert box_counts(mask, np.array([[0, 0, 10, 12], [0, 0, 11, 10], [20, 20, 9, 9]], float))[:3] == (
        1,
        1,
        2,
    )


def test_events_on_a_generated_scene(tmp_path):
    water = {"kind": "scene", "scene": "boats", "protocol": "events", "length": 1400}
    run = gpvision.run({"task": "motion", "datasets": {"water": water}, "methods": {"best": {}}}, tmp_path)
    scores = run.metrics.set_index("metric").value
    assert (scores.boats_flagged, scores.moored_boats_flagged, scores.false_events) == (1, 0, 0)
    assert scores.events >= 1


def test_each_training_clips_background_is_kept():
    scenes = [Scene("vehicles", seed=seed, length=120, shape=(60, 80)) for seed in (1, 2)]
    model = Best(team_size=2, generations=3).fit(
        [Footage(s, s.labels.subset(range(9, 99, 9))) for s in scenes]
    )
    for scene, start in zip(scenes, model.starts_, strict=True):
        stream = model.stream()
        stream.apply(next(scene.read([110])).pixels)
        np.testing.assert_allclose(stream.runtime.states()["back_grey"], start["back_grey"], atol=2)


def test_a_forest_that_learnt_from_binned_values_needs_no_binning_later():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((1000, 4), np.float32)
    table[:, 1], table[:, 2], table[:, 3] = table[:, 1].round(), table[:, 2].clip(0), 1
    truth, weights = table.sum(axis=1) + rng.standard_normal(1000) > 1, rng.uniform(0.5, 2, 1000)
    coarse = binned(table, weights)
    assert max(len(np.unique(column)) for column in coarse.T) == BINS
    forest = HistGradientBoostingClassifier(max_iter=5, max_bins=BINS).fit(coarse, truth, weights)
    np.testing.assert_array_equal(forest.decision_function(table), forest.decision_function(coarse))
    assert forest.score(table, truth) > 0.8


def test_max_nodes_limits_all_the_teams_together_and_a_smaller_team_can_take_a_place():
    scene = Scene("ball", length=40, shape=(72, 96))
    footage = [Footage(scene, scene.labels.subset(range(10, 40, 5)))]
    model = Best(max_nodes=15, team_size=4, generations=4).fit(footage)
    assert len(model.teams) == 3
    assert sum(team.size for team in model.teams.values()) <= 15
    assert f_measure(model, scene, range(10, 40)) > 0.8
    smallest, frame = model.teams["coarse"].front()[0][0], next(iter(scene)).pixels
    computed = {each.name for each in model.pipeline().planes}
    unread = next(name for name in smallest.language.names if name not in computed)
    stream = with_teams(model, {"teams.coarse": smallest.with_program(0, unread)}).stream()
    stream.apply(frame)
    assert stream.runtime[unread].size
    with pytest.raises(InputError, match="at least 3"):
        Best(max_nodes=2).fit(footage)


@pytest.mark.parametrize("kind", [Best, Paper])
def test_max_seconds_is_for_the_whole_fit(kind):
    scene = Scene("ball", length=40, shape=(72, 96))
    footage = [Footage(scene, scene.labels.subset(range(10, 40, 5)))]
    settings = {"runs": 5, "window": 8} if kind is Paper else {"team_size": 2}
    with stopwatch() as elapsed:
        kind(generations=10**5, max_seconds=1, stop_at=None, **settings).fit(footage)
        assert elapsed() < 4.5  # Its five evolutions would take a second each.


@pytest.mark.parametrize("seed", range(5))
def test_objects_that_are_shown_elsewhere_take_their_labels_and_motion_along(seed):
    frame, mask = np.full((96, 128, 3), 60, np.uint8), np.zeros((96, 128), np.uint8)
    frame[8:24, 8:16], mask[8:24, 8:16] = 200, MOVING
    half, quarter = (np.float32(mask[::step, ::step] == MOVING) for step in (2, 4))
    states = {"back_grey": np.full(mask.shape, 60, np.float32), "busy": quarter, "last_motion": half}
    example = LabelledFrame(frame, states | {"last_lit": (60 + 140 * half) / 128}, Truth.of(mask, mask.shape))

    varied = also_elsewhere(example, np.random.default_rng(seed))

    assert varied.truth.objects.sum() == 2 * example.truth.objects.sum()
    assert np.array_equal(varied.truth.objects > 0.5, varied.frame[..., 0] == 200)
    assert np.allclose(varied.truth.known, 1, atol=1e-4)
    assert np.count_nonzero(varied.states["last_motion"]) == 2 * half.sum()
    assert np.count_nonzero(varied.states["last_lit"] > 1) == 2 * half.sum()
