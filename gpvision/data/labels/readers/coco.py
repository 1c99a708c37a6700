"""COCO JSON: boxes, polygons and both kinds of run lengths."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat

from gpvision.data.labels.drawn import Annotation, Export, Region
from gpvision.data.labels.files import located
from gpvision.data.labels.shapes import Polygons, Runs, Shape, as_points, box_of
from gpvision.errors import InputError


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None

    @property
    def shape(self) -> tuple[int, int] | None:
        return (self.height, self.width) if self.height and self.width else None


class _Category(BaseModel):
    id: int | str
    name: str


class _RunLengths(BaseModel):
    size: tuple[int, int]
    counts: list[int] | str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str | None = None
    bbox: list[FiniteFloat] | None = None
    segmentation: _RunLengths | list[list[float]] | None = None
    iscrowd: bool | None = None
    attributes: Any = None

    @property
    def by_cvat(self) -> bool:
        return isinstance(self.attributes, dict) and "occluded" in self.attributes

    @property
    def rotation(self) -> float:
        """CVAT gives a turned box as it was before it was turned about its centre."""
        return float(str(self.attributes.get("rotation") or 0)) if isinstance(self.attributes, dict) else 0


class _Document(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


def read_coco(path: Path, content: Any) -> Export:
    with located(path):
        document = _Document.model_validate(content)
    class_names = {str(category.id): category.name for category in document.categories}
    pictures = {str(each.id): Annotation(each.file_name, path, [], each.shape) for each in document.images}
    if len(pictures) < len(document.images):
        raise InputError(f"{path}: two images have one id; export the labels again")
    for index, annotation in enumerate(document.annotations):
        with located(f"{path}, at annotations.{index}"):
            if (key := str(annotation.image_id)) not in pictures:
                raise ValueError(f"no image has the id {key}; export the labels again")
            shape = _shape(annotation)
            if isinstance(shape, Runs):
                if pictures[key].shape not in (None, shape.shape):
                    raise ValueError("the mask has another size than its image; export the labels again")
                pictures[key] = replace(pictures[key], shape=shape.shape)
        category = None if annotation.category_id is None else str(annotation.category_id)
        # CVAT sets iscrowd on every brushed mask, only to say that it is stored as run lengths.
        crowd = bool(annotation.iscrowd) and not annotation.by_cvat
        pictures[key].regions.append(Region(shape, class_names.get(category or "", category), crowd))
    by_cvat = any(each.by_cvat for each in document.annotations)
    return Export(list(pictures.values()), list(class_names.values()), by_cvat)


def _shape(annotation: _Annotation) -> Shape:
    outline = annotation.segmentation
    if isinstance(outline, _RunLengths):
        lengths = _decompress(outline.counts) if isinstance(outline.counts, str) else outline.counts
        return Runs(lengths, outline.size, by_columns=True)
    if parts := [as_points(part, least=3) for part in outline or () if part]:
        return Polygons.or_box(parts)
    if annotation.bbox is None or len(annotation.bbox) != 4 or min(annotation.bbox[2:]) < 0:
        raise ValueError("expected a segmentation, or a bbox of x, y, width and height")
    return box_of(*annotation.bbox).turned(annotation.rotation)


def _decompress(text: str) -> list[int]:
    """Each character, less 48, holds five bits of a signed number, lowest first, and a bit for "more".

    From the fourth run on, the number is the change from the last run of the same colour.
    """
    lengths: list[int] = []
    number = bits = 0
    for character in text:
        code = ord(character) - 48
        number |= (code & 31) << bits
        bits += 5
        if not code & 32:
            if code & 16:
                number -= 1 << bits
            lengths.append(number + (lengths[-2] if len(lengths) > 2 else 0))
            number = bits = 0
    return lengths
