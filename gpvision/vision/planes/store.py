"""The planes' memory, as Python and as compiled code see it."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels.machine import pointer_to
from gpvision.vision.planes.graph import Plane

ADDRESS, HEIGHT, WIDTH, COLUMNS = range(4)
# The pixels that a fused loop handles at once, and the bytes in a cache line.
LANES, _LINE = 16, 64


def storage_types(planes: Sequence[Plane], outputs: Iterable[str]) -> dict[str, type]:
    """Bytes where they hold the values exactly and every reader takes them, as memory traffic sets the speed."""
    narrow: dict[str, type] = {}
    for plane in planes:
        if (plane.operation == "channel" and min(plane.weights) >= 0) or plane.whole:
            narrow[plane.name] = np.uint8
        elif plane.operation == "channel" and sum(plane.weights) == 0 and max(map(abs, plane.weights)) < 128:
            narrow[plane.name] = np.int8
    # A state shares its arrays with its source, so a chain of them has one type.
    sources = {plane.name: plane.inputs[0] for plane in planes if plane.operation == "state"}

    def origin(name: str) -> str:
        for _ in sources:
            name = sources.get(name, name)
        return name

    others = (plane for plane in planes if plane.operation not in ("map", "halve", "state"))
    wide = {origin(name) for name in (*outputs, *(name for plane in others for name in plane.inputs))}
    return {
        plane.name: np.float32 if origin(plane.name) in wide else narrow.get(origin(plane.name), np.float32)
        for plane in planes
    }


def buffers(planes: Sequence[Plane], outputs: Iterable[str], kinds: Mapping[str, Hashable]) -> dict[str, int]:
    """Each plane's buffer. The fewer there are, the more of them stay in the cache.

    After its last reader, a plane leaves its buffer to the next of its kind, which may be that reader if it is
    a map. A state leaves it only to the map that updates it.
    """
    lasting = [plane for plane in planes if plane.operation in ("state", "setting")]
    states = {plane.inputs[0]: plane.name for plane in lasting if plane.inputs}
    read_later, private = {*outputs, *states}, {*states, *(plane.name for plane in lasting)}
    last_reader = {name: plane for plane in planes for name in plane.inputs}
    numbers, slots = count(), dict[str, int]()
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    for plane in planes:
        ending = (name for name in dict.fromkeys(plane.inputs) if last_reader[name] is plane)
        done, kind = [name for name in ending if name not in read_later], kinds[plane.name]
        overwritten = done if plane.operation == "map" else []
        if plane.name in private:
            choices = [slots[name] for name in overwritten if name == states.get(plane.name)]
        else:
            alike = [slots[name] for name in overwritten if name not in private and kinds[name] == kind]
            choices = free[kind][-1:] + alike
        slots[plane.name] = slot = choices[-1] if choices else next(numbers)
        for name in done:
            if name not in private:
                free[kinds[name]].append(slots[name])
        free[kind] = [each for each in free[kind] if each != slot]
    return slots


def padded(shape: tuple[int, ...], dtype: type, *, zeroed: bool = True) -> np.ndarray:
    """An array that begins on a cache line, with room after it for a loop's last vector."""
    size = np.dtype(dtype).itemsize
    memory = (np.zeros if zeroed else np.empty)((math.prod(shape) + LANES) * size + _LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _LINE)


class Store:
    """`table` has one row a plane, so that a kernel can be told of any number of planes at once."""

    def __init__(self, planes: Sequence[Plane], outputs: Sequence[str], shape: tuple[int, int]) -> None:
        types = storage_types(planes, outputs)
        kinds = {plane.name: (plane.shape(shape), types[plane.name]) for plane in planes}
        slots = buffers(planes, outputs, kinds)
        memory = {slot: padded(*kinds[name]) for name, slot in slots.items()}
        arrays = [memory[slots[plane.name]] for plane in planes]
        self._arrays = {array.ctypes.data: array for array in arrays}
        self._rows = {plane.name: row for row, plane in enumerate(planes)}
        self.table = np.array([(array.ctypes.data, *array.shape) for array in arrays], np.int64)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[self.table[self._rows[name], ADDRESS]]

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self._arrays.values())

    def rows(self, names: Iterable[str]) -> list[int]:
        return [self._rows[name] for name in names]

    def swapping(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """The order of the table's rows in which each pair in turn has exchanged its arrays."""
        order = np.arange(len(self.table))
        for first, second in map(self.rows, pairs):
            order[[first, second]] = order[[second, first]]
        return order


@register_jitable
def plane_at(table: np.ndarray, row: int, dtype: Any = np.float32) -> np.ndarray:
    return numba.carray(pointer_to(table[row, ADDRESS]), (table[row, HEIGHT], table[row, WIDTH]), dtype)
