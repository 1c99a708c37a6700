"""What the explorer shows of a team that reads planes: some of its cases, and a grid of them for heat maps."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from gpvision.data.drawing import ERROR_LEGEND, mark_errors, outline
from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.gp import Cases
from gpvision.harness.contracts import Exhibit, Specimens
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.runtime import Runtime, States

FRAMES, CASES_PER_CLASS, HEAT_CELLS = 24, 2048, 20_000
# The fewest pixels across the piece of a frame that shows where a case lies.
LEAST_CONTEXT = 40
Box = tuple[float, float, float, float]


class AnsweredFrame(NamedTuple):
    """A frame with the states that the model had just before it, its mask, and its labels if any."""

    caption: str
    pixels: np.ndarray
    states: States
    mask: np.ndarray
    truth: np.ndarray | None

    @property
    def objects(self) -> np.ndarray:
        return self.mask != 0 if self.truth is None else self.truth == MOVING

    @property
    def ignored(self) -> np.ndarray:
        return np.zeros(self.mask.shape, bool) if self.truth is None else self.truth == IGNORED


class FrameCases(Protocol):
    """A team's cases on the frame that was last visited, by their row and column."""

    def visit(self, frame: AnsweredFrame) -> tuple[int, ...]:
        """Returns how many rows and columns of cases it has."""

    def by_class(self, frame: AnsweredFrame) -> list[np.ndarray]:
        """The places of the background's cases, and those of the objects'."""

    def at(self, rows: np.ndarray, columns: np.ndarray, /) -> Cases: ...

    def box(self, row: float, column: float, /) -> Box:
        """The x, y, width and height of a case in the frame."""


class PlaneModel(Protocol):
    @property
    def graph(self) -> Graph: ...

    def runtime(
        self, outputs: Iterable[str], shape: tuple[int, int], fps: float | None = None, *, memory: bool = True
    ) -> Runtime: ...


class PixelCases:
    """The cases of the decision whose team has that place in the model's state."""

    def __init__(self, model: PlaneModel, team: str, fps: float | None = None) -> None:
        self.graph, self.plane = model.graph, model.graph[team.rpartition(".")[2]]
        self.where, _, *self.inputs = self.plane.inputs
        new_runtime = partial(model.runtime, [self.where, *self.inputs], fps=fps, memory=False)
        self.runtime_for = lru_cache(1)(new_runtime)

    def visit(self, frame: AnsweredFrame) -> tuple[int, ...]:
        self.runtime = self.runtime_for(frame.mask.shape)
        self.runtime.feed(frame.pixels, frame.states)
        self.places = self.plane.shape(self.runtime.shape)
        self.pitch = np.divide(frame.mask.shape, self.places)
        return self.places

    def by_class(self, frame: AnsweredFrame) -> list[np.ndarray]:
        """Only the pixels that the decision is asked about."""
        objects = resized(frame.objects.astype(np.float32), self.places) >= 0.5
        ignored = resized(frame.ignored.astype(np.float32), self.places) >= 0.5
        asked = (self._read(self.where, *np.indices(self.places)) > 0) & ~ignored
        return [np.argwhere(asked & ~objects), np.argwhere(asked & objects)]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> Cases:
        return Cases.of(np.array([self._read(name, rows, columns).ravel() for name in self.inputs]).T)

    def box(self, row: float, column: float) -> Box:
        height, width = self.pitch
        return column * width, row * height, width, height

    def _read(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        depth = self.graph[name].level - self.plane.level
        return self.runtime[name][rows >> depth, columns >> depth]


def specimens(frames: Sequence[AnsweredFrame], cases: FrameCases, classes: tuple[str, str]) -> Specimens:
    """Equally many cases of each class, if there are so many. Without labels, the masks give the classes."""
    arrays, targets, sites, rng = [], [], [], np.random.default_rng(0)
    for frame in frames:
        cases.visit(frame)
        for target, places in enumerate(cases.by_class(frame)):
            drawn = rng.choice(places, min(len(places), CASES_PER_CLASS // len(frames)), replace=False)
            arrays.append(cases.at(*drawn.T).to_array())
            targets += [target] * len(drawn)
            sites += [(frame.pixels, cases.box(*place)) for place in drawn]
    known = None if frames[0].truth is None else np.array(targets)
    table = Cases.of(np.concatenate(arrays))
    return Specimens(table, known, classes, lambda index: _in_context(*sites[index]))


def _in_context(pixels: np.ndarray, box: Box, side: int = 96) -> np.ndarray:
    """An enlarged piece of the frame with the box outlined at its centre."""
    left, top, width, height = box
    zoom = side / max(2 * width, LEAST_CONTEXT)
    shift = (side - 1) / 2 - zoom * np.array([left + (width - 1) / 2, top + (height - 1) / 2])
    piece = cv2.warpAffine(pixels, np.column_stack((zoom * np.eye(2), shift)), (side, side))
    inside = np.abs(np.arange(side) - (side - 1) / 2) <= zoom * width / 2 + 2
    return outline(piece, np.outer(inside, inside))


def exhibits(frames: Sequence[AnsweredFrame], cases: FrameCases) -> Iterator[Exhibit]:
    """The heat maps are of the frame with the most objects' pixels."""
    fullest = max(frames, key=lambda frame: np.count_nonzero(frame.objects))
    for frame in frames:
        grid = _grid(cases, frame) if frame is fullest else {}
        if frame.truth is None:
            marked, legend = outline(frame.pixels, frame.mask), ""
        else:
            marked, legend = mark_errors(frame.pixels, frame.mask, frame.objects, frame.ignored), ERROR_LEGEND
        yield Exhibit(frame.caption, frame.pixels, marked, legend, **grid)


def _grid(cases: FrameCases, frame: AnsweredFrame) -> dict[str, Any]:
    """Evenly spaced cases, each shown around its own centre."""
    places = cases.visit(frame)
    step = math.ceil(math.sqrt(math.prod(places) / HEAT_CELLS))
    rows, columns = np.mgrid[: places[0] : step, : places[1] : step]
    left, top, width, height = cases.box(-step / 2, -step / 2)
    right, bottom, _, _ = cases.box(rows.max() + step / 2, columns.max() + step / 2)
    box = left + width / 2, top + height / 2, right - left, bottom - top
    return {"cases": cases.at(rows, columns), "grid": rows.shape, "box": box}
