"""What an object looks like, by which it is found within a blob that it shares with others.

After Senior et al., "Appearance models for occlusion handling", 2006. A template is a grid over the object's box.
Each cell has the object's colour there, and the share of the time in which the object covered it.
"""

from typing import NamedTuple

import numpy as np

from gpvision.jit import kernel

CELLS = 12
_SHARE = 3
# The summed difference of blue, green and red at which colours count as wholly unlike.
_UNLIKE = 120.0
# What a cell costs on background, and behind an object that was placed earlier. A wrong colour costs 1.
_ON_BACKGROUND, _HIDDEN = 1.0, 0.6
# What it costs to lie one box's size from the expected place, and the farthest that is tried, in cells.
_STRAYING, _REACH = 1.0, 5
_TAKEN = 1

# Left, top, right and bottom, in the frame's pixels.
Corners = tuple[float, float, float, float]


class Evidence(NamedTuple):
    """A frame's BGR pixels and its 0/255 mask, each at any size, and the frame's own height and width."""

    pixels: np.ndarray
    mask: np.ndarray
    height: int
    width: int


def blank_template() -> np.ndarray:
    return np.zeros((CELLS, CELLS, 4), np.float32)


@kernel
def _cells(start: float, end: float, side: int, frame_side: int, margin: int) -> np.ndarray:
    """The pixel under each cell of a row of the grid and `margin` more at each end, or -1 beyond the frame."""
    pixels = np.empty(CELLS + 2 * margin, np.int64)
    for cell in range(len(pixels)):
        place = (start + (cell - margin + 0.5) * (end - start) / CELLS) * side / frame_side
        pixels[cell] = int(place) if 0 <= place < side else -1
    return pixels


@kernel
def sample(
    box: Corners, margin: int, pixels: np.ndarray, mask: np.ndarray, height: int, width: int
) -> np.ndarray:
    """A grid of colours, each followed by the mask's value, which is `_TAKEN` beyond the frame."""
    left, top, right, bottom = box
    ys, xs = (
        _cells(top, bottom, len(pixels), height, margin),
        _cells(left, right, pixels.shape[1], width, margin),
    )
    rows, columns = (
        _cells(top, bottom, len(mask), height, margin),
        _cells(left, right, mask.shape[1], width, margin),
    )
    grid = np.full((len(ys), len(xs), 4), _TAKEN, np.float32)
    for i in range(len(ys)):
        for j in range(len(xs)):
            if min(ys[i], xs[j], rows[i], columns[j]) >= 0:
                for band in range(3):
                    grid[i, j, band] = pixels[ys[i], xs[j], band]
                grid[i, j, _SHARE] = mask[rows[i], columns[j]]
    return grid


@kernel
def learn(template: np.ndarray, grid: np.ndarray, rate: float) -> None:
    for i in range(CELLS):
        for j in range(CELLS):
            cell, weight = template[i, j], rate * (grid[i, j, _SHARE] > _TAKEN)
            cell[_SHARE] = (1 - rate) * cell[_SHARE] + weight
            if weight:
                for band in range(3):
                    cell[band] += weight / cell[_SHARE] * (grid[i, j, band] - cell[band])


@kernel
def misfit(template: np.ndarray, grid: np.ndarray, down: int, across: int) -> tuple[float, float]:
    """With the template's corner at that cell: its mean cost from 0 to 1, and the share that is in view."""
    cost, seen, total = 0.0, 0.0, 1e-6
    for i in range(CELLS):
        for j in range(CELLS):
            y, x, share = np.uint32(down + i), np.uint32(across + j), template[i, j, _SHARE]
            total += share
            if grid[y, x, _SHARE] > _TAKEN:
                difference = 0.0
                for band in range(3):
                    difference += abs(grid[y, x, band] - template[i, j, band])
                cost, seen = cost + share * min(difference / _UNLIKE, 1), seen + share
            else:
                cost += share * (_HIDDEN if grid[y, x, _SHARE] else _ON_BACKGROUND)
    return cost / total, seen / total


@kernel
def locate(
    template: np.ndarray, box: Corners, pixels: np.ndarray, mask: np.ndarray, height: int, width: int
) -> tuple[float, float, Corners]:
    """The best place near the box: its cost, the share of the object that is in view there, and its box."""
    grid, best = sample(box, _REACH, pixels, mask, height, width), (np.inf, 0.0, 0, 0)
    for down in range(-_REACH, _REACH + 1):
        for across in range(-_REACH, _REACH + 1):
            straying = _STRAYING * (down * down + across * across) / CELLS**2
            if straying < best[0]:
                cost, seen = misfit(template, grid, down + _REACH, across + _REACH)
                best = (cost + straying, seen, down, across) if cost + straying < best[0] else best
    left, top, right, bottom = box
    x, y = best[3] * (right - left) / CELLS, best[2] * (bottom - top) / CELLS
    return best[0], best[1], (left + x, top + y, right + x, bottom + y)


@kernel
def take(template: np.ndarray, box: Corners, mask: np.ndarray, height: int, width: int) -> None:
    """Mark in the mask the pixels that the object covers there, so that no other is found on them."""
    across, down = mask.shape[1] / width, len(mask) / height
    left, top, right, bottom = box[0] * across, box[1] * down, box[2] * across, box[3] * down
    for y in range(max(0, round(top)), min(len(mask), round(bottom))):
        i = max(0, min(int((y + 0.5 - top) / (bottom - top) * CELLS), CELLS - 1))
        for x in range(max(0, round(left)), min(mask.shape[1], round(right))):
            j = max(0, min(int((x + 0.5 - left) / (right - left) * CELLS), CELLS - 1))
            if mask[y, x] and template[i, j, _SHARE] > 0.4:
                mask[y, x] = _TAKEN
