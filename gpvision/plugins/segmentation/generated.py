"""Pictures with known masks, for examples and tests."""

import cv2
import numpy as np


def dish(seed: int, side: int = 160) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture of grainy cells, thin fibres and smooth stains in uneven light, and its mask.

    The mask is 1 on cells and 2 on fibres. All have one colour, so only texture and shape tell them apart.
    """
    rng, count = np.random.default_rng(seed), max(1, round(side**2 / 6000))
    mask, stains = np.zeros((2, side, side), np.uint8)
    for canvas in [stains] * count + [mask] * (count + 1):
        centre, radii = rng.integers(side, size=2).tolist(), rng.integers(8, 15, size=2).tolist()
        cv2.ellipse(canvas, centre, radii, rng.uniform(0, 180), 0, 360, 1, cv2.FILLED)
    for _ in range(count):
        turns = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.25, 14).cumsum()
        path = rng.uniform(0.2, 0.8, 2) * side + 6 * np.column_stack((np.cos(turns), np.sin(turns))).cumsum(
            axis=0
        )
        cv2.polylines(mask, [path.astype(np.int32)], False, 2, 2)
    grain = cv2.GaussianBlur(rng.normal(0, 1.0, mask.shape), (0, 0), 0.8)
    darkness = cv2.GaussianBlur(((mask | stains) > 0) * 1.0, (0, 0), 0.8) + grain * (mask == 1)
    light = cv2.resize(rng.uniform(120, 230, (3, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
    picture = light[..., np.newaxis] * (1 - darkness[..., np.newaxis] * (0.15, 0.3, 0.22))
    return (picture + rng.normal(0, 4, picture.shape)).clip(0, 255).astype(np.uint8), mask
