"""`gpvision apply`: one row for each frame, and its heat map above a timeline."""

from collections import deque
from functools import partial
from typing import Any

import cv2
import numpy as np

from gpvision.data.drawing import FALSE_ALARM as ALARM
from gpvision.data.drawing import HIT as CALM
from gpvision.data.drawing import heat_map, outline
from gpvision.harness.requests import ApplyRequest
from gpvision.metrics import ratio
from gpvision.plugins.anomaly.datasets import open_clips
from gpvision.plugins.anomaly.detector import AnomalyDetector
from gpvision.vision.detections import Detections
from gpvision.vision.watching import Reporter, apply_to_clips

_TIMELINE_FRAMES = 300
_PAPER, _RULE = (32, 32, 32), (200, 200, 200)


def apply_detector(model: AnomalyDetector, request: ApplyRequest) -> None:
    clips = open_clips(request.inputs)
    model.warn_of_short_video()
    apply_to_clips(model, clips, request, partial(_ScoreReporter, model.threshold))


def heated(found: Detections, threshold: float) -> np.ndarray:
    """Heat from half the threshold to twice it, and an outline around the alarm."""
    assert found.heat is not None
    return outline(heat_map(found.frame.pixels, found.heat, threshold / 2, 2 * threshold), found.foreground)


class _ScoreReporter(Reporter):
    columns = ("frame", "time", "clock", "score", "alarm")

    def __init__(self, threshold: float) -> None:
        self._threshold, self._alarms = threshold, 0
        self._scores = deque([0.0] * _TIMELINE_FRAMES, _TIMELINE_FRAMES)

    def rows(self, found: Detections) -> list[dict[str, Any]]:
        alarm = int(found.score > self._threshold)
        self._alarms += alarm
        return [{"score": f"{found.score:.9g}", "alarm": alarm}]

    def summary(self) -> str:
        return f", of which {self._alarms} raise an alarm"

    def marked(self, found: Detections) -> np.ndarray:
        """Below it is a strip of the latest scores that scrolls to the left, with the threshold at half height."""
        picture = heated(found, self._threshold)
        self._scores.append(found.score)
        scores, height = np.array(self._scores), 2 * max(12, len(picture) // 12)
        levels = ratio(scores, scores + self._threshold)
        bars = np.linspace(1, 0, height, endpoint=False)[:, np.newaxis] <= levels
        colours = np.where((scores > self._threshold)[:, np.newaxis], ALARM, CALM)
        strip = np.where(bars[..., np.newaxis], colours, _PAPER).astype(np.uint8)
        strip[height // 2] = _RULE
        timeline = cv2.resize(strip, (picture.shape[1], height), interpolation=cv2.INTER_NEAREST)
        return np.vstack((picture, timeline))
