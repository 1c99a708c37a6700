"""Block functions that reduce a program's outputs to the few weighted sums that a fitness needs.

A block is summed in float32, for speed, and the blocks in float64.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels.machine import ARGUMENT, OUT, Words, address_of, block_of, pointer_to
from gpvision.simd import lane_sums

TALLY_WIDTH = 5
ONE = np.float32(1)


@register_jitable
def _operands(instruction: Words, context: Words) -> tuple[np.ndarray, ...]:
    sums = numba.carray(pointer_to(address_of(instruction, OUT, context)), TALLY_WIDTH, np.float64)
    outputs = block_of(instruction, ARGUMENT, context)
    targets = block_of(instruction, ARGUMENT + 1, context)
    return sums, outputs, targets, block_of(instruction, ARGUMENT + 2, context)


@lane_sums
def _confusion(outputs: Any, targets: Any, weights: Any) -> Any:
    flagged, positive = outputs > 0, targets > 0
    return np.where(flagged & ~positive, weights, 0), np.where(positive & ~flagged, weights, 0)


def confusion(instruction: Words, context: Words) -> None:
    """The weight of false positives and of false negatives, where above 0 means positive."""
    sums, outputs, targets, weights = _operands(instruction, context)
    for k, total in enumerate(_confusion(outputs, targets, weights)):
        sums[k] += total


@lane_sums
def _errors(outputs: Any, targets: Any, weights: Any) -> Any:
    errors = abs(outputs - targets)
    return weights * errors, weights * errors * errors


def errors(instruction: Words, context: Words) -> None:
    """Σ w·|o − t| and Σ w·(o − t)²."""
    sums, outputs, targets, weights = _operands(instruction, context)
    for k, total in enumerate(_errors(outputs, targets, weights)):
        sums[k] += total


def _moments_about(outputs: Any, targets: Any, weights: Any, origin: Any) -> Any:
    """Summing distances from one output keeps the variance when it is tiny beside the mean."""
    weighted = weights * (outputs - origin)
    return weighted, weighted * (outputs - origin), weighted * targets


def _clipped(outputs: Any) -> Any:
    """Within −1…1, where NaN counts as −1."""
    above = np.where(outputs > -1, outputs, -1)
    return np.where(above < 1, above, 1)


_moments = lane_sums(_moments_about)
_clipped_moments = lane_sums(lambda outputs, *others: _moments_about(_clipped(outputs), *others))
_precise_moments = lane_sums(lambda *arrays: _moments_about(*(each.astype("f8") for each in arrays)), "f8")


def block_totals(targets: np.ndarray, weights: np.ndarray, block: int) -> np.ndarray:
    """A tally's fourth operand: at the start of each block of float32, its Σ w and Σ w·t as float64."""
    starts, weights = np.arange(0, len(weights), block), weights.astype(np.float64)
    totals = np.zeros((len(starts), block // 2))
    totals[:, 0], totals[:, 1] = np.add.reduceat((weights, weights * targets), starts, axis=1)
    return totals


@register_jitable
def _add_moments(
    instruction: Words, context: Words, about_origin: tuple[float, ...], origin: np.float32
) -> None:
    sums, totals = (
        _operands(instruction, context)[0],
        block_of(instruction, ARGUMENT + 3, context, np.float64),
    )
    weight, target, shift = totals[0], totals[1], np.float64(origin)
    first, second, cross = about_origin
    sums[0] += weight
    sums[1] += target
    sums[2] += first + shift * weight
    sums[3] += second + shift * (2.0 * first + shift * weight)
    sums[4] += cross + shift * target


def moments(instruction: Words, context: Words) -> None:
    """Σ w, Σ w·t, Σ w·o, Σ w·o² and Σ w·o·t."""
    _, outputs, targets, weights = _operands(instruction, context)
    _add_moments(instruction, context, _moments(outputs, targets, weights, outputs[0]), outputs[0])


def precise_moments(instruction: Words, context: Words) -> None:
    _, outputs, targets, weights = _operands(instruction, context)
    _add_moments(instruction, context, _precise_moments(outputs, targets, weights, outputs[0]), outputs[0])


def clipped_moments(instruction: Words, context: Words) -> None:
    _, outputs, targets, weights = _operands(instruction, context)
    origin = min(outputs[0], ONE) if outputs[0] > -ONE else -ONE
    _add_moments(instruction, context, _clipped_moments(outputs, targets, weights, origin), origin)
