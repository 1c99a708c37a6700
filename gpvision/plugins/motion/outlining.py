"""From boxes to outlines. Most of a box is its object, and the rest looks like the background."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from gpvision.data.labels.core import box_pixels
from gpvision.plugins.motion.cues import T
from gpvision.plugins.motion.moments import Moment, Truth
from gpvision.plugins.motion.planes.graph import Graph
from gpvision.plugins.motion.planes.runtime import Runtime


def outlined(moments: list[Moment], graph: Graph, settings: Mapping[str, float]) -> list[Moment]:
    """The moments, with each box's filling replaced by a guess at its object. What stays doubtful is unknown."""
    runtime = Runtime(graph, ["odd"], moments[0].frame.shape[:2], settings=settings, memory=False)

    def outline(moment: Moment) -> Moment:
        truth = moment.truth
        if truth.boxes is None:
            return moment
        runtime.set_states(moment.states)
        runtime.feed(moment.frame)
        evidence = cv2.resize(
            cv2.GaussianBlur(runtime["odd"], (0, 0), T.get("sigma", 0.7)), runtime.shape[::-1]
        )
        moving, doubtful = np.zeros(runtime.shape, bool), np.zeros(runtime.shape, bool)
        for place in map(box_pixels, truth.boxes):
            if evidence[place].size:
                sure, possible = _object_in(evidence[place])
                moving[place] |= sure
                doubtful[place] |= possible
        known = np.where(doubtful & ~moving, 0, truth.known).astype(np.float32)
        return replace(moment, truth=Truth(moving * known, known))

    return [outline(moment) for moment in moments]


def _object_in(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of a box that surely, and that possibly, belong to its object."""
    down, across = (np.abs(np.linspace(-1, 1, side)) for side in evidence.shape)
    from_centre = np.hypot(down[:, np.newaxis], across)
    # An object fills a good part of its box, however faint it is.
    level = min(T.get("level", 0.95), np.quantile(evidence, T.get("fill", 0.55)))
    strong = evidence - T.get("prior", 0.25) * (from_centre - 0.7) >= level
    between = [
        np.maximum.accumulate(strong, k) & np.flip(np.maximum.accumulate(np.flip(strong, k), k), k)
        for k in (0, 1)
    ]
    enclosed = between[0] & between[1]
    return strong | (enclosed & (from_centre < T.get("core", 0.8))), enclosed | (
        evidence >= T.get("weak", 0.85) * level
    )
