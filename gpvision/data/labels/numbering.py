"""Which frame of the clip a label belongs to."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PureWindowsPath

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawings, Region
from gpvision.data.pictures import PICTURE_SUFFIXES
from gpvision.errors import InputError

_CVAT_VIDEO_NAME = re.compile(r"frame_\d{6}")
_ROBOFLOW_ENDING = re.compile(r"_[a-z]+\.rf\.\w+$")


def frame_file_name(number: int) -> str:
    """The name of a frame written for labelling.

    It is the bare number, which CVAT's MOT export keeps, and which cannot be taken for the frame_000000 that
    CVAT counts from 0.
    """
    return f"{number:06d}.png"


class Numbering:
    """Turns the picture names and frame positions of the labels in `source` into the clip's frame numbers."""

    def __init__(self, clip: Clip, source: Path) -> None:
        self._clip = clip
        self._source = source
        self._numbers = clip.numbers()
        self._by_stem = {_stem(name): number for name, number in clip.names().items()}

    def names_a_frame(self, name: str) -> bool:
        stem = _stem(name)
        return stem in self._by_stem or re.search(r"\d", stem) is not None

    def unmentioned(self, names: Iterable[str], mentioned: Iterable[str]) -> list[str]:
        """Those of `names` that stand for none of the pictures in `mentioned`."""
        stems = {_stem(name) for name in mentioned}
        return [name for name in names if _stem(name) not in stems]

    def is_video_export(self, names: Collection[str]) -> bool:
        """Whether these are CVAT's names for the frames of a video, which count from 0."""
        stems = {_stem(name) for name in names}
        return "frame_000000" in stems and self._like_cvat_video(stems)

    def of_names(self, names: Sequence[str], by_cvat: bool = False) -> list[int]:
        """The frame that each picture shows. `by_cvat` says that CVAT is known to have written the labels."""
        stems = [_stem(name) for name in names]
        if self.is_video_export(names):
            numbers = [self.at_position(_last_number(stem) + 1) for stem in stems]
        elif by_cvat and self._like_cvat_video(stems):
            raise InputError(
                f"{self._source}: cannot tell whether {names[0]} counts from 0, as in a CVAT video task, "
                "or from 1; export the labels as CVAT XML, which says"
            )
        else:
            numbers = [self._of_name(name) for name in names]
        first_names: dict[int, str] = {}
        for name, number in zip(names, numbers, strict=True):
            if number in first_names:
                raise InputError(
                    f"{self._source}: {first_names[number]} and {name} are both frame {number}; "
                    "keep one, and end each name with its frame's number"
                )
            first_names[number] = name
        return numbers

    def at_position(self, position: int) -> int:
        """The number of the clip's frame at `position`, counted from 1."""
        if not 1 <= position <= len(self._numbers):
            raise self._outside(f"the frame at position {position}")
        return self._numbers[position - 1]

    def of_counts(self, counts: Collection[int]) -> dict[int, int]:
        """Frame numbers for a format that counts from 1: the count where it fits, else the position."""
        if 0 not in self._numbers and all(count in self._numbers for count in counts):
            return {count: count for count in counts}
        return {count: self.at_position(count) for count in sorted(counts)}

    def arrange(self, pictures: Sequence[tuple[str, list[Region]]], by_cvat: bool = False) -> Drawings:
        """The regions of named pictures, by frame. One without regions is empty, if someone chose it."""
        names = [name for name, _ in pictures]
        drawings = dict(zip(self.of_names(names, by_cvat), (regions for _, regions in pictures), strict=True))
        return self.of_video(drawings) if self.is_video_export(names) else drawings

    def of_video(self, drawings: Drawings) -> Drawings:
        """Keep or add those frames without regions that `labelled_throughout` takes to be empty."""
        occupied = (number for number, regions in drawings.items() if regions)
        return {number: drawings.get(number, []) for number in self.labelled_throughout(occupied)}

    def labelled_throughout(self, occupied: Iterable[int]) -> list[int]:
        """The labelled frames of a video whose labels only say which frames hold objects.

        Where runs of such frames make up half of the span or more, the labeller went through the video, and
        the frames between are empty. Otherwise they picked some frames, and the rest are unlabelled.
        """
        frames = set(occupied)
        span = range(min(frames, default=0), max(frames, default=0) + 1)
        if 2 * sum(number + 1 in frames for number in frames) < len(span):
            return sorted(frames)
        return [number for number in self._numbers if number in span]

    def _like_cvat_video(self, stems: Collection[str]) -> bool:
        named_alike = all(_CVAT_VIDEO_NAME.fullmatch(stem) for stem in stems)
        return named_alike and not all(stem in self._by_stem for stem in stems)

    def _of_name(self, name: str) -> int:
        stem = _stem(name)
        if not self.names_a_frame(name):
            raise InputError(
                f"{self._source}: {name} is no frame of {self._clip.name}; "
                "end its name with the frame's number"
            )
        if stem in self._by_stem:
            return self._by_stem[stem]
        number = _last_number(stem)
        if number not in self._numbers:
            raise self._outside(f"frame {number} ({name})")
        return number

    def _outside(self, frame: str) -> InputError:
        return InputError(
            f"{self._source}: {frame} is labelled, but is not in {self._clip.name}, whose frames run from "
            f"{self._numbers[0]} to {self._numbers[-1]}; check that the labels belong to this clip "
            "and count frames as it does"
        )


def _stem(name: str) -> str:
    # Windows paths accept both slashes, and labels travel between systems.
    path = PureWindowsPath(name.casefold())
    stem = path.stem if path.suffix in (*PICTURE_SUFFIXES, ".txt", ".json") else path.name
    return _ROBOFLOW_ENDING.sub("", stem)


def _last_number(stem: str) -> int:
    return int(re.findall(r"\d+", stem)[-1])
