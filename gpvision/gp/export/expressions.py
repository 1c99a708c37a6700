"""Numbers and traced expressions, written as NumPy and as C."""

import math

import numpy as np

from gpvision.gp.language.primitives import SLOTS
from gpvision.simd.tracing import BOOL, FLOAT32, Expression

_SYMBOLS = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_OPERATORS = {name: f"{{}} {symbol} {{}}" for name, symbol in _SYMBOLS.items()} | {"negative": "-{}"}
_PYTHON = _OPERATORS | {"bitwise_and": "{} & {}", "bitwise_or": "{} | {}", "invert": "~{}"}
_C = _OPERATORS | {
    "bitwise_and": "{} && {}",
    "bitwise_or": "{} || {}",
    "invert": "!{}",
    "where": "{} ? {} : {}",
}


def python_literal(value: float) -> str:
    text = str(np.float32(value))
    return f"f32({text})" if math.isfinite(value) else f'f32("{text}")'


def c_literal(value: float, *, double: bool = False) -> str:
    text = repr(value) if double else f"{np.float32(value)!s}f"
    text = text if math.isfinite(value) else str(value).replace("inf", "INFINITY").replace("nan", "NAN")
    return f"({text})" if text.startswith("-") else text


def as_python(node: Expression) -> str:
    """A template in the form of a `Spelling`'s."""
    if node.operation == "argument":
        return f"${SLOTS[int(node.value)]}"
    if node.operation == "constant":
        if node.dtype == BOOL:
            return f"np.{bool(node.value)}_"
        return python_literal(node.value) if node.dtype == FLOAT32 else f'np.float64("{node.value}")'
    if node.operation in _PYTHON:
        operands = [_operand(each, as_python(each), _PYTHON) for each in node.operands]
        return _PYTHON[node.operation].format(*operands)
    name = node.dtype.name if node.operation == "cast" else node.operation
    return f"np.{name}({', '.join(map(as_python, node.operands))})"


def as_c(node: Expression) -> str:
    """A template in the form of a `Spelling`'s."""
    if node.operation == "argument":
        return f"${SLOTS[int(node.value)]}"
    if node.operation == "constant":
        if node.dtype == BOOL:
            return str(int(node.value))
        return c_literal(node.value, double=node.dtype != FLOAT32)
    operands = [_operand(each, as_c(each), _C) for each in node.operands]
    if node.operation in _C:
        return _C[node.operation].format(*operands)
    if node.operation == "cast":
        return f"({'float' if node.dtype == FLOAT32 else 'double'}){operands[0]}"
    name = node.operation.replace("absolute", "fabs") + "f" * (node.dtype == FLOAT32)
    return f"{name}({as_c(node.operands[0])})"


def _operand(node: Expression, text: str, operators: dict[str, str]) -> str:
    return f"({text})" if node.operation in operators else text
