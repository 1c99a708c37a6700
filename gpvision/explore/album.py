"""The page's pictures. Each is stored once, and the page's data refers to it by number."""

import base64
import io

import cv2
import numpy as np
from PIL import Image

WIDEST = 480


class Album:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def urls(self) -> list[str]:
        return list(self._numbers)

    def add(self, picture: np.ndarray, quality: int = 70) -> int:
        """From grey or BGR bytes. A quality of 100 is lossless."""
        if (shrink := WIDEST / max(picture.shape[:2])) < 1:
            size = [max(1, round(side * shrink)) for side in picture.shape[1::-1]]
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        buffer, image = io.BytesIO(), Image.fromarray(picture[..., ::-1] if picture.ndim == 3 else picture)
        image.save(buffer, "webp", quality=quality, lossless=quality == 100, method=2)
        url = "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
        return self._numbers.setdefault(url, len(self._numbers))


def shares(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """From 0 at `low` to 1 at `high`. NaN counts as low, as it does in a team."""
    with np.errstate(all="ignore"):
        return np.fmin(np.fmax((values.astype(np.float64) - low) / ((high - low) or 1), 0), 1)


def grey_levels(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.rint(255 * shares(values, low, high)).astype(np.uint8)


def usual_range(values: np.ndarray) -> tuple[float, float]:
    """Without the outer 2% on each side, where a quotient's poles are, unless that leaves one value."""
    finite = np.sort(values[np.isfinite(values)], axis=None).tolist() or [0.0]
    trim = len(finite) // 50
    low, high = finite[trim], finite[-1 - trim]
    return (low, high) if low < high else (finite[0], finite[-1])
