"""`gpvision generate`: files with exact labels, on which to try the other commands."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gpvision.data.labels import frame_file_name
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene
from gpvision.data.tables import write_table
from gpvision.errors import unknown
from gpvision.files import write_whole
from gpvision.harness.outputs import OutputGuard
from gpvision.plugins.segmentation.generated import SPECIMENS, dish, specimen

# Each file's name, and a function that writes it to a path.
Files = Iterator[tuple[str, Callable[[Path], None]]]

_STREET_FRAMES, _LABEL_STEP = 250, 25
_DISH_SIDE = 240
_SPECIMENS_OF_A_KIND = 20


def generate(name: str, out: str | Path | None = None, *, overwrite: bool = False) -> Path:
    """Write sample files with exact labels, as the tutorials use them, and return their folder.

    Parameters
    ----------
    name : "street" for video, "dishes" to segment, "specimens" to classify, or "pendulum" for a table.
    out : the folder to write to; by default `name`.
    overwrite : whether files that are already there may be replaced.
    """
    if name not in _SAMPLES:
        raise unknown("sample", name, _SAMPLES)
    folder, guard = Path(out or name), OutputGuard(overwrite=overwrite)
    files = [(guard.claim(folder / file), write) for file, write in _SAMPLES[name]()]
    with guard.replacing():
        for path, write in files:
            write(path)
    return folder


def _street() -> Files:
    """Two recordings of one street, each with the masks of ten frames."""
    scene = Scene("vehicles", length=2 * _STREET_FRAMES)
    for part, before in (("first", 0), ("later", _STREET_FRAMES)):
        yield f"{part}.mp4", partial(_record, scene, range(before + 1, before + _STREET_FRAMES + 1))
        for number in range(_LABEL_STEP, _STREET_FRAMES + 1, _LABEL_STEP):
            yield _picture(f"{part}-masks/{frame_file_name(number)}", scene.labels.mask(before + number))


def _record(scene: Scene, numbers: range, path: Path) -> None:
    with VideoWriter(path, scene.fps) as video:
        for frame in scene.read(numbers):
            video.write(frame.pixels)


def _dishes() -> Files:
    for part, seeds in (("train", range(5)), ("new", range(5, 8))):
        yield f"{part}/masks/class_names.txt", partial(write_whole, content="background\ncell\nfibre\n")
        for seed in seeds:
            for kind, pixels in zip(("images", "masks"), dish(seed, _DISH_SIDE), strict=True):
                yield _picture(f"{part}/{kind}/{seed}.png", pixels)


def _specimens() -> Files:
    rng = np.random.default_rng(0)
    for part in ("train", "new"):
        for kind in SPECIMENS:
            for number in range(_SPECIMENS_OF_A_KIND):
                yield _picture(f"{part}/{kind}/{number}.png", specimen(kind, rng))


def _pendulum() -> Files:
    """The period of a pendulum that swings widely, without noise. Its mass has no effect."""
    low, high = (0.2, 1.6, 0.1, 0.1), (2.0, 11.0, 1.5, 5.0)
    length, gravity, angle, mass = np.random.default_rng(0).uniform(low, high, (400, 4)).round(3).T
    period = 2 * np.pi * np.sqrt(length / gravity) * (1 + angle**2 / 16)
    table = {"length": length, "gravity": gravity, "angle": angle, "mass": mass, "period": period}
    yield "swings.csv", partial(write_table, table=pd.DataFrame(table))


def _picture(name: str, pixels: np.ndarray) -> tuple[str, Callable[[Path], None]]:
    return name, partial(write_picture, pixels=pixels)


_SAMPLES = {"street": _street, "dishes": _dishes, "specimens": _specimens, "pendulum": _pendulum}
