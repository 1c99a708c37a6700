import math
import pickle
import random
import subprocess
import sys
import tracemalloc
from functools import partial
from itertools import pairwise

import numba
import numpy as np
import pytest
from deap import algorithms, base, gp, tools

from gpvision.errors import InputError
from gpvision.gp import (
    EvolutionSettings,
    Language,
    Program,
    Scorer,
    evolve,
    register_fitness,
    register_primitive,
    register_selection,
    register_variation,
)
from gpvision.gp.evaluation import evaluator as evaluator_module

RNG = np.random.default_rng(0)
TABLE = RNG.uniform(-1, 1, (700, 3))
PRODUCT = TABLE[:, 0] * TABLE[:, 1] + TABLE[:, 2]
CUTOUTS = RNG.integers(0, 9, (3000, 6, 6)) / 5
BRIGHT = CUTOUTS[:, 1:4, 2:5].mean(axis=(1, 2)) > 0.8


def texts(evolution):
    return [str(program) for program in (*evolution.champions, *evolution.front)]


def on_cutouts(**options):
    settings = EvolutionSettings(fitness="accuracy", population=40, generations=15, **options)
    return evolve(CUTOUTS, BRIGHT, settings, seed=7)


@pytest.mark.parametrize("selection", ["tournament", "lexicase"])
def test_finds_a_simple_formula_and_stops(selection):
    evolution = evolve(TABLE, PRODUCT, EvolutionSettings(selection=selection, stop_at=1e-10), seed=0)
    np.testing.assert_allclose(evolution.best(TABLE), PRODUCT, atol=1e-4)
    assert len(evolution.history) < 50


@pytest.mark.parametrize(
    "operator", ["crossover", "subtree", "insert", "point", "constant", "crossover+insert"]
)
@pytest.mark.parametrize("fixed_corners", [False, True])
def test_every_operator_changes_trees_and_keeps_types_and_limits(operator, fixed_corners):
    seen = []

    def check(generation):
        for row in range(len(generation.sizes)):
            program = generation.program(row)
            assert len(program) <= 17
            assert program.height <= 3
            assert Program.parse(str(program), program.language) == program
        seen.append(set(generation.keys.tolist()))

    limits = {"max_size": 17, "max_depth": 3, "initial_depth": (0, 9), "tournament_size": 1}
    settings = EvolutionSettings(
        variation={operator: 1}, population=60, generations=12, fixed_corners=fixed_corners, **limits
    )
    evolve(CUTOUTS[:20], BRIGHT[:20], settings, seed=1, callback=check)
    assert len(set.union(*seen)) > 2 * len(seen[0])


def test_threads_and_cache_change_nothing(monkeypatch):
    monkeypatch.setattr(evaluator_module, "WORK_PER_THREAD", 1)
    plain = on_cutouts(threads=1, cache_mb=0)
    for options in ({"threads": 2}, {"threads": 5, "cache_mb": 0.05}):
        other = on_cutouts(**options)
        assert texts(other) == texts(plain)
        np.testing.assert_array_equal(other.statistics, plain.statistics)


def test_a_fresh_process_with_another_history_gives_the_same_trees():
    script = (
        "import random; random.seed(); random.random(); classes = [type(f'C{i}', (), {}) for i in range(99)]\n"
        "from tests.gp.test_evolution import on_cutouts, texts; print(texts(on_cutouts()))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert output.stdout.strip() == str(texts(on_cutouts()))


def test_elitism_the_front_and_deaps_records():
    evolution = on_cutouts(parsimony=0)
    assert evolution.history.best_loss.is_monotonic_decreasing
    assert all(len(a) < len(b) and a.loss > b.loss for a, b in pairwise(evolution.front))
    assert evolution.front[-1].loss == evolution.best.loss
    assert evolution.best.loss == pytest.approx(np.mean((evolution.best(CUTOUTS) > 0) != BRIGHT))
    assert isinstance(evolution.best, gp.PrimitiveTree)
    assert len(evolution.pareto_front) == len(evolution.front)
    assert evolution.hall_of_fame[0].loss == evolution.best.loss
    assert evolution.logbook.select("generation") == list(range(16))


def test_seed_trees_join_the_first_generation_within_the_limits():
    seed = "add(mul(Att[0], Att[1]), Att[2])"
    assert (
        str(evolve(TABLE, PRODUCT, EvolutionSettings(seed_trees=(seed,), generations=0), seed=0).best) == seed
    )
    with pytest.raises(InputError, match="seed tree 1 has 5 nodes"):
        evolve(TABLE, PRODUCT, EvolutionSettings(seed_trees=(seed,), max_size=3))


def test_a_callback_can_stop_the_run():
    evolution = evolve(
        TABLE, PRODUCT, EvolutionSettings(stop_at=None), callback=lambda each: each.number == 3
    )
    assert len(evolution.history) == 4


def test_memory_stays_flat():
    used = []
    settings = EvolutionSettings(population=20, generations=1500, stop_at=None, fitness="accuracy")
    evolve(CUTOUTS[:64], BRIGHT[:64], EvolutionSettings.taken_from(settings, generations=3))
    tracemalloc.start()
    evolve(
        CUTOUTS[:64],
        BRIGHT[:64],
        settings,
        seed=0,
        callback=lambda g: used.append(tracemalloc.get_traced_memory()[0]) if g.number % 500 == 0 else None,
    )
    tracemalloc.stop()
    assert used[-1] - used[1] < 50_000


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["numba", "numpy"])
def test_a_registered_primitive_is_found_by_evolution(wrap):
    register_primitive("length", wrap(lambda a, b: np.sqrt(a * a + b * b)), [float, float])
    target = np.hypot(TABLE[:, 0], TABLE[:, 2])
    evolution = evolve(TABLE, target, EvolutionSettings(primitives=("+", "length"), generations=5), seed=0)
    assert str(evolution.best) in ("length(Att[0], Att[2])", "length(Att[2], Att[0])")


def test_bad_primitives_are_refused_and_failures_reach_the_caller():
    with pytest.raises(InputError, match="built-in"):
        register_primitive("add", np.add, [float, float])
    with pytest.raises(InputError, match="one value a case"):
        register_primitive("total", np.sum, [float])
    with pytest.raises(InputError, match="as many arrays"):
        register_primitive("scalar", math.gamma, [float])
    register_primitive("fragile", lambda a: a + 1 // (len(a) == 3), [float])
    with pytest.raises(ZeroDivisionError):
        Program.parse("fragile(Att[0])", Language(["fragile"], 3))(TABLE)


def test_registered_fitness_selection_and_variation_are_used_and_repeat():
    register_fitness("worst", lambda outputs, targets, weights: np.abs(outputs - targets).max())
    register_selection(
        "top-five", lambda generation, count, settings, rng: rng.choice(generation.ranking[:5], count)
    )
    register_variation(
        "doubling", lambda tree: [tree.language.pset.mapping[random.choice(["add", "mul"])], *tree, *tree]
    )
    settings = EvolutionSettings(
        fitness="worst",
        selection="top-five",
        variation={"doubling": 1},
        generations=6,
        max_size=30,
        elitism=0,
    )
    last, state = [], random.getstate()
    first = evolve(TABLE, PRODUCT, settings, seed=0, callback=last.append)
    assert random.getstate() == state
    assert texts(evolve(TABLE, PRODUCT, settings, seed=0)) == texts(first)
    assert first.best.loss == pytest.approx(np.abs(first.best(TABLE) - PRODUCT).max(), abs=1e-6)
    assert 2 <= len(last[1].distinct_ranking) <= 10
    assert last[-1].sizes.max() <= 30


def test_the_scorer_serves_a_plain_deap_loop():
    random.seed(0)
    language = Language(["add", "sub", "mul"], 3)
    scorer, toolbox = Scorer(language, TABLE, PRODUCT), base.Toolbox()
    toolbox.register("evaluate", scorer.evaluate)
    toolbox.register("map", scorer.map)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genGrow, min_=0, max_=2), pset=language.pset)

    class Error(base.Fitness):
        weights = (-1.0,)

    population = [gp.PrimitiveTree(gp.genHalfAndHalf(language.pset, 1, 3)) for _ in range(80)]
    for tree in population:
        tree.fitness = Error()
    population, _ = algorithms.eaSimple(population, toolbox, 0.7, 0.2, 5, verbose=False)
    best = tools.selBest(population, 1)[0]
    function = gp.compile(best, language.pset)
    assert best.fitness.values[0] == pytest.approx(np.mean((function(TABLE.T) - PRODUCT) ** 2), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"primitives": ["ad"]}, "did you mean 'add'"),
        ({"primitives": ["AVG"]}, "needs cutouts"),
        ({"variation": {"crossover": 0.9, "point": 0.2}}, "more than 1"),
        ({"population": "many"}, "population: input should be a valid integer"),
        ({"selection": "roulette"}, "unknown selection"),
    ],
)
def test_bad_settings_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        evolve(TABLE, PRODUCT, EvolutionSettings(**options))


def test_a_fitness_that_can_be_negative_does_not_stop_the_run():
    register_fitness("gain", lambda outputs, targets, weights: -np.tanh(outputs @ targets))
    settings = {"fitness": "gain", "population": 20, "generations": 50}
    assert len(evolve(TABLE, PRODUCT, EvolutionSettings(**settings), seed=0).statistics) == 51
    assert len(evolve(TABLE, PRODUCT, EvolutionSettings(**settings, stop_at=0), seed=0).statistics) == 1


def test_somebody_elses_log_is_not_taken_for_ours():
    language, own = Language(["log"], 3, ["a", "b", "c"]), gp.PrimitiveSetTyped("own", [float], float)
    own.renameArguments(ARG0="a")
    own.addPrimitive(np.log10, [float], float, "log")
    scorer = Scorer(language, TABLE, PRODUCT)
    with pytest.raises(InputError, match="'log' is from another primitive set"):
        scorer.evaluate(gp.PrimitiveTree.from_string("log(a)", own))
    ours = Program.parse("log(a)", language)
    assert scorer.evaluate(pickle.loads(pickle.dumps(gp.PrimitiveTree(ours)))) == scorer.evaluate(ours)


def test_the_documented_modules_are_there_after_importing_the_package():
    script = "from gpvision import gp; gp.simplify.simplify, gp.prune.prune"
    subprocess.run([sys.executable, "-c", script], check=True)
