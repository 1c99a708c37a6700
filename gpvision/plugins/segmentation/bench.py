"""`best` beside a random forest on scikit-image's features, from picture to mask."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from gpvision.harness.bench import Comparison, race
from gpvision.plugins.segmentation.baselines import Forest
from gpvision.plugins.segmentation.best import Segmenter
from gpvision.plugins.segmentation.datasets import Folder
from gpvision.threads import one_thread

SETS = ("cracks", "melanoma", "membranes", "vessels")
TIMED_PICTURES = 3


def compare() -> Iterator[Comparison]:
    for name in SETS:
        training, test = (
            Folder.parse({"path": f"segmentation/{name}/{part}"}, name).load() for part in ("train", "test")
        )
        ours, theirs = Segmenter().fit(*training.training()), Forest(threads=1).fit(*training.training())
        pictures = test.pictures[:TIMED_PICTURES]
        with one_thread():
            seconds = race(*(partial(_masks, model, pictures) for model in (ours, theirs)), rounds=2)
        our_rate, their_rate = (
            sum(mask.size for mask in test.masks[:TIMED_PICTURES]) / 1e6 / each for each in seconds
        )
        yield Comparison(
            f"best on {name}",
            "forest",
            1,
            our_rate,
            their_rate,
            "megapixels/s",
            f"ours has {ours.size} nodes",
        )


def _masks(model: Any, pictures: list[np.ndarray]) -> list[np.ndarray]:
    return list(map(model.predict, pictures))
