"""The built-in primitives. Values are float32 and follow IEEE 754, except where a docstring says otherwise.

So overflow gives an infinity, NaN spreads through arithmetic, and a comparison with NaN is false.
Each function is what the engine runs, and the `Spelling` above it is the same for every export.
"""

import math
from collections.abc import Callable
from inspect import get_annotations
from typing import Any

import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels import regions
from gpvision.gp.primitives import PRIMITIVES, Primitive, RegionPrimitive, Spelling

ZERO, ONE = np.float32(0), np.float32(1)
_NAMES_BY_SYMBOL = {"−": "sub", "×": "mul", "÷": "div"}


def _builtin(
    name: str, symbol: str | None, spelling: Spelling, *, costly: bool = False
) -> Callable[[Any], Any]:
    """Register a scalar function, with the types of its annotations."""

    def register(function: Any) -> Any:
        *arguments, returns = get_annotations(function).values()
        jitable = register_jitable(function)
        PRIMITIVES.add(name, Primitive(name, jitable, tuple(arguments), returns, symbol, costly, spelling))
        _NAMES_BY_SYMBOL[symbol or name] = name
        return function

    return register


def _operator(code: str, sympy: str, text: str, latex: str, precedence: int) -> Spelling:
    """One that Python and C write alike."""
    return Spelling(code, code, sympy, text, latex, precedence)


def _in_float64(name: str) -> Spelling:
    return Spelling(
        f"f32(np.{name}(np.float64($a)))",
        f"(float){name}($a)",
        f"sp.{name}($a)",
        latex=rf"\{name}\left($a\right)",
    )


@_builtin("add", "+", _operator("$a + $b", "$a + $b", "$a + $b", "$a + $b", 4))
def add(a: float, b: float) -> float:
    return a + b


@_builtin("sub", "-", _operator("$a - $b", "$a - $b", "$a − $b", "$a - $b", 4))
def subtract(a: float, b: float) -> float:
    return a - b


@_builtin("mul", "*", _operator("$a * $b", "$a * $b", "$a × $b", r"$a \cdot $b", 5))
def multiply(a: float, b: float) -> float:
    return a * b


@_builtin(
    "div",
    "/",
    Spelling(
        "np.where($b != 0, $a / $b, f32(1))",
        "$b != 0 ? $a / $b : 1",
        "Quotient($a, $b)",
        "$a ÷ $b",
        r"\frac{$a}{$b}",
        5,
    ),
)
def divide(a: float, b: float) -> float:
    """Anything divided by zero is 1."""
    return a / b if b != ZERO else ONE  # type: ignore[return-value]


@_builtin("eq", "=", _operator("$a == $b", "sp.Eq($a, $b)", "$a = $b", "$a = $b", 3))
def equal(a: float, b: float) -> bool:
    return a == b


@_builtin("lt", "<", _operator("$a < $b", "sp.Lt($a, $b)", "$a < $b", "$a < $b", 3))
def less(a: float, b: float) -> bool:
    return a < b


@_builtin("gt", ">", _operator("$a > $b", "sp.Gt($a, $b)", "$a > $b", "$a > $b", 3))
def greater(a: float, b: float) -> bool:
    return a > b


@_builtin(
    "if_",
    "if",
    Spelling(
        "np.where($a, $b, $c)",
        "$a ? $b : $c",
        "If($a, $b, $c)",
        "(if $a then $b else $c)",
        r"\left\{\begin{array}{ll} $b & \text{if } $a \\ {}$c & \text{otherwise} \end{array}\right\}",
    ),
)
def choose(condition: bool, then: float, otherwise: float) -> float:
    return then if condition else otherwise


@_builtin("and_", "and", Spelling("$a & $b", "$a && $b", "sp.And($a, $b)", "$a and $b", r"$a \land $b", 2))
def both(a: bool, b: bool) -> bool:
    return (a != ZERO) & (b != ZERO)


@_builtin("or_", "or", Spelling("$a | $b", "$a || $b", "sp.Or($a, $b)", "$a or $b", r"$a \lor $b", 1))
def either(a: bool, b: bool) -> bool:
    return (a != ZERO) | (b != ZERO)


@_builtin("not_", "not", Spelling("~$a", "!$a", "sp.Not($a)", "not $a", r"\lnot $a", 6))
def negate(a: bool) -> bool:
    return a == ZERO


@_builtin("neg", None, _operator("-$a", "-$a", "−$a", "-$a", 6))
def negative(a: float) -> float:
    return -a


@_builtin("abs", None, Spelling("np.abs($a)", "fabsf($a)", "sp.Abs($a)", latex=r"\left|$a\right|"))
def absolute(a: float) -> float:
    return abs(a)


@_builtin(
    "min",
    None,
    Spelling(
        "np.where($a < $b, $a, $b)",
        "$a < $b ? $a : $b",
        "sp.Min($a, $b, evaluate=False)",
        latex=r"\min\left($a, $b\right)",
    ),
)
def lesser(a: float, b: float) -> float:
    """The second argument, if either is NaN."""
    return a if a < b else b


@_builtin(
    "max",
    None,
    Spelling(
        "np.where($a > $b, $a, $b)",
        "$a > $b ? $a : $b",
        "sp.Max($a, $b, evaluate=False)",
        latex=r"\max\left($a, $b\right)",
    ),
)
def larger(a: float, b: float) -> float:
    """The second argument, if either is NaN."""
    return a if a > b else b


@_builtin(
    "sqrt",
    None,
    Spelling(
        "np.sqrt(np.abs($a))", "sqrtf(fabsf($a))", "sp.sqrt(sp.Abs($a))", latex=r"\sqrt{\left|$a\right|}"
    ),
)
def square_root(a: float) -> float:
    """Of the absolute value."""
    return np.sqrt(abs(a))


# These are rounded from float64, since the float32 versions differ between maths libraries.


@_builtin(
    "log",
    None,
    Spelling(
        "np.where($a != 0, f32(np.log(np.abs(np.float64($a)))), f32(0))",
        "$a != 0 ? (float)log(fabs($a)) : 0",
        "If(sp.Eq($a, 0), 0, sp.log(sp.Abs($a)))",
        latex=r"\log\left|$a\right|",
    ),
    costly=True,
)
def logarithm(a: float) -> float:
    """Of the absolute value, and 0 at 0."""
    return math.log(np.float64(abs(a))) if a != ZERO else 0.0


@_builtin("exp", None, _in_float64("exp"), costly=True)
def exponential(a: float) -> float:
    return np.exp(np.float64(a))


@_builtin("sin", None, _in_float64("sin"), costly=True)
def sine(a: float) -> float:
    return np.sin(np.float64(a))


@_builtin("cos", None, _in_float64("cos"), costly=True)
def cosine(a: float) -> float:
    return np.cos(np.float64(a))


@_builtin("tanh", None, _in_float64("tanh"), costly=True)
def hyperbolic_tangent(a: float) -> float:
    return np.tanh(np.float64(a))


def _region(name: str, statistic: int, start: float, python: str, c: str) -> None:
    """The exports fold each column from the top down and then the columns from the left, as the kernel does.

    These spellings are a step of that fold, from the total $a and the next value $b.
    """
    function, spelling = regions.region(statistic), Spelling(python, c)
    primitive = RegionPrimitive(
        name, function, (float,) * 4, costly=True, spelling=spelling, start=start, mean=name == "AVG"
    )
    PRIMITIVES.add(name, primitive)


_region("AVG", regions.MEAN, 0.0, "$a + $b", "$a + $b")
_region("MAX", regions.HIGHEST, -math.inf, "np.fmax($a, $b)", "$b > $a ? $b : $a")
_region("MIN", regions.LOWEST, math.inf, "np.fmin($a, $b)", "$b < $a ? $b : $a")

PRIMITIVES.seal()

ARITHMETIC = ("add", "sub", "mul", "div")
CONDITIONS = ("eq", "lt", "gt", "if_")
REGIONS = ("AVG", "MAX", "MIN")
BUILT_IN = frozenset((*_NAMES_BY_SYMBOL.values(), *REGIONS))


def find_primitive(name_or_symbol: str) -> Primitive:
    return PRIMITIVES[_NAMES_BY_SYMBOL.get(name_or_symbol, name_or_symbol)]
