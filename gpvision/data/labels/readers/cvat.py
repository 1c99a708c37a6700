"""CVAT XML 1.1, "for images" and "for video"."""

import re
from collections import defaultdict
from dataclasses import astuple
from functools import partial
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import Annotation, Drawings, Export, Region, VideoReader
from gpvision.data.labels.files import located, require_size, stored_shape
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box, Polygons, Runs, Shape, Strokes, as_points, ellipse
from gpvision.errors import InputError

_AREAS = ("box", "polygon", "ellipse", "mask")


def read_cvat(path: Path, root: Element) -> Export | VideoReader:
    """The labels of a video go by the positions of frames, and not by the names of pictures."""
    mode = root.findtext("meta//mode")
    if root.find("image") is None or mode == "interpolation":
        return partial(_read_video, path, root)
    annotations = [_annotation(image, path) for image in root.iterfind("image")]
    return Export(annotations, _declared(root), by_cvat=mode is None)


def _read_video(path: Path, root: Element, clip: Clip) -> Export:
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise InputError(f"{path}: this project holds several videos; export the task of this clip alone")
    numbering, shape = Numbering(clip, path), stored_shape(clip)
    with located(path):
        for size in root.iterfind("meta//original_size"):
            height, width = (int(size.findtext(key, "")) for key in ("height", "width"))
            require_size((height, width), shape, path)
        if root.findtext("meta//mode") == "annotation" and not clip.names():
            raise ValueError("tracks over pictures do not name their frames; export as CVAT for images")
        drawings: Drawings = defaultdict(list)
        for image in root.iterfind("image"):
            annotation = _annotation(image, path)
            require_size(annotation.shape or shape, shape, path)
            drawings[numbering.at_position(int(_attribute(image, "id")) + 1)] += annotation.regions
        unseen = None if drawings else _add_tracks(drawings, root, numbering, path)
    return numbering.export(numbering.of_video(drawings, unseen), _declared(root))


def _declared(root: Element) -> list[str]:
    return [name.text or "" for name in root.iterfind("meta//label/name")]


def _annotation(image: Element, path: Path) -> Annotation:
    with located(f"{path}, image {image.get('name')}"):
        shapes = sorted((shape for shape in image if shape.tag in _AREAS), key=_layer)
        regions = [Region(_shape(shape), _attribute(shape, "label")) for shape in shapes]
        strokes = [
            Region(Strokes([_vertices(each, 1)]), each.get("label")) for each in image.iterfind("polyline")
        ]
        size = None
        if "width" in image.attrib:
            size = int(_attribute(image, "height")), int(_attribute(image, "width"))
        return Annotation(_attribute(image, "name"), path, regions, size, strokes=strokes)


def _add_tracks(drawings: Drawings, root: Element, numbering: Numbering, path: Path) -> set[int]:
    """Add each track's regions, and return the frames that were deleted from the task."""
    stepping = re.search(r"step=([1-9]\d*)", root.findtext("meta//frame_filter", ""))
    step = int(stepping[1]) if stepping else 1
    tracks = {track: _keys(track) for track in root.iterfind("track")}
    gaps = [end - start for keys in tracks.values() for start, end in pairwise(keys)]
    # CVAT writes out the frames that it interpolates, but its importer also takes key frames alone.
    is_written_out = root.find("track/*[@keyframe='0']") is not None or gaps.count(step) > 0.9 * len(gaps)
    deleted, placed = set(), []
    for track, keys in tracks.items():
        for index, end in pairwise([*keys, max(keys, default=0)]):
            key, following = keys[index], keys[end]
            if key.get("outside") == "1":
                continue
            with located(f"{path}, track {track.get('id')}, frame {index}"):
                shapes = {index: _shape(key)}
                for between in range(index + step, end, step):
                    number = numbering.at_position(between + 1)
                    if is_written_out or not key.tag == following.tag == "box":
                        deleted.add(number)
                    else:
                        shapes[between] = _between(key, following, (between - index) / (end - index))
                label = _attribute(track, "label")
                placed += [(_layer(key), at, Region(shape, label)) for at, shape in shapes.items()]
    for _, index, region in sorted(placed, key=itemgetter(0)):
        drawings[numbering.at_position(index + 1)].append(region)
    return deleted


def _keys(track: Element) -> dict[int, Element]:
    shapes = ((int(_attribute(shape, "frame")), shape) for shape in track if shape.tag in _AREAS)
    return dict(sorted(shapes, key=itemgetter(0)))


def _between(first: Element, last: Element, share: float) -> Shape:
    start, end = (np.array(astuple(_upright(each))) for each in (first, last))
    turn = (_rotation(last) - _rotation(first) + 180) % 360 - 180
    return Box(*(start + share * (end - start))).turned(_rotation(first) + share * turn)


def _shape(element: Element) -> Shape:
    if element.tag == "polygon":
        return Polygons([_vertices(element, 3)])
    if element.tag == "mask":
        left, top, width, height = map(int, _points(element, "left", "top", "width", "height").flat)
        return Runs([int(text) for text in _attribute(element, "rle").split(",")], (height, width), left, top)
    if element.tag == "ellipse":
        centre, radii = _points(element, "cx", "cy", "rx", "ry")
        return ellipse(centre, radii, _rotation(element))
    return _upright(element).turned(_rotation(element))


def _vertices(element: Element, least: int) -> np.ndarray:
    coordinates = re.split("[,;]", _attribute(element, "points").strip("; "))
    return as_points([float(text) for text in coordinates], least)


def _upright(box: Element) -> Box:
    return Box.around(_points(box, "xtl", "ytl", "xbr", "ybr"))


def _points(element: Element, *keys: str) -> np.ndarray:
    return as_points([float(_attribute(element, key)) for key in keys], least=1)


def _rotation(element: Element) -> float:
    return float(element.get("rotation", 0))


def _layer(element: Element) -> int:
    return int(element.get("z_order", 0))


def _attribute(element: Element, key: str) -> str:
    if key not in element.attrib:
        raise ValueError(f"a <{element.tag}> has no {key}; export the labels again")
    return element.attrib[key]
