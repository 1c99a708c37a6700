import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from gpvision.vision.blobs import Blob, Regions, find_blobs
from gpvision.vision.nearest import nearest


@given(
    st.integers(0, 999),
    st.sampled_from([0, 0.02, 0.2, 0.45, 1]),
    st.sampled_from([bool, np.uint8, float]),
    st.integers(0, 3),
)
def test_blobs_agree_with_scipy(seed, density, dtype, least_area):
    rng = np.random.default_rng(seed)
    mask, scores = rng.random((20, 30)) < density, rng.normal(size=(20, 30))
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    expected = {
        Blob(x.start, y.start, x.stop - x.start, y.stop - y.start, area, scores[labels == label].max())
        for label, (y, x) in enumerate(ndimage.find_objects(labels), start=1)
        if (area := (labels == label).sum()) >= least_area
    }
    assert set(find_blobs(mask.astype(dtype), scores, least_area)) == expected


@given(st.integers(0, 999), st.integers(12, 70), st.integers(17, 70))
def test_a_small_masks_regions_are_measured_as_in_the_enlarged_one(seed, height, width):
    mask = (np.random.default_rng(seed).random((12, 17)) < 0.3).view(np.uint8)
    assert Regions(mask).blobs((height, width)) == find_blobs(nearest(mask, height, width))


def test_the_score_is_1_without_scores():
    assert find_blobs(np.eye(3, dtype=np.uint8) * 255) == [Blob(0, 0, 3, 3, 3, 1.0)]
