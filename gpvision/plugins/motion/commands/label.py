"""`gpvision label` on a video."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from gpvision.data.class_masks import OBJECT, UNLABELLED
from gpvision.data.frames import Clip, Frame, open_clip
from gpvision.data.labels import IGNORED, MOVING, Labels, frame_file_name
from gpvision.data.labels.drawn import DrawnLabels
from gpvision.data.labels.shapes import Box, MaskFile
from gpvision.data.markup import Markup
from gpvision.errors import InputError
from gpvision.gp.ensemble.linear import expit
from gpvision.harness.progress import track
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.commands.frames import choose_frames
from gpvision.plugins.motion.learning.outlining import outlined
from gpvision.plugins.motion.pixel_stream import PixelStream
from gpvision.vision.blobs import find_blobs
from gpvision.vision.footage import Footage, evenly, has_own_labels, open_footage
from gpvision.vision.pixels.labelled import LabelledFrame, Truth
from gpvision.vision.planes.graph import VERDICT
from gpvision.vision.planes.resampling import at_size
from gpvision.vision.pool import Pool, Proposal, doubt_of, lessened
from gpvision.vision.views import leading_up_to

CANDIDATES, LOOKED_AT = 20, 200
# A draft learns from the frames that were changed last, and from as many others.
RECENT = 6
DRAFT = {"generations": 25, "team_size": 12}
# The frames in which a detector settles before one that is shown.
LEAD = 50
CACHE_BYTES = 600 * 2**20


class FramePool(Pool):
    """Drafts and proposals come from short stretches of the video, which are kept decoded at the working size."""

    noun = "frame"

    def __init__(self, source: str, method: MotionDetector) -> None:
        self._source, self._clip = source, open_clip(source)
        self.numbers = self._clip.numbers()
        self._shipped, self._candidates = MotionDetector.pretrained(), list[int]()
        self._shape = method.training_shape([Footage(self._clip)])
        self._frames: dict[int, Frame] = {}
        self._lock = Lock()

    def picture(self, number: int) -> np.ndarray:
        for frame in self._clip.read([number]):
            return frame.pixels
        raise InputError(f"{self._clip.name}: frame {number} cannot be read")

    def pictures(self, numbers: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
        return ((frame.number, frame.pixels) for frame in self._clip.read(numbers))

    def shape(self, number: int) -> tuple[int, int]:
        return self._clip.shape

    def name(self, number: int) -> str:
        return Path(frame_file_name(number)).stem

    def read_labels(self, path: Path | None, classes: Sequence[str]) -> Mapping[int, Markup]:
        if path is None and not has_own_labels(self._source):
            return {}
        footage = open_footage(self._source, path, tuple(classes))
        return {number: _markup(footage, number, classes) for number in footage.labelled.numbers}

    def candidates(self) -> list[int]:
        # Not so early that a detector has had no time to settle.
        self._candidates = choose_frames(self._clip, CANDIDATES, LOOKED_AT, skipped=LEAD)
        self._stretches(self._candidates, 0)
        return self._candidates

    def first_model(self) -> MotionDetector:
        return self._shipped

    def fit(self, method: MotionDetector, labels: Mapping[int, Markup], *, draft: bool) -> MotionDetector:
        if not any(each.finished and each.classes for each in labels.values()):
            raise InputError("Training begins when you finish a frame that shows an object.")
        classes = tuple(dict.fromkeys(name for each in labels.values() for name in each.classes))
        model = replace(method, classes=() if classes == (OBJECT,) else classes)
        footage = _footage(self._clip, labels)
        if not draft:
            return model.fit([footage])
        with self._lock:
            if (shape := model.training_shape([footage])) != self._shape:
                self._shape, self._frames = shape, {}
        others = sorted(n for n in list(labels)[:-RECENT] if labels[n].finished and labels[n].classes)
        chosen = [*evenly(others, RECENT), *list(labels)[-RECENT:]]
        clip = _Stretches(self._clip, self._stretches(chosen) | self._stretches(self._candidates, 0))
        return lessened(model, DRAFT).fit([_footage(clip, {number: labels[number] for number in chosen})])

    def propose(self, model: MotionDetector, number: int) -> Proposal:
        stream, pixels = self._settled(model, number)
        mask, verdict = stream.mask_of(pixels), stream.runtime[VERDICT]
        found = cv2.resize(verdict, self._clip.shape[::-1]) > 0
        if not model.classifier:
            return Proposal({(*model.classes, OBJECT)[0]: found}, doubt_of(expit(verdict)))
        masks, blobs = dict[str, np.ndarray](), find_blobs(mask)
        for blob, name in zip(blobs, stream.classes_of(blobs) or (), strict=True):
            own = np.zeros(mask.shape, np.uint8)
            own[blob.slices] = blob.pixels_in(mask)
            masks[name] = masks.get(name, False) | (found & (cv2.resize(own * 255, found.shape[::-1]) > 0))
        return Proposal(masks, doubt_of(expit(verdict)))

    def outline(self, model: MotionDetector | None, number: int, box: Box) -> np.ndarray:
        model = model or self._shipped
        stream, pixels = self._settled(model, number)
        filled = np.zeros(self._clip.shape, np.uint8)
        box.paint(filled, MOVING)
        shape = stream.runtime.shape
        truth = Truth.of(filled, shape, np.array([[box.x, box.y, box.width, box.height]]))
        example = LabelledFrame(at_size(pixels, shape), stream.runtime.states(), truth)
        guess = outlined([example], model.graph, model.scalars(self._clip.fps))[0].truth
        shares = guess.objects + 0.6 * (1 - guess.known)
        return (cv2.resize(shares, filled.shape[::-1]) > 0.5) & (filled > 0)

    def _settled(self, model: MotionDetector, number: int) -> tuple[PixelStream, np.ndarray]:
        """A stream that is about to meet that frame, and the frame."""
        frames = self._stretches([number])
        if number not in frames:
            raise InputError(f"{self._clip.name}: frame {number} cannot be read")
        pixels, stream = frames.pop(number).pixels, model.stream(self._clip.fps)
        earlier = [frame.pixels for frame in frames.values()] or [pixels]
        if model is self._shipped and (apart := self._stretches(self._candidates, 0)):
            # It takes its first frame for the background, so give it one without objects.
            earlier.insert(0, np.median([each.pixels for each in apart.values()], axis=0).astype(np.uint8))
        stream.mask_of(earlier[0])
        for each in earlier[1:]:
            stream.apply(each)
        return stream, pixels

    def _stretches(self, numbers: Collection[int], lead: int = LEAD) -> dict[int, Frame]:
        """Those frames and the ones that lead up to each, in order. The least recently used are forgotten."""
        most = CACHE_BYTES // (3 * math.prod(self._shape))
        lead = min(lead, most // (CANDIDATES + 2 * RECENT) - 1)
        wanted = sorted(leading_up_to(self._clip, numbers, lead)) if numbers else []
        with self._lock:
            shape, found = self._shape, {n: self._frames.pop(n) for n in wanted if n in self._frames}
            self._frames |= found
        missing = [number for number in wanted if number not in found]
        for frame in track(self._clip.read(missing), "reading", len(missing)) if missing else ():
            found[frame.number] = frame = replace(frame, pixels=at_size(frame.pixels, shape))
            with self._lock:
                if shape == self._shape:
                    self._frames[frame.number] = frame
                if len(self._frames) > most:
                    del self._frames[next(iter(self._frames))]
        return dict(sorted(found.items()))


class _Stretches(Clip):
    """Some of a clip's frames, which were shrunk to the working size."""

    def __init__(self, clip: Clip, frames: Mapping[int, Frame]) -> None:
        self.name, self.shape, self.fps, self.length = clip.name, clip.shape, clip.fps, len(frames)
        self._frames, self._numbers = frames, sorted(frames)

    def numbers(self) -> Sequence[int]:
        return self._numbers

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        return (self._frames[number] for number in self._chosen(numbers))


def _footage(clip: Clip, labels: Mapping[int, Markup]) -> Footage:
    def of_classes(classes: tuple[str, ...] | None = None) -> Labels:
        drawings = {
            number: [
                region
                for region in each.regions
                if classes is None or region.value != MOVING or region.class_name in classes
            ]
            for number, each in labels.items()
        }
        return DrawnLabels(drawings, clip.shape)

    return Footage(clip, of_classes(), reread=of_classes)


def _markup(footage: Footage, number: int, classes: Sequence[str]) -> Markup:
    """Boxes and polygons stay as they are, with their classes. A mask is cut into its objects."""
    labels, shape = footage.labelled, footage.clip.shape
    if isinstance(labels, DrawnLabels):
        regions = labels.regions(number)
        if not any(isinstance(region.shape, MaskFile) for region in regions):
            return Markup(regions, shape)
    mask = labels.mask(number)
    ids = np.uint8(UNLABELLED) * (mask == IGNORED) + (mask == MOVING)
    for index, each in enumerate(footage.remembered("classes", lambda: _by_class(footage, classes)), 1):
        if each and number in each.numbers:
            ids[each.mask(number) == MOVING] = index
    return Markup.of_ids(ids, classes or [OBJECT])


def _by_class(footage: Footage, classes: Sequence[str]) -> list[Labels | None]:
    return list(map(footage.by_class(classes).get, classes))
