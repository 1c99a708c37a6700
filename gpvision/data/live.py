"""Cameras and streams, read for as long as the program runs."""

import logging
import math
import signal
import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from time import monotonic
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from gpvision.data.connection import Connection, Lost, safe_name
from gpvision.data.display import deep_pixels
from gpvision.data.frames import Clip, Frame
from gpvision.data.levels import FULL_RANGE
from gpvision.errors import InputError

log = logging.getLogger(__name__)

_QUEUE_SECONDS = 2
_QUEUE_PIXELS = 64_000_000
_POLL_SECONDS = 0.1
_LONGEST_PAUSE = 30.0
_LONGEST_LAG = 2.0
_DROP_REPORT_SECONDS = 600.0


class LiveClip(Clip):
    """A camera or a stream. It connects at once, so that a wrong address is an error, and later reconnects.

    Silence for `timeout` seconds counts as a lost connection. The pause before trying again starts at
    `first_pause` and doubles. A reader that falls behind loses the oldest frames, which `dropped` counts and
    which leaves gaps in the numbers. A finished recording behind a URL drops nothing, and ends.
    """

    live = True
    fps: float

    def __init__(self, source: str, *, timeout: float = 10.0, first_pause: float = 0.5) -> None:
        self.name = safe_name(source)
        self.timeout = timeout
        self.first_pause = first_pause
        self.dropped = 0
        self.reconnections = 0
        self.stopped = False
        self._source = source
        self._connection: Connection | None = None
        try:
            connection = self.connect()
        except Lost as reason:
            raise InputError(
                f"{self.name}: cannot be opened ({reason}); check the address, any password, and the camera"
            ) from None
        self.fps = connection.fps
        self.display = connection.display
        self.shape = self.display.shape
        if self.display.measured:
            self._choose_levels([deep_pixels(connection.first, VideoReformatter())], self.display.step)
        elif self.display.bits > 8:
            self.levels = FULL_RANGE
        self._connection = connection  # Kept for the first reading, as some sources accept only one.

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_connection": None}

    def connect(self) -> Connection:
        connection, self._connection = self._connection, None
        return connection or Connection(self._source, self.timeout)

    def stop(self) -> None:
        """End the iteration for good. It takes no lock, so any thread or signal handler may call it."""
        self.stopped = True

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        wanted = None if numbers is None else set(numbers)
        last = math.inf if wanted is None else max(wanted, default=0)
        reformatter = VideoReformatter()
        with closing(_Receiver(self)) as receiver:
            while arrival := receiver.take():
                if wanted is None or arrival.number in wanted:
                    pixels = self.display.pixels(arrival.frame, reformatter, self.levels)
                    yield Frame(arrival.number, arrival.time, pixels, arrival.clock)
                if arrival.number >= last:
                    return


@contextmanager
def stopping_on_signals(clip: Clip) -> Iterator[None]:
    """Within the block, SIGTERM and SIGINT end a live clip's iteration. Only the main thread gets signals."""
    with ExitStack() as restore:
        if isinstance(clip, LiveClip) and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                restore.callback(signal.signal, number, signal.signal(number, lambda *_: clip.stop()))
        yield


@dataclass(frozen=True)
class _Arrival:
    number: int
    time: float
    clock: datetime
    frame: av.VideoFrame


class _Receiver:
    """A thread that keeps a clip connected and decodes its frames into a bounded queue."""

    def __init__(self, clip: LiveClip) -> None:
        self._clip = clip
        self._capacity = max(2, min(round(_QUEUE_SECONDS * clip.fps), _QUEUE_PIXELS // math.prod(clip.shape)))
        self._queue: deque[_Arrival] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._finished = False
        self._failure: Exception | None = None
        self._start = monotonic()
        self._number = 0
        self._time = -math.inf
        self._drops_reported = -math.inf
        # A daemon, because a read that has stalled cannot be interrupted and must not hold up the exit.
        self._thread = threading.Thread(target=self._run, name="gpvision-receiver", daemon=True)
        self._thread.start()

    def take(self) -> _Arrival | None:
        """Wait for the oldest frame in the queue. None means that the clip has stopped or ended."""
        with self._changed:
            while not self._clip.stopped:
                if self._queue:
                    self._changed.notify_all()
                    return self._queue.popleft()
                if self._failure is not None:
                    raise self._failure
                if self._finished:
                    break
                self._changed.wait(_POLL_SECONDS)
        return None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(timeout=0.5)

    def _run(self) -> None:
        try:
            self._stay_connected()
        except Exception as failure:  # The reader raises it; otherwise it would wait for ever.
            self._failure = failure
        with self._changed:
            self._finished = True
            self._changed.notify_all()

    def _stay_connected(self) -> None:
        clip = self._clip
        pause, lost, recorded = clip.first_pause, False, False
        while not self._closed:
            began = monotonic()
            try:
                with closing(clip.connect()) as connection:
                    if lost:
                        clip.reconnections += 1
                        log.warning("%s: connected again", clip.name)
                    lost, recorded = False, connection.recorded
                    self._receive(connection)
                reason = "it ended"
            except Lost as error:
                reason = str(error)
                if recorded:
                    log.warning("%s: is cut short (%s); using the frames that arrived", clip.name, reason)
            if recorded or self._closed:
                return
            if not lost:
                log.warning("%s: lost (%s); trying again until it is back", clip.name, reason)
                # A source that fails again at once does not earn a short pause.
                pause = clip.first_pause if monotonic() - began > pause else pause
            lost = True
            with self._changed:
                self._changed.wait_for(lambda: self._closed, pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _receive(self, connection: Connection) -> None:
        frame: av.VideoFrame | None = connection.first
        earlier_stamp = None
        while frame is not None and not self._closed:
            stamp = frame.time if connection.timed or connection.recorded else None
            step = None if stamp is None or earlier_stamp is None else stamp - earlier_stamp
            earlier_stamp = stamp
            self._number += 1
            self._time = self._next_time(step, connection.recorded)
            self._put(
                _Arrival(self._number, self._time, datetime.now().astimezone(), frame), connection.recorded
            )
            frame = connection.next_frame()

    def _next_time(self, step: float | None, recorded: bool) -> float:
        """Follow the source's timestamps where they make sense, and our clock across outages and drift."""
        if self._number == 1:
            self._start = monotonic()
            return 0.0
        if recorded:
            return self._time + (step if step and step > 0 else 1 / self._clip.fps)
        now = monotonic() - self._start
        if step is not None and 0 < step < self._clip.timeout:
            return max(self._time + step, now - _LONGEST_LAG)
        return max(self._time + 0.001, now)

    def _put(self, arrival: _Arrival, recorded: bool) -> None:
        # Some streams come in bursts. A frame that is ahead of its time can afford to wait for room.
        patience = None if recorded else min(self._start + arrival.time - monotonic(), 1 / self._clip.fps)
        with self._changed:
            has_room = self._changed.wait_for(
                lambda: len(self._queue) < self._capacity or self._closed, patience
            )
            if not has_room:
                self._queue.popleft()
                self._clip.dropped += 1
            self._queue.append(arrival)
            self._changed.notify_all()
        if not has_room and monotonic() - self._drops_reported > _DROP_REPORT_SECONDS:
            self._drops_reported = monotonic()
            log.warning(
                "%s: frames come faster than they are used; %d dropped so far",
                self._clip.name,
                self._clip.dropped,
            )
