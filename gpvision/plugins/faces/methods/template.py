"""The obvious baseline: correlation with the mean face."""

import cv2
import numpy as np

from gpvision.arrays import require_array
from gpvision.plugins.faces.geometry import TIGHT
from gpvision.settings import Fraction
from gpvision.vision.windows.cutouts import WindowExamples, plain_windows
from gpvision.vision.windows.detector import WindowDetector
from gpvision.vision.windows.integral import SIDE, standardised
from gpvision.vision.windows.scanner import Judge, Scanner


class MeanFace(WindowDetector):
    """Normalised correlation with the mean of the training faces."""

    learnt = ("template",)
    scanner = Scanner(SIDE)
    framing = TIGHT
    usual_threshold = 1.0

    least_correlation: Fraction = 0.55
    """A window votes for a face by as much as its correlation exceeds this."""

    def verify(self) -> None:
        require_array(self.template_, SIDE, SIDE, kind=np.float32)

    def _learn(self, examples: WindowExamples, rng: np.random.Generator) -> None:
        faces = examples.positives_for(self.framing)
        self.template_ = standardised(plain_windows(faces, SIDE, self.framing)).mean(axis=0)

    def _judge(self) -> Judge:
        def judge(tile: np.ndarray, stride: int) -> np.ndarray:
            correlations = cv2.matchTemplate(tile.astype(np.float32), self.template_, cv2.TM_CCOEFF_NORMED)
            return correlations[::stride, ::stride] - self.least_correlation

        return judge
