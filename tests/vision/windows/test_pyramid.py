import numpy as np
from scipy.ndimage import map_coordinates

from gpvision.vision.windows.pyramid import Pyramid, similarities, warp


def test_levels_shrink_by_the_ratio_down_to_the_least_side():
    shapes = [level.shape for level in Pyramid(np.zeros((36, 72), np.uint8), 20).levels]
    assert shapes == [(36, 72), (30, 60), (25, 50), (21, 42)]


def test_warp_is_bilinear_and_mirrors_beyond_the_edge():
    random = np.random.default_rng(0)
    pictures = random.integers(0, 256, (3, 30, 25), np.uint8)
    maps = similarities(random.uniform(0, 25, (9, 2)), random.uniform(0.5, 2, 9), random.uniform(-3, 3, 9))
    rows = np.arange(9) % 3
    down, across = np.indices((8, 8)) - 3.5
    for cutout, row, each in zip(warp(pictures, rows, maps, 8), rows, maps, strict=True):
        x, y = np.tensordot(each, [across, down, np.ones((8, 8))], 1) - 0.5
        expected = map_coordinates(pictures[row].astype(float), [y, x], order=1, mode="mirror")
        np.testing.assert_allclose(cutout, expected, atol=0.01)


def test_a_cutout_shows_the_same_place_on_every_level():
    ramp = np.tile(np.arange(240, dtype=np.uint8), (200, 1))
    squares = np.array([(120, 100, side) for side in (10, 20, 47, 150)], float)
    for cutout, (x, _, side) in zip(Pyramid(ramp, 20).cut(squares, 20), squares, strict=True):
        np.testing.assert_allclose(cutout[7], x - 0.5 + (np.arange(20) - 9.5) * side / 20, atol=2)


def test_a_single_pixel_fills_its_cutout():
    assert (Pyramid(np.full((1, 1), 7, np.uint8), 20).cut(np.array([[0.5, 0.5, 30.0]]), 8) == 7).all()
