"""A verdict drawn on its frame."""

from collections import deque

import cv2
import numpy as np

from gpvision.data.drawing import FALSE_ALARM as ALARM
from gpvision.data.drawing import HIT as CALM
from gpvision.data.drawing import heat_map, outline
from gpvision.metrics import ratio
from gpvision.plugins.anomaly.detector import Verdict

_TIMELINE_FRAMES = 300
_PAPER, _RULE = (32, 32, 32), (200, 200, 200)


def marked(verdict: Verdict, threshold: float) -> np.ndarray:
    """Heat from half the threshold to twice it, and an outline around the alarm."""
    picture = heat_map(verdict.frame.pixels, verdict.heat, threshold / 2, 2 * threshold)
    return outline(picture, verdict.full_heat() > threshold)


class Timeline:
    """A strip of the latest scores that scrolls to the left. The threshold is the line at half its height."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._scores = deque([0.0] * _TIMELINE_FRAMES, _TIMELINE_FRAMES)

    def below(self, picture: np.ndarray, score: float) -> np.ndarray:
        """Add a score, and return the picture with the strip below it."""
        self._scores.append(score)
        scores, height = np.array(self._scores), 2 * max(12, len(picture) // 12)
        levels = ratio(scores, scores + self._threshold)
        bars = np.linspace(1, 0, height, endpoint=False)[:, np.newaxis] <= levels
        colours = np.where((scores > self._threshold)[:, np.newaxis], ALARM, CALM)
        strip = np.where(bars[..., np.newaxis], colours, _PAPER).astype(np.uint8)
        strip[height // 2] = _RULE
        return np.vstack(
            (picture, cv2.resize(strip, (picture.shape[1], height), interpolation=cv2.INTER_NEAREST))
        )
