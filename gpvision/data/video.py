"""Video files, decoded by PyAV."""

import logging
from array import array
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gpvision.data.frames import DEFAULT_FPS, Clip, Frame
from gpvision.data.pictures import resized
from gpvision.errors import InputError

log = logging.getLogger(__name__)

# These containers store when each frame is shown; in the others FFmpeg guesses it, or it may jump.
_STAMPED_FORMATS = frozenset({"mov", "matroska"})
# FFmpeg draws text files as if they were video.
_TEXT_FORMATS = frozenset({"tty", "bin", "xbin", "adf", "idf"})
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def upright_pixels(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    """A decoded frame as contiguous BGR, turned as its rotation metadata asks."""
    pixels = reformatter.reformat(frame, format="bgr24").to_ndarray()
    quarter_turns = round(frame.rotation / 90) % 4
    return cv2.rotate(pixels, _TURNS[quarter_turns]) if quarter_turns else np.ascontiguousarray(pixels)


def frame_rate(stream: av.VideoStream) -> float:
    return float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)


@dataclass(frozen=True)
class _Index:
    """What demuxing tells of a video. Entry i of each array belongs to frame i + 1."""

    stamps: np.ndarray
    packets: np.ndarray
    """The place in the file of the frame's packet."""
    key_packets: np.ndarray
    """The place of the packet from which decoding must start to reach the frame."""
    stamped: bool
    """Whether a decoded frame's timestamp identifies it."""

    def packets_for(self, numbers: Sequence[int]) -> np.ndarray:
        """For each place in the file, whether `numbers` need its packet decoded."""
        needed = np.zeros(self.packets.max() + 1, bool)
        for number in numbers:
            needed[self.key_packets[number - 1] : self.packets[number - 1] + 1] = True
        return needed


class VideoClip(Clip):
    """A video file. Frames are numbered by position from 1, and timed by their timestamps."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path.absolute()  # FFmpeg would take the start of "12:30.mp4" for a protocol.
        self.name = name or str(path)
        self._reported = False
        with self._opened() as (container, stream):
            self.fps = frame_rate(stream)
            self.length = stream.frames or round((container.duration or 0) / av.time_base * self.fps) or None
            first = next(self._decoded(container, stream), None)
            if first is None:
                raise self._unreadable("no frame can be decoded")
            self.shape = upright_pixels(first, VideoReformatter()).shape[:2]

    def numbers(self) -> Sequence[int]:
        return range(1, len(self._index.stamps) + 1)

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        wanted = self._chosen(numbers)
        done = 0
        if numbers is not None and wanted and self._index.stamped:
            with closing(self._read(wanted, self._index.packets_for(wanted))) as frames:
                for frame in frames:
                    if frame.number != wanted[done]:
                        break
                    done += 1
                    yield frame
        # A key frame does not always suffice (intra refresh), so what is still missing is decoded from the start.
        missing = len(wanted) - done
        if missing:
            for frame in self._read(None if numbers is None else wanted[done:]):
                missing -= 1
                yield frame
        if missing > 0:
            self._report(f"is damaged; {missing} of the {len(wanted)} frames asked for cannot be decoded")

    def _read(
        self, wanted: Sequence[int] | None, packets: np.ndarray | None = None
    ) -> Generator[Frame, None, None]:
        chosen = None if wanted is None else set(wanted)
        reformatter = VideoReformatter()
        with self._opened() as (container, stream):
            stream.thread_type = "AUTO"
            decoded = self._decoded(container, stream, packets)
            identify = self._by_stamp if self._index.stamped else self._by_count
            for number, time, frame in identify(decoded):
                if chosen is None or number in chosen:
                    yield Frame(number, time, resized(upright_pixels(frame, reformatter), self.shape))
                if wanted is not None and number >= wanted[-1]:
                    return

    def _by_stamp(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """Number frames by timestamp, so that one that is skipped or damaged shifts no other."""
        stamps = self._index.stamps
        latest = 0
        for frame in frames:
            if frame.pts is None or frame.time_base is None:
                continue
            number = int(stamps.searchsorted(frame.pts, side="right"))
            if number > latest:
                latest = number
                yield number, float((frame.pts - int(stamps[0])) * frame.time_base), frame

    def _by_count(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[int, float, av.VideoFrame]]:
        timeline = Timeline(self.fps or DEFAULT_FPS)
        for number, frame in enumerate(frames, start=1):
            yield number, timeline.advance(frame.time), frame

    def _decoded(
        self, container: InputContainer, stream: av.VideoStream, needed: np.ndarray | None = None
    ) -> Iterator[av.VideoFrame]:
        """Decode all packets, or the `needed` ones, passing over any that are damaged."""
        decoder = stream.codec_context
        decoding = False
        for place, packet in enumerate(_packets(container, stream)):
            if needed is None or (place < len(needed) and needed[place]):
                decoding = True
                yield from decode(stream, packet)
            elif decoding:
                decoding = False
                yield from _drain(stream)
                decoder.flush_buffers()
        yield from _drain(stream)

    @cached_property
    def _index(self) -> _Index:
        stamps, packets, keys = array("q"), array("q"), array("q")
        key_stamps = array("q")
        with self._opened() as (container, stream):
            stamped = container.format.name.split(",")[0] in _STAMPED_FORMATS
            found, end = 0, 0.0
            for place, packet in enumerate(_packets(container, stream)):
                found += 1
                stamped &= packet.pts is not None
                stamp = packet.pts or 0
                end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.is_keyframe:
                    keys.append(place)
                    key_stamps.append(stamp)
                if not packet.is_discard:
                    stamps.append(stamp)
                    packets.append(place)
            if found < stream.frames:
                self._report(f"is cut short; using the {len(stamps)} frames that it has, of {stream.frames}")
        order = np.argsort(stamps, kind="stable")
        sorted_stamps = np.asarray(stamps)[order]
        stamped = stamped and bool(np.all(np.diff(sorted_stamps) > 0))
        key_packets = np.append(0, keys)[np.searchsorted(key_stamps, sorted_stamps, side="right")]
        return _Index(sorted_stamps, np.asarray(packets)[order], key_packets, stamped)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            container = av.open(str(self.path), metadata_errors="replace")
        except av.FFmpegError as error:
            raise self._unreadable(error.strerror) from None
        with container:
            if not container.streams.video or container.format.name in _TEXT_FORMATS:
                raise self._unreadable("it holds no video")
            yield container, container.streams.video[0]

    def _unreadable(self, reason: str) -> InputError:
        return InputError(
            f"{self.name}: cannot be read as a video ({reason}); "
            f"give a video that a player can open, or a folder of frames"
        )

    def _report(self, problem: str) -> None:
        if not self._reported:
            self._reported = True
            log.warning("%s: %s", self.name, problem)


class Timeline:
    """Turns timestamps that may be absent or run backwards into seconds that rise from 0."""

    def __init__(self, fps: float) -> None:
        self._period = 1 / fps
        self._time = -self._period
        self._stamp: float | None = None

    def advance(self, stamp: float | None) -> float:
        step = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        self._time += step if step > 0 else self._period
        self._stamp = stamp
        return self._time


def decode(stream: av.VideoStream, packet: av.Packet) -> list[av.VideoFrame]:
    """The frames that `packet` completes: none if it is damaged."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return []


def _drain(stream: av.VideoStream) -> list[av.VideoFrame]:
    packet = av.Packet()
    packet.time_base = stream.time_base
    return decode(stream, packet)


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
    """The stream's packets, up to the end of the file or to where it can no longer be parsed."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        return
