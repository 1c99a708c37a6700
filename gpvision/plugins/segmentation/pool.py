"""`gpvision label` on still pictures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from gpvision.data.class_masks import UNLABELLED, has_labels, pictures_to_label, read_class_masks
from gpvision.data.labels.core import box_pixels
from gpvision.data.labels.shapes import Box
from gpvision.data.levels import spread
from gpvision.data.markup import Markup
from gpvision.data.pictures import as_bgr, natural_order, resized
from gpvision.errors import InputError
from gpvision.plugins.segmentation.base import pixels_of
from gpvision.plugins.segmentation.best import Segmenter
from gpvision.plugins.segmentation.datasets import MaskedPictures
from gpvision.vision.pool import Pool, Proposal, doubt_of, lessened

# Candidates are as many as have this many pixels in all, since each model is run on them.
CANDIDATES, CANDIDATE_PIXELS = (3, 20), 8_000_000
DRAFT = {
    "stages": 2,
    "filter_population": 30,
    "filter_generations": 3,
    "team_size": 4,
    "crop_pixels": 500_000,
}
# GrabCut works on a copy of the box with at most this side.
_CUT_SIDE = 160


class PicturePool(Pool):
    def __init__(self, source: Path) -> None:
        self._source, self._paths = source, pictures_to_label(source)
        self.numbers = range(1, len(self._paths) + 1)
        self._stems = Counter(path.stem.casefold() for path in self._paths)
        self._pixels = lru_cache(32)(lambda number: pixels_of(self._paths[number - 1]))
        self._lock = Lock()

    def picture(self, number: int) -> np.ndarray:
        return as_bgr(self._pixels(number))

    def shape(self, number: int) -> tuple[int, int]:
        return self._pixels(number).shape[:2]

    def name(self, number: int) -> str:
        path = self._paths[number - 1]
        is_unique = self._stems[path.stem.casefold()] == 1
        return path.stem if is_unique else "--".join(path.relative_to(self._source).parts)

    def file(self, number: int) -> Path:
        return self._paths[number - 1]

    def read_labels(self, path: Path | None, classes: Sequence[str]) -> Mapping[int, Markup]:
        if path is None and not has_labels(self._source):
            return {}
        names, masks = read_class_masks(self._source, path, classes)
        numbers = dict(zip(self._paths, self.numbers, strict=True))
        return {
            numbers[file]: Markup.of_ids(ids, names, finished=bool(np.mean(ids == UNLABELLED) < 0.5))
            for file, ids in masks.items()
        }

    def candidates(self) -> list[int]:
        height, width = self._pixels(1).shape[:2]
        return spread(self.numbers, int(np.clip(CANDIDATE_PIXELS // (height * width), *CANDIDATES)))

    def fit(self, method: Segmenter, labels: Mapping[int, Markup], *, draft: bool) -> Segmenter:
        found = {name for each in labels.values() for name in each.classes}
        classes, numbers = sorted(found, key=lambda name: natural_order(Path(f"{name}.png"))), sorted(labels)
        masks = [labels[number].ids(classes) for number in numbers]
        if not classes or all(mask.all() for mask in masks):
            raise InputError("Training begins when you have marked both an object and some background.")
        data = MaskedPictures([], list(map(self._pixels, numbers)), masks, tuple(classes))
        return replace(lessened(method, DRAFT) if draft else method, scribbles=False).fit(*data.training())

    def propose(self, model: Segmenter, number: int) -> Proposal:
        with self._lock:  # A model has one set of planes to work in.
            mask, confidence = model.answer(self._pixels(number))
        masks = {name: mask == value for name, value in zip(model.classes_, model.ids_, strict=True)}
        return Proposal(masks, doubt_of(confidence[::2, ::2] / np.float32(255)))

    def outline(self, model: Segmenter | None, number: int, box: Box) -> np.ndarray:
        """By GrabCut (Rother et al. 2004), which tells the colours within the box from those around it."""
        picture, margin = self.picture(number), 4 + round(max(box.width, box.height) / 4)
        filled = np.zeros(picture.shape[:2], np.uint8)
        box.paint(filled, 1)
        around = box_pixels((box.x, box.y, box.width, box.height), margin)
        zoom = min(1, _CUT_SIDE / max(filled[around].shape))
        height, width = (max(1, round(side * zoom)) for side in filled[around].shape)
        guess = resized(filled[around], (height, width)) * np.uint8(cv2.GC_PR_FGD)
        if guess.any() and not guess.all():
            small, (back, fore) = resized(picture[around], guess.shape), np.zeros((2, 1, 65))
            cv2.grabCut(small, guess, (0, 0, 0, 0), back, fore, 3, cv2.GC_INIT_WITH_MASK)
        inside = (guess == cv2.GC_PR_FGD).astype(np.float32)
        filled[around] &= cv2.resize(inside, filled[around].shape[::-1]) > 0.5
        return filled > 0
