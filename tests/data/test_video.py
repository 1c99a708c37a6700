import pickle
import re
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from gpvision.data.frames import open_clip
from gpvision.data.video import files as video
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
    path,
    codec="libx264",
    options=GROUPS_OF_10,
    stamps=range(COUNT),
    pixel_format="yuv420p",
    shape=(48, 64),
    rate=25,
):
    index_first = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", container_options=index_first) as container:
        stream = container.add_stream(
            codec, rate, options, height=shape[0], width=shape[1], pix_fmt=pixel_format
        )
        for number, stamp in enumerate(stamps, start=1):
            frame = av.VideoFrame.from_ndarray(picture(number, shape), "gray")
            frame.pts, frame.time_base = stamp, Fraction(1, rate)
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


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda pixels: np.rot90(pixels, -1)),
        ((-1, 0, 0, -1), lambda pixels: np.rot90(pixels, 2)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda pixels: pixels.swapaxes(0, 1)),
        ((0, -1, -1, 0), lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1)),
    ],
)
def test_the_display_matrix_turns_and_mirrors(tmp_path, matrix, shown):
    path = make_video(tmp_path / "phone.mp4", stamps=range(2))
    stored = next(iter(open_clip(path))).pixels
    content = bytearray(path.read_bytes())
    a, b, c, d = (entry << 16 for entry in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    clip = open_clip(path)
    assert clip.shape == shown(stored).shape[:2]
    np.testing.assert_array_equal(next(iter(clip)).pixels, shown(stored))


def test_pixels_are_made_square(tmp_path):
    clip = open_clip(make_video(tmp_path / "a.ts", options={"x264-params": "sar=2/1"}, stamps=range(2)))
    assert clip.shape == (48, 128)
    assert (next(iter(clip)).pixels[8, 8::16, 0] > 127).tolist() == [False] * 7 + [True]


def test_hdr_is_tone_mapped(tmp_path):
    tags = {"color_trc": "smpte2084", "color_primaries": "bt2020", "colorspace": "bt2020nc", "qp": "0"}
    with av.open(str(tmp_path / "hdr.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, tags, width=16, height=16, pix_fmt="yuv420p10le")
        white = np.full((16, 16), 148, np.uint8)  # Paper, at 203 nits.
        container.mux(stream.encode(av.VideoFrame.from_ndarray(white, "gray")) + stream.encode())
    assert next(iter(open_clip(tmp_path / "hdr.mp4"))).pixels.min() > 170


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = make_video(tmp_path / "a.mp4", stamps=range(2))
    content = path.read_bytes()
    assert b"VideoHandler" in content
    path.write_bytes(
        content.replace(b"VideoHandler", "VidéoHandler".encode("latin-1")).replace(b"Lavf", b"L\xe4vf")
    )
    assert [spelt(frame) for frame in open_clip(path)] == [1, 2]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.h264", "libx264", {}),
        ("a.hevc", "libx265", {"x265-params": "log-level=none"}),
        ("a.m2v", "mpeg2video", {}),
    ],
)
def test_a_bare_stream_has_the_rate_that_it_states(tmp_path, name, codec, options):
    clip = open_clip(make_video(tmp_path / name, codec, options, range(21), rate=10))
    assert clip.fps == 10
    assert [frame.time for frame in clip] == pytest.approx(np.arange(21) / 10)


@pytest.mark.parametrize("tenth", [1, 2, 5, 7])
def test_lost_packets_shift_no_time_and_no_order(tmp_path, caplog, tenth):
    content = make_video(tmp_path / "a.ts", options={}, stamps=range(120)).read_bytes()
    cells = len(content) // 188
    start = cells * tenth // 10
    (tmp_path / "a.ts").write_bytes(content[: 188 * start] + content[188 * (start + cells // 12) :])
    with av.open(str(tmp_path / "a.ts")) as container:
        recorded = sorted(frame.time for frame in container.decode())
    times = [frame.time for frame in open_clip(tmp_path / "a.ts")]
    assert times == sorted(times)
    assert times[-1] == pytest.approx(119 / 25)
    # The decoder may hold a frame at the gap back for so long that it is left out.
    assert len({round(25 * time) for time in times} ^ {round(25 * (t - recorded[0])) for t in recorded}) <= 1
    assert "has lost data" in caplog.text


def copy_packets(source, path):
    with av.open(str(source)) as given, av.open(str(path), "w") as container:
        stream = container.add_stream_from_template(given.streams.video[0])
        for place, packet in enumerate(packet for packet in given.demux() if packet.size):
            packet.stream, packet.time_base, packet.duration = stream, Fraction(1, 25), 1
            packet.pts = packet.dts = place
            container.mux(packet)
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_a_bare_stream_that_was_copied_into_a_container_keeps_its_order(tmp_path, caplog, name):
    clip = open_clip(copy_packets(make_video(tmp_path / "a.h264"), tmp_path / name))
    assert [spelt(frame) for frame in clip] == list(range(1, COUNT + 1))
    assert [(spelt(frame), frame.time) for frame in clip.read([26])] == [(26, 1)]
    assert not caplog.text


def interlaced_h264(count, profile):
    """No encoder at hand codes fields apart. Frame n is flat at 16 + 8n, and every third is coded whole."""

    def golomb(*values):
        return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)

    def unit(kind, bits):
        bits += "1" + "0" * (-(len(bits) + 1) % 8)
        content = re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", int(bits, 2).to_bytes(len(bits) // 8))
        return b"\0\0\0\1" + bytes([0x60 | kind]) + content

    def coded(number, flags):
        is_second = flags == "11"
        bits = (
            golomb(0, 7, 0) + "0000" + flags + ("0" if is_second else golomb(number % 2) + "00") + golomb(0)
        )
        for _ in range(4 if flags == "0" else 2):
            bits += golomb(25)  # An uncompressed block.
            bits += "0" * (-len(bits) % 8) + f"{16 + 8 * number:08b}" * 256 + "10000000" * 128
        return unit(1 if is_second else 5, bits)

    scaling_lists = golomb(1, 0, 0) + "01" + "1" + golomb(1, 18) + "0" * 7 if profile == 100 else ""
    sequence = (
        f"{profile:08b}{30:016b}" + golomb(0) + scaling_lists + golomb(0, 2, 2) + "0" + golomb(1, 0) + "00100"
    )
    headers = unit(7, sequence) + unit(
        8, golomb(0, 0) + "00" + golomb(0, 0, 0) + "000" + golomb(0, 0, 0) + "000"
    )
    for number in range(1, count + 1):
        yield 2 * number, headers + coded(number, "10" if number % 3 else "0")
        if number % 3:
            yield 2 * number + 1, coded(number, "11")


@pytest.mark.parametrize("profile", [77, 100])
@pytest.mark.parametrize("name", ["a.mts", "a.mp4", "a.mkv"])
def test_two_fields_are_one_frame(tmp_path, caplog, name, profile):
    with av.open(str(tmp_path / "a.mts"), "w", "mpegts") as container:
        stream = container.add_stream("h264", 25, width=32, height=32)
        for stamp, content in interlaced_h264(20, profile):
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 50), stamp, stamp
            container.mux(packet)
    if name != "a.mts":
        with av.open(str(tmp_path / "a.mts")) as given, av.open(str(tmp_path / name), "w") as container:
            stream = container.add_stream_from_template(given.streams.video[0])
            for packet in (packet for packet in given.demux() if packet.size):
                packet.stream = stream
                container.mux(packet)
    clip = open_clip(tmp_path / name)
    assert (clip.fps, clip.length) == (25, 20)
    for frames, numbers in (
        (list(clip), np.arange(1, 21)),
        (list(clip.read([3, 4, 17])), np.array([3, 4, 17])),
    ):
        assert [frame.number for frame in frames] == numbers.tolist()
        assert [frame.time for frame in frames] == pytest.approx((numbers - 1) / 25)
        assert [frame.pixels.mean() for frame in frames] == pytest.approx(8 * numbers * 255 / 219, abs=2)
    assert not caplog.text


def test_the_colours_of_hd_video_are_right(tmp_path):
    with av.open(str(tmp_path / "hd.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, {"colorspace": "bt709", "qp": "0"}, width=16, height=16)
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
