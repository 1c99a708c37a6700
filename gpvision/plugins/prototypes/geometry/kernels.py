"""The inner loops. `columns` has one row a feature, so that a loop over points vectorises."""

import numpy as np

from gpvision.jit import kernel

# Points whose columns stay in the first-level cache while every query passes over them.
TILE = 384
LANES = 64


@kernel
def _tile_distances(query: np.ndarray, columns: np.ndarray, start: int, out: np.ndarray) -> None:
    """Sums of squared differences rather than dot products, so that equal points are at exactly 0."""
    stop, whole = start + len(out), len(query) // 4 * 4
    out[:] = 0
    for k in range(0, whole, 4):
        a, b = columns[k, start:stop], columns[k + 1, start:stop]
        c, d = columns[k + 2, start:stop], columns[k + 3, start:stop]
        p, q, r, s = query[k], query[k + 1], query[k + 2], query[k + 3]
        for j in range(len(out)):
            out[j] += ((a[j] - p) ** 2 + (b[j] - q) ** 2) + ((c[j] - r) ** 2 + (d[j] - s) ** 2)
    for k in range(whole, len(query)):
        a, p = columns[k, start:stop], query[k]
        for j in range(len(out)):
            out[j] += (a[j] - p) ** 2


@kernel
def squared_distances(queries: np.ndarray, columns: np.ndarray) -> np.ndarray:
    out = np.empty((len(queries), columns.shape[1]), np.float32)
    for start in range(0, columns.shape[1], TILE):
        for row in range(len(queries)):
            _tile_distances(queries[row], columns, start, out[row, start : start + TILE])
    return out


@kernel
def _lowest_lanes(values: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """The lanes that hold the `count` least values, and a ceiling on those. Place i is in lane i % LANES.

    Both loops vectorise, which a search that keeps its best so far cannot.
    """
    lows, ranks = np.full(LANES, np.inf, values.dtype), np.zeros(LANES, np.int32)
    for start in range(0, len(values), LANES):
        stretch = values[start : start + LANES]
        for lane in range(len(stretch)):
            lows[lane] = np.fmin(lows[lane], stretch[lane])
    for low in lows:
        for lane in range(LANES):
            ranks[lane] += low < lows[lane]
    lanes = np.flatnonzero(ranks < count)
    return lanes, lows[lanes].max() if count <= LANES else np.inf


@kernel
def smallest(block: np.ndarray, count: int) -> np.ndarray:
    """The places of each row's `count` least values, in rising order. The earlier place wins a tie."""
    places = np.zeros((len(block), count), np.int64)
    for row in range(len(block)):
        values, best, found = block[row], places[row], 0
        lanes, ceiling = _lowest_lanes(values, count)
        for start in range(0, len(values), LANES):
            for lane in lanes:
                place = start + lane
                if place >= len(values) or values[place] > ceiling:
                    continue
                if found < count or values[place] < values[best[-1]]:
                    rank, found = min(found, count - 1), found + 1
                    while rank and values[place] < values[best[rank - 1]]:
                        best[rank] = best[rank - 1]
                        rank -= 1
                    best[rank] = place
                    if found >= count:
                        ceiling = min(ceiling, values[best[-1]])
    return places


@kernel
def nearest_rivals(points: np.ndarray, class_ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For points sorted by class, each one's nearest of another class and its squared distance.

    Point i's class ends before `class_ends[i]`. Each pair is measured once, and serves both its points.
    """
    rivals, least = np.zeros(len(points), np.int32), np.full(len(points), np.inf, np.float32)
    # Floats that are not negative order as their bits do, and a minimum of integers vectorises.
    least_bits, scratch = least.view(np.int32), np.empty(TILE, np.float32)
    for tile in range(0, len(points), TILE):
        columns = points[tile : tile + TILE].T.copy()
        stop = tile + columns.shape[1]
        for i in range(stop):
            start = max(tile, class_ends[i])
            if start >= stop:
                break
            _tile_distances(points[i], columns, start - tile, scratch[: stop - start])
            bits, theirs = scratch[: stop - start].view(np.int32), least_bits[start:stop]
            mine, gain = least_bits[i], np.int32(0)
            for j in range(len(bits)):
                mine = min(mine, bits[j])
                gain = min(gain, np.int32(bits[j] - theirs[j]))
            if mine < least_bits[i]:
                least_bits[i], rivals[i] = mine, start + bits.argmin()
            for j in range(len(bits) if gain else 0):
                if bits[j] < theirs[j]:
                    theirs[j], rivals[start + j] = bits[j], i
    return rivals, least


@kernel
def group_around_starts(points: np.ndarray, rivals: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For each point of one class, the start of its w-object. `reach` is the squared distance to its rival."""
    starts = np.full(len(points), -1)
    # The points without a group are the first `left` columns.
    columns, members, left = points.T.copy(), np.arange(len(points)), len(points)
    distances = np.empty(len(points), np.float32)
    for start in np.argsort(-reach, kind="mergesort"):
        if starts[start] >= 0:
            continue
        starts[start] = start
        for tile in range(0, left, TILE):
            _tile_distances(points[start], columns, tile, distances[tile : min(tile + TILE, left)])
        for place in range(left - 1, -1, -1):
            if distances[place] > reach[start]:
                continue
            member = members[place]
            to_rival = np.float32(0)
            for k in range(len(columns)):
                to_rival += (points[member, k] - rivals[start, k]) ** 2
            if member == start or distances[place] < min(reach[start], to_rival):
                starts[member] = start
                left -= 1
                members[place] = members[left]
                for k in range(len(columns)):
                    columns[k, place] = columns[k, left]
    return starts


@kernel
def vote_gradient(
    points: np.ndarray,
    weights: np.ndarray,
    prototypes: np.ndarray,
    voters: np.ndarray,
    agrees: np.ndarray,
    sharpness: int,
    slack: float,
) -> np.ndarray:
    """Of Σ weight · log(slack + the own class's share of the vote), with respect to the prototypes.

    The prototypes `voters[i]` vote on point i by their squared distance to the power −`sharpness`.
    """
    gradient = np.zeros(prototypes.shape)
    distances, votes = np.empty(voters.shape[1]), np.empty(voters.shape[1])
    for i in range(len(points)):
        if agrees[i].all() or not agrees[i].any():  # No small move changes a unanimous vote.
            continue
        for j, voter in enumerate(voters[i]):
            distance = 1e-12
            for k in range(points.shape[1]):
                distance += (points[i, k] - prototypes[voter, k]) ** 2
            distances[j] = distance
        least, total, own = distances.min(), 0.0, 0.0
        for j in range(len(votes)):
            votes[j] = (least / distances[j]) ** sharpness
            total += votes[j]
            own += votes[j] * agrees[i, j]
        share = own / total
        for j, voter in enumerate(voters[i]):
            pull = weights[i] * votes[j] / total * (agrees[i, j] - share) / (share + slack)
            pull *= 2 * sharpness / distances[j]
            for k in range(points.shape[1]):
                gradient[voter, k] += pull * (points[i, k] - prototypes[voter, k])
    return gradient


@kernel
def faded_votes(
    distances: np.ndarray, codes: np.ndarray, weights: np.ndarray, powers: np.ndarray, classes: int
) -> np.ndarray:
    """Σ weight / distance^power, up to a factor, for each row of `weights`, each power and each class."""
    votes, least = np.zeros((classes, len(powers), len(weights))), distances.min()
    for place in range(len(distances)):
        for power in range(len(powers)):
            pull = (least / distances[place]) ** powers[power]
            for life in range(len(weights)):
                votes[codes[place], power, life] += weights[life, place] * pull
    return votes.T
