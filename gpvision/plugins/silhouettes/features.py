"""The evolved feature programs of whole pictures, on a silhouette."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.harness.contracts import FilterNode, StageDescription
from gpvision.plugins.silhouettes.base import ShapeMethod, Shapes
from gpvision.plugins.silhouettes.shapes import centred
from gpvision.vision.pictures.features.classifier import FeatureClassifier
from gpvision.vision.pictures.features.search import FeatureSettings


class ShapeFeatures(ShapeMethod, FeatureSettings):
    """Evolved programs that filter, crop and describe the silhouette, ahead of a linear classifier."""

    side: Annotated[int, Field(ge=4, le=96)] = 40
    """The side of the square in which a shape is centred."""
    sample: Annotated[int, Field(ge=8, le=4000)] = 300
    """The most shapes that programs are evolved on. The linear classifier learns from all."""

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        self.classifier_ = FeatureClassifier.taken_from(self).fit(map(self._picture, shapes), human.tolist())

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        return self.classifier_.predict_proba(map(self._picture, shapes))[:, 1]

    def other_evolutions(self) -> list[np.ndarray]:
        return self.classifier_.other_evolutions()

    def filter_trees(self, shape: np.ndarray | None = None) -> list[tuple[str, FilterNode]]:
        return self.classifier_.filter_trees(None if shape is None else self._picture(shape != 0))

    def describe(self) -> list[StageDescription]:
        return self.classifier_.describe()

    def _picture(self, shape: np.ndarray) -> np.ndarray:
        return (centred(shape, self.side) * 255).astype(np.uint8)

    def state(self) -> dict[str, Any]:
        return self.classifier_.state()

    def restore(self, state: dict[str, Any]) -> Self:
        self.classifier_ = FeatureClassifier.taken_from(self).restore(state)
        return self
