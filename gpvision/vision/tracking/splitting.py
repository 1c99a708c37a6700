"""People who walk side by side make one blob, with a dip in its height between them (Haritaoglu et al., W4)."""

from collections.abc import Iterable, Sequence

import numpy as np

from gpvision.jit import kernel
from gpvision.vision.blobs import Blob, Regions
from gpvision.vision.tracking.appearance import Corners, Evidence

# A part's height over its width, and its least height as a share of the blob's.
_LEAST_UPRIGHT, _MOST_UPRIGHT, _LEAST_HEIGHT = 1.6, 5.0, 0.6
# The most that the column between two parts may hold, as a share of the lower of their fullest columns.
_DIP = 0.55
_MOST_ABREAST = 4
# Around an object's box, as a share of its size.
_RIM = 0.06


def upright_parts(blob: Blob, evidence: Evidence) -> list[Blob]:
    """The upright figures that make up the blob, each with the blob as its `pieces`; or else the blob alone."""
    if not 2 * _LEAST_HEIGHT / _MOST_UPRIGHT < blob.width / blob.height < _MOST_ABREAST / _LEAST_UPRIGHT:
        return [blob]
    rows, columns, zoom = _window(blob, evidence)
    parts = _parts(evidence.mask, rows.start, rows.stop, columns.start, columns.stop, zoom[1] / zoom[0])
    return [_enlarged(part, zoom, blob) for part in parts.tolist()] if len(parts) > 1 else [blob]


def remainders(blob: Blob, boxes: Iterable[Corners], least_area: float, evidence: Evidence) -> list[Blob]:
    """The parts of the blob, of at least that area, that lie outside the boxes and their rims."""
    rows, columns, zoom = _window(blob, evidence)
    mask, origin = evidence.mask[rows, columns].copy(), (columns.start, rows.start)
    for box in boxes:
        rims = [_RIM * (box[k % 2 + 2] - box[k % 2]) * (1 if k > 1 else -1) for k in range(4)]
        left, top, right, bottom = (
            max(0, round((box[k] + rims[k]) / zoom[k % 2]) - origin[k % 2]) for k in range(4)
        )
        mask[top:bottom, left:right] = 0
    least_area /= zoom[0] * zoom[1]
    if np.count_nonzero(mask) < least_area:
        return []
    parts = [each for each in Regions(mask).blobs() if each.area >= least_area]
    return [
        _enlarged((p.x + origin[0], p.y + origin[1], p.width, p.height, p.area), zoom, blob) for p in parts
    ]


def _window(blob: Blob, evidence: Evidence) -> tuple[slice, slice, tuple[float, float]]:
    """The blob's rows and columns in the mask, and the frame's pixels for each of the mask's, across and down."""
    down, across = evidence.height / len(evidence.mask), evidence.width / evidence.mask.shape[1]
    rows = slice(int(blob.y / down + 0.5), int((blob.y + blob.height) / down + 0.5))
    return rows, slice(int(blob.x / across + 0.5), int((blob.x + blob.width) / across + 0.5)), (across, down)


def _enlarged(part: Sequence[int], zoom: tuple[float, float], whole: Blob) -> Blob:
    left, top, right, bottom = (round((part[k % 2] + part[k] * (k > 1)) * zoom[k % 2]) for k in range(4))
    area = round(part[4] * zoom[0] * zoom[1])
    return Blob(left, top, right - left, bottom - top, area, whole.score, whole.pieces or (whole,))


@kernel
def _parts(mask: np.ndarray, top: int, bottom: int, left: int, right: int, stretch: float) -> np.ndarray:
    """Rows of x, y, width, height and area, between the dips. None, unless all are upright."""
    width = right - left
    counts, tops, bottoms = np.zeros(width, np.int64), np.full(width, bottom), np.full(width, top)
    for y in range(top, bottom):
        for x in range(width):
            if mask[y, np.uint32(left + x)]:
                counts[x], tops[x], bottoms[x] = counts[x] + 1, min(tops[x], y), y + 1
    parts, count, start = np.empty((width, 5), np.int64), 0, 0
    peak, dip, tall = 0, 0, 0.4 * (bottom - top)
    for x in range(width + 1):
        if x < width and not (min(counts[x], peak) >= tall and counts[dip] <= _DIP * min(counts[x], peak)):
            if counts[x] >= peak or counts[x] < counts[dip]:
                peak, dip = max(peak, counts[x]), x
            continue
        end = dip if x < width else width
        y, height = tops[start:end].min(), bottoms[start:end].max() - tops[start:end].min()
        if (
            height < _LEAST_HEIGHT * (bottom - top)
            or not _LEAST_UPRIGHT <= stretch * height / (end - start) <= _MOST_UPRIGHT
        ):
            return parts[:0]
        parts[count] = left + start, y, end - start, height, counts[start:end].sum()
        count, start, peak, dip = count + 1, end, counts[min(x, width - 1)], x
    return parts[:count]
