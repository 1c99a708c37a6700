import numpy as np
import pytest
from hypothesis import given

from gpvision.gp import Language, Program, outputs_of, register_primitive
from gpvision.gp.simplify import simplify
from tests.gp.random_trees import LANGUAGES, generators, languages, random_cases, random_program

TABLE, CUTOUT, PLANES = LANGUAGES


@given(languages, generators)
def test_outputs_are_unchanged_on_any_input(language, rng):
    programs, cases = [random_program(language, rng) for _ in range(8)], random_cases(language, rng)
    simpler = [simplify(program) for program in programs]
    np.testing.assert_array_equal(outputs_of(simpler, language, cases), outputs_of(programs, language, cases))
    for before, after in zip(programs, simpler, strict=True):
        assert len(after) <= len(before)
        assert str(simplify(Program.parse(str(after), language))) == str(after)


@given(languages, generators)
def test_outputs_are_unchanged_on_inputs_within_the_promised_bounds(language, rng):
    low, high = [(0, 2), (-1, 1), (0.1, 0.3), (0, 3e38)][rng.integers(4)]
    cases = np.clip(np.nan_to_num(random_cases(language, rng)), low, high)
    cases[0], cases[1] = low, high
    programs = [random_program(language, rng) for _ in range(8)]
    simpler = [simplify(program, (low, high)) for program in programs]
    np.testing.assert_array_equal(outputs_of(simpler, language, cases), outputs_of(programs, language, cases))


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        (TABLE, "add(mul(a, div(3, 3)), sub(2, 2))", "a"),
        (TABLE, "div(exp(a), 0)", "1.0"),
        (TABLE, "if_(lt(a, a), sin(a), neg(neg(a)))", "a"),
        (TABLE, "if_(lt(a, 1), if_(lt(a, 1), 2, 3), 4)", "if_(lt(a, 1.0), 2.0, 4.0)"),
        (TABLE, "if_(not_(and_(True, lt(a, 1))), 2, 3)", "if_(lt(a, 1.0), 3.0, 2.0)"),
        (TABLE, "if_(gt(if_(lt(a, 0), 5, 6), 4), a, 0)", "a"),
        (TABLE, "sqrt(abs(add(neg(a), 2)))", "sqrt(sub(2.0, a))"),
        (CUTOUT, "MAX(99, 2.7, -4, nan)", "MAX(0.0, 0.0, 10.0, 2.0)"),
        (CUTOUT, "AVG(if_(lt(Att[0], 1), 40, 50), 1, 10.5, 1.9)", "Att[21]"),
        (PLANES, "AVG_motion(2, 1, 2, 1)", "Att[38]"),
    ],
)
def test_rules(language, before, after):
    assert str(simplify(Program.parse(before, language))) == after


@pytest.mark.parametrize(
    ("text", "bounded"),
    [
        ("sub(Att[1], Att[1])", "0.0"),
        ("mul(Att[1], 0.0)", "0.0"),
        ("div(Att[1], Att[1])", "1.0"),
        ("MAX(1.0, 0.0, 1.0, 0.0)", "Att[1]"),
        ("if_(lt(AVG(0.0, 0.0, 3.0, 3.0), -1.0), 5.0, Att[1])", "Att[1]"),
    ],
)
def test_rules_that_nan_or_infinity_would_break_need_bounds(text, bounded):
    program = Program.parse(text, CUTOUT)
    assert str(simplify(program)) == text
    assert str(simplify(program, inputs=(0, 255))) == bounded


def test_a_users_primitive_is_folded_but_keeps_the_sign_of_its_zeros():
    register_primitive("angle", np.arctan2, [float, float])
    language = Language(["angle", "add"], 1)
    assert str(simplify(Program.parse("add(Att[0], angle(0, 1))", language))) == "Att[0]"
    program = Program.parse("angle(add(Att[0], 0), -1)", language)
    assert simplify(program)([[-0.0]]) == program([[-0.0]])
