"""The recommended classifier: a network on cover and edges, trained on worn and generated shapes too."""

from functools import lru_cache
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field
from scipy.special import expit

from gpvision.harness.progress import track
from gpvision.learn.gradients import orientation_histograms
from gpvision.learn.network import Layer, Network, Trainer, train
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.base import ShapeMethod, Shapes, tallness
from gpvision.plugins.silhouettes.shapes import centred, stretched
from gpvision.plugins.silhouettes.wear import worn
from gpvision.settings import Count, NonNegative
from gpvision.vision.network_method import NetworkMethod

Cases = Annotated[int, Field(ge=0, le=200_000)]

_GENERATED_HUMANS = {puppets.person: 0.35, puppets.pair: 0.1}
_GENERATED_SHARES = _GENERATED_HUMANS | {
    puppets.animal: 0.3,
    puppets.vehicle: 0.06,
    puppets.clutter: 0.15,
    puppets.speck: 0.04,
}


class OutlineNetwork(ShapeMethod, NetworkMethod):
    """A network on cover and edge directions, hardened with worn copies and generated shapes."""

    learnt = ("mean",)

    worn_copies: Cases = 4000
    """Copies of the training shapes, half of them human, made ragged, broken, shadowed or small."""
    generated: Cases = 20_000
    """Generated people, animals, vehicles and clutter to train on too."""
    hidden: Annotated[int, Field(ge=1, le=1000)] = 96
    """Units in the first hidden layer; the second has a third as many."""
    trainer: Trainer = "adam"
    epochs: Count = 12
    batch_size: Count | None = 128
    weight_decay: NonNegative = 1e-4

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        rng = np.random.default_rng([self.random_state, 1])
        sides = (rng.permutation(np.flatnonzero(side)) for side in (human, ~human))
        copied = np.concatenate([np.resize(side, self.worn_copies // 2) for side in sides])
        copies = [worn(shapes[index], rng) for index in track(copied, "wearing shapes", len(copied))]
        cases, targets = _describe([*shapes, *copies]), np.append(human, human[copied])
        if self.generated:
            more_cases, more_targets = _generated(self.generated, self.random_state)
            cases, targets = np.vstack([cases, more_cases]), np.append(targets, more_targets)
        self.mean_ = cases.mean(axis=0)
        cases -= self.mean_
        layers = [Layer(self.hidden, "relu"), Layer(1 + self.hidden // 3, "relu"), Layer(1, "linear")]
        self.network_ = Network.random(cases.shape[1], layers, rng)
        train(self.network_, cases, targets, self, loss="cross_entropy", seed=rng)

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        views = (shapes, [shape[:, ::-1] for shape in shapes])
        return expit(np.mean([self.network_(_describe(view) - self.mean_)[:, 0] for view in views], axis=0))


def _describe(shapes: Shapes) -> np.ndarray:
    rows = []
    for shape, tall in zip(shapes, tallness(shapes).clip(-2, 2), strict=True):
        cover = cv2.copyMakeBorder(stretched(shape, 46, 28), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
        edges = orientation_histograms(cv2.GaussianBlur(cover, (3, 3), 0), (8, 5), 8)
        blocks = (centred(shape, 16), stretched(shape, 16, 10), 3 * np.sqrt(edges), 3 * tall)
        rows.append(np.concatenate(blocks, axis=None, dtype=np.float32))
    return np.array(rows)


@lru_cache(maxsize=1)
def _generated(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """They do not depend on the training shapes, so the folds of a cross-validation share them."""
    rng, makers = np.random.default_rng([seed, 2]), list(_GENERATED_SHARES)
    kinds = rng.choice(len(makers), count, p=list(_GENERATED_SHARES.values()))
    shapes = (makers[kind](rng) for kind in track(kinds, "generating shapes", count))
    cases = _describe([worn(shape, rng) if rng.random() < 0.8 else shape for shape in shapes])
    return cases, kinds < len(_GENERATED_HUMANS)
