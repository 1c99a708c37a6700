"""Pool a stack of planes, of shape (count, height, width), over a grid of cells."""

import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel
from gpvision.vision.planes.kernels import halve

# What a pixel votes for.
DIRECTION, PATTERN, UNIFORM_PATTERN, TONE = range(4)
BINS = (8, 16, 10, 24)
MEAN, HIGHEST, LOWEST = range(3)
# A neighbour is brighter if it leads by more than this, so that rounding makes no pattern on a flat plane.
LEAD = np.float32(0.001)
_ROOT_OF_TWO, _ONE, _MIDDLE_TONE = np.float32(2**0.5), np.float32(1), np.float32((BINS[TONE] - 1) / 2)


@kernel
def halved(out: np.ndarray, stack: np.ndarray) -> None:
    for picture in range(len(stack)):
        halve(out[picture], stack[picture])


@kernel
def histograms(stack: np.ndarray, vote: int, rows: int, columns: int) -> np.ndarray:
    """The mean vote by picture, row, column and bin. A pixel shares its vote among the four nearest cells."""
    count, height, width = stack.shape
    size = BINS[vote]
    row_of, row_shares = _cell_shares(height, rows)
    column_of, column_shares = _cell_shares(width, columns)
    out = np.empty((count, rows, columns, size), np.float32)
    # A row's votes go to two bands, each as wide as the plane. A band is pooled across once it is complete.
    upper, lower = np.zeros(width * size, np.float32), np.zeros(width * size, np.float32)
    cells, lines = np.empty((columns + 1) * size, np.float32), np.empty((3, width + 2), np.float32)
    places, votes = np.empty((2, width), np.uint32), np.ones((2, width), np.float32)
    for picture in range(count):
        plane = stack[picture]
        for y in range(height):
            for k in range(0 if y == 0 else 2, 3):
                _pad(lines[(y + k) % 3], plane[min(max(y + k - 1, 0), height - 1)])
            above, own, below = lines[y % 3], lines[(y + 1) % 3], lines[(y + 2) % 3]
            if vote == DIRECTION:
                _directions(places, votes, above, own, below)
            elif vote == PATTERN:
                _patterns(places, above, own, below)
            elif vote == UNIFORM_PATTERN:
                _uniform_patterns(places, above, own, below)
            else:
                _tones(places, votes, own)
            to_upper, to_lower = row_shares[y]
            for k in range(2 if vote in (DIRECTION, TONE) else 1):
                for x in range(width):
                    place, weight = np.uint64(x * size) + places[k, x], votes[k, x]
                    upper[place] += to_upper * weight
                    lower[place] += to_lower * weight
            if y == height - 1 or row_of[y + 1] > row_of[y]:
                _pool_across(cells, upper, column_of, column_shares, size)
                out[picture, row_of[y]] = cells[: columns * size].reshape(columns, size)
                upper, lower = lower, upper
                lower[:] = 0
    return out


@register_jitable
def _cell_shares(side: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the last cell whose centre is not beyond it, and its share in that cell and in the next."""
    firsts, shares, totals = np.empty(side, np.int64), np.empty((side, 2), np.float32), np.zeros(cells + 1)
    for pixel in range(side):
        place = max((2 * pixel + 1) * cells - side, 0)
        firsts[pixel] = min(place // (2 * side), cells - 1)
        shares[pixel, 1] = place % (2 * side) / (2 * side) if firsts[pixel] < cells - 1 else 0
        shares[pixel, 0] = 1 - shares[pixel, 1]
        totals[firsts[pixel]] += shares[pixel, 0]
        totals[firsts[pixel] + 1] += shares[pixel, 1]
    totals[cells] = 1
    for pixel in range(side):
        shares[pixel, 0] /= totals[firsts[pixel]]
        shares[pixel, 1] /= totals[firsts[pixel] + 1]
    return firsts, shares


@register_jitable(inline="always")
def _pad(line: np.ndarray, row: np.ndarray) -> None:
    for x in range(len(row)):
        line[x + 1] = row[x]
    line[0], line[len(row) + 1] = row[0], row[len(row) - 1]


@register_jitable(inline="always")
def _pool_across(
    cells: np.ndarray, band: np.ndarray, firsts: np.ndarray, shares: np.ndarray, size: int
) -> None:
    cells[:] = 0
    for x in range(len(firsts)):
        source, target = np.uint64(x * size), np.uint64(firsts[x] * size)
        for k in range(np.uint64(size)):
            cells[target + k] += shares[x, 0] * band[source + k]
            cells[target + np.uint64(size) + k] += shares[x, 1] * band[source + k]


@register_jitable(inline="always")
def _directions(
    places: np.ndarray, votes: np.ndarray, above: np.ndarray, own: np.ndarray, below: np.ndarray
) -> None:
    """The gradient is the sum of a vector along an axis and one along a diagonal, which needs no arctangent."""
    for x in range(places.shape[1]):
        across, down = own[x + 2] - own[x], below[x + 1] - above[x + 1]
        leftward, upward, steep = across < 0, down < 0, abs(down) > abs(across)
        places[0, x] = 2 + upward if steep else leftward
        places[1, x] = 4 + 2 * upward + leftward
        votes[0, x] = abs(abs(across) - abs(down))
        votes[1, x] = _ROOT_OF_TWO * (abs(across) if steep else abs(down))


@register_jitable(inline="always")
def _patterns(places: np.ndarray, above: np.ndarray, own: np.ndarray, below: np.ndarray) -> None:
    for x in range(places.shape[1]):
        bar = own[x + 1] + LEAD
        places[0, x] = (
            (above[x + 1] > bar) + 2 * (own[x + 2] > bar) + 4 * (below[x + 1] > bar) + 8 * (own[x] > bar)
        )


@register_jitable(inline="always")
def _uniform_patterns(places: np.ndarray, above: np.ndarray, own: np.ndarray, below: np.ndarray) -> None:
    """How many of the eight neighbours are brighter if they form one arc, and otherwise 9."""
    for x in range(places.shape[1]):
        bar = own[x + 1] + LEAD
        a, b, c, d = above[x] > bar, above[x + 1] > bar, above[x + 2] > bar, own[x + 2] > bar
        e, f, g, h = below[x + 2] > bar, below[x + 1] > bar, below[x] > bar, own[x] > bar
        arcs = (a > b) + (b > c) + (c > d) + (d > e) + (e > f) + (f > g) + (g > h) + (h > a)
        places[0, x] = 9 if arcs > 1 else a + b + c + d + e + f + g + h


@register_jitable(inline="always")
def _tones(places: np.ndarray, votes: np.ndarray, own: np.ndarray) -> None:
    """The bins lie evenly over the signed root of values from −1 to 1, as filters give mostly small ones."""
    for x in range(places.shape[1]):
        root = np.sqrt(abs(own[x + 1])) if abs(own[x + 1]) < _ONE else _ONE
        place = ((-root if own[x + 1] < 0 else root) + _ONE) * _MIDDLE_TONE
        first = min(np.int32(place), np.int32(BINS[TONE] - 2))
        places[0, x], places[1, x] = first, first + 1
        votes[1, x] = place - np.float32(first)
        votes[0, x] = _ONE - votes[1, x]


@kernel
def pooled(stack: np.ndarray, statistic: int, rows: int, columns: int) -> np.ndarray:
    """One statistic by picture, row and column. Of n cells on m pixels, the i-th begins at ⌊i·m / n⌋."""
    count, height, width = stack.shape
    out, band = np.empty((count, rows, columns), np.float32), np.empty(width, np.float32)
    for picture in range(count):
        for row in range(rows):
            top, bottom = row * height // rows, (row + 1) * height // rows
            for x in range(width):
                band[x] = stack[picture, top, x]
            for y in range(top + 1, bottom):
                for x in range(width):
                    band[x] = _folded(statistic, band[x], stack[picture, y, x])
            for column in range(columns):
                left, right = column * width // columns, (column + 1) * width // columns
                value = band[left]
                for x in range(left + 1, right):
                    value = _folded(statistic, value, band[x])
                out[picture, row, column] = value / (
                    (bottom - top) * (right - left) if statistic == MEAN else 1
                )
    return out


@register_jitable
def _folded(statistic: int, a: float, b: float) -> float:
    return a + b if statistic == MEAN else a if (a > b if statistic == HIGHEST else a < b) else b
