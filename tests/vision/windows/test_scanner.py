import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from gpvision.vision.windows.scanner import Scanner, ScoredSquares, merge


def brightness(tile, stride):
    return sliding_window_view(tile, (20, 20))[::stride, ::stride, 10, 10].astype(np.float32)


@pytest.mark.parametrize(("stride", "margin"), [(1, 0), (2, 3), (3, 0)])
def test_tiles_hold_every_window_once(stride, margin):
    picture, scanner = (
        np.random.default_rng(0).integers(1, 256, (300, 410), np.uint8),
        Scanner(20, stride, margin),
    )
    found = scanner.scan(scanner.pyramid(picture), brightness)
    native = found.take(found.squares[:, 2] == 20)
    xs, ys = (range(10 - margin, size - 9 + margin, stride) for size in (410, 300))
    assert sorted(map(tuple, native.squares[:, :2])) == [(x, y) for x in xs for y in ys]
    x, y, _ = native.squares.astype(int).T
    np.testing.assert_array_equal(native.scores, picture[y, x])


def test_a_picture_smaller_than_the_window_gives_nothing():
    scanner = Scanner(20)
    assert merge(scanner.scan(scanner.pyramid(np.ones((19, 500), np.uint8)), brightness)).boxes.shape == (
        0,
        4,
    )


def test_neighbours_merge_and_a_weaker_overlapping_group_goes():
    squares = [(50, 50, 20), (54, 50, 24), (58, 58, 60), (200, 50, 20), (218, 50, 20)]
    merged = merge(ScoredSquares(np.array(squares, float), np.array([3, 1, 2, 5, 0.5])))
    np.testing.assert_allclose(merged.squares, [(200, 50, 20), (51, 50, 21), (218, 50, 20)])
    np.testing.assert_allclose(merged.scores, [5, 4, 0.5])


def test_boxes_are_cut_off_at_the_edges():
    found = ScoredSquares(np.array([(5.2, 25, 20)]), np.ones(1))
    assert found.boxes_within((30, 100, 3)).tolist() == [[0, 15, 15, 15]]
