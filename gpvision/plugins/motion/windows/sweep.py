"""Applying a cutout classifier to whole frames: sweep a window over M, and let the windows vote on each pixel."""

from collections.abc import Sequence

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Program
from gpvision.jit import kernel
from gpvision.plugins.motion.calibration import Calibration
from gpvision.plugins.motion.detector import MaskStream
from gpvision.plugins.motion.windows.motion_value import MOTION, motion_graph
from gpvision.vision.blobs import Blob
from gpvision.vision.planes.runtime import Runtime


class _Axis:
    """The stretches of one axis within which pixels lie in the same windows."""

    def __init__(self, size: int, window: int, overlap: int) -> None:
        # Evenly spaced, with one more at the far edge if those fall short of it.
        self.starts = np.unique(np.r_[np.arange(0, size - window + 1, window - overlap), size - window])
        self.edges = np.unique(np.r_[self.starts, self.starts + window])
        first, end = (self.starts.searchsorted(self.edges[:-1] - reach, "right") for reach in (window, 0))
        self.windows = np.column_stack((first, end))

    def stretches(self, start: int, length: int) -> slice:
        return slice(self.edges.searchsorted(start, "right") - 1, self.edges.searchsorted(start + length))


@kernel
def _shares(outputs: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each pair of stretches, the share of its windows whose output is above 0."""
    shares, votes = np.empty((len(rows), len(columns)), np.float32), np.zeros(outputs.shape[1] + 1, np.int64)
    for i, (top, bottom) in enumerate(rows):
        for x in range(outputs.shape[1]):
            votes[x + 1] = votes[x]
            for y in range(top, bottom):
                votes[x + 1] += outputs[y, x] > 0
        for j in range(len(columns)):
            left, right = columns[j, 0], columns[j, 1]
            shares[i, j] = (votes[right] - votes[left]) / ((bottom - top) * (right - left))
    return shares


@kernel
def _majority(shares: np.ndarray, row_edges: np.ndarray, column_edges: np.ndarray) -> np.ndarray:
    mask, row = np.empty((row_edges[-1], column_edges[-1]), np.uint8), np.empty(column_edges[-1], np.uint8)
    for i in range(len(shares)):
        row[:] = 0
        for j in range(shares.shape[1]):
            if shares[i, j] > 0.5:
                row[column_edges[j] : column_edges[j + 1]] = 255
        for y in range(row_edges[i], row_edges[i + 1]):
            for x in range(len(row)):
                mask[y, x] = row[x]
    return mask


class WindowGrid:
    """The windows that are swept over frames of one shape, and their vote on each pixel."""

    def __init__(self, shape: tuple[int, int], window: int, overlap: int) -> None:
        if min(shape) < window:
            raise InputError(
                f"frames of {shape[1]}×{shape[0]} are smaller than the model's window of {window}"
            )
        self.rows, self.columns = (_Axis(size, window, overlap) for size in shape)
        self.corners = np.meshgrid(self.rows.starts, self.columns.starts, indexing="ij")

    def mask(self, outputs: np.ndarray) -> np.ndarray:
        """From the program's output at each of `corners`."""
        self.shares = _shares(outputs, self.rows.windows, self.columns.windows)
        return _majority(self.shares, self.rows.edges, self.columns.edges)


class Sweep(MaskStream):
    """A pixel moves when more of its windows say so than not. A new frame size starts afresh."""

    def __init__(
        self, program: Program, history: int, overlap: int, calibration: Calibration | None = None
    ) -> None:
        super().__init__(calibration)
        self._classifier, self._window = program.compile(), program.language.shape[0]
        self._history, self._overlap = history, overlap
        self._shape = (0, 0)

    def _prepare(self, shape: tuple[int, int]) -> None:
        self._grid, self._shape = WindowGrid(shape, self._window, self._overlap), shape
        self._runtime = Runtime(motion_graph(self._history), [MOTION], shape)

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        if frame.shape[:2] != self._shape:
            self._prepare(frame.shape[:2])
        self._runtime.feed(frame)
        return self._grid.mask(self._classifier.on_windows(self._runtime[MOTION], *self._grid.corners))

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        """The share of a pixel's windows that saw motion, on average over the blob."""
        rows, columns = self._grid.rows.stretches, self._grid.columns.stretches
        boxes = (self._grid.shares[rows(blob.y, blob.height), columns(blob.x, blob.width)] for blob in blobs)
        return [float(shares[shares > 0.5].mean()) for shares in boxes]
