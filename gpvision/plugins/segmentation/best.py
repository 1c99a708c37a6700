"""The recommended method: evolved filters, and teams of small programs that read them."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import cv2
import numpy as np
from pydantic import Field

from gpvision.data.class_masks import UNLABELLED
from gpvision.data.levels import to_eight_bit
from gpvision.data.pictures import as_bgr
from gpvision.errors import InputError
from gpvision.gp.ensemble.linear import expit
from gpvision.harness.contracts import FilterNode
from gpvision.harness.progress import track
from gpvision.jit import stopwatch
from gpvision.metrics import Confusion
from gpvision.plugins.segmentation.base import Image, SegmentationMethod, pixels_of
from gpvision.vision.filters.evaluator import FilterEvaluator
from gpvision.vision.filters.trees import Call, Tree, in_words, inputs_of, text_of
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.runtime import Runtime
from gpvision.vision.segmentation.network import CONFIDENCE, Network
from gpvision.vision.segmentation.settings import StageSettings
from gpvision.vision.segmentation.stages import StageLearner
from gpvision.vision.segmentation.tiles import Tiler

# Pictures are halved while they keep this side, and each class's mask keeps this F-measure against its own.
MOST_HALVINGS, LEAST_SIDE, _FAITHFUL = 3, 200, 0.985
_LEAST_NODES = 8
# By 32nds of log-odds.
_PROBABILITIES = np.rint(255 * expit(np.arange(256) / 32)).astype(np.uint8)


class Segmenter(SegmentationMethod, StageSettings):
    """Evolves image filters, and small programs that decide each pixel from them, from a few labelled pictures.

    Parameters
    ----------
    random_state : int
        The seed.
    stages : int
        Rounds of evolving filters and then a team. Fewer give a smaller model, sooner.
    sensitivity : float
        From 0.05 to 0.95. Above 0.5 finds more, with more false pixels.
    filters : sequence of str, optional
        The primitives on planes, built in or from `register_filter`.
    max_cost : float
        The most time that the filters may take, in passes over the picture.
    max_nodes : int, optional
        The most nodes in all filters and teams.
    max_seconds : float, optional
        No stage begins that would end later than about this.
    **settings
        Those of the config reference, such as `filter_population`, `variety` and `scribbles`.
    """

    adjustable: ClassVar = ("split", "sensitivity")

    sensitivity: Annotated[float, Field(ge=0.05, le=0.95)] = 0.5
    """From 0.05 to 0.95. Above 0.5 finds more, with more false pixels."""
    halvings: Annotated[int, Field(ge=0, le=4)] | None = None
    """How often pictures are halved before any filter. By default, as often as the objects' outlines allow."""

    def _learn(self, pictures: list[np.ndarray], masks: list[np.ndarray]) -> None:
        classes = len(self.classes_)
        if self.max_nodes and self.max_nodes < _LEAST_NODES * classes:
            raise InputError(f"max_nodes must be at least {_LEAST_NODES} for each class")
        level = _halvings_for(masks, classes) if self.halvings is None else self.halvings
        pictures, masks = (
            [_shrunk(each, level) for each in pictures],
            [_shrunk_ids(each, level) for each in masks],
        )
        with stopwatch() as elapsed:
            learner = StageLearner(self, pictures, masks, classes, np.random.default_rng(self.random_state))
            for stage in track(range(1, learner.stages + 1), "evolving filters", learner.stages):
                learner.learn_stage()
                if learner.is_perfect or (
                    self.max_seconds and elapsed() * (stage + 1) / stage > self.max_seconds
                ):
                    break
        # F is highest where pixels are flagged from a probability of half of it (Lipton et al. 2014).
        leniencies = [math.log(2 / max(f_measure, 0.3) - 1) for f_measure in learner.f_measures]
        self._begin(learner.network.finished(level, self.ids_, leniencies))

    def _begin(self, network: Network) -> None:
        self.network_ = network
        self._tiler: Tiler | None = None

    def _answer(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs, network = [VERDICT, CONFIDENCE], self.network_
        if self._tiler is None or self._sensitivity != self.sensitivity:
            coarsest = max(plane.level for plane in self.graph.planes.values())
            self._tiler = Tiler(partial(self.runtime, outputs), network.reach(outputs), coarsest)
            self._sensitivity: float = self.sensitivity
        mask, confidence = np.zeros((2, *picture.shape[:2]), np.uint8)
        for place, (verdict, log_odds) in self._tiler(picture, outputs):
            mask[place], confidence[place] = (
                verdict,
                cv2.LUT(cv2.convertScaleAbs(log_odds, alpha=32), _PROBABILITIES),
            )
        return mask, confidence

    @property
    def graph(self) -> Graph:
        return self.network_.graph

    @property
    def size(self) -> int:
        """The nodes of all its filters and teams."""
        return self.network_.size

    def scalars(self) -> dict[str, float]:
        return self.network_.scalars | {"leniency": math.log(self.sensitivity / (1 - self.sensitivity))}

    def runtime(
        self, outputs: Iterable[str], shape: tuple[int, int], fps: float | None = None, *, memory: bool = True
    ) -> Runtime:
        """For those planes of pictures of that shape. A still picture has no `fps` and no `memory`."""
        return Runtime(self.graph, outputs, shape, settings=self.scalars(), teams=self.network_.teams)

    def pipeline(self) -> Pipeline:
        teams = self.network_.teams
        return Pipeline(
            self.graph, VERDICT, settings=self.scalars(), deciders=teams, levels=self.levels_, gives_ids=True
        )

    def filter_trees(self, image: Image | None = None) -> dict[str, FilterNode]:
        """The evolved filters by name, in order. With an image, each node holds the plane that it gives there.

        Parameters
        ----------
        image : array or path, optional
            As for `fit`.
        """
        filters = {name: self.network_.filters[name] for name in self.network_.filters_in_use()}
        graph, planes = Graph(self.graph.planes.values()), {}
        if image is not None:
            picture = as_bgr(to_eight_bit(pixels_of(image), self.levels_))
            base = graph["grey"].level
            names = {
                (name, level): graph.at_level(name, base + level)
                for tree, level in filters.values()
                for name in inputs_of(tree)
            }
            runtime = Runtime(
                graph,
                [VERDICT, *names.values()],
                picture.shape[:2],
                settings=self.scalars(),
                teams=self.network_.teams,
            )
            runtime.feed(picture)
            planes = {key: runtime[name][np.newaxis] for key, name in names.items()}

        words = self.network_.plane_names()

        def root(tree: Tree, level: int) -> FilterNode:
            evaluator = FilterEvaluator(lambda name: planes[name, level])

            def node(part: Tree) -> FilterNode:
                values = evaluator(part)[0] if planes and isinstance(part, Call | str) else None
                if isinstance(part, Call):
                    return FilterNode(
                        part.name, values, tuple(map(node, part.arguments)), in_words(part, words)
                    )
                return FilterNode(text_of(part), values, (), in_words(part, words))

            return node(tree)

        return {
            f"{name} at 1/{2**each.level} size" if each.level else name: root(*each)
            for name, each in filters.items()
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tiler": None}

    def state(self) -> dict[str, Any]:
        return super().state() | self.network_.state()

    def restore(self, state: dict[str, Any]) -> Self:
        self._begin(Network.from_state(state))
        return super().restore(state)


def _halvings_for(masks: list[np.ndarray], classes: int) -> int:
    side = np.median([math.sqrt(mask.size) for mask in masks])
    for level in range(1, MOST_HALVINGS + 1):
        if side / 2**level < LEAST_SIDE or any(
            _kept(masks, number, level) < _FAITHFUL for number in range(1, classes + 1)
        ):
            return level - 1
    return MOST_HALVINGS


def _kept(masks: list[np.ndarray], number: int, level: int) -> float:
    """The F-measure of a class's pixels, when they are shrunk to a 0/1 mask and enlarged again."""
    counts = Confusion()
    for mask in masks:
        small = np.uint8(255) * (_shrunk(np.uint8(255) * (mask == number), level) > 127)
        counts = counts.plus(Confusion.of(mask == number, cv2.resize(small, mask.shape[::-1]) > 127))
    return float(counts.f_measure)


def _shrunk(pixels: np.ndarray, level: int) -> np.ndarray:
    """As the graph's `halve` does it, but for rounding."""
    if not level:
        return pixels
    below, right = (-side % 2**level for side in pixels.shape[:2])
    pixels = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, None, fx=0.5**level, fy=0.5**level, interpolation=cv2.INTER_AREA)


def _shrunk_ids(mask: np.ndarray, level: int) -> np.ndarray:
    """Each pixel takes the commonest label of its block, if that has any."""
    if not level:
        return mask
    present = np.flatnonzero(np.bincount(mask.ravel(), minlength=256)[:UNLABELLED])
    shares = [
        np.zeros_like(_shrunk(mask, level)),
        *(_shrunk(np.uint8(255) * (mask == each), level) for each in present),
    ]
    return np.array([UNLABELLED, *present], np.uint8)[np.argmax(shares, axis=0)]
