"""What the names and numbers in label files say about the clip's frames."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import Annotation, Drawings, Export, shows_object
from gpvision.data.labels.files import stem_of, stored_shape
from gpvision.errors import InputError

_CVAT_VIDEO_NAME = re.compile(r"frame_\d{6}")
_ROBOFLOW_ENDING = re.compile(r"(_[a-z]+)?\.rf\.\w+$")
_ROBOFLOW_SAMPLE = re.compile(r"_(mp4|mov|avi|mkv|webm|m4v|mpe?g|wmv)-\d+$")
_LABEL_STUDIO_PREFIX = re.compile(r"^([0-9a-f]{8}(-|__))+")


def frame_file_name(number: int) -> str:
    """The name of a frame written for labelling.

    It is the bare number, which CVAT's MOT export keeps, and which cannot be taken for the frame_000000 that
    CVAT counts from 0.
    """
    return f"{number:06d}.png"


def original_stem(name: str) -> str:
    """A picture's stem before Roboflow added to it."""
    return _ROBOFLOW_ENDING.sub("", stem_of(name))


def possible_stems(name: str) -> list[str]:
    """A picture's stem, and what it may have been before it was uploaded to a tool."""
    return [stem_of(name), original_stem(name), _LABEL_STUDIO_PREFIX.sub("", original_stem(name))]


def is_by_roboflow(name: str) -> bool:
    return original_stem(name) != stem_of(name)


def counts_samples(name: str) -> bool:
    """Whether Roboflow took this picture from a video, in which case its number counts the pictures taken."""
    return _ROBOFLOW_SAMPLE.search(original_stem(name)) is not None


def are_like_cvat_video(names: Iterable[str]) -> bool:
    return all(_CVAT_VIDEO_NAME.fullmatch(original_stem(name)) for name in names)


def last_number(name: str) -> int | None:
    numbers = re.findall(r"\d+", original_stem(name))
    return int(numbers[-1]) if numbers else None


class Numbering:
    """Turns the picture names and frame positions of the labels in `source` into the clip's frame numbers."""

    def __init__(self, clip: Clip, source: Path) -> None:
        self._clip = clip
        self._source = source
        self._numbers = clip.numbers()
        self._present = self._numbers if isinstance(self._numbers, range) else set(self._numbers)
        self._by_stem = {
            stem(name): number for stem in (original_stem, stem_of) for name, number in clip.names().items()
        }

    def of_file(self, name: str) -> int | None:
        """The frame whose file has this name, if the clip is a folder."""
        return next((self._by_stem[stem] for stem in possible_stems(name) if stem in self._by_stem), None)

    def names_a_frame(self, name: str) -> bool:
        return last_number(name) is not None or self.of_file(name) is not None

    def of_name(self, name: str, from_zero: bool = False) -> int | None:
        """The frame that a name gives, if the clip has it. `from_zero` reads its number as a position from 0."""
        number = last_number(name)
        if from_zero:
            return self._numbers[number] if number is not None and number < len(self._numbers) else None
        if (by_file := self.of_file(name)) is not None:
            return by_file
        return number if number is not None and number in self._present else None

    def of_names(self, names: Sequence[str], from_zero: bool = False) -> list[int]:
        """The frame of each name, all of which must give one."""
        numbers = []
        for name in names:
            if (number := self.of_name(name, from_zero)) is not None:
                numbers.append(number)
            elif (written := last_number(name)) is not None:
                raise self._outside(f"frame {written} ({name})")
            else:
                raise InputError(
                    f"{self._source}: {name} is no frame of {self._clip.name}; "
                    "end its name with the frame's number, or export the labels with their pictures"
                )
        return numbers

    def at_position(self, position: int) -> int:
        """The number of the clip's frame at `position`, counted from 1."""
        if not 1 <= position <= len(self._numbers):
            raise self._outside(f"the frame at position {position}")
        return self._numbers[position - 1]

    def of_counts(self, counts: Collection[int]) -> dict[int, int]:
        """Frame numbers for a format that counts from 1: the count where it fits, else the position."""
        if 0 not in self._present and all(count in self._present for count in counts):
            return {count: count for count in counts}
        return {count: self.at_position(count) for count in sorted(counts)}

    def of_video(self, drawings: Drawings, unseen: Collection[int] | None = None) -> Drawings:
        """The labelled frames of a video whose labels do not say which frames were looked at.

        Where runs of frames with objects make up half of their span or more, the labeller went through the
        video, and the frames between are empty. Otherwise they picked some frames, and the rest are
        unlabelled. So are the `unseen` frames, which by default are all that `drawings` does not list.
        """
        occupied = {number for number, regions in drawings.items() if shows_object(regions)}
        span = range(min(occupied, default=0), max(occupied, default=0) + 1)
        candidates = drawings if unseen is None else (each for each in self._numbers if each not in unseen)
        seen = {number for number in candidates if number in span} | occupied
        consecutive = sum(number + 1 in occupied for number in occupied)
        is_throughout = 2 * consecutive >= len(seen)
        return {number: drawings.get(number, []) for number in (seen if is_throughout else occupied)}

    def export(self, drawings: Drawings, declared: Collection[str] = ()) -> Export:
        """The labels of a video, which are in its stored pixels."""
        shape = stored_shape(self._clip)
        annotations = [Annotation(str(number), self._source, drawings[number], shape) for number in drawings]
        return Export(annotations, declared, numbered=True)

    def _outside(self, frame: str) -> InputError:
        return InputError(
            f"{self._source}: {frame} is labelled, but is not in {self._clip.name}, whose frames run from "
            f"{self._numbers[0]} to {self._numbers[-1]}; check that the labels belong to this clip "
            "and count frames as it does"
        )
