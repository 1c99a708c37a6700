"""Decoded frames as a player shows them: upright, with square pixels, and in 8-bit BGR."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, VideoReformatter

from gpvision.data.clip import Clip
from gpvision.data.levels import FULL_RANGE, Levels
from gpvision.data.pictures import as_bgr, resized

_HDR = frozenset({ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67})
_PAPER_NITS = 203
_KNEE = 0.6
_BT2020_TO_BT709 = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)  # BGR
_NEARLY_SQUARE = 0.02
_NEARLY_GREY = 2


@dataclass(frozen=True)
class Display:
    """How to show the frames of one video, as its first frame and its header say."""

    shape: tuple[int, int]
    pixel_aspect: float
    """How many times wider than it is stored a frame is shown, before it is turned."""
    transposed: bool
    mirrored: bool
    upside_down: bool
    bits: int
    measured: bool
    """Whether the frames are deep and may hold a sensor's values, rather than a picture graded for a screen."""

    @classmethod
    def of(cls, stream: av.VideoStream, first: av.VideoFrame) -> Self:
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        transposed = abs(b) > abs(a)
        across, down = (c, b) if transposed else (a, d)
        aspect = float(stream.sample_aspect_ratio or 1)
        aspect = aspect if abs(aspect - 1) > _NEARLY_SQUARE and 1 / 4 <= aspect <= 4 else 1.0
        height, width = first.height, max(1, round(first.width * aspect))
        bits = max(component.bits for component in first.format.components)
        measured = bits > 8 and first.color_trc not in _HDR and not _is_colour_video(first)
        shape = (width, height) if transposed else (height, width)
        return cls(shape, aspect, transposed, across < 0, down < 0, bits, measured)

    def pixels(
        self, frame: av.VideoFrame, reformatter: VideoReformatter, levels: Levels | None
    ) -> np.ndarray:
        pixels: np.ndarray
        if not self.measured or levels == FULL_RANGE:
            # Threads would double the work on a small frame, and decoding has its own.
            pixels = reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
            # FFmpeg's own mapping takes seconds to set up, and is ten times slower.
            if frame.color_trc in _HDR:
                pixels = cv2.LUT(pixels, _tone_curve(frame.color_trc))
                if frame.color_primaries == ColorPrimaries.BT2020:
                    pixels = cv2.transform(pixels, _BT2020_TO_BT709)
        else:
            pixels = as_bgr(_deep_pixels(frame, reformatter), levels)
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.mirrored or self.upside_down:
            pixels = cv2.flip(pixels, self.mirrored - 2 * (self.mirrored and self.upside_down))
        return np.ascontiguousarray(resized(pixels, self.shape))


class DecodedClip(Clip):
    """A clip whose frames come from FFmpeg."""

    fps: float

    def _show(self, display: Display, sample: Iterable[av.VideoFrame]) -> None:
        """Take the shape and the levels. `sample` is read only if the frames hold a sensor's values."""
        self.display, self.shape = display, display.shape
        if display.measured:
            step = 2.0 ** max(0, 16 - display.bits)  # The least difference between two widened values.
            self._choose_levels([_deep_pixels(frame, VideoReformatter()) for frame in sample], step)
        elif display.bits > 8:
            self.levels = FULL_RANGE


def _deep_pixels(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    """A frame's values as floats if it has those, and otherwise widened to 16 bits."""
    layout = frame.format
    bits = layout.components[0].bits
    if len(layout.components) == 1 and not layout.is_bayer and layout.name[:-2] != "grayf16":
        values: np.ndarray = frame.to_ndarray()
        return values << (16 - bits) if 8 < bits < 16 else values
    if bits > 16:
        return reformatter.reformat(frame, format="gbrpf32le", threads=1).to_ndarray()[..., ::-1]
    return reformatter.reformat(
        frame, format="bgr48le" if layout.is_rgb else "gray16le", dst_color_range=ColorRange.JPEG, threads=1
    ).to_ndarray()


@cache
def _tone_curve(transfer: int) -> np.ndarray:
    """From PQ or HLG (ITU-R BT.2100) to an ordinary screen. Only the brightest tones are compressed."""
    signal = np.linspace(0, 1, 256)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light = nits / _PAPER_NITS
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return np.rint(255 * light ** (1 / 2.4)).astype(np.uint8)


def _is_colour_video(frame: av.VideoFrame) -> bool:
    if frame.format.is_rgb or len(frame.format.components) < 3:
        return False
    pixels = frame.to_ndarray(format="bgr24")[::4, ::4]
    return bool(np.any(pixels.max(axis=2) - pixels.min(axis=2) > _NEARLY_GREY))
