import pickle

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.levels import FULL_RANGE, to_eight_bit
from gpvision.data.pictures import read_picture, write_picture


def scene(number, base=8000):
    """A sensor's counts: noise of 1, a dead pixel, and from the third frame on an object 90 counts warmer."""
    counts = np.random.default_rng(number).normal(base, 1, (32, 48)).round()
    counts[8:20, 8:20] += 90 * (number > 2)
    counts[30, 40] = 3
    return counts.astype(np.uint16)


def contrast(pixels):
    return np.median(pixels[8:20, 8:20]) - np.median(pixels[22:])


def deep_video(path, frames, given="gray16le", stored="gray16le"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 25, width=48, height=32, pix_fmt=stored)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, given)))
        container.mux(stream.encode())
    return open_clip(path)


def folder(path, frames, suffix):
    for number, pixels in enumerate(frames, start=1):
        write_picture(path / f"{number}{suffix}", pixels)
    return open_clip(path)


SOURCES = {
    "png": lambda path, frames: folder(path, frames, ".png"),
    "pgm": lambda path, frames: folder(path, frames, ".pgm"),
    "colour png": lambda path, frames: folder(path, [np.dstack([each] * 3) for each in frames], ".png"),
    "colour tiff": lambda path, frames: folder(path, [np.dstack([each] * 3) for each in frames], ".tif"),
    "colour ppm": lambda path, frames: folder(path, [np.dstack([each] * 3) for each in frames], ".ppm"),
    "signed tiff": lambda path, frames: folder(
        path, [each.astype(np.int16) - 9000 for each in frames], ".tif"
    ),
    "float tiff": lambda path, frames: folder(path, [each / np.float32(400) for each in frames], ".tif"),
    "arrays": lambda _, frames: ArrayClip(frames),
    "floats": lambda _, frames: ArrayClip([np.where(each > 3, each / 65535, np.nan) for each in frames]),
    "gray16": lambda path, frames: deep_video(path / "a.mkv", frames),
    "gray12": lambda path, frames: deep_video(
        path / "a.avi", [each % 4096 for each in frames], "gray12le", "gray12le"
    ),
    "yuv16": lambda path, frames: deep_video(path / "a.mkv", frames, stored="yuv444p16le"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_narrow_range_keeps_its_contrast_under_one_scaling(tmp_path, source):
    clip = pickle.loads(pickle.dumps(SOURCES[source](tmp_path, [scene(number) for number in range(1, 6)])))
    frames = [frame.pixels for frame in clip]
    assert {(pixels.shape, pixels.dtype.name) for pixels in frames} == {((32, 48, 3), "uint8")}
    assert 85 <= contrast(frames[-1]) <= 180
    assert np.ptp([np.median(pixels[22:]) for pixels in frames]) <= 1
    assert 20 < np.median(frames[0]) < frames[-1].max() < 235


def test_later_footage_is_read_with_the_levels_of_training(caplog):
    trained = ArrayClip([scene(number) for number in range(1, 6)])
    empty = ArrayClip([scene(1)])
    own = empty.levels
    assert own != trained.levels
    expected = next(iter(trained)).pixels
    np.testing.assert_array_equal(next(iter(empty.with_levels(trained.levels))).pixels, expected)
    np.testing.assert_array_equal(to_eight_bit(scene(1), trained.levels), expected[..., 0])
    assert (empty.levels, empty.with_levels(None), caplog.text) == (own, empty, "")
    shallow = ArrayClip([expected])
    assert shallow.levels is shallow.with_levels(own).levels is None


def test_levels_follow_a_sensor_that_has_drifted(caplog):
    drifted = ArrayClip([scene(3, base=9000)]).with_levels(ArrayClip([scene(3)]).levels)
    assert contrast(next(iter(drifted)).pixels) == pytest.approx(90, abs=2)
    assert "lies outside the levels" in caplog.text


def test_a_blank_frame_and_padding_do_not_flatten_the_rest():
    frames = [np.zeros((40, 56), np.uint16), np.pad(scene(3), (0, 8))]
    assert contrast(list(ArrayClip(frames))[1].pixels[:32, :48]) == pytest.approx(90, abs=2)


def test_ordinary_deep_video_looks_as_in_a_player(tmp_path):
    dim = np.full((32, 48, 3), (60, 70, 90), np.uint8)
    clip = deep_video(tmp_path / "a.mkv", [dim], "bgr24", "yuv420p10le")
    assert clip.levels == FULL_RANGE
    np.testing.assert_allclose(next(iter(clip.with_levels((8000, 8255)))).pixels, dim, atol=3)


@pytest.mark.parametrize("scale", [1 / 255, 1.0, 1, 257])
def test_ordinary_pictures_in_other_types_keep_their_brightness(scale):
    pixels = cv2.resize(np.uint8([[40, 200]]), (32, 32))
    np.testing.assert_allclose(to_eight_bit(pixels.astype(int) * scale), pixels, atol=1)


def test_a_deep_still_keeps_its_contrast(tmp_path):
    Image.fromarray(scene(3).astype(">u2")).save(tmp_path / "a.tif")
    assert contrast(read_picture(tmp_path / "a.tif", grey=True)) == pytest.approx(90, abs=2)
