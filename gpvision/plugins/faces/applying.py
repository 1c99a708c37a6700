"""`gpvision apply` on photos, or on the frames of videos and cameras."""

import re
from pathlib import Path

import numpy as np

from gpvision.data.drawing import draw_boxes
from gpvision.data.frames import Frame, is_live, open_clip
from gpvision.data.pictures import PICTURE_SUFFIXES, is_stack, number_pictures, read_picture
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.faces.data.labels import BOX_COLUMNS, pictures_in
from gpvision.vision.blobs import Blob
from gpvision.vision.detections import Detections
from gpvision.vision.labelling import Labelled, label_files
from gpvision.vision.streams import ANYTHING, Search, Stream, VideoDetector
from gpvision.vision.watching import Reporter, apply_to_clips
from gpvision.vision.windows.detector import WindowDetector

COLUMNS = ("frame", *BOX_COLUMNS, "score", "label")


def apply(model: WindowDetector, request: ApplyRequest) -> None:
    finder = _Finder(model)
    if not request.video and all(map(_holds_photos, request.inputs)):
        _apply_to_photos(finder, request)
    else:
        apply_to_clips(finder, [open_clip(source) for source in request.inputs], request, _FaceReporter)


class _Finder(VideoDetector, Stream):
    """It remembers nothing from frame to frame, so it is its own stream."""

    def __init__(self, model: WindowDetector) -> None:
        self._model = model

    def stream(self, fps: float | None = None) -> Stream:
        return self

    def feed(self, frame: Frame, search: Search = ANYTHING) -> list[Detections]:
        found = self._model.detect(frame.pixels, search.least_area**0.5)
        boxes = zip(found.boxes_within(frame.pixels.shape).tolist(), found.scores.tolist(), strict=True)
        blobs = [
            Blob(x, y, width, height, width * height, round(score, 2))
            for (x, y, width, height), score in boxes
        ]
        return [Detections(frame, blobs=blobs, labels=["face"] * len(blobs))]


class _FaceReporter(Reporter):
    # Numbers and times begin again with each live run, so only the clock tells their rows apart.
    columns = (*COLUMNS, "time", "clock")

    def marked(self, found: Detections) -> np.ndarray:
        return _marked(found.frame.pixels, found)

    def picture_names(self, clip_name: str) -> str:
        return rf"{re.escape(clip_name)}-[0-9]{{6,}}\.png"

    def picture_name(self, clip_name: str, found: Detections) -> str | None:
        return f"{clip_name}-{found.frame.number:06d}.png" if found.blobs else None


def _holds_photos(source: str) -> bool:
    if is_live(source):
        return False
    path = Path(source)
    return path.is_dir() or (path.suffix.lower() in PICTURE_SUFFIXES and not is_stack(path))


def _apply_to_photos(finder: _Finder, request: ApplyRequest) -> None:
    """Unlike the frames of a clip, each keeps its own size."""
    search = Search(least_area=request.min_size or 0)
    numbers = {
        path: number
        for source in request.inputs
        for number, path in number_pictures(pictures_in(Path(source))).items()
    }

    def label(path: Path) -> Labelled:
        [found] = finder.feed(Frame(numbers[path], None, read_picture(path, grey=True)), search)
        rows = [row | {"frame": numbers[path]} for row in _FaceReporter().rows(found)]
        return Labelled(rows, lambda: _marked(read_picture(path), found))

    label_files(list(numbers), request, COLUMNS, label)


def _marked(pixels: np.ndarray, found: Detections) -> np.ndarray:
    """Small boxes go without their scores, which would hide a crowd's faces."""
    roomy = min(pixels.shape[:2]) / 15
    scores = [f"{blob.score:.0f}" * (max(blob.width, blob.height) > roomy) for blob in found.blobs]
    return draw_boxes(pixels, [blob.box for blob in found.blobs], scores)
