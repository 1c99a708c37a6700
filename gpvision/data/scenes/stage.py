"""What every scene provides. Lengths are in units of 1/240 of the frame's height, and times in frames."""

from abc import ABC, abstractmethod

import numpy as np

from gpvision.data.scenes.canvas import Canvas
from gpvision.data.scenes.sketch import Sketch

FPS = 25.0
HEIGHT = 240


class Stage(ABC):
    backdrop: np.ndarray
    """All that never moves, as BGR pixels."""

    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        self.seed = seed
        self.shape = shape
        self.scale = shape[0] / HEIGHT
        self.width = shape[1] / self.scale

    @abstractmethod
    def draw(self, canvas: Canvas, number: int) -> None:
        """Draw all that moves over the backdrop."""

    @abstractmethod
    def illumination(self, number: int) -> np.ndarray:
        """BGR gains on a coarse grid that covers the frame."""

    def whole_sketch(self) -> Sketch:
        return Sketch((0, 0, self.width, HEIGHT), self.scale)

    def as_backdrop(self, sketch: Sketch) -> np.ndarray:
        return np.ascontiguousarray(sketch.sprite().pixels[: self.shape[0], : self.shape[1], :3])
