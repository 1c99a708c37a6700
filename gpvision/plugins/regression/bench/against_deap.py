"""An ordinary DEAP script with NumPy primitives, and the same script with its evolution handed to us."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from deap import algorithms, base, gp, tools

from gpvision.gp import EvolutionSettings, Scorer, evolve
from gpvision.harness.bench import Comparison

# By the number of rows.
GENERATIONS = {1000: 40, 100_000: 12}
POPULATION, MAX_SIZE, SEEDS = 300, 50, 5


class Loss(base.Fitness):
    weights = (-1.0,)


class Individual(gp.PrimitiveTree):
    def __init__(self, nodes: Any) -> None:
        super().__init__(nodes)
        self.fitness = Loss()


def protected_divide(left: Any, right: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.where(np.abs(right) > 1e-6, np.divide(left, right), 1.0)


def primitive_set() -> gp.PrimitiveSet:
    pset = gp.PrimitiveSet("main", 4)
    for function in (np.add, np.subtract, np.multiply, protected_divide):
        pset.addPrimitive(function, 2)
    for unary in (np.negative, np.sin, np.cos):
        pset.addPrimitive(unary, 1)
    pset.addEphemeralConstant("constant", partial(random.uniform, -1, 1))
    return pset


def with_deap(table: np.ndarray, targets: np.ndarray, seed: int, *, our_evaluator: bool = False) -> Any:
    pset, toolbox, columns = primitive_set(), base.Toolbox(), list(np.ascontiguousarray(table.T))

    def evaluate(tree: Individual) -> tuple[float]:
        return (float(np.mean((gp.compile(tree, pset)(*columns) - targets) ** 2)),)

    toolbox.register("evaluate", evaluate)
    if our_evaluator:
        scorer = Scorer(pset, table, targets, threads=1)
        toolbox.register("evaluate", scorer.evaluate)
        toolbox.register("map", scorer.map)
    toolbox.register("select", tools.selTournament, tournsize=5)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=pset)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(len, MAX_SIZE))
    random.seed(seed)
    population, hall = (
        [Individual(gp.genHalfAndHalf(pset, 1, 4)) for _ in range(POPULATION)],
        tools.HallOfFame(1),
    )
    algorithms.eaSimple(
        population, toolbox, 0.9, 0.2, GENERATIONS[len(table)], halloffame=hall, verbose=False
    )
    return hall[0]


def with_ours(table: np.ndarray, targets: np.ndarray, seed: int) -> Any:
    settings = EvolutionSettings(
        population=POPULATION, generations=GENERATIONS[len(table)], max_size=MAX_SIZE, threads=1
    )
    return evolve(table, targets, settings, pset=primitive_set(), seed=seed).best


def compare() -> Iterator[Comparison]:
    sides: dict[str, Callable[..., Any]] = {
        "deap": with_deap,
        "our operators": with_ours,
        "our evaluator alone": partial(with_deap, our_evaluator=True),
    }
    for rows in GENERATIONS:
        rng = np.random.default_rng(0)
        table = rng.uniform(-2, 2, (rows, 4))
        a, b, c, d = table.T
        targets = np.sin(a * b) + c**2 / (2 + d**2) - 0.7 * a + rng.normal(0, 0.1, rows)
        with_ours(table[:1000], targets[:1000], 0)
        results = {
            name: np.median([_timed(run, table, targets, seed) for seed in range(SEEDS)], axis=0)
            for name, run in sides.items()
        }
        details = {
            name: f"{name}: {seconds:.3f} s, error {loss:.3f}, size {size:.0f}"
            for name, (seconds, loss, size) in results.items()
        }
        for name in list(sides)[1:]:
            case, detail = f"gp on a DEAP script, {rows} rows, {name}", f"{details[name]}\n{details['deap']}"
            yield Comparison(case, "deap", 1, 1 / results[name][0], 1 / results["deap"][0], "runs/s", detail)


def _timed(run: Callable[..., Any], table: np.ndarray, targets: np.ndarray, seed: int) -> tuple[float, ...]:
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        best = run(table, targets, seed)
    return time.perf_counter() - started, best.fitness.values[0], len(best)
