import cv2
import numpy as np
import pytest
from PIL import Image

from gpvision.errors import InputError
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.masks import MaskReader
from gpvision.plugins.silhouettes.shapes import as_shape, main_object

MASK = np.pad(puppets.person(np.random.default_rng(0)), 20)
WHITE, BLACK = np.full(MASK.shape, 255, np.uint8), np.zeros(MASK.shape, np.uint8)


def painted(inside, outside):
    return np.where(MASK[..., None], inside, outside).astype(np.uint8).squeeze()


def read(tmp_path, pixels, name="mask.png", reader=None, **options):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(tmp_path / name, **options)
    return (reader or MaskReader()).read(tmp_path / name)


def overlap(mask):
    return (mask & MASK).sum() / (mask | MASK).sum()


SAVED = {
    "0-1.png": painted(1, 0),
    "0-255.png": painted(255, 0),
    "inverted.png": painted(0, 255),
    "inverted-0-1.png": painted(0, 1),
    "one-bit.bmp": MASK,
    "16-bit.png": MASK * np.uint16(65535),
    "16-bit-0-1.png": MASK.astype(np.uint16),
    "float.tif": MASK.astype(np.float32),
    "soft-float.tif": cv2.blur(MASK.astype(np.float32), (3, 3)),
    "red.png": painted((200, 0, 0), (0, 0, 0)),
    "blue-on-white.png": painted((0, 0, 200), (255, 255, 255)),
    "soft-red.png": cv2.blur(painted((200, 0, 0), (0, 0, 0)), (3, 3)),
    "soft.png": cv2.blur(painted(255, 0), (3, 3)),
    "soft-16-bit.png": cv2.blur(MASK * np.uint16(65535), (3, 3)),
    "palette.gif": Image.fromarray(painted(255, 0)).convert("P"),
    "lossy.jpg": painted(255, 0),
    "lossy-inverted.jpg": painted((0, 0, 0), (255, 255, 255)),
    "black-on-clear.png": painted((0, 0, 0, 255), (0, 0, 0, 0)),
    "white-on-clear.png": painted((255, 255, 255, 255), (255, 255, 255, 0)),
    "cut-out.png": np.dstack(
        [np.random.default_rng(0).integers(256, size=(*MASK.shape, 3), dtype=np.uint8), painted(255, 0)]
    ),
    "near-black.png": np.maximum(painted(255, 0), np.eye(*MASK.shape, dtype=np.uint8)),
    "shadow.png": np.maximum(painted(255, 0), np.roll(painted(127, 0), 9, axis=1)),
    "trimap.png": np.where(cv2.erode(painted(1, 0), None), np.uint8(1), painted(3, 2)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_mask_reads_the_same_however_it_is_saved(tmp_path, name):
    (mask,) = read(tmp_path, SAVED[name], name).masks
    assert overlap(mask) > 0.96


@pytest.mark.parametrize("name", ["turned.png", "turned.jpg", "turned.tif"])
def test_a_mask_is_upright_by_its_exif_tag(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    (mask,) = read(tmp_path, np.rot90(painted(255, 0)), name, exif=exif).masks
    assert overlap(mask) > 0.96


@pytest.mark.parametrize("colours", [(1, 2), ((128, 0, 0), (0, 128, 0))])
def test_numbers_and_colours_are_separate_objects(tmp_path, colours):
    masks = read(tmp_path, np.hstack([painted(colour, 0) for colour in colours])).masks
    assert [mask.sum() for mask in masks] == [MASK.sum()] * 2


def test_ambiguous_polarity_is_told_and_can_be_set(tmp_path):
    halves = np.hstack([WHITE, BLACK])
    assert "took the bright one" in read(tmp_path, halves).notes[0]
    told = read(tmp_path, halves, reader=MaskReader("dark"))
    assert not told.notes
    np.testing.assert_array_equal(told.masks[0], halves == 0)


def test_blank_pictures_are_empty_and_photographs_are_refused(tmp_path):
    assert read(tmp_path, BLACK).masks == read(tmp_path, WHITE).masks == []
    with pytest.raises(InputError, match="--background"):
        read(tmp_path, np.random.default_rng(0).integers(256, size=(40, 40, 3), dtype=np.uint8))


def test_a_still_is_compared_with_its_own_background_despite_exposure(tmp_path):
    scene = cv2.resize(np.random.default_rng(0).uniform(110, 200, (9, 9, 3)), MASK.shape[::-1])
    Image.fromarray(scene.astype(np.uint8)).save(tmp_path / "empty.jpg")
    Image.fromarray(painted(0, 90)).save(tmp_path / "elsewhere.jpg")
    reader = MaskReader(backgrounds=[tmp_path / "elsewhere.jpg", tmp_path / "empty.jpg"])
    assert overlap(read(tmp_path, painted(60, 1.15 * scene), "still.jpg", reader).masks[0]) > 0.75
    assert not read(tmp_path, (1.15 * scene).astype(np.uint8), "still.jpg", reader).masks
    with pytest.raises(InputError, match="no background has that size"):
        read(tmp_path, BLACK[1:], "still.jpg", reader)


def test_pieces_of_a_body_join_and_noise_beside_it_does_not():
    broken = np.pad(MASK, ((0, 0), (0, 60)))
    broken[36:42] = broken[70:78] = False
    broken[30:45, -20:-10] = broken[2, 2] = True
    assert main_object(broken)[0] == main_object(MASK)[0]


def test_an_animal_behind_a_post_stays_whole():
    animal = np.ones((50, 90), bool)
    animal[:, 40:48] = False
    assert main_object(animal)[0] == (0, 0, 90, 50)


def test_a_huge_line_drawing_survives_shrinking():
    assert as_shape(np.eye(2000, dtype=bool)).shape == (96, 96)
