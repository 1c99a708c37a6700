"""What every silhouette classifier does, and the trivial one."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.silhouettes.masks import Polarity
from gpvision.plugins.silhouettes.shapes import as_shape

Shapes = Sequence[np.ndarray]

HUMAN, NOT_HUMAN = "human", "not human"
# The paper's zones: a score this close to 0 or to 1 is confident.
CONFIDENT_WITHIN = 0.2


def is_human(scores: ArrayLike) -> np.ndarray:
    return np.greater(scores, 0.5)


def label_of(score: float) -> str:
    return HUMAN if is_human(score) else NOT_HUMAN


def is_confident(scores: ArrayLike) -> np.ndarray:
    return np.abs(np.subtract(scores, 0.5)) >= 0.5 - CONFIDENT_WITHIN


class ShapeMethod(Method):
    """Scores shapes from 0, surely not human, to 1, surely human."""

    adjustable = ("polarity",)

    polarity: Polarity = "auto"
    """For `train`, `apply` and `evaluate`: whether objects are bright or dark, or auto to go by the border."""
    classes: tuple[str, ...] = ()
    """A record of `train --classes`, the folders of people, which `evaluate` follows."""

    def fit(self, shapes: Shapes, human: np.ndarray) -> Self:
        if human.all() or not human.any():
            raise InputError(
                f"every shape is {label_of(human[0])}; give a folder of people and one of something else"
            )
        self._learn(shapes, human)
        return self

    @abstractmethod
    def _learn(self, shapes: Shapes, human: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, shapes: Shapes, /) -> np.ndarray:
        """A score for each shape that `as_shape` has made."""

    def classify_shapes(self, masks: list[np.ndarray]) -> list[tuple[str, float]]:
        """A label and a score for each mask of one object, of any size."""
        if not all(mask.any() for mask in masks):
            raise InputError("an empty mask has no shape to classify; leave it out")
        scores = self.predict([as_shape(mask != 0) for mask in masks]).tolist() if masks else []
        return [(label_of(score), score) for score in scores]

    def verify(self) -> None:
        self.classify_shapes([np.ones((8, 8), bool)])


def tallness(shapes: Shapes) -> np.ndarray:
    """The logarithm of height over width."""
    return np.log([shape.shape[0] / shape.shape[1] for shape in shapes])


class AspectRatio(ShapeMethod):
    """Human if height over width is above the threshold that errs least in training."""

    learnt = ("threshold",)

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        levels, places = np.unique(tallness(shapes), return_inverse=True)
        best = np.bincount(places, np.where(human, -1, 1)).cumsum().argmax()
        self.threshold_ = float(levels[best : best + 2].mean())

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        return (tallness(shapes) > self.threshold_).astype(float)
