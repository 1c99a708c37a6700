"""A user's NumPy function, once traced, means the same in the interpreter and in the exports."""

import pickle
from itertools import product

import numpy as np
import pytest
from deap import gp

from gpvision.gp import Language, Program, Team, register_primitive
from gpvision.gp.export import c, python
from gpvision.gp.language.operations import find_primitive
from gpvision.gp.language.primitives import NumpyPrimitive, TracedPrimitive
from tests.compiling import compiled, pointer
from tests.gp.test_primitive_sets import divide_numbers

PAIRS = np.array(list(product([0, 1, -2.5, 0.1, 3e38, np.inf, -np.inf, np.nan], repeat=2)), np.float32)
TRACED = {
    "traced_gap": lambda a, b: abs(a - b) ** 2 / -(a + 0.1),
    "traced_choice": lambda a, b: np.where(np.isfinite(a) & ~(b <= 0), np.clip(a, -1, b), np.fmax(a, b)),
    "traced_wide": lambda a, b: np.sqrt(np.fabs(a * np.float64(0.1))) + (np.minimum(a, b) > 0),
}


@pytest.mark.parametrize("name", TRACED)
def test_the_interpreter_and_the_exports_follow_the_function(name):
    register_primitive(name, TRACED[name], [float, float])
    assert isinstance(find_primitive(name), TracedPrimitive)
    team = Team.alone(Program.parse(f"{name}(Att[0], Att[1])", Language([name], 2)))
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(team.programs[0](PAIRS), np.float32(TRACED[name](*PAIRS.T)))
    exported, library, scores = (
        {},
        compiled(c.module({"scores": team})),
        np.empty((len(PAIRS), 1), np.float32),
    )
    exec(python.module({"scores": team}), exported)
    for pair, score in zip(PAIRS, scores, strict=True):
        library.scores(pointer(pair), pointer(score))
    np.testing.assert_array_equal(exported["scores"](PAIRS), team(PAIRS))
    np.testing.assert_array_equal(scores, team(PAIRS))


def test_what_cannot_be_traced_is_called_back():
    register_primitive("untraced", np.hypot, [float, float])
    assert isinstance(find_primitive("untraced"), NumpyPrimitive)


def test_a_compiled_team_follows_its_array_and_survives_pickling():
    language = Language(["mul"], 3, ["a", "b", "c"])
    team = Team([Program.parse(text, language) for text in ("mul(c, c)", "a")], [[0, 4]] * 2, [[2], [3]], [1])
    table = np.random.default_rng(0).normal(size=(3, 100)).astype(np.float32)
    columns, run = table[[0, 2]], team.narrowed().compile()
    assert team.columns_read == ["a", "c"]
    np.testing.assert_array_equal(run.on_columns(columns), team(table.T)[:, 0])
    columns *= 2
    for each in (run, pickle.loads(pickle.dumps(run))):
        np.testing.assert_array_equal(each.on_columns(columns, 40), team(2 * table.T)[:40, 0])


def test_deap_compiles_a_traced_function_of_numbers_to_the_same_meaning():
    register_primitive("traced_quotient", divide_numbers, [float, float])
    program = Program.parse("traced_quotient(Att[0], Att[1])", Language(["traced_quotient"], 2))
    np.testing.assert_array_equal(
        list(map(gp.compile(program, program.language.pset), PAIRS)), program(PAIRS)
    )
