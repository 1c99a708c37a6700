"""Normal clips, and test clips with their truth, in the layout of the UCSD anomaly data set."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpvision.data.frames import Clip, is_live, open_clip
from gpvision.data.labels import read_labels
from gpvision.data.labels.files import find, read_lines, visible, with_suffix
from gpvision.data.labels.masks import read_masks
from gpvision.data.pictures import list_pictures, natural_order
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.vision.footage import Footage

log = logging.getLogger(__name__)

_VIDEO_SUFFIX = re.compile(
    r"\.(3gp|asf|avi|flv|h26[45]|hevc|m4v|mkv|mov|mp4|mpe?g|(m2?)?ts|mxf|ogv|webm|wmv)", re.IGNORECASE
)
_MASKS_SUFFIX = "_gt"
_ASSIGNMENT = re.compile(r"gt_frame\s*=\s*(?:\[([^\]]*)\]|([^;]*))")
_RANGE = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}))?")

Ranges = list[range]


@dataclass(frozen=True)
class Recordings:
    """Normal clips, and clips with their truth if the folder has both kinds."""

    normal: list[Clip]
    test: list[Footage]


class Ucsd(Dataset):
    """Train/ holds normal clips, and Test/ clips with a folder NAME_gt of masks each, or one .m file of ranges."""

    path: DataPath
    """The folder of Train/ and Test/, or with `test`, of the clips. A clip is a video or a folder of frames."""

    def load(self) -> Recordings:
        train, test = (find([self.path], name) for name in ("Train", "Test"))
        clips = open_clips([str(train or test or self.path)])
        return Recordings(clips, labelled_clips(str(test)) if train and test else [])


def open_clips(sources: Sequence[str]) -> list[Clip]:
    """Each source is a clip, or a folder of clips."""
    return [open_clip(each) for source in sources for each in [*map(str, _clips_in(source))] or [source]]


def labelled_clips(source: str, labels: Path | None = None, classes: Sequence[str] = ()) -> list[Footage]:
    """A clip or a folder of clips, with `labels` or else the truth that lies beside them."""
    if not is_live(source) and (test := find([Path(source)], "Test")) and test.is_dir():
        source = str(test)
    clips = open_clips([source])
    if labels is not None and labels.suffix.lower() != ".m":
        if len(clips) > 1:
            raise InputError(f"{source}: holds {len(clips)} clips, but {labels} labels one; give that clip")
        return [Footage(clips[0], read_labels(labels, clips[0], classes))]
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


def _labelled(clip: Clip, ranges: Ranges | None, classes: Sequence[str]) -> Footage:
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
    return Footage(clip, read_masks(masks, clip, classes) if masks else None, spans=ranges)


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
