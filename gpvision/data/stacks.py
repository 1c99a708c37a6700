"""Picture files that hold many frames: TIFF stacks, and animated GIF, PNG and WebP."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import IMAGEDESCRIPTION

from gpvision.data.clip import DEFAULT_FPS, Clip, Frame
from gpvision.data.levels import is_deep, spread
from gpvision.data.pictures import as_bgr, open_with_pillow, page_pixels, pages_of, resized
from gpvision.errors import InputError

log = logging.getLogger(__name__)

_SECONDS = {"ms": 0.001, "msec": 0.001, "min": 60.0, "h": 3600.0, "hr": 3600.0}


class StackClip(Clip):
    """Frames are numbered by position from 1. An animation is timed by its delays, and a stack by ImageJ's tag."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path.absolute(), name
        with open_with_pillow(path) as image:
            interval = _frame_interval(image, name)
            pages = list(pages_of(image))
        self._pages = [page for page, _ in pages]
        self.length = len(pages)
        delays = [delay or interval for _, delay in pages]
        self._times = None
        if any(delays):
            delays = [delay or 1 / DEFAULT_FPS for delay in delays]
            self._times = np.cumsum([0, *delays]).round(6).tolist()
            self.fps = self.length / self._times[-1]
        (first,) = self._pixels([1])
        self.shape = first.shape[:2]
        if is_deep(first):
            self._choose_levels(list(self._pixels(spread(self.numbers()))))

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        chosen = self._chosen(numbers)
        for number, pixels in zip(chosen, self._pixels(chosen), strict=False):
            time = self._times[number - 1] if self._times else None
            yield Frame(number, time, resized(as_bgr(pixels, self.levels), self.shape))

    def _pixels(self, numbers: Iterable[int]) -> Iterator[np.ndarray]:
        number = 1
        try:
            with open_with_pillow(self.path) as image:
                content = np.memmap(self.path, mode="r")
                for number in numbers:
                    image.seek(self._pages[number - 1])
                    yield page_pixels(image, content)
        except InputError:
            if number == 1:
                raise
            log.warning("%s: is damaged from frame %d on; using the frames before it", self.name, number)


def _frame_interval(image: Image.Image, name: str) -> float:
    """The seconds between the frames of an ImageJ stack, or 0. Its pages must differ in time alone."""
    tags = dict(re.findall(r"(\w+)=(\S+)", str(image.getexif().get(IMAGEDESCRIPTION, ""))))
    if "ImageJ" not in tags:
        return 0.0
    if tags.get("channels", "1") != "1" or "1" not in (tags.get("slices", "1"), tags.get("frames", "1")):
        raise InputError(f"{name}: interleaves channels or depths; save one of them as a stack of its own")
    return float(tags.get("finterval", 0)) * _SECONDS.get(tags.get("tunit", ""), 1.0)
