"""Where data sets and unpacked exports keep their labels, and the pictures that those belong to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from gpvision.data.labels.drawn import Annotation, Export
from gpvision.data.labels.files import and_above, find, stem_of, visible
from gpvision.data.pictures import list_pictures

_MASK_FOLDERS = ("SegmentationClassPNG", "SegmentationClass", "masks", "instances", "defaultannot")
_USUAL_PLACES = (
    "groundtruth",
    "gt.txt",
    "gt",
    "annotations.xml",
    "annotations",
    *_MASK_FOLDERS,
    "groundtruth.txt",
)
_LABEL_FOLDERS = frozenset(name.casefold() for name in ("labels", "annotations", *_MASK_FOLDERS))
_SPLIT = re.compile(r"(train(ing)?|val(id(ation)?)?|test|default)\d*|obj_.*", re.IGNORECASE)


def innermost(path: Path) -> Path:
    """The file or folder within `path` that holds the labels."""
    while path.is_dir():
        held = visible(path)
        # Unpacking an archive often adds a folder around its contents.
        is_wrapper = len(held) == 1 and held[0].is_dir() and not held[0].is_symlink()
        if (inner := held[0] if is_wrapper else find([path], *_USUAL_PLACES)) is None:
            break
        path = inner
    return path


def label_folders(folder: Path) -> Iterator[Path]:
    """A folder, and those within it in which an export keeps labels."""
    yield folder
    for path in visible(folder):
        is_usual = path.name.casefold() in ("labels", "instances") or _SPLIT.fullmatch(path.name)
        if (is_usual or folder.name.casefold() in _LABEL_FOLDERS) and path.is_dir():
            yield from label_folders(path)


def with_pictures(export: Export) -> Export:
    """Give each annotation its picture, from beside its file or from the export's folder of pictures."""

    @cache
    def pictures_near(folder: Path) -> dict[str, list[Path]]:
        roots = [
            folder,
            *(each.parent for each in and_above(folder, 1) if each.name.casefold() in _LABEL_FOLDERS),
        ]
        stores = [
            found for root in roots if (found := find([root], "images", "JPEGImages")) and found.is_dir()
        ]
        by_stem: dict[str, list[Path]] = {}
        for path in [
            *list_pictures(folder),
            *(path for each in stores for path in list_pictures(each, recursive=True)),
        ]:
            by_stem.setdefault(stem_of(path.name), []).append(path)
        return by_stem

    def picture_of(annotation: Annotation) -> Path | None:
        folder = annotation.source.parent
        named = [
            path
            for path in pictures_near(folder).get(stem_of(annotation.name), ())
            if path != annotation.source
        ]
        # Splits may repeat a name.
        folders = (folder.name, Path(annotation.name).parent.name, annotation.source.stem.rpartition("_")[2])
        return max(named, key=lambda path: path.parent.name in folders, default=None)

    if export.from_one:
        return export
    return export._replace(
        annotations=[replace(each, picture=each.picture or picture_of(each)) for each in export.annotations]
    )
