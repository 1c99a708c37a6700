"""Fitness cases: the rows of a table, a stack of cutouts, or windows on a picture."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError

MAX_VALUES = 2**32


def floats(values: ArrayLike, order: Literal["C", "F"] = "C") -> np.ndarray:
    """Contiguous and aligned float32, as the kernels need. It is not copied if it is that already."""
    return np.require(values, np.float32, [order, "A", "E"])


@dataclass(frozen=True, eq=False)
class Cases:
    """Fitness cases as the kernels read them. Make them with `Cases.of(array)` or `Cases.windows(...)`.

    Input k of case i is `values[origins[i] + offsets[k]]`, so overlapping windows need no copies.
    `shape` is one case's: (columns,), (height, width) or (planes, height, width). A table is stored column by
    column and has no `origins`. Rows of a cutout lie `row_stride` values apart.
    """

    values: np.ndarray
    offsets: np.ndarray
    origins: np.ndarray | None
    count: int
    shape: tuple[int, ...]
    row_stride: int = 0

    def __post_init__(self) -> None:
        flags = self.values.flags
        if self.values.dtype != np.float32 or not (flags.aligned and flags.contiguous):
            raise InputError("the values of cases must be a contiguous, aligned float32 array")
        if self.values.size > MAX_VALUES:
            raise InputError(f"the cases hold {self.values.size:,} values; the limit is {MAX_VALUES:,}")

    def __len__(self) -> int:
        return self.count

    @classmethod
    def of(cls, data: "Cases | ArrayLike") -> "Cases":
        """From a table, or a stack of cutouts with or without planes.

        A float32 table in Fortran order, or a float32 stack in C order, is used without a copy.
        """
        if isinstance(data, Cases):
            return data
        array = np.asarray(data)
        if not 2 <= array.ndim <= 4 or 0 in array.shape[1:]:
            raise InputError(f"cases must be a table or a stack of cutouts, not shape {array.shape}")
        count, shape = len(array), array.shape[1:]
        inputs = np.arange(np.prod(shape))
        with np.errstate(over="ignore"):
            values = floats(array, "F" if array.ndim == 2 else "C").ravel("K")
        if array.ndim == 2:
            return cls(values, inputs * count, None, count, shape)
        origins = (np.arange(count) * len(inputs)).astype(np.uint32)
        return cls(values, inputs, origins, count, shape, shape[-1])

    @classmethod
    def windows(
        cls, picture: np.ndarray, window: tuple[int, ...], tops: ArrayLike, lefts: ArrayLike
    ) -> "Cases":
        """Windows of (height, width) on a picture of shape (height, width) or (planes, height, width).

        A contiguous float32 picture is not copied, so the cases follow later changes to it.
        """
        picture, tops, lefts = floats(picture), np.ravel(tops), np.ravel(lefts)
        (height, width), shape = picture.shape[-2:], (*picture.shape[:-2], *window)
        if np.any((tops < 0) | (lefts < 0) | (tops > height - window[0]) | (lefts > width - window[1])):
            raise InputError(f"a window of {window[1]}×{window[0]} leaves the picture of {width}×{height}")
        offsets = np.ravel_multi_index(tuple(np.indices(shape)), picture.shape).ravel()
        origins = (tops.astype(np.int64) * width + lefts).astype(np.uint32)
        return cls(picture.ravel(), offsets, origins, len(origins), shape, width)

    def take(self, indices: np.ndarray) -> "Cases":
        """The cases at `indices`. Cutouts and windows are not copied."""
        if self.origins is None:
            return Cases.of(self.values.reshape(-1, self.count).take(indices, axis=1).T)
        origins = self.origins[indices]
        return replace(self, origins=origins, count=len(origins))

    def extremes(self) -> np.ndarray:
        """Each column's lowest and highest value, as rows. Cutouts have one row, for all their pixels."""
        columns = self.values.reshape(-1, self.count if self.origins is None else self.values.size)
        return np.column_stack((columns.min(axis=1), columns.max(axis=1)))

    def to_array(self) -> np.ndarray:
        origins = np.arange(self.count) if self.origins is None else self.origins
        return self.values[origins[:, np.newaxis] + self.offsets].reshape(self.count, *self.shape)
