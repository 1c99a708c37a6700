"""Pictures with known masks, for examples and tests."""

import cv2
import numpy as np

SPECIMENS = ("cell", "fibre", "stain")


def dish(seed: int, side: int = 160) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture of grainy cells, thin fibres and smooth stains in uneven light, and its mask.

    The mask is 1 on cells and 2 on fibres. All have one colour, so only texture and shape tell them apart.
    """
    rng, count = np.random.default_rng(seed), max(1, round(side**2 / 6000))
    mask, stains = np.zeros((2, side, side), np.uint8)
    for canvas in [stains] * count + [mask] * (count + 1):
        _draw_blob(canvas, rng.integers(side, size=2).tolist(), rng)
    for _ in range(count):
        _draw_fibre(mask, rng)
    return _photograph(mask, stains, rng), mask


def specimen(kind: str, rng: np.random.Generator, side: int = 64) -> np.ndarray:
    """A BGR picture of one of SPECIMENS, somewhere near its middle."""
    mask, stains = np.zeros((2, side, side), np.uint8)
    if kind == "fibre":
        _draw_fibre(mask, rng)
    else:
        _draw_blob(
            mask if kind == "cell" else stains, rng.integers(side // 4, side * 3 // 4, 2).tolist(), rng
        )
    return _photograph(mask, stains, rng)


def _draw_blob(canvas: np.ndarray, centre: list[int], rng: np.random.Generator) -> None:
    radii = rng.integers(8, 15, size=2).tolist()
    cv2.ellipse(canvas, centre, radii, rng.uniform(0, 180), 0, 360, 1, cv2.FILLED)


def _draw_fibre(mask: np.ndarray, rng: np.random.Generator) -> None:
    turns = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.25, 14).cumsum()
    steps = np.column_stack((np.cos(turns), np.sin(turns)))
    path = rng.uniform(0.2, 0.8, 2) * len(mask) + 6 * steps.cumsum(axis=0)
    cv2.polylines(mask, [path.astype(np.int32)], False, 2, 2)


def _photograph(mask: np.ndarray, stains: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    grain = cv2.GaussianBlur(rng.normal(0, 1.0, mask.shape), (0, 0), 0.8)
    darkness = cv2.GaussianBlur(((mask | stains) > 0) * 1.0, (0, 0), 0.8) + grain * (mask == 1)
    light = cv2.resize(rng.uniform(120, 230, (3, 3)), mask.shape, interpolation=cv2.INTER_CUBIC)
    picture = light[..., np.newaxis] * (1 - darkness[..., np.newaxis] * (0.15, 0.3, 0.22))
    return (picture + rng.normal(0, 4, picture.shape)).clip(0, 255).astype(np.uint8)
