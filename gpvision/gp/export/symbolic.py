"""Teams as SymPy expressions, over the real numbers: without float32's rounding, overflow and NaN."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.drawing.glyphs import input_label
from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.steps import Step, spelt, steps_of
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Constant, Input
from gpvision.gp.program import Program

_HEADER = '''"""Evolved by gpvision. Each list at the end has a team's scores as SymPy expressions."""

import numpy as np
import sympy as sp


class Quotient(sp.Function):
    """a / b, or 1 where b is 0. For algebra, use `.replace(Quotient, lambda a, b: a / b)`."""

    is_real = True

    @classmethod
    def eval(cls, a, b):
        return sp.S.One if b.is_zero else a / b if b.is_nonzero else None

    @staticmethod
    def _imp_(a, b):
        return np.where(b == 0, 1, a / np.where(b == 0, 1, b))


class If(sp.Function):
    """A Piecewise, unless the condition holds another: SymPy would multiply all their cases out."""

    is_real = True
    _imp_ = staticmethod(np.where)

    @classmethod
    def eval(cls, condition, then, otherwise):
        if not condition.has(sp.Piecewise, If):
            return sp.Piecewise((then, condition), (otherwise, True))'''


def module(teams: Mapping[str, Team]) -> str:
    """A Python file with a list of expressions for each team, named by its key, and the first as `expression`."""
    blocks = [_HEADER]
    for name, team in teams.items():
        blocks += [_tree(f"{name}_tree_{k}", program) for k, program in enumerate(team.programs, 1)]
    lists = [line for name, team in teams.items() for line in _scores(name, team)]
    return "\n\n\n".join([*blocks, "\n".join([*lists, f"expression = {next(iter(teams))}[0]\n"])])


def expressions(team: Team) -> list[Any]:
    """One SymPy expression a score. A region, or a primitive without a spelling, is an undefined function."""
    namespace: dict[str, Any] = {}
    try:
        exec(module({"scores": team}), namespace)
    except ModuleNotFoundError as error:
        raise InputError("this needs SymPy; run `pip install 'gpvision[export]'`") from error
    return namespace["scores"]


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "sp.nan" if math.isnan(value) else "sp.oo" if value > 0 else "(-sp.oo)"
    whole = float(value).is_integer() and abs(value) < 2**24
    return f"sp.Integer({int(value)})" if whole else f"sp.Float({np.float32(value)!s})"


def _leaf(language: Language, node: Constant | Input) -> str:
    if isinstance(node, Input):
        return f"sp.Symbol({input_label(node.index, language)!r}, real=True)"
    return f"sp.{str(bool(node.value)).lower()}" if node.kind is bool else _number(node.value)


def _expression(step: Step) -> str:
    operation = step.call.operation
    if operation.primitive.spelling.sympy:
        return spelt(operation.primitive, "sympy", step.operands)
    call = f"sp.Function({operation.name!r}, real=True)({', '.join(step.operands)})"
    return f"sp.Ne({call}, 0)" if operation.primitive.returns is bool else call


def _tree(name: str, program: Program) -> str:
    steps, output = steps_of(program, partial(_leaf, program.language))
    body = [f"{step.variable} = {_expression(step)}" for step in steps]
    return "\n    ".join([f"def {name}():", *body, f"return {output}"])


def _scores(name: str, team: Team) -> Iterator[str]:
    yield "votes = ["
    for k, (low, high) in enumerate(team.limits, 1):
        vote = f"{name}_tree_{k}()"
        vote = f"sp.Max({vote}, {_number(low)}, evaluate=False)" if low > -math.inf else vote
        vote = f"sp.Min({vote}, {_number(high)}, evaluate=False)" if high < math.inf else vote
        yield f"    {vote},"
    yield f"]\n{name} = ["
    for bias, weights in zip(team.bias, team.weights.T, strict=True):
        terms = (f"{_number(weight)} * votes[{k}]" for k, weight in enumerate(weights))
        yield f"    sp.Add({', '.join([_number(bias), *terms])}),"
    yield "]"
