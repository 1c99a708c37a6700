"""Video files, decoded by PyAV."""

import logging
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import islice, starmap
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gpvision.data.clip import Frame
from gpvision.data.levels import spread
from gpvision.data.video.decoding import decode, drain, format_of, frame_rate, open_container
from gpvision.data.video.display import DecodedClip, Display
from gpvision.data.video.fields import FieldCoding
from gpvision.data.video.index import VideoIndex, index_video, packets_of
from gpvision.data.video.reduction import Reducer
from gpvision.data.video.runs import RunDecoders
from gpvision.errors import InputError
from gpvision.threads import worker_share

log = logging.getLogger(__name__)

# FFmpeg draws text files as if they were video.
_TEXT_FORMATS = frozenset({"tty", "bin", "xbin", "adf", "idf"})

_SAMPLED_WITHOUT_SEEKING = 500
_MOST_LATE = 16
_LEAST_STEP = 1e-5

# From frames' numbers, which must rise, to the frames.
Skim = Callable[[Sequence[int]], Iterator[Frame]]
_Numbered = Generator[tuple[int, float, av.VideoFrame], None, None]


class VideoClip(DecodedClip):
    """A video file. Frames are numbered by position from 1, and timed by their timestamps."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path.absolute()  # FFmpeg would take the start of "12:30.mp4" for a protocol.
        self.name = name or str(path)
        self._reported = False
        with self.opened() as stream:
            self.fps, self.codec = frame_rate(stream), stream.codec_context.codec.canonical_name
            seconds = (cast(InputContainer, stream.container).duration or 0) / av.time_base
            self.length = stream.frames or round(seconds * self.fps) or None
            first = next(_decoded(stream), None)
            if first is None:
                raise self._unreadable("no frame can be decoded")
            display = Display.of(stream, first)
            may_hold_fields = FieldCoding.of(stream) is not None
        if may_hold_fields:  # The header may then count fields.
            self.fps, self.length = self.index.fps or self.fps, self.index.count
        self._show(display, self._sample())

    def numbers(self) -> Sequence[int]:
        return range(1, self.index.count + 1)

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        reformatter = VideoReformatter()
        for number, time, frame in self._frames(numbers):
            yield Frame(number, time, self.display.pixels(frame, reformatter, self.levels))

    def times(self) -> np.ndarray:
        return super().times() if self.index.times is None else self.index.times

    def key_frames(self) -> Sequence[int]:
        return (1 + np.flatnonzero(self.index.places == self.index.key_places)).tolist()

    @contextmanager
    def skimming(self, shape: tuple[int, int]) -> Iterator[Skim]:
        """Yields a function like `read`, whose frames are shrunk to `shape` if their format allows it."""
        new_reducer = partial(Reducer, self.display, self.levels, shape)

        def skim(numbers: Sequence[int]) -> Iterator[Frame]:
            done = 0
            for frame in decoders.frames(numbers):
                if frame.number != numbers[done]:
                    break
                done += 1
                yield frame
            if done < len(numbers):
                yield from starmap(new_reducer(), self._frames(numbers[done:]))

        with closing(RunDecoders(self.index, self.opened, new_reducer)) as decoders:
            yield skim

    def _sample(self) -> Iterator[av.VideoFrame]:
        # Without timestamps to seek by, a sample of the whole would decode the whole.
        numbers = self.numbers()[: None if self.index.seekable else _SAMPLED_WITHOUT_SEEKING]
        yield from (frame for *_, frame in self._frames(spread(numbers)))

    def _frames(self, numbers: Collection[int] | None) -> _Numbered:
        wanted = self._chosen(numbers)
        done = 0
        if numbers is not None and wanted and self.index.seekable:
            with closing(self._read(wanted, self.index.packets_for(wanted))) as frames:
                for frame in frames:
                    if frame[0] != wanted[done]:
                        break
                    done += 1
                    yield frame
        # A key frame does not always suffice (intra refresh), so the rest is decoded from the start.
        missing = len(wanted) - done
        if missing:
            for frame in self._read(wanted[done:]):
                missing -= 1
                yield frame
        if missing:
            self._report(f"is damaged; {missing} of {len(wanted)} frames cannot be decoded and are left out")

    def _read(self, wanted: Sequence[int], needed: np.ndarray | None = None) -> _Numbered:
        index = self.index
        with self.opened() as stream:
            decoder = stream.codec_context
            decoder.thread_type, decoder.thread_count = "AUTO", worker_share() or 0
            if index.seekable and index.times is not None:
                for number, frame in _in_order(_decoded(stream, needed, index.numbers_by_place()), wanted):
                    yield number, float(index.times[number - 1]), frame
                return
            chosen = wanted if isinstance(wanted, range) else set(wanted)
            for number, time, frame in islice(_by_count(_decoded(stream), stream, self.fps), wanted[-1]):
                if number in chosen:
                    yield number, time if index.times is None else float(index.times[number - 1]), frame

    @cached_property
    def index(self) -> VideoIndex:
        with self.opened() as stream:
            index = index_video(stream)
        if index.cut_short:
            self._report(f"is cut short; using the {index.count} frames that it has")
        elif index.has_gaps:
            self._report("has lost data, as on a bad network; the frames that are left keep their times")
        return index

    @contextmanager
    def opened(self) -> Iterator[av.VideoStream]:
        try:
            container = open_container(str(self.path))
        except av.FFmpegError as error:
            raise self._unreadable(str(error.strerror)) from None
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or container.format.name in _TEXT_FORMATS:
                raise self._unreadable("it holds no video")
            yield stream

    def _unreadable(self, reason: str) -> InputError:
        return InputError(
            f"{self.name}: cannot be read as a video ({reason}); "
            f"give a video that a player can open, or a folder of frames"
        )

    def _report(self, problem: str) -> None:
        if not self._reported:
            self._reported = True
            log.warning("%s: %s", self.name, problem)


def _decoded(
    stream: av.VideoStream, needed: np.ndarray | None = None, numbers: np.ndarray | None = None
) -> Iterator[av.VideoFrame]:
    """Decode all packets, or those at the places that `needed` marks.

    With `numbers`, a frame's `pts` is its number, so one that is skipped or damaged shifts no other.
    """
    decoding = False
    for place, packet in enumerate(packets_of(stream)):
        if needed is None or (place < len(needed) and needed[place]):
            decoding = True
            if numbers is not None:
                packet.pts = int(numbers[place]) if place < len(numbers) else 0
            yield from decode(stream, packet)
        elif decoding:
            decoding = False
            yield from drain(stream)
            stream.codec_context.flush_buffers()
    yield from drain(stream)


def _in_order(frames: Iterator[av.VideoFrame], wanted: Sequence[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    """The wanted frames by number. Around lost data, a decoder gives some of them late."""
    chosen = wanted if isinstance(wanted, range) else set(wanted)
    waiting: dict[int, av.VideoFrame] = {}
    for number in wanted:
        while number not in waiting and len(waiting) < _MOST_LATE and (frame := next(frames, None)):
            if frame.pts is not None and frame.pts >= number and frame.pts in chosen:
                waiting[frame.pts] = frame
        if number in waiting:
            yield number, waiting.pop(number)


def _by_count(frames: Iterator[av.VideoFrame], stream: av.VideoStream, fps: float) -> _Numbered:
    """Number frames by counting. Where timestamps are absent or start again, time goes on steadily."""
    period, tick = 1 / fps, float(stream.time_base or 0)
    is_avi = format_of(stream) == "avi"  # It stores only when to decode; the times to show are guesses.
    time, latest, latest_time, late = -period, None, 0.0, 0
    for number, frame in enumerate(frames, start=1):
        stamp = frame.dts if is_avi else frame.pts
        if stamp is not None and latest is not None and stamp > latest:
            time, late = max(latest_time + (stamp - latest) * tick, time + _LEAST_STEP), 0
        else:
            time, late = time + period, late + 1
        # A few late frames are out of order; more are a clock that has started again.
        if stamp is not None and (latest is None or not 0 < late <= _MOST_LATE):
            latest, latest_time = stamp, time
        yield number, round(time, 6), frame
