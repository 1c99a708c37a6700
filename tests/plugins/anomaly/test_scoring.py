import numpy as np
import pandas as pd
import pytest

from gpvision.data.frames import Frame
from gpvision.plugins.anomaly.scoring import COLUMNS, equal_error_rate, measures, pixel_measures
from gpvision.vision.detections import Detections


def test_equal_error_rate():
    assert equal_error_rate([0, 0, 1, 1], [1, 2, 3, 4]) == 0
    assert equal_error_rate([0, 0, 0, 1, 0, 1, 1, 1], range(8)) == 0.25
    assert equal_error_rate([0, 0, 1, 1], [1, 1, 1, 1]) == 0.5


def test_a_frame_is_found_when_two_fifths_of_its_abnormal_pixels_are():
    heat = np.array([[1, 2, 3, 4, 5, 9]], np.float32)
    verdict = Detections(Frame(1, None, np.zeros((1, 6, 3), np.uint8)), score=9.0, heat=heat)
    mask = np.array([[255] * 5 + [0]], np.uint8)
    assert pixel_measures(verdict, mask, abnormal=True, threshold=2.5) == (4, 3, 1)
    assert pixel_measures(verdict, 0 * mask, abnormal=False, threshold=2.5) == (9, 0, 4)


def test_clips_are_pooled_without_normalising_each():
    rows = [("a", 1, False, 1, 2.5, 1, 0, 0), ("a", 2, True, 2, 2.5, 0, 0, 0)]
    rows += [("b", 1, False, 3, 2.5, 3, 0, 10), ("b", 2, True, 4, 2.5, 4, 10, 20)]
    assert measures(pd.DataFrame(rows, columns=COLUMNS)) == pytest.approx(
        {
            "frame_auc": 0.75,
            "frame_eer": 0.5,
            "pixel_auc": 0.5,
            "pixel_precision": 0.25,
            "detection_rate": 0.5,
            "false_alarm_rate": 0.5,
        }
    )
