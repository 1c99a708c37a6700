"""Motion measured along tracks: each moving cell of a grid holds one point, followed by Lucas–Kanade.

A foot moves at twice its walker's speed for a few frames. Averaged along its track and over the neighbours
that agree with it, a point's velocity is that of the whole object.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.jit import kernel
from gpvision.plugins.anomaly.preprocessing.folds import cell_means
from gpvision.plugins.anomaly.preprocessing.sampling import Shape

CELL = 8
MOST_CELLS = 1350

_X, _Y, _VX, _VY, _AGE, _MISFIT = range(6)
# A point's velocity is its mean over about this many frames, and it is reported from LEAST_AGE on.
_MEMORY = 10
LEAST_AGE = 3
# A cell moves if it changes by this many grey levels, and this many times as much as the quiet cells.
_LEAST_CHANGE = 1.0
_NOISE_MARGIN = 3.0
# A point is lost when following it leaves a difference of this many times its cell's change.
_WORST_MISFIT = 1.5
# Neighbours within _REACH cells agree if their velocities differ by less than this share.
_REACH = 3
_AGREEMENT = 0.3
_WINDOW = (8, 8)
_PYRAMID_LEVELS = 3
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05)


class Motion(NamedTuple):
    """One entry for each cell whose point has been followed for a few frames."""

    cells: np.ndarray  # Flat indices into the grid.
    speed: np.ndarray  # In pixels a frame.
    heading: np.ndarray  # In turns, from −0.5 to 0.5.
    size: np.ndarray  # How many cells move along with this one.
    energy: np.ndarray  # Their mean change, in grey levels.
    misfit: np.ndarray  # The share of that change which is not a shift; low for a rigid object.
    age: np.ndarray  # Reaches 1 once the point's memory is full.

    def at(self, chosen: np.ndarray) -> "Motion":
        return Motion(*(field[chosen] for field in self))


def tracking_shape(shape: Shape) -> Shape:
    """The size at which frames of `shape` are tracked: whole cells, and about MOST_CELLS at most."""
    zoom = min(1 / CELL, math.sqrt(MOST_CELLS / math.prod(shape)))
    return CELL * max(2, round(shape[0] * zoom)), CELL * max(2, round(shape[1] * zoom))


class PointTracker:
    """Call it with each grey frame in turn."""

    def __init__(self) -> None:
        self._previous: np.ndarray | None = None
        self._points = np.empty((0, 6), np.float32)

    def __call__(self, grey: np.ndarray) -> Motion:
        previous, self._previous = grey if self._previous is None else self._previous, grey
        change = cell_means(cv2.absdiff(grey, previous), CELL)
        quiet = np.partition(change, change.size // 4, axis=None)[change.size // 4]
        least_change = max(_LEAST_CHANGE, _NOISE_MARGIN * float(quiet))
        grid = np.zeros((*change.shape, 6), np.float32)
        if len(self._points):
            _settle(self._points, *self._follow(previous, grey), change, least_change, grid)
        self._points = _seed(grid, change, least_change)
        cells, measures = _measure(grid, change)
        return Motion(cells, *measures)

    def _follow(self, previous: np.ndarray, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each point's new place, whether it was found, and the mean difference that is left."""
        places = self._points[:, _X : _Y + 1].copy()
        expected = places + self._points[:, _VX : _VY + 1]
        reached, found, errors = cv2.calcOpticalFlowPyrLK(
            previous,
            grey,
            places,
            expected,
            winSize=_WINDOW,
            maxLevel=_PYRAMID_LEVELS,
            criteria=_CONVERGED,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        return reached, found.ravel(), errors.ravel()


@kernel
def _settle(
    points: np.ndarray,
    places: np.ndarray,
    found: np.ndarray,
    errors: np.ndarray,
    change: np.ndarray,
    least_change: float,
    grid: np.ndarray,
) -> None:
    """Put each point that was followed into its new cell. Of two in one cell, the older stays."""
    rows, columns = change.shape
    for index, point in enumerate(points):
        x, y = places[index]
        if not (found[index] and 0 <= x < columns * CELL and 0 <= y < rows * CELL):
            continue
        row, column = int(y) // CELL, int(x) // CELL
        misfit, age, cell = errors[index] / change[row, column], point[_AGE] + 1, grid[row, column]
        if change[row, column] < least_change or misfit > _WORST_MISFIT or age <= cell[_AGE]:
            continue
        rate = 1 / min(age, _MEMORY)
        cell[_X], cell[_Y], cell[_AGE] = x, y, age
        cell[_VX] = point[_VX] + rate * (x - point[_X] - point[_VX])
        cell[_VY] = point[_VY] + rate * (y - point[_Y] - point[_VY])
        cell[_MISFIT] = point[_MISFIT] + rate * (misfit - point[_MISFIT])


@kernel
def _seed(grid: np.ndarray, change: np.ndarray, least_change: float) -> np.ndarray:
    """The points of all moving cells, with a new one in the middle of each that has none."""
    points = np.zeros((change.size, 6), np.float32)
    count = 0
    for row, column in np.ndindex(change.shape):
        if change[row, column] >= least_change:
            if grid[row, column, _AGE]:
                points[count] = grid[row, column]
            else:
                points[count, _X], points[count, _Y] = (column + 0.5) * CELL, (row + 0.5) * CELL
            count += 1
    return points[:count]


@kernel
def _measure(grid: np.ndarray, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fields of `Motion`. Neighbours count by their age, as a young point's velocity is unsure."""
    rows, columns = change.shape
    cells = np.flatnonzero(grid[:, :, _AGE] >= LEAST_AGE)
    measures = np.empty((6, len(cells)), np.float32)
    for index, cell in enumerate(cells):
        row, column = divmod(cell, columns)
        own_vx, own_vy = grid[row, column, _VX], grid[row, column, _VY]
        tolerance = _AGREEMENT**2 * (own_vx**2 + own_vy**2)
        size = vx = vy = energy = misfit = 0.0
        for r in range(max(0, row - _REACH), min(rows, row + _REACH + 1)):
            for c in range(max(0, column - _REACH), min(columns, column + _REACH + 1)):
                if (grid[r, c, _VX] - own_vx) ** 2 + (grid[r, c, _VY] - own_vy) ** 2 <= tolerance:
                    weight = min(grid[r, c, _AGE], _MEMORY) / _MEMORY
                    size += weight
                    vx += weight * grid[r, c, _VX]
                    vy += weight * grid[r, c, _VY]
                    energy += weight * change[r, c]
                    misfit += weight * grid[r, c, _MISFIT]
        measures[0, index] = math.hypot(vx, vy) / size
        measures[1, index] = math.atan2(vy, vx) / (2 * math.pi)
        measures[2, index] = size
        measures[3, index] = energy / size
        measures[4, index] = misfit / size
        measures[5, index] = min(grid[row, column, _AGE], _MEMORY) / _MEMORY
    return cells, measures
