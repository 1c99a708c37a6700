"""Evolved programs over regions of a picture and of filtered planes of it."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from gpvision.data.pictures import resized
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.evolution.settings import PopulationSize
from gpvision.harness.contracts import Meaning, StageDescription
from gpvision.vision.pictures.canvas import Canvas, Pictures
from gpvision.vision.pictures.classifier import CanvasMethod
from gpvision.vision.pictures.evolved import RegionTeam

PLANES = ("grey", "blur", "edges_x", "edges_y", "spread")
TINTS = ("red", "blue")
_LABELS = (
    *("brightness", "blurred brightness", "vertical edges", "horizontal edges", "roughness"),
    *("redness", "blueness"),
)
_FILTERED_PIXELS = 2**15


class RegionPrograms(RegionTeam, CanvasMethod):
    """A team of evolved programs that compare regions of the picture, its edges, blur and local spread."""

    learnt = ("mean", "spread")

    side: Annotated[int, Field(ge=4, le=128)] = 32
    """Planes are filtered at a finer size, and then averaged down to at most this many pixels each way."""
    team_size: TeamSize = 12
    population: PopulationSize = 200

    def cutouts(self, pictures: Pictures, /) -> np.ndarray:
        """By picture, plane, row and column."""
        return self._scaled(self._planes(self._eight_bit(pictures)))

    def describe(self) -> list[StageDescription]:
        scale = "In standard deviations from the training pictures' mean."
        inputs = {name: Meaning(label, scale) for name, label in zip(PLANES + TINTS, _LABELS, strict=True)}
        planes = f"Fixed filters turn the picture into planes of at most {self.side}×{self.side} pixels."
        team = StageDescription(
            "Regions", "Compares regions of the planes.", ("Planes",), "team", "picture", inputs
        )
        return [StageDescription("Planes", planes), team]

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        self.canvas_ = Canvas.for_pictures(pictures, _FILTERED_PIXELS, least_side=4)
        planes = self._planes(pictures)
        self.mean_ = planes.mean(axis=(0, 2, 3))
        self.spread_ = planes.std(axis=(0, 2, 3)) + np.float32(1e-6)
        names = PLANES + TINTS if self.canvas_.colour else PLANES
        self._evolve(self._scaled(planes), codes, names)

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        return self.classifier_.predict_proba(self.cutouts(pictures))

    def _planes(self, pictures: Pictures) -> np.ndarray:
        shape = min(self.side, self.canvas_.height), min(self.side, self.canvas_.width)
        stacks = []
        for picture in pictures:
            grey, *tints = self.canvas_.planes(picture)
            blur = cv2.GaussianBlur(grey, (5, 5), 1)
            edges = (np.abs(cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx)) for dx in (1, 0))
            spread = np.sqrt(cv2.blur((grey - blur) ** 2, (3, 3)).clip(0))
            stacks.append(np.array([resized(plane, shape) for plane in (grey, blur, *edges, spread, *tints)]))
        return np.array(stacks)

    def _scaled(self, planes: np.ndarray) -> np.ndarray:
        return (planes - self.mean_[:, None, None]) / self.spread_[:, None, None]
