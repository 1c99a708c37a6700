"""The partial derivatives of a traced expression."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gpvision.simd.tracing import BOOL, FLOAT32, Expression, Tracer

# Each gives an operation's slope in each operand, from its own value and theirs.
_SLOPES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "cast": lambda value, a: (1,),
    "add": lambda value, a, b: (1, 1),
    "subtract": lambda value, a, b: (1, -1),
    "multiply": lambda value, a, b: (b, a),
    "divide": lambda value, a, b: (1 / b, -value / b),
    "negative": lambda value, a: (-1,),
    "absolute": lambda value, a: (np.where(a < 0, np.float32(-1), 1),),
    "sqrt": lambda value, a: (0.5 / value,),
    "exp": lambda value, a: (value,),
    "log": lambda value, a: (1 / a,),
    "sin": lambda value, a: (np.cos(a),),
    "cos": lambda value, a: (-np.sin(a),),
    "tanh": lambda value, a: (1 - value * value,),
}


def chain_rule(root: Expression, argument: int, seed: Tracer, output: Tracer) -> Expression | None:
    """`seed` times the derivative of `root` by that argument, in float32; None if it is 0 throughout.

    `output` stands for the root's own value, which the caller has at hand.
    """
    known = root.operands[0] if root.operation == "cast" else root

    def value(node: Expression) -> Any:
        return output if node == known else Tracer(node).astype(FLOAT32)

    def derivative(node: Expression) -> Any:
        if node.dtype == BOOL or not node.operands:
            return (
                seed
                if node.dtype != BOOL and (node.operation, node.value) == ("argument", argument)
                else None
            )
        inner = list(map(derivative, node.operands))
        if all(each is None for each in inner):
            return None
        if node.operation == "where":
            return np.where(Tracer(node.operands[0]), *(0 if each is None else each for each in inner[1:]))
        slopes = _SLOPES[node.operation](value(node), *map(value, node.operands))
        first, *others = (each * slope for each, slope in zip(inner, slopes, strict=True) if each is not None)
        return sum(others, first)

    return None if (result := derivative(root)) is None else result.expression
