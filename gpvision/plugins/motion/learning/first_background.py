"""The background that a trained detector starts from."""

from collections.abc import Sequence

import cv2
import numpy as np

from gpvision.data.pictures import resized
from gpvision.plugins.motion.cues import COLOURS
from gpvision.vision.pixels.labelled import widened
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.runtime import Runtime, States

# How much a pixel counts if it is in an unlabelled frame, or on an object. A labelled static one counts 1.
_UNLABELLED, _COVERED = 0.15, 1e-5
# By how much less an unlabelled pixel counts if it looks as a labelled object did there.
_SUSPECT = 0.2
# In grey levels: two pixels that differ by more show different things.
_UNLIKE = 15
# An object has gone from a frame if this share of its place differs from it by more than the surroundings do.
_GONE = 0.75
# Of such frames, those count where the place differs nearly the most. More than these grey levels is no surer.
_NEARLY, _WHOLLY_UNLIKE = 0.92, 60
# The pixels of a place by which that is judged.
_MOST_COMPARED = 2000


def first_background(
    graph: Graph, labelled: Sequence[tuple[np.ndarray, np.ndarray]], unlabelled: Sequence[np.ndarray]
) -> States:
    """The median of the frames' static pixels, in one light. Each labelled frame comes with its objects.

    Where every labelled frame has an object, the unlabelled frames in which it is gone fill the place. If there
    are none, the place is `hidden`, and the detector flags it until the object leaves.
    """
    frames = [*(frame for frame, _ in labelled), *unlabelled]
    stacks = _in_one_light(graph, frames)
    grey, count = stacks["grey"], len(labelled)
    weights = np.full(grey.shape, _UNLABELLED, np.float32)
    weights[:count] = [np.where(widened(objects, 7) > 0, _COVERED, 1) for _, objects in labelled]
    static = weights[:count] == 1
    unseen = ~static.any(axis=0)
    # An object that stays is in many unlabelled frames too.
    on_objects = np.array([objects > 0.5 for _, objects in labelled])
    hidden = np.array(on_objects.all(axis=0))
    their_look = _weighted_median(grey[:count], np.where(on_objects, 1, _COVERED))
    weights[count:][on_objects.any(axis=0) & (np.abs(grey[count:] - their_look) < _UNLIKE)] *= _SUSPECT
    places, numbered = cv2.connectedComponents(unseen.view(np.uint8))
    for place in (numbered == number for number in range(1, places)):
        if not (core := place & hidden).any():
            continue
        around = (widened(place.view(np.uint8), 15) > 0) & ~unseen
        inside = _distances(stacks, on_objects, core)
        if (gone := _has_gone(inside, _distances(stacks, static, around))).any():
            weights[count:, place] = np.where(gone, 1, _COVERED)[:, np.newaxis]
            hidden &= ~place
    states = {COLOURS[colour]: _weighted_median(stack, weights) for colour, stack in stacks.items()}
    if not hidden.any():
        return states | {"proven": np.ones(1)}
    half, quarter = (
        resized(hidden.astype(np.float32), graph[name].shape(hidden.shape)) for name in ("hidden", "proven")
    )
    return states | {"hidden": half.round(), "proven": np.where(widened(quarter, 3) > 0, -1.0, 1.0)}


def _distances(stacks: dict[str, np.ndarray], eligible: np.ndarray, place: np.ndarray) -> np.ndarray:
    """For each unlabelled frame and pixel of the place, how unlike it is to the nearest eligible labelled one."""
    rows, columns = (each[:: 1 + len(each) // _MOST_COMPARED] for each in np.nonzero(place))
    count, total = len(eligible), np.where(eligible[:, rows, columns], 0, np.inf)
    for colour, stack in stacks.items():
        # Colours are at half size, and span half the range.
        step = 1 if colour == "grey" else 2
        values = step * stack[:, rows // step, columns // step]
        total = total + np.abs(values[count:, np.newaxis] - values[:count])
    return total.min(axis=1)


def _has_gone(inside: np.ndarray, around: np.ndarray) -> np.ndarray:
    """For each frame. Ripples, shadows and a change of exposure show around the place too, and raise the bar."""
    usual = np.median(around, axis=1, keepdims=True) if around.size else 0
    differs = (inside > np.clip(usual, _UNLIKE, _WHOLLY_UNLIKE)).mean(axis=1) > _GONE
    amount = np.minimum(inside, _WHOLLY_UNLIKE).mean(axis=1) * differs
    return amount > _NEARLY * amount.max(initial=0)


def _in_one_light(graph: Graph, frames: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    runtime, planes = Runtime(graph, COLOURS, frames[0].shape[:2], memory=False), []
    for frame in frames:
        runtime.feed(frame)
        planes.append([runtime[colour].copy() for colour in COLOURS])
    stacks = dict(zip(COLOURS, map(np.array, zip(*planes, strict=True)), strict=True))
    sparse = stacks["grey"][:, ::4, ::4] + 1
    gains = np.median(sparse / np.median(sparse, axis=0), axis=(1, 2), keepdims=True)
    return {colour: stack / gains for colour, stack in stacks.items()}


def _weighted_median(stack: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each pixel through the stack. The weights may be of a finer grid."""
    values, weights = np.dstack(list(stack)), np.dstack([resized(each, stack.shape[1:]) for each in weights])
    order = values.argsort(axis=-1)
    below = np.take_along_axis(weights, order, -1).cumsum(axis=-1)
    middle = (below < below[..., -1:] / 2).sum(axis=-1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, -1), -1)[..., 0].astype(np.float32)
