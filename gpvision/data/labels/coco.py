"""COCO JSON: boxes, polygons and both kinds of run lengths."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawn, Region
from gpvision.data.labels.files import located, require_size
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box, Polygons, Runs, Shape, as_points


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None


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
    iscrowd: bool = False
    attributes: Any = None

    @property
    def by_cvat(self) -> bool:
        return isinstance(self.attributes, dict) and "occluded" in self.attributes


class _Document(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


def read_coco(path: Path, content: Any, clip: Clip) -> Drawn:
    with located(path):
        document = _Document.model_validate(content)
    class_names = {str(category.id): category.name for category in document.categories}
    by_image: dict[str, list[Region]] = {str(image.id): [] for image in document.images}
    for image in document.images:
        if image.height and image.width:
            require_size((image.height, image.width), clip.shape, f"{path}, image {image.file_name}")
    for index, annotation in enumerate(document.annotations):
        place = f"{path}, at annotations.{index}"
        with located(place):
            if str(annotation.image_id) not in by_image:
                raise ValueError(f"no image has the id {annotation.image_id}; export the labels again")
            shape = _shape(annotation)
        if isinstance(shape, Runs):
            require_size(shape.shape, clip.shape, place)
        category = None if annotation.category_id is None else str(annotation.category_id)
        # CVAT sets iscrowd on every brushed mask, only to say that it is stored as run lengths.
        crowd = annotation.iscrowd and not annotation.by_cvat
        by_image[str(annotation.image_id)].append(
            Region(shape, class_names.get(category or "", category), crowd)
        )
    drawings = Numbering(clip, path).arrange(
        [(image.file_name, by_image[str(image.id)]) for image in document.images],
        by_cvat=any(annotation.by_cvat for annotation in document.annotations),
    )
    return Drawn(drawings, class_names.values())


def _shape(annotation: _Annotation) -> Shape:
    outline = annotation.segmentation
    if isinstance(outline, _RunLengths):
        lengths = _decompress(outline.counts) if isinstance(outline.counts, str) else outline.counts
        return Runs(lengths, outline.size, by_columns=True)
    if parts := [as_points(part, least=3) for part in outline or () if part]:
        return Polygons.or_box(parts)
    if annotation.bbox is None or len(annotation.bbox) != 4 or min(annotation.bbox[2:]) < 0:
        raise ValueError("expected a segmentation, or a bbox of x, y, width and height")
    return Box(*annotation.bbox)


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
