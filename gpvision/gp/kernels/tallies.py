"""Block functions that reduce a program's outputs to the few weighted sums that a fitness needs.

A block is summed in float32, for speed, and the blocks in float64.
"""

import numba
import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels.machine import ARGUMENT, OUT, Words, address_of, block_of, pointer_to

TALLY_WIDTH = 5
ZERO, ONE = np.float32(0), np.float32(1)


@register_jitable
def _operands(instruction: Words, context: Words) -> tuple[np.ndarray, ...]:
    sums = numba.carray(pointer_to(address_of(instruction, OUT, context)), TALLY_WIDTH, np.float64)
    outputs = block_of(instruction, ARGUMENT, context)
    targets = block_of(instruction, ARGUMENT + 1, context)
    return sums, outputs, targets, block_of(instruction, ARGUMENT + 2, context)


def confusion(instruction: Words, context: Words) -> None:
    """The weight of false positives and of false negatives, where above 0 means positive."""
    sums, outputs, targets, weights = _operands(instruction, context)
    false_positives = false_negatives = ZERO
    for case in range(len(outputs)):
        flagged, positive, weight = outputs[case] > ZERO, targets[case] > ZERO, weights[case]
        false_positives += weight if flagged > positive else ZERO
        false_negatives += weight if flagged < positive else ZERO
    sums[0] += false_positives
    sums[1] += false_negatives


def errors(instruction: Words, context: Words) -> None:
    """Σ w·|o − t| and Σ w·(o − t)²."""
    sums, outputs, targets, weights = _operands(instruction, context)
    absolute = squared = ZERO
    for case in range(len(outputs)):
        error = abs(outputs[case] - targets[case])
        weighted = weights[case] * error
        absolute += weighted
        squared += weighted * error
    sums[0] += absolute
    sums[1] += squared


@register_jitable
def _limited(output: np.float32, clip: bool) -> np.float32:
    """Within −1…1 if `clip`, where NaN counts as −1."""
    above = output if output > -ONE else -ONE
    return (above if above < ONE else ONE) if clip else output


@register_jitable(inline="always")
def _moments(instruction: Words, context: Words, clip: bool) -> None:
    sums, outputs, targets, weights = _operands(instruction, context)
    # Summing distances from the first output keeps the variance when it is tiny beside the mean.
    origin = _limited(outputs[0], clip)
    weight = target = first = second = cross = ZERO
    for case in range(len(outputs)):
        distance = _limited(outputs[case], clip) - origin
        weighted = weights[case] * distance
        weight += weights[case]
        target += weights[case] * targets[case]
        first += weighted
        second += weighted * distance
        cross += weighted * targets[case]
    shift = np.float64(origin)
    sums[0] += weight
    sums[1] += target
    sums[2] += first + shift * weight
    sums[3] += second + shift * (2.0 * first + shift * weight)
    sums[4] += cross + shift * target


def moments(instruction: Words, context: Words) -> None:
    """Σ w, Σ w·t, Σ w·o, Σ w·o² and Σ w·o·t."""
    _moments(instruction, context, False)


def clipped_moments(instruction: Words, context: Words) -> None:
    _moments(instruction, context, True)
