"""The threshold that keeps new normal video within a rate of alarms, from the scores of held-out video.

Neighbouring frames score alike, so the evidence is counted in independent stretches. Of n + 1 stretches, the
new one scores highest once in n + 1 times. So if a share s of the n known ones exceeds a threshold, new video
is expected to exceed it at a rate of at most (n s + 1) / (n + 1).
"""

import math
from typing import NamedTuple, Self

import numpy as np

_MOST_SCORES = 10_000
# The highest scores, from which the tail's scale and the length of a stretch are estimated.
_TAIL = 0.1
# In frames. Short video hides its slow changes, so the estimate would be too hopeful.
_SHORTEST_STRETCH = 25


class NormalScores(NamedTuple):
    """`scores` ascend. `stretches` is None in a model that takes each frame for independent."""

    scores: np.ndarray
    stretches: float | None

    @classmethod
    def of(cls, scores: np.ndarray) -> Self:
        """From held-out scores in the order of time."""
        ranks = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_SCORES)).round().astype(int)
        stretch = max(_SHORTEST_STRETCH, _correlation_time(scores > np.quantile(scores, 1 - _TAIL)))
        return cls(np.sort(scores.astype(np.float32))[ranks], len(scores) / stretch)

    def threshold(self, rate: float) -> float:
        """Where even the highest score cannot promise the rate, an exponential tail continues beyond it."""
        scores, stretches = self
        if stretches is None:
            return _threshold_by_frames(scores, rate)
        allowed = rate * (stretches + 1)
        if allowed >= 1:
            return float(scores[-1 - int((allowed - 1) / stretches * len(scores))])
        known = max(1, _TAIL * stretches)
        tail = scores[-math.ceil(known / stretches * len(scores)) :]
        # In a view that is mostly still, the many zeros say nothing of the tail.
        tail = tail[np.searchsorted(tail, tail[0], "right") - 1 :]
        # This would be −log(allowed) if the tail's scale were sure. The fewer stretches gave it, the more it is.
        reach = known * (allowed ** (-1 / known) - 1)
        return float(scores[-1] + np.mean(tail - tail[0]) * reach)

    def shortfall(self, rate: float) -> float:
        """How many times as much normal video the rate needs. It is promised if that is 1 or less."""
        return 1.0 if self.stretches is None else (1 / rate - 1) / self.stretches


def _threshold_by_frames(scores: np.ndarray, rate: float) -> float:
    """The rule of version 0.2."""
    allowed, tail = rate * len(scores), scores[-math.ceil(_TAIL * len(scores)) :]
    if allowed >= 1:
        return float(scores[-1 - int(allowed)])
    return float(scores[-1] - np.mean(tail - tail[0]) * math.log(allowed))


def _correlation_time(series: np.ndarray) -> float:
    """How many values are worth one independent one: the autocorrelations, summed as far as they are positive."""
    spectrum = np.fft.rfft(series - series.mean(), 2 * len(series))
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(series)]
    positive = covariances[: np.argmax(covariances <= 0)]
    return float(2 * positive.sum() / positive[0] - 1) if len(positive) else 1.0
