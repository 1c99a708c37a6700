"""Record what an elementwise NumPy function does, so that it can be compiled or written in another language.

Only operations that round alike everywhere are recorded. That leaves out float32's `exp`, `log` and their like,
which differ between maths libraries; their float64 versions round to the same float32 in all but rare cases.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

BOOL, FLOAT32, FLOAT64 = map(np.dtype, (bool, np.float32, np.float64))

_ARITHMETIC = {np.add, np.subtract, np.multiply, np.divide, np.negative, np.absolute, np.sqrt}
_COMPARISONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}
_LOGIC = {np.bitwise_and, np.bitwise_or, np.invert}
_ELEMENTARY = {
    BOOL: _LOGIC,
    FLOAT32: _ARITHMETIC | _COMPARISONS,
    FLOAT64: _ARITHMETIC | _COMPARISONS | {np.exp, np.log, np.sin, np.cos, np.tanh},
}
_COMPOSITE: dict[Any, Callable[..., Any]] = {
    np.positive: lambda a: a,
    np.square: lambda a: a * a,
    np.fabs: abs,
    np.maximum: lambda a, b: np.where((a > b) | (a != a), a, b),
    np.minimum: lambda a, b: np.where((a < b) | (a != a), a, b),
    np.fmax: lambda a, b: np.where((a > b) | (b != b), a, b),
    np.fmin: lambda a, b: np.where((a < b) | (b != b), a, b),
    np.isnan: lambda a: a != a,
    np.isinf: lambda a: abs(a) == np.inf,
    np.isfinite: lambda a: abs(a) < np.inf,
    np.logical_and: lambda a, b: a.astype(bool) & b.astype(bool),
    np.logical_or: lambda a, b: a.astype(bool) | b.astype(bool),
    np.logical_not: lambda a: ~a.astype(bool),
}


@dataclass(frozen=True)
class Expression:
    """`operation` is a ufunc's name, "where", "cast", "constant", or "argument" with its position as `value`."""

    operation: str
    dtype: np.dtype
    operands: tuple["Expression", ...] = ()
    value: float = 0


class Tracer(NDArrayOperatorsMixin):
    """Stands in for an array. Whatever it cannot record raises TypeError."""

    def __init__(self, expression: Expression) -> None:
        self.expression, self.dtype = expression, expression.dtype

    def astype(self, dtype: DTypeLike) -> "Tracer":
        wanted = np.dtype(dtype)
        if wanted not in _ELEMENTARY:
            raise TypeError(f"values of {wanted} cannot be traced")
        if wanted == self.dtype:
            return self
        return self != 0 if wanted == BOOL else _record("cast", wanted, self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.nout != 1:
            return NotImplemented
        if ufunc is np.power and type(inputs[1]) is int and inputs[1] == 2:
            ufunc, inputs = np.square, inputs[:1]
        # Python's own numbers take the other operand's precision, as they do beside an array.
        kinds = (type(each) if type(each) in (int, float) else np.result_type(each) for each in inputs)
        *dtypes, result = ufunc.resolve_dtypes((*kinds, None))
        operands = list(map(_traced, inputs, dtypes))
        if ufunc in _COMPOSITE:
            return _COMPOSITE[ufunc](*operands)
        if ufunc not in _ELEMENTARY[dtypes[0]]:
            return NotImplemented
        return _record(ufunc.__name__, result, *operands)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        if function is np.result_type:
            return np.result_type(*(getattr(each, "dtype", each) for each in arguments))
        if options or len(arguments) != 3:
            return NotImplemented
        if function is np.clip:
            return np.minimum(np.maximum(arguments[0], arguments[1]), arguments[2])
        if function is np.where:
            dtype = np.result_type(*arguments[1:])
            return _record("where", dtype, *map(_traced, arguments, (BOOL, dtype, dtype)))
        return NotImplemented

    def __bool__(self) -> bool:
        raise TypeError("a traced value is neither true nor false; use np.where")

    def __array__(self, *_arguments: Any, **_options: Any) -> np.ndarray:
        raise TypeError("a traced value has no elements")


def trace(
    function: Callable[..., Any], dtypes: Sequence[DTypeLike], result: DTypeLike
) -> tuple[Expression, ...]:
    """What `function` returns for arguments of `dtypes`, as `result`: an expression for each value."""
    arguments = (Expression("argument", np.dtype(dtype), value=k) for k, dtype in enumerate(dtypes))
    returned = function(*map(Tracer, arguments))
    values = returned if isinstance(returned, tuple) else (returned,)
    return tuple(_traced(value, np.dtype(result)).expression for value in values)


def _record(operation: str, dtype: np.dtype, *operands: Tracer) -> Tracer:
    return Tracer(Expression(operation, dtype, tuple(each.expression for each in operands)))


def _traced(value: Any, dtype: np.dtype) -> Tracer:
    if isinstance(value, Tracer):
        return value.astype(dtype)
    if np.ndim(value) or dtype not in _ELEMENTARY:
        raise TypeError(f"{value!r} cannot be traced as {dtype}")
    return Tracer(Expression("constant", dtype, value=float(dtype.type(value))))
