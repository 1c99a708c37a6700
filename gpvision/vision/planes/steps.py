"""Run many operations in one call. A frame takes over a hundred, and a call from Python costs as much as most."""

from collections.abc import Mapping

import numba
import numpy as np

from gpvision.gp import Program
from gpvision.gp.kernels.machine import call_block_function, pointer_to
from gpvision.jit import kernel
from gpvision.vision.planes import kernels
from gpvision.vision.planes.fusing import fused
from gpvision.vision.planes.graph import FOLDS, NEIGHBOURS, Graph, Plane
from gpvision.vision.planes.squares import STATISTICS, fold_squares
from gpvision.vision.planes.store import Store, plane_at
from gpvision.vision.planes.taps import fold_taps, tap_table

_OPERATIONS = ("fused", "channel", "square", "halve", "double", "mean", "neighbour", "fold")
_FUSED, _CHANNEL, _SQUARE, _HALVE, _DOUBLE, _MEAN, _NEIGHBOUR, _FOLD = range(8)
# A step's columns: the operation, the type of what `channel` writes or `halve` reads, three constants,
# and then the rows of its output and its inputs in the store.
_TYPE, _CONSTANTS, _PLANES = 1, 2, 5
_TYPES = (np.float32, np.uint8, np.int8)
_FLOAT, _UNSIGNED, _SIGNED = range(3)


def encoded(planes: list[Plane], programs: Mapping[str, Program], graph: Graph, store: Store) -> np.ndarray:
    """`programs` has what each map and each decision computes."""
    most_inputs = max((len(plane.inputs) for plane in planes), default=0)
    steps = np.zeros((len(planes), _PLANES + 2 + most_inputs), np.int64)
    for step, plane in zip(steps, planes, strict=True):
        operation, constants = plane.operation, plane.weights
        if plane.name in programs:
            operation, constants = "fused", (fused(plane, programs[plane.name], graph, store).address,)
        elif operation in STATISTICS:
            operation, constants = "square", (list(STATISTICS).index(operation),)
        elif operation in NEIGHBOURS:
            operation, constants = "neighbour", NEIGHBOURS[operation]
        elif operation in FOLDS:
            taps = tap_table(plane.taps)
            operation, constants = "fold", (taps.ctypes.data, len(taps), FOLDS.index(operation))
        step[0] = _OPERATIONS.index(operation)
        step[_TYPE] = _TYPES.index(store[(*plane.inputs, plane.name)[0]].dtype.type)
        step[_CONSTANTS:][: len(constants)] = constants
        step[_PLANES:][: 1 + len(plane.inputs)] = store.rows([plane.name, *plane.inputs])
    return steps


@kernel
def run_steps(steps: np.ndarray, table: np.ndarray, bands: np.ndarray) -> None:
    for step in steps:
        operation, a, b, c = step[0], step[_CONSTANTS], step[_CONSTANTS + 1], step[_CONSTANTS + 2]
        out, source = plane_at(table, step[_PLANES]), plane_at(table, step[_PLANES + 1])
        if operation == _FUSED:
            call_block_function(a, step[_PLANES:].ctypes.data, table.ctypes.data)
        elif operation == _CHANNEL and step[_TYPE] == _FLOAT:
            kernels.channel(out, bands, a, b, c)
        elif operation == _CHANNEL:
            kernels.channel(plane_at(table, step[_PLANES], np.uint8), bands, a, b, c)
        elif operation == _SQUARE:
            fold_squares(out, source, a)
        elif operation == _HALVE and step[_TYPE] == _UNSIGNED:
            kernels.halve(out, plane_at(table, step[_PLANES + 1], np.uint8))
        elif operation == _HALVE and step[_TYPE] == _SIGNED:
            kernels.halve(out, plane_at(table, step[_PLANES + 1], np.int8))
        elif operation == _HALVE:
            kernels.halve(out, source)
        elif operation == _DOUBLE:
            kernels.double(out, source)
        elif operation == _MEAN:
            kernels.mean(out, source)
        elif operation == _FOLD:
            fold_taps(out, source, numba.carray(pointer_to(a), (b, 3), np.float32), c)
        else:
            kernels.neighbour(out, source, a, b)
