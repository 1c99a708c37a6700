"""Gradient boosting in the place of each evolved team, to show what the same planes allow."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from gpvision.plugins.motion.pixel_detector import PixelDetector
from gpvision.settings import Count
from gpvision.vision.pixels.learner import Effort
from gpvision.vision.pixels.sampling import PixelSample

BINS = 63


def binned(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each value moved to the nearest of `BINS` quantiles of its column.

    scikit-learn then cuts halfway between those, which suits the original values too. Its own binning with
    weights sorts each column again for every bin, and so takes ten times as long.
    """
    return np.column_stack([_binned_column(column, weights) for column in table.T])


def _binned_column(column: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if len(np.unique(column)) <= BINS:
        return column
    centres = np.quantile(column, (np.arange(BINS) + 0.5) / BINS, weights=weights, method="inverted_cdf")
    return centres[np.searchsorted((centres[:-1].astype(float) + centres[1:]) / 2, column)]


@dataclass(frozen=True)
class _Forest:
    columns_read: list[str]
    model: HistGradientBoostingClassifier

    def on_columns(self, columns: np.ndarray, count: int) -> np.ndarray:
        return self.model.decision_function(columns[:, :count].T) if count else np.empty(0)


class Boosted(PixelDetector):
    """scikit-learn's gradient boosting on the planes and stages of `best`. It is there for comparison."""

    saved = False

    trees: Count = 40
    """In the main stage; the others have fewer, as in `best`."""

    def learn(
        self, stage: str, pixels: PixelSample, efforts: list[Effort], seconds: float, rng: np.random.Generator
    ) -> _Forest:
        model = HistGradientBoostingClassifier(
            learning_rate=0.25,
            max_iter=max(1, round(efforts[0].trees * self.trees)),
            max_features=0.3,
            max_bins=BINS,
            l2_regularization=10,
            early_stopping=False,
            random_state=int(rng.integers(2**31)),
        )
        model.fit(binned(pixels.cases.to_array(), pixels.weights), pixels.truth > 0.5, pixels.weights)
        return _Forest(list(self.graph[stage].inputs[2:]), model)
