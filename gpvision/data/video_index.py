"""What a video's packets tell without being decoded: how many frames there are, and which packets each needs."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from av.container import InputContainer

# These containers store when each frame is shown; in the others FFmpeg guesses it, or it may jump.
_STAMPED_FORMATS = frozenset({"mov", "matroska"})
_SLACK_SECONDS = 0.5


@dataclass(frozen=True)
class VideoIndex:
    """Entry i of each array belongs to frame i + 1. A place is a packet's position in `packets_of`."""

    stamps: np.ndarray | None
    """The frames' timestamps, if they can be trusted to identify a decoded frame."""
    places: np.ndarray
    key_places: np.ndarray
    """Where decoding must start in order to reach the frame."""
    cut_short: bool

    @property
    def count(self) -> int:
        return len(self.places)

    def packets_for(self, numbers: Sequence[int]) -> np.ndarray:
        """For each place, whether the frames of `numbers` need its packet decoded."""
        needed = np.zeros(self.places.max() + 1, bool)
        for number in numbers:
            needed[self.key_places[number - 1] : self.places[number - 1] + 1] = True
        return needed


def packets_of(stream: av.VideoStream) -> Iterator[av.Packet]:
    """The stream's packets, to the end of the file or to where it can no longer be parsed."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in cast(InputContainer, stream.container).demux(stream) if packet.size)


def index_video(stream: av.VideoStream) -> VideoIndex:
    stamps, places, key_stamps, key_places = (array("q") for _ in range(4))
    stamped = stream.container.format.name.split(",")[0] in _STAMPED_FORMATS
    end, torn = 0, False
    for place, packet in enumerate(packets_of(stream)):
        stamped &= packet.pts is not None
        stamp = packet.pts or 0
        end, torn = max(end, stamp + (packet.duration or 0)), packet.is_corrupt
        if packet.is_keyframe:
            key_stamps.append(stamp)
            key_places.append(place)
        if not packet.is_discard:
            stamps.append(stamp)
            places.append(place)
    if torn and places:
        stamps.pop()
        places.pop()
    order = np.argsort(stamps, kind="stable")
    shown_stamps, shown_places = np.asarray(stamps)[order], np.asarray(places)[order]
    keys = np.searchsorted(key_stamps, shown_stamps, side="right")
    starts = np.append(0, key_places).astype(np.int64)[keys]
    # A recording that was joined midway opens with frames whose key frame it lacks.
    decodable = (keys > 0 if stamped else shown_places >= key_places[0]) if key_places else slice(None)
    stamped = stamped and bool(np.all(np.diff(shown_stamps) > 0))
    return VideoIndex(
        shown_stamps[decodable] if stamped else None,
        shown_places[decodable],
        starts[decodable],
        torn or float(end * (stream.time_base or 0)) < _promised_seconds(stream) - _SLACK_SECONDS,
    )


def _promised_seconds(stream: av.VideoStream) -> float:
    """How long the header says that the video lasts, or 0."""
    container = stream.container
    if container.format.name == "avi":  # FFmpeg scales an AVI's duration to the bytes that it finds.
        return float(stream.frames * (stream.time_base or 0))
    if stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+(?:\.\d+)?)", stream.metadata.get("DURATION", "")):
        return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])
    return 0.0
