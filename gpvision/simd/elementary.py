"""exp, log, sin and cos of float64 in plain arithmetic, which vectorises where a call of the C library does not.

Each is within a few units in the last place. So, rounded to float32, it equals the library's in all but about one
case in a hundred million. They are written for `tracing`'s values.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np

from gpvision.simd.tracing import FLOAT64, record

# Adding this leaves a whole number in the lowest bits of a float64.
ROUNDING_SHIFT = 1.5 * 2.0**52
# Beyond this, `sin` and `cos` cannot take off their multiple of π exactly.
LARGEST_ANGLE = 1e6


def _pieces(digits: str, count: int) -> list[float]:
    """A constant as a sum. All but the last piece have 32 bits, so their small multiples are exact."""
    rest, pieces = Decimal(digits), []
    for _ in range(count - 1):
        fraction, exponent = math.frexp(rest)
        pieces.append(math.ldexp(round(fraction * 2**32), exponent - 32))
        rest -= Decimal(pieces[-1])
    return [*pieces, float(rest)]


_LN_2 = _pieces("0.6931471805599453094172321214581765680755", 2)
_PI = _pieces("3.1415926535897932384626433832795028841972", 3)


def _nearest(x: Any) -> Any:
    return x + ROUNDING_SHIFT - ROUNDING_SHIFT


def _less(x: Any, multiple: Any, pieces: Sequence[float]) -> Any:
    return reduce(lambda rest, piece: rest - multiple * piece, pieces, x)


def _series(x: Any, coefficients: Sequence[float]) -> Any:
    return reduce(
        lambda total, each: total * x + each, coefficients[-3::-1], coefficients[-1] * x + coefficients[-2]
    )


def _two_to(whole: Any) -> Any:
    return record("two_to", FLOAT64, whole + (ROUNDING_SHIFT + 1023))


def exp(x: Any) -> Any:
    x = np.where(x < -746, -746, np.where(x > 710, 710, x))
    twos = _nearest(x * math.log2(math.e))
    power = _series(_less(x, twos, _LN_2), [1 / math.factorial(k) for k in range(13)])
    # In two steps, as the result may be subnormal or infinite.
    half = _nearest(twos * 0.5)
    return power * _two_to(half) * _two_to(twos - half)


def log(x: Any) -> Any:
    shift = np.where(x < 1, np.float64(64), -64)
    normal = x * _two_to(shift)
    twos = record("exponent", FLOAT64, normal * math.sqrt(2)) - (2.0**52 + 1023)
    near_one = normal * _two_to(-twos)
    ratio = (near_one - 1) / (near_one + 1)
    result = _less(
        ratio * _series(ratio * ratio, [2 / (2 * k + 1) for k in range(10)]), shift - twos, _LN_2[::-1]
    )
    return np.where((x > 0) & (x < np.inf), result, np.where(x == 0, -np.inf, np.where(x < 0, np.nan, x)))


def _sine(x: Any, offset: float) -> Any:
    """Of x + offset·π."""
    turns = _nearest(x * (1 / math.pi) + offset)
    rest = _less(x, turns - offset, _PI)
    sign = 1 - 2 * abs(turns - 2 * _nearest(turns * 0.5))
    return sign * rest * _series(rest * rest, [(-1) ** k / math.factorial(2 * k + 1) for k in range(11)])


FUNCTIONS = {"exp": exp, "log": log, "sin": lambda x: _sine(x, 0), "cos": lambda x: _sine(x, 0.5)}
