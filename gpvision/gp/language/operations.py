"""The built-in primitives. Values are float32 and follow IEEE 754, except where a docstring says otherwise.

So overflow gives an infinity, NaN spreads through arithmetic, and a comparison with NaN is false.
Each is declared once, as a NumPy function. The interpreter, fused loops and the Python and C exports all come from
tracing it. Above it stands how a formula shows it.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from inspect import get_annotations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpvision.gp.kernels import regions
from gpvision.gp.language.primitives import (
    PRIMITIVES,
    UNKNOWN_COST,
    Primitive,
    RegionPrimitive,
    Spelling,
    TracedPrimitive,
    cost_of,
)

Real = NDArray[np.float32]
Truth = NDArray[np.bool_]
_NAMES_BY_SYMBOL = {"−": "sub", "×": "mul", "÷": "div"}


def _builtin(name: str, symbol: str | None = None, **shown: Any) -> Callable[[Any], Any]:
    """Register a function, with the types of its annotations. `shown` are fields of its `Spelling`."""

    def register(function: Any) -> Any:
        *arguments, returns = (
            bool if kind is Truth else float for kind in get_annotations(function).values()
        )
        primitive = TracedPrimitive(
            name, function, tuple(arguments), returns, symbol, 1, Spelling(**shown), name
        )
        PRIMITIVES.add(name, replace(primitive, cost=cost_of(primitive.expression)))
        _NAMES_BY_SYMBOL[symbol or name] = name
        return function

    return register


@_builtin("add", "+", sympy="$a + $b", text="$a + $b", latex="$a + $b", precedence=4)
def add(a: Real, b: Real) -> Real:
    return a + b


@_builtin("sub", "-", sympy="$a - $b", text="$a − $b", latex="$a - $b", precedence=4)
def subtract(a: Real, b: Real) -> Real:
    return a - b


@_builtin("mul", "*", sympy="$a * $b", text="$a × $b", latex=r"$a \cdot $b", precedence=5)
def multiply(a: Real, b: Real) -> Real:
    return a * b


@_builtin("div", "/", sympy="Quotient($a, $b)", text="$a ÷ $b", latex=r"\frac{$a}{$b}", precedence=5)
def divide(a: Real, b: Real) -> Real:
    """Anything divided by zero is 1."""
    return np.where(b != 0, a / b, 1)


@_builtin("eq", "=", sympy="sp.Eq($a, $b)", text="$a = $b", latex="$a = $b", precedence=3)
def equal(a: Real, b: Real) -> Truth:
    return a == b


@_builtin("lt", "<", sympy="sp.Lt($a, $b)", text="$a < $b", latex="$a < $b", precedence=3)
def less(a: Real, b: Real) -> Truth:
    return a < b


@_builtin("gt", ">", sympy="sp.Gt($a, $b)", text="$a > $b", latex="$a > $b", precedence=3)
def greater(a: Real, b: Real) -> Truth:
    return a > b


_CASES = r"\left\{\begin{array}{ll} $b & \text{if } $a \\ {}$c & \text{otherwise} \end{array}\right\}"


@_builtin("if_", "if", sympy="If($a, $b, $c)", text="(if $a then $b else $c)", latex=_CASES)
def choose(condition: Truth, then: Real, otherwise: Real) -> Real:
    return np.where(condition, then, otherwise)


@_builtin("and_", "and", sympy="sp.And($a, $b)", text="$a and $b", latex=r"$a \land $b", precedence=2)
def both(a: Truth, b: Truth) -> Truth:
    return np.logical_and(a, b)


@_builtin("or_", "or", sympy="sp.Or($a, $b)", text="$a or $b", latex=r"$a \lor $b", precedence=1)
def either(a: Truth, b: Truth) -> Truth:
    return np.logical_or(a, b)


@_builtin("not_", "not", sympy="sp.Not($a)", text="not $a", latex=r"\lnot $a", precedence=6)
def negate(a: Truth) -> Truth:
    return np.logical_not(a)


@_builtin("neg", sympy="-$a", text="−$a", latex="-$a", precedence=6)
def negative(a: Real) -> Real:
    return -a


@_builtin("abs", sympy="sp.Abs($a)", latex=r"\left|$a\right|")
def absolute(a: Real) -> Real:
    return abs(a)


@_builtin("min", sympy="sp.Min($a, $b, evaluate=False)", latex=r"\min\left($a, $b\right)")
def lesser(a: Real, b: Real) -> Real:
    """The second argument, if either is NaN."""
    return np.where(a < b, a, b)


@_builtin("max", sympy="sp.Max($a, $b, evaluate=False)", latex=r"\max\left($a, $b\right)")
def larger(a: Real, b: Real) -> Real:
    """The second argument, if either is NaN."""
    return np.where(a > b, a, b)


@_builtin("sqrt", sympy="sp.sqrt(sp.Abs($a))", latex=r"\sqrt{\left|$a\right|}")
def square_root(a: Real) -> Real:
    """Of the absolute value."""
    return np.sqrt(abs(a))


def _from_float64(function: np.ufunc) -> Callable[[Real], Real]:
    """The float32 versions differ between maths libraries."""

    def rounded(a: Real) -> Real:
        return function(a.astype(np.float64)).astype(np.float32)

    return rounded


@_builtin("log", sympy="If(sp.Eq($a, 0), 0, sp.log(sp.Abs($a)))", latex=r"\log\left|$a\right|")
def logarithm(a: Real) -> Real:
    """Of the absolute value, and 0 at 0."""
    return np.where(a != 0, _from_float64(np.log)(abs(a)), 0)


for _name in ("exp", "sin", "cos", "tanh"):
    _register = _builtin(_name, sympy=f"sp.{_name}($a)", latex=rf"\{_name}\left($a\right)")
    _register(_from_float64(getattr(np, _name)))


def _region(name: str, statistic: int, fold: np.ufunc, start: float, c: str) -> None:
    """Each column is folded from the top down, and then the columns from the left.

    The spellings are a step of that fold, from the total $a and the next value $b.
    """
    spelling = Spelling(f"np.{fold.__name__}($a, $b)", c)
    traits: dict[str, Any] = {"fold": fold, "start": start, "mean": name == "AVG"}
    function = regions.region(statistic)
    PRIMITIVES.add(
        name,
        RegionPrimitive(name, function, (float,) * 4, float, None, UNKNOWN_COST, spelling, name, **traits),
    )


_region("AVG", regions.MEAN, np.add, 0.0, "$a + $b")
_region("MAX", regions.HIGHEST, np.fmax, -math.inf, "$b > $a ? $b : $a")
_region("MIN", regions.LOWEST, np.fmin, math.inf, "$b < $a ? $b : $a")

# Model files of format 1 may name a user's own primitive by any name that was free then, so those stay free.
PRIMITIVES.seal()


@_builtin("square", sympy="($a) ** 2", text="$a²", latex="{$a}^2", precedence=7)
def square(a: Real) -> Real:
    return a * a


@_builtin("pow", sympy="sp.Abs($a) ** $b", text="|$a|^($b)", latex=r"\left|$a\right|^{$b}")
def power(a: Real, b: Real) -> Real:
    """Of the absolute value."""
    return np.exp(np.where(b != 0, b * np.log(abs(a).astype(np.float64)), 0)).astype(np.float32)


ARITHMETIC = ("add", "sub", "mul", "div")
CONDITIONS = ("eq", "lt", "gt", "if_")
REGIONS = ("AVG", "MAX", "MIN")
_TRACED = [each for each in PRIMITIVES.own() if isinstance(each, TracedPrimitive)]


def find_primitive(name_or_symbol: str) -> Primitive:
    return PRIMITIVES[_NAMES_BY_SYMBOL.get(name_or_symbol, name_or_symbol)]


def built_in(name: str) -> Primitive:
    """Ours, even if a user has registered another under its name."""
    return next(each for each in _TRACED if each.name == name)


def built_in_like(primitive: Primitive) -> Primitive:
    """A user's `np.add` gets the rules and the formulas of our `add`, and keeps its name."""
    digest = getattr(primitive, "digest", None)
    twins = (replace(each, name=primitive.name) for each in _TRACED if each.digest == digest)
    return next(twins, primitive)
