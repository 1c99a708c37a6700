"""The published detector: a network of 883 weights on equalised windows, taught by its own false positives."""

import time
from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.harness.progress import stage
from gpvision.learn.network import Layer, Network, Trainer, blocks, train
from gpvision.plugins.faces.geometry import TIGHT
from gpvision.plugins.faces.methods.equalising import SIDE, hidden_sums, links_of, preprocessed
from gpvision.settings import Count, NonNegative, Positive
from gpvision.vision.network_method import NetworkMethod
from gpvision.vision.windows.augment import Augmentation
from gpvision.vision.windows.cutouts import WindowExamples, plain_windows, shuffled_rows
from gpvision.vision.windows.detector import WindowDetector
from gpvision.vision.windows.mining import NegativeMiner
from gpvision.vision.windows.scanner import Judge, Scanner

Samples = Annotated[int, Field(ge=1, le=200_000)]

# Squares of each side tile the window, and each square is one hidden unit's field.
FIELD_SIDES = (4, 5)
AUGMENTATION = Augmentation(mirror=True, turn=5, shift=0.03, zoom=0.09)


class PaperNetwork(WindowDetector, NetworkMethod):
    """The paper's network of 41 local hidden units, with active learning of non-faces."""

    scanner = Scanner(SIDE)
    framing = TIGHT
    usual_threshold = 2.0

    faces: Samples = 3000
    """Training faces, drawn from the examples and slightly varied."""
    non_faces: Samples = 5200
    """Non-faces in the end."""
    active: bool = True
    """Whether non-faces are the network's false positives, rather than random windows."""
    first_non_faces: Samples = 400
    """Random ones, with which active learning starts."""
    added_non_faces: Samples = 600
    """False positives that each round adds."""
    mining_megapixels: Positive = 8.0
    """The most scenery that one round scans."""
    trainer: Trainer = "backpropagation"
    """backpropagation or quickprop, as in the paper; or adam."""
    target_error: NonNegative = 0.05
    """Each round trains until the mean squared error is this low."""
    epochs: Count = 30
    """The most passes in each round."""

    def verify(self) -> None:
        hidden, output = self.network_.matrices
        require_array(hidden, SIDE * SIDE, None)
        require_array(output, None, 1)

    def training_measures(self) -> dict[str, float]:
        return self._measures

    def _learn(self, examples: WindowExamples, rng: np.random.Generator) -> None:
        fields = np.hstack([blocks((SIDE, SIDE), side) for side in FIELD_SIDES])
        layers = [Layer(fields.shape[1], "tanh", fields), Layer(1, "tanh")]
        self.network_ = Network.random(SIDE * SIDE, layers, rng)
        self._measures = {"epochs": 0.0, "seconds": 0.0}
        pool = examples.positives_for(self.framing)
        rows = shuffled_rows(pool, self.faces, rng)
        faces = preprocessed(AUGMENTATION.windows(pool, rows, SIDE, self.framing, rng))
        # Neighbouring windows are much alike, so mining skips most of them.
        miner = NegativeMiner(examples.scenery, Scanner(SIDE, stride=3), rng)
        first = min(self.first_non_faces, self.non_faces) if self.active else self.non_faces
        non_faces = miner.any_windows(self.framing, first)
        self._train(faces, non_faces, rng)
        with stage("active learning", -((first - self.non_faces) // self.added_non_faces)) as advance:
            while self.active and (room := self.non_faces - len(non_faces)):
                count = min(room, self.added_non_faces)
                mistakes = miner.mine(self._judge(), self.framing, count, self.mining_megapixels)
                if not len(mistakes):
                    break
                non_faces = np.concatenate((non_faces, mistakes))
                self._train(faces, non_faces, rng)
                advance()

    def _train(self, faces: np.ndarray, non_faces: np.ndarray, rng: np.random.Generator) -> None:
        windows = np.concatenate((faces, preprocessed(plain_windows(non_faces, SIDE, self.framing))))
        targets = np.repeat((1, -1), (len(faces), len(non_faces)))
        started = time.process_time()
        # The classes count alike, or the growing non-faces would push the network to say no.
        balance = np.where(targets > 0, len(non_faces), len(faces))
        errors = train(self.network_, windows, targets, self, weights=balance, seed=rng)
        self._measures["seconds"] += time.process_time() - started
        self._measures["epochs"] += len(errors) - 1
        self._measures |= {"error": errors[-1], "non_faces": len(non_faces)}

    def _judge(self) -> Judge:
        (hidden, output), (hidden_bias, output_bias) = self.network_.matrices, self.network_.biases
        links = links_of(hidden)

        def judge(tile: np.ndarray, stride: int) -> np.ndarray:
            sums = hidden_sums(tile, stride, links, hidden_bias)
            return np.tanh(output[:, 0] @ np.tanh(sums, out=sums) + output_bias)

        return judge
