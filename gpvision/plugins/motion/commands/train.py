"""`gpvision train`: score on held-out labels and draw them for checking, then learn from all the labels."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gpvision.data.drawing import ERROR_LEGEND, contact_sheet
from gpvision.data.frames import open_clip
from gpvision.data.pictures import resized, write_picture
from gpvision.errors import InputError
from gpvision.harness.contracts import Scores
from gpvision.harness.requests import TrainRequest
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.plugins.motion.evaluation.scoring import Tally, answers, marked
from gpvision.plugins.motion.learning.backgrounds import fit_with_backgrounds
from gpvision.vision.footage import Footage, evenly, open_footage
from gpvision.vision.views import LEAD

log = logging.getLogger(__name__)

POOR = 0.4
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 20
SHEET_FRAMES, SHEET_WIDTH = 25, 480


def train_detector(
    new_method: Callable[[], ForegroundDetector], request: TrainRequest
) -> tuple[ForegroundDetector, Scores]:
    sheet_path = request.claim_check_picture()
    if request.labels and len(request.labels) != len(request.inputs):
        raise InputError(
            f"there are {len(request.inputs)} inputs and {len(request.labels)} --labels; give one for each, in "
            f"order, and name clips without objects with --background"
        )
    label_paths: tuple[Path | None, ...] = request.labels or (None,) * len(request.inputs)
    footage = [open_footage(*pair, request.classes) for pair in zip(request.inputs, label_paths, strict=True)]
    backgrounds = [open_clip(source) for source in request.background]
    held_out = [_held_out(each) for each in footage]
    kept = [
        replace(each, labels=each.labelled.subset(set(each.labelled.numbers) - held))
        for each, held in zip(footage, held_out, strict=True)
    ]
    new_model = partial(replace, new_method(), classes=request.classes)
    model, trusted = fit_with_backgrounds(new_model, kept, backgrounds)
    scores, sheet = _review(model, footage, held_out)
    write_picture(sheet_path, sheet)
    log.info("look at %s to check the labels and the results (%s)", sheet_path, ERROR_LEGEND)
    if not any(held_out):
        log.warning("too few labelled frames show an object to hold any out, so there is no score")
        return model, {}
    if scores["f_measure"] < POOR:
        log.warning(
            "the score is poor; the usual causes are misnumbered labels and objects of very few pixels"
        )
    return new_model().fit([*footage, *trusted]), scores


def _held_out(footage: Footage) -> set[int]:
    """Every fifth labelled frame or so, unless that would leave nothing to find on either side."""
    labels = footage.labelled
    held = evenly(labels.numbers, min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(labels.numbers))))
    sides = held, [number for number in labels.numbers if number not in held]
    return set(held) if all(any(len(labels.boxes(number)) for number in side) for side in sides) else set()


def _review(
    model: ForegroundDetector, footage: list[Footage], held_out: list[set[int]]
) -> tuple[Scores, np.ndarray]:
    total, pictures, captions = Tally(), [], []
    for each, held in zip(footage, held_out, strict=True):
        shown = held | set(evenly(each.labelled.numbers, max(5, SHEET_FRAMES // len(footage))))
        height, width = each.clip.shape
        small = max(1, min(height, height * SHEET_WIDTH // width)), min(width, SHEET_WIDTH)
        for answer in answers(model, each.clip, shown, LEAD):
            number = answer.frame.number
            if number in held:
                total.add(answer, each)
            pictures.append(resized(marked(answer, each), small))
            captions.append(f"{Path(each.clip.name).name} frame {number}{', held out' * (number in held)}")
    return total.scores(), contact_sheet(pictures, captions)
