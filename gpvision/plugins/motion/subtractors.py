"""OpenCV's background subtractors, for comparison. Labels only choose among their settings."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import ClassVar, NamedTuple, NoReturn, Self

import cv2
import numpy as np

from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.metrics import Confusion
from gpvision.plugins.motion.detector import ForegroundDetector, MaskStream
from gpvision.plugins.motion.evaluation.scoring import pixel_counts
from gpvision.settings import Count, Positive
from gpvision.vision.footage import Footage
from gpvision.vision.views import View

_SHADOW = 127


class Cleaning(NamedTuple):
    shadows_move: bool
    median: int

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        """The median of a mask is its majority, which for wide squares is far quicker than `cv2.medianBlur`."""
        cut = 0 if self.shadows_move else _SHADOW
        if self.median == 1:
            return cv2.threshold(raw, cut, 255, cv2.THRESH_BINARY)[1]
        moving = cv2.threshold(raw, cut, 1, cv2.THRESH_BINARY)[1]
        square = self.median, self.median
        votes = cv2.boxFilter(moving, -1, square, normalize=False, borderType=cv2.BORDER_REPLICATE)
        return cv2.threshold(votes, self.median**2 // 2, 255, cv2.THRESH_BINARY)[1]


class SubtractorStream(MaskStream):
    def __init__(self, subtractor: cv2.BackgroundSubtractor, cleaning: Cleaning) -> None:
        super().__init__()
        self._subtractor, self._cleaning = subtractor, cleaning

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "a stream of mog2 or knn cannot be pickled or copied, as OpenCV does not give out its background; "
            "copy the detector before it is applied, or after start_afresh(), and begin a new stream"
        )

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        return self._cleaning(self._subtractor.apply(frame))


class Subtractor(ForegroundDetector):
    saved = False
    # OpenCV's function of a history and a threshold, and its default for the latter.
    create: ClassVar[Callable[[int, float], cv2.BackgroundSubtractor]]
    default_threshold: ClassVar[float]

    threshold_factors: tuple[Positive, ...] = (0.4, 1.0, 2.5)
    """The multiples of OpenCV's default threshold to try."""
    histories: tuple[Count, ...] = (500, 5000)
    """The history lengths to try."""

    def _fresh(self, history: int, factor: float) -> cv2.BackgroundSubtractor:
        # KNN draws from OpenCV's generator.
        cv2.setRNGSeed(1)
        return type(self).create(history, factor * self.default_threshold)

    def fit_footage(self, footage: Sequence[Footage]) -> Self:
        """Choose the threshold, the history, the handling of shadows and a median filter, by F on the labels."""
        totals: dict[tuple[tuple[int, float], Cleaning], Confusion] = {}
        trials = list(product(self.histories, self.threshold_factors))
        for settings in track(trials, "tuning", len(trials)):
            for each in footage:
                for cleaning, counts in self._trial(each, settings).items():
                    totals[settings, cleaning] = counts.plus(totals.get((settings, cleaning), Confusion()))
        self.chosen, self.cleaning = max(totals, key=lambda choice: totals[choice].f_measure)
        self.start_afresh()
        return self

    def untuned(self) -> Self:
        """Ready without labels: OpenCV's defaults, shadows as background, and a median filter of 5 pixels."""
        self.chosen, self.cleaning = (500, 1.0), Cleaning(shadows_move=False, median=5)
        self.start_afresh()
        return self

    def _trial(self, footage: Footage, settings: tuple[int, float]) -> dict[Cleaning, Confusion]:
        def run() -> dict[Cleaning, Confusion]:
            labelled, subtractor = set(footage.labelled.numbers), self._fresh(*settings)
            counts = {Cleaning(*each): Confusion() for each in product((False, True), (1, 3, 5, 9, 13))}
            for frame in View(footage.clip, last=max(labelled)):
                raw = subtractor.apply(frame.pixels)
                if frame.number in labelled:
                    truth = footage.labelled.mask(frame.number)
                    for clean, total in counts.items():
                        counts[clean] = total.plus(pixel_counts(clean(raw), truth))
            return counts

        return footage.remembered((type(self), settings), run)

    def stream(self, fps: float | None = None) -> SubtractorStream:
        return SubtractorStream(self._fresh(*self.chosen), self.cleaning)


class MOG2(Subtractor):
    """OpenCV's mixture of Gaussians. It does not learn from labels; they only tune it."""

    create = cv2.createBackgroundSubtractorMOG2
    default_threshold = 16.0


class KNN(Subtractor):
    """OpenCV's nearest-neighbour subtractor. It does not learn from labels; they only tune it."""

    create = cv2.createBackgroundSubtractorKNN
    default_threshold = 400.0
