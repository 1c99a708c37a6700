"""Tune trees' constants by Levenberg–Marquardt, with derivatives taken backwards through each tree.

A tree runs on all the cases at once, as one block. Where a fitness ignores scale and offset, those two are solved
exactly at every step, and the constants move only in the directions that they leave (variable projection).
"""

from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels import machine as m
from gpvision.gp.kernels.normal_equations import normal_equations, solve
from gpvision.gp.kernels.scheduling import Wiring
from gpvision.jit import kernel
from gpvision.simd import lane_sums

# What is squared: the error; the error after the best scale and offset; the same of the output within −1…1; or
# how far the output falls short of a margin of 1 on the target's side of 0.
PLAIN, SCALED, CLIPPED, HINGE = range(4)
MOST_CONSTANTS = 40
_FIRST_DAMPING, _LEAST_DAMPING = 1e-2, 1e-11
# A step that gains less than this share of the loss is the last.
_CONVERGED = 1e-3
# One that gains more than this share is not counted, for up to so many times the steps that are allowed.
_RAPID, _FREE_STEPS = 0.2, 4

_weighted_sums = lane_sums(lambda w, o, t: (w, w * o, w * t))
_co_moments = lane_sums(lambda w, o, t, o_mean: (w * (o - o_mean) * (o - o_mean), w * (o - o_mean) * t))
_weighted_squares = lane_sums(lambda w, r: w * r * r)


class Problem(NamedTuple):
    """`slopes` has, for each opcode and argument, the block function of the chain rule, or else 0."""

    signatures: np.ndarray
    wiring: Wiring
    slopes: np.ndarray
    geometry: tuple[int, int, int]
    targets: np.ndarray
    weights: np.ndarray
    residual: int


class _Tape(NamedTuple):
    """One tree's instructions in each direction, and what they read and write: a row for each node."""

    forward: np.ndarray
    backward: np.ndarray
    values: np.ndarray
    adjoints: np.ndarray
    context: np.ndarray


@kernel
def _run(instructions: np.ndarray, context: np.ndarray) -> None:
    for row in range(len(instructions)):
        m.call_block_function(
            instructions[row, m.FUNCTION], instructions[row].ctypes.data, context.ctypes.data
        )


@kernel
def _address(rows: np.ndarray, row: int) -> int:
    return int(np.int64(rows.ctypes.data)) + row * rows.strides[0] + m.FIXED


@kernel
def _tunable(tree: np.ndarray, sizes: np.ndarray, problem: Problem) -> np.ndarray:
    """The places of the constants that only differentiable nodes lie above."""
    places = []
    reached = np.ones(len(tree), np.bool_)
    for node in range(len(tree)):
        opcode, child = g.opcode_of(tree[node]), node + 1
        if opcode == g.CONSTANT and reached[node]:
            places.append(node)
        for argument in range(problem.signatures[opcode, g.ARITY]):
            reached[child] = reached[node] and problem.slopes[opcode, argument] != 0
            child += sizes[child]
    return np.array(places[:MOST_CONSTANTS], np.int64)


@kernel
def _record(tree: np.ndarray, sizes: np.ndarray, places: np.ndarray, problem: Problem, tape: _Tape) -> _Tape:
    """Run the tree once, and keep the instructions for the nodes that lie above a constant at `places`."""
    wiring, operands, varies = problem.wiring, np.empty(len(tree), np.int64), np.zeros(len(tree), np.bool_)
    varies[places] = True
    forward, backward = 0, len(tape.backward)
    for node in range(len(tree) - 1, -1, -1):
        opcode, payload, operands[node] = (
            g.opcode_of(tree[node]),
            g.payload_of(tree[node]),
            _address(tape.values, node),
        )
        if opcode < g.INPUT:
            tape.values[node] = g.value_of(tree[node])
            continue
        if opcode == g.INPUT and wiring.origins == 0:
            operands[node] = wiring.inputs[payload] + m.COLUMN
            continue
        step, child = tape.forward[forward], node + 1
        step[m.FUNCTION], step[m.OUT], step[m.ORIGINS] = (
            wiring.functions[opcode],
            operands[node],
            wiring.origins,
        )
        step[m.PIXELS] = wiring.inputs[payload if opcode == g.INPUT else wiring.planes[opcode]] + m.FIXED
        for argument in range(problem.signatures[opcode, g.ARITY]):
            step[m.ARGUMENT + argument], child = operands[child], child + sizes[child]
        _run(tape.forward[forward : forward + 1], tape.context)
        child = node + 1
        for argument in range(problem.signatures[opcode, g.ARITY]):
            if varies[child]:
                varies[node], backward = True, backward - 1
                back = tape.backward[backward]
                for column in range(m.ARGUMENT, m.PIXELS):
                    back[column] = step[column]
                back[m.FUNCTION], back[m.OUT] = (
                    problem.slopes[opcode, argument],
                    _address(tape.adjoints, child),
                )
                back[m.PIXELS], back[m.ORIGINS] = _address(tape.adjoints, node), operands[node]
            child += sizes[child]
        forward += varies[node]
    return _Tape(tape.forward[:forward], tape.backward[backward:], tape.values, tape.adjoints, tape.context)


@kernel
def _assess(
    outputs: np.ndarray, problem: Problem, fitted: np.ndarray, residuals: np.ndarray
) -> tuple[float, float]:
    """The loss, and the scale of the outputs. `fitted` becomes them as the loss sees them, less their mean."""
    targets, weights, scale, offset = problem.targets, problem.weights, 1.0, 0.0
    for case in range(len(outputs)):
        fitted[case] = outputs[case]
    if problem.residual == CLIPPED:
        for case in range(len(outputs)):
            fitted[case] = min(fitted[case], 1.0) if fitted[case] > -1 else -1.0
    if problem.residual == SCALED or problem.residual == CLIPPED:
        total, mean, offset = _weighted_sums(weights, fitted, targets)
        mean, offset = mean / total, offset / total
        variance, covariance = _co_moments(weights, fitted, targets, mean)
        scale = covariance / variance if variance > 1e-12 * total * mean * mean else 0.0
        for case in range(len(outputs)):
            fitted[case] -= mean
    for case in range(len(outputs)):
        residuals[case] = targets[case] - offset - scale * fitted[case]
    if problem.residual == HINGE:
        for case in range(len(outputs)):
            residuals[case] = 0.0 if residuals[case] * targets[case] < 0 else residuals[case]
    return _weighted_squares(weights, residuals)[0], scale


@kernel
def _jacobian(
    tape: _Tape, places: np.ndarray, kind: int, scale: float, residuals: np.ndarray, out: np.ndarray
) -> None:
    outputs, seed = tape.values[0], tape.adjoints[0]
    for case in range(len(seed)):
        is_flat = (kind == HINGE and residuals[case] == 0) or (kind == CLIPPED and not abs(outputs[case]) < 1)
        seed[case] = 0 if is_flat else 1
    _run(tape.backward, tape.context)
    for row in range(len(places)):
        slopes = tape.adjoints[places[row]]
        for case in range(len(seed)):
            out[row, case] = scale * slopes[case] if abs(slopes[case]) < np.inf else 0.0


@kernel
def _tune(
    tree: np.ndarray, places: np.ndarray, steps: int, problem: Problem, tape: _Tape, work: np.ndarray
) -> None:
    """`work` has a row of residuals, a row of ones, the fitted outputs, and then one row for each constant."""
    residuals, fitted, free = work[0], work[2], 2 if problem.residual in (SCALED, CLIPPED) else 0
    design = work[3 - free : 3 + len(places)]
    loss, scale = _assess(tape.values[0], problem, fitted, residuals)
    damping, moved = _FIRST_DAMPING, True
    gram, moment = np.empty((0, 0)), np.empty(0)
    free_steps = _FREE_STEPS * steps
    while steps and 0 < loss < np.inf and scale:
        if moved:
            _jacobian(tape, places, problem.residual, scale, residuals, design[free:])
            gram, moment = normal_equations(design, problem.weights, problem.weights * residuals)
        damped = gram.copy()
        for row in range(free, len(design)):
            damped[row, row] *= 1 + damping
        change = solve(damped, moment, 1e-13)
        for row, place in enumerate(places):
            tape.values[place] = np.float32(g.value_of(tree[place]) + change[free + row])
        _run(tape.forward, tape.context)
        new_loss, new_scale = _assess(tape.values[0], problem, fitted, residuals)
        moved, is_free = new_loss < loss, free_steps > 0 and new_loss < (1 - _RAPID) * loss
        steps, free_steps = steps - (not is_free), free_steps - is_free
        if moved:
            for place in places:
                tree[place] = g.constant_gene(g.CONSTANT, tape.values[place, 0])
            if new_loss > (1 - _CONVERGED) * loss:
                break
            loss, scale = new_loss, new_scale
        damping = max(damping / 30, _LEAST_DAMPING) if moved else damping * 20


@kernel
def tune_constants(
    genes: np.ndarray, lengths: np.ndarray, rows: np.ndarray, steps: int, problem: Problem
) -> None:
    """Tune each tree at `rows` in place, by `steps` slow steps and more rapid ones. No loss here rises."""
    room, cases = genes.shape[1], len(problem.targets)
    instructions = np.zeros((2, room, m.INSTRUCTION_WIDTH), np.int64)
    numbers, context = np.empty((2, room, cases), np.float32), np.zeros(m.CONTEXT_WIDTH, np.int64)
    context[m.COUNT] = cases
    context[m.HEIGHT], context[m.WIDTH], context[m.ROW_STRIDE] = problem.geometry
    blank = _Tape(instructions[0], instructions[1], numbers[0], numbers[1], context)
    work, measures = np.ones((3 + min(room, MOST_CONSTANTS), cases)), np.empty((2, room), np.int64)
    for row in rows:
        tree = genes[row, : lengths[row]]
        g.measure(tree, problem.signatures, measures[0], measures[1])
        places = _tunable(tree, measures[0], problem)
        if len(places):
            _tune(tree, places, steps, problem, _record(tree, measures[0], places, problem, blank), work)
