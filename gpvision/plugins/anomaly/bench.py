"""Frames a second without decoding: `paper` against the same test in plain NumPy, and `best` against MOG2."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gpvision.data.frames import Clip, Frame
from gpvision.harness.bench import Comparison, race
from gpvision.plugins.anomaly.datasets import open_clips
from gpvision.plugins.anomaly.detector import AnomalyDetector
from gpvision.plugins.anomaly.methods.evolved import EvolvedScore
from gpvision.plugins.anomaly.methods.paper import SparseCombinations
from gpvision.plugins.anomaly.preprocessing.sampling import small_grey
from gpvision.plugins.anomaly.sparse_coding.cubes import DEPTH, FRAME_SHAPE, SIDE
from gpvision.plugins.anomaly.walkway import Walkway
from gpvision.threads import one_thread
from gpvision.vision.streams import PIXELS_ONLY

PUBLISHED = "Lu et al. report 143.6 frames/s on Ped1, in MATLAB and on other hardware"


def compare() -> Iterator[Comparison]:
    name, (*normal, other) = _clips()
    frames = list(other)
    with one_thread():
        paper, best = SparseCombinations().fit(normal), EvolvedScore(excerpts=4).fit(normal)
        seconds = race(
            lambda: _scores(paper, frames),
            lambda: plain_scores(paper, frames),
            lambda: _scores(best, frames),
            lambda: _mog2(frames),
            rounds=5,
        )
    paper_rate, numpy_rate, best_rate, mog2_rate = (len(frames) / each for each in seconds)
    detail = f"{len(paper.dictionary_.bases)} combinations; {PUBLISHED}"
    yield Comparison(f"paper {name}", "numpy", 1, paper_rate, numpy_rate, "frames/s", detail)
    detail = "both from the same BGR frames"
    yield Comparison(f"best {name}", "mog2", 1, best_rate, mog2_rate, "frames/s", detail)


def plain_scores(model: SparseCombinations, frames: list[Frame]) -> list[float]:
    """The single-scale test as the paper writes it: all of a frame's cubes at once, with the early exit."""
    axes, grid = model.dictionary_.axes, (FRAME_SHAPE[0] // SIDE, FRAME_SHAPE[1] // SIDE)
    identity = np.eye(model.components, dtype=np.float32)
    residuals = [rows.T @ np.linalg.inv(rows @ rows.T) @ rows - identity for rows in model.dictionary_.bases]
    recent: deque[np.ndarray] = deque(maxlen=DEPTH + 1)
    peaks = []
    for frame in frames:
        recent.append(small_grey(frame.pixels, FRAME_SHAPE).astype(np.float32))
        if len(recent) <= DEPTH:
            continue
        differences = np.abs(np.diff(recent, axis=0)).reshape(DEPTH, grid[0], SIDE, grid[1], SIDE)
        cubes = differences.transpose(1, 3, 0, 2, 4).reshape(grid[0] * grid[1], -1)
        moving = cubes.sum(axis=1) > 255 * model.least_motion
        samples = (cubes[moving] / np.linalg.norm(cubes[moving], axis=1, keepdims=True)) @ axes
        errors, waiting = (samples**2).sum(axis=1), np.arange(len(samples))
        for residual in residuals:
            errors[waiting] = np.minimum(errors[waiting], ((samples[waiting] @ residual) ** 2).sum(axis=1))
            waiting = waiting[errors[waiting] > model.tolerance]
            if not len(waiting):
                break
        error_map = np.zeros(grid, np.float32)
        error_map.ravel()[moving] = errors
        peaks.append(cv2.blur(error_map, (model.box,) * 2, borderType=cv2.BORDER_CONSTANT).max())
    windows = (peaks[max(0, index - DEPTH) : index] for index in range(len(frames)))
    return [float(sum(window)) / max(1, len(window)) for window in windows]


def _clips() -> tuple[str, list[Clip]]:
    """Ped2's normal clips if they are under $GPVISION_DATA, and else generated ones of their size."""
    ped2 = Path(os.environ.get("GPVISION_DATA", ""), "anomaly/ped2/Train")
    if ped2.is_dir():
        return "ped2 360×240", open_clips([str(ped2)])
    return "walkway 360×240", [Walkway(seed, 150, (240, 360)) for seed in range(9)]


def _scores(model: AnomalyDetector, frames: list[Frame]) -> list[float]:
    return [found.score for found in model.stream().run(frames, PIXELS_ONLY)]


def _mog2(frames: list[Frame]) -> None:
    subtractor = cv2.createBackgroundSubtractorMOG2()
    for frame in frames:
        subtractor.apply(frame.pixels)
