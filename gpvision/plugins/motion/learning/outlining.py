"""From boxes to outlines: a box's object is what differs from the background more than its surroundings do."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from gpvision.data.labels.core import box_pixels
from gpvision.vision.pixels.labelled import LabelledFrame, Truth
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.runtime import Runtime

SURROUNDINGS = 8
# From 0 for the surroundings to 1 for the strong part of the box: where doubt begins, and where it ends.
POSSIBLE, SURE = 0.45, 0.65
# How much less likely a box's edge is than its centre, in units of the evidence.
CENTRE_BIAS = 0.2


def outlined(
    examples: list[LabelledFrame], graph: Graph, settings: Mapping[str, float]
) -> list[LabelledFrame]:
    """The examples, with each box's filling replaced by a guess at its object. What stays doubtful is unknown."""
    if examples[0].truth.boxes is None:
        return examples
    runtime = Runtime(graph, ["full_odd"], examples[0].frame.shape[:2], settings=settings, memory=False)

    def outline(example: LabelledFrame) -> LabelledFrame:
        truth = example.truth
        assert truth.boxes is not None, "a clip's labels are all boxes or all outlines"
        runtime.feed(example.frame, example.states)
        evidence = cv2.GaussianBlur(runtime["full_odd"], (0, 0), 1)
        likeness = np.zeros(runtime.shape, np.float32)
        for box in truth.boxes:
            inside, around = box_pixels(box), box_pixels(box, SURROUNDINGS)
            if evidence[inside].size:
                guess = _likeness(evidence[inside], evidence[around][truth.objects[around] == 0])
                likeness[inside] = np.maximum(likeness[inside], guess)
        sure = likeness >= SURE
        known = np.where((likeness >= POSSIBLE) & ~sure, 0, truth.known).astype(np.float32)
        return replace(example, truth=Truth(sure * known, known))

    return [outline(example) for example in examples]


def _likeness(evidence: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
    """How much each pixel of a box looks like its object."""
    down, across = (np.abs(np.linspace(-1, 1, side)) for side in evidence.shape)
    from_centre = np.hypot(down[:, np.newaxis], across)
    low, high = np.quantile(surroundings, 0.7) if surroundings.size else 0, np.quantile(evidence, 0.75)
    likeness = (evidence - CENTRE_BIAS * (from_centre - 0.7) - min(low, high - 0.05)) / max(high - low, 0.05)
    # A box that is mostly filled holds a compact object, whose faint parts count. A sparse one holds a thin
    # object, whose halo does not.
    likeness += np.clip(2 * (np.mean(likeness >= SURE) - 0.52), -0.15, 0.35)
    # A central part with the object on all four sides is taken for a patch of it that has the background's colour.
    sure = likeness >= SURE
    sides = [
        np.flip(np.maximum.accumulate(np.flip(sure, flip), axis), flip)
        for axis in (0, 1)
        for flip in ((), axis)
    ]
    return np.where(np.all(sides, axis=0) & (from_centre < 1), np.maximum(likeness, SURE), likeness)
