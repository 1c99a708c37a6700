"""Interval arithmetic in float32. Rounding keeps order, so the bounds need no slack for it."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Call, Constant, Input, Node, nest

# With one argument held, these only rise or only fall, so their extremes lie where the ranges end.
_MONOTONIC = ("add", "sub", "mul", "div", "neg", "min", "max", "exp", "log")


class Range(NamedTuple):
    """Finite bounds on a value that is never NaN."""

    low: float
    high: float


class Ranges:
    """Each node's range, or None where it may be infinite or NaN.

    `inputs` has the bounds of all inputs, or a row of them for each column of a table.
    """

    def __init__(self, inputs: ArrayLike | None, shape: tuple[int, ...]) -> None:
        self._inputs = np.reshape((-np.inf, np.inf) if inputs is None else inputs, (-1, 2))
        self._sides = shape[-2:]
        self._known: dict[Node, Range | None] = {}

    def __getitem__(self, node: Node) -> Range | None:
        if isinstance(node, Constant):
            return _spanning(node.value)
        if isinstance(node, Input):
            return _spanning(*self._inputs[node.index % len(self._inputs)])
        if not isinstance(node, Call) or not node.name:
            return None
        if node not in self._known:
            with np.errstate(all="ignore"):
                self._known[node] = self._of_region(node) if node.reads_region else self._of_call(node)
        return self._known[node]

    def _of_region(self, node: Call) -> Range | None:
        pixels = _spanning(*self._inputs[0])
        if pixels is None or node.name != "AVG":
            return pixels
        low, high = pixels
        if _spanning(2 * max(-low, high) * np.prod(self._sides)) is None:
            return None
        # A pixel passes through at most a column's and a row's additions, and each of them rounds.
        slack = sum(self._sides) * 2.0**-22
        return _spanning(low - abs(low) * slack, high + abs(high) * slack)

    def _of_call(self, node: Call) -> Range | None:
        operands = node.arguments[1:] if node.name == "if_" else node.arguments
        ranges = [bounds for operand in operands if (bounds := self[operand])]
        if len(ranges) < len(operands):
            return None
        function, last = node.operation.primitive, ranges[-1]
        if node.name == "if_":
            return _spanning(*ranges[0], *last)
        if node.name in ("sin", "cos", "tanh"):
            return Range(-1, 1)
        if node.name == "pow" and (ranges[0].low > 0 or ranges[0].high < 0 or last.low > 0):
            bases = (*ranges[0], np.clip(0, *ranges[0]))
            return _spanning(*(function(*ends) for ends in product(bases, last)))
        if node.name in ("abs", "sqrt", "square"):
            return _spanning(*(function(end) for end in (*last, np.clip(0, *last))))
        if node.name == "mul" and operands[0] == operands[1]:
            return _spanning(*(np.float32(end) ** 2 for end in (*last, np.clip(0, *last))))
        if node.name in _MONOTONIC and not (node.name in ("div", "log") and last.low <= 0 <= last.high):
            return _spanning(*(function(*ends) for ends in product(*ranges)))
        return None


def is_bounded(genes: np.ndarray, language: Language, inputs: ArrayLike) -> bool:
    """Whether it is certain that a tree has no pole and no overflow while its inputs keep their bounds."""
    return Ranges(inputs, language.shape)[nest(genes, language)] is not None


def _spanning(*values: float | np.floating) -> Range | None:
    with np.errstate(over="ignore"):
        rounded = np.array(values, np.float32)
    return Range(float(rounded.min()), float(rounded.max())) if np.isfinite(rounded).all() else None
