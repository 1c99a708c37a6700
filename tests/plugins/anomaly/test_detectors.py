import pickle
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gpvision.data.frames import ArrayClip
from gpvision.errors import InputError
from gpvision.plugins.anomaly.features.optical_flow import PointTracker
from gpvision.plugins.anomaly.methods.energy import MotionEnergy
from gpvision.plugins.anomaly.methods.evolved import EvolvedScore, EvolvedWithCombinations
from gpvision.plugins.anomaly.preprocessing.folds import folds_of
from gpvision.plugins.anomaly.scoring import score_clips
from gpvision.plugins.anomaly.walkway import Walkway
from gpvision.vision.footage import Footage

QUICK = {"population": 60, "generations": 5, "team_size": 3}


def copy_of(model, **changes):
    return replace(model, **changes).restore(model.state())


@pytest.mark.parametrize("velocity", [(0.5, 0), (-3, 1), (0, 6)])
def test_the_tracker_measures_a_patchs_velocity(velocity):
    patch = cv2.resize(np.random.default_rng(0).integers(0, 256, (8, 8), np.uint8), (40, 40))
    tracker = PointTracker()
    for time in range(12):
        placing = np.column_stack((np.eye(2), (60, 10) + time * np.array(velocity)))
        motion = tracker(cv2.warpAffine(patch, placing, (160, 128), borderValue=128))
    surest = motion.size.argmax()
    assert motion.speed[surest] == pytest.approx(np.hypot(*velocity), rel=0.05)
    assert motion.heading[surest] == pytest.approx(np.arctan2(*velocity[::-1]) / (2 * np.pi), abs=0.01)


def test_a_runner_among_walkers_is_found_and_located(best, running):
    scores, _ = score_clips(best, [Footage(running, running.labels)])
    assert scores["frame_auc"] > 0.95
    assert scores["pixel_auc"] > 0.9
    labels = running.labels
    for verdict in list(best.watch(running))[40:65]:
        x, y, width, height = labels.boxes(verdict.frame.number)[0]
        rows, columns = np.nonzero(verdict.full_heat() > best.threshold)
        assert np.hypot(columns.mean() - x - width / 2, rows.mean() - y - height / 2) < 16


def test_the_team_alone_finds_the_runner(normal, running):
    model = EvolvedWithCombinations(**QUICK, most_combinations=4).fit(normal[:8])
    assert score_clips(model, [Footage(running, running.labels)])[0]["frame_auc"] > 0.9


def test_a_new_normal_behaviour_stops_raising_alarms(best, running):
    model, during = copy_of(best), slice(35, 65)
    assert (model.predict(running)[during] > model.threshold).all()
    model.partial_fit([Walkway(seed, 50, running=range(1, 46)) for seed in (60, 61)])
    assert (model.predict(running)[during] <= model.threshold).all()
    far_faster = ArrayClip([frame.pixels for frame in running][::2])
    assert (model.predict(far_faster)[20:30] > model.threshold).all()


def test_no_method_raises_an_alarm_on_what_it_was_told_is_normal(model):
    strict, shown = copy_of(model, false_alarm_rate=0.5), Walkway(60, 30, running=range(1, 31))
    assert (strict.predict(shown) > strict.threshold).any()
    taught = copy_of(strict.partial_fit([shown]))
    assert (taught.predict(shown) <= taught.threshold).all()


def test_the_wrong_way_is_abnormal_on_a_one_way_path():
    def traffic(seed):
        rng = np.random.default_rng(seed)
        road = np.full((64, 320), 160, np.uint8)
        for left in range(0, 320, 64):
            road[24:44, left : left + 20] = cv2.resize(rng.integers(0, 120, (4, 4), np.uint8), (20, 20))
        return [np.roll(road, 2 * time, axis=1)[:, :128] for time in range(40)]

    # These 13 seconds can promise no lower rate.
    model = EvolvedScore(**QUICK, false_alarm_rate=0.1).fit([ArrayClip(traffic(seed)) for seed in range(8)])
    right_way, wrong_way = (model.predict(ArrayClip(traffic(20)[::step]))[8:] for step in (1, -1))
    assert wrong_way.min() > max(model.threshold, right_way.max())


def test_any_motion_is_abnormal_in_a_view_that_is_normally_still():
    still = ArrayClip([next(iter(Walkway(0))).pixels] * 100)
    model = EvolvedScore(**QUICK).fit([still])
    assert (model.predict(still) <= model.threshold).all()
    assert (model.predict(Walkway(1)) > model.threshold).all()


@pytest.mark.parametrize("fps", [12.5, 25, 50])
def test_no_score_looks_more_than_five_frames_ahead(model, fps):
    frames = [frame.pixels for frame in Walkway(9, 26, running=range(10, 31))]
    beginning, whole = (model.predict(ArrayClip(each, fps)) for each in (frames[:20], frames))
    np.testing.assert_array_equal(beginning[:15], whole[:15])


@pytest.mark.parametrize("copied", [deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_model_or_of_a_stream_in_use_answers_the_same(model, copied):
    clip = Walkway(9, 24, running=range(10, 31))
    frames, expected, stream = list(clip), model.predict(clip), model.stream()
    np.testing.assert_array_equal(copied(model).predict(clip), expected)
    answered = sum(len(stream.feed(frame)) for frame in frames[:12])
    for each in (copied(stream), stream):
        verdicts = [verdict for frame in frames[12:] for verdict in each.feed(frame)] + each.finish()
        assert [verdict.score for verdict in verdicts] == expected[answered:].tolist()


def test_one_long_clip_is_held_out_in_quarters():
    clip = Walkway(0, 400)
    folds = folds_of(MotionEnergy().fit([clip]).parts([clip]))
    numbers = [[number for part in fold for number in part.numbers] for fold in folds]
    assert numbers == np.arange(1, 401).reshape(4, 100).tolist()


def test_the_model_learns_from_every_clip():
    still = [ArrayClip([next(iter(Walkway(0))).pixels] * 30)] * 3
    for place in range(4):
        clips = [*still[:place], Walkway(0, 30), *still[place:]]
        assert EvolvedScore(population=10, generations=0, team_size=1, takes=1).fit(clips).usual_.visits.any()


def test_missing_frames_raise_no_alarm(best):
    clip = Walkway(70)
    whole_scores = best.predict(clip)
    gapped = [verdict.score for verdict in best.stream().run(clip.read([*range(1, 30), *range(36, 61)]))]
    assert len(gapped) == 54
    assert max(gapped) <= max(whole_scores.max(), best.threshold)


def test_the_same_view_at_another_size_scores_alike(best, running):
    doubled = ArrayClip(
        cv2.resize(frame.pixels, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST) for frame in running
    )
    np.testing.assert_array_equal(best.predict(doubled), best.predict(running))
    with pytest.raises(InputError, match="one fixed view"):
        best.predict(Walkway(0, shape=(96, 96)))


@pytest.mark.parametrize(("length", "message"), [(5, "needs 20 frames"), (60, "too few")])
def test_too_little_video_is_refused(length, message):
    with pytest.raises(InputError, match=message):
        MotionEnergy().fit([Walkway(0, length)])
