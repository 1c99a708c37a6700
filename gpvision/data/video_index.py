"""What a video's packets tell without being decoded: its frames, and which packets each needs."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from av.container import InputContainer

from gpvision.data.decoding import format_of

# These containers store when each frame is shown; in the others FFmpeg guesses it, or it may jump.
_STAMPED_FORMATS = frozenset({"mov", "matroska"})
_SLACK_SECONDS = 0.5
_SLACK_TICKS = 2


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
    """The stream's packets as far as the file can be parsed, without a last one that is torn."""
    held = None
    with suppress(av.FFmpegError):
        for packet in cast(InputContainer, stream.container).demux(stream):
            if packet.size:
                if held is not None:
                    yield held
                held = packet
    if held is not None and not held.is_corrupt:  # Its error would lose the frames still in the decoder.
        yield held


def index_video(stream: av.VideoStream) -> VideoIndex:
    stamps, places, key_stamps, key_places = (array("q") for _ in range(4))
    stamped = format_of(stream) in _STAMPED_FORMATS
    end, found = 0, 0
    for place, packet in enumerate(packets_of(stream)):
        stamped &= packet.pts is not None
        stamp = packet.pts or 0
        end, found = max(end, stamp + (packet.duration or 0)), place + 1
        if packet.is_keyframe:
            key_stamps.append(stamp)
            key_places.append(place)
        if not packet.is_discard:
            stamps.append(stamp)
            places.append(place)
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
        _is_cut_short(stream, found, end),
    )


def _is_cut_short(stream: av.VideoStream, packets: int, end: int) -> bool:
    """Whether the header promises more than `packets` packets that last until the timestamp `end`."""
    if format_of(stream) == "avi":  # It counts ticks, some of which may hold no packet.
        return end < stream.frames - _SLACK_TICKS
    seconds = float(end * (stream.time_base or 0))
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+(?:\.\d+)?)", stream.metadata.get("DURATION", "")):
        promised = 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])
    else:
        promised = float((stream.duration or 0) * (stream.time_base or 0))
    # An edit list that trims the end leaves packets unread too, but then the file lasts as long as it says.
    return seconds < promised - (0 if packets < stream.frames else _SLACK_SECONDS)
