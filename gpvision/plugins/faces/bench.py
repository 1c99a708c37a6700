"""`best` beside OpenCV's Haar cascade, on MIT-23."""

import logging
import zlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from gpvision import __version__
from gpvision.errors import InputError
from gpvision.harness.bench import Comparison, race
from gpvision.harness.models import load_model, save_model
from gpvision.plugins.faces.data.folders import FaceFolders
from gpvision.plugins.faces.data.labels import read_photos
from gpvision.plugins.faces.methods.best import VerifiedCascade
from gpvision.plugins.faces.protocol import fit_and_calibrate
from gpvision.plugins.faces.scoring import Ranking
from gpvision.threads import one_thread

log = logging.getLogger(__name__)

MIT23 = {
    "path": "faces/mit23",
    "validation": "faces/cmu_a",
    "faces": ["faces/caltech"],
    "scenery": ["faces/scenery"],
}
HAAR_FILE, HAAR_SCALE, HAAR_NEIGHBOURS = "haarcascade_frontalface_alt2.xml", 1.2, 1


def compare() -> Iterator[Comparison]:
    if not hasattr(cv2, "CascadeClassifier"):
        raise InputError("OpenCV 5 has no Haar cascade to compare with; install gpvision's `bench` extra")
    haar = cv2.CascadeClassifier(str(Path(cv2.data.haarcascades, HAAR_FILE)))  # type: ignore[attr-defined]
    dataset = FaceFolders.parse(MIT23, "the faces benchmark")
    model, photos = _model(dataset), read_photos(dataset.path)
    pictures = [photo.pixels() for photo in photos]
    boxes: dict[str, list[np.ndarray]] = {}

    def ours() -> None:
        boxes["ours"] = [model.detect(each).boxes_within(each.shape) for each in pictures]

    def theirs() -> None:
        found = (haar.detectMultiScale(each, HAAR_SCALE, HAAR_NEIGHBOURS) for each in pictures)
        boxes["theirs"] = [np.reshape(each, (-1, 4)) for each in found]

    def accuracy(side: str) -> str:
        votes = [np.ones(len(each)) for each in boxes[side]]
        measures = Ranking.of(boxes[side], votes, [photo.faces for photo in photos]).measures(0)
        return f"{measures['detection_rate']:.1%} with {measures['false_positives']} false positives"

    with one_thread():
        seconds = race(ours, theirs)
    our_rate, their_rate = (sum(each.size for each in pictures) / 1e6 / each for each in seconds)
    detail = f"ours finds {accuracy('ours')}, theirs {accuracy('theirs')}"
    yield Comparison("best on mit23", "haar", 1, our_rate, their_rate, "megapixels/s", detail)


def cached_model_path() -> Path:
    """Other defaults or another version give another name."""
    defaults = zlib.crc32(repr(VerifiedCascade().settings()).encode())
    return user_cache_path("gpvision") / "models" / f"faces-best-{__version__}-{defaults:08x}.gpv"


def _model(dataset: FaceFolders) -> VerifiedCascade:
    path = cached_model_path()
    if path.exists():
        return load_model(path)
    log.info("training the face detector, which takes a few minutes; it will be kept as %s", path)
    model = VerifiedCascade()
    fit_and_calibrate(model, dataset.load())
    try:
        save_model(model, path)
    except OSError as error:
        log.warning("%s cannot be written (%s), so the next call will train again", path, error.strerror)
    return model
