"""A pixel detector at work on one clip."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gpvision.gp.ensemble.linear import expit
from gpvision.plugins.motion.calibration import Calibration
from gpvision.plugins.motion.classes import BlobClassifier
from gpvision.plugins.motion.detector import MaskStream
from gpvision.vision.blobs import Blob, means_above_zero
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.resampling import mask_above_zero
from gpvision.vision.planes.runtime import Runtime, States

# The planes that say how like a frame the background is, in its pattern and in its light.
MATCHING = ("likeness", "gain")


def best_start(graph: Graph, shape: tuple[int, int], starts: Sequence[States], frame: np.ndarray) -> States:
    """The one of `starts` whose background is most like the frame. The exports choose in the same way."""
    if len(starts) == 1:
        return starts[0]
    probe = Runtime(graph, MATCHING, shape, memory=False)

    def fit(start: States) -> float:
        probe.feed(frame, start)
        likeness, gain = (probe[name].item() for name in MATCHING)
        # Day and dusk may show the same pattern, and then the light decides.
        return likeness - 0.1 * abs(math.log(gain))

    return max(starts, key=fit)


class PixelStream(MaskStream):
    """Begins with the one of `starts` that best fits the first usable frame."""

    def __init__(
        self,
        runtime_for: Callable[[tuple[int, int]], Runtime],
        starts: Sequence[States],
        calibration: Calibration,
        classifier: BlobClassifier | None,
    ) -> None:
        super().__init__(calibration)
        self._runtime_for, self._starts, self._classifier = runtime_for, starts, classifier
        self._runtime: Runtime | None = None

    @property
    def runtime(self) -> Runtime:
        assert self._runtime, "the first frame decides the working size"
        return self._runtime

    def working_shape(self, shape: tuple[int, int]) -> tuple[int, int]:
        self._runtime = self._runtime or self._runtime_for(shape)
        own = self._runtime.shape
        return own if own[0] <= shape[0] and own[1] <= shape[1] else shape

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        if self._starts:
            self.working_shape((frame.shape[0], frame.shape[1]))
            self.runtime.set_states(best_start(self.runtime.graph, self.runtime.shape, self._starts, frame))
            self._starts = []
        self.runtime.feed(frame)
        self._frame, self._mask = frame, mask_above_zero(self.runtime[VERDICT], *frame.shape[:2])
        return self._mask

    def classes_of(self, blobs: Sequence[Blob]) -> list[str] | None:
        return self._classifier(self._frame, self._mask, blobs) if self._classifier else None

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        # The mean log-odds. The highest are as high in a few leaves as in a car.
        boxes = np.array([blob.box for blob in blobs]).reshape(-1, 4)
        return expit(means_above_zero(self.runtime[VERDICT], boxes, *self._mask.shape)).tolist()
