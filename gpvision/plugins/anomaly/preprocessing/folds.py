"""Normal video in parts, and the folds that are held out in turn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise

import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.plugins.anomaly.preprocessing.sampling import Camera, Sample, Sampler, Shape

# Each run is grey frames that follow one another without a break.
Runs = Iterable[Iterable[np.ndarray]]

LEAST_PART_FRAMES = 20
_PARTS = 8
_FOLDS = 4


def cell_means(picture: np.ndarray, side: int) -> np.ndarray:
    """The float32 mean of each square of `side` pixels, which must tile the picture."""
    return resized(picture.astype(np.float32), (picture.shape[0] // side, picture.shape[1] // side))


@dataclass(frozen=True)
class Part:
    """Consecutive frames of a clip, decoded only while they are read."""

    clip: Clip
    numbers: Sequence[int]
    camera: Camera

    def __len__(self) -> int:
        return len(self.numbers)

    def runs(self, shape: Shape) -> Runs:
        breaks = 0

        def run_of(sample: Sample) -> int:
            nonlocal breaks
            breaks += not sample.continues
            return breaks

        frames = track(self.clip.read(self.numbers), self.clip.name, len(self))
        for _, run in groupby(map(Sampler(self.camera, shape), frames), run_of):
            if greys := next(run).greys:
                yield chain(greys, (grey for sample in run for grey in sample.greys))

    def cut(self, count: int) -> list["Part"]:
        edges = np.linspace(0, len(self), max(1, count) + 1).round().astype(int).tolist()
        return [replace(self, numbers=self.numbers[start:stop]) for start, stop in pairwise(edges)]


def runs(parts: Sequence[Part], shape: Shape) -> Iterator[Iterable[np.ndarray]]:
    return (run for part in parts for run in part.runs(shape))


def require_length(clip: Clip) -> None:
    if len(clip.numbers()) < LEAST_PART_FRAMES:
        raise InputError(
            f"{clip.name}: a normal clip needs {LEAST_PART_FRAMES} frames or more, and this has "
            f"{len(clip.numbers())}; give a longer video, or a whole folder of frames"
        )


def folds_of(clips: Sequence[Part]) -> list[list[Part]]:
    """The quarters of the video, in order, as neighbours are too alike. Clips stay whole if there are enough."""
    total = sum(map(len, clips))
    parts = [
        part
        for clip in clips
        for part in clip.cut(min(round(_PARTS * len(clip) / total), len(clip) // LEAST_PART_FRAMES))
    ]
    if len(parts) < _FOLDS:
        raise InputError(
            f"{clips[0].clip.name}: {total} frames are too few to learn what is normal and to set a "
            f"threshold; give at least {2 * _FOLDS * LEAST_PART_FRAMES}, and better thousands"
        )
    folds: list[list[Part]] = [[] for _ in range(_FOLDS)]
    for part, end in zip(parts, np.cumsum([*map(len, parts)]), strict=True):
        folds[int(_FOLDS * (end - len(part) / 2) / total)].append(part)
    return [fold for fold in folds if fold]
