"""Run the planes through training footage, to see the labelled frames as a detector would meet them."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.errors import InputError
from gpvision.gp import Team
from gpvision.harness.progress import track
from gpvision.plugins.motion.cues import BACKGROUNDS, COLOUR_PLANES, HABITS
from gpvision.plugins.motion.footage import Footage
from gpvision.plugins.motion.planes.graph import Graph
from gpvision.plugins.motion.planes.runtime import Runtime, States, at_size
from gpvision.plugins.motion.views import leading_up_to


@dataclass(frozen=True)
class Truth:
    """Labels at the working size, as shares of each pixel: `moving` is part of `known`."""

    moving: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray, shape: tuple[int, int]) -> "Truth":
        return cls(
            *(shrunk((pixels).astype(np.float32), shape) for pixels in (mask == MOVING, mask != IGNORED))
        )


@dataclass(frozen=True)
class Moment:
    """A labelled frame, with the states that it met."""

    frame: np.ndarray
    states: States
    truth: Truth


def shrunk(plane: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA)


class Reel:
    """The labelled frames of one clip and the frames that lead up to each, in memory at the working size."""

    def __init__(self, footage: Footage, labelled: list[int], lead: int, shape: tuple[int, int]) -> None:
        wanted = leading_up_to(footage.clip, labelled, lead)
        frames = track(footage.clip.read(wanted), "reading", len(wanted))
        self.frames = {frame.number: at_size(frame.pixels, shape) for frame in frames}
        nothing = np.zeros(shape, np.uint8)
        self.truths = {
            number: Truth.of(footage.labels.mask(number) if footage.labels else nothing, shape)
            for number in labelled
            if number in self.frames
        }
        self.shape = shape
        if not self.truths:
            raise InputError(f"{footage.clip.name}: none of its labelled frames can be read")

    def background(self, graph: Graph) -> States:
        """The median of the labelled frames' static pixels, in one light."""
        from gpvision.plugins.motion.footage import evenly

        runtime = Runtime(graph, COLOUR_PLANES, self.shape, memory=False)
        others = [number for number in evenly(list(self.frames), 9) if number not in self.truths]
        stacks: list[list[np.ndarray]] = [[] for _ in COLOUR_PLANES]
        weights = []
        for number in [*evenly(list(self.truths), 25), *others]:
            runtime.feed(self.frames[number])
            for stack, name in zip(stacks, COLOUR_PLANES, strict=True):
                stack.append(runtime[name].copy())
            if number in self.truths:
                covered = cv2.dilate(self.truths[number].moving, np.ones((7, 7))) > 0
                weights.append(np.where(covered, 1e-4, 1).astype(np.float32))
            else:
                weights.append(np.full(self.shape, 0.01, np.float32))
        sparse = np.array(stacks[0])[:, ::4, ::4] + 1
        gains = np.median((sparse / np.median(sparse, axis=0)).reshape(len(sparse), -1), axis=1)
        return {
            name: _weighted_median(
                np.stack(stack, -1) / gains, np.stack([shrunk(each, stack[0].shape) for each in weights], -1)
            )
            for name, stack in zip(BACKGROUNDS, stacks, strict=True)
        }

    def rehearse(
        self, graph: Graph, start: States, settings: Mapping[str, float], teams: Mapping[str, Team]
    ) -> tuple[list[Moment], States]:
        """The moments, and the habits at the end. Without teams, the nearest labels stand in for the verdicts."""
        outputs = [name for name, plane in graph.planes.items() if plane.operation == "state"]
        runtime = Runtime(graph, outputs, self.shape, settings=settings, teams=teams)
        runtime.set_states(start)
        labelled = np.array(list(self.truths))
        covered = [
            (shrunk(cv2.dilate(truth.moving, np.ones((9, 9))), runtime["busy"].shape) > 0).astype(np.float32)
            for truth in self.truths.values()
        ]
        moments = []
        for number, frame in track(self.frames.items(), "rehearsing", len(self.frames)):
            if not teams:
                after = labelled.searchsorted(number)
                runtime.set_states(
                    {
                        "busy": np.maximum(covered[max(after - 1, 0)], covered[min(after, len(covered) - 1)]),
                        "waited": 0,
                    }
                )
            if number in self.truths:
                moments.append(Moment(frame, runtime.states(), self.truths[number]))
            runtime.feed(frame)
        return moments, {name: plane for name, plane in runtime.states().items() if name in HABITS}


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    order = values.argsort(axis=-1)
    below = np.take_along_axis(weights, order, -1).cumsum(axis=-1)
    middle = (below < below[..., -1:] / 2).sum(axis=-1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, -1), -1)[..., 0].astype(np.float32)
