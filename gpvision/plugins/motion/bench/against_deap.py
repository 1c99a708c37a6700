"""The paper's primitives and parameters on cutouts, beside DEAP's `gp.compile` run case by case."""

import operator
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from deap import gp

from gpvision.gp import EvolutionSettings, Program
from gpvision.harness.bench import Comparison
from gpvision.harness.effort import describe, gpops, timed_evolution
from gpvision.plugins.motion.bench.scenes import real_scenes
from gpvision.plugins.motion.paper import PAPERS_WINDOW, Paper
from gpvision.plugins.motion.windows import cutouts as cutting

CUTOUTS, HELD_OUT, SEEDS = 8192, 1024, 5
# DEAP would need hours for a whole run, so it gets a tree of every so many generations, on some of the cases.
SAMPLE_EVERY, DEAP_CASES = 15, 128


def compare() -> Iterator[Comparison]:
    for scene, footage in real_scenes("highway").items():
        paper, rng = Paper(stop_at=None, threads=1), np.random.default_rng(0)
        frames = cutting.frames_with_objects(footage, paper.history)
        places = cutting.balanced(
            *cutting.draw_places(footage, frames, PAPERS_WINDOW, rng, (CUTOUTS + HELD_OUT) // 2), rng
        )
        pool = cutting.Cutouts(
            cutting.cut(footage.clip, places.corners, PAPERS_WINDOW, paper.history), places.truth
        )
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
        theirs = nodes * DEAP_CASES / seconds / 1e9
        yield Comparison(
            f"paper evolution, {scene}", "deap", 1, gpops(efforts, CUTOUTS), theirs, "GPop/s", detail
        )


def _deap_seconds(trees: list[Program], cutouts: np.ndarray) -> float:
    """The time to run the trees, as a DEAP user would write their primitives. Compiling is not counted."""
    last = cutouts.shape[1] - 1
    cutout = cutouts[0]

    def corner(value: float) -> int:
        return (int(value) if value < last else last) if value > 0 else 0

    def region(statistic: Callable[[np.ndarray], Any]) -> Callable[..., float]:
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
    primitives.context |= {
        "AVG": region(np.ndarray.mean),
        "MAX": region(np.ndarray.max),
        "MIN": region(np.ndarray.min),
    }
    functions = [gp.compile(tree, primitives) for tree in trees]
    cases = [(each, each.ravel().tolist()) for each in cutouts]
    started = time.perf_counter()
    for function in functions:
        for cutout, values in cases:  # noqa: B007  # The region primitives read `cutout`.
            function(values)
    return time.perf_counter() - started
