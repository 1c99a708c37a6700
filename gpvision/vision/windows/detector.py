"""What all window detectors share: a scan of the pyramid, merging, and a threshold on the merged score."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, ClassVar, Self

import cv2
import numpy as np
from pydantic import Field

from gpvision.data.pictures import as_bgr
from gpvision.harness.contracts import Method
from gpvision.settings import NonNegative
from gpvision.threads import repeatable_sums
from gpvision.vision.windows.cutouts import WindowExamples
from gpvision.vision.windows.pyramid import RATIO, Pyramid
from gpvision.vision.windows.scanner import Judge, Scanner, ScoredSquares, merge


class WindowDetector(Method):
    adjustable = ("threshold", "sensitivity")
    scanner: ClassVar[Scanner]
    # The window's side as a share of the box's.
    framing: ClassVar[float]
    # For a model that had no validation photos.
    usual_threshold: ClassVar[float]

    threshold: NonNegative | None = None
    """The score that a box must exceed. By default it is chosen on the validation photos, if there are any."""
    false_positives_per_megapixel: NonNegative = 12.0
    """How many the chosen threshold may let through on the validation photos."""
    sensitivity: Annotated[float, Field(gt=0, le=1)] = 0.5
    """Multiplies the threshold by (1 − sensitivity) / sensitivity, so higher values find more."""

    def fit(self, examples: WindowExamples) -> Self:
        with repeatable_sums():
            self._learn(examples, np.random.default_rng(self.random_state))
        return self

    def predict(self, pictures: Iterable[np.ndarray]) -> list[ScoredSquares]:
        return [self.detect(picture) for picture in pictures]

    def detect(self, picture: np.ndarray, least_side: float = 0) -> ScoredSquares:
        """The objects in a grey or BGR picture, strongest first. A `least_side` for the boxes saves time."""
        found = self.candidates(picture, least_side)
        return found.take((found.scores > self.cutoff) & (found.squares[:, 2] >= least_side))

    def candidates(self, picture: np.ndarray, least_side: float = 0) -> ScoredSquares:
        """The merged boxes, whatever their score."""
        if picture.ndim != 2 or picture.dtype != np.uint8 or not picture.size:
            picture = cv2.cvtColor(as_bgr(picture), cv2.COLOR_BGR2GRAY)
        # An object also answers on the levels just below its own.
        first_level = int(math.log(max(1, least_side * self.framing / self.scanner.side / RATIO), RATIO))
        with repeatable_sums():
            return self._merged(self.scanner.pyramid(picture), first_level)

    @property
    def cutoff(self) -> float:
        """The threshold in force."""
        threshold = self.usual_threshold if self.threshold is None else self.threshold
        return threshold * (1 - self.sensitivity) / self.sensitivity

    def training_measures(self) -> dict[str, float]:
        """What the last `fit` took."""
        return {}

    @abstractmethod
    def _learn(self, examples: WindowExamples, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _judge(self) -> Judge: ...

    def _merged(self, pyramid: Pyramid, first_level: int) -> ScoredSquares:
        return merge(self._boxes(pyramid, first_level))

    def _boxes(self, pyramid: Pyramid, first_level: int) -> ScoredSquares:
        """The box of each window that answers."""
        return self.scanner.scan(pyramid, self._judge(), first_level).scaled(1 / self.framing)
