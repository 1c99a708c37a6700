"""What the explorer shows of a model that marks pixels: its teams' cases, and its masks under other teams."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.gp import Cases, Team
from gpvision.harness.contracts import Assessment, Exhibit, Inspection, MaskAnswer, Scores, Specimens, Task
from gpvision.metrics import Confusion
from gpvision.vision.pixels.replay import Interpreted, LaterPlanes, SimilarTeams
from gpvision.vision.planes.graph import VERDICT
from gpvision.vision.planes.runtime import Runtime, States

FRAMES, CASES_PER_CLASS, HEAT_CELLS = 12, 2048, 30_000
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


# From a frame to the masks of several candidates, which are of one size.
Masker = Callable[[AnsweredFrame], Iterable[np.ndarray]]


class FrameCases(Protocol):
    """A team's cases on the frame that was last visited, by their row and column."""

    def visit(self, frame: AnsweredFrame) -> tuple[int, ...]:
        """Returns how many rows and columns of cases it has."""

    def by_class(self, frame: AnsweredFrame) -> list[np.ndarray]:
        """The places of the background's cases, and those of the objects'."""

    def at(self, rows: np.ndarray, columns: np.ndarray, /) -> Cases: ...

    def box(self, row: float, column: float, /) -> Box:
        """The x, y, width and height of a case in the frame."""

    def masks(self, frame: AnsweredFrame, teams: SimilarTeams) -> Iterator[np.ndarray]:
        """The model's mask with each of them in this team's place, at the size at which it is decided."""


class PixelCases:
    """The cases of the decision whose team has that place in the state of a model with a plane graph.

    With a `threshold`, a team's mask is where its own score is above that, and no later stage is run.
    """

    def __init__(
        self, model: Any, team: str, fps: float | None = None, threshold: float | None = None
    ) -> None:
        self.graph, self.plane, self.threshold = model.graph, model.graph[team.rpartition(".")[2]], threshold
        self.where, self.otherwise, *self.inputs = self.plane.inputs
        self.later = LaterPlanes(self.graph, self.plane.name, model.teams) if threshold is None else None
        outputs = [*self.plane.inputs, *(self.later.needs if self.later else ())]
        self.runtime_for = lru_cache(1)(partial(model.runtime, outputs, fps=fps, memory=False))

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
        asked = self._asked() & ~ignored
        return [np.argwhere(asked & ~objects), np.argwhere(asked & objects)]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> Cases:
        table, flat = np.empty((len(self.inputs), rows.size), np.float32), {}
        for values, name in zip(table, self.inputs, strict=True):
            plane, depth = self.runtime[name], self.graph[name].level - self.plane.level
            if depth not in flat:
                flat[depth] = ((rows >> depth) * plane.shape[1] + (columns >> depth)).ravel()
            plane.take(flat[depth], out=values, mode="clip")
        return Cases.of(table.T)

    def box(self, row: float, column: float) -> Box:
        height, width = self.pitch
        return column * width, row * height, width, height

    def masks(self, frame: AnsweredFrame, teams: SimilarTeams) -> Iterator[np.ndarray]:
        self.visit(frame)
        asked, plane = self._asked(), self.runtime[self.otherwise].copy()

        def planes() -> Iterator[np.ndarray]:
            for scores in teams.scores(self.at(*asked.nonzero())):
                plane[asked] = scores
                yield plane

        if self.later:
            return (verdict > 0 for verdict in self.later.verdicts(self.runtime, planes()))
        return (scores > self.threshold for scores in planes())

    def _asked(self) -> np.ndarray:
        depth = self.graph[self.where].level - self.plane.level
        rows, columns = (np.arange(side) >> depth for side in self.places)
        return (self.runtime[self.where] > 0)[rows][:, columns]


class PixelInspection(Inspection):
    """Of a model with a plane graph. Another kind of model overrides `cases_of` and `assess_models`."""

    classes = ("background", "object")
    extent, noun, caveat = "every pixel", "picture", ""

    def __init__(
        self, task: Task, model: Any, frames: Sequence[AnsweredFrame], fps: float | None = None
    ) -> None:
        super().__init__(task, model, frames)
        self.fps = fps

    def frames_of(self, team: str) -> Sequence[AnsweredFrame]:
        return self.data

    def cases_of(self, team: str) -> FrameCases:
        return PixelCases(self.model, team, self.fps)

    @cached_property
    def _cases(self) -> Callable[[str], FrameCases]:
        return lru_cache(1)(self.cases_of)

    def specimens(self, team: str) -> Specimens:
        """Equally many cases of each class, if there are so many. Without labels, the masks give the classes."""
        frames, cases = self.frames_of(team), self._cases(team)
        arrays, targets, rng = [], [], np.random.default_rng(0)
        for frame in frames:
            cases.visit(frame)
            for target, places in enumerate(cases.by_class(frame)):
                drawn = rng.choice(places, min(len(places), CASES_PER_CLASS // len(frames)), replace=False)
                arrays.append(cases.at(*drawn.T).to_array())
                targets += [target] * len(drawn)
        known = None if frames[0].truth is None else np.array(targets)
        return Specimens(Cases.of(np.concatenate(arrays)), known, self.classes)

    def exhibits(self, team: str) -> Iterator[Exhibit]:
        """Each with evenly spaced cases, which are shown around their own centres."""
        cases = self._cases(team)
        for frame in self.frames_of(team):
            places = cases.visit(frame)
            step = math.ceil(math.sqrt(math.prod(places) / HEAT_CELLS))
            rows, columns = np.mgrid[: places[0] : step, : places[1] : step]
            left, top, width, height = cases.box(-step / 2, -step / 2)
            right, bottom, _, _ = cases.box(rows.max() + step / 2, columns.max() + step / 2)
            box = left + width / 2, top + height / 2, right - left, bottom - top
            yield Exhibit(frame.caption, frame.pixels, None, "", cases.at(rows, columns), rows.shape, box)

    def assess_teams(self, team: str, candidates: Sequence[Team]) -> list[Assessment]:
        return self.assessed(
            self.frames_of(team), partial(self._cases(team).masks, teams=SimilarTeams(candidates))
        )

    def assess_models(self, candidates: Sequence[Mapping[str, Team]]) -> list[Assessment]:
        """Each frame is met with the memory that the saved model had there."""
        model, own, assessments = self.model, candidates[0], []
        for teams in candidates:
            deciders = model.teams | {
                place.rpartition(".")[2]: Interpreted(team.narrowed())
                for place, team in teams.items()
                if team is not own[place]
            }
            options = {"settings": model.scalars(self.fps), "teams": deciders, "memory": False}
            runtime_for = lru_cache(1)(partial(Runtime, model.graph, [VERDICT], **options))
            assessments += self.assessed(self.data, partial(self._verdict, runtime_for))
        return assessments

    def _verdict(self, runtime_for: Callable[..., Runtime], frame: AnsweredFrame) -> list[np.ndarray]:
        runtime = runtime_for(self.model.working_shape(frame.mask.shape))
        runtime.feed(frame.pixels, frame.states)
        return [runtime[VERDICT] > 0]

    def assessed(self, frames: Sequence[AnsweredFrame], masks_of: Masker) -> list[Assessment]:
        """Each mask counts as it does when it is enlarged to the frame's size."""
        by_frame = [list(_judged(frame, masks_of(frame))) for frame in frames]
        basis = f"{self.extent} of {len(frames)} {self.noun}{'s' * (len(frames) > 1)}"
        assessments = []
        for judged in zip(*by_frame, strict=True):
            counts, answers = zip(*judged, strict=True)
            scores = pixel_scores(Confusion(*np.sum(counts, axis=0)))
            assessments.append(
                Assessment(scores, basis, answers, frames[0].truth is not None, caveat=self.caveat)
            )
        return assessments


def pixel_scores(counts: Confusion) -> Scores:
    measures = {"F-measure": counts.f_measure, "precision": counts.precision, "recall": counts.tp_rate}
    wrong = {"missed pixels": round(counts.fn), "false pixels": round(counts.fp)}
    return {name: float(value) for name, value in measures.items()} | wrong


def _judged(frame: AnsweredFrame, masks: Iterable[np.ndarray]) -> Iterator[tuple[Confusion, MaskAnswer]]:
    weights = None
    for mask in masks:
        if weights is None:
            weights, truth = _pixels_by_class(frame, mask.shape)
            objects = weights[0].sum()
        hits, false_alarms = weights.take(np.flatnonzero(mask), axis=1).sum(axis=1)
        yield Confusion(hits, false_alarms, objects - hits), MaskAnswer(np.packbits(mask), truth)


def _pixels_by_class(frame: AnsweredFrame, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel of a mask of that shape, the frame's object and background pixels in it, and its label."""
    rows, columns = (
        (2 * np.arange(own) + 1) * side // (2 * own)
        for own, side in zip(frame.mask.shape, shape, strict=True)
    )
    cells, objects = rows[:, np.newaxis] * shape[1] + columns, frame.objects
    found, other = (
        np.bincount(cells[each], minlength=math.prod(shape)) for each in (objects, ~objects & ~frame.ignored)
    )
    truth = np.where(found > other, MOVING, np.where(other, 0, IGNORED)).astype(np.uint8).reshape(shape)
    return np.array([found, other]), truth
