"""`gpvision bench apply` and `gpvision bench cutouts`."""

import logging
import operator
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp import EvolutionSettings, Program
from gpvision.harness.bench import Comparison, race
from gpvision.harness.effort import describe, gpops, timed_evolution
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.evaluation.few_labels import split_of, training_part
from gpvision.plugins.motion.footage import Footage, GeneratedScene, Video
from gpvision.plugins.motion.paper import PAPERS_WINDOW, Paper
from gpvision.plugins.motion.windows import cutouts as cutting
from gpvision.threads import one_thread

log = logging.getLogger(__name__)

SCENES = ("highway", "traffic", "canoe", "fall", "office", "campus")
# Width and height, and how many frames.
SIZES = {(320, 240): 120, (1920, 1080): 25}
CUTOUTS, HELD_OUT, SEEDS = 8192, 1024, 5
# DEAP would need hours for a whole run, so it gets a tree of every so many generations, on some of the cases.
SAMPLE_EVERY, DEAP_CASES = 15, 128


def _real_scenes(*names: str) -> dict[str, Footage]:
    """Those scenes from under $GPVISION_DATA; if none is there, the generated street."""
    scenes = {}
    for name in names:
        try:
            scenes[name] = Video.parse({"path": f"motion/{name}"}).load()
        except InputError as error:
            log.warning("leaving out %s: %s", name, error)
    return scenes or {"generated street": GeneratedScene().load()}


def compare_apply() -> Iterator[Comparison]:
    """Applying detectors, beside OpenCV's MOG2 with its defaults. One thread each, and no decoding.

    The models are trained on the labels of few-labels.yaml, and the frames are the first ones that it scores.
    """
    for scene, footage in _real_scenes(*SCENES).items():
        training, scored = [training_part(footage)], split_of(footage, 25)[1]
        kinds: dict[str, Any] = {"paper": Paper, "best": MotionDetector}
        models = {name: kind().fit(training) for name, kind in kinds.items()}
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


def compare_cutouts() -> Iterator[Comparison]:
    """The paper's primitives and parameters on cutouts, beside DEAP's `gp.compile` run case by case."""
    for scene, footage in _real_scenes("highway").items():
        paper, rng = Paper(stop_at=None, threads=1), np.random.default_rng(0)
        frames = cutting.frames_with_objects(footage, paper.history)
        places = cutting.balanced(footage, frames, PAPERS_WINDOW, rng, (CUTOUTS + HELD_OUT) // 2)
        pool = cutting.cut(footage.clip, places, PAPERS_WINDOW, paper.history)
        training, held_out = map(pool.take, np.split(rng.permutation(len(pool.truth)), [CUTOUTS]))

        timed_evolution(*training, EvolutionSettings.taken_from(paper, generations=3), 0)
        efforts, trees = [], []
        for seed in range(SEEDS):
            evolution, effort = timed_evolution(*training, paper, seed, SAMPLE_EVERY)
            effort.error = np.mean((evolution.best(held_out.values) > 0) != held_out.truth)
            efforts.append(effort)
            trees += [Program.from_genes(genes, evolution.best.language) for genes in effort.samples]
        seconds, nodes = _deap_seconds(trees, training.values[:DEAP_CASES]), sum(map(len, trees))
        detail = (
            f"{describe('ours', efforts, CUTOUTS)}\ndeap: {len(trees)} trees of those runs, mean size "
            f"{nodes / len(trees):.1f}, {len(trees) * DEAP_CASES / CUTOUTS / seconds:.2f} individuals/s"
        )
        ours, theirs = gpops(efforts, CUTOUTS), nodes * DEAP_CASES / seconds / 1e9
        yield Comparison(f"paper evolution, {scene}", "deap", 1, ours, theirs, "GPop/s", detail)


def _deap_seconds(trees: list[Program], cutouts: np.ndarray) -> float:
    """The time to run the trees, as a DEAP user would write their primitives. Compiling is not counted."""
    last = cutouts.shape[1] - 1
    cutout = cutouts[0]

    def corner(value: float) -> int:
        return (int(value) if value < last else last) if value > 0 else 0

    def region(statistic: Any) -> Callable[..., float]:
        def primitive(x0: float, y0: float, x1: float, y1: float) -> float:
            left, right = sorted((corner(x0), corner(x1)))
            top, bottom = sorted((corner(y0), corner(y1)))
            return float(statistic(cutout[top : bottom + 1, left : right + 1]))

        return primitive

    primitives = gp.PrimitiveSet("paper", 1)
    primitives.renameArguments(ARG0="Att")
    primitives.context |= {name: getattr(operator, name) for name in ("add", "sub", "mul", "eq", "lt", "gt")}
    primitives.context |= {
        "div": lambda a, b: a / b if b else 1.0,
        "if_": lambda test, a, b: a if test else b,
    }
    statistics = {"AVG": np.ndarray.mean, "MAX": np.ndarray.max, "MIN": np.ndarray.min}
    primitives.context |= {name: region(statistic) for name, statistic in statistics.items()}
    functions = [gp.compile(tree, primitives) for tree in trees]
    cases = [(each, each.ravel().tolist()) for each in cutouts]
    started = time.perf_counter()
    for function in functions:
        for cutout, values in cases:  # noqa: B007  # The region primitives read `cutout`.
            function(values)
    return time.perf_counter() - started
