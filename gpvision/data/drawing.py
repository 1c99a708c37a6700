"""Marking results on pictures. Each function takes grey or BGR pixels and returns a new BGR picture."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from gpvision.data.pictures import as_bgr

Colour = tuple[int, int, int]

# Okabe and Ito's palette, in BGR order, which people with any common colour blindness can tell apart.
MARK: Colour = (66, 228, 240)  # yellow
HIT: Colour = (233, 180, 86)  # sky blue
MISS: Colour = MARK
FALSE_ALARM: Colour = (0, 94, 213)  # vermilion
PALETTE = (MARK, HIT, FALSE_ALARM, (115, 158, 0), (167, 121, 204), (0, 159, 230), (178, 114, 0))
ERROR_LEGEND = "blue: hit, yellow: miss, orange: false alarm, dark: ignored"

_BLACK: Colour = (0, 0, 0)
_WHITE: Colour = (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_SCALE = 0.42
_LINE_HEIGHT = 16
_MARGIN = 4
_CELL_SIDES = (120, 480)


def outline(pixels: np.ndarray, mask: np.ndarray, colour: Colour = MARK) -> np.ndarray:
    """Draw the edges of the mask's regions, holes included."""
    picture = as_bgr(pixels).copy()
    contours, _ = cv2.findContours((mask != 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.polylines(picture, contours, True, colour, _thickness(picture))
    return picture


def draw_boxes(
    pixels: np.ndarray, boxes: ArrayLike, labels: Sequence[str] | None = None, colour: Colour = MARK
) -> np.ndarray:
    """Draw k×4 boxes of x, y, width and height, each with its label on a tab."""
    picture = as_bgr(pixels).copy()
    thickness = _thickness(picture)
    for index, (x, y, width, height) in enumerate(np.rint(boxes).astype(int).reshape(-1, 4).tolist()):
        cv2.rectangle(picture, (x, y), (x + width - 1, y + height - 1), colour, thickness)
        if labels is not None and labels[index]:
            _draw_tab(picture, str(labels[index]), x, y, y + height, colour, zoom=(thickness + 1) / 2)
    return picture


def mark_errors(
    pixels: np.ndarray, mask: np.ndarray, truth: np.ndarray, ignored: np.ndarray | None = None
) -> np.ndarray:
    """Tint hits, misses and false alarms over a grey copy of the picture, as `ERROR_LEGEND` says."""
    grey = as_bgr(cv2.cvtColor(as_bgr(pixels), cv2.COLOR_BGR2GRAY))
    mask, truth = mask != 0, truth != 0
    picture = grey.copy()
    for where, colour in ((mask & truth, HIT), (~mask & truth, MISS), (mask & ~truth, FALSE_ALARM)):
        picture[where] = 0.25 * grey[where] + 0.75 * np.array(colour)
    if ignored is not None:
        picture[ignored != 0] = grey[ignored != 0] // 3
    return picture


def heat_map(pixels: np.ndarray, values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Lay `values`, of any size, over the picture: clear at `low` and below, and brightest at `high`."""
    picture = as_bgr(pixels)
    with np.errstate(all="ignore"):  # Where low equals high, this is a plain threshold.
        level = np.nan_to_num((np.asarray(values, np.float32) - low) / (high - low)).clip(0, 1)
    level = cv2.resize(level.astype(np.float32), picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    colours = cv2.applyColorMap(cv2.convertScaleAbs(level, alpha=255), cv2.COLORMAP_PLASMA)
    opacity = 0.7 * np.minimum(2 * level, 1)
    return cv2.blendLinear(colours, picture, opacity, 1 - opacity)


def contact_sheet(
    pictures: Sequence[np.ndarray], captions: Sequence[str] | None = None, columns: int = 5
) -> np.ndarray:
    """A grid of pictures with a caption under each. Very small and very large pictures are scaled."""
    height = max((picture.shape[0] for picture in pictures), default=1)
    width = max((picture.shape[1] for picture in pictures), default=1)
    zoom = float(np.clip(max(height, width), *_CELL_SIDES)) / max(height, width)
    columns = max(1, min(columns, len(pictures)))
    rows = max(1, -(-len(pictures) // columns))
    cell_height, cell_width = max(1, round(height * zoom)), max(1, round(width * zoom))
    step_y, step_x = cell_height + _MARGIN + (_LINE_HEIGHT if captions else 0), cell_width + _MARGIN
    sheet = np.full((rows * step_y + _MARGIN, columns * step_x + _MARGIN, 3), 255, np.uint8)
    for index, picture in enumerate(pictures):
        top, left = _MARGIN + index // columns * step_y, _MARGIN + index % columns * step_x
        _draw_fitted(sheet[top : top + cell_height, left : left + cell_width], as_bgr(picture))
        if captions:
            strip = sheet[top + cell_height : top + cell_height + _LINE_HEIGHT, left : left + cell_width]
            shrink = min(1.0, cell_width / (_text_width(captions[index], 1.0) + _MARGIN))
            _draw_text(strip, captions[index], 0, 0, _BLACK, max(shrink, 0.7))
    return sheet


def _thickness(picture: np.ndarray) -> int:
    return max(1, round(min(picture.shape[:2]) / 360))


def _draw_fitted(cell: np.ndarray, picture: np.ndarray) -> None:
    zoom = min(cell.shape[0] / picture.shape[0], cell.shape[1] / picture.shape[1])
    height, width = (max(1, round(side * zoom)) for side in picture.shape[:2])
    interpolation = cv2.INTER_NEAREST if zoom > 1 else cv2.INTER_AREA
    cell[:height, :width] = cv2.resize(picture, (width, height), interpolation=interpolation)


def _draw_tab(
    picture: np.ndarray, text: str, x: int, y: int, bottom: int, colour: Colour, zoom: float
) -> None:
    """Write `text` above a box, or below it where there is no room, and always inside the picture."""
    width, height = _text_width(text, zoom) + _MARGIN, round(_LINE_HEIGHT * zoom)
    left = max(0, min(x, picture.shape[1] - width))
    top = max(0, min(y - height if y >= height else bottom, picture.shape[0] - height))
    cv2.rectangle(picture, (left, top), (left + width, top + height), colour, cv2.FILLED)
    _draw_text(picture, text, left + _MARGIN // 2, top, _BLACK if sum(colour) > 380 else _WHITE, zoom)


def _text_width(text: str, zoom: float) -> int:
    if not text.isascii():
        return round(_unicode_font(zoom).getlength(unicodedata.normalize("NFC", text)))
    return cv2.getTextSize(text, _FONT, _FONT_SCALE * zoom, int(zoom + 0.5))[0][0]


def _draw_text(picture: np.ndarray, text: str, left: int, top: int, colour: Colour, zoom: float) -> None:
    baseline = round(0.75 * _LINE_HEIGHT * zoom)
    if text.isascii():
        origin = (left, top + baseline)
        cv2.putText(picture, text, origin, _FONT, _FONT_SCALE * zoom, colour, int(zoom + 0.5), cv2.LINE_AA)
    elif (line := picture[top : top + round(_LINE_HEIGHT * zoom), left:]).size:
        canvas, letters = Image.fromarray(line), unicodedata.normalize("NFC", text)
        ImageDraw.Draw(canvas).text((0, baseline), letters, colour, _unicode_font(zoom), "ls")
        line[:] = canvas


@cache
def _unicode_font(zoom: float) -> ImageFont.FreeTypeFont:
    """OpenCV 4's font has only ASCII."""
    from matplotlib import get_data_path

    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", round(12 * zoom))
