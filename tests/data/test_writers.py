import csv
import shutil

import av
import numpy as np
import pytest

from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.outputs.spreadsheets import spreadsheet_safe
from gpvision.data.outputs.writers import MaskWriter, RowWriter, VideoWriter, output_names
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError
from gpvision.files import replacing

ORANGE = np.full((33, 47, 3), (20, 120, 240), np.uint8)


def test_video_is_what_a_browser_plays(tmp_path):
    path = tmp_path / "new" / "é.mp4"
    with VideoWriter(path, 30000 / 1001) as video:
        for _ in range(30):
            video.write(ORANGE)
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert container.duration / av.time_base == pytest.approx(1.001)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    clip = open_clip(path)
    assert (clip.shape, clip.fps, len(clip.numbers())) == ((34, 48), pytest.approx(29.97, abs=0.001), 30)
    np.testing.assert_allclose(next(iter(clip)).pixels[:33, :47], ORANGE, atol=5)


@pytest.mark.parametrize("name", ["a.mp4", "a.MOV", "a.mkv"])
def test_video_keeps_times_that_rise_from_0(tmp_path, name):
    with VideoWriter(tmp_path / name, None) as video:
        for time in (1e6, 1e6 + 0.5, 1e6 + 0.5, None, 1e6 + 3):
            video.write(ORANGE, time)
    assert [frame.time for frame in open_clip(tmp_path / name)] == pytest.approx([0, 0.5, 0.501, 0.541, 3])


@pytest.mark.parametrize(("fps", "expected"), [(25, [0, 3600, 3601]), (1 / 86400, [0, 0.04, 0.08])])
def test_video_holds_frames_that_are_days_apart(tmp_path, fps, expected):
    with VideoWriter(tmp_path / "a.mp4", fps) as video:
        for time in (0, 86400, 86401):
            video.write(ORANGE, time)
    assert [frame.time for frame in open_clip(tmp_path / "a.mp4")] == pytest.approx(expected)


def test_video_takes_grey_and_other_sizes_and_survives_an_interruption(tmp_path):
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4", 25) as video:
        video.write(np.frombuffer(bytes(34 * 48 * 3), np.uint8).reshape(34, 48, 3))
        video.write(np.zeros((90, 90), np.uint8))
        raise KeyboardInterrupt
    assert [frame.pixels.shape for frame in open_clip(tmp_path / "a.mp4")] == [(34, 48, 3)] * 2


def test_a_video_without_frames_leaves_no_file(tmp_path):
    VideoWriter(tmp_path / "a.mp4", 25).close()
    assert not list(tmp_path.iterdir())


def test_bad_places_are_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    for make in (MaskWriter, lambda path: VideoWriter(path, 25), lambda path: RowWriter(path, ["a"])):
        with pytest.raises(InputError, match=r"a\.mp4: cannot be written"):
            make(tmp_path / "file" / "a.mp4")
    with pytest.raises(InputError, match=r"end the name in \.mp4"):
        VideoWriter(tmp_path / "a.gif", 25)


@pytest.mark.parametrize("mask", [np.eye(2, dtype=bool), np.eye(2, dtype=np.uint8), 255 * np.eye(2)])
def test_masks_are_0_and_255(tmp_path, mask):
    with MaskWriter(tmp_path / "masks") as masks:
        masks.write(12, mask)
    assert read_picture(tmp_path / "masks" / "bin000012.png", grey=True).tolist() == [[255, 0], [0, 255]]


def test_rows_reach_the_file_at_once(tmp_path):
    path = tmp_path / "new" / "rows.csv"
    with RowWriter(path, ["source", "x", "time"]) as rows:
        assert path.read_text() == "source,x,time\n"
        rows.write({"source": '=é,"1"', "x": np.float32(-0.1), "time": None, "other": 1})
        assert list(csv.reader(path.read_text("utf-8").splitlines()))[1] == ['\'=é,"1"', "-0.1", ""]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-cam.mp4"])
def test_formulas_become_text(text):
    assert spreadsheet_safe(text) == f"'{text}"


@pytest.mark.parametrize("value", [-3, -0.5, "-3", "+.5", "-1e-05", "a=b", "", "-", None])
def test_numbers_and_plain_text_stay(value):
    assert spreadsheet_safe(value) == value


def test_output_names_are_distinct_and_safe():
    camera = ArrayClip([ORANGE], name="rtsp://10.0.0.2:554/")
    sources = [
        "day/cam.mp4",
        "night/CAM.avi",
        "day/cam.mp4",
        "day-cam-2.mp4",
        "é f.mp4",
        "..",
        "nul.mp4",
        camera,
    ]
    expected = ["day-cam", "night-CAM", "day-cam-2", "day-cam-2-2", "é_f", "input", "_nul", "10.0.0.2_554"]
    assert output_names(sources) == expected


def test_rows_are_added_after_a_torn_one_and_under_a_spreadsheets_header(tmp_path):
    (tmp_path / "rows.csv").write_bytes("a,b\r\n1,2\r\n3".encode("utf-8-sig"))
    with RowWriter(tmp_path / "rows.csv", ["a", "b"], append=True) as rows:
        rows.write({"a": 5, "b": 6})
    assert (tmp_path / "rows.csv").read_text("utf-8-sig").split() == ["a,b", "1,2", "3", "5,6"]


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_video_plays_before_it_is_closed(tmp_path, name):
    with VideoWriter(tmp_path / name, 25) as video:
        for _ in range(150):
            video.write(ORANGE)
        shutil.copy(tmp_path / name, tmp_path / f"copy-{name}")
    assert len(list(open_clip(tmp_path / f"copy-{name}"))) >= 75


def write_rows(path):
    with RowWriter(path, ["a"]) as rows:
        rows.write({"a": "x" * 1000})


def write_video(path):
    with VideoWriter(path, 25) as video:
        video.write(ORANGE)


def write_draft(path):
    with replacing(path) as draft:
        draft.write_bytes(bytes(1000))


@pytest.mark.parametrize("write", [write_rows, write_video, write_draft])
def test_a_write_that_fails_names_the_file(tmp_path, write):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises((InputError, OSError), match=r"full\.mp4"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            write(tmp_path / "full.mp4")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
