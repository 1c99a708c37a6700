"""Reading a video's frames small, and cutting excerpts from it."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from gpvision.data.clip import ReducedFrame
from gpvision.data.frames import open_clip
from gpvision.data.outputs.excerpts import plan_excerpt, write_excerpts
from gpvision.data.video import runs
from gpvision.vision.outages import PictureCheck, Quality
from tests.data.test_video import KINDS, interlaced_h264, make_video, packet_position, spelt

COPIED = ("b-frames.mp4", "open-groups.mp4", "12:30 é.mkv", "b-frames.ts", "vp9.webm")


def skimmed(clip, numbers, shape=None):
    with clip.skimming(shape or (clip.shape[0] // 2, clip.shape[1] // 2)) as skim:
        return list(skim(numbers))


def assert_like_a_reading(clip, numbers):
    small, whole = skimmed(clip, numbers), list(clip.read(numbers))
    assert [(each.number, each.time, each.shape) for each in small] == [
        (each.number, each.time, each.shape) for each in whole
    ]
    for frame, expected in zip(small, whole, strict=True):
        shrunk = cv2.resize(expected.pixels, frame.pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
        assert cv2.absdiff(frame.pixels, shrunk).mean() < 2
    return small


@pytest.mark.parametrize("name", KINDS)
def test_skimming_gives_the_frames_of_a_reading_on_any_number_of_cores(tmp_path, monkeypatch, caplog, name):
    clip, results = open_clip(make_video(tmp_path / name, *KINDS[name])), []
    for threads in (1, 3):
        monkeypatch.setattr(runs, "available_threads", lambda count=threads: count)
        results.append([frame.pixels for frame in assert_like_a_reading(clip, range(12, 61, 4))])
    assert results[0][0].shape == (24, 32, 3)
    np.testing.assert_array_equal(*results)
    assert not caplog.text


@pytest.mark.parametrize("name", COPIED)
def test_skimming_seeks_to_the_runs_that_it_needs(tmp_path, monkeypatch, name):
    clip = open_clip(make_video(tmp_path / name, *KINDS[name]))
    monkeypatch.setattr(clip, "_frames", lambda _: pytest.fail("it read from the start"))
    assert [frame.number for frame in skimmed(clip, [3, 30, 31, 58])] == [3, 30, 31, 58]


def coloured_video(path, rotation=0, pixel_format="yuv420p", colorspace=1, noise=0):
    pixels = np.full((96, 128, 3), (200, 90, 40), np.uint8)
    pixels[:32, :48] = (30, 60, 220)
    pixels = cv2.add(
        pixels, np.random.default_rng(0).normal(0, noise, (96, 128, 1)).repeat(3, 2), dtype=cv2.CV_8U
    )
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "8"}, height=96, width=128, pix_fmt=pixel_format)
        stream.codec_context.colorspace = colorspace
        stream.set_display_rotation(rotation)
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        container.mux(stream.encode())
    return open_clip(path)


@pytest.mark.parametrize("rotation", [0, 90, 180])
@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj422p", "yuv444p", "yuv420p10le"])
def test_small_frames_and_excerpts_are_upright_and_keep_their_colours(tmp_path, rotation, pixel_format):
    clip = coloured_video(tmp_path / "a.mp4", rotation, pixel_format)
    assert_like_a_reading(clip, [1, 3])
    write_excerpts(clip, [plan_excerpt(clip, tmp_path / "b.mp4", 0, 2)])
    np.testing.assert_array_equal(next(iter(open_clip(tmp_path / "b.mp4"))).pixels, next(iter(clip)).pixels)


def test_a_small_frame_is_judged_by_the_noise_of_the_whole_one(tmp_path):
    clip = coloured_video(tmp_path / "a.mp4", noise=25)
    [small], noise = skimmed(clip, [1], (24, 32)), Quality.of(next(iter(clip)).pixels).noise
    assert isinstance(small, ReducedFrame)
    assert PictureCheck(most_noise=0.8 * noise).fault(small.pixels) is None
    assert PictureCheck(most_noise=0.8 * noise).fault_at(small.corners) == "noisy"
    assert PictureCheck(most_noise=1.2 * noise).fault_at(small.corners) is None


def test_skimming_a_damaged_video_shifts_no_frame(tmp_path, caplog):
    path = make_video(tmp_path / "a.mp4")
    content, start = bytearray(path.read_bytes()), packet_position(path, 21)
    content[start : start + 40] = b"\xff" * 40
    path.write_bytes(content)
    assert 50 < len(assert_like_a_reading(open_clip(path), range(1, 61))) < 60
    assert "is damaged" in caplog.text


@pytest.mark.parametrize("name", KINDS)
def test_an_excerpt_holds_its_frames_and_is_copied_where_it_can_be(tmp_path, name):
    clip = open_clip(make_video(tmp_path / name, *KINDS[name]))
    excerpts = [plan_excerpt(clip, tmp_path / f"{first}.mp4", first, first + 20) for first in (14, 27)]
    write_excerpts(clip, excerpts)
    for excerpt in excerpts:
        frames = list(open_clip(excerpt.path))
        assert [spelt(frame) for frame in frames[: excerpt.last - excerpt.first + 1]] == [
            *range(excerpt.first + 1, excerpt.last + 2)
        ]
        assert frames[10].time == pytest.approx(0.4)
        is_exact = np.array_equal(frames[9].pixels, next(clip.read([excerpt.first + 10])).pixels)
        assert is_exact == (name in COPIED) or name == "intra-refresh.mp4"


def test_two_fields_are_one_frame_when_skimmed_and_when_copied(tmp_path):
    with av.open(str(tmp_path / "a.mts"), "w", "mpegts") as container:
        stream = container.add_stream("h264", 25, width=32, height=32)
        for stamp, content in interlaced_h264(20, 77):
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 50), stamp, stamp
            container.mux(packet)
    clip = open_clip(tmp_path / "a.mts")
    assert len(assert_like_a_reading(clip, [3, 4, 17])) == 3
    write_excerpts(clip, [excerpt := plan_excerpt(clip, tmp_path / "b.mp4", 11, 19)])
    levels = [frame.pixels.mean() for frame in open_clip(excerpt.path)]
    assert levels == pytest.approx([frame.pixels.mean() for frame in clip][excerpt.first :], abs=2)
