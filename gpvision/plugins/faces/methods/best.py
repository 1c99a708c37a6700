"""Evolved stages reject nearly every window, a small network most of the rest, and a larger one decides."""

import math
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy.special import expit

from gpvision.arrays import require_array
from gpvision.gp.evolution.settings import PopulationSize
from gpvision.learn.convolution import Convolution, ConvolutionalNetwork
from gpvision.settings import Count, Natural, NonNegative
from gpvision.vision.windows.augment import Augmentation, blurred, oval
from gpvision.vision.windows.cascade import EvolvedCascade, Recall, Stages, threshold_for_recall
from gpvision.vision.windows.cutouts import EXAMPLE_BOX, EXAMPLE_SIDE, WindowExamples
from gpvision.vision.windows.integral import SIDE, CascadeJudge, standardised
from gpvision.vision.windows.mining import NegativeMiner
from gpvision.vision.windows.networks import train_network
from gpvision.vision.windows.pyramid import Pyramid
from gpvision.vision.windows.scanner import Judge, Scanner, ScoredSquares

# The sieve reads the scanner's own 20×20 window. The verifier reads 24×24, from a finer level if there is one.
SIEVE = (Convolution(20, 8, 4), Convolution(48, 4), Convolution(1, 1))
VERIFIER = (
    Convolution(24, 4, 2),
    Convolution(48, 3, 2),
    Convolution(64, 3),
    Convolution(96, 3),
    Convolution(1, 1),
)
# A window votes for a face by as much as the verifier's log-odds exceed this.
LEAST_ODDS = -2.0
# The verifier's non-faces are mined with the sieve's threshold this much lower, or there would be too few.
MINING_SLACK = 1.5
# The sizes at which the verifier looks again at a merged box.
SECOND_LOOKS = (0.92, 1.0, 1.08)
FACES_FOR_FULL_EFFORT, LEAST_EFFORT = 3000, 0.1
_BUDGETS = ("generations", "stage_cases", "mining_megapixels", "non_faces", "steps")
_CUTOUTS_AT_ONCE = 4096


class VerifiedCascade(EvolvedCascade):
    """A cascade of evolved region programs ahead of two small convolutional networks."""

    learnt = ("sieve_threshold",)
    scanner = Scanner(SIDE, stride=2, margin=3)
    framing = 1.0
    usual_threshold = 4.0
    # The shifts and zooms are what lies between one window of the scan and the next.
    augmentation = Augmentation(
        mirror=True, turn=8, shift=0.055, zoom=0.12, stretch=0.06, light=1, sketch=0.03
    )

    false_positives_per_megapixel: NonNegative = 0.3
    """How many the chosen threshold may let through on the validation photos."""
    stages: Stages = 4
    """Teams that a window must pass before the networks."""
    stage_recall: Recall = 0.975
    """The share of the face windows that reach a stage and pass it."""
    sieve_recall: Recall = 0.99
    """The same for the first network."""
    non_faces: Annotated[int, Field(ge=1, le=500_000)] = 100_000
    """The most that are mined for each network."""
    population: PopulationSize = 300
    """Trees in each generation."""
    generations: Natural = 120
    """Generations for each tree."""
    steps: Count = 3000
    """Batches that each network learns from."""
    effort: Annotated[float, Field(ge=0.01, le=5)] | None = None
    """Multiplies those of generations, stage_cases, mining_megapixels, non_faces and steps that are left at
    their defaults. By default it is the square root of faces / 3,000, kept between 0.1 and 1."""

    def fit(self, examples: WindowExamples) -> Self:
        """Few faces get less effort, since more would find no more faces in other photos."""
        share = len(examples.positives) / FACES_FOR_FULL_EFFORT
        effort = self.effort or min(max(math.sqrt(share), LEAST_EFFORT), 1)
        defaults = {name: getattr(type(self), name) for name in _BUDGETS}
        untouched = {name: default for name, default in defaults.items() if getattr(self, name) == default}
        scaled = {name: math.ceil(effort * default) for name, default in untouched.items()}
        return self.restore(EvolvedCascade.fit(replace(self, **scaled), examples).state())

    def state(self) -> dict[str, Any]:
        return super().state() | {"sieve": self._sieve.state(), "verifier": self._verifier.state()}

    def restore(self, state: dict[str, Any]) -> Self:
        self._sieve = ConvolutionalNetwork.from_state(state["sieve"])
        self._verifier = ConvolutionalNetwork.from_state(state["verifier"])
        return super().restore(state)

    def verify(self) -> None:
        super().verify()
        require_array(np.array([self.sieve_threshold_]), 1)
        for network, side in ((self._sieve, SIDE), (self._verifier, self._verifier.side)):
            if np.min(network.plan) < 1 or network.side != side or side > 10 * SIDE:
                raise ValueError("a network's layers do not fit its window")
            require_array(network(np.zeros((1, side, side), np.float32)), 1)

    def _learn(self, examples: WindowExamples, rng: np.random.Generator) -> None:
        super()._learn(examples, rng)
        miner, augmentation = NegativeMiner(examples.scenery, self.scanner, rng), self.augmentation
        # Some are any windows at all, so that the networks know those too and never lack non-faces.
        easy = self._mine(miner, [], 1 + self.non_faces // 20)
        harder = np.concatenate((self._mine(miner, self._stages, self.non_faces), easy))
        self._sieve = train_network(SIEVE, examples.positives, harder, augmentation, self.steps, rng)
        faces = self._positive_windows(examples, self._stages, self.stage_cases, rng)
        self.sieve_threshold_ = threshold_for_recall(self._sieve(faces), self.sieve_recall)
        lenient = self._sieving(self.sieve_threshold_ - MINING_SLACK)
        hardest = miner.mine(lenient, self.framing, self.non_faces, 4 * self.mining_megapixels)
        non_faces = np.concatenate((hardest, harder[::5], _decoys(examples.positives)))
        self._verifier = train_network(VERIFIER, examples.positives, non_faces, augmentation, self.steps, rng)

    def _judge(self) -> Judge:
        return self._sieving(self.sieve_threshold_)

    def _sieving(self, threshold: float) -> Judge:
        cascade = CascadeJudge(self._stages)

        def judge(tile: np.ndarray, stride: int) -> np.ndarray:
            grid = cascade(tile, stride)
            rows, columns = np.divmod(np.flatnonzero(grid > 0), grid.shape[1])
            if len(rows):
                windows = sliding_window_view(tile, (SIDE, SIDE))[rows * stride, columns * stride]
                grid[rows, columns] = self._sieve(standardised(windows.astype(np.float32))) - threshold
            return grid

        return judge

    def _boxes(self, pyramid: Pyramid, first_level: int) -> ScoredSquares:
        squares = super()._boxes(pyramid, first_level).squares
        votes = self._odds(pyramid, squares) - LEAST_ODDS
        return ScoredSquares(squares, votes).take(votes > 0)

    def _merged(self, pyramid: Pyramid, first_level: int) -> ScoredSquares:
        """A face is clearest in its merged box, whereas chance likenesses tend to fade there."""
        found = super()._merged(pyramid, first_level)
        squares = np.concatenate([found.scaled(zoom).squares for zoom in SECOND_LOOKS])
        odds = (self._odds(pyramid, squares) + self._odds(pyramid, squares, mirrored=True)) / 2
        scores = found.scores * expit(odds.reshape(len(SECOND_LOOKS), -1).mean(axis=0))
        return ScoredSquares(found.squares, scores).take(np.argsort(-scores, kind="stable"))

    def _odds(self, pyramid: Pyramid, squares: np.ndarray, *, mirrored: bool = False) -> np.ndarray:
        parts = np.array_split(squares, 1 + len(squares) // _CUTOUTS_AT_ONCE)
        cutouts = (standardised(pyramid.cut(part, self._verifier.side)) for part in parts)
        return np.concatenate([self._verifier(each[..., ::-1] if mirrored else each) for each in cutouts])


def _decoys(faces: np.ndarray) -> np.ndarray:
    """Heads without features, and heads upside down. Scenery has none, so any head shape would pass."""
    heads = faces[::3].astype(np.float32)
    offsets = np.arange(EXAMPLE_SIDE, dtype=np.float32) - (EXAMPLE_SIDE - 1) / 2
    features = oval(offsets / (EXAMPLE_BOX / 2), 0.7, 0.75)
    skin = blurred(heads * features, 5) / (blurred(features[np.newaxis], 5) + 1e-6)
    blank = heads + features * (skin - heads)
    return np.concatenate((np.rint(blank).astype(np.uint8), faces[1::3, ::-1]))
