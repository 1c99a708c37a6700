"""A method and a task for still pictures, to which a plugin adds its graph, its data and its scoring."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from gpvision.data.labels import MOVING
from gpvision.data.pictures import as_bgr
from gpvision.errors import InputError
from gpvision.harness.contracts import Inspection, StageDescription, Task
from gpvision.jit import stopwatch
from gpvision.vision.pixels import exploring
from gpvision.vision.pixels.describing import CUES, decision_stages
from gpvision.vision.pixels.labelled import LabelledFrame, Truth
from gpvision.vision.pixels.learner import OWN_SIZE, Effort, PixelTeams
from gpvision.vision.planes.export import source_code
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.resampling import mask_above_zero
from gpvision.vision.planes.runtime import Runtime

# Each picture with its mask, which is not 0 on the objects.
MaskedPictures = Sequence[tuple[np.ndarray, np.ndarray]]


class PixelClassifier(PixelTeams):
    """Evolved teams decide each pixel of a still picture, from planes that you declare.

    Parameters
    ----------
    planes : a `Graph` with a decision named "verdict". A subclass may give it as `default_planes()` instead.
    **settings : the fields of `TeamSettings`, and `plane_price`, which a tree pays for each new plane.
    """

    def begin(self, graph: Graph | None = None, shape: tuple[int, int] = OWN_SIZE) -> None:
        super().begin(graph)
        if states := self.graph.states:
            raise InputError(
                f"a still picture has no last frame, so the graph cannot have the state {states[0]!r}"
            )
        self._runtime: Runtime | None = None

    def fit(self, pictures: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> Self:
        """Learn every decision of the graph.

        Parameters
        ----------
        pictures : sequence of arrays
            Grey or BGR, each of any size.
        masks : sequence of arrays
            One for each picture and of its size, which is not 0 on the objects.
        """
        self.parse(self.settings())
        if [each.shape[:2] for each in pictures] != [each.shape for each in masks]:
            raise InputError("give one mask for each picture, with that picture's height and width")
        if not any(mask.any() for mask in masks) or all(mask.all() for mask in masks):
            raise InputError("the masks have only one class; they must show both objects and background")
        self.begin()
        examples = [
            LabelledFrame(as_bgr(picture), {}, Truth.of(_as_labels(mask), mask.shape))
            for picture, mask in zip(pictures, masks, strict=True)
        ]
        efforts = dict.fromkeys(self.graph.names_of("decide"), Effort())
        with stopwatch() as elapsed:
            self.learn_stages(examples, efforts, elapsed, np.random.default_rng(self.random_state))
        return self

    def predict(self, picture: np.ndarray) -> np.ndarray:
        """The 0/255 mask of a picture.

        Parameters
        ----------
        picture : a grey or BGR array.
        """
        if not hasattr(self, "teams"):
            raise InputError(f"this {type(self).__name__} has learnt nothing yet; call `fit` first")
        picture = as_bgr(picture)
        if self._runtime is None or self._runtime.shape != picture.shape[:2]:
            self._runtime = self.runtime([VERDICT], picture.shape[:2])
        self._runtime.feed(picture)
        return mask_above_zero(self._runtime[VERDICT], *picture.shape[:2])


class PixelTask(Task[MaskedPictures, PixelClassifier]):
    """A `Task` with heat maps and whole-path exports. Its datasets load a list of (picture, mask) pairs."""

    def describe(self, model: PixelClassifier) -> Iterable[StageDescription]:
        cues = StageDescription(CUES, "Fixed filters turn the picture into planes, with one number a pixel.")
        return [cues, *decision_stages(model, exploring.PixelInspection.classes, {})]

    def inspect(self, model: PixelClassifier, data: MaskedPictures) -> Inspection:
        return exploring.PixelInspection(self, model, _answered(model, data))

    def source_code(self, model: Any, target: str) -> str:
        pipeline = Pipeline(model.graph, VERDICT, settings=model.scalars(), deciders=model.teams)
        return source_code(pipeline, target)


def _as_labels(mask: np.ndarray) -> np.ndarray:
    return np.where(mask, np.uint8(MOVING), np.uint8(0))


def _answered(model: PixelClassifier, data: MaskedPictures) -> list[exploring.AnsweredFrame]:
    shown = list(enumerate(data, 1))[:: -(-len(data) // exploring.FRAMES) or 1]
    return [
        exploring.AnsweredFrame(f"picture {k}", as_bgr(picture), {}, model.predict(picture), _as_labels(mask))
        for k, (picture, mask) in shown
    ]
