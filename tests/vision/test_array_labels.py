import numpy as np
import pytest

from gpvision.errors import InputError
from gpvision.vision.array_labels import as_labels
from gpvision.vision.footage import as_clip

CLIP = as_clip(np.zeros((2, 6, 8), np.uint8))
MASK = np.zeros((6, 8), np.uint8)
MASK[1:3, 2:7] = 1


@pytest.mark.parametrize(
    "entry",
    [
        MASK,
        MASK > 0,
        255 * MASK,
        MASK / 1,
        MASK.tolist(),
        np.dstack([255 * MASK] * 3),
        [(2, 1, 7, 3)],
        (2, 1, 7, 3),
    ],
)
def test_each_form_gives_the_same_labels(entry):
    labels = as_labels([None, entry], CLIP)
    assert labels.numbers == [2]
    np.testing.assert_array_equal(labels.mask(2), 255 * MASK)
    assert labels.boxes(2).tolist() == [[2, 1, 5, 2]]
    assert labels.outlined == (np.size(entry) > 4)


def test_no_boxes_is_an_empty_frame():
    labels = as_labels([[], MASK], CLIP)
    assert (labels.numbers, labels.outlined, labels.mask(1).any()) == ([1, 2], True, False)


@pytest.mark.parametrize(
    ("masks", "message"),
    [
        ([MASK], "2 frames and 1 masks"),
        ([None, None], "all masks are None"),
        ([None, MASK.T], r"masks\[1\]: .*\(8, 6\)"),
        ([50 * MASK, None], r"masks\[0\]: holds the value 50"),
        ([MASK * np.nan, None], "holds the value nan"),
        ([[(4, 4, 2, 1)], None], "left, top, right and bottom"),
        ([[(0.1, 0.1, 0.5, 0.5)], None], "in pixels"),
        ([[(1, 1, 3, 3), (1, 2)], None], r"masks\[0\]: is object"),
    ],
)
def test_what_is_unclear_is_refused(masks, message):
    with pytest.raises(InputError, match=message):
        as_labels(masks, CLIP)
