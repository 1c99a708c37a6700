import numpy as np

from gpvision.learn.gradients import orientation_histograms


def test_histograms_match_a_loop_over_pixels():
    picture = np.random.default_rng(0).random((12, 9), np.float32)
    padded, expected = np.pad(picture, 1, "reflect"), np.zeros((2, 3, 8))
    for y, x in np.ndindex(picture.shape):
        edge = complex(padded[y + 1, x + 2] - padded[y + 1, x], padded[y + 2, x + 1] - padded[y, x + 1])
        apart = (np.angle(edge) / (np.pi / 4) - np.arange(8) + 4) % 8 - 4
        expected[y // 6, x // 3] += max(abs(edge) - 0.2, 0) * (1 - np.abs(apart)).clip(0) / 18
    np.testing.assert_allclose(orientation_histograms(picture, (2, 3), 8, floor=0.2), expected, atol=1e-6)


def test_a_flat_picture_has_no_edges():
    assert not orientation_histograms(np.ones((8, 8), np.float32), (2, 2), 4).any()
