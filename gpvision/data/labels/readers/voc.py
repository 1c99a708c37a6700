"""PASCAL VOC XML, a file for each picture, as LabelImg, CVAT, Roboflow and Label Studio write it."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from gpvision.data.labels.drawn import Annotation, Export, Region
from gpvision.data.labels.files import located
from gpvision.data.labels.shapes import Box, Polygons, Shape, as_points


def read_voc(path: Path, root: Element) -> Export:
    database = root.findtext("source/database", "").casefold()
    # The challenge counts pixels from 1 and includes the last. Roboflow adds 1 to both ends, the others to none.
    origin = (1, 1) if "roboflow" in database else (1, 0) if re.search(r"voc ?20\d\d", database) else (0, 0)
    regions = []
    for index, element in enumerate(root.iterfind("object"), start=1):
        if not _is_set(element, "deleted"):
            with located(f"{path}, object {index}"):
                name = element.findtext("name", "").strip() or None
                regions.append(Region(_shape(element, origin), name, _is_set(element, "difficult")))
    with located(path):
        height, width = (int(float(root.findtext(f"size/{key}") or 0)) for key in ("height", "width"))
    # Tools pair the file with its picture by name, and do not update <filename> when both are renamed.
    name = path.stem if re.search(r"\d", path.stem) else root.findtext("filename") or path.stem
    by_cvat = root.find("object/attributes") is not None
    shape = (height, width) if height and width else None
    return Export([Annotation(name, path, regions, shape)], by_cvat=by_cvat)


def _shape(element: Element, origin: tuple[int, int]) -> Shape:
    # Roboflow writes <x1>, <y1>, …, and the LabelMe web tool <pt><x>, <y></pt>.
    tags = (each for polygon in element.iterfind("polygon") for each in polygon.iter())
    if coordinates := [float(each.text or "") for each in tags if re.fullmatch(r"[xy]\d*", each.tag)]:
        points = as_points(coordinates, least=2) - origin[0]
        return Polygons.or_box([points]) if len(points) > 2 else Box.around(points)
    texts = [element.findtext(f"bndbox/{key}") for key in ("xmin", "ymin", "xmax", "ymax")]
    if not all(texts):
        raise ValueError("expected a <bndbox> with xmin, ymin, xmax and ymax; export the labels as COCO")
    corners = as_points([float(text or "") for text in texts], least=2) - [[origin[0]], [origin[1]]]
    rotation = element.findtext("attributes/attribute[name='rotation']/value")
    return Box.around(corners).turned(float(rotation or 0))


def _is_set(element: Element, flag: str) -> bool:
    return element.findtext(flag, "").strip().casefold() in ("1", "true")
