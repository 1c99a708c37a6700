"""Which frames of an input are examined, and how they are read."""

import logging
import math
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import Any, NamedTuple

import numpy as np

from gpvision.data.clip import DEFAULT_FPS, Clip, Frame
from gpvision.data.video.files import VideoClip
from gpvision.data.video.live import LiveClip
from gpvision.errors import InputError
from gpvision.vision.scanning.quick import Lookout, busy_frames, can_skip

log = logging.getLogger(__name__)

# The seconds before `start` that a detector is shown, so that it has settled by then.
_LEAD_IN = 3.0
# For these first seconds twice as many frames are examined, as a detector learns the scene from them.
_SETTLING = 10.0
# 29.97 frames a second count as 30, and timestamps are rounded.
_RATE_SLACK, _TIME_SLACK = 1.01, 1e-4


class Effort(NamedTuple):
    """How a scan saves time. By default, every frame is read whole."""

    # The least number of frames to examine in a second.
    rate: float | None = None
    # Whether frames may come at the detector's working size.
    reduced: bool = False
    quick: bool = False


class Schedule:
    """The frames of one clip that are examined: the first of each `period`, between `start` and `end`."""

    def __init__(self, clip: Clip, start: float | None, end: float | None, effort: Effort) -> None:
        self.clip, self.effort, self.start, self.end = clip, effort, start or 0.0, end or math.inf
        fps, decoded = clip.fps or DEFAULT_FPS, isinstance(clip, VideoClip | LiveClip)
        self.step = max(1, int(_RATE_SLACK * fps / effort.rate)) if effort.rate and decoded else 1
        self.fps = clip.fps and clip.fps / self.step
        self._period, self._early, self._slot = self.step / fps, 0.25 / fps, -1
        if start and not clip.live and start > (last := clip.times()[-1]) and self._knows_times:
            raise InputError(f"{clip.name}: ends at {last:.1f} s, before --start; give an earlier time")
        self.quick = effort.quick and isinstance(clip, VideoClip) and can_skip(clip)
        if effort.quick and not self.quick:
            log.warning("%s: has no key frames to skip between, so --quick looks at all of it", clip.name)

    @property
    def _knows_times(self) -> bool:
        return not isinstance(self.clip, VideoClip) or self.clip.index.times is not None

    def holds(self, frame: Frame) -> bool:
        return self.start - _TIME_SLACK <= frame.seconds(self.clip.fps) and not self.is_over(frame)

    def is_over(self, frame: Frame) -> bool:
        return frame.seconds(self.clip.fps) >= self.end - _TIME_SLACK

    def is_due(self, frame: Frame) -> bool:
        """Whether to examine the next frame that was read. Only a live clip gives others."""
        if not self.clip.live or self.step == 1:
            return True
        earlier, self._slot = self._slot, self._slots(frame.seconds())
        return self._slot != earlier

    def _slots(self, times: Any) -> Any:
        """A number that rises with each frame that is to be examined."""
        times = times + self._early
        halves = np.minimum(times, max(self.start - _LEAD_IN, 0) + _SETTLING) / self._period + 0.5
        return times // self._period + halves // 1

    def numbers(self) -> Sequence[int]:
        """Of a recording."""
        numbers, times = np.asarray(self.clip.numbers()), self.clip.times()
        chosen = np.ones(len(numbers), bool)
        if self.step > 1:
            chosen = np.diff(self._slots(times), prepend=-1) > 0
        if self._knows_times:
            chosen &= (self.start - _LEAD_IN <= times) & (times < self.end - _TIME_SLACK)
        return numbers[chosen].tolist()

    def frames(self, shape: tuple[int, int], lookout: Lookout) -> Generator[Frame, None, None]:
        """`shape` is the detector's working size."""
        clip = self.clip
        if self.effort == Effort() and (self.start, self.end) == (0, math.inf):
            yield from clip
        elif not isinstance(clip, VideoClip):
            yield from clip.read(self.numbers())
        else:
            with clip.skimming(shape if self.effort.reduced else clip.shape) as skim:
                yield from (
                    busy_frames(clip, skim, self.numbers(), lookout) if self.quick else skim(self.numbers())
                )


def interleaved(clips: Sequence[Clip]) -> Generator[tuple[int, Frame | None], None, None]:
    """The frames of live clips as they come, each after its clip's index, and None at a clip's end.

    Each clip is read on its own thread, so one that stalls holds up no other.
    """
    arrivals: Queue[tuple[int, Frame | Exception | None]] = Queue(len(clips))
    closed = False

    def read(index: int) -> None:
        try:
            for frame in clips[index]:
                arrivals.put((index, frame))
                if closed:
                    break
            arrivals.put((index, None))
        except Exception as error:  # The reader raises it.
            arrivals.put((index, error))

    threads = [Thread(target=read, args=(index,), daemon=True) for index in range(len(clips))]
    for thread in threads:
        thread.start()
    try:
        running = len(clips)
        while running:
            with suppress(Empty):
                index, arrival = arrivals.get(timeout=0.1)  # On Windows, no signal ends a wait.
                if isinstance(arrival, Exception):
                    raise arrival
                running -= arrival is None
                yield index, arrival
    finally:
        closed = True
        for clip in clips:
            if isinstance(clip, LiveClip):
                clip.stop()
        while any(thread.is_alive() for thread in threads):
            with suppress(Empty):
                arrivals.get(timeout=0.01)
