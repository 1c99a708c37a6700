"""The pixels that a stage's team is trained on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.data.pictures import resized
from gpvision.gp import Cases
from gpvision.vision.pixels.labelled import LabelledFrame, widened
from gpvision.vision.planes.deciding import PixelReader
from gpvision.vision.planes.graph import Plane
from gpvision.vision.planes.runtime import Runtime

# In pixels: a false alarm that is farther than this from any object is a stray.
STRAY_DISTANCE = 6


class PixelSample(NamedTuple):
    """One case a pixel. `truth` is the share of it that objects cover."""

    cases: Cases
    truth: np.ndarray
    weights: np.ndarray
    # How many pixels of the stage's grid objects cover, in all the examples.
    at_stake: float


def sample_pixels(
    runtime_for: Callable[[tuple[int, int]], Runtime],
    plane: Plane,
    examples: Sequence[LabelledFrame],
    most: int,
    stray_weight: float,
    rng: np.random.Generator,
) -> PixelSample:
    """About `most` of the pixels that the decisions before `plane` leave to it, weighted to stand for all.

    Those on or beside an object are the rare and telling ones, so they get half of the places.
    """
    tables, truths, weights, shape = [], [], [], None
    for example in examples:
        if example.frame.shape[:2] != shape:
            shape = example.frame.shape[:2]
            runtime, grid = runtime_for(shape), plane.shape(shape)
            sample = PixelReader(runtime.graph, plane, runtime.store, shape)
        runtime.feed(example.frame, example.states)
        places = sample()
        objects = resized(example.truth.objects, grid)
        covered, known = objects.ravel()[places], resized(example.truth.known, grid).ravel()[places]
        near = widened(objects, 3).ravel()[places] > 0
        shares = np.minimum(most / len(examples) / 2 / np.bincount(near, minlength=2).clip(1), 1)
        odds = shares[near.view(np.uint8)]
        rows = np.flatnonzero((known > 0) & (rng.random(len(places)) < odds))
        stray = widened(objects, 1 + (2 * STRAY_DISTANCE >> plane.level)).ravel()[places[rows]] == 0
        tables.append(sample.columns.take(rows, axis=1))
        truths.append(covered[rows] / known[rows])
        weights.append(known[rows] / odds[rows] * np.where(stray, stray_weight, 1) * example.weight)
    at_stake = sum(each.weight * float(each.truth.objects.sum()) for each in examples) * 4.0**-plane.level
    cases = Cases.of(np.hstack(tables).T)
    return PixelSample(cases, np.concatenate(truths), np.concatenate(weights), at_stake)
