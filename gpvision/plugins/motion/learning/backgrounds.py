"""Learning from clips that are said to show no object, without trusting those that do show some."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import cv2
import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.labels import MOVING, Labels
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.vision.blobs import Blob, find_blobs
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.views import LEAD, leading_up_to

log = logging.getLogger(__name__)

# Of each clip: how many frames are looked at, and how many of those must show an object to contradict it.
_FRAMES, _LEAST_SIGHTINGS = 50, 3
# For each trait of `_finds`, a difference that is too small to matter.
_LEAST_SPREADS = np.array([0.005, 0.1, 0.05, 0.02, 0.02, 0.02, 0.01, 0.01])
# Of the distance within which three labelled objects in four have a neighbour.
_NEARNESS = 0.65


class _NoObjects(Labels):
    def __init__(self, numbers: Sequence[int], shape: tuple[int, int]) -> None:
        super().__init__(numbers, outlined=True)
        self._shape = shape

    def _mask(self, number: int) -> np.ndarray:
        return np.zeros(self._shape, np.uint8)


def fit_with_backgrounds(
    new_model: Callable[[], ForegroundDetector], labelled: Sequence[Footage], backgrounds: Sequence[Clip]
) -> tuple[ForegroundDetector, list[Footage]]:
    """The detector, and the parts of the background clips that it learnt from.

    A detector that has not seen those clips looks for objects in them first.
    One that has seen them would not do, as it learns to tell the clips apart if it cannot tell their objects.
    """
    model = new_model().fit(labelled)
    if not backgrounds:
        return model, []
    objects = [
        traits
        for each in labelled
        for number, blob, traits in _finds(model, each.clip, each.sample)
        if np.mean(each.labelled.mask(number)[blob.slices] == MOVING) > 0.25
    ]
    trusted = [part for clip in backgrounds if (part := _trusted_part(clip, model, np.array(objects)))]
    return new_model().fit([*labelled, *trusted]) if trusted else model, trusted


def _trusted_part(clip: Clip, model: ForegroundDetector, objects: np.ndarray) -> Footage | None:
    """A find is like the objects if it is nearer to one of them than they mostly are to each other."""
    numbers = evenly(clip.numbers(), _FRAMES)
    finds = list(_finds(model, clip, numbers))
    if len(objects) < 2 or not finds:
        return Footage(clip)
    scale = objects.std(axis=0) + _LEAST_SPREADS

    def distances(traits: np.ndarray) -> np.ndarray:
        return np.sort(np.linalg.norm((objects - traits) / scale, axis=1))

    reach = _NEARNESS * max(1, np.quantile([distances(traits)[1] for traits in objects], 0.75))
    shown = {number for number, _, traits in finds if distances(traits)[0] <= reach}
    if len(shown) < _LEAST_SIGHTINGS:
        return Footage(clip)
    log.warning(
        "%s: is given as --background, but shows objects like the labelled ones in frames %s. Only its frames "
        "with nothing in them are learnt from; cut those objects out of it, or label them",
        clip.name,
        _ranges(numbers, shown),
    )
    clear = sorted(set(numbers).difference(number for number, _, _ in finds))
    return Footage(clip, _NoObjects(clear, clip.shape)) if clear else None


def _finds(
    model: ForegroundDetector, clip: Clip, numbers: Sequence[int]
) -> Iterator[tuple[int, Blob, np.ndarray]]:
    """Each blob with its frame and its traits: score, size, proportions, how full its box is, place, colour."""
    stream, wanted = model.stream(clip.fps), set(numbers)
    for frame in clip.with_levels(model.calibration.levels).read(leading_up_to(clip, numbers, LEAD)):
        mask = stream.apply(frame.pixels)
        if frame.number not in wanted or stream.fault:
            continue
        blobs = find_blobs(mask, least_area=model.calibration.least_area * mask.size)
        for blob, score in zip(blobs, stream.confidences(blobs), strict=True):
            box = blob.slices
            colour = np.add(cv2.mean(frame.pixels[box], mask[box])[:3], 10)
            shape = *np.log([blob.area / mask.size, blob.width / blob.height]), blob.area / mask[box].size
            place = np.divide((2 * blob.y + blob.height, 2 * blob.x + blob.width), mask.shape) / 2
            yield frame.number, blob, np.array([score, *shape, *place, *colour[::2] / colour.sum()])


def _ranges(numbers: Sequence[int], chosen: set[int]) -> str:
    """The first few runs of `chosen` within `numbers`."""
    runs = [list(run) for is_chosen, run in groupby(numbers, chosen.__contains__) if is_chosen]
    texts = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts[:4]) + " and more" * (len(texts) > 4)
