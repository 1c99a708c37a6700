"""The labels of still pictures as masks of class ids: 0 for the background, then 1, 2 and so on."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.data.labels.core import IGNORED, MOVING, STATIC
from gpvision.data.labels.drawn import Export, Region, classes_of, is_outlined, painted, plain_name
from gpvision.data.labels.files import find, stem_of, visible
from gpvision.data.labels.folders import innermost
from gpvision.data.labels.formats import holds_drawn_labels, read_export
from gpvision.data.labels.mask_values import read_values
from gpvision.data.labels.shapes import MaskFile
from gpvision.data.labels.stills import MASK_WORDS, drawings_of_stills
from gpvision.data.picture_sets import warn_of
from gpvision.data.pictures import PICTURE_SUFFIXES, list_pictures, natural_order
from gpvision.errors import InputError

log = logging.getLogger(__name__)

UNLABELLED = 255
MOST_CLASSES = 32
# The name of the one class of labels that name none.
OBJECT = "object"
_NAMED_AS_MASK = re.compile(rf"(^|[\W_\d])({MASK_WORDS})($|[\W_\d])")
_MASK_FOLDER = re.compile(
    rf"(\w+[_ -])?({MASK_WORDS}|ground[_ -]truth|annotations|instances|segmentation\w+)", re.IGNORECASE
)
_SPLIT = re.compile(r"train(ing)?|val(id(ation)?)?|test(ing)?", re.IGNORECASE)


class ClassMasks(NamedTuple):
    """`names[k]` is the class with id k + 1."""

    names: tuple[str, ...]
    masks: dict[Path, np.ndarray]


def read_class_masks(source: Path, labels: Path | None = None, classes: Sequence[str] = ()) -> ClassMasks:
    """The labelled pictures of a file or folder. Without `labels`, they are looked for in the folder."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; check the path")
    if labels is None and (parts := _training_parts(source)):
        return joined([read_class_masks(part, None, ()) for part in parts], classes)
    read, is_label = _reader(source, labels)
    pictures = [path for path in _pictures_in(source) if not is_label(path)]
    if not pictures:
        raise InputError(f"{source}: holds no pictures besides masks; give the pictures that were labelled")
    export = read(tuple(classes))
    if source.is_file() and len(export.annotations) == 1:
        export = export._replace(annotations=[replace(export.annotations[0], name=source.name)])
    drawings = drawings_of_stills(export, pictures, only_these=source.is_file())
    warn_of([path for path in pictures if path not in drawings], "left out, having no labels")
    regions = [region for each, _ in drawings.values() for region in each]
    names = tuple(classes) or _names(regions, export)
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"{labels or source}: has {len(names)} classes; name up to {MOST_CLASSES} with --classes"
        )

    scribbled = any(_has_background_outside_objects(*each) for each in drawings.values())
    if scribbled:
        log.info(
            "%s: the background is marked too, so what is unmarked counts as unlabelled", labels or source
        )
    elif not is_outlined(regions):
        log.warning(
            "%s: a box counts as an object from corner to corner; outlines serve better", labels or source
        )
    masks = {path: _unpainted(*drawings[path], scribbled) for path in pictures if path in drawings}
    for number, name in enumerate(names, 1):
        own = (
            drawings
            if len(names) == 1
            else drawings_of_stills(_only(read, export, name), pictures, only_these=True)
        )
        for path, mask in masks.items():
            mask[painted(*own[path]) == MOVING] = number
    return ClassMasks(names, masks)


def pictures_to_label(source: Path) -> list[Path]:
    """The pictures of a file or folder, without any masks that it holds."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; check the path")
    if parts := _training_parts(source):
        return [path for part in parts for path in pictures_to_label(part)]
    is_label = _reader(source, None)[1] if _own_labels(source) else lambda _: False
    found = (path for path in _pictures_in(source) if path.suffix.lower() in PICTURE_SUFFIXES)
    if not (pictures := [path for path in found if not is_label(path)]):
        raise InputError(f"{source}: holds no pictures to label; give a folder of pictures")
    return pictures


def joined(parts: Sequence[ClassMasks], classes: Sequence[str] = ()) -> ClassMasks:
    """With the ids of `classes`, or by default of all the parts' classes. Any other counts as background."""
    names = tuple(classes) or tuple(
        {plain_name(name): name for part in parts for name in part.names}.values()
    )
    ids = {plain_name(name): number for number, name in enumerate(names, 1)}
    masks: dict[Path, np.ndarray] = {}
    for part in parts:
        table = np.arange(256, dtype=np.uint8)
        table[1 : len(part.names) + 1] = [ids.get(plain_name(name), 0) for name in part.names]
        masks |= {path: table[mask] for path, mask in part.masks.items()}
    return ClassMasks(names, masks)


def _training_parts(folder: Path) -> list[Path]:
    splits = [path for path in visible(folder) if _SPLIT.fullmatch(path.name)] if folder.is_dir() else []
    tests = [path for path in splits if path.name.casefold().startswith("test")]
    warn_of(tests, "left out, being for testing; give it to `evaluate`")
    return [path for path in splits if path not in tests]


def _pictures_in(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    folder = find([source], "images", "JPEGImages")
    return list_pictures(folder if folder and folder.is_dir() else source, recursive=True)


def has_labels(source: Path) -> bool:
    return bool(_own_labels(source) or _training_parts(source))


def _own_labels(source: Path) -> Path | None:
    if not source.is_dir():
        return None
    folders = [path for path in visible(source) if path.is_dir() and _MASK_FOLDER.fullmatch(path.name)]
    if (
        holds_drawn_labels(source)
        or innermost(source) in folders
        or any(map(_is_mask, list_pictures(source)))
    ):
        return source
    return folders[0] if len(folders) == 1 else None


def _reader(source: Path, labels: Path | None) -> tuple[Callable[..., Export], Callable[[Path], bool]]:
    """What reads the labels, given the classes that count; and whether a picture is one of their masks."""
    read = partial(read_export, strokes=True)
    labels = labels or _own_labels(source)
    if labels is None:
        raise InputError(
            f"{source}: has no folder `masks` and no labelling tool's export; give them with --labels"
        )
    if labels.is_file() and labels.suffix.lower() in PICTURE_SUFFIXES:
        return partial(read, labels.parent, is_mask=labels.name.__eq__), labels.samefile
    inner, root = innermost(labels).resolve(), source.resolve()
    if inner == root and not holds_drawn_labels(labels):
        return partial(read, labels, is_mask=lambda name: _is_mask(Path(name))), _is_mask

    def is_in_mask_folder(path: Path) -> bool:
        folders = path.relative_to(source).parents[:-1]
        return any(_MASK_FOLDER.fullmatch(each.name) or root / each == inner for each in folders)

    return partial(read, labels), is_in_mask_folder


def _is_mask(path: Path) -> bool:
    return bool(_NAMED_AS_MASK.search(stem_of(path.name)))


def _names(regions: Sequence[Region], export: Export) -> tuple[str, ...]:
    found = {plain_name(name): name for region in regions for name in classes_of(region)}
    names = sorted(found.values(), key=lambda name: natural_order(Path(f"{name}.png")))
    are_values = all(isinstance(region.shape, MaskFile) for region in regions) and not export.declared
    masks = (read_values(each.source) for each in export.annotations)
    if are_values and len(names) > 1 and (len(names) > MOST_CLASSES or are_instances(masks)):
        log.info(
            "each value in the masks marks one object, so all are of one class; --classes says otherwise"
        )
        return (OBJECT,)
    return tuple(names) or (OBJECT,)


def are_instances(masks: Iterable[np.ndarray]) -> bool:
    """Whether values number a picture's objects: nearly each is one patch, and pictures differ in count."""
    counts, whole = [], []
    for mask in masks:
        values = np.unique(mask[mask > 0])
        counts.append(len(values))
        whole += [cv2.connectedComponents((mask == value).view(np.uint8))[0] == 2 for value in values]
    return np.mean(whole) > 0.9 and (len({*counts} - {0}) > 1 or counts[0] > 8) and max(counts) > 2


def _only(read: Callable[..., Export], export: Export, name: str) -> Export:
    """A mask file is painted by the classes that it was read for."""
    regions = (region for each in export.annotations for region in each.regions)
    if any(isinstance(region.shape, MaskFile) for region in regions):
        again = {each.source: each.regions for each in read([name]).annotations}
        return export._replace(
            annotations=[replace(each, regions=again[each.source]) for each in export.annotations]
        )
    return export.only([name], export.annotations[0].source, strict=False)


def _has_background_outside_objects(regions: Sequence[Region], shape: tuple[int, int]) -> bool:
    """A shape of the background cuts a hole in an object. One that touches none can only be a scribble."""
    if not (backgrounds := [region for region in regions if region.value == STATIC]):
        return False
    objects = _covered([region for region in regions if region.value == MOVING], shape)
    return any(not _covered([region], shape)[objects].any() for region in backgrounds)


def _covered(regions: Sequence[Region], shape: tuple[int, int]) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for region in regions:
        region.shape.paint(mask, MOVING)
    return mask == MOVING


def _unpainted(regions: Sequence[Region], shape: tuple[int, int], scribbled: bool) -> np.ndarray:
    """The background, and what has no label."""
    unlabelled = painted(regions, shape) == IGNORED
    if scribbled:
        unlabelled |= ~_covered(regions, shape)
    return unlabelled * np.uint8(UNLABELLED)
