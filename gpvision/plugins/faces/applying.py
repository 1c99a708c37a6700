"""`gpvision apply` on photos, or on the frames of videos and cameras."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from gpvision.data.drawing import draw_boxes
from gpvision.data.frames import is_live, open_clip
from gpvision.data.outputs.writers import RowWriter, VideoWriter, output_names
from gpvision.data.pictures import PICTURE_SUFFIXES, is_stack, number_pictures, read_picture, write_picture
from gpvision.data.video.live import stopping_on_signals
from gpvision.harness.progress import track
from gpvision.harness.requests import ApplyRequest
from gpvision.learn.scanner import Found
from gpvision.plugins.faces.detector import Detector
from gpvision.plugins.faces.labels import BOX_COLUMNS, pictures_in
from gpvision.vision.labelling import Labelled, label_files

COLUMNS = ("frame", *BOX_COLUMNS, "score", "label")


def apply(model: Detector, request: ApplyRequest) -> None:
    least_side = (request.min_size or 0) ** 0.5
    if not request.video and all(map(_holds_photos, request.inputs)):
        _apply_to_photos(model, request, least_side)
    else:
        _apply_to_clips(model, request, least_side)


def _holds_photos(source: str) -> bool:
    if is_live(source):
        return False
    path = Path(source)
    return path.is_dir() or (path.suffix.lower() in PICTURE_SUFFIXES and not is_stack(path))


def _apply_to_photos(model: Detector, request: ApplyRequest, least_side: float) -> None:
    """Unlike the frames of a clip, each keeps its own size."""
    numbers = {
        path: number
        for source in request.inputs
        for number, path in number_pictures(pictures_in(Path(source))).items()
    }

    def label(path: Path) -> Labelled:
        pixels = read_picture(path, grey=True)
        found = model.detect(pixels, least_side)
        return Labelled(_rows(numbers[path], found, pixels), lambda: _marked(read_picture(path), found))

    label_files(list(numbers), request, COLUMNS, label)


def _apply_to_clips(model: Detector, request: ApplyRequest, least_side: float) -> None:
    """The clips follow one another in the video. Only frames with a face become pictures."""
    clips = [open_clip(source) for source in request.inputs]
    names, live, guard = output_names(clips), any(clip.live for clip in clips), request.guard
    picture_names = rf"({'|'.join(map(re.escape, names))})-[0-9]{{6,}}\.png"
    pictures = request.pictures and guard.claim_folder(request.pictures, picture_names, live=live)
    video_path = request.video and guard.claim_video(request.video, live)
    csv = request.csv and guard.claim(request.csv, append=live)
    # Numbers and times begin again with each live run, so only the clock tells their rows apart.
    columns = ("source", *COLUMNS, "time", *["clock"] * live)
    with guard.replacing(), ExitStack() as outputs:
        table = csv and outputs.enter_context(RowWriter(csv, columns, append=live))
        video = video_path and outputs.enter_context(VideoWriter(video_path, clips[0].fps))
        for clip, name in zip(clips, names, strict=True):
            outputs.enter_context(stopping_on_signals(clip))
            for frame in track(clip, clip.name, clip.length):
                found = model.detect(frame.pixels, least_side)
                if table:
                    time = None if frame.time is None else round(frame.time, 3)
                    clock = frame.clock and frame.clock.isoformat(timespec="milliseconds")
                    for row in _rows(frame.number, found, frame.pixels):
                        table.write(row | {"source": clip.name, "time": time, "clock": clock})
                if video:
                    video.write(_marked(frame.pixels, found), frame.time if len(clips) == 1 else None)
                if pictures and len(found.scores):
                    path = pictures / f"{name}-{frame.number:06d}.png"
                    write_picture(path, _marked(frame.pixels, found))


def _rows(number: int, found: Found, pixels: np.ndarray) -> list[dict[str, Any]]:
    boxes = found.boxes_within(pixels.shape).tolist()
    return [
        dict(zip(COLUMNS, (number, *box, round(float(score), 2), "face"), strict=True))
        for box, score in zip(boxes, found.scores, strict=True)
    ]


def _marked(pixels: np.ndarray, found: Found) -> np.ndarray:
    """Small boxes go without their scores, which would hide a crowd's faces."""
    roomy = found.squares[:, 2] > min(pixels.shape[:2]) / 15
    scores = [f"{score:.0f}" if shown else "" for score, shown in zip(found.scores, roomy, strict=True)]
    return draw_boxes(pixels, found.boxes_within(pixels.shape), scores)
