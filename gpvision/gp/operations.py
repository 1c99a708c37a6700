"""The built-in primitives. Values are float32 and follow IEEE 754, except where a docstring says otherwise.

So overflow gives an infinity, NaN spreads through arithmetic, and a comparison with NaN is false.
"""

import math
from collections.abc import Callable
from inspect import get_annotations
from typing import Any

import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels import regions
from gpvision.gp.primitives import PRIMITIVES, Primitive, RegionPrimitive

ZERO, ONE = np.float32(0), np.float32(1)
_NAMES_BY_SYMBOL = {"−": "sub", "×": "mul", "÷": "div"}


def _builtin(name: str, symbol: str | None = None, *, costly: bool = False) -> Callable[[Any], Any]:
    """Register a scalar function, with the types of its annotations."""

    def register(function: Any) -> Any:
        *arguments, returns = get_annotations(function).values()
        primitive = Primitive(name, register_jitable(function), tuple(arguments), returns, symbol, costly)
        PRIMITIVES.add(name, primitive)
        _NAMES_BY_SYMBOL[symbol or name] = name
        return function

    return register


@_builtin("add", "+")
def add(a: float, b: float) -> float:
    return a + b


@_builtin("sub", "-")
def subtract(a: float, b: float) -> float:
    return a - b


@_builtin("mul", "*")
def multiply(a: float, b: float) -> float:
    return a * b


@_builtin("div", "/")
def divide(a: float, b: float) -> float:
    """Anything divided by zero is 1."""
    return a / b if b != ZERO else ONE  # type: ignore[return-value]


@_builtin("eq", "=")
def equal(a: float, b: float) -> bool:
    return a == b


@_builtin("lt", "<")
def less(a: float, b: float) -> bool:
    return a < b


@_builtin("gt", ">")
def greater(a: float, b: float) -> bool:
    return a > b


@_builtin("if_", "if")
def choose(condition: bool, then: float, otherwise: float) -> float:
    return then if condition else otherwise


@_builtin("and_", "and")
def both(a: bool, b: bool) -> bool:
    return (a != ZERO) & (b != ZERO)


@_builtin("or_", "or")
def either(a: bool, b: bool) -> bool:
    return (a != ZERO) | (b != ZERO)


@_builtin("not_", "not")
def negate(a: bool) -> bool:
    return a == ZERO


@_builtin("neg")
def negative(a: float) -> float:
    return -a


@_builtin("abs")
def absolute(a: float) -> float:
    return abs(a)


@_builtin("min")
def lesser(a: float, b: float) -> float:
    """The second argument, if either is NaN."""
    return a if a < b else b


@_builtin("max")
def larger(a: float, b: float) -> float:
    """The second argument, if either is NaN."""
    return a if a > b else b


@_builtin("sqrt")
def square_root(a: float) -> float:
    """Of the absolute value."""
    return np.sqrt(abs(a))


# These are rounded from float64, since the float32 versions differ between maths libraries.


@_builtin("log", costly=True)
def logarithm(a: float) -> float:
    """Of the absolute value, and 0 at 0."""
    return math.log(np.float64(abs(a))) if a != ZERO else 0.0


@_builtin("exp", costly=True)
def exponential(a: float) -> float:
    return np.exp(np.float64(a))


@_builtin("sin", costly=True)
def sine(a: float) -> float:
    return np.sin(np.float64(a))


@_builtin("cos", costly=True)
def cosine(a: float) -> float:
    return np.cos(np.float64(a))


@_builtin("tanh", costly=True)
def hyperbolic_tangent(a: float) -> float:
    return np.tanh(np.float64(a))


for _name, _statistic in (("AVG", regions.MEAN), ("MAX", regions.HIGHEST), ("MIN", regions.LOWEST)):
    PRIMITIVES.add(_name, RegionPrimitive(_name, regions.region(_statistic), (float,) * 4, costly=True))

PRIMITIVES.seal()

ARITHMETIC = ("add", "sub", "mul", "div")
CONDITIONS = ("eq", "lt", "gt", "if_")
REGIONS = ("AVG", "MAX", "MIN")


def find_primitive(name_or_symbol: str) -> Primitive:
    return PRIMITIVES[_NAMES_BY_SYMBOL.get(name_or_symbol, name_or_symbol)]
