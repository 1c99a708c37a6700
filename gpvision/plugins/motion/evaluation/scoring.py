"""Score a detector's masks against labels."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.data.drawing import ERROR_LEGEND, contact_sheet, mark_errors
from gpvision.data.frames import Clip, Frame
from gpvision.data.labels import IGNORED, MOVING
from gpvision.harness.contracts import Scores
from gpvision.harness.progress import track
from gpvision.metrics import Confusion
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.vision.blobs import find_blobs
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.views import LEAD, leading_up_to

LIGHTS = {"darker": 0.6, "brighter": 1.4}
LEAST_OVERLAP = 0.5


class Answer(NamedTuple):
    frame: Frame
    mask: np.ndarray
    # This thread's CPU time on this frame and those since the last answer. Decoding has threads of its own.
    seconds: float


def answers(
    model: ForegroundDetector, clip: Clip, numbers: Iterable[int], lead: int | None = None
) -> Iterator[Answer]:
    """The masks at `numbers`, from one stream that sees every earlier frame, or the `lead` before each."""
    wanted, stream, seconds = set(numbers), model.stream(clip.fps), 0.0
    clip, last = clip.with_levels(model.calibration.levels), max(wanted, default=0)
    earlier = (number for number in clip.numbers() if number <= last)
    shown = list(earlier) if lead is None else leading_up_to(clip, wanted, lead)
    for frame in track(clip.read(shown), "detecting", len(shown)):
        started = time.thread_time()
        mask = stream.apply(frame.pixels)
        seconds += time.thread_time() - started
        if frame.number in wanted:
            yield Answer(frame, mask, seconds)
            seconds = 0.0


def pixel_counts(mask: np.ndarray, truth: np.ndarray) -> Confusion:
    known = truth != IGNORED
    counts = Confusion.of(truth == MOVING, (mask != 0) & known)
    return counts._replace(tn=counts.tn - known.size + np.count_nonzero(known))


def overlaps(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The intersection over union of each pair of boxes, which are rows of x, y, width and height."""
    these = these[:, np.newaxis]
    near = np.maximum(these[..., :2], those[:, :2])
    far = np.minimum(these[..., :2] + these[..., 2:], those[:, :2] + those[:, 2:])
    shared = (far - near).clip(0).prod(axis=-1)
    return shared / (these[..., 2:].prod(axis=-1) + those[:, 2:].prod(axis=-1) - shared)


def box_counts(mask: np.ndarray, boxes: np.ndarray) -> Confusion:
    """A blob and a labelled box match when their intersection over union is half or more, best pairs first."""
    found = np.array([blob.box for blob in find_blobs(mask)], float).reshape(-1, 4)
    left, hits = overlaps(found, boxes), 0
    while left.max(initial=0) >= LEAST_OVERLAP:
        blob, box = np.unravel_index(left.argmax(), left.shape)
        left[blob], left[:, box], hits = 0, 0, hits + 1
    return Confusion(hits, len(found) - hits, len(boxes) - hits)


class Tally:
    """Sums the counts of answers. Labels that are only boxes are also matched box by box."""

    def __init__(self) -> None:
        self.pixels, self.boxes, self.seconds = Confusion(), Confusion(), 0.0

    def add(self, answer: Answer, footage: Footage) -> None:
        labels, number = footage.labelled, answer.frame.number
        self.pixels = self.pixels.plus(pixel_counts(answer.mask, labels.mask(number)))
        if not labels.outlined:
            self.boxes = self.boxes.plus(box_counts(answer.mask, labels.boxes(number)))
        self.seconds += answer.seconds

    def scores(self) -> Scores:
        by_box = {"box_f_measure": float(self.boxes.f_measure)} if any(self.boxes) else {}
        return self.pixels.cdnet_measures() | by_box


def tally(model: ForegroundDetector, footage: Footage, numbers: Iterable[int]) -> Tally:
    """Over the frames at `numbers`, with the detector running from the first frame."""
    total = Tally()
    for answer in answers(model, footage.clip, numbers):
        total.add(answer, footage)
    return total


def marked(answer: Answer, footage: Footage) -> np.ndarray:
    truth = footage.labelled.mask(answer.frame.number)
    return mark_errors(answer.frame.pixels, answer.mask, truth == MOVING, truth == IGNORED)


def error_sheet(model: ForegroundDetector, footage: Footage, numbers: Sequence[int]) -> dict[str, np.ndarray]:
    """Four evenly spaced frames with their hits and errors, under its caption."""
    shown = list(answers(model, footage.clip, evenly(numbers, 4), LEAD))
    pictures = [marked(each, footage) for each in shown]
    captions = [f"frame {each.frame.number}" for each in shown]
    return {f"test frames ({ERROR_LEGEND})": contact_sheet(pictures, captions)}
