import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline

from gpvision.data.labels import IGNORED, MOVING, STATIC, Labels
from gpvision.data.labels.shapes import Polygons, Runs
from gpvision.errors import InputError


@pytest.fixture
def disc():
    """A disc with an unknown rim, beside a broad ignored zone and far from a thin one."""
    mask = np.zeros((240, 320), np.uint8)
    mask[:, :70] = mask[:, 317:] = IGNORED
    cv2.circle(mask, (100, 100), 24, IGNORED, -1)
    return cv2.circle(mask, (100, 100), 20, MOVING, -1)


def test_masks_in_memory_are_normalised_and_cannot_be_changed():
    labels = Labels.from_masks({9: np.eye(3, dtype=bool), 2: np.array([[0, 1, 128]] * 3)})
    assert list(labels.numbers) == [2, 9] and labels.outlined
    labels.mask(2)[:] = 7
    assert labels.mask(2)[0].tolist() == [STATIC, MOVING, IGNORED]
    assert labels.boxes(9).tolist() == [[0, 0, 3, 3]]
    with pytest.raises(InputError, match="one shape"):
        Labels.from_masks({1: np.eye(3), 2: np.eye(4)})


def test_boxes_of_an_empty_frame_keep_four_columns():
    assert Labels.from_masks({1: np.zeros((4, 4))}).boxes(1).shape == (0, 4)


def test_a_subset_hides_the_other_frames(disc):
    subset = Labels.from_masks(dict.fromkeys([1, 5, 8], disc)).subset(np.array([8, 1]))
    assert list(subset.numbers) == [1, 8]
    for reach in (subset.mask, subset.boxes, subset.as_boxes().mask, lambda number: subset.subset([number])):
        with pytest.raises(InputError, match="frame 5 is not among"):
            reach(5)


def test_as_boxes_drops_the_rim_and_keeps_ignored_zones(disc):
    boxed = pickle.loads(pickle.dumps(Labels.from_masks({1: disc}).as_boxes()))
    expected = np.zeros_like(disc)
    expected[:, :70] = expected[:, 317:] = IGNORED
    expected[80:121, 80:121] = MOVING
    np.testing.assert_array_equal(boxed.mask(1), expected)
    assert boxed.boxes(1).tolist() == [[80, 80, 41, 41]] and not boxed.outlined


@given(st.integers(0, 2**32), st.integers(3, 9))
def test_a_polygon_covers_the_pixels_whose_centres_are_inside(seed, corners):
    points = np.random.default_rng(seed).uniform(-10, 40, (corners, 2))
    mask = np.zeros((20, 30), np.uint8)
    Polygons([points]).paint(mask, 1)
    centres = np.argwhere(np.ones_like(mask))[:, ::-1] + 0.5
    np.testing.assert_array_equal(mask.ravel(), Outline(points).contains_points(centres))


@given(st.integers(0, 2**32), st.integers(-9, 14), st.integers(-9, 14))
def test_a_patch_is_cut_off_at_the_frame(seed, left, top):
    patch = np.random.default_rng(seed).random((5, 7)) < 0.5
    mask, larger = np.zeros((10, 12), np.uint8), np.zeros((50, 50), np.uint8)
    Runs.of(patch, left, top).paint(mask, 1)
    larger[20 + top : 25 + top, 20 + left : 27 + left] = patch
    np.testing.assert_array_equal(mask, larger[20:30, 20:32])
