"""Applying detectors, beside OpenCV's MOG2 with its defaults. One thread each, and no decoding."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from gpvision.harness.bench import Comparison, race
from gpvision.plugins.motion.bench.scenes import real_scenes
from gpvision.plugins.motion.best import Best
from gpvision.plugins.motion.evaluation.few_labels import split_of, training_part
from gpvision.plugins.motion.paper import Paper
from gpvision.threads import one_thread

SCENES = ("highway", "traffic", "canoe", "fall", "office", "campus")
# Width and height, and how many frames.
SIZES = {(320, 240): 120, (1920, 1080): 25}


def compare() -> Iterator[Comparison]:
    """The models are those of seed 0 in few-labels.yaml, and the frames are the first ones that it scores."""
    for scene, footage in real_scenes(*SCENES).items():
        models = {
            name: kind().fit([training_part(footage)]) for name, kind in (("paper", Paper), ("best", Best))
        }
        scored = split_of(footage, 25)[1]
        for size, count in SIZES.items():
            frames = [cv2.resize(frame.pixels, size) for frame in footage.clip.read(scored[:count])]
            streams = [cv2.createBackgroundSubtractorMOG2(), *(model.stream() for model in models.values())]
            with one_thread():
                mog2, *ours = race(*(partial(_feed, stream.apply, frames) for stream in streams))
            for name, seconds in zip(models, ours, strict=True):
                case = f"{name} apply, {scene}, {size[0]}x{size[1]}"
                yield Comparison(case, "mog2", 1, len(frames) / seconds, len(frames) / mog2, "frames/s")


def _feed(apply: Callable[[np.ndarray], Any], frames: list[np.ndarray]) -> None:
    for frame in frames:
        apply(frame)
