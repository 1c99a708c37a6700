import copy
import pickle

import cv2
import numpy as np
import pytest

from gpvision.errors import InputError
from gpvision.plugins.motion.subtractors import KNN, MOG2, Cleaning


@pytest.mark.parametrize("side", [1, 3, 5, 9, 13])
@pytest.mark.parametrize("shadows_move", [False, True])
def test_cleaning_is_a_median_filter(side, shadows_move):
    raw = np.random.default_rng(0).choice(np.array([0, 127, 255], np.uint8), (40, 57), p=[0.45, 0.1, 0.45])
    mask = np.uint8(255) * (raw > (0 if shadows_move else 127))
    np.testing.assert_array_equal(Cleaning(shadows_move, side)(raw), cv2.medianBlur(mask, side))


@pytest.mark.parametrize("method", [MOG2, KNN])
def test_a_stream_refuses_clearly_to_be_copied(method):
    mask = np.eye(8, dtype=bool)
    model = method(histories=(50,)).fit([np.zeros((8, 8), np.uint8), 200 * mask.view(np.uint8)], [None, mask])
    stream = pickle.loads(pickle.dumps(model)).stream()
    for duplicate in (pickle.dumps, copy.deepcopy):
        with pytest.raises(InputError, match="cannot be pickled or copied"):
            duplicate(stream)
