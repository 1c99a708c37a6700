from dataclasses import replace

import cv2
import numpy as np
import pytest

from gpvision.data.frames import ArrayClip
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.plugins.anomaly.datasets import LabelledClip
from gpvision.plugins.anomaly.energy import MotionEnergy
from gpvision.plugins.anomaly.evolved import EvolvedScore, EvolvedWithCombinations
from gpvision.plugins.anomaly.footage import split, whole
from gpvision.plugins.anomaly.scoring import score_clips
from gpvision.plugins.anomaly.tracks import Tracker
from gpvision.plugins.anomaly.walkway import Walkway

QUICK = {"population": 60, "generations": 5, "team_size": 3}


def copy_of(model, **changes):
    return replace(model, **changes).restore(model.state())


@pytest.mark.parametrize("velocity", [(0.5, 0), (-3, 1), (0, 6)])
def test_the_tracker_measures_a_patchs_velocity(velocity):
    patch = cv2.resize(np.random.default_rng(0).integers(0, 256, (8, 8), np.uint8), (40, 40))
    tracker = Tracker()
    for time in range(12):
        placing = np.column_stack((np.eye(2), (60, 10) + time * np.array(velocity)))
        motion = tracker(cv2.warpAffine(patch, placing, (160, 128), borderValue=128))
    surest = motion.size.argmax()
    assert motion.speed[surest] == pytest.approx(np.hypot(*velocity), rel=0.05)
    assert motion.heading[surest] == pytest.approx(np.arctan2(*velocity[::-1]) / (2 * np.pi), abs=0.01)


def test_a_runner_among_walkers_is_found_and_located(best, running):
    scores, _ = score_clips(best, [LabelledClip(running, None, running.labels)])
    assert scores["frame_auc"] > 0.95
    assert scores["pixel_auc"] > 0.9
    labels = running.labels
    for verdict in list(best.watch(running))[40:65]:
        x, y, width, height = labels.boxes(verdict.frame.number)[0]
        rows, columns = np.nonzero(verdict.full_heat() > best.threshold)
        assert np.hypot(columns.mean() - x - width / 2, rows.mean() - y - height / 2) < 16


def test_the_team_alone_finds_the_runner(normal, running):
    model = EvolvedWithCombinations(**QUICK, most_combinations=4).fit(normal[:8])
    assert score_clips(model, [LabelledClip(running, None, running.labels)])[0]["frame_auc"] > 0.9


def test_a_new_normal_behaviour_stops_raising_alarms(best, running):
    model, during = copy_of(best), slice(35, 65)
    assert (model.predict(running)[during] > model.threshold).all()
    model.partial_fit([Walkway(seed, 50, running=range(1, 46)) for seed in (60, 61)])
    assert (model.predict(running)[during] <= model.threshold).all()
    far_faster = ArrayClip([frame.pixels for frame in running][::2])
    assert (model.predict(far_faster)[20:30] > model.threshold).all()


def test_the_wrong_way_is_abnormal_on_a_one_way_path():
    def traffic(seed):
        rng = np.random.default_rng(seed)
        road = np.full((64, 320), 160, np.uint8)
        for left in range(0, 320, 64):
            road[24:44, left : left + 20] = cv2.resize(rng.integers(0, 120, (4, 4), np.uint8), (20, 20))
        return [np.roll(road, 2 * time, axis=1)[:, :128] for time in range(40)]

    model = EvolvedScore(**QUICK).fit([ArrayClip(traffic(seed)) for seed in range(8)])
    right_way, wrong_way = (model.predict(ArrayClip(traffic(20)[::step]))[8:] for step in (1, -1))
    assert wrong_way.min() > max(model.threshold, right_way.max())


def test_any_motion_is_abnormal_in_a_view_that_is_normally_still():
    still = ArrayClip([next(iter(Walkway(0))).pixels] * 100)
    model = EvolvedScore(**QUICK).fit([still])
    assert (model.predict(still) <= model.threshold).all()
    assert (model.predict(Walkway(1)) > model.threshold).all()


@pytest.mark.parametrize("name", ["paper", "gp", "best", "energy"])
def test_no_score_looks_more_than_five_frames_ahead(name):
    kind, toy = registry.method_class("anomaly", name), registry.task("anomaly").toy()
    model = kind(**{key: value for key, value in toy.settings.items() if hasattr(kind, key)}).fit(
        *toy.training
    )
    beginning = ArrayClip([frame.pixels for frame in toy.inputs][:20])
    np.testing.assert_array_equal(model.predict(beginning)[:15], model.predict(toy.inputs)[:15])


def test_the_false_alarm_rate_holds_on_held_out_frames_and_needs_no_retraining(normal):
    model = MotionEnergy().fit(normal)
    held_out = np.concatenate([model.predict(part.clip) for part in split(whole(normal, model.shape_))[1]])
    for rate in (0.01, 0.1, 0.5):
        alarms = held_out > copy_of(model, false_alarm_rate=rate).threshold
        assert rate - 1 / len(held_out) <= alarms.mean() <= rate
    rare, rarer = (copy_of(model, false_alarm_rate=rate).threshold for rate in (1e-3, 1e-5))
    assert held_out.max() < rare < rarer


def test_one_long_clip_is_split_in_time():
    training, held_out = split(whole([Walkway(0, 400)], (96, 160)))
    assert sum(map(len, held_out)) == 100
    assert sorted(number for part in training + held_out for number in part.numbers) == [*range(1, 401)]


def test_missing_frames_raise_no_alarm(best):
    clip = Walkway(70)
    whole_scores = best.predict(clip)
    gapped = [verdict.score for verdict in best.watch(clip.read([*range(1, 30), *range(36, 61)]))]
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
