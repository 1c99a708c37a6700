"""What the explorer shows of a detector: its stages, and its cases and masks on a few frames of a clip."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from gpvision.data.frames import open_clip
from gpvision.data.labels import MOVING
from gpvision.errors import InputError
from gpvision.gp import Cases, Team
from gpvision.harness.contracts import Assessment, Meaning, StageDescription, Task
from gpvision.harness.progress import track
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.cues import MEANINGS
from gpvision.plugins.motion.footage import GeneratedScene
from gpvision.plugins.motion.paper import CutoutDetector
from gpvision.plugins.motion.pixel_stream import best_start
from gpvision.plugins.motion.windows.cutouts import GRID, by_class
from gpvision.plugins.motion.windows.motion_value import MOTION, motion_graph
from gpvision.plugins.motion.windows.sweep import WindowGrid
from gpvision.vision.footage import Footage, evenly, has_own_labels, open_footage
from gpvision.vision.pixels.describing import CUES, decision_stages
from gpvision.vision.pixels.exploring import FRAMES, AnsweredFrame, Box, FrameCases, PixelInspection
from gpvision.vision.pixels.replay import SimilarTeams
from gpvision.vision.planes.runtime import Runtime
from gpvision.vision.views import LEAD, leading_up_to

CLASSES = ("static", "moving")
# Of a clip without labels, only so many frames from its start are looked at.
UNLABELLED_FRAMES = 1500
EXAMPLE_FRAMES = 300
Evolved = MotionDetector | CutoutDetector


def footage_for(source: str | None, labels: Path | None, classes: tuple[str, ...] = ()) -> Footage:
    if source is None:
        return GeneratedScene(length=EXAMPLE_FRAMES).load()
    labelled = labels or has_own_labels(source)
    footage = open_footage(source, labels, classes, strict=False) if labelled else Footage(open_clip(source))
    if footage.clip.live:
        raise InputError(f"{footage.clip.name}: a camera or a stream cannot be explored; record a clip first")
    return footage


def stages_of(model: Evolved) -> Iterator[StageDescription]:
    if isinstance(model, MotionDetector):
        size = "{1}×{0} pixels".format(*model.shape) if min(model.shape) else "a reduced size"
        yield StageDescription(
            CUES,
            "Each frame is compared with a background that is learnt from the frames before it. That gives "
            "planes such as “unusual brightness”, with one number a pixel. "
            f"Sizes count the pixels of frames that are brought to {size}.",
        )
        yield from decision_stages(model, CLASSES, MEANINGS)
        return
    side, motion = model.team.language.shape[0], "Motion value"
    change = f"How much each pixel has changed over the last {model.history} frames. The latest counts most."
    yield StageDescription(motion, change)
    yield StageDescription(
        "Window",
        f"Scores windows of {side}×{side} pixels, which are swept over the frame.",
        (motion,),
        "team",
        "window",
        {"": Meaning("motion", change)},
        (0,),
        CLASSES,
    )
    yield StageDescription("Vote", "A pixel moves if most of the windows that cover it do.", ("Window",))


def inspection_of(task: Task, model: Evolved, footage: Footage) -> PixelInspection:
    kind = _DetectorInspection if isinstance(model, MotionDetector) else _CutoutInspection
    if not (frames := list(_answered(model, footage))):
        raise InputError(f"{footage.clip.name}: has no frame with a usable picture; give another clip")
    return kind(task, model, frames, footage.clip.fps)


class _MotionInspection(PixelInspection):
    classes, noun = CLASSES, "frame"
    example = "a generated street, where only vehicles count"


class _DetectorInspection(_MotionInspection):
    caveat = (
        "It is tried with the background that the saved model has learnt, so check it with gpvision evaluate."
    )


class _CutoutInspection(_MotionInspection):
    def cases_of(self, team: str) -> FrameCases:
        return _CutoutCases(self.model, self.data[0].mask.shape)

    def assess_models(self, candidates: Sequence[Mapping[str, Team]]) -> list[Assessment]:
        return self.assess_teams("team", [teams["team"] for teams in candidates])


class _CutoutCases:
    """The cases of a cutout classifier, by their top and left."""

    def __init__(self, model: CutoutDetector, shape: tuple[int, int]) -> None:
        self.window = model.team.language.shape[0]
        self.runtime = Runtime(motion_graph(model.history), [MOTION], shape, memory=False)
        self.grid = WindowGrid(shape, self.window, min(model.overlap, self.window - 1))

    def visit(self, frame: AnsweredFrame) -> tuple[int, ...]:
        self.runtime.feed(frame.pixels, frame.states)
        return tuple(side - self.window + 1 for side in self.runtime.shape)

    def by_class(self, frame: AnsweredFrame) -> list[np.ndarray]:
        return [GRID * np.argwhere(each) for each in by_class(frame.objects, frame.ignored, self.window)]

    def at(self, tops: np.ndarray, lefts: np.ndarray) -> Cases:
        return Cases.windows(self.runtime[MOTION].copy(), (self.window, self.window), tops, lefts)

    def box(self, top: float, left: float) -> Box:
        return left, top, self.window, self.window

    def masks(self, frame: AnsweredFrame, teams: SimilarTeams) -> Iterator[np.ndarray]:
        self.visit(frame)
        tops, lefts = self.grid.corners
        outputs = teams.outputs(self.at(tops, lefts))
        return (self.grid.mask(outputs[row].reshape(tops.shape)) != 0 for (row,) in teams.rows)


def _offered(footage: Footage) -> Sequence[int]:
    """Frames that show an object, if the labels tell. Looking at every mask is slow, so a sample goes first."""
    if not (labels := footage.labels):
        return footage.clip.numbers()[:UNLABELLED_FRAMES]
    sample = [
        number for number in evenly(labels.numbers, 4 * FRAMES) if (labels.mask(number) == MOVING).any()
    ]
    return sample if len(sample) >= FRAMES else footage.with_objects or labels.numbers


def _answered(model: Evolved, footage: Footage) -> Iterator[AnsweredFrame]:
    clip, labels = footage.clip.with_levels(model.calibration.levels), footage.labels
    model.check_clip(clip)
    wanted, stream = evenly(_offered(footage), FRAMES), model.stream(clip.fps)
    # A program of the front may read planes that the model does not, so a second runtime keeps all the states.
    if isinstance(model, MotionDetector):
        memory, starts, lead = model.runtime(model.graph.states, clip.shape, clip.fps), model.starts_, LEAD
    else:
        graph = motion_graph(model.history)
        memory, starts, lead = Runtime(graph, graph.states, clip.shape), [], model.history
    shown = leading_up_to(clip, wanted, lead)
    for frame in track(clip.read(shown), "detecting", len(shown)):
        mask = stream.apply(frame.pixels)
        if starts and not stream.fault:
            memory.set_states(best_start(memory.graph, memory.shape, starts, frame.pixels))
            starts = []
        if frame.number in wanted and not stream.fault:
            truth = labels.mask(frame.number) if labels else None
            yield AnsweredFrame(f"frame {frame.number}", frame.pixels, memory.states(), mask, truth)
        if not stream.fault:
            memory.feed(frame.pixels)
