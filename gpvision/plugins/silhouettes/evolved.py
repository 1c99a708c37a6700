"""Evolved programs over regions of a silhouette."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.gp import TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.estimators import GPClassifier
from gpvision.gp.evolution.settings import Size
from gpvision.plugins.silhouettes.base import ShapeMethod, Shapes
from gpvision.plugins.silhouettes.shapes import centred
from gpvision.settings import Natural


class ShapePrograms(ShapeMethod, TeamSettings):
    """A team of evolved programs that compare how much of each region the silhouette covers."""

    side: Annotated[int, Field(ge=4, le=96)] = 20
    """The side of the square in which a shape is centred."""
    fixed_corners: bool = True
    team_size: TeamSize = 8
    generations: Natural = 20
    max_size: Size = 30

    def cutouts(self, shapes: Shapes) -> np.ndarray:
        """What the programs read."""
        return np.array([centred(shape, self.side) for shape in shapes])

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        cutouts = self.cutouts(shapes)
        self.classifier_ = self._classifier().fit(np.vstack([cutouts, cutouts[..., ::-1]]), np.tile(human, 2))

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        return self.classifier_.predict_proba(self.cutouts(shapes))[:, 1]

    def _classifier(self) -> GPClassifier:
        return GPClassifier(**vars(TeamSettings.taken_from(self)), random_state=self.random_state)

    def state(self) -> dict[str, Any]:
        return self.classifier_.state()

    def restore(self, state: dict[str, Any]) -> Self:
        self.classifier_ = self._classifier().restore(state)
        return self
