"""Interval arithmetic in float32. Rounding keeps order, so the bounds need no slack for it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gpvision.gp.nodes import Call, Constant, Input, Node

# With one argument held, these only rise or only fall, so their extremes lie where the ranges end.
_MONOTONIC = ("add", "sub", "mul", "div", "neg", "min", "max")


class Range(NamedTuple):
    """Finite bounds on a value that is never NaN."""

    low: float
    high: float


class Ranges:
    """Each node's range, or None where it may be infinite or NaN, given the range of the inputs."""

    def __init__(self, inputs: tuple[float, float] | None, shape: tuple[int, ...]) -> None:
        self._inputs = None if inputs is None else _spanning(*inputs)
        self._sides = shape[-2:]
        self._known: dict[Node, Range | None] = {}

    def __getitem__(self, node: Node) -> Range | None:
        if isinstance(node, Constant):
            return _spanning(node.value)
        if isinstance(node, Input):
            return self._inputs
        if node not in self._known:
            with np.errstate(all="ignore"):
                self._known[node] = self._of_region(node) if node.reads_region else self._of_call(node)
        return self._known[node]

    def _of_region(self, node: Call) -> Range | None:
        if self._inputs is None or node.name != "AVG":
            return self._inputs
        low, high = self._inputs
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
        function, last = node.operation.primitive.function, ranges[-1]
        if node.name == "if_":
            return _spanning(*ranges[0], *last)
        if node.name in ("sin", "cos", "tanh"):
            return Range(-1, 1)
        if node.name in ("abs", "sqrt"):
            return _spanning(*(function(np.float32(end)) for end in (*last, np.clip(0, *last))))
        if node.name in _MONOTONIC and not (node.name == "div" and last.low <= 0 <= last.high):
            return _spanning(*(function(*map(np.float32, ends)) for ends in product(*ranges)))
        return None


def _spanning(*values: float) -> Range | None:
    with np.errstate(over="ignore"):
        rounded = np.array(values, np.float32)
    return Range(float(rounded.min()), float(rounded.max())) if np.isfinite(rounded).all() else None
