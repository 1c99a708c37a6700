"""Record what an elementwise function does, so that it can be compiled, differentiated or exported.

Only operations that round alike everywhere are recorded. float32's `exp`, `log` and their like differ between
maths libraries, so they are recorded as float64's, rounded.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

BOOL, FLOAT32, FLOAT64 = map(np.dtype, (bool, np.float32, np.float64))
MOST_DECISIONS = 6

_ARITHMETIC = {np.add, np.subtract, np.multiply, np.divide, np.negative, np.absolute, np.sqrt}
_COMPARISONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}
_TRANSCENDENTAL = {np.exp, np.log, np.sin, np.cos, np.tanh}
_ELEMENTARY = {
    BOOL: {np.bitwise_and, np.bitwise_or, np.invert},
    FLOAT32: _ARITHMETIC | _COMPARISONS,
    FLOAT64: _ARITHMETIC | _COMPARISONS | _TRANSCENDENTAL,
}
_COMPOSITE: dict[Any, Callable[..., Any]] = {
    np.positive: lambda a: a,
    np.square: lambda a: a * a,
    np.reciprocal: lambda a: np.divide(1, a),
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
_OF_MATH = {getattr(math, each.__name__): each for each in (*_TRANSCENDENTAL, np.sqrt, np.fabs)}


@dataclass(frozen=True)
class Expression:
    """`operation` is a ufunc's name, "where", "cast", "constant", or "argument" with its position as `value`."""

    operation: str
    dtype: np.dtype
    operands: tuple["Expression", ...] = ()
    value: float = 0

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation, self.operands, self.value))

    def __hash__(self) -> int:
        return self._hash


class _Undecided(BaseException):
    """The function branches on this condition. It is no Exception, so that the function cannot catch it."""


class Tracer(NDArrayOperatorsMixin):
    """Stands in for an array or a number. Whatever it cannot record raises TypeError.

    `decided` has the truth of each condition on the path that is being followed through the function.
    """

    def __init__(self, expression: Expression, decided: dict[Expression, bool] | None = None) -> None:
        self.expression, self.dtype, self.decided = expression, expression.dtype, decided

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A function that asks is told that this is an array."""
        return np.ndarray

    def astype(self, dtype: DTypeLike) -> Any:
        wanted = np.dtype(dtype)
        if wanted not in _ELEMENTARY:
            raise TypeError(f"values of {wanted} cannot be traced")
        if wanted == self.dtype:
            return Tracer(self.expression, self.decided)
        return self != 0 if wanted == BOOL else record("cast", wanted, self)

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
        if ufunc in _TRANSCENDENTAL and result == FLOAT32:
            return ufunc(self.astype(FLOAT64)).astype(FLOAT32)
        return (
            record(ufunc.__name__, result, *operands) if ufunc in _ELEMENTARY[dtypes[0]] else NotImplemented
        )

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        if function is np.result_type:
            return np.result_type(*(getattr(each, "dtype", each) for each in arguments))
        if options or len(arguments) != 3:
            return NotImplemented
        if function is np.clip:
            return np.minimum(np.maximum(arguments[0], arguments[1]), arguments[2])
        if function is np.where:
            dtype = np.result_type(*arguments[1:])
            dtype = dtype if dtype in _ELEMENTARY else FLOAT64
            return record("where", dtype, *map(_traced, arguments, (BOOL, dtype, dtype)))
        return NotImplemented

    def __setitem__(self, mask: Any, value: float) -> None:
        if type(mask) is not Tracer or mask.dtype != BOOL or not np.isscalar(value):
            raise TypeError("only `values[mask] = number` can be traced")
        self.expression = record("where", self.dtype, mask, _traced(value, self.dtype), self).expression

    def __bool__(self) -> bool:
        condition = self.astype(BOOL).expression
        if self.decided is None:
            raise TypeError("a traced array is neither true nor false; use np.where")
        if condition not in self.decided:
            raise _Undecided(condition)
        return self.decided[condition]

    def __truediv__(self, divisor: Any) -> Any:
        """On a path, as Python's numbers divide, since the function may catch the error."""
        if type(divisor) is Tracer and divisor.decided is not None and divisor == 0:
            raise ZeroDivisionError
        return np.divide(self, divisor)

    def __rtruediv__(self, dividend: Any) -> Any:
        return _traced(dividend, np.result_type(dividend, self)) / self

    def __array__(self, *_arguments: Any, **_options: Any) -> np.ndarray:
        raise TypeError("a traced value has no elements")


def trace(
    function: Callable[..., Any], dtypes: Sequence[DTypeLike], result: DTypeLike
) -> tuple[Expression, ...]:
    """What a function of arrays returns for arguments of `dtypes`, as `result`: an expression for each value."""
    returned = function(*map(Tracer, _arguments(dtypes)))
    values = returned if isinstance(returned, tuple) else (returned,)
    return tuple(_traced(value, np.dtype(result)).expression for value in values)


def trace_paths(function: Callable[..., Any], dtypes: Sequence[DTypeLike], result: DTypeLike) -> Expression:
    """Like `trace`, for a function of arrays or of numbers, which may branch. Every path is followed."""
    followed: Any = _OF_MATH.get(function, function)

    def follow(decided: dict[Expression, bool]) -> Tracer | None:
        try:
            return _traced(
                followed(*(Tracer(each, decided) for each in _arguments(dtypes))), np.dtype(result)
            )
        except ZeroDivisionError:
            return None  # Nothing caught it, so the quotient of the other path serves.
        except _Undecided as branch:
            if len(decided) >= MOST_DECISIONS:
                raise TypeError("the function branches too often to be traced") from None
            (condition,) = branch.args
        then, otherwise = (follow(decided | {condition: truth}) for truth in (True, False))
        if then is None or otherwise is None:
            return otherwise if then is None else then
        return record("where", then.dtype, Tracer(condition), then, otherwise)

    if (traced := follow({})) is None:
        raise TypeError("the function always divides by zero")
    return traced.expression


def record(operation: str, dtype: np.dtype, *operands: Tracer) -> Any:
    decided = next((each.decided for each in operands if each.decided is not None), None)
    return Tracer(Expression(operation, dtype, tuple(each.expression for each in operands)), decided)


def _arguments(dtypes: Sequence[DTypeLike]) -> Iterator[Expression]:
    return (Expression("argument", np.dtype(dtype), value=k) for k, dtype in enumerate(dtypes))


def _traced(value: Any, dtype: np.dtype) -> Any:
    if type(value) is Tracer:
        return value.astype(dtype)
    if np.ndim(value) or dtype not in _ELEMENTARY:
        raise TypeError(f"{value!r} cannot be traced as {dtype}")
    return Tracer(Expression("constant", dtype, value=float(dtype.type(value))))
