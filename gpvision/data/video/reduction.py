"""Small frames straight from the decoder's planes, as a large one takes as long to convert as to decode."""

from dataclasses import replace

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from gpvision.data.clip import Frame, ReducedFrame, patch_corners
from gpvision.data.levels import Levels
from gpvision.data.video.display import Display

_PLANAR = frozenset({"gray", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"})
_COLOUR_TAGS = ("colorspace", "color_range", "color_trc", "color_primaries")


class Reducer:
    """Makes the frames of one video at `shape`, or whole where their format has no planes of bytes."""

    def __init__(self, display: Display, levels: Levels | None, shape: tuple[int, int]) -> None:
        self._display, self._levels = display, levels
        self._small_display = replace(display, shape=shape)
        self._stored_shape = shape[::-1] if display.transposed else shape
        self._is_smaller = shape[0] < display.shape[0] and shape[1] < display.shape[1]
        self._reformatter, self._patch_reformatter = VideoReformatter(), VideoReformatter()
        self._kind: tuple[object, ...] = ()

    def __call__(self, number: int, time: float, frame: av.VideoFrame) -> Frame:
        layout = frame.format.name
        if not self._is_smaller or layout not in _PLANAR or self._display.measured:
            return Frame(number, time, self._display.pixels(frame, self._reformatter, self._levels))
        kind = frame.height, frame.width, layout, *(getattr(frame, name) for name in _COLOUR_TAGS)
        if kind != self._kind:
            self._prepare(kind, frame)
        for plane, (reduced, picked, places) in zip(_planes(frame), self._targets, strict=True):
            reduced[:], picked[:] = _shrunk(plane, reduced.shape), plane[places]
        pixels = self._small_display.pixels(self._small, self._reformatter, self._levels)
        corners = self._patch_reformatter.reformat(self._patches, format="bgr24", threads=1).to_ndarray()
        return ReducedFrame(number, time, pixels, full_shape=self._display.shape, corners=corners)

    def _prepare(self, kind: tuple[object, ...], frame: av.VideoFrame) -> None:
        """Make the two small frames that are filled from each frame of this kind."""
        (rows, columns), layout = patch_corners((frame.height, frame.width)), frame.format.name
        self._kind, self._small = kind, _like(frame, self._stored_shape, layout)
        self._patches = _like(
            frame, (len(rows), len(columns)), layout.replace("420", "444").replace("422", "444")
        )
        places = [
            (rows >> (each.height < frame.height), columns.T >> (each.width < frame.width))
            for each in frame.planes
        ]
        self._targets = list(zip(_planes(self._small), _planes(self._patches), places, strict=True))


def _like(frame: av.VideoFrame, shape: tuple[int, int], layout: str) -> av.VideoFrame:
    """An empty frame whose values will mean the same colours."""
    new = av.VideoFrame(shape[1], shape[0], layout)
    for name in _COLOUR_TAGS:
        setattr(new, name, getattr(frame, name))
    return new


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    return [
        np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
        for plane in frame.planes
    ]


def _shrunk(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """By halves, so that every pixel counts. OpenCV's own averaging is vectorised only for a factor of two."""
    while plane.shape != shape:
        height, width = (max(side // 2, least) for side, least in zip(plane.shape, shape, strict=True))
        plane = cv2.resize(plane, (width, height), interpolation=cv2.INTER_LINEAR)
    return plane
