import pickle
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from gpvision.data import video
from gpvision.data.frames import open_clip
from gpvision.errors import InputError

COUNT = 60
GROUPS_OF_10 = {"x264-params": "keyint=10:min-keyint=10:scenecut=0:bframes=2:b-adapt=0"}
KINDS = {
    "b-frames.mp4": ("libx264", GROUPS_OF_10),
    "open-groups.mp4": ("libx264", {"x264-params": GROUPS_OF_10["x264-params"] + ":open-gop=1"}),
    "intra-refresh.mp4": ("libx264", {"x264-params": "keyint=10:intra-refresh=1"}),
    "12:30 é.mkv": ("libx264", GROUPS_OF_10),
    "b-frames.avi": ("libx264", GROUPS_OF_10),
    "b-frames.ts": ("libx264", GROUPS_OF_10),
    "raw.h264": ("libx264", GROUPS_OF_10),
    "mpeg4.avi": ("mpeg4", {"bf": "2", "g": "10"}),
    "vp9.webm": ("libvpx-vp9", {"g": "10", "deadline": "realtime"}),
}


def picture(number, shape=(48, 64)):
    """Noise, under a band that spells `number` in binary."""
    pixels = np.random.default_rng(number).integers(100, 140, shape, np.uint8)
    pixels[:16, :64] = np.unpackbits(np.uint8(number)).repeat(8) * 255
    return pixels


def spelt(frame):
    return int(np.packbits(frame.pixels[8, 4:64:8, 0] > 127)[0])


def make_video(
    path, codec="libx264", options=GROUPS_OF_10, stamps=range(COUNT), pixel_format="yuv420p", shape=(48, 64)
):
    with av.open(str(path), "w", container_options={"movflags": "+faststart"}) as container:
        stream = container.add_stream(codec, 25, options)
        stream.height, stream.width = shape
        stream.pix_fmt = pixel_format
        for number, stamp in enumerate(stamps, start=1):
            frame = av.VideoFrame.from_ndarray(picture(number, shape), "gray")
            frame.pts, frame.time_base = stamp, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def packet_position(path, index):
    with av.open(str(path)) as container:
        return list(container.demux())[index].pos


@pytest.mark.parametrize("name", KINDS)
def test_any_choice_of_frames_matches_a_full_reading(tmp_path, monkeypatch, caplog, name):
    make_video(tmp_path / name, *KINDS[name])
    monkeypatch.chdir(tmp_path)
    clip = pickle.loads(pickle.dumps(open_clip(name)))
    frames = list(clip)
    assert (clip.shape, clip.fps) == ((48, 64), 25)
    assert list(clip.numbers()) == [frame.number for frame in frames] == list(range(1, COUNT + 1))
    assert [spelt(frame) for frame in frames] == list(clip.numbers())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(COUNT) / 25)
    for wanted in ([], [1], [COUNT], [10, 11, 30], [31, 32, 59], [20, 21, 22, 49], range(3, COUNT, 7)):
        chosen = list(clip.read([*wanted, 0, 999]))
        assert [frame.number for frame in chosen] == list(wanted)
        for frame in chosen:
            assert frame.time == frames[frame.number - 1].time
            np.testing.assert_array_equal(frame.pixels, frames[frame.number - 1].pixels)
    assert not caplog.text


def test_only_the_groups_of_the_wanted_frames_are_decoded(tmp_path, monkeypatch):
    clip = open_clip(make_video(tmp_path / "a.mp4"))
    packets = []
    monkeypatch.setattr(
        video, "decode", lambda stream, packet: packets.append(packet) or stream.decode(packet)
    )
    assert [spelt(frame) for frame in clip.read([24, 51])] == [24, 51]
    assert len(packets) <= 6


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_variable_frame_rate_keeps_its_times(tmp_path, caplog, name):
    clip = open_clip(make_video(tmp_path / name, stamps=[5, 6, 7, 30, 31, 55]))
    assert [frame.time for frame in clip] == pytest.approx([0, 0.04, 0.08, 1, 1.04, 2])
    assert not caplog.text


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path, caplog):
    clip = open_clip(make_video(tmp_path / "trimmed.mp4", stamps=range(-4, 26)))
    assert [(frame.number, spelt(frame)) for frame in clip] == [(n, n + 4) for n in range(1, 27)]
    assert [spelt(frame) for frame in clip.read([2, 20])] == [6, 24]
    assert not caplog.text


@pytest.mark.parametrize(("matrix", "turns"), [((0, 1, -1, 0), -1), ((-1, 0, 0, -1), 2), ((0, -1, 1, 0), 1)])
def test_rotation_metadata_is_applied(tmp_path, matrix, turns):
    path = make_video(tmp_path / "phone.mp4", stamps=range(2))
    stored = next(iter(open_clip(path))).pixels
    content = bytearray(path.read_bytes())
    a, b, c, d = (entry << 16 for entry in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    clip = open_clip(path)
    assert clip.shape == np.rot90(stored, turns).shape[:2]
    np.testing.assert_array_equal(next(iter(clip)).pixels, np.rot90(stored, turns))


def test_the_colours_of_hd_video_are_right(tmp_path):
    with av.open(str(tmp_path / "hd.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, {"colorspace": "bt709", "qp": "0"})
        stream.width = stream.height = 16
        red = np.repeat(np.uint8([63, 102, 240]), [256, 64, 64]).reshape(24, 16)  # Y, Cb and Cr in BT.709.
        container.mux(stream.encode(av.VideoFrame.from_ndarray(red, "yuv420p")) + stream.encode())
    np.testing.assert_allclose(next(iter(open_clip(tmp_path / "hd.mp4"))).pixels[8, 8], [0, 0, 255], atol=3)


@pytest.mark.parametrize("pixel_format", ["gray", "gray16le", "yuv420p", "yuv420p10le", "bgra"])
def test_odd_sizes_in_any_pixel_format(tmp_path, pixel_format):
    clip = open_clip(make_video(tmp_path / "a.mkv", "ffv1", {}, range(2), pixel_format, (33, 67)))
    pixels = next(iter(clip)).pixels
    assert (clip.shape, pixels.dtype, pixels.flags.c_contiguous) == ((33, 67), np.uint8, True)
    np.testing.assert_allclose(pixels, np.dstack([picture(1, (33, 67))] * 3), atol=4)


@pytest.mark.parametrize("name", ["b-frames.mp4", "12:30 é.mkv", "mpeg4.avi", "vp9.webm"])
def test_a_truncated_video_gives_what_it_has_and_says_so(tmp_path, caplog, name):
    path = make_video(tmp_path / name, *KINDS[name])
    path.write_bytes(path.read_bytes()[: packet_position(path, 40) + 12])
    clip = open_clip(path)
    frames = list(clip)
    assert 38 <= len(frames) <= 40
    assert [frame.number for frame in frames] == list(clip.numbers())
    assert all(spelt(frame) == frame.number for frame in frames[:-2])
    assert caplog.text.count(f"{name}: is cut short; using the {len(frames)} frames") == 1


def test_damage_in_the_middle_shifts_no_later_frame(tmp_path, caplog):
    path = make_video(tmp_path / "a.mp4")
    place = packet_position(path, 24)
    content = bytearray(path.read_bytes())
    content[place : place + 8] = b"\xff" * 8
    path.write_bytes(content)
    frames = list(open_clip(path))
    assert [(frame.number, spelt(frame)) for frame in frames[-30:]] == [(n, n) for n in range(31, 61)]
    assert f"is damaged; {COUNT - len(frames)} of 60 frames" in caplog.text


def test_a_recording_that_starts_midway_and_changes_size(tmp_path):
    first = make_video(tmp_path / "a.ts").read_bytes()
    second = make_video(tmp_path / "b.ts", shape=(96, 128)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(first[len(first) // 188 // 4 * 188 :] + second)
    clip = open_clip(tmp_path / "joined.ts")
    frames = list(clip)
    assert [frame.number for frame in frames] == list(clip.numbers())
    assert len(frames) > COUNT
    assert {frame.pixels.shape for frame in frames} == {(48, 64, 3)}
    assert np.diff([frame.time for frame in frames]) == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("name", "content"), [("a.mp4", b""), ("a.mp4", b"junk" * 99), ("a.txt", b"1,2,3\n" * 999)]
)
def test_other_files_are_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: cannot be read as a video"):
        open_clip(tmp_path / name)
