"""Exact nearest neighbours in bounded memory. Distances are squared, and the earlier point wins a tie."""

from collections.abc import Iterator

import numpy as np

from gpvision.plugins.prototypes.geometry.kernels import smallest, squared_distances

BLOCK_VALUES = 2**19
LEAST_BLOCK_ROWS = 8


def blocks(queries: np.ndarray, points: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Each run of queries, with its distances to all the points."""
    queries, columns = np.ascontiguousarray(queries), np.ascontiguousarray(points.T)
    step = max(LEAST_BLOCK_ROWS, BLOCK_VALUES // len(points))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        yield rows, squared_distances(queries[rows], columns)


def k_nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances, nearest first: `count` for each query, or as many as there are points."""
    shape = len(queries), min(count, len(points))
    indices, distances = np.empty(shape, np.int64), np.empty(shape, np.float32)
    for rows, block in blocks(queries, points):
        indices[rows] = block.argmin(axis=1, keepdims=True) if count == 1 else smallest(block, shape[1])
        distances[rows] = np.take_along_axis(block, indices[rows], axis=1)
    return indices, distances


def nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    indices, distances = k_nearest(queries, points, 1)
    return indices[:, 0], distances[:, 0]
