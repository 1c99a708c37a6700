"""What the explorer shows of a detector: its cases and its masks on a few frames of a clip."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from gpvision.data.drawing import ERROR_LEGEND, mark_errors, outline
from gpvision.data.frames import Clip, Frame, open_clip
from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.gp import Cases
from gpvision.harness.contracts import Exhibit, Specimens
from gpvision.harness.progress import track
from gpvision.plugins.motion.best import Best, best_start
from gpvision.plugins.motion.cutouts import GRID, coverage
from gpvision.plugins.motion.footage import Footage, GeneratedScene, evenly, has_own_labels, open_footage
from gpvision.plugins.motion.motion_value import MOTION, motion_graph
from gpvision.plugins.motion.paper import CutoutDetector
from gpvision.plugins.motion.views import LEAD, leading_up_to
from gpvision.vision.planes.runtime import Runtime, States

FRAMES, CASES_PER_CLASS, HEAT_CELLS = 24, 2048, 20_000
# Of a clip without labels, only so many frames from its start are looked at.
UNLABELLED_FRAMES = 1500
CLASSES = ("static", "moving")
# The fewest pixels across the piece of a frame that shows where a case lies.
LEAST_CONTEXT = 40
Evolved = Best | CutoutDetector


class _Look(NamedTuple):
    """A frame with the states that the detector had just before it, its mask, and its labels if any."""

    frame: Frame
    states: States
    mask: np.ndarray
    truth: np.ndarray | None

    @property
    def objects(self) -> np.ndarray:
        return self.mask != 0 if self.truth is None else self.truth == MOVING

    @property
    def ignored(self) -> np.ndarray:
        return np.zeros(self.mask.shape, bool) if self.truth is None else self.truth == IGNORED


def footage_for(source: str | None, labels: Path | None, classes: tuple[str, ...] = ()) -> Footage:
    if source is None:
        return GeneratedScene(length=300).load()
    footage = (
        open_footage(source, labels, classes, strict=False)
        if labels or has_own_labels(source)
        else Footage(open_clip(source))
    )
    if footage.clip.live:
        raise InputError(f"{footage.clip.name}: a camera or a stream cannot be explored; record a clip first")
    return footage


class _CutoutCases:
    """The cases of a cutout classifier on one frame after another, by their top and left."""

    def __init__(self, model: CutoutDetector, footage: Footage) -> None:
        self.window = model.team.language.shape[0]
        self.runtime = _runtime(model, footage.clip, [MOTION])
        self.places = [side - self.window + 1 for side in footage.clip.shape]

    def by_class(self, look: _Look) -> list[np.ndarray]:
        moving, ignored = (coverage(pixels, self.window) for pixels in (look.objects, look.ignored))
        return [GRID * np.argwhere(each) for each in (moving + ignored == 0, 2 * moving >= self.window**2)]

    def at(self, tops: np.ndarray, lefts: np.ndarray) -> Cases:
        return Cases.windows(self.runtime[MOTION].copy(), (self.window, self.window), tops, lefts)

    def box(self, top: float, left: float) -> tuple[float, float, float, float]:
        return left, top, self.window, self.window


class _PixelCases:
    """The cases of one decision on one frame after another, by their row and column in its plane."""

    def __init__(self, model: Best, footage: Footage, stage: str) -> None:
        self.graph, self.plane = model.graph, model.graph[stage]
        self.inputs = self.plane.inputs[2:]
        self.runtime = _runtime(model, footage.clip, [self.plane.inputs[0], *self.inputs])
        self.places = self.plane.shape(model.shape)
        self.pitch = np.divide(footage.clip.shape, self.places)

    def by_class(self, look: _Look) -> list[np.ndarray]:
        """Only the pixels that the decision is asked about."""
        moving, ignored = (
            resized(pixels.astype(np.float32), self.places) >= 0.5 for pixels in (look.objects, look.ignored)
        )
        asked = (self._read(self.plane.inputs[0], *np.indices(self.places)) > 0) & ~ignored
        return [np.argwhere(asked & ~moving), np.argwhere(asked & moving)]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> Cases:
        return Cases.of(np.array([self._read(name, rows, columns).ravel() for name in self.inputs]).T)

    def box(self, row: float, column: float) -> tuple[float, float, float, float]:
        height, width = self.pitch
        return column * width, row * height, width, height

    def _read(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        depth = self.graph[name].level - self.plane.level
        return self.runtime[name][rows >> depth, columns >> depth]


def _cases_of(model: Evolved, footage: Footage, team: str) -> _CutoutCases | _PixelCases:
    if isinstance(model, CutoutDetector):
        return _CutoutCases(model, footage)
    return _PixelCases(model, footage, team.rpartition(".")[2])


def _revisit(runtime: Runtime, look: _Look) -> None:
    runtime.set_states(look.states)
    runtime.feed(look.frame.pixels)


def specimens(model: Evolved, footage: Footage, team: str) -> Specimens:
    """Equally many cases of each class, if there are so many. Without labels, the masks give the classes."""
    looks, cases, rng = _looks(model, footage), _cases_of(model, footage, team), np.random.default_rng(0)
    arrays, targets, sites = [], [], []
    for look in looks:
        _revisit(cases.runtime, look)
        for target, places in enumerate(cases.by_class(look)):
            drawn = rng.choice(places, min(len(places), CASES_PER_CLASS // len(looks)), replace=False)
            arrays.append(cases.at(*drawn.T).to_array())
            targets += [target] * len(drawn)
            sites += [(look.frame.pixels, cases.box(*place)) for place in drawn]
    known = np.array(targets) if footage.labels else None
    return Specimens(
        Cases.of(np.concatenate(arrays)), known, CLASSES, lambda index: _in_context(*sites[index])
    )


def _in_context(pixels: np.ndarray, box: tuple[float, float, float, float], side: int = 96) -> np.ndarray:
    """An enlarged piece of the frame with the box outlined at its centre."""
    left, top, width, height = box
    zoom = side / max(2 * width, LEAST_CONTEXT)
    shift = (side - 1) / 2 - zoom * np.array([left + (width - 1) / 2, top + (height - 1) / 2])
    piece = cv2.warpAffine(pixels, np.column_stack((zoom * np.eye(2), shift)), (side, side))
    inside = np.abs(np.arange(side) - (side - 1) / 2) <= zoom * width / 2 + 2
    return outline(piece, np.outer(inside, inside))


def exhibits(model: Evolved, footage: Footage, team: str) -> Iterator[Exhibit]:
    """The heat maps are of the frame with the most objects' pixels."""
    looks = _looks(model, footage)
    fullest = max(looks, key=lambda look: np.count_nonzero(look.objects))
    for look in looks:
        pixels = look.frame.pixels
        grid = _grid(_cases_of(model, footage, team), look) if look is fullest else {}
        if look.truth is None:
            marked, legend = outline(pixels, look.mask), ""
        else:
            marked, legend = mark_errors(pixels, look.mask, look.objects, look.ignored), ERROR_LEGEND
        yield Exhibit(f"frame {look.frame.number}", pixels, marked, legend, **grid)


def _grid(cases: _CutoutCases | _PixelCases, look: _Look) -> dict[str, Any]:
    """Evenly spaced cases, each shown around its own centre."""
    _revisit(cases.runtime, look)
    step = math.ceil(math.sqrt(math.prod(cases.places) / HEAT_CELLS))
    rows, columns = np.mgrid[: cases.places[0] : step, : cases.places[1] : step]
    left, top, width, height = cases.box(-step / 2, -step / 2)
    right, bottom, _, _ = cases.box(rows.max() + step / 2, columns.max() + step / 2)
    box = left + width / 2, top + height / 2, right - left, bottom - top
    return {"cases": cases.at(rows, columns), "grid": rows.shape, "box": box}


def _looks(model: Evolved, footage: Footage) -> list[_Look]:
    return footage.remembered(("looks", model), lambda: list(_watch(model, footage)))


def _watch(model: Evolved, footage: Footage) -> Iterator[_Look]:
    clip, labels = footage.clip.with_levels(model.calibration.levels), footage.labels
    model.check_clip(clip)
    offered = (footage.with_objects or labels.numbers) if labels else clip.numbers()[:UNLABELLED_FRAMES]
    wanted = evenly(offered, FRAMES)
    shown = leading_up_to(clip, wanted, model.history if isinstance(model, CutoutDetector) else LEAD)
    # A program of the front may read planes that the model does not, so a second runtime keeps all the states.
    stream, memory = model.stream(clip.fps), _runtime(model, clip)
    starts = model.starts if isinstance(model, Best) else []
    for frame in track(clip.read(shown), "detecting", len(shown)):
        mask = stream.apply(frame.pixels)
        if starts and not stream.fault:
            memory.set_states(best_start(memory.graph, memory.shape, starts, frame.pixels))
            starts = []
        if frame.number in wanted:
            yield _Look(frame, memory.states(), mask, labels.mask(frame.number) if labels else None)
        if not stream.fault:
            memory.feed(frame.pixels)


def _runtime(model: Evolved, clip: Clip, outputs: Sequence[str] = ()) -> Runtime:
    """For those planes, from states that are given to it; or without any, for all the states."""
    graph = motion_graph(model.history) if isinstance(model, CutoutDetector) else model.graph
    wanted = outputs or graph.states
    if isinstance(model, CutoutDetector):
        return Runtime(graph, wanted, clip.shape, memory=not outputs)
    settings = model.scalars(clip.fps)
    return Runtime(graph, wanted, model.shape, settings=settings, teams=model.teams, memory=not outputs)
