"""The slow, obvious meaning of a program: `gp.compile`, case by case, on NumPy's float32 scalars."""

import math
import operator

import numpy as np
from deap import gp

F = np.float32


def corner(value, size):
    return 0 if math.isnan(value) else int(min(max(value, 0), size - 1))


def region(cutout, x0, y0, x1, y1):
    left, right = sorted(corner(x, cutout.shape[1]) for x in (x0, x1))
    top, bottom = sorted(corner(y, cutout.shape[0]) for y in (y0, y1))
    return cutout[top : bottom + 1, left : right + 1]


def average(pixels):
    """Each column from the top down, and then the columns from left to right."""
    return sum((sum(column, F(0)) for column in pixels.T), F(0)) / F(pixels.size)


def of_float64(function):
    return lambda a: F(function(np.float64(a)))


def in_float32(function):
    return lambda *arguments: function(*map(F, arguments))


SCALARS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: F(1) if b == 0 else a / b,
    "eq": operator.eq,
    "lt": operator.lt,
    "gt": operator.gt,
    "if_": lambda condition, a, b: a if condition else b,
    "and_": lambda a, b: bool(a and b),
    "or_": lambda a, b: bool(a or b),
    "not_": operator.not_,
    "neg": operator.neg,
    "abs": abs,
    "min": lambda a, b: a if a < b else b,
    "max": lambda a, b: a if a > b else b,
    "sqrt": lambda a: np.sqrt(abs(a)),
    "log": of_float64(lambda a: 0 if a == 0 else np.log(abs(a))),
    "exp": of_float64(np.exp),
    "sin": of_float64(np.sin),
    "cos": of_float64(np.cos),
    "square": lambda a: a * a,
    "pow": lambda a, b: F(np.exp(np.float64(b) * np.log(np.float64(abs(a))))) if b != 0 else F(1),
    "tanh": of_float64(np.tanh),
}
STATISTICS = {
    "AVG": average,
    "MAX": lambda pixels: max((value for value in pixels.flat if not np.isnan(value)), default=F(-np.inf)),
    "MIN": lambda pixels: min((value for value in pixels.flat if not np.isnan(value)), default=F(np.inf)),
}


def outputs(program, cases):
    results = []
    for case in np.asarray(cases, F):
        pset = gp.PrimitiveSet("oracle", 1)
        pset.renameArguments(ARG0="Att")
        functions = dict(SCALARS)
        planes = {"": case} if case.ndim == 2 else {f"_{k}": plane for k, plane in enumerate(case)}
        for name, statistic in STATISTICS.items():
            for suffix, plane in planes.items():
                functions[name + suffix] = lambda *corners, s=statistic, p=plane: s(region(p, *corners))
        pset.context |= {name: in_float32(function) for name, function in functions.items()}
        pset.context |= {"inf": math.inf, "nan": math.nan}
        with np.errstate(all="ignore"):
            results.append(F(gp.compile(program, pset)(case.ravel())))
    return np.array(results, F)
