"""A network on a fixed description of a picture: its edges, profiles, rhythms and colours."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import Field
from scipy.special import softmax

from gpvision.harness.progress import track
from gpvision.learn.network import Layer, Network, Trainer, train
from gpvision.settings import Count, Natural, NonNegative, Positive
from gpvision.vision.network_method import NetworkMethod
from gpvision.vision.pictures.canvas import Canvas, Pictures
from gpvision.vision.pictures.classifier import CanvasMethod
from gpvision.vision.pictures.descriptor import describe

_DESCRIBED_PIXELS = 2**17
# Copies are left out once there are this many cases, as the pictures then vary enough by themselves.
_ENOUGH_CASES = 10_000
# A value that hardly varies in training is scaled up only so far, as a share of its block's usual spread.
_SPREAD_FLOOR = 0.3
_OUTLIER = 6


class DescriptorNetwork(CanvasMethod, NetworkMethod):
    """A network on edge directions at four scales, profiles, rhythms and colours, trained with altered copies."""

    learnt = ("mean", "scale")

    hidden: Annotated[int, Field(ge=1, le=1000)] = 64
    """Hidden units."""
    copies: Natural = 2
    """Altered copies of each training picture: moved, zoomed, turned, faded and speckled a little."""
    jitter: Annotated[float, Field(ge=0, le=0.5)] = 0.015
    """The most that a copy is moved or zoomed, as a share of the picture's side."""
    trainer: Trainer = "adam"
    epochs: Count = 20
    learning_rate: Positive | None = 0.002
    weight_decay: NonNegative = 0.003

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        self.canvas_ = Canvas.for_pictures(pictures, _DESCRIBED_PIXELS, least_side=16)
        copies = min(self.copies, _ENOUGH_CASES // len(pictures))
        sizes = [len(block) for block in describe(self.canvas_.planes(pictures[0]))]
        cases: np.ndarray = np.empty((len(pictures), 1 + copies, sum(sizes)), np.float32)
        for rows, picture in zip(cases, track(pictures, "describing pictures", len(pictures)), strict=True):
            planes = self.canvas_.planes(picture)
            versions = [planes, *(self._augmented(planes, rng) for _ in range(copies))]
            rows[:] = [np.concatenate(describe(version)) for version in versions]
        cases = cases.reshape(-1, sum(sizes))
        self.mean_ = cases.mean(axis=0)
        self.scale_ = np.concatenate([_scales(block) for block in np.split(cases, np.cumsum(sizes)[:-1], 1)])
        layers = [Layer(self.hidden, "relu"), Layer(len(self.classes_), "linear")]
        self.network_ = Network.random(sum(sizes), layers, rng)
        targets = np.eye(len(self.classes_), dtype=np.float32)[codes.repeat(1 + copies)]
        train(self.network_, self._standardise(cases), targets, self, loss="cross_entropy", seed=rng)

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        cases = np.array([np.concatenate(describe(self.canvas_.planes(picture))) for picture in pictures])
        return softmax(self.network_(self._standardise(cases)), axis=1)

    def _standardise(self, cases: np.ndarray) -> np.ndarray:
        """In place, as the cases are most of the memory in use."""
        cases -= self.mean_
        cases *= self.scale_
        return cases.clip(-_OUTLIER, _OUTLIER, out=cases)

    def _augmented(self, planes: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
        size = planes[0].shape[::-1]
        zoom, turn, *shift = rng.uniform(-self.jitter, self.jitter, 4)
        warp = cv2.getRotationMatrix2D([(side - 1) / 2 for side in size], np.degrees(turn) / 2, 1 + zoom)
        warp[:, 2] += np.multiply(shift, size)
        grey, *tints = (cv2.warpAffine(each, warp, size, borderMode=cv2.BORDER_REPLICATE) for each in planes)
        contrast, brightness = rng.uniform(0.8, 1.1), rng.uniform(-0.05, 0.05)
        noise = (rng.random(grey.shape, np.float32) - 0.5) * rng.uniform(0, 0.02)
        return [((grey - 0.5) * contrast + 0.5 + brightness + noise).clip(0, 1), *tints]


def _scales(block: np.ndarray) -> np.ndarray:
    """Factors that bring a block's values to a like spread, and keep a long block from drowning a short one."""
    spread = block.std(axis=0)
    return 2 / (spread + _SPREAD_FLOOR * spread.mean() + np.float32(1e-4)) / len(spread) ** 0.4
