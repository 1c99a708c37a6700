"""What a whole evolution did, counted in the same way for us and for a peer."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gpvision.gp import Evolution, EvolutionSettings, Generation, evolve


@dataclass
class Effort:
    seconds: float = 0.0
    # Over every tree that was bred, whether or not it turned out to be new. Elites are not bred.
    trees: int = 0
    nodes: int = 0
    executed_nodes: int = 0
    # The share of distinct trees in the last generation.
    distinct: float = 0.0
    error: float = math.nan
    samples: list[Any] = field(default_factory=list)


def gpops(efforts: list[Effort], cases: int, count: str = "nodes") -> float:
    """Billions of nodes × cases a second."""
    return sum(getattr(each, count) for each in efforts) * cases / sum(each.seconds for each in efforts) / 1e9


def describe(name: str, efforts: list[Effort], cases: int) -> str:
    trees, seconds = sum(each.trees for each in efforts), sum(each.seconds for each in efforts)
    return (
        f"{name}: executed {gpops(efforts, cases, 'executed_nodes'):.2f} GPop/s, "
        f"mean size {sum(each.nodes for each in efforts) / trees:.1f}, "
        f"distinct {np.mean([each.distinct for each in efforts]):.0%}, {trees / seconds:,.0f} individuals/s, "
        f"median held-out error {np.median([each.error for each in efforts]):.4f} over {len(efforts)} seeds"
    )


def timed_evolution(
    cases: np.ndarray, targets: np.ndarray, settings: EvolutionSettings, seed: int, sample_every: int = 0
) -> tuple[Evolution, Effort]:
    """The whole call is timed: set-up, variation, evaluation and this counting."""
    effort, elites = Effort(), math.ceil(settings.elitism * settings.population)

    def count(generation: Generation) -> None:
        bred = generation.sizes[: settings.population - elites * (generation.number > 0)]
        effort.trees += len(bred)
        effort.nodes += int(bred.sum())
        effort.executed_nodes = generation.scorer.evaluator.executed_nodes
        if sample_every and generation.number % sample_every == 0:
            row = generation.number // sample_every % len(bred)
            effort.samples.append(generation.population.tree(row).copy())

    started = time.perf_counter()
    evolution = evolve(cases, targets, settings, seed=seed, callback=count)
    effort.seconds = time.perf_counter() - started
    effort.distinct = evolution.history.distinct.iloc[-1] / settings.population
    return evolution, effort
