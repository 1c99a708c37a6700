"""Evolved programs over regions of a silhouette."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.harness.contracts import Meaning, StageDescription
from gpvision.plugins.silhouettes.base import HUMAN, NOT_HUMAN, ShapeMethod, Shapes
from gpvision.plugins.silhouettes.shapes import centred
from gpvision.vision.pictures.evolved import RegionTeam


class ShapePrograms(RegionTeam, ShapeMethod):
    """A team of evolved programs that compare how much of each region the silhouette covers."""

    side: Annotated[int, Field(ge=4, le=96)] = 20
    """The side of the square in which a shape is centred."""
    team_size: TeamSize = 8

    def cutouts(self, shapes: Shapes, /) -> np.ndarray:
        return np.array([centred(shape, self.side) for shape in shapes])

    def describe(self) -> list[StageDescription]:
        square = f"The silhouette is centred in a square of {self.side}×{self.side} pixels."
        cover = {"": Meaning("cover", "How much of a pixel the silhouette covers.")}
        text, classes = "Compares how much of each region is covered.", (NOT_HUMAN, HUMAN)
        team = StageDescription("Regions", text, ("Square",), "team", "silhouette", cover, (0,), classes)
        return [StageDescription("Square", square), team]

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        cutouts = self.cutouts(shapes)
        self._evolve(np.vstack([cutouts, cutouts[..., ::-1]]), np.tile(human, 2))

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        return self.classifier_.predict_proba(self.cutouts(shapes))[:, 1]
