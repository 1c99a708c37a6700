"""Putting an export's labels on unrelated pictures, by their names."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from gpvision.data.frames import PictureClip
from gpvision.data.labels.core import Labels
from gpvision.data.labels.drawn import Annotation, DrawnLabels, Export
from gpvision.data.labels.files import by_stem
from gpvision.data.labels.numbering import possible_stems
from gpvision.data.labels.placing import place
from gpvision.errors import InputError


def label_stills(export: Export, pictures: Sequence[Path]) -> dict[Path, Labels]:
    """The labels of those pictures that the export names, each as those of a clip whose only frame is 1."""
    named, annotations = by_stem(pictures), defaultdict(list)
    for each in export.annotations:
        namesakes = next((named[stem] for stem in possible_stems(each.name) if stem in named), [])
        annotations[_picture_of(each, namesakes)].append(each)
    labels: dict[Path, Labels] = {}
    for picture, own in annotations.items():
        clip = PictureClip([picture], str(picture))
        (regions,) = place(Export(own), clip, own[0].source).values()
        labels[picture] = DrawnLabels({1: regions}, clip.shape)
    return labels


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
