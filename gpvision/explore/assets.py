"""The page's pictures, masks and planes. Each is stored once, and the page's data refers to it by number."""

import base64
import hashlib
import io
import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from gpvision.explore.scales import brief, trimmed_range

WIDEST = 480
# Of a plane. The bytes are a first guess, with base64's third.
PLANE_QUALITY, BYTES_A_PIXEL, LEAST_PIXELS = 70, 0.3, 600
_TALLEST_WEBP = 16_000


class Assets:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self._numbers: dict[bytes, int] = {}

    @property
    def size(self) -> int:
        return sum(map(len, self.texts))

    def picture(self, pixels: np.ndarray, quality: int = 70) -> int:
        """From grey or BGR bytes."""
        if (shrink := WIDEST / max(pixels.shape[:2])) < 1:
            size = [max(1, round(side * shrink)) for side in pixels.shape[1::-1]]
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        return self.add(_digest(pixels), lambda: _webp(pixels, quality))

    def bits(self, packed: np.ndarray) -> int:
        """Deflated."""

        def encoded() -> str:
            packer = zlib.compressobj(strategy=zlib.Z_RLE)
            return base64.b64encode(packer.compress(packed.tobytes()) + packer.flush()).decode()

        return self.add(b"bits" + _digest(packed), encoded)

    def add(self, key: bytes, text: Callable[[], str]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.texts)
            self.texts.append(text())
        return self._numbers[key]


class PlaneStore:
    """One model's planes, each with its values on every frame. They are shrunk together to fit an allowance.

    A value is `centre + scale · sinh(low + (high − low) · level / 255)`, so outliers cost the rest few levels.
    """

    def __init__(self) -> None:
        self._stacks: list[np.ndarray] = []
        self._scales: list[list[float | None]] = []
        self._numbers: dict[bytes, int] = {}

    def add(self, planes: Sequence[np.ndarray]) -> int:
        """The planes may differ in size."""
        stack = np.array([_nearest(plane, planes[0].shape) for plane in planes], np.float32)
        while min(stack.shape[1:]) > 1 and _is_doubled(stack):
            stack = stack[:, ::2, ::2]
        if (key := _digest(stack)) not in self._numbers:
            self._numbers[key] = len(self._stacks)
            levels, scale = _quantised(stack)
            self._stacks.append(levels)
            self._scales.append(scale)
        return self._numbers[key]

    def data(self, assets: Assets, most_bytes: float) -> list[dict[str, Any]]:
        """As JSON values. A plane's frames lie one above another in one picture."""
        pixels = most_bytes / BYTES_A_PIXEL
        while True:
            area = self._area_within(pixels)
            strips = [_shrunk(stack, area) for stack in self._stacks]
            texts = [_webp(np.vstack(list(strip)), PLANE_QUALITY) for strip in strips]
            if (size := sum(map(len, texts))) <= most_bytes or area <= LEAST_PIXELS:
                break
            pixels = sum(strip.size for strip in strips) * 0.85 * most_bytes / size
        return [
            {"picture": assets.add(text.encode(), text.__str__), "shape": strip.shape, "scale": scale}
            for text, strip, scale in zip(texts, strips, self._scales, strict=True)
        ]

    def _area_within(self, pixels: float) -> float:
        """The most pixels of one frame that any plane may keep. Small planes leave their share to the others."""
        frames = sum(map(len, self._stacks))
        for stack in sorted(self._stacks, key=lambda stack: stack[0].size):
            if stack[0].size * frames > pixels:
                return max(pixels / frames, LEAST_PIXELS)
            pixels, frames = pixels - stack.size, frames - len(stack)
        return math.inf


def _digest(array: np.ndarray) -> bytes:
    return (
        hashlib.sha1(np.ascontiguousarray(array).data, usedforsecurity=False).digest()
        + repr(array.shape).encode()
    )


def _webp(pixels: np.ndarray, quality: int) -> str:
    buffer, image = io.BytesIO(), Image.fromarray(pixels[..., ::-1] if pixels.ndim == 3 else pixels)
    image.save(buffer, "webp", quality=quality, method=1)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()


def _nearest(plane: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Never a mean, since the page computes with these values as the model does with single ones."""
    if plane.shape[-2:] == tuple(shape):
        return plane
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(shape, plane.shape[-2:], strict=True)
    )
    return plane[..., rows, :][..., columns]


def _shrunk(stack: np.ndarray, area: float) -> np.ndarray:
    count, height, width = stack.shape
    zoom = min(1, math.sqrt(area / (height * width)), _TALLEST_WEBP / max(count * height, width))
    return _nearest(stack, [max(1, int(side * zoom)) for side in (height, width)])


def _is_doubled(stack: np.ndarray) -> bool:
    """Whether it is a smaller plane with each pixel repeated two by two."""
    height, width = (side // 2 * 2 for side in stack.shape[1:])
    return all(
        np.array_equal(each[:, :, :width:2], each[:, :, 1::2])
        and np.array_equal(each[:, :height:2], each[:, 1::2])
        for each in (stack[:1], stack)
    )


def _quantised(stack: np.ndarray) -> tuple[np.ndarray, list[float | None]]:
    """NaN counts as the lowest value, as it does in a team."""
    sample = stack.ravel()[:: 1 + stack.size // 20_000 | 1]
    finite = np.sort(sample[np.isfinite(sample)]).astype(np.float64)
    (low, high), (least, most) = trimmed_range(finite, 0.02), trimmed_range(finite, 0.001)
    centre = np.clip((least + most) / 2, low, high)
    scale = min(most - least, 8 * (high - low)) or most - least or 1.0
    with np.errstate(all="ignore"):
        bent = np.arcsinh((stack - np.float32(centre)) / np.float32(scale))
        bottom = max(
            float(np.fmin.reduce(bent, axis=None, initial=0)), np.arcsinh((least - centre) / scale) - 1
        )
        top = min(float(np.fmax.reduce(bent, axis=None, initial=0)), np.arcsinh((most - centre) / scale) + 1)
        levels = (bent - np.float32(bottom)) * np.float32(255 / ((top - bottom) or 1)) + 0.5
    return np.fmin(np.fmax(levels, 0), 255).astype(np.uint8), [
        brief(each, 7) for each in (centre, scale, bottom, top)
    ]
