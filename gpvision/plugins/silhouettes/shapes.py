"""From a mask with holes, specks and pieces to the one shape that every method sees."""

import cv2
import numpy as np

from gpvision.data.pictures import resized
from gpvision.vision.blobs import Box

LONGEST_SIDE = 96
# How far a piece may lie beside the object, and above or below it, as shares of the object's longest side.
_REACH, _REACH_OF_LARGE = (0.04, 0.3), (0.2, 0.6)
# As shares of the largest piece's area.
_SPECK, _LARGE = 0.02, 0.2


def main_object(mask: np.ndarray) -> tuple[Box, np.ndarray]:
    """Where the largest piece of a mask lies with the pieces that continue it, and their mask within that box.

    Background subtraction breaks an upright body at the neck and the waist, and leaves noise all around it,
    so pieces join over a wide gap downwards and only over a narrow one sideways. The mask must not be empty.
    """
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    mask = mask[top : top + height, left : left + width].copy()
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if count == 2:
        return (left, top, width, height), mask
    starts, areas = stats[1:, :2], stats[1:, cv2.CC_STAT_AREA]
    ends, solid = starts + stats[1:, 2:4], areas >= _SPECK * areas.max()
    joined = np.arange(count - 1) == areas.argmax()
    reach = np.where(areas[:, None] >= _LARGE * areas.max(), _REACH_OF_LARGE, _REACH)
    while True:
        start, end = starts[joined].min(axis=0), ends[joined].max(axis=0)
        gaps = np.maximum(starts - end, start - ends) / (end - start).max()
        near = solid & (gaps <= reach).all(axis=1)
        if not (near & ~joined).any():
            break
        joined |= near
    within = np.append(False, ((starts >= start) & (ends <= end)).all(axis=1))
    (x, y), (width, height) = start.tolist(), (end - start).tolist()
    return (left + x, top + y, width, height), within[pieces[y : y + height, x : x + width].astype(np.intp)]


def as_shape(mask: np.ndarray) -> np.ndarray:
    """The main object of a boolean mask, shrunk to at most `LONGEST_SIDE`."""
    _, shape = main_object(mask)
    return shrunk(shape, LONGEST_SIDE) if max(shape.shape) > LONGEST_SIDE else shape


def shrunk(shape: np.ndarray, longest_side: float) -> np.ndarray:
    cover = resized(shape * np.uint8(255), _scaled(shape, longest_side))
    # Half the highest cover rather than half a pixel, so that a line drawing does not vanish.
    return cropped(cover >= cover.max() / 2)


def cropped(mask: np.ndarray) -> np.ndarray:
    mask = np.ascontiguousarray(mask)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return mask[top : top + height, left : left + width].copy()


def outlines(shape: np.ndarray) -> tuple[np.ndarray, ...]:
    """Every pixel of each piece's outer boundary."""
    return tuple(cv2.findContours(shape.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def stretched(shape: np.ndarray, height: int, width: int) -> np.ndarray:
    """How much of each cell the shape covers, with its box stretched over the grid."""
    enlarging = height > shape.shape[0] or width > shape.shape[1]
    interpolation = cv2.INTER_LINEAR if enlarging else cv2.INTER_AREA
    return cv2.resize(shape.astype(np.float32), (width, height), interpolation=interpolation)


def centred(shape: np.ndarray, side: int) -> np.ndarray:
    """How much of each cell the shape covers, in the middle of a square and in its own proportions."""
    height, width = _scaled(shape, side)
    top, left = (side - height) // 2, (side - width) // 2
    square = np.zeros((side, side), np.float32)
    square[top : top + height, left : left + width] = stretched(shape, height, width)
    return square


def _scaled(shape: np.ndarray, longest_side: float) -> tuple[int, int]:
    height, width = (max(1, round(side * longest_side / max(shape.shape))) for side in shape.shape)
    return height, width
