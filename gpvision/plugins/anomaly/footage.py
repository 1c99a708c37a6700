"""Normal video as the methods read it: small grey frames, in parts of which some are held out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.harness.progress import track

Shape = tuple[int, int]

LEAST_PART_FRAMES = 20
_PARTS = 8
_HELD_OUT_EVERY = 4


def small_grey(pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """A BGR frame in grey at `shape`, blurred 3×3 with σ = 1."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    # Area averaging is quick only by whole factors, and the blur covers what is left.
    while grey.shape[0] >= 2 * shape[0] and grey.shape[1] >= 2 * shape[1]:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = resized(grey[: 2 * height, : 2 * width], (height, width))
    return cv2.GaussianBlur(cv2.resize(grey, shape[::-1], interpolation=cv2.INTER_LINEAR), (3, 3), 1)


def cell_means(picture: np.ndarray, side: int) -> np.ndarray:
    """The float32 mean of each square of `side` pixels, which must tile the picture."""
    return resized(picture.astype(np.float32), (picture.shape[0] // side, picture.shape[1] // side))


@dataclass(frozen=True)
class Part:
    """Consecutive frames of a clip, decoded only while they are read."""

    clip: Clip
    numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def greys(self, shape: Shape) -> Iterator[np.ndarray]:
        return (small_grey(frame.pixels, shape) for frame in self.clip.read(self.numbers))

    def cut(self, count: int) -> list["Part"]:
        edges = np.linspace(0, len(self), max(1, count) + 1).round().astype(int).tolist()
        return [Part(self.clip, self.numbers[start:stop]) for start, stop in pairwise(edges)]


def runs(parts: Sequence[Part], shape: Shape) -> Iterator[Iterator[np.ndarray]]:
    """The grey frames of each part."""
    return (track(part.greys(shape), part.clip.name, len(part)) for part in parts)


def whole(clips: Sequence[Clip], shape: Shape) -> list[Part]:
    """Each clip as one part. All must be long enough, and have the proportions of `shape`."""
    parts = [Part(clip, clip.numbers()) for clip in clips]
    for part in parts:
        require_proportions(part.clip, shape)
        if len(part) < LEAST_PART_FRAMES:
            raise InputError(
                f"{part.clip.name}: a normal clip needs {LEAST_PART_FRAMES} frames or more, and this has "
                f"{len(part)}; give a longer video, or a whole folder of frames"
            )
    return parts


def split(clips: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """Parts to learn from, and the quarter that is held out. Clips stay whole if there are enough of them."""
    total = sum(map(len, clips))
    parts = [
        part
        for clip in clips
        for part in clip.cut(min(round(_PARTS * len(clip) / total), len(clip) // LEAST_PART_FRAMES))
    ]
    if len(parts) < _HELD_OUT_EVERY:
        raise InputError(
            f"{clips[0].clip.name}: {total} frames are too few to learn what is normal and to set a "
            f"threshold; give at least {2 * _HELD_OUT_EVERY * LEAST_PART_FRAMES}, and better thousands"
        )
    held_out = parts[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
    del parts[_HELD_OUT_EVERY // 2 :: _HELD_OUT_EVERY]
    return parts, held_out


def require_proportions(clip: Clip, shape: Shape) -> None:
    """Another size is the same view at another resolution; other proportions are another view."""
    if not math.isclose(clip.shape[1] / clip.shape[0], shape[1] / shape[0], rel_tol=0.05):
        raise InputError(
            f"{clip.name}: is {clip.shape[1]}×{clip.shape[0]}, but the normal video is {shape[1]}×{shape[0]}; "
            "a model knows one fixed view, so train one for each camera"
        )
