"""Symbolic regression with + − × ÷, beside Operon (Burlacu, Kronberger and Kommenda 2020)."""

import time
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyoperon as op

from gpvision.gp import EvolutionSettings
from gpvision.gp.language.operations import ARITHMETIC
from gpvision.harness.bench import Comparison
from gpvision.harness.effort import Effort, describe, gpops, timed_evolution

COLUMNS, HELD_OUT = 400, 4096
# Operon's defaults: every child comes from crossover, and a quarter of them are then mutated.
MAX_SIZE, MAX_DEPTH, TOURNAMENT, MUTATION = 50, 10, 5, 0.25
MUTATIONS = ("subtree", "insert", "point", "constant")


class Case(NamedTuple):
    rows: int
    population: int
    generations: int
    seeds: int


CASES = (Case(8192, 30, 500, 9), Case(8192, 1000, 40, 5), Case(131072, 30, 150, 5), Case(131072, 1000, 15, 3))


class Problem(NamedTuple):
    """The last column of each table is the target."""

    training: np.ndarray
    held_out: np.ndarray

    @classmethod
    def of(cls, rows: int) -> "Problem":
        """Ten of the columns matter, and a little noise is added."""
        rng = np.random.default_rng(0)
        tables = [0.5 + 1.5 * rng.random((COLUMNS + 1, count), np.float32) for count in (rows, HELD_OUT)]
        for table in tables:
            a, b, c, d, e, f, g, h, i, j = table[7:COLUMNS:40]
            table[-1] = a * b + c / d - e + f * g / h + i - j + rng.normal(0, 0.1, len(a))
        return cls(*(table.T for table in tables))

    def error(self, outputs: np.ndarray, held_out_outputs: np.ndarray) -> float:
        """The held-out mean squared error over the variance, after a scale and offset fitted in training."""
        slope, offset = np.polyfit(outputs.astype(float), self.training[:, -1], 1)
        truth = self.held_out[:, -1]
        return float(np.fmin(np.mean((slope * held_out_outputs + offset - truth) ** 2) / truth.var(), np.inf))


def compare() -> Iterator[Comparison]:
    for rows in dict.fromkeys(case.rows for case in CASES):
        problem = Problem.of(rows)
        for case, threads in product((case for case in CASES if case.rows == rows), (1, 2)):
            for run in (_ours, _operon):
                run(problem, case._replace(population=30, generations=3), threads, 0)
            pairs = [
                [run(problem, case, threads, seed) for run in (_ours, _operon)] for seed in range(case.seeds)
            ]
            ours, theirs = map(list, zip(*pairs, strict=True))
            name = f"gp arithmetic, {rows} rows, population {case.population}"
            detail = f"{describe('ours', ours, rows)}\n{describe('operon', theirs, rows)}"
            yield Comparison(
                name, "operon", threads, gpops(ours, rows), gpops(theirs, rows), "GPop/s", detail
            )


def _ours(problem: Problem, case: Case, threads: int, seed: int) -> Effort:
    mutated = {f"crossover+{name}": MUTATION / len(MUTATIONS) for name in MUTATIONS}
    settings = EvolutionSettings(
        primitives=ARITHMETIC,
        fitness="scaled_mse",
        population=case.population,
        generations=case.generations,
        initial_depth=(1, 3),
        max_size=MAX_SIZE,
        max_depth=MAX_DEPTH,
        tournament_size=TOURNAMENT,
        variation={"crossover": 1 - MUTATION, **mutated},
        parsimony=0,
        stop_at=None,
        threads=threads,
    )
    evolution, effort = timed_evolution(problem.training[:, :-1], problem.training[:, -1], settings, seed)
    effort.error = problem.error(*(evolution.best(table[:, :-1]) for table in problem))
    return effort


def _operon(problem: Problem, case: Case, threads: int, seed: int) -> Effort:
    """Only Operon's main loop is timed, without its set-up and without our counting."""
    dataset, table = op.Dataset(problem.training), op.DispatchTable()
    # Operon holds bare pointers to its parts, so `_parts` keeps them alive.
    algorithm, _parts = _operon_algorithm(dataset, table, case, seed)
    effort = Effort()

    def count() -> None:
        started = time.perf_counter()
        # Parents come first and offspring second. By now, the offspring that won have swapped places with
        # the parents that lost, so the offspring's mean size is taken to be that of all.
        sizes = [individual.Genotype.Length for individual in algorithm.Individuals]
        bred = sizes if effort.trees else sizes[: case.population]
        effort.trees += case.population
        effort.nodes += round(case.population * sum(bred) / len(bred))
        effort.seconds -= time.perf_counter() - started

    started = time.perf_counter()
    algorithm.Run(op.RandomGenerator(np.uint64(seed + 1)), count, threads, False)
    effort.seconds += time.perf_counter() - started
    effort.executed_nodes = effort.nodes
    parents = list(algorithm.Individuals)[: case.population]
    last = {tuple((node.HashValue, node.Value) for node in each.Genotype.Nodes) for each in parents}
    effort.distinct = len(last) / case.population
    best = algorithm.BestModel.Genotype
    datasets = dataset, op.Dataset(problem.held_out)
    effort.error = problem.error(
        *(op.Evaluate(table, best, each, op.Range(0, each.Rows)) for each in datasets)
    )
    return effort


def _operon_algorithm(dataset: Any, table: Any, case: Case, seed: int) -> tuple[Any, Any]:
    *inputs, target = sorted(dataset.Variables, key=lambda variable: variable.Index)
    hashes = [variable.Hash for variable in inputs]
    problem = op.Problem(dataset)
    problem.TrainingRange, problem.TestRange = op.Range(0, dataset.Rows), op.Range(0, 1)
    problem.Target, problem.InputHashes = target, hashes
    kinds = op.NodeType
    used = kinds.Add, kinds.Sub, kinds.Mul, kinds.Div, kinds.Constant, kinds.Variable
    problem.ConfigurePrimitiveSet(sum(int(kind) for kind in used))
    primitives = problem.PrimitiveSet

    creator = op.BalancedTreeCreator(primitives, hashes, 0.0)
    trees, coefficients = op.UniformLengthTreeInitializer(creator), op.NormalCoefficientInitializer()
    trees.ParameterizeDistribution(3, 15)
    trees.MinDepth, trees.MaxDepth = 1, MAX_DEPTH
    coefficients.ParameterizeDistribution(0, 1)
    nudge = op.NormalOnePointMutation()
    nudge.ParameterizeDistribution(0, 1)
    shares = [
        (op.ReplaceSubtreeMutation(creator, coefficients, MAX_DEPTH, MAX_SIZE), 1.0),
        (op.InsertSubtreeMutation(creator, coefficients, MAX_DEPTH, MAX_SIZE), 1.0),
        (op.ChangeVariableMutation(hashes), 0.5),
        (op.ChangeFunctionMutation(primitives), 0.5),
        (nudge, 1.0),
    ]
    mutation, crossover = op.MultiMutation(), op.SubtreeCrossover(0.9, MAX_DEPTH, MAX_SIZE)
    for operator, share in shares:
        mutation.Add(operator, share)

    evaluator = op.Evaluator(problem, table, op.R2(), True)
    evaluator.Budget = 2**62
    comparison = op.SingleObjectiveComparison(0)
    selector, reinserter = op.TournamentSelector(comparison), op.KeepBestReinserter(comparison)
    selector.TournamentSize = TOURNAMENT
    optimiser = op.LMOptimizer(table, problem, 0, 0)
    no_tuning = op.CoefficientOptimizer(optimiser)
    generator = op.BasicOffspringGenerator(evaluator, crossover, mutation, selector, selector, no_tuning)
    config = op.GeneticAlgorithmConfig(
        generations=case.generations,
        max_evaluations=2**62,
        local_iterations=0,
        population_size=case.population,
        pool_size=case.population,
        p_crossover=1.0,
        p_mutation=MUTATION,
        p_local=0.0,
        p_lamarck=0.0,
        epsilon=1e-5,
        seed=seed,
        max_time=2**31,
    )
    return op.GeneticProgrammingAlgorithm(
        config, problem, trees, coefficients, generator, reinserter
    ), locals()
