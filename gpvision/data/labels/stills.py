"""Putting an export's labels on unrelated pictures, by their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from gpvision.data.frames import PictureClip
from gpvision.data.labels.core import Labels
from gpvision.data.labels.drawn import Annotation, DrawnLabels, Export, Region
from gpvision.data.labels.files import by_stem, stem_of
from gpvision.data.labels.numbering import possible_stems
from gpvision.data.labels.placing import place
from gpvision.errors import InputError

MASK_WORDS = r"masks?|labels?|gt|groundtruth|truth|seg|segmentation|annotation|manual\d?|scribbles?"
_KIND_OF_FILE = re.compile(rf"{MASK_WORDS}|images?|img|input|raw|training|test")


def label_stills(export: Export, pictures: Sequence[Path]) -> dict[Path, Labels]:
    """The labels of those pictures that the export names, each as those of a clip whose only frame is 1."""
    drawings = drawings_of_stills(export, pictures)
    return {picture: DrawnLabels({1: regions}, shape) for picture, (regions, shape) in drawings.items()}


def drawings_of_stills(
    export: Export, pictures: Sequence[Path], *, only_these: bool = False
) -> dict[Path, tuple[list[Region], tuple[int, int]]]:
    """Each named picture's regions and its size. Labels of any other picture are refused, unless `only_these`."""
    named, annotations, gists = by_stem(pictures), defaultdict(list), defaultdict(list)
    for picture in pictures:
        gists[_gist(picture.name)].append(picture)
    for each in export.annotations:
        if namesakes := next((named[stem] for stem in possible_stems(each.name) if stem in named), []):
            annotations[_picture_of(each, namesakes)].append(each)
        elif gists[_gist(each.name)] or not only_these:
            picture = _picture_of(each, gists[_gist(each.name)])
            annotations[picture].append(replace(each, name=picture.name))
    drawings = {}
    for picture, own in annotations.items():
        clip = PictureClip([picture], str(picture))
        (regions,) = place(Export(own), clip, own[0].source).values()
        drawings[picture] = regions, clip.shape
    return drawings


def _gist(name: str) -> tuple[str, ...]:
    """A name's words and numbers, without those that only say what kind of file it is."""
    words = re.findall(r"manual\d|[^\W\d_]+|\d+", stem_of(name))
    return tuple(word.lstrip("0") for word in words if not _KIND_OF_FILE.fullmatch(word))


def _picture_of(annotation: Annotation, namesakes: Sequence[Path]) -> Path:
    """Of several with its name, the export's own, or the one whose folders end most like the name's."""
    if isinstance(own := annotation.picture, Path):
        namesakes = [each for each in namesakes if each.samefile(own)] or namesakes
    folders = PureWindowsPath(annotation.name).parent.parts
    for depth in range(1, len(folders) + 1):
        alike = [each for each in namesakes if each.parent.parts[-depth:] == folders[-depth:]]
        namesakes = alike or namesakes
    if len(namesakes) != 1:
        problem = "several pictures are" if namesakes else "no picture is"
        raise InputError(
            f"{annotation.source}: {problem} named {annotation.name!r}; give the pictures that were labelled"
        )
    return namesakes[0]
