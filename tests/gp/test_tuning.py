"""Tuned constants, several objectives and a limit on time."""

import time

import numpy as np
import pytest
from deap import base, tools

from gpvision import GPClassifier, GPRegressor
from gpvision.gp import (
    Cases,
    EvolutionSettings,
    Language,
    Program,
    Scorer,
    Team,
    TeamSettings,
    evolve,
    evolve_team,
)
from gpvision.gp.ensemble.scaling import Scaling
from gpvision.gp.evolution.constants import ConstantTuner
from gpvision.gp.kernels.nsga2 import crowded_order
from gpvision.gp.language.population import Population

RNG = np.random.default_rng(0)
TABLE = RNG.uniform(0.5, 2, (400, 2))
EVERYTHING = [
    "add",
    "sub",
    "mul",
    "div",
    "neg",
    "abs",
    "min",
    "max",
    "sqrt",
    "square",
    "pow",
    "exp",
    "log",
    "sin",
    "cos",
    "tanh",
    "lt",
    "if_",
]


def tuned(text, language, cases, targets, fitness):
    scorer = Scorer(language, cases, targets, fitness=fitness, precise=True)
    population = Population.of([Program.parse(text, language).genes])
    ConstantTuner(scorer, 10, np.random.default_rng(0)).roughly(population, 1)
    return Program.from_genes(population.tree(0), language, scorer.score(population)[0][0, 0])


@pytest.mark.parametrize(
    "form",
    [
        *(
            f"{name}(mul(a, ?))"
            for name in ("neg", "abs", "sqrt", "square", "exp", "log", "sin", "cos", "tanh")
        ),
        *(
            f"{name}({operands})"
            for name in ("add", "sub", "div", "min", "max", "pow")
            for operands in ("a, ?", "?, a")
        ),
        "if_(lt(a, 1), mul(b, ?), b)",
    ],
)
def test_a_constant_is_found_through_every_primitive(form):
    language = Language(EVERYTHING, 2, ["a", "b"])
    truth = Program.parse(form.replace("?", "1.25"), language)
    found = tuned(form.replace("?", "1.1"), language, TABLE, truth(TABLE), "mse")
    np.testing.assert_allclose(found(TABLE), truth(TABLE), atol=2e-6)


def test_scale_and_offset_are_left_to_the_fitness_and_corners_stay():
    cutouts = RNG.uniform(1, 2, (300, 4, 4))
    targets = 7 - 30 / (cutouts[:, :2, :3].mean(axis=(1, 2)) + 0.4 * cutouts[:, 0, 1])
    language = Language(["add", "mul", "div", "AVG"], (4, 4))
    found = tuned("div(1, add(AVG(0, 0, 2, 1), mul(Att[1], 1)))", language, cutouts, targets, "scaled_mse")
    assert found.loss < 1e-10 * targets.var()
    assert "AVG(0.0, 0.0, 2.0, 1.0)" in str(found)


def test_a_classifiers_threshold_is_tuned():
    found = tuned(
        "sub(mul(a, 3), 1)", Language(EVERYTHING, 2, ["a", "b"]), TABLE, TABLE[:, 0] > 1.6, "accuracy"
    )
    assert found.loss < 0.03


@pytest.mark.parametrize("seed", range(10))
def test_a_law_is_recovered_in_the_tables_own_units(seed):
    def force(table):
        return 6.674e-11 * table[:, 0] * table[:, 1] / table[:, 2] ** 2

    table = np.random.default_rng(seed).uniform(1, 9, (300, 3)) * (1e24, 1e22, 1e8)
    model = GPRegressor(random_state=seed).fit(table, force(table), names=["earth", "moon", "distance"])
    np.testing.assert_allclose(model.predict(3 * table), force(3 * table), rtol=1e-4)
    np.testing.assert_array_equal(model.program_(table), model.predict(table))
    assert len(model.program_) <= 15
    assert "distance" in str(model.program_)


def test_the_front_holds_whole_formulas_within_the_size():
    targets = 1000 * np.sin(3 * TABLE[:, 0]) * TABLE[:, 1] + 500
    model = GPRegressor(max_size=20, generations=10, random_state=0).fit(TABLE * 300, targets)
    front = model.team_.evolutions[0].front
    assert len(front) > 3
    for formula in front:
        assert len(formula) <= 20
        assert formula.loss == pytest.approx(np.mean((formula(TABLE * 300) - targets) ** 2) / targets.var())


def test_a_scaling_is_written_into_a_tree_whose_factors_cancel():
    program = Program.parse("exp(sub(div(a, b), div(a, b)))", Language(["exp", "sub", "div"], 2, "ab"))
    table, scaling = np.float32([[1, 2], [3, 5]]), Scaling(np.float32([0, 0]), np.float32([0.5, 0.1]))
    np.testing.assert_array_equal(scaling.unscaled([program], Cases.of(table))[0](table), 1)


def test_tuning_helps_teams_that_regress_and_classify():
    targets = np.exp(-2.7 * TABLE[:, 0]) + 0.03 / (TABLE[:, 1] - 0.37)

    def errors(steps):
        quick = {"team_size": 2, "population": 60, "generations": 6, "tuning_steps": steps}
        for seed in range(10):
            team = evolve_team(TABLE, targets, TeamSettings(**quick), seed=seed)
            model = GPClassifier(**quick, fitness="clipped_mse", random_state=seed).fit(TABLE, targets > 0.1)
            yield np.var(team(TABLE)[:, 0] - targets), 1 - model.score(TABLE, targets > 0.1)

    assert (np.median(list(errors(5)), axis=0) < 0.7 * np.median(list(errors(0)), axis=0)).all()


def test_tuning_does_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr("gpvision.gp.evaluation.evaluator.WORK_PER_THREAD", 1)
    fits = [
        GPRegressor(generations=4, threads=n, random_state=0).fit(TABLE, np.sin(4 * TABLE[:, 0]))
        for n in (1, 3)
    ]
    assert str(fits[0].program_) == str(fits[1].program_)


def test_max_seconds_takes_the_place_of_generations(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    def tick(_generation):
        clock[0] += 0.01

    noise = RNG.normal(size=len(TABLE))
    evolution = evolve(TABLE, noise, EvolutionSettings(population=10, max_seconds=3), callback=tick)
    assert len(evolution.statistics) == pytest.approx(300, abs=2)
    team = evolve_team(
        Cases.of(TABLE), noise, TeamSettings(population=10, max_seconds=1, team_size=4), callback=tick
    )
    assert [len(each.statistics) for each in team.evolutions] == pytest.approx([25] * 4, abs=2)


@pytest.mark.parametrize("count", [2, 3])
def test_nsga2_sorts_as_deap_does(count):
    class Point(list):
        def __init__(self, values):
            super().__init__(values)
            self.fitness = kind(values)

    kind, values = type("Fitness", (base.Fitness,), {"weights": (-1.0,) * count}), RNG.random((120, count))
    order, ranks = crowded_order(values)
    points = list(map(Point, values.tolist()))
    for rank, front in enumerate(tools.sortNondominated(points, len(points))):
        assert sorted(front) == sorted(values[ranks == rank].tolist())
    assert sorted(tools.selNSGA2(points, 50)) == sorted(values[order[:50]].tolist())


@pytest.mark.parametrize("other", ["size", "cost", "mae"])
def test_several_objectives_leave_a_front_that_is_saved(other):
    targets = np.exp(TABLE[:, 0]) / TABLE[:, 1] ** 3 + RNG.standard_cauchy(len(TABLE)) / 9
    settings = EvolutionSettings.parse(
        {
            "objectives": ["loss", other],
            "primitives": ["+", "*", "/", "exp"],
            "population": 60,
            "generations": 15,
        }
    )
    evolution = evolve(TABLE, targets, settings, seed=0)
    evolution = Team.from_state(Team.alone(evolution.best, evolution).state()).evolutions[0]
    losses, others = evolution.objectives.T
    assert len(losses) > 1
    assert (np.diff(losses) > 0).all()
    assert (np.diff(others) < 0).all()
    assert len(evolution.pareto_front) == len(losses)
    best = evolution.tradeoffs[0]
    costs = sum(each.primitive.cost * str(best).count(each.name) for each in best.language.operations)
    expected = {"size": len(best), "cost": costs, "mae": np.abs(best(TABLE) - targets).mean()}
    assert others[0] == pytest.approx(expected[other], rel=1e-4)


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos"])
def test_vectorised_functions_round_as_the_maths_library_does(name):
    bits = RNG.integers(0, 2**32, 100_003, np.uint32).view(np.float32)
    values = np.r_[bits[np.isfinite(bits)], RNG.normal(0, 30, 100_000), 0, 1, np.inf, -np.inf, np.nan].astype(
        np.float32
    )
    language = Language([name], 1)
    found = Program.parse(f"{name}(Att[0])", language)(values[:, np.newaxis])
    np.testing.assert_array_equal(found, language.primitives[0](values))
