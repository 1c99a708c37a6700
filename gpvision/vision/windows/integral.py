"""A cascade of evolved teams, run on every window of a tile.

A program sees a window with a mean of 0 and a spread of 1. Each region that it reads is four reads of an
integral picture here, and the engine does the arithmetic on a table of those means.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp import Language, Program, Team
from gpvision.gp.kernels.regions import span
from gpvision.gp.language.operations import REGIONS
from gpvision.jit import kernel
from gpvision.simd import lane_sums

SIDE = 20
# In grey levels. A window with less spread shows nothing, and this much is added so that noise stays small.
LEAST_SPREAD = 3.0
# Few enough that the table of their regions' means stays near the processor.
_WINDOWS_AT_ONCE = 6144

_sums = lane_sums(lambda values: (values, values * values))


@kernel
def standardised(windows: np.ndarray) -> np.ndarray:
    """Float32 windows with a mean of 0 and a spread of nearly 1."""
    result = np.empty(windows.shape, np.float32)
    for index in range(len(windows)):
        values, out = windows[index].ravel(), result[index].ravel()
        total, squares = _sums(values)
        mean = total / np.float32(len(values))
        gain = np.float32(1 / np.sqrt(squares / len(values) - mean * mean + LEAST_SPREAD**2))
        for k in range(len(values)):
            out[k] = (values[k] - mean) * gain
    return result


class CascadeStage:
    """A window goes on if the team scores it above `threshold`."""

    def __init__(self, team: Team, threshold: float) -> None:
        self.team, self.threshold = team, threshold
        self.regions, self.program = _on_region_means(team)


class CascadeJudge:
    """Scores a window by how far it passes the last stage. It has its own buffers, so make one a thread."""

    def __init__(self, stages: Sequence[CascadeStage]) -> None:
        # The stages take turns, so one table serves them all.
        rows = max((len(stage.regions) for stage in stages), default=0)
        table = np.empty((rows, _WINDOWS_AT_ONCE), np.float32)
        self._runs = [(stage, stage.program.compile(), table[: len(stage.regions)]) for stage in stages]

    def __call__(self, tile: np.ndarray, stride: int) -> np.ndarray:
        pixels, sums, squares = _planes(tile, stride)
        rows, columns = ((size - SIDE) // stride + 1 for size in tile.shape)
        windows = _all_windows(sums, squares, rows, columns)
        places, _, gains = windows
        count, margins = len(places), gains.copy()
        for stage, program, table in self._runs:
            for start in range(0, count, _WINDOWS_AT_ONCE):
                end = min(start + _WINDOWS_AT_ONCE, count)
                _region_means(pixels, sums, stage.regions, windows, start, end, table)
                margins[start:end] = program.on_columns(table, end - start)
            count = _keep_passing(windows, margins, count, np.float32(stage.threshold))
        grid = np.zeros((rows, sums.shape[-1]), np.float32)
        grid.ravel()[places[:count]] = margins[:count]
        return grid[:, :columns]


def _on_region_means(team: Team) -> tuple[np.ndarray, Program]:
    """The regions that the team reads, as left, top, width and height, and the team as one tree on their means."""
    program = team.as_program()
    columns: dict[tuple[int, int, int, int], int] = {}
    nodes, rewritten = iter(program), []
    for node in nodes:
        if node.name in ("MAX", "MIN"):
            raise InputError(f"a cascade cannot scan with {node.name}; use AVG")
        if node.name == "AVG":
            x0, y0, x1, y1 = (np.float32(next(nodes).value) for _ in range(4))
            (left, width), (top, height) = span(x0, x1, SIDE), span(y0, y1, SIDE)
        elif not node.arity and isinstance(node.value, str):
            (top, left), width, height = divmod(program.language.input_indices[node.value], SIDE), 1, 1
        else:
            rewritten.append(node)
            continue
        column = columns.setdefault((left, top, width, height), len(columns))
        rewritten.append(gp.Terminal(f"Att[{column}]", True, float))
    regions = np.array(list(columns) or [(0, 0, 1, 1)])
    arithmetic = [each.name for each in program.language.primitives if each.name not in REGIONS]
    language = Language(arithmetic, len(regions))
    return regions, Program.from_genes(language.encode(rewritten), language)


@kernel
def _planes(tile: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each corner, the pixel that starts there, and the sums of those above and left and of their squares.

    Corner (x, y) is at [y % stride, x % stride, y // stride, x // stride]. So the same corner of neighbouring
    windows is neighbouring in memory, and one vector load serves eight windows. Sums may wrap around, which
    leaves their differences right.
    """
    height, width = tile.shape
    shape = stride, stride, height // stride + 1, width // stride + 1
    pixels, sums, squares = np.zeros(shape, np.uint8), np.zeros(shape, np.uint32), np.zeros(shape, np.uint32)
    above, above_squared = np.zeros(width + 1, np.uint32), np.zeros(width + 1, np.uint32)
    for y in range(height):
        total = total_squared = np.int64(0)
        for x in range(width):
            pixel = np.int64(tile[y, x])
            total += pixel
            total_squared += pixel * pixel
            above[x + 1] += total
            above_squared[x + 1] += total_squared
        _deal(tile[y], y, pixels)
        _deal(above, y + 1, sums)
        _deal(above_squared, y + 1, squares)
    return pixels, sums, squares


@kernel
def _deal(row: np.ndarray, y: int, planes: np.ndarray) -> None:
    stride = len(planes)
    for phase in range(stride):
        out = planes[y % stride, phase, y // stride]
        for column in range((len(row) - 1 - phase) // stride + 1):
            out[column] = row[np.uint64(phase + stride * column)]


# For each window still in play: its place in a plane of the integral picture, its mean, and its gain.
_Windows = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel
def _all_windows(sums: np.ndarray, squares: np.ndarray, rows: int, columns: int) -> _Windows:
    """A window at every place. Those that are blank, or run over the end of a row, have a gain of 0."""
    pitch = sums.shape[-1]
    places = np.arange((rows - 1) * pitch + columns).astype(np.uint32)
    means, gains = np.empty(len(places), np.float32), np.empty(len(places), np.float32)
    _box_means(sums, (0, 0, SIDE, SIDE), places, means)
    _box_means(squares, (0, 0, SIDE, SIDE), places, gains)
    least = np.float32(LEAST_SPREAD**2)
    for k in range(len(places)):
        variance = gains[k] - means[k] * means[k]
        gains[k] = np.float32(1) / np.sqrt(variance + least) if variance > least else np.float32(0)
    for row in range(rows):
        gains[row * pitch + columns : (row + 1) * pitch] = 0
    return places, means, gains


@kernel
def _region_means(
    pixels: np.ndarray,
    sums: np.ndarray,
    regions: np.ndarray,
    windows: _Windows,
    start: int,
    end: int,
    table: np.ndarray,
) -> None:
    places, means, gains = windows[0][start:end], windows[1][start:end], windows[2][start:end]
    for index in range(len(regions)):
        left, top, width, height = regions[index]
        out = table[index]
        if width * height == 1:
            _pixel_values(_from_corner(pixels, left, top), places, out)
        else:
            _box_means(sums, (left, top, width, height), places, out)
        for k in range(len(places)):
            out[k] = (out[k] - means[k]) * gains[k]


@kernel
def _pixel_values(pixels: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    if _unbroken(places):
        pixels = pixels[places[0] :]
        for k in range(len(places)):
            out[k] = pixels[k]
    else:
        for k in range(len(places)):
            out[k] = pixels[places[k]]


@kernel
def _box_means(sums: np.ndarray, box: tuple[int, int, int, int], places: np.ndarray, out: np.ndarray) -> None:
    """The mean of one box in each window."""
    left, top, width, height = box
    a, b = _from_corner(sums, left, top), _from_corner(sums, left + width, top)
    c, d = _from_corner(sums, left, top + height), _from_corner(sums, left + width, top + height)
    share, first = np.float32(1 / (width * height)), places[0]
    if _unbroken(places):
        a, b, c, d = a[first:], b[first:], c[first:], d[first:]
        for k in range(len(places)):
            out[k] = np.float32(np.int32(d[k] - c[k] - b[k] + a[k])) * share
    else:
        for k in range(len(places)):
            at = places[k]
            out[k] = np.float32(np.int32(d[at] - c[at] - b[at] + a[at])) * share


@kernel
def _unbroken(places: np.ndarray) -> bool:
    """Whether the ascending places are all neighbours, as in the first stage, so that reading them vectorises."""
    return places[-1] - places[0] == len(places) - 1


@kernel
def _from_corner(planes: np.ndarray, x: int, y: int) -> np.ndarray:
    """The value at that corner of each window, by the window's place."""
    stride, pitch = len(planes), planes.shape[-1]
    return planes[y % stride, x % stride].ravel()[y // stride * pitch + x // stride :]


@kernel
def _keep_passing(windows: _Windows, scores: np.ndarray, count: int, threshold: np.float32) -> Any:
    """Move the windows that pass to the front, turn their scores into margins, and count them."""
    places, means, gains = windows
    kept = np.uint64(0)
    for k in range(count):
        place, mean, gain, margin = places[k], means[k], gains[k], scores[k] - threshold
        places[kept], means[kept], gains[kept], scores[kept] = place, mean, gain, margin
        kept += np.uint64((margin > 0) & (gain > 0))
    return np.int64(kept)
