import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from gpvision.data.pictures import as_bgr, list_pictures, number_pictures, read_picture, write_picture
from gpvision.errors import InputError


def red_and_blue():
    """An RGB picture whose left half is red."""
    pixels = np.zeros((16, 32, 3), np.uint8)
    pixels[:, :16, 0] = pixels[:, 16:, 2] = 255
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "RGB"),
        ("a.png", "RGBA"),
        ("a.png", "P"),
        ("a.JPG", "RGB"),
        ("a.jpg", "CMYK"),
        ("a.gif", "P"),
        ("a.bmp", "P"),
        ("a.tif", "RGBA"),
        ("a.webp", "RGB"),
        ("кадр é 帧.ppm", "RGB"),
    ],
)
def test_colour_pictures_come_as_bgr(tmp_path, name, mode):
    red_and_blue().convert(mode).save(tmp_path / name)
    pixels = read_picture(tmp_path / name)
    assert (pixels.shape, pixels.dtype) == ((16, 32, 3), np.uint8)
    assert pixels.flags.c_contiguous
    assert pixels.flags.writeable
    np.testing.assert_allclose(pixels[8, [2, 29]], [[0, 0, 255], [255, 0, 0]], atol=8)
    np.testing.assert_allclose(read_picture(tmp_path / name, grey=True)[8, [2, 29]], [76, 29], atol=3)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_grey_pictures_of_any_depth_span_0_to_255(tmp_path, suffix, dtype):
    levels = np.array([[0, 100, 255]], np.uint8)
    write_picture(tmp_path / f"a{suffix}", levels.astype(dtype) * dtype(np.iinfo(dtype).max // 255))
    np.testing.assert_array_equal(read_picture(tmp_path / f"a{suffix}", grey=True), levels)
    np.testing.assert_array_equal(read_picture(tmp_path / f"a{suffix}"), np.dstack([levels] * 3))


def test_deep_colour_and_float_pictures(tmp_path):
    write_picture(tmp_path / "deep.tif", np.full((2, 2, 3), (0, 100 * 257, 65535), np.uint16))
    Image.fromarray(np.array([[0, 0.2, 1]], np.float32)).save(tmp_path / "float.tif")
    assert read_picture(tmp_path / "deep.tif")[0, 0].tolist() == [0, 100, 255]
    assert read_picture(tmp_path / "float.tif", grey=True).tolist() == [[0, 51, 255]]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_exif_turns_a_picture_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6  # A quarter turn clockwise.
    red_and_blue().save(tmp_path / f"a{suffix}", exif=exif)
    pixels = read_picture(tmp_path / f"a{suffix}")
    assert pixels.shape == (32, 16, 3)
    assert pixels[2, 8, 2] > 240


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".gif", ".bmp"])
@pytest.mark.parametrize("share", [0, 0.02, 0.5])
def test_a_truncated_picture_is_refused_by_name(tmp_path, suffix, share):
    path = tmp_path / f"torn{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"torn.*damaged"):
        read_picture(path)


def test_a_missing_picture_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"absent\.png"):
        read_picture(tmp_path / "absent.png")


@pytest.mark.parametrize("side", [12_000, 60_000])
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp"])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, suffix, side):
    content = bytearray(cv2.imencode(suffix, np.zeros((8, 8), np.uint8))[1])
    layouts = {".png": (">II", 16), ".jpg": (">HH", content.find(b"\xff\xc0") + 5), ".bmp": ("<II", 18)}
    layout, place = layouts[suffix]
    struct.pack_into(layout, content, place, side, side)
    (tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(InputError, match="limit of 120,000,000 pixels"):
        read_picture(tmp_path / f"a{suffix}")


def test_writing_makes_folders_and_names_its_problems(tmp_path):
    write_picture(tmp_path / "новая" / "a.PNG", np.eye(2, dtype=bool))
    assert read_picture(tmp_path / "новая" / "a.PNG", grey=True).tolist() == [[255, 0], [0, 255]]
    with pytest.raises(InputError, match=r"end the name in \.png"):
        write_picture(tmp_path / "a.txt", np.eye(2, dtype=bool))
    with pytest.raises(InputError, match="cannot be written"):
        write_picture(tmp_path / "новая" / "a.PNG" / "b.png", np.eye(2, dtype=bool))


def test_listing_is_natural_and_skips_strays(tmp_path):
    strays = ["Thumbs.db", "._f1.jpg", ".hidden.png", "notes.txt", ".cache/f.png"]
    pictures = ["f1.jpg", "F2.JPG", "f10.png", "sub/f1.tif"]
    for name in strays + pictures:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert list_pictures(tmp_path) == [tmp_path / name for name in pictures[:3]]
    assert list_pictures(tmp_path, recursive=True) == [tmp_path / name for name in pictures]


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["cam2_0.png", "cam2_7.png", "cam2_0010.png"], [0, 7, 10]),
        (["1_cam2.png", "5_cam2.png"], [1, 2]),
        (["7.png", "last.png"], [1, 2]),
    ],
)
def test_numbering(names, numbers):
    paths = [Path(name) for name in names]
    assert list(number_pictures(paths).items()) == list(zip(numbers, paths, strict=True))


def test_numbers_ascend_whatever_the_prefix():
    assert list(number_pictures([Path("a9.png"), Path("b3.png")])) == [3, 9]


@pytest.mark.parametrize(
    "pixels", [np.zeros((4, 4), bool), np.zeros((4, 4, 2), np.uint8), np.zeros(4, np.uint8)]
)
def test_other_arrays_are_not_pictures(pixels):
    with pytest.raises(InputError, match="must be numbers"):
        as_bgr(pixels)
