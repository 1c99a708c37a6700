"""What the explorer shows of a detector: its cases and its masks on a few frames of a clip."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gpvision.data.frames import open_clip
from gpvision.errors import InputError
from gpvision.gp import Cases
from gpvision.harness.progress import track
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.footage import GeneratedScene
from gpvision.plugins.motion.paper import CutoutDetector
from gpvision.plugins.motion.pixel_stream import best_start
from gpvision.plugins.motion.windows.cutouts import GRID, by_class
from gpvision.plugins.motion.windows.motion_value import MOTION, motion_graph
from gpvision.vision.footage import Footage, evenly, has_own_labels, open_footage
from gpvision.vision.pixels.exploring import FRAMES, AnsweredFrame, Box, FrameCases, PixelCases
from gpvision.vision.planes.runtime import Runtime
from gpvision.vision.views import LEAD, leading_up_to

# Of a clip without labels, only so many frames from its start are looked at.
UNLABELLED_FRAMES = 1500
Evolved = MotionDetector | CutoutDetector


def footage_for(source: str | None, labels: Path | None, classes: tuple[str, ...] = ()) -> Footage:
    if source is None:
        return GeneratedScene(length=300).load()
    labelled = labels or has_own_labels(source)
    footage = open_footage(source, labels, classes, strict=False) if labelled else Footage(open_clip(source))
    if footage.clip.live:
        raise InputError(f"{footage.clip.name}: a camera or a stream cannot be explored; record a clip first")
    return footage


class _CutoutCases:
    """The cases of a cutout classifier, by their top and left."""

    def __init__(self, model: CutoutDetector, shape: tuple[int, int]) -> None:
        self.window = model.team.language.shape[0]
        self.runtime = Runtime(motion_graph(model.history), [MOTION], shape, memory=False)

    def visit(self, frame: AnsweredFrame) -> tuple[int, ...]:
        self.runtime.feed(frame.pixels, frame.states)
        return tuple(side - self.window + 1 for side in self.runtime.shape)

    def by_class(self, frame: AnsweredFrame) -> list[np.ndarray]:
        return [GRID * np.argwhere(each) for each in by_class(frame.objects, frame.ignored, self.window)]

    def at(self, tops: np.ndarray, lefts: np.ndarray) -> Cases:
        return Cases.windows(self.runtime[MOTION].copy(), (self.window, self.window), tops, lefts)

    def box(self, top: float, left: float) -> Box:
        return left, top, self.window, self.window


def frames_and_cases(model: Evolved, footage: Footage, team: str) -> tuple[list[AnsweredFrame], FrameCases]:
    frames = footage.remembered(("answered", model), lambda: list(_answered(model, footage)))
    if isinstance(model, MotionDetector):
        return frames, PixelCases(model, team, footage.clip.fps)
    return frames, _CutoutCases(model, footage.clip.shape)


def _answered(model: Evolved, footage: Footage) -> Iterator[AnsweredFrame]:
    clip, labels = footage.clip.with_levels(model.calibration.levels), footage.labels
    model.check_clip(clip)
    offered = (footage.with_objects or labels.numbers) if labels else clip.numbers()[:UNLABELLED_FRAMES]
    wanted, stream = evenly(offered, FRAMES), model.stream(clip.fps)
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
        if frame.number in wanted:
            truth = labels.mask(frame.number) if labels else None
            yield AnsweredFrame(f"frame {frame.number}", frame.pixels, memory.states(), mask, truth)
        if not stream.fault:
            memory.feed(frame.pixels)
