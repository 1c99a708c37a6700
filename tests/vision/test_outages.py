import cv2
import numpy as np
import pytest

from gpvision.data.frames import Frame
from gpvision.data.scenes import Scene
from gpvision.vision.outages import OutageTracker, PictureCheck, Quality


@pytest.fixture(scope="module")
def frames():
    return [frame.pixels for frame in Scene("vehicles", length=20, shape=(120, 160))]


def noisy(pixels, deviation):
    return cv2.add(pixels, np.random.default_rng(0).normal(0, deviation, pixels.shape), dtype=cv2.CV_8U)


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (37, 53), (240, 320)])
def test_quality_is_as_its_definition_says(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    down, right = np.minimum(2, np.subtract(shape, 1))
    ys, xs = (
        np.arange(1, 2 * n, 2) * m // (2 * n) for n, m in ((10, shape[0] - down), (12, shape[1] - right))
    )
    a, b, c, d = (pixels[np.ix_(ys + y, xs + x)].astype(int) for y in (0, down) for x in (0, right))
    low, high = np.sort((a + b + c + d).mean(axis=2) / 4, None)[[6, 113]]
    noise = np.sort(abs(a - b - c + d).sum(axis=2), None)[30]
    assert Quality.of(pixels) == pytest.approx((high, high - low - noise / 2, noise / high), rel=0.01)


def test_blank_dark_and_noisy_frames_are_not_usable(frames):
    check, grey = PictureCheck.learn(frames[:10]), np.full_like(frames[0], 128)
    stamped = cv2.putText(np.zeros_like(grey), "12:00:01", (2, 10), cv2.FONT_HERSHEY_PLAIN, 0.6, (255,) * 3)
    broken = [stamped, frames[0] // 20, noisy(grey // 10, 6), grey, noisy(grey, 1.5), noisy(frames[0], 30)]
    assert list(map(check.fault, broken)) == ["dark", "dark", "dark", "blank", "blank", "noisy"]
    assert not any(map(PictureCheck().fault, broken))


def test_dusk_a_large_object_and_another_scene_are_usable(frames):
    check, room = PictureCheck.learn(frames[:10]), next(iter(Scene("ball"))).pixels
    usable = [*frames[10:], frames[0] // 5, noisy(frames[0], 3), room]
    for lorry in (0, 128, 255, noisy(frames[0], 60)[:, :100]):
        usable.append(frames[0].copy())
        usable[-1][:, : 135 if np.isscalar(lorry) else 100] = lorry
    assert not any(map(check.fault, usable))


@pytest.mark.parametrize("level", [0, 128])
def test_a_camera_may_face_a_plain_ground(level):
    plain = np.full((60, 80, 3), level, np.uint8)
    assert PictureCheck.learn([plain]).fault(plain) is None


def test_outages_that_nearly_touch_are_one(caplog):
    tracker, faults = OutageTracker("cam", 10), ["dark", None, "noisy", *[None] * 12, "blank"]
    frames = [Frame(index + 1, index / 10, np.empty(0)) for index in range(len(faults))]
    rows = [
        row for pair in zip(frames, faults, strict=True) for row in tracker.update(*pair)
    ] + tracker.finish()
    assert tuple(rows[0]) == OutageTracker.COLUMNS
    assert [tuple(row.values()) for row in rows] == [
        (1, 3, 0, 0.2, None, None, "dark"),
        (16, 16, 1.5, 1.5, None, None, "blank"),
    ]
    assert "cam: frames 1 to 3 had no usable picture" in caplog.text
