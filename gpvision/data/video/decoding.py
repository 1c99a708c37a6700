"""The steps of decoding that video files and live sources share."""

from fractions import Fraction
from typing import Any, cast

import av
from av.container import InputContainer

from gpvision.data.clip import DEFAULT_FPS

# For a bare stream FFmpeg gives 25 as the average, and for AVI it counts ticks, which may hold no frame.
_WITHOUT_AVERAGE = frozenset({"h264", "hevc", "vvc", "m4v", "mpegvideo", "obu", "av1", "avi"})


def open_container(address: str, **options: Any) -> InputContainer:
    return cast(InputContainer, av.open(address, "r", **options))


def decode(stream: av.VideoStream, packet: av.Packet) -> list[av.VideoFrame]:
    """The frames that `packet` completes: none if it is damaged."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return []


def drain(stream: av.VideoStream) -> list[av.VideoFrame]:
    """The frames that the decoder still holds."""
    packet: av.Packet = av.Packet()
    packet.time_base = stream.time_base or Fraction(1)  # Frames take their time base from the packet.
    return decode(stream, packet)


def format_of(stream: av.VideoStream) -> str:
    """FFmpeg's first name for the container: MP4 is "mov" and WebM "matroska"."""
    return stream.container.format.name.split(",")[0]


def frame_rate(stream: av.VideoStream) -> float:
    average = None if format_of(stream) in _WITHOUT_AVERAGE else stream.average_rate
    return float(average or stream.guessed_rate or DEFAULT_FPS)
