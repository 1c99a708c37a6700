from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import ArrayClip, Frame
from gpvision.data.outputs.writers import VideoWriter
from gpvision.errors import InputError
from gpvision.plugins.anomaly.methods.energy import MotionEnergy
from gpvision.plugins.anomaly.preprocessing.sampling import Camera, Sampler
from gpvision.plugins.anomaly.walkway import Walkway


def pixels_of(clip):
    return [frame.pixels for frame in clip]


def outage(kind, frames):
    """The frames, of which 20 to 39 are not usable."""
    rng, shape = np.random.default_rng(0), frames[0].shape
    spoil = {
        "black": lambda index: np.zeros(shape),
        "grey": lambda index: np.full(shape, 128),
        "fade": lambda index: frames[index] * abs(index - 29.5) / 10.5,
        "sensor noise": lambda index: rng.normal(12, 6, shape),
        "heavy noise": lambda index: frames[index] + rng.normal(0, 25, shape),
    }[kind]
    return [
        *frames[:20],
        *(spoil(index).clip(0, 255).astype(np.uint8) for index in range(20, 40)),
        *frames[40:],
    ]


@pytest.mark.parametrize("fps", [7, 12.5, 20, 25, 30, 50])
def test_any_rate_is_resampled_to_the_models(fps):
    patch = cv2.resize(np.random.default_rng(0).integers(100, 256, (6, 6), np.uint8), (30, 30))
    sampler, places = Sampler(Camera(fps=25), (64, 128)), []
    for index in range(int(fps) + 1):
        placing = np.array([[1, 0, 10 + 50 * index / fps], [0, 1, 16]])
        pixels = cv2.cvtColor(cv2.warpAffine(patch, placing, (128, 64)), cv2.COLOR_GRAY2BGR)
        for grey in sampler(Frame(index + 1, index / fps, pixels)).greys:
            places.append(np.flatnonzero(grey.max(axis=0) > 60)[0])
    assert len(places) == pytest.approx(26, abs=1)
    assert places == pytest.approx(10 + 2 * np.arange(len(places)), abs=1)


def test_normal_video_at_half_the_rate_raises_no_alarm(model):
    assert (model.predict(ArrayClip(pixels_of(Walkway(70))[::2], 12.5)) <= model.threshold).all()


def test_a_runner_is_found_at_half_and_twice_the_rate(best, normal, running):
    assert (best.predict(ArrayClip(pixels_of(running)[::2], 12.5))[18:32] > best.threshold).all()
    slow = replace(best, generations=2).fit([ArrayClip(pixels_of(clip)[::2], 12.5) for clip in normal])
    alarms = slow.predict(running) > slow.threshold
    assert alarms[42:65].all()
    assert not alarms[:24].any()


def test_a_camera_that_slows_down_is_followed_by_its_times(best):
    frames = list(Walkway(70, 100))
    slowing = [replace(frame, number=number) for number, frame in enumerate(frames[:30] + frames[30::2], 1)]
    assert max(verdict.score for verdict in best.stream().run(slowing)) <= best.threshold


def test_too_low_a_rate_is_refused_or_reported(best):
    clip = ArrayClip(pixels_of(Walkway(70))[::10], 2.5)
    with pytest.raises(InputError, match=r"2\.5 frames a second, too few for a model of 25"):
        best.predict(clip)
    assert [verdict.fault for verdict in best.stream().run(clip)] == [None] * 2 + ["too slow"] * 4


@pytest.mark.parametrize("kind", ["black", "grey", "fade", "sensor noise", "heavy noise"])
def test_a_time_without_a_picture_is_no_alarm(model, kind, caplog):
    assert (model.predict(ArrayClip(outage(kind, pixels_of(Walkway(70, 50))))) <= model.threshold).all()
    assert "no usable picture from frame 21 on" in caplog.text


def test_apply_lists_the_outage_and_finds_the_runner_after_it(best, tmp_path):
    with VideoWriter(tmp_path / "clip.mp4", 25) as video:
        for pixels in outage("black", pixels_of(Walkway(50, 80, running=range(45, 81)))):
            video.write(pixels)
    gpvision.apply(best, tmp_path / "clip.mp4", events=tmp_path / "e.csv")
    (period,) = pd.read_csv(tmp_path / "e-outages.csv").itertuples()
    assert (period.start_frame, period.reason) == (21, "dark")
    assert period.end_frame in (40, 41)
    (start,) = pd.read_csv(tmp_path / "e.csv").start_frame
    assert 41 <= start <= 50


def test_an_outage_in_the_normal_video_teaches_nothing(normal):
    spoilt = [ArrayClip(outage("black", pixels_of(clip))) for clip in normal[:2]]
    clean, model = (MotionEnergy().fit([*first, *normal[2:6]]) for first in (normal[:2], spoilt))
    assert model.threshold == pytest.approx(clean.threshold, rel=0.2)
    assert sum(verdict.fault == "dark" for verdict in model.watch(spoilt[0])) == 20


def test_the_model_keeps_its_scaling_of_deep_frames(normal, tmp_path):
    def deep(clip):
        return [7000 + 4 * pixels[..., 0].astype(np.uint16) for pixels in pixels_of(clip)]

    gpvision.save(MotionEnergy().fit([ArrayClip(deep(clip)) for clip in normal[:4]]), tmp_path / "m.gpv")
    model, frames = gpvision.load(tmp_path / "m.gpv"), deep(normal[5])
    with_hot_spot = np.array(frames)
    with_hot_spot[:, :16, :16] = 9000
    assert model.predict(ArrayClip(frames)).min() > 1
    assert model.predict(ArrayClip(with_hot_spot)) == pytest.approx(model.predict(ArrayClip(frames)))
