"""The primitives on planes. Each declares planes in a graph, which gives it its fast path and its exports.

A primitive takes the graph, the names of planes of one level, and parameters; it returns the name of a plane of
that level. Planes are expected to vary by about 1 at most. Derivatives are scaled by their size, so that one edge
answers alike at every size (Lindeberg 1998).
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.language.registry import Registry
from gpvision.vision.filters import shapes
from gpvision.vision.planes.graph import Graph

Function = TypeVar("Function", bound=Callable[..., str])
# The DEAP type of a plane.
PLANE = np.ndarray


def parameter(name: str, *values: float) -> type:
    """A DEAP type whose terminals are those values."""
    return type(name, (), {"values": values})


# In pixels: a Gaussian's σ, or a window's radius.
Size = Annotated[float, parameter("Size", 0.7, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0)]
# In degrees, clockwise from the right.
Angle = Annotated[float, parameter("Angle", *(22.5 * k for k in range(16)))]
Octaves = Annotated[int, parameter("Octaves", 1, 2, 3, 4)]
Weight = Annotated[float, parameter("Weight", -1.4, -0.8, -0.5, -0.25, 0.25, 0.5, 0.8, 1.4)]

# Added to a divisor. Fainter differences are mostly noise.
_FLOOR = 0.01
_DIRECTIONS = tuple(22.5 * k for k in range(8))


class FilterPrimitive(NamedTuple):
    declare: Callable[..., str]
    # The DEAP types: `PLANE`, or a `parameter`.
    arguments: tuple[type, ...]
    # What it gives, in words, with {0}, {1} and so on for its arguments.
    wording: str


FILTERS: Registry[FilterPrimitive] = Registry("filter")


def register_filter(function: Function, name: str | None = None, wording: str = "") -> Function:
    """Make a primitive on planes available to evolution. It serves as a decorator too.

    An argument's annotation is `str` for a plane's name. For a value that evolves it is `Size`, `Angle` or another
    `Annotated[float, parameter(...)]`.

    Parameters
    ----------
    function : takes a `Graph` and then annotated arguments, and returns the name of the plane that it declares.
    name : by default the function's.
    wording : what the explorer calls its result, such as "{plane} → blurred by {size}", with the arguments' names.
    """
    name, hints = name or function.__name__, get_type_hints(function, include_extras=True)
    hints = {key: hint for key, hint in hints.items() if key != "return" and hint is not Graph}
    kinds: list[Any] = [
        PLANE if hint is str else getattr(hint, "__metadata__", [0])[0] for hint in hints.values()
    ]
    is_typed = PLANE in kinds and all(kind is PLANE or hasattr(kind, "values") for kind in kinds)
    if not (is_typed and len(kinds) == function.__code__.co_argcount - 1 and name.isidentifier()):
        raise InputError(
            f"filter {name!r}: it needs a plain name, and after the graph a type for each argument: "
            "str for a plane, of which it takes at least one, or a parameter such as Size"
        )
    slots = {key: f"{{{place}}}" for place, key in enumerate(hints)}
    try:
        wording = wording.format_map(slots) or f"{name}({', '.join(slots.values())})"
        wording.format(*slots)
    except (LookupError, ValueError):
        raise InputError(f"filter {name!r}: its wording may have in braces only {', '.join(slots)}") from None
    FILTERS.add(name, FilterPrimitive(function, tuple(kinds), wording))
    return function


def _filter(wording: str, name: str | None = None) -> Callable[[Function], Function]:
    return partial(register_filter, name=name, wording=wording)


# Smoothing.


@_filter("{plane} → blurred by {size}")
def blur(graph: Graph, plane: str, size: Size) -> str:
    """A Gaussian. A wide one is taken an octave down, where it costs a quarter."""
    if size > 3:
        # Halving and doubling add a variance of 1 themselves.
        coarse = blur(graph, graph.apply("halve", plane), math.sqrt(size**2 - 1) / 2)
        return graph.apply("double", coarse)
    return _separable(graph, "convolve", plane, shapes.gaussian(size), shapes.gaussian(size))


@_filter("{plane} → averaged widely")
def pyramid(graph: Graph, plane: str, octaves: Octaves) -> str:
    """The mean of a wide neighbourhood, from that many levels down."""
    return graph.apply("halve " * octaves + "avg" + " double" * octaves, plane)


@_filter("{plane} → its detail finer than {size}")
def high_pass(graph: Graph, plane: str, size: Size) -> str:
    return graph.formula(f"{plane} - {blur(graph, plane, size)}")


def _separable(graph: Graph, fold: str, plane: str, across: np.ndarray, down: np.ndarray) -> str:
    return graph.fold(fold, graph.fold(fold, plane, shapes.row(across)), shapes.column(down))


# Derivatives.


@_filter("{plane} → its slope of size {size} towards {angle}°")
def slope(graph: Graph, plane: str, size: Size, angle: Angle) -> str:
    """How fast the blurred plane rises in that direction."""
    return graph.fold("convolve", blur(graph, plane, size), shapes.difference(size, angle))


@_filter("{plane} → its edges of size {size}")
def gradient(graph: Graph, plane: str, size: Size) -> str:
    across, down = (slope(graph, plane, size, angle) for angle in (0, 90))
    return graph.formula(f"sqrt({across} * {across} + {down} * {down})")


@_filter("{plane} → its dark spots of size {size}")
def laplacian(graph: Graph, plane: str, size: Size) -> str:
    """The mean of the Hessian's eigenvalues: above 0 on dark spots."""
    return graph.fold("convolve", blur(graph, plane, size), shapes.hessian(size)[0])


@_filter("{plane} → its dark lines of size {size}")
def valley(graph: Graph, plane: str, size: Size) -> str:
    """The Hessian's larger eigenvalue: high along dark lines."""
    return _eigenvalue(graph, plane, size, "{mean} + {radius}")


@_filter("{plane} → its bright lines of size {size}")
def ridge(graph: Graph, plane: str, size: Size) -> str:
    """The Hessian's smaller eigenvalue, negated: high along bright lines."""
    return _eigenvalue(graph, plane, size, "{radius} - {mean}")


def _eigenvalue(graph: Graph, plane: str, size: float, expression: str) -> str:
    mean, a, b = (graph.fold("convolve", blur(graph, plane, size), taps) for taps in shapes.hessian(size))
    return graph.formula(expression.format(mean=mean, radius=f"sqrt({a} * {a} + {b} * {b})"))


# Oriented filters.


@_filter("{plane} → read {size} away towards {angle}°")
def shift(graph: Graph, plane: str, size: Size, angle: Angle) -> str:
    """The pixel that lies so far away in that direction."""
    return graph.fold("convolve", plane, shapes.offset(size, angle))


@_filter("{plane} → blurred by {size} along {angle}°")
def line(graph: Graph, plane: str, size: Size, angle: Angle) -> str:
    """A Gaussian along one direction only."""
    return graph.fold("convolve", plane, shapes.line(size, angle % 180))


@_filter("{plane} → its brightest line of size {size}")
def brightest_line(graph: Graph, plane: str, size: Size) -> str:
    """Of the lines in eight directions."""
    return _extreme(graph, "max", [line(graph, plane, size, angle) for angle in _DIRECTIONS])


@_filter("{plane} → its darkest line of size {size}")
def darkest_line(graph: Graph, plane: str, size: Size) -> str:
    return _extreme(graph, "min", [line(graph, plane, size, angle) for angle in _DIRECTIONS])


@_filter("{plane} → its bright bars of {length} by {width}")
def bright_bar(graph: Graph, plane: str, length: Size, width: Size) -> str:
    """How far a line stands above those on both sides of it, in the direction where it does so most."""
    return _extreme(graph, "max", _bars(graph, plane, length, width, 1))


@_filter("{plane} → its dark bars of {length} by {width}")
def dark_bar(graph: Graph, plane: str, length: Size, width: Size) -> str:
    return _extreme(graph, "max", _bars(graph, plane, length, width, -1))


def _bars(graph: Graph, plane: str, length: float, width: float, sign: int) -> list[str]:
    return [
        graph.fold("convolve", line(graph, plane, length, angle), shapes.bar(width, angle + 90, sign))
        for angle in _DIRECTIONS
    ]


def _extreme(graph: Graph, which: str, planes: list[str]) -> str:
    return graph.formula(reduce(lambda a, b: f"{which}({a}, {b})", planes))


@_filter("{plane} → its stripes of size {size} across {angle}°")
def gabor(graph: Graph, plane: str, size: Size, angle: Angle) -> str:
    """The amplitude of a wave that runs in that direction, with a length of 3.5 σ. Its filter is separable."""
    across, down = shapes.gabor(size, angle % 180)
    detail = high_pass(graph, plane, size)
    rr, ri, ir, ii = (
        _separable(graph, "convolve", detail, a, b)
        for a in (across.real, across.imag)
        for b in (down.real, down.imag)
    )
    return graph.formula(f"sqrt(({rr} - {ii}) * ({rr} - {ii}) + ({ri} + {ir}) * ({ri} + {ir}))")


# Morphology, with a disc.


@_filter("{plane} → highest within {size}")
def dilate(graph: Graph, plane: str, size: Size) -> str:
    return reduce(partial(graph.fold, "dilate"), shapes.disc(size), plane)


@_filter("{plane} → lowest within {size}")
def erode(graph: Graph, plane: str, size: Size) -> str:
    return reduce(partial(graph.fold, "erode"), shapes.disc(size), plane)


@_filter("{plane} → without bright parts under {size}")
def opening(graph: Graph, plane: str, size: Size) -> str:
    return dilate(graph, erode(graph, plane, size), size)


@_filter("{plane} → without dark parts under {size}")
def closing(graph: Graph, plane: str, size: Size) -> str:
    return erode(graph, dilate(graph, plane, size), size)


@_filter("{plane} → its bright parts under {size}")
def top_hat(graph: Graph, plane: str, size: Size) -> str:
    """What is bright and narrower than the disc."""
    return graph.formula(f"{plane} - {opening(graph, plane, size)}")


@_filter("{plane} → its dark parts under {size}")
def black_hat(graph: Graph, plane: str, size: Size) -> str:
    """What is dark and narrower than the disc."""
    return graph.formula(f"{closing(graph, plane, size)} - {plane}")


# Statistics of the square region around a pixel.


@_filter("{plane} → averaged over a square of radius {size}", name="AVG")
def region_mean(graph: Graph, plane: str, size: Size) -> str:
    return _separable(graph, "convolve", plane, shapes.box(size), shapes.box(size))


@_filter("{plane} → highest in a square of radius {size}", name="MAX")
def region_maximum(graph: Graph, plane: str, size: Size) -> str:
    return _separable(graph, "dilate", plane, shapes.box(size), shapes.box(size))


@_filter("{plane} → lowest in a square of radius {size}", name="MIN")
def region_minimum(graph: Graph, plane: str, size: Size) -> str:
    return _separable(graph, "erode", plane, shapes.box(size), shapes.box(size))


# Local contrast.


@_filter("{plane} → its roughness of size {size}")
def spread(graph: Graph, plane: str, size: Size) -> str:
    """The mean distance from the local mean."""
    return blur(graph, absolute(graph, high_pass(graph, plane, size)), size)


@_filter("{plane} → its contrast of size {size}")
def contrast(graph: Graph, plane: str, size: Size) -> str:
    """The difference from the local mean, in units of four spreads."""
    return graph.formula(f"{high_pass(graph, plane, size)} / (({spread(graph, plane, size)} + {_FLOOR}) * 4)")


@_filter("{plane} → relative to its surroundings of size {size}")
def relative(graph: Graph, plane: str, size: Size) -> str:
    """The difference from the local mean, as a share of it. The strength of the light cancels."""
    return divide(graph, high_pass(graph, plane, size), blur(graph, plane, size))


@_filter("{plane} → relative to its usual size nearby")
def normalise(graph: Graph, plane: str, octaves: Octaves) -> str:
    """In units of four times its mean size in a wide neighbourhood."""
    usual = pyramid(graph, absolute(graph, plane), octaves + 1)
    return graph.formula(f"{plane} / (({usual} + {_FLOOR / 4}) * 4)")


# Pixel arithmetic.


@_filter("{a} + {b}")
def add(graph: Graph, a: str, b: str) -> str:
    return graph.formula(f"{a} + {b}")


@_filter("{a} − {b}", name="sub")
def subtract(graph: Graph, a: str, b: str) -> str:
    return graph.formula(f"{a} - {b}")


@_filter("{a} + {weight} × {b}")
def mix(graph: Graph, a: str, b: str, weight: Weight) -> str:
    return add(graph, a, graph.fold("convolve", b, [(0, 0, weight)]))


@_filter("{a} × {b}", name="mul")
def multiply(graph: Graph, a: str, b: str) -> str:
    return graph.formula(f"{a} * {b}")


@_filter("{a} ÷ abs {b}", name="div")
def divide(graph: Graph, a: str, b: str) -> str:
    """By the size of `b`, so there is no pole."""
    return graph.formula(f"{a} / (abs({b}) + {_FLOOR})")


@_filter("the lesser of {a} and {b}", name="min")
def lesser(graph: Graph, a: str, b: str) -> str:
    return graph.formula(f"min({a}, {b})")


@_filter("the greater of {a} and {b}", name="max")
def larger(graph: Graph, a: str, b: str) -> str:
    return graph.formula(f"max({a}, {b})")


@_filter("{plane} → its absolute value", name="abs")
def absolute(graph: Graph, plane: str) -> str:
    return graph.formula(f"abs({plane})")


@_filter("{plane} → its square root", name="sqrt")
def square_root(graph: Graph, plane: str) -> str:
    """Of the absolute value."""
    return graph.formula(f"sqrt({plane})")


@_filter("{plane} → its positive part")
def relu(graph: Graph, plane: str) -> str:
    return graph.formula(f"max({plane}, 0)")


FILTERS.seal()
BUILT_IN = FILTERS.sealed
