"""What a video's packets tell without being decoded: its frames, and which packets each needs."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, dropwhile, islice, pairwise
from typing import cast

import av
import numpy as np
from av.container import InputContainer

from gpvision.data.video.decoding import format_of
from gpvision.data.video.fields import FieldCoding

# These containers store when each frame is shown; in the others FFmpeg guesses it.
_STAMPED_FORMATS = frozenset({"mov", "matroska", "mpegts", "flv"})
_SLACK_SECONDS = 0.5
_SLACK_TICKS = 2
# Some containers are sought by the time of decoding, and some only roughly.
_SEEK_MARGINS = (0, 1, 10)
_FARTHEST_SEEK = 2000


@dataclass(frozen=True)
class VideoIndex:
    """Entry i of each array belongs to frame i + 1. A place is a packet's position in `packets_of`."""

    times: np.ndarray | None
    """In seconds from the first frame, if the container states them."""
    seekable: bool
    """Whether the timestamps can be trusted to tell which frame a packet holds."""
    places: np.ndarray
    key_places: np.ndarray
    """Where decoding must start in order to reach the frame."""
    sizes: np.ndarray
    """Of the frame's packet, in bytes."""
    stamps: np.ndarray | None
    """By place, the container's own timestamps, if they can be sought."""
    fps: float | None
    """From the usual step between timestamps."""
    cut_short: bool
    has_gaps: bool

    @property
    def count(self) -> int:
        return len(self.places)

    def numbers_by_place(self) -> np.ndarray:
        """The number of the frame that each packet holds, or 0."""
        numbers = np.zeros(self.places.max() + 1, np.int64)
        numbers[self.places] = np.arange(1, self.count + 1)
        return numbers

    def packets_for(self, numbers: Sequence[int]) -> np.ndarray:
        """For each place, whether the frames of `numbers` need its packet decoded."""
        needed = np.zeros(self.places.max() + 1, bool)
        for number in numbers:
            needed[self.key_places[number - 1] : self.places[number - 1] + 1] = True
        return needed


def packets_of(stream: av.VideoStream) -> Iterator[av.Packet]:
    """One packet a frame, as far as the file can be parsed."""
    fields = FieldCoding.of(stream)
    return fields.paired(_whole_packets(stream)) if fields else _whole_packets(stream)


def packets_between(stream: av.VideoStream, index: VideoIndex, first: int, last: int) -> Iterator[av.Packet]:
    """Those from the place `first` to `last`, found by seeking. It gives none if seeking fails."""
    assert index.stamps is not None and stream.time_base
    stamp, earlier = int(index.stamps[first]), index.stamps[max(0, first - _FARTHEST_SEEK) : first + 1]
    for margin in _SEEK_MARGINS:
        with suppress(av.FFmpegError):
            cast(InputContainer, stream.container).seek(stamp - int(margin / stream.time_base), stream=stream)
            packets = packets_of(stream)
            landing = next(packets, None)
            if landing is not None and landing.pts in earlier:
                rest = dropwhile(lambda packet: packet.pts != stamp, chain([landing], packets))
                return islice(rest, last + 1 - first)
    return iter(())


def _whole_packets(stream: av.VideoStream) -> Iterator[av.Packet]:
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
    stamps, sizes, hidden, key_places, restarts = (array("q") for _ in range(5))
    stamped, is_broadcast = format_of(stream) in _STAMPED_FORMATS, format_of(stream) == "mpegts"
    end, decoded_at, corrupt = 0, None, False
    for place, packet in enumerate(packets_of(stream)):
        stamped &= packet.pts is not None
        stamps.append(packet.pts or 0)
        sizes.append(packet.size)
        end = max(end, stamps[-1] + (packet.duration or 0))
        if packet.is_keyframe:
            key_places.append(place)
        if packet.is_discard:
            hidden.append(place)
        if is_broadcast and packet.dts is not None:
            corrupt |= packet.is_corrupt
            if decoded_at is not None and packet.dts < decoded_at:
                restarts.append(place)
            decoded_at = packet.dts
    timeline, step = _joined_up(np.array(stamps), restarts)
    places = np.delete(np.arange(len(stamps)), np.asarray(hidden))
    places = places[np.argsort(timeline[places], kind="stable")]
    keys = np.searchsorted(timeline[np.asarray(key_places)], timeline[places], side="right")
    starts = np.append(0, key_places).astype(np.int64)[keys]
    if key_places:  # A recording that was joined midway opens with frames whose key frame it lacks.
        decodable = keys > 0 if stamped else places >= key_places[0]
        places, starts = places[decodable], starts[decodable]
    tick = stream.time_base or Fraction(1)
    times = (timeline[places] - timeline[places[:1]]) * float(tick.numerator) / tick.denominator
    stamped = stamped and bool(np.all(np.diff(times) > 0))
    # A bare stream that was copied into a container is stamped in the order of decoding.
    reordering_is_lost = stream.codec_context.has_b_frames and bool(np.all(np.diff(places) > 0))
    seekable = stamped and not reordering_is_lost
    return VideoIndex(
        times if stamped else None,
        seekable,
        places,
        starts,
        np.array(sizes)[places],
        timeline if seekable and not restarts else None,
        tick.denominator / tick.numerator / step if step else None,
        _is_cut_short(stream, len(stamps), end),
        corrupt and bool(np.any(np.diff(timeline[places]) > 1.5 * step)),
    )


def _joined_up(stamps: np.ndarray, restarts: Sequence[int]) -> tuple[np.ndarray, int]:
    """Timestamps that go on where recordings were joined and their clock starts again, and their usual step."""
    parts = np.split(stamps, restarts)
    steps = np.diff(np.unique(max(parts, key=len)))
    step = int(np.median(steps)) if len(steps) else 0
    for earlier, part in pairwise(parts):
        part += earlier.max() + step - part.min()
    return stamps, step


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
