"""Where data sets and unpacked exports keep their labels, and the pictures that those belong to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gpvision.data.labels.drawn import Annotation, Export
from gpvision.data.labels.files import and_above, by_stem, find, stem_of, visible
from gpvision.data.pictures import list_pictures

_MASK_FOLDERS = ("SegmentationClassPNG", "SegmentationClass", "masks", "instances", "defaultannot")
_TRUTH_PLACES = ("groundtruth", "gt.txt", "gt", "annotations.xml", "annotations")
_USUAL_PLACES = (*_TRUTH_PLACES, *_MASK_FOLDERS, "groundtruth.txt")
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


def label_files(folder: Path) -> list[Path]:
    return [path for each in label_folders(folder) for path in visible(each) if path.is_file()]


def with_pictures(export: Export) -> Export:
    """Give each annotation its picture, from beside its file or from the export's folder of pictures."""
    if export.from_one:
        return export
    near = {folder: _pictures_near(folder) for folder in {each.source.parent for each in export.annotations}}

    def picture_of(annotation: Annotation) -> Path | None:
        source, name = annotation.source, annotation.name
        named = [path for path in near[source.parent].get(stem_of(name), ()) if path != source]
        # Splits may repeat a name.
        folders = (source.parent.name, Path(name).parent.name, source.stem.rpartition("_")[2])
        return max(named, key=lambda path: path.parent.name in folders, default=None)

    annotations = [replace(each, picture=each.picture or picture_of(each)) for each in export.annotations]
    return export._replace(annotations=annotations)


def _pictures_near(folder: Path) -> dict[str, list[Path]]:
    pictures = list_pictures(folder)
    parents = [each.parent for each in and_above(folder, 1) if each.name.casefold() in _LABEL_FOLDERS]
    for root in (folder, *parents):
        if (store := find([root], "images", "JPEGImages")) and store.is_dir():
            pictures += list_pictures(store, recursive=True)
    return by_stem(pictures)
