"""Normal clips, and test clips with their truth, in the layout of the UCSD anomaly data set."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpvision.data.frames import Clip, is_live, open_clip
from gpvision.data.labels import MOVING, Labels, read_labels
from gpvision.data.labels.files import find, read_lines, visible, with_suffix
from gpvision.data.labels.masks import read_masks
from gpvision.data.pictures import list_pictures, natural_order
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath

log = logging.getLogger(__name__)

_VIDEO_SUFFIX = re.compile(
    r"\.(3gp|asf|avi|flv|h26[45]|hevc|m4v|mkv|mov|mp4|mpe?g|(m2?)?ts|mxf|ogv|webm|wmv)", re.IGNORECASE
)
_MASKS_SUFFIX = "_gt"
_ASSIGNMENT = re.compile(r"gt_frame\s*=\s*(?:\[([^\]]*)\]|([^;]*))")
_RANGE = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}))?")

Ranges = list[range]


@dataclass(frozen=True)
class LabelledClip:
    """`ranges` are the abnormal frames, by position from 1. Without them, only frames with a mask are known."""

    clip: Clip
    ranges: Ranges | None
    masks: Labels | None

    def __post_init__(self) -> None:
        if self.masks is not None:
            self.masks.require_shape(self.clip.shape, self.clip.name)

    def truth(self) -> dict[int, bool]:
        """Whether each frame that is known is abnormal, by its number."""
        if self.ranges is not None:
            numbers = enumerate(self.clip.numbers(), start=1)
            return {number: any(position in each for each in self.ranges) for position, number in numbers}
        assert self.masks is not None
        return {number: bool(np.any(self.masks.mask(number) == MOVING)) for number in self.masks.numbers}


@dataclass(frozen=True)
class Footage:
    normal: list[Clip]
    test: list[LabelledClip]


class Ucsd(Dataset):
    """Train/ holds normal clips, and Test/ clips with a folder NAME_gt of masks each, or one .m file of ranges."""

    path: DataPath
    """The folder that holds Train/ and Test/. A clip is a video or a folder of frames."""

    def load(self) -> Footage:
        train, test = (find([self.path], name) for name in ("Train", "Test"))
        if train is None or test is None:
            raise InputError(f"{self.path}: must hold the folders Train and Test, as UCSDped2 does")
        return Footage(open_clips([str(train)]), labelled_clips(str(test)))


def open_clips(sources: Sequence[str]) -> list[Clip]:
    """Each source is a clip, or a folder of clips."""
    return [open_clip(each) for source in sources for each in [*map(str, _clips_in(source))] or [source]]


def labelled_clips(
    source: str, labels: Path | None = None, classes: Sequence[str] = ()
) -> list[LabelledClip]:
    """A clip or a folder of clips, with `labels` or else the truth that lies beside them."""
    if not is_live(source) and (test := find([Path(source)], "Test")) and test.is_dir():
        source = str(test)
    clips = open_clips([source])
    if labels is not None and labels.suffix.lower() != ".m":
        if len(clips) > 1:
            raise InputError(f"{source}: holds {len(clips)} clips, but {labels} labels one; give that clip")
        return [LabelledClip(clips[0], None, read_labels(labels, clips[0], classes))]
    folder = Path(clips[0].name).parent
    listings = [labels] if labels else with_suffix(folder, ".m")
    if len(listings) > 1:
        raise InputError(
            f"{folder}: holds several .m files; keep only the one that lists the abnormal frames"
        )
    ranges = _ranges_by_clip(listings[0], folder) if listings else {}
    return [_labelled(clip, ranges.get(Path(clip.name)), classes) for clip in clips]


def read_ranges(path: Path) -> list[Ranges]:
    """Each clip's abnormal frames, from lines such as `TestVideoFile{end+1}.gt_frame = [5:90, 140:200];`."""
    clips = []
    for place, line in read_lines(path):
        for bracketed, bare in _ASSIGNMENT.findall(line.partition("%")[0]):
            words = re.sub(r"\s*:\s*", ":", bracketed or bare).replace(",", " ").split()
            clips.append([_range(word, place) for word in words])
    return clips


def _range(word: str, place: str) -> range:
    match = _RANGE.fullmatch(word)
    if match is None or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise InputError(f"{place}: {word!r} is not a range of frames; write first:last, counted from 1")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _ranges_by_clip(listing: Path, folder: Path) -> dict[Path, Ranges]:
    ranges, paths = read_ranges(listing), _clips_in(str(folder))
    if len(ranges) != len(paths):
        raise InputError(
            f"{listing}: has {len(ranges)} gt_frame lines, but {folder} holds {len(paths)} clips; "
            "give each clip one line, in the order of their names"
        )
    return dict(zip(paths, ranges, strict=True))


def _labelled(clip: Clip, ranges: Ranges | None, classes: Sequence[str]) -> LabelledClip:
    path = Path(clip.name)
    name = (path.name if path.is_dir() else path.stem) + _MASKS_SUFFIX
    masks = find([path.parent], name)
    if masks is None and ranges is None:
        raise InputError(
            f"{path}: has no truth; put its masks in {name} beside it, or its abnormal frames in a .m file"
        )
    last = max((each[-1] for each in ranges or ()), default=0)
    if last > len(clip.numbers()):
        log.warning(
            "%s: has %d frames, but its abnormal ones are listed up to %d", path, len(clip.numbers()), last
        )
    return LabelledClip(clip, ranges, read_masks(masks, clip, classes) if masks else None)


def _clips_in(source: str) -> list[Path]:
    """The videos and folders of frames within a folder, or none if the source is itself one clip."""
    folder = Path(source)
    if is_live(source) or not folder.is_dir() or find([folder], "input", "img1"):
        return []
    if find([folder], "Train") and find([folder], "Test"):
        raise InputError(f"{folder}: holds both Train and Test; give the one that you mean")
    entries = sorted(visible(folder), key=natural_order)
    videos = [path for path in entries if _VIDEO_SUFFIX.fullmatch(path.suffix) and path.is_file()]
    if [path.stem for path in videos] == ["video"] or (not videos and list_pictures(folder)):
        return []
    return [
        path
        for path in entries
        if path in videos or (path.is_dir() and not path.name.lower().endswith(_MASKS_SUFFIX))
    ]
