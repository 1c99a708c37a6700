import pickle
from pathlib import Path

import numpy as np
import pytest

from gpvision.data.frames import ArrayClip, is_live, open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.errors import InputError


def write_frames(folder, numbers, shape=(6, 8)):
    for number in numbers:
        write_picture(folder / f"f{number}.png", np.full(shape, number, np.uint8))


def levels(frames):
    return [(frame.number, frame.pixels[0, 0, 0]) for frame in frames]


def test_arrays_are_numbered_from_1_and_timed():
    clip = ArrayClip(np.arange(3, dtype=np.uint8).repeat(12).reshape(3, 3, 4), fps=10)
    assert (clip.shape, clip.length, list(clip.numbers()), clip.names()) == ((3, 4), 3, [1, 2, 3], {})
    assert [(frame.time, frame.pixels.shape) for frame in clip] == [(t, (3, 4, 3)) for t in (0, 0.1, 0.2)]
    assert levels(clip.read(np.array([3, 99, 1, 0]))) == [(1, 0), (3, 2)]
    with pytest.raises(InputError, match="no frames"):
        ArrayClip([])


def test_a_folder_keeps_the_numbers_of_its_names(tmp_path):
    write_frames(tmp_path, [10, 2, 9])
    clip = pickle.loads(pickle.dumps(open_clip(tmp_path)))
    assert (clip.shape, clip.fps, clip.live, list(clip.numbers())) == ((6, 8), None, False, [2, 9, 10])
    assert clip.names() == {"f2.png": 2, "f9.png": 9, "f10.png": 10}
    assert levels(clip) == levels(clip) == [(2, 2), (9, 9), (10, 10)]
    assert levels(clip.read({10, 3})) == [(10, 10)]
    assert [(frame.time, frame.seconds()) for frame in clip.read([2])] == [(None, 0.04)]


def test_a_bad_picture_is_reported_once_and_skipped(tmp_path, caplog):
    write_frames(tmp_path, [2, 3])
    (tmp_path / "f1.png").write_text("not a picture")
    clip = open_clip(tmp_path)
    assert levels(clip) == levels(clip) == [(2, 2), (3, 3)]
    assert caplog.text.count("f1.png") == 1


def test_pictures_of_another_size_are_resized(tmp_path, caplog):
    write_frames(tmp_path, [1])
    write_frames(tmp_path, [2, 3], shape=(12, 16))
    assert {frame.pixels.shape for frame in open_clip(tmp_path)} == {(6, 8, 3)}
    assert caplog.text.count("differ in size") == 1


@pytest.mark.parametrize("inner", ["input", "img1"])
def test_a_data_set_folder_gives_its_frames(tmp_path, inner):
    write_frames(tmp_path / inner, [1, 2])
    write_picture(tmp_path / "ROI.bmp", np.zeros((2, 2), np.uint8))
    assert levels(open_clip(tmp_path)) == [(1, 1), (2, 2)]


def test_a_data_set_folder_gives_its_video(tmp_path):
    with VideoWriter(tmp_path / "video.mp4", 10) as video:
        video.write(np.zeros((16, 16), np.uint8))
    (tmp_path / "video.json").touch()
    clip = open_clip(tmp_path)
    assert (clip.name, clip.fps, list(clip.numbers())) == (str(tmp_path), 10, [1])


def test_one_picture_is_a_clip(tmp_path):
    write_frames(tmp_path, [7])
    assert levels(open_clip(str(tmp_path / "f7.png"))) == [(7, 7)]


def test_mistakes_name_the_path(tmp_path):
    with pytest.raises(InputError, match=r"absent\.mp4: no such file"):
        open_clip(tmp_path / "absent.mp4")
    with pytest.raises(InputError, match="holds no pictures"):
        open_clip(tmp_path)
    (tmp_path / "f1.png").touch()
    with pytest.raises(InputError, match=r"f1\.png: is damaged"):
        open_clip(tmp_path)


def test_what_counts_as_live(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("1").mkdir()
    assert all(map(is_live, ["0", "/dev/video2", "rtsp://camera/a", Path("rtsp://camera/a")]))
    assert not any(map(is_live, ["1", "a.mp4", "C:/videos/a.mp4", "12:30.mp4"]))


@pytest.mark.parametrize(("name", "count"), [("ucsd-boats", 31), ("campus", 301), ("pets", 795)])
def test_real_data_sets(real_data, name, count):
    clip = open_clip(real_data(f"motion/{name}"))
    assert len(clip.numbers()) == count
    assert [frame.pixels.shape for frame in clip.read(clip.numbers()[5:7])] == [(*clip.shape, 3)] * 2
