import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

from gpvision.data.frames import open_clip
from gpvision.errors import InputError

PAGES = [np.full((8, 12), 20 * number, np.uint8) for number in range(1, 7)]


def save(path, pages=PAGES, **options):
    first, *rest = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def shown(frames):
    return [(frame.number, round(frame.pixels.mean() / 20)) for frame in frames]


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png", "a.webp"])
def test_every_page_is_a_frame(tmp_path, name):
    clip = pickle.loads(pickle.dumps(open_clip(save(tmp_path / name, duration=[40, 40, 200, 40, 40, 40]))))
    assert shown(clip) == shown(open_clip(tmp_path)) == [(number, number) for number in range(1, 7)]
    assert shown(clip.read([5, 2, 9])) == [(2, 2), (5, 5)]
    times = [None] * 6 if name == "a.tif" else [0, 0.04, 0.08, 0.28, 0.32, 0.36]
    assert [frame.time for frame in clip] == times


@pytest.mark.parametrize("channels", [1, 3])
def test_a_deep_stack_has_one_scaling(tmp_path, channels):
    cv2.imwritemulti(tmp_path / "a.tif", [np.dstack([page + np.uint16(8000)] * channels) for page in PAGES])
    assert np.diff([frame.pixels.mean() for frame in open_clip(tmp_path / "a.tif")]).tolist() == [20] * 5


def test_imagej_gives_times_and_its_channels_are_not_frames(tmp_path):
    clip = open_clip(save(tmp_path / "a.tif", description="ImageJ=1.54\nframes=6\nfinterval=0.5\n"))
    assert (clip.fps, next(clip.read([3])).time) == (2, 1)
    with pytest.raises(InputError, match="interleaves channels"):
        open_clip(save(tmp_path / "b.tif", description="ImageJ=1.54\nchannels=2\nframes=3\n"))


def test_a_thumbnail_is_no_frame(tmp_path):
    assert shown(open_clip(save(tmp_path / "7.tif", [PAGES[0], PAGES[1][:2, :3]]))) == [(7, 1)]


def test_a_folder_of_stacks_is_refused(tmp_path):
    save(tmp_path / "a.tif"), save(tmp_path / "b.tif")
    with pytest.raises(InputError, match="give each as an input"):
        open_clip(tmp_path)


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_a_stack_that_is_cut_short_says_so(tmp_path, caplog, name):
    path = save(tmp_path / name, np.random.default_rng(0).integers(0, 256, (6, 32, 32), np.uint8))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert [frame.number for frame in open_clip(path)] == [1, 2, 3, 4]
    assert "is damaged from frame 5 on" in caplog.text
