"""The ECG paper's method: bilinear resizing and a network of one hidden layer."""

from typing import Annotated

import cv2
import numpy as np
from PIL import Image
from pydantic import Field

from gpvision.learn.network import Layer, Network, train
from gpvision.settings import Count, NonNegative, Positive
from gpvision.vision.network_method import NetworkMethod
from gpvision.vision.pictures.canvas import Pictures
from gpvision.vision.pictures.classifier import PictureMethod

Side = Annotated[int, Field(ge=2, le=256)]


class PaperNetwork(PictureMethod, NetworkMethod):
    """Bilinear resizing, then log-sigmoid units trained by backpropagation to a target error."""

    learnt = ("mean", "spread")

    size: tuple[Side, Side] = (32, 32)
    """The width and height to which pictures are resized."""
    hidden: Annotated[int, Field(ge=1, le=1000)] = 35
    """Hidden units."""
    epochs: Count = 1000
    target_error: NonNegative = 0.01
    learning_rate: Positive | None = 0.5

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        pixels, rng = self._resized(pictures), np.random.default_rng(self.random_state)
        self.mean_, self.spread_ = pixels.mean(axis=0), float(pixels.std(axis=0).max()) or 1.0
        layers = [Layer(self.hidden, "logsig"), Layer(len(self.classes_), "logsig")]
        self.network_ = Network.random(pixels.shape[1], layers, rng)
        targets = np.eye(len(self.classes_))[codes]
        self.errors_ = train(self.network_, self._scaled(pixels), targets, self, seed=rng)

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        outputs = self.network_(self._scaled(self._resized(pictures))) + 1e-9
        return outputs / outputs.sum(axis=1, keepdims=True)

    def _resized(self, pictures: Pictures) -> np.ndarray:
        greys = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) if each.ndim == 3 else each for each in pictures)
        # Pillow widens the kernel when it shrinks. OpenCV reads four pixels, and would miss thin lines.
        small = [Image.fromarray(grey).resize(self.size, Image.Resampling.BILINEAR) for grey in greys]
        return np.array(small, np.float32).reshape(len(pictures), -1)

    def _scaled(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.mean_) / self.spread_
