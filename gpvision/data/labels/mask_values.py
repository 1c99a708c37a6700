"""What the values in a folder of masks mean. One file often cannot say, so many decide together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from gpvision.data.labels.core import IGNORED, MOVING, STATIC
from gpvision.data.labels.drawn import plain_name, value_of_class
from gpvision.data.labels.files import and_above, find, located, read_lines, read_rows
from gpvision.errors import InputError

# CDnet's shadow (50), outside the region of interest (85) and unknown (170), and our own IGNORED.
_LEVELS = {0: STATIC, 50: STATIC, 85: IGNORED, IGNORED: IGNORED, 170: IGNORED, 255: MOVING}
IGNORED_LEVELS = tuple(level for level, meaning in _LEVELS.items() if meaning == IGNORED)
NAME_FILES = ("labelmap.txt", "class_names.txt", "_classes.csv")
_COLOUR = 1 << 24  # Marks a value as 0xRRGGBB, as opposed to a grey level or an id.
_VOC_VOID_COLOUR = _COLOUR | 0xE0E0C0
_MOTS_VOID = 10000  # Beside it, an object is 1000 times its class plus its id.
_NOISE = 32  # JPEG's ringing on black stays below this.


def read_values(path: Path) -> np.ndarray:
    """One integer a pixel: its grey level or id, or its packed colour, and 0 where it is transparent."""
    # Given a path, Pillow maps a raw TIFF into memory and then garbles a rotated one.
    with located(path), path.open("rb") as file, Image.open(file) as picture:
        if picture.mode.startswith("I"):
            values = np.asarray(picture)
            return values if (values % 257).any() else values // 257  # 8 bits, stretched to 16
        if picture.mode == "F":
            return np.rint(np.asarray(picture)).astype(np.int32)
        if picture.mode == "L" and not picture.has_transparency_data:
            return np.asarray(picture)
        red, green, blue, alpha = (np.asarray(band) for band in picture.convert("RGBA").split())
    values = _pack(red, green, blue)
    if alpha.min() == alpha.max() > 0:
        return values
    painted = alpha > alpha.max() // 2
    return values * painted if values[painted].any() else painted * np.uint8(255)


def _pack(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    grey = (red == green) & (green == blue)
    if grey.all():
        return red
    return np.where(grey, red, _COLOUR | red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue)


def _brightness(values: np.ndarray) -> np.ndarray:
    values = values.astype(np.int32)
    brightest_band = np.maximum.reduce([values >> shift & 255 for shift in (0, 8, 16)])
    return np.where(values >= _COLOUR, brightest_band, values)


@dataclass(frozen=True)
class Table:
    """Each value has its meaning. Those not listed mean `otherwise`, or are an error where that is None."""

    meanings: Mapping[int, int]
    otherwise: int | None

    def decode(self, values: np.ndarray) -> np.ndarray:
        unlisted = 1
        mask = np.full(values.shape, unlisted if self.otherwise is None else self.otherwise, np.uint8)
        for value, meaning in self.meanings.items():
            np.putmask(mask, values == value, meaning)
        if (mask == unlisted).any():
            raise ValueError(
                f"the value {_name(values[mask == unlisted][0])} is not in the folder's other masks; "
                "save them all in one way, such as 0 and 255"
            )
        return mask


@dataclass(frozen=True)
class Threshold:
    """For masks that JPEG, a soft brush or resizing has blurred."""

    cut: float

    def decode(self, values: np.ndarray) -> np.ndarray:
        return np.where(_brightness(values) > self.cut, MOVING, STATIC).astype(np.uint8)


Convention = Table | Threshold


@dataclass
class Survey:
    """How many pixels have each value, and how many of those lie in a flat area."""

    counts: Counter[int] = field(default_factory=Counter)
    flat: Counter[int] = field(default_factory=Counter)
    has_bordered_ids: bool = False
    """Whether one mask holds 255 beside small ids alone, as PASCAL VOC's do, where 255 is a border."""

    def add(self, values: np.ndarray) -> None:
        inner = values[1:-1, 1:-1]
        around = (values[:-2, 1:-1], values[2:, 1:-1], values[1:-1, :-2], values[1:-1, 2:])
        flat = np.logical_and.reduce([inner != 0, *(inner == side for side in around)])
        counts = _count(values[values != 0])
        ids = counts.keys() - {255}
        self.has_bordered_ids |= 255 in counts and bool(ids) and max(ids) < _NOISE
        self.flat += _count(inner[flat])
        self.counts += counts + Counter({0: values.size - counts.total()})

    def shows_objects(self) -> bool:
        return any(_LEVELS.get(value, MOVING) == MOVING for value in self.counts)

    def is_blurred(self) -> bool:
        """Whether the values beside the commonest bright one are edges and noise, as opposed to areas."""
        bright = [value for value, _ in self.counts.most_common() if value >= _NOISE]
        if not bright:
            return False
        others = self.counts.keys() - {0, bright[0]}
        flat, total = (sum(counter[value] for value in others) for counter in (self.flat, self.counts))
        return len(others) > 1 and flat < 0.15 * total


def _count(pixels: np.ndarray) -> Counter[int]:
    distinct, counts = np.unique(pixels.astype(np.int64), return_counts=True)
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


def choose_convention(
    survey: Survey, folder: Path, classes: Sequence[str] | None, lossy: bool
) -> tuple[Convention, set[str]]:
    """How to read the masks of `folder`, and the classes that they hold. `lossy` says that some are JPEGs."""
    present = set(survey.counts)
    names = class_names(folder)
    levelled = present <= _LEVELS.keys() and (255 in present or IGNORED not in present)
    if lossy or (not names and (levelled or survey.is_blurred())):
        return Table(_LEVELS, otherwise=None) if levelled and not lossy else _threshold(survey, folder), set()
    background = 0 if 0 in present else survey.counts.most_common(1)[0][0]
    void = {_VOC_VOID_COLOUR}
    if survey.has_bordered_ids:
        void.add(255)
    ids = present - {0}
    if all(1000 <= value < _COLOUR for value in ids) and min(ids, default=0) <= _MOTS_VOID:
        void.add(_MOTS_VOID)
    meanings = {background: STATIC} | dict.fromkeys(void, IGNORED)
    meanings |= {value: meant for value, name in names.items() if (meant := value_of_class(name)) != MOVING}
    named = {value: names.get(value, _name(value)) for value in present - meanings.keys()}
    if not classes:
        return Table(meanings, otherwise=MOVING), set(named.values())
    asked = set(map(plain_name, classes))
    wanted = {value: MOVING for value, name in named.items() if plain_name(name) in asked}
    return Table(meanings | wanted, STATIC), set(named.values())


def _threshold(survey: Survey, folder: Path) -> Threshold:
    brightness = _brightness(np.array(list(survey.counts)))
    counts = np.array(list(survey.counts.values()))
    bright = brightness >= _NOISE
    if not bright.any():
        return Threshold(_NOISE)
    cut = np.quantile(brightness[bright], 0.75, weights=counts[bright], method="inverted_cdf") / 2
    if counts[bright & (brightness <= cut)].sum() > 0.05 * counts.sum():
        raise InputError(
            f"{folder}: these pictures hold too many shades to be masks; give the folder of masks, "
            "and save masks with several levels as PNG"
        )
    return Threshold(float(cut))


def class_names(folder: Path) -> dict[int, str]:
    """By value, from CVAT's labelmap.txt, LabelMe's class_names.txt or Roboflow's _classes.csv."""
    path = find(and_above(folder, 1), *NAME_FILES)
    if path is None:
        return {}
    names = {}
    if path.suffix.lower() == ".csv":
        for place, cells in read_rows(path, "class"):
            with located(f"{place} has no Pixel Value and Class"):
                names[int(float(cells.get("pixel value", "")))] = cells.get("class", "")
    elif path.name.lower() == "class_names.txt":
        for index, name in enumerate(line for _, line in read_lines(path) if line != "__ignore__"):
            names[index] = names[_voc_colour(index)] = name
    else:
        for place, line in read_lines(path):
            with located(f"{place} is not name:red,green,blue"):
                name, colour, *_ = line.split(":")
                red, green, blue = (np.array(int(band)) for band in colour.split(","))
            names[int(_pack(red, green, blue))] = name
    return names


def _voc_colour(index: int) -> int:
    """PASCAL VOC's palette deals an index's bits to red, green and blue in turn, from their highest bit down."""
    bands = (sum((index >> (3 * bit + band) & 1) << (7 - bit) for bit in range(3)) for band in range(3))
    return int(_pack(*map(np.array, bands)))


def _name(value: int) -> str:
    return f"#{value - _COLOUR:06x}" if value >= _COLOUR else str(value)
