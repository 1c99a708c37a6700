"""Putting the labels of named pictures on the frames of a clip.

The export's own pictures decide where it has them. Otherwise the names do, and the labels are checked against
what moves in the clip wherever a name can be read in two ways.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import (
    FRACTIONS,
    Annotation,
    Drawings,
    Export,
    Region,
    is_outlined,
    painted,
    shows_object,
)
from gpvision.data.labels.files import require_size, stem_of, stored_shape
from gpvision.data.labels.motion_check import Foreground, clear_winner
from gpvision.data.labels.numbering import (
    Numbering,
    are_like_cvat_video,
    counts_samples,
    is_by_roboflow,
    last_number,
    original_stem,
)
from gpvision.data.labels.picture_match import find_pictures, layouts, stretch
from gpvision.data.labels.shapes import Box, Polygons, Warp
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError

log = logging.getLogger(__name__)

_CHECKED_PICTURES = 24
_WITH_PICTURES = "export the labels with their pictures"


def place(export: Export, clip: Clip, source: Path) -> Drawings:
    """The regions of `export` by frame number, in the clip's pixels."""
    if export.numbered or not export.annotations:
        return {int(each.name): _laid(each, clip.shape) for each in export.annotations}
    return _Placer(export, clip, source).drawings()


def refuse_samples(export: Export, clip: Clip, source: Path) -> None:
    """Refuse frame numbers that the video shows to be counts of pictures taken from it."""
    if export.annotations:
        _Placer(export, clip, source).by_motion([False])


class _Placer:
    def __init__(self, export: Export, clip: Clip, source: Path) -> None:
        self._export, self._clip, self._source = export, clip, source
        self._annotations = export.annotations
        self._names = [each.name for each in export.annotations]
        self._numbering = Numbering(clip, source)
        self._plain_shapes = (None, FRACTIONS, clip.shape, stored_shape(clip))
        self._is_by_roboflow = any(map(is_by_roboflow, self._names))
        self._are_files = all(self._numbering.of_file(name) is not None for name in self._names)
        self._is_like_cvat = not self._are_files and are_like_cvat_video(self._names)
        self._counts = {count for name in self._names if (count := last_number(name)) is not None}
        followed = sum(count + 1 in self._counts for count in self._counts)
        self._are_consecutive = 2 * followed > len(self._counts)

    def drawings(self) -> Drawings:
        stems = set(map(stem_of, self._clip.names()))
        is_copy = any(is_by_roboflow(name) and stem_of(name) not in stems for name in self._names)
        is_plain = all(each.shape in self._plain_shapes for each in self._annotations)
        if self._export.from_one or (self._are_files and is_plain and not is_copy):
            return self._by_names(from_zero=False)
        pictured = [each for each in self._annotations if each.picture is not None]
        return self._by_pictures(pictured) if pictured else self.by_motion(self._possible_readings())

    def _by_names(self, from_zero: bool, layout: np.ndarray | None = None) -> Drawings:
        drawings: Drawings = {}
        firsts: dict[int, Annotation] = {}
        numbers = self._numbering.of_names(self._names, from_zero)
        for each, number in zip(self._annotations, numbers, strict=True):
            if layout is None:
                self._require_plain(each)
            regions = _laid(each, self._clip.shape, layout)
            if (first := firsts.setdefault(number, each)) is each:
                drawings[number] = regions
            elif not is_by_roboflow(each.name) or original_stem(each.name) != original_stem(first.name):
                raise InputError(
                    f"{self._source}: {first.name} and {each.name} are both frame {number}; "
                    "keep one, and end each name with its frame's number"
                )
            elif (painted(regions, self._clip.shape) != painted(drawings[number], self._clip.shape)).any():
                raise InputError(
                    f"{self._source}: {first.name} and {each.name} are augmented copies of one picture, with "
                    f"different labels; {_WITH_PICTURES}, or without augmentation"
                )
        return self._looked_at(drawings, from_zero)

    def _looked_at(self, drawings: Drawings, from_zero: bool | None) -> Drawings:
        """CVAT lists every frame of a video that was not deleted, whether anybody looked at it or not."""
        is_cvat_video = from_zero and self._is_like_cvat and not self._is_by_roboflow
        return self._numbering.of_video(drawings) if is_cvat_video else drawings

    def _by_pictures(self, pictured: Sequence[Annotation]) -> Drawings:
        sample = _sample(pictured) or pictured[:_CHECKED_PICTURES]
        from_zero, are_unchanged = self._counting_of(sample)
        if are_unchanged and not self._is_by_roboflow:
            return self._by_names(bool(from_zero))
        named = [self._numbering.of_name(each.name, bool(from_zero)) for each in pictured]
        among = None if from_zero is None else {number for number in named if number is not None}
        matches = find_pictures(map(_pixels, pictured), named, self._clip, among)
        found = [(each, match) for each, match in zip(pictured, matches, strict=True) if match]
        self._report_missing({original_stem(each.name) for each, _ in found})
        drawings = {}
        # Of several copies of a frame, the most faithful comes last and stays.
        for each, match in sorted(found, key=lambda pair: -pair[1].mismatch - (not pair[1].is_whole)):
            sized = replace(each, shape=each.shape or _pixels(each).shape)
            drawings[match.number] = _laid(sized, self._clip.shape, match.layout)
        return self._looked_at(drawings, from_zero)

    def _counting_of(self, sample: Sequence[Annotation]) -> tuple[bool | None, bool]:
        """Whether the names count from 0, or None if they give no frames; and if the pictures are as those."""
        readings = [[self._numbering.of_name(each.name, zero) for each in sample] for zero in (False, True)]
        named = {number for reading in readings for number in reading if number is not None}
        if not named or any(counts_samples(each.name) for each in sample):
            return None, False
        pictures = [_pixels(each) for each in sample]
        near = {number + step for number in named for step in (-1, 0, 1)}
        likelier = self._is_like_cvat and (self._export.by_cvat or 0 in self._counts)
        matches = find_pictures(pictures, readings[likelier], self._clip, near)
        for from_zero in (likelier, not likelier):
            pairs = zip(matches, readings[from_zero], strict=True)
            agreed = [match for match, number in pairs if match and match.number == number]
            if len(agreed) >= 0.8 * len(sample):
                are_whole = all(match and match.is_whole for match in matches)
                return from_zero, are_whole and all(each.shape == self._clip.shape for each in pictures)
        return None, False

    def _report_missing(self, found: set[str]) -> None:
        missing = {original_stem(name): name for name in self._names if original_stem(name) not in found}
        clip = self._clip.name
        cause = f"{clip} has no such frame, or the picture is missing, cropped, tilted or painted on"
        if not found:
            raise InputError(
                f"{self._source}: none of its pictures, such as {self._names[0]}, is in the clip: {cause}; "
                "give the clip that they came from, or export them without augmentation"
            )
        if missing:
            name, count = next(iter(missing.values())), len(missing)
            log.warning("%s: left out %d pictures, such as %s: %s", self._source, count, name, cause)

    def by_motion(self, readings: Sequence[bool]) -> Drawings:
        """`readings` says for each way to read the names whether it counts from 0."""
        sample = _sample(self._annotations)
        is_short = 2 * max(self._counts, default=0) <= len(self._clip.numbers()) + 1
        may_count_samples = self._are_consecutive and is_short and not self._are_files
        if not sample or (len(readings) == 1 and not (self._is_by_roboflow or may_count_samples)):
            return self._by_names(readings[0])
        names = [each.name for each in sample]
        frames = [self._numbering.of_names(names, from_zero) for from_zero in readings]
        if may_count_samples:
            frames.append(self._if_samples(names))
        foreground = Foreground(self._clip, {number for reading in frames for number in reading})
        choices, shape = self._possible_layouts(), self._clip.shape
        masks = [[painted(_laid(each, shape, layout), shape) for each in sample] for layout in choices]
        # By layout, picture and reading.
        fits = np.array([list(map(foreground.fits, each, zip(*frames, strict=True))) for each in masks])
        chosen = self._choose_layout(fits.max(axis=2).T)
        named = fits[chosen, :, : len(readings)]
        if may_count_samples:
            is_missed = foreground.is_missed_by(masks[chosen], named.max(axis=1))
            self._rule_out_samples(np.column_stack([named.max(axis=1), fits[chosen, :, -1]]), is_missed)
        from_zero = readings[0] if len(readings) == 1 else self._counts_from_zero(named, sample)
        return self._by_names(from_zero, choices[chosen])

    def _possible_readings(self) -> list[bool]:
        """Whether the names can count from 0: one answer, or both. Any that no reading fits is refused."""
        if not self._are_files and (sampled := next(filter(counts_samples, self._names), None)):
            raise InputError(
                f"{self._source}: the number in {sampled} counts Roboflow's samples of the video, not its "
                f"frames; {_WITH_PICTURES}"
            )
        readings = [
            from_zero
            for from_zero in ((False,) if self._are_files else (False, True))
            if all(self._numbering.of_name(name, from_zero) is not None for name in self._names)
        ]
        if self._is_like_cvat and 0 in self._counts:
            readings = [True]
        elif not readings or (readings == [True] and 0 not in self._counts):
            readings = [False]
        numbers = {tuple(self._numbering.of_names(self._names, each)): each for each in reversed(readings)}
        return sorted(numbers.values())

    def _possible_layouts(self) -> Sequence[np.ndarray | None]:
        """Roboflow resizes pictures, and by default to a square. Labels from elsewhere have the clip's size."""
        shapes = {each.shape for each in self._annotations}
        if self._is_by_roboflow and len(shapes) == 1 and (shape := shapes.pop()):
            return layouts(shape, self._clip.shape)
        for each in self._annotations:
            self._require_plain(each)
        return [None]

    def _require_plain(self, annotation: Annotation) -> None:
        if annotation.shape and annotation.shape not in self._plain_shapes:
            require_size(annotation.shape, self._clip.shape, annotation.source)

    def _choose_layout(self, fits: np.ndarray) -> int:
        if (winner := clear_winner(fits)) is not None:
            return winner
        doubt = f"{self._source}: cannot tell whether Roboflow stretched, padded or cropped the frames"
        if self._annotations[0].shape != FRACTIONS:
            raise InputError(f"{doubt}; {_WITH_PICTURES}")
        log.warning("%s; taking them as whole frames. To be sure, %s", doubt, _WITH_PICTURES)
        return 0

    def _counts_from_zero(self, fits: np.ndarray, sample: Sequence[Annotation]) -> bool:
        """From the fits when counting from 1 and from 0. CVAT's names usually do the latter, others the former."""
        winner = clear_winner(fits)
        # It takes more to overrule what is usual with boxes, which fit loosely, or with frames picked by hand.
        is_enough = self._are_consecutive and all(is_outlined(each.regions) for each in sample)
        if winner == self._is_like_cvat:
            return self._is_like_cvat
        if winner is not None and (is_enough or clear_winner(fits, margin=0.25) == winner):
            if winner:
                log.warning(
                    "%s: the labels fit the video one frame later, so their names count from 0", self._source
                )
            return bool(winner)
        doubt = f"{self._source}: cannot tell whether {sample[0].name} counts from 0 or from 1"
        is_part_of_video = self._are_consecutive and min(self._counts) > 1
        if self._is_like_cvat and (self._export.by_cvat or is_part_of_video):
            raise InputError(
                f"{doubt}, as the objects fit both frames about as well; {_WITH_PICTURES} or as CVAT XML, or name "
                "each file by its frame's number from 1 alone"
            )
        if self._is_like_cvat or is_part_of_video or winner:
            log.warning("%s; counting from 1. To be sure, %s", doubt, _WITH_PICTURES)
        return False

    def _rule_out_samples(self, fits: np.ndarray, is_missed: bool) -> None:
        """`fits` has a column for the frames that the names give, and one for those of `_if_samples`."""
        winner, name = clear_winner(fits, margin=0.05), self._names[-1]
        doubt = f"the numbers, as in {name}, may count samples of {self._clip.name} and not its frames"
        if winner == 1 or is_missed:
            raise InputError(
                f"{self._source}: the labels do not lie on what moves in the frames that they name, so {doubt}; "
                f"{_WITH_PICTURES}, or end each name with its frame's number"
            )
        if winner is None and min(self._counts) <= 1:
            log.warning("%s: %s; taking them as frames. To be sure, %s", self._source, doubt, _WITH_PICTURES)

    def _if_samples(self, names: Sequence[str]) -> list[int]:
        """The frames that the names would stand for if they counted samples from all through the clip."""
        numbers, first = self._clip.numbers(), min(self._counts)
        step = len(numbers) / (max(self._counts) - first + 1)
        return [numbers[int(((last_number(name) or 0) - first) * step)] for name in names]


def _laid(annotation: Annotation, frame: tuple[int, int], layout: np.ndarray | None = None) -> list[Region]:
    """Its regions in the frame's pixels, by default stretched. What its picture does not cover is ignored."""
    shape = annotation.shape or frame
    if shape == frame and (layout is None or np.allclose(layout, stretch(frame))):
        return annotation.regions
    warp = Warp((stretch(frame) if layout is None else layout) / (shape[1], shape[0], 1), shape, frame)
    regions = [replace(region, shape=region.shape.warped(warp)) for region in annotation.regions]
    covered, whole = Box(0, 0, *shape[::-1]).warped(warp), Box(0, 0, *frame[::-1])
    if not covered.encloses(whole):
        ring = np.concatenate([box.corners()[[0, 1, 2, 3, 0]] for box in (whole, covered)])
        regions.append(Region(Polygons([ring]), None, ignored=True))
    return regions


def _sample(annotations: Sequence[Annotation]) -> list[Annotation]:
    """Some that show an object, from all through the export and in its order."""
    stride = -(-len(annotations) // _CHECKED_PICTURES)
    order = (index for start in range(stride) for index in range(start, len(annotations), stride))
    chosen = islice((index for index in order if shows_object(annotations[index].regions)), _CHECKED_PICTURES)
    return [annotations[index] for index in sorted(chosen)]


def _pixels(annotation: Annotation) -> np.ndarray:
    if isinstance(annotation.picture, Path):
        return read_picture(annotation.picture, grey=True)
    pixels = cv2.imdecode(np.frombuffer(annotation.picture or b"\0", np.uint8), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise InputError(f"{annotation.source}: the picture within it is damaged; save the file again")
    return pixels
