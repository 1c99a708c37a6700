"""What all reducers share, and the baseline that they must beat."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from gpvision.plugins.prototypes.base import ObjectClassifier
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.geometry.search import nearest

Share = Annotated[float, Field(gt=0, le=1)]


class Reducer(ObjectClassifier):
    """Replaces the sample by a few weighted objects, and classifies by the nearest of them."""

    def fit_resample(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> tuple[Any, Any]:
        """The kept objects and their labels, in the form and the units of X and y. See also `weights_`.

        X may be a stack of cutouts, which are compared pixel by pixel.
        """
        stacked = isinstance(X, np.ndarray) and X.ndim > 2
        self.fit(X.reshape(len(X), -1) if stacked else X, y, sample_weight)
        values, labels = self.objects_.values.copy(), self.classes_[self.objects_.codes]
        if isinstance(X, pd.DataFrame):
            values = pd.DataFrame(values, columns=X.columns)
        if isinstance(y, pd.Series):
            labels = pd.Series(labels, name=y.name, dtype=y.dtype)
        return values.reshape(-1, *X.shape[1:]) if stacked else values, labels

    @property
    def weights_(self) -> np.ndarray:
        """How many training rows each kept object stands for."""
        return self.objects_.weights

    def _learn(self, sample: Sample) -> None:
        self.objects_ = self._reduce(sample).heaviest_first()
        self.kept_ = len(self.objects_)

    @abstractmethod
    def _reduce(self, sample: Sample) -> Sample: ...

    def _classify(self, points: np.ndarray) -> np.ndarray:
        return self.objects_.codes[nearest(points, self.objects_.points)[0]]


class RandomSubset(Reducer):
    """Objects drawn at random."""

    keep: Share = 0.1
    """The share of the distinct rows to keep; at least one a class."""

    def _reduce(self, sample: Sample) -> Sample:
        rng = np.random.default_rng(self.random_state)
        return sample.represented_by(sample.draw(int(self.keep * len(sample)), rng))
