"""Finding the labels in a file or an unpacked export, and recognising their format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import Any

from gpvision.data.clip import Clip
from gpvision.data.labels import mask_values
from gpvision.data.labels.core import MOVING, Labels, box_pixels
from gpvision.data.labels.drawn import DrawnLabels, Export, VideoReader, merged, painted
from gpvision.data.labels.files import (
    and_above,
    find,
    read_json,
    read_lines,
    read_text,
    read_xml,
    stem_of,
    with_suffix,
)
from gpvision.data.labels.folders import innermost, label_files, label_folders, with_pictures
from gpvision.data.labels.masks import mask_export
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.placing import place
from gpvision.data.labels.readers import yolo
from gpvision.data.labels.readers.box_lists import read_createml, read_tensorflow_csv
from gpvision.data.labels.readers.coco import read_coco
from gpvision.data.labels.readers.cvat import read_cvat
from gpvision.data.labels.readers.label_studio import read_studio, read_studio_csv
from gpvision.data.labels.readers.labelme import read_labelme
from gpvision.data.labels.readers.matlab import read_matlab
from gpvision.data.labels.readers.mot import read_mot
from gpvision.data.labels.readers.via import read_via, read_via_csv
from gpvision.data.labels.readers.voc import read_voc
from gpvision.data.labels.readers.vot import is_vot, read_vot
from gpvision.data.pictures import list_pictures
from gpvision.errors import InputError

_FORMATS = (
    "a folder of masks, MOT text, or an export of CVAT, Roboflow, Label Studio, LabelImg, LabelMe or VIA"
)
_OTHER_COMPANIONS = ("labels.txt", "seqinfo.ini", "temporalROI.txt")
_UNKNOWN = {
    ".json": "is neither COCO nor the JSON of Label Studio, LabelMe, VIA 2 or CreateML; export as one of them",
    ".xml": "is neither CVAT's XML nor PASCAL VOC's; export as one of them",
    ".zip": "unpack this archive and give its folder",
}


def read_labels(
    path: Path | str, clip: Clip, classes: Sequence[str] | None = None, *, strict: bool = True
) -> Labels:
    """Read the `Labels` of a clip. Their format is recognised from the content.

    Parameters
    ----------
    path : a label file, a folder of masks, or the unpacked export of a labelling tool.
    clip : the clip that was labelled.
    classes : the classes that count; by default all.
    strict : whether each of `classes` must occur. If not, one is enough, and labels without classes count whole.
    """
    given, path = Path(path), innermost(Path(path))
    if path.suffix.lower() == ".mat" and path.exists():
        labels = read_matlab(path, clip)
    else:
        found = _read(given, path, classes, Numbering(clip, path).names_a_frame)
        export = found if isinstance(found, Export) else found(clip)
        labels = DrawnLabels(place(export.only(classes, path, strict), clip, path), clip.shape)
    if not any(len(labels.boxes(number)) for number in labels.numbers):
        raise InputError(
            f"{path}: no object is marked within any labelled frame; "
            "mark at least one with a box, a polygon or a mask"
        )
    return labels


def read_export(
    path: Path,
    classes: Sequence[str] | None = None,
    is_mask: Callable[[str], bool] = bool,
    *,
    strokes: bool = False,
) -> Export:
    """Read the labels of still pictures, by their names. If given, only `classes` count.

    `is_mask` says by its name whether a picture is a mask. With `strokes`, lines count as regions.
    """
    found = _read(path, innermost(path), classes, is_mask)
    if not isinstance(found, Export):
        raise InputError(
            f"{path}: labels the frames of a video by number; give labels that name their pictures"
        )
    if strokes:
        listed = (*found.annotations, *found.only_lines)
        found = found._replace(
            annotations=[replace(each, regions=[*each.regions, *each.strokes]) for each in listed]
        )
    return found.only(classes, path)


def holds_drawn_labels(path: Path) -> bool:
    """Whether a file or folder is an export of pictures' labels other than masks, which look like any picture."""
    path = innermost(path)
    return isinstance(_read_folder(path), Export) if path.is_dir() else _reader_of(path) is not None


def files_around(path: Path) -> list[Path]:
    """Those outside `path` from which its labels may take their classes' names, or the list of their frames."""
    names = (*yolo.NAME_FILES, *yolo.LISTS, *mask_values.NAME_FILES, *_OTHER_COMPANIONS)
    return [found for folder in and_above(path, 3)[1:] for name in names if (found := find([folder], name))]


def _read(
    given: Path, path: Path, classes: Sequence[str] | None, is_mask: Callable[[str], bool]
) -> Export | VideoReader:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; give {_FORMATS}")
    found = _read_folder(path) if path.is_dir() else _read_file(path)
    if found is None:
        pictures = [picture for folder in label_folders(path) for picture in list_pictures(folder)]
        if not pictures and len(tables := with_suffix(path, ".csv", ".tsv")) == 1:
            return partial(read_mot, tables[0])
        if not pictures:
            raise InputError(f"{path}: found no labels here; give {_FORMATS}")
        found = mask_export(path, list_pictures(path) or pictures, classes, is_mask)
    elif not isinstance(found, Export):
        return found
    elif path != given and path.name == "Annotations":
        masks = find([path.parent], "SegmentationClassPNG", "SegmentationClass")
        if masks and (pictures := list_pictures(masks)):
            found = _with_masks(found, mask_export(masks, pictures, classes, is_mask))
    return with_pictures(found)


def _read_file(path: Path) -> Export | VideoReader:
    suffix = path.suffix.lower()
    if path.name.lower() in yolo.NAME_FILES and (files := _texts(path.parent)):
        return yolo.read_yolo(path.parent, files)
    if read := _reader_of(path):
        return read()
    if suffix in (".txt", ".csv", ".tsv"):
        if is_vot(path):
            return partial(read_vot, path)
        is_yolo = read_lines(path) and yolo.is_yolo(path)
        return yolo.read_yolo(path, [path]) if is_yolo else partial(read_mot, path)
    advice = _UNKNOWN.get(suffix, f"cannot read labels from this kind of file; give {_FORMATS}")
    raise InputError(f"{path}: {advice}")


def _read_folder(folder: Path) -> Export | VideoReader | None:
    """None for a folder of masks. Pictures beside other labels are the frames that were labelled."""
    files = label_files(folder)
    # COCO describes the same pictures again for key points and captions.
    files = [path for path in files if path.match("instances_*.json")] or files
    documents = {path: (read.func, read()) for path in files if (read := _reader_of(path))}
    readings = [reading for _, reading in documents.values()]
    exports = [reading for reading in readings if isinstance(reading, Export)]
    if len(documents) == 1:
        return readings[0]
    if len({reader for reader, _ in documents.values()}) == 1 and len(exports) == len(documents):
        return merged(exports)
    texts = _texts(folder)
    if len(texts) == 1 and not yolo.is_yolo(texts[0]):
        return partial(read_mot, texts[0])
    if texts:
        return yolo.read_yolo(folder, texts)
    if documents:
        few = ", ".join(path.name for path in list(documents)[:3])
        raise InputError(f"{folder}: several files hold labels of different kinds ({few}); give one of them")
    return None


def _reader_of(path: Path) -> partial[Any] | None:
    """What reads a file whose content shows its format."""
    suffix = path.suffix.lower()
    if suffix == ".xml" and (root := read_xml(path)).tag in ("annotation", "annotations"):
        return partial(read_voc if root.tag == "annotation" else read_cvat, path, root)
    if suffix == ".json" and (reader := _json_reader(content := read_json(path))):
        return partial(reader, path, content)
    if suffix in (".csv", ".tsv"):
        words = set(re.findall(r"\w+", read_text(path)[:2000].casefold()))
        if "region_shape_attributes" in words:
            return partial(read_via_csv, path)
        if {"annotation_id", "annotator"} <= words:
            return partial(read_studio_csv, path)
        if {"filename", "xmin", "xmax"} <= words:
            return partial(read_tensorflow_csv, path)
    return None


def _json_reader(content: Any) -> Callable[[Path, Any], Export | VideoReader] | None:
    items = content.values() if isinstance(content, dict) else content if isinstance(content, list) else ()
    first = next(iter(items), None)
    if _has(content, "shapes"):
        return read_labelme
    if _has(content, "data", "annotations"):
        return read_studio
    if _has(content, "annotations"):
        return read_coco
    if isinstance(content, dict):
        return read_via if _has(content, "_via_img_metadata") or _has(first, "filename", "regions") else None
    if _has(first, "image", "annotations"):
        return read_createml
    is_task = any(_has(first, key) for key in ("data", "annotation_id", "image", "video"))
    return read_studio if is_task else None


def _texts(folder: Path) -> list[Path]:
    return [path for path in label_files(folder) if path.suffix.lower() == ".txt" and yolo.holds_rows(path)]


def _with_masks(boxes: Export, masks: Export) -> Export:
    """A VOC folder keeps boxes and outlines apart. A box that holds outlined pixels is the same object."""
    by_stem = {stem_of(each.name): each for each in boxes.annotations}
    for mask in masks.annotations:
        boxed = by_stem.get(stem_of(mask.name), replace(mask, regions=[]))
        outlined = painted(mask.regions, mask.shape) == MOVING if boxed.regions and mask.shape else None
        alone = [
            region
            for region in boxed.regions
            if outlined is None or not outlined[box_pixels(astuple(region.shape.bounds()))].any()
        ]
        by_stem[stem_of(mask.name)] = replace(mask, regions=[*mask.regions, *alone])
    return merged([boxes, masks])._replace(annotations=list(by_stem.values()))


def _has(content: Any, *keys: str) -> bool:
    return isinstance(content, dict) and all(key in content for key in keys)
