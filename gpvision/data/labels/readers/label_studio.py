"""Label Studio's JSON, JSON-MIN and CSV, of pictures or of a video. Coordinates are in per cent."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, PositiveInt

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import FRACTIONS, Annotation, Drawings, Export, Region, VideoReader
from gpvision.data.labels.files import located, read_rows, stored_shape
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Polygons, Runs, Shape, as_points, box_of, ellipse
from gpvision.data.pictures import PICTURE_SUFFIXES, PIXEL_LIMIT
from gpvision.errors import InputError

_GEOMETRY = ("x", "points", "rle", "sequence", "imageDataURL", "vertices")
_MEDIA_SUFFIXES = PICTURE_SUFFIXES | {".mp4", ".webm"}
_LABELS = ("rectanglelabels", "polygonlabels", "ellipselabels", "brushlabels", "labels")


class _Key(BaseModel):
    frame: PositiveInt
    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat
    rotation: FiniteFloat = 0
    time: FiniteFloat | None = None
    enabled: bool = True


class _Value(BaseModel):
    original_width: PositiveInt | None = None
    original_height: PositiveInt | None = None
    labels: list[str] = Field([], validation_alias=AliasChoices(*_LABELS))
    x: float | None = None
    y: float = np.nan
    width: float = np.nan
    height: float | None = None
    radiusX: float | None = None
    radiusY: float = np.nan
    rotation: float = 0
    points: list[tuple[float, float]] | None = None
    rle: list[int] | None = None
    sequence: list[_Key] | None = None
    framesCount: FiniteFloat | None = None
    duration: FiniteFloat | None = None

    @property
    def class_name(self) -> str | None:
        return self.labels[0] if self.labels else None


class _Result(BaseModel):
    original_width: int | None = None
    original_height: int | None = None
    value: dict[str, Any] = {}


class _Submission(BaseModel):
    result: list[_Result]
    id: int = 0
    was_cancelled: bool = False
    ground_truth: bool = False


class _FullTask(BaseModel):
    data: dict[str, Any]
    annotations: list[_Submission] = Field([], validation_alias=AliasChoices("annotations", "completions"))


class _Task(NamedTuple):
    """The name of a picture or video that somebody has labelled, and what they drew."""

    name: str
    values: list[_Value]


def read_studio(path: Path, content: Any) -> Export | VideoReader:
    """Of a task's annotations, the ground truth counts, or else the newest. A skipped task is unlabelled."""
    ranked = []
    for index, record in enumerate(content if isinstance(content, list) else [content], start=1):
        with located(f"{path}, task {index}"):
            for rank, data, values in _submissions(record):
                ranked.append((rank, record.get("id", -index), _Task(_file_name(data), _distinct(values))))
    tasks = list({str(key): task for _, key, task in sorted(ranked, key=lambda each: each[0])}.values())
    if any(value.sequence for task in tasks for value in task.values):
        return partial(_read_video, path, tasks)
    return Export([_annotation(path, task) for task in tasks])


def read_studio_csv(path: Path) -> Export | VideoReader:
    """The CSV has the columns of JSON-MIN, with JSON in those that hold regions."""
    records = []
    for place, row in read_rows(path, "annotation_id"):
        with located(place):
            records.append({key: json.loads(cell) if cell[:1] == "[" else cell for key, cell in row.items()})
    return read_studio(path, records)


def _annotation(path: Path, task: _Task) -> Annotation:
    sizes = ((value.original_height, value.original_width) for value in task.values)
    shape = next(((height, width) for height, width in sizes if height and width), FRACTIONS)
    with located(f"{path}, picture {task.name}"):
        regions = [Region(area, value.class_name) for value in task.values if (area := _shape(value, shape))]
    return Annotation(task.name, path, regions, shape)


def _read_video(path: Path, tasks: Sequence[_Task], clip: Clip) -> Export:
    """A box moves evenly from a key frame to the next, or stays to the end, unless the key is not `enabled`."""
    own = [task for task in tasks if task.name.endswith(Path(clip.name).name)] if len(tasks) > 1 else tasks
    if len(own) != 1:
        raise InputError(f"{path}: labels {len(tasks)} videos; export the task of {clip.name} alone")
    numbers, numbering, shape = clip.numbers(), Numbering(clip, path), stored_shape(clip)
    drawings: Drawings = defaultdict(list)
    for value in own[0].values:
        with located(path):
            step = _frames_per_step(value, clip)
            keys = {int((key.frame - 1) * step + 0.01) + 1: key for key in value.sequence or ()}
            for start, end in pairwise([*sorted(keys), len(numbers) + 1]):
                first, last = keys[start], keys.get(end, keys[start])
                for position in range(start, max(end, start + 1) if first.enabled else start + 1):
                    box = _between(first, last, (position - start) / max(end - start, 1), shape)
                    drawings[numbering.at_position(position)].append(Region(box, value.class_name))
    return numbering.export(numbering.of_video(drawings, unseen=()))


def _submissions(record: Any) -> Iterator[tuple[tuple[bool, int], dict[str, Any], list[dict[str, Any]]]]:
    """The rank, the task's data and the drawn values of each annotation in a record of either form."""
    if not isinstance(record, dict):
        raise ValueError("expected a task; export the labels again")
    if "data" in record:
        task = _FullTask.model_validate(record)
        for each in task.annotations:
            if not each.was_cancelled:
                values = [result.model_dump(exclude={"value"}) | result.value for result in each.result]
                yield (each.ground_truth, each.id), task.data, values
        return
    lists = (cell for cell in record.values() if isinstance(cell, list))
    values = [each for cell in lists for each in cell if isinstance(each, dict)]
    if values or record.get("annotation_id"):
        yield (False, int(float(str(record.get("annotation_id") or 0)))), record, values


def _distinct(values: Sequence[dict[str, Any]]) -> list[_Value]:
    """A region is repeated for each control that describes it, and only one of those gives its class."""
    regions: dict[str, _Value] = {}
    for value in values:
        if any(key in value for key in _GEOMETRY):
            parsed = _Value.model_validate(value)
            key = parsed.model_dump_json(exclude={"labels"})
            if parsed.labels or key not in regions:
                regions[key] = parsed
    return list(regions.values())


def _file_name(data: dict[str, Any]) -> str:
    """From an upload's path, a local file's `?d=`, or a URL, whose signature is dropped."""
    names = {}
    for key, cell in data.items():
        if isinstance(cell, str):
            url = urlsplit(cell)
            names[key] = PureWindowsPath(parse_qs(url.query).get("d", [unquote(url.path)])[0])
    usual = [names[key] for key in ("image", "video", "video_url") if key in names]
    files = usual or [name for name in names.values() if name.suffix.lower() in _MEDIA_SUFFIXES]
    if not files:
        raise ValueError("names no picture or video; give each task one, under the key `image` or `video`")
    return files[0].as_posix()


def _shape(value: _Value, shape: tuple[int, int]) -> Shape | None:
    """None for a key point."""
    scale = np.array(shape[::-1]) / 100
    if shape == FRACTIONS and (value.rotation or value.rle):
        raise ValueError("a turned or brushed region has no original_width; export the labels again")
    if value.rle is not None:
        return Runs.of(_brushed(value.rle, shape))
    if value.points is not None:
        return Polygons([as_points(value.points, least=3) * scale])
    if value.x is None:
        raise ValueError("cannot read this region; draw a rectangle, polygon or ellipse, or use the brush")
    if value.radiusX is not None:
        centre, radii = as_points([value.x, value.y, value.radiusX, value.radiusY], least=2) * scale
        return ellipse(centre, radii, value.rotation)
    if value.height is None:
        return None
    return _rectangle(np.array([value.x, value.y, value.width, value.height]), value.rotation, shape)


def _rectangle(percentages: np.ndarray, degrees: float, shape: tuple[int, int]) -> Shape:
    """It turns about its first corner."""
    box = box_of(*np.round(percentages * np.tile(shape[::-1], 2) / 100, 9))
    return box.turned(degrees, pivot=box.corners()[0])


def _between(first: _Key, last: _Key, share: float, shape: tuple[int, int]) -> Shape:
    start, end = (np.array([key.x, key.y, key.width, key.height]) for key in (first, last))
    turn = (last.rotation - first.rotation + 180) % 360 - 180
    return _rectangle(start + share * (end - start), first.rotation + share * turn, shape)


def _frames_per_step(value: _Value, clip: Clip) -> float:
    """Label Studio steps through a video at the rate in its own settings, 24 by default, whatever the video's."""
    count = len(clip.numbers())
    if value.framesCount and abs(value.framesCount - count) <= 1:
        return 1
    seconds = count / clip.fps if clip.fps else None
    if value.duration and seconds and abs(value.duration - seconds) > 0.5 + 0.02 * seconds:
        raise ValueError(
            f"labels a video of {value.duration:.1f} s, but {clip.name} lasts {seconds:.1f} s; give that video"
        )
    timed = sorted((key.frame, key.time) for key in value.sequence or () if key.time is not None)
    if value.framesCount:
        step = count / value.framesCount
    elif clip.fps and timed and timed[-1][0] > timed[0][0]:
        step = clip.fps * (timed[-1][1] - timed[0][1]) / (timed[-1][0] - timed[0][0])
    else:
        return 1
    if clip.fps and step > 0 and abs(clip.fps / step - (rate := round(clip.fps / step))) < 0.15 and rate:
        return 1 if rate == round(clip.fps) and not value.framesCount else clip.fps / rate
    return step


def _brushed(packed: Sequence[int], shape: tuple[int, int]) -> np.ndarray:
    """Unpack RGBA values: their count, a value's bits, four widths of a length, then runs and literal rows."""
    bits = io.StringIO("".join(f"{byte:08b}" for byte in bytes(packed)))

    def take(count: int) -> int:
        if len(digits := bits.read(count)) < count:
            raise ValueError("a brushed mask is cut short; export the labels again")
        return int(digits, 2)

    total, value_bits = take(32), take(5) + 1
    if total != 4 * shape[0] * shape[1] or total > 4 * PIXEL_LIMIT:
        raise ValueError("a brushed mask has another size than its picture; export the labels again")
    length_bits = [take(4) + 1 for _ in range(4)]
    values, done = np.zeros(total, np.uint8), 0
    while done < total:
        is_run = take(1)
        end = min(total, done + 1 + take(length_bits[take(2)]))
        values[done:end] = [take(value_bits) & 255 for _ in range(1 if is_run else end - done)]
        done = end
    alpha = values[3::4].reshape(shape)
    return alpha > alpha.max() // 2
