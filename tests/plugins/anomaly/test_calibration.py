import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

import gpvision
from gpvision.data.frames import ArrayClip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.plugins.anomaly.methods.energy import MotionEnergy
from gpvision.plugins.anomaly.threshold import NormalScores
from gpvision.plugins.anomaly.walkway import Walkway


def drifting_scores(seed, length, memory=0.97):
    """Their logarithms are standard normal, and each is much like the one before."""
    noise = np.random.default_rng(seed).normal(size=length + 500)
    return np.exp(lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)[500:])


@pytest.mark.parametrize(("length", "least"), [(100, 0.002), (600, 0.002), (3000, 0.002), (50_000, 0.007)])
def test_new_scores_meet_the_rate_and_long_video_wastes_little_of_it(length, least):
    thresholds = [NormalScores.of(drifting_scores(seed, length)).threshold(0.01) for seed in range(60)]
    assert least < norm.sf(np.log(thresholds)).mean() < 0.015


def test_slower_changes_make_fewer_stretches():
    quick, slow = (NormalScores.of(drifting_scores(0, 50_000, memory)) for memory in (0.5, 0.995))
    assert quick.stretches == 2000
    assert 100 < slow.stretches < 400
    assert quick.shortfall(0.001) < 1 < slow.shortfall(0.001)


def test_a_lower_rate_never_lowers_the_threshold():
    calibration = NormalScores.of(drifting_scores(0, 3000))
    thresholds = [calibration.threshold(rate) for rate in np.geomspace(0.999, 1e-6, 200)]
    assert thresholds == sorted(thresholds)


def test_a_released_model_keeps_its_threshold():
    model = MotionEnergy().restore({"shape": [96, 160], "normal_scores": np.arange(1000, dtype=np.float32)})
    assert model.threshold == 989


def test_new_clips_meet_the_rate_after_a_few_seconds_of_normal_video():
    clips = [ArrayClip(frame.pixels for frame in Walkway(seed, 20)) for seed in range(48)]
    models = [MotionEnergy().fit(clips[first : first + 8]) for first in range(0, 48, 8)]
    scores = np.array([models[0].predict(clip) for clip in clips])
    unseen = (np.delete(scores, np.s_[8 * k : 8 * k + 8], axis=0) for k in range(6))
    assert np.mean([each > model.threshold for each, model in zip(unseen, models, strict=True)]) <= 0.02


def test_train_says_how_much_more_video_the_rate_needs(tmp_path, caplog):
    with VideoWriter(tmp_path / "normal.mp4", 25) as video:
        for frame in Walkway(0, 104):
            video.write(frame.pixels)

    def train(rate):
        overrides = [f"false_alarm_rate={rate}"]
        gpvision.train(
            tmp_path / "normal.mp4", tmp_path / "m.gpv", task="anomaly", method="energy", overrides=overrides
        )

    train(0.3)
    assert "too short" not in caplog.text
    train(0.01)
    assert "train on 25 times as much" in caplog.text
