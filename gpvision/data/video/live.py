"""Cameras and streams, read for as long as the program runs."""

import logging
import math
import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from queue import Empty, Full, Queue
from time import monotonic
from typing import Any
from uuid import uuid4

import av
from av.video.reformatter import VideoReformatter

from gpvision.data.clip import Clip, Frame
from gpvision.data.video.connection import Connection, Lost
from gpvision.data.video.display import DecodedClip
from gpvision.errors import InputError
from gpvision.redaction import is_url, safe_name

log = logging.getLogger(__name__)

_QUEUE_SECONDS = 2
_QUEUE_PIXELS = 64_000_000
_POLL_SECONDS = 0.1
_LONGEST_PAUSE = 30.0
_LONGEST_LAG = 2.0
_DROP_REPORT_SECONDS = 600.0
_SLEW = 0.002
_LEAST_STEP = 0.001

# A clip holds only a key to its URL, so that no pickle holds a password.
_secret_sources: dict[str, str] = {}


class LiveClip(DecodedClip):
    """A camera or a stream. It connects at once, so that a wrong address is an error, and later reconnects.

    Silence for `timeout` seconds counts as a lost connection. The pause before trying again starts at
    `first_pause` and doubles. A reader that falls behind loses the oldest frames, which `dropped` counts and
    which leaves gaps in the numbers. A finished recording behind a URL drops nothing, and ends.
    """

    live = True

    def __init__(self, source: str, *, timeout: float = 10.0, first_pause: float = 0.5) -> None:
        device = f"camera {source}" if source.isdigit() else source
        self.name = safe_name(source) if is_url(source) else device
        self.timeout = timeout
        self.first_pause = first_pause
        self.dropped = 0
        self.reconnections = 0
        self.stopped = False
        self._secret = is_url(source) and self.name != source
        self._source = uuid4().hex if self._secret else source
        if self._secret:
            _secret_sources[self._source] = source
        self._connection: Connection | None = None
        try:
            connection = self.connect()
        except Lost as reason:
            raise InputError(
                f"{self.name}: cannot be opened ({reason}); check the address, any password, and the camera"
            ) from None
        if not (connection.timed or connection.recorded):
            connection.measure_rate()
        self.fps = connection.fps
        self._show(connection.display, [connection.first])
        self._connection = connection  # Kept for the first reading, as some sources accept only one.

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_connection": None}

    def connect(self) -> Connection:
        connection, self._connection = self._connection, None
        if self._secret and self._source not in _secret_sources:
            raise InputError(f"{self.name}: a pickle does not hold a stream's URL; open the stream again")
        return connection or Connection(_secret_sources.get(self._source, self._source), self.timeout)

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
def stopping_on_signals(*clips: Clip) -> Iterator[None]:
    """Within the block, SIGTERM, SIGINT and SIGHUP end the iteration of live clips."""
    cameras = [clip for clip in clips if isinstance(clip, LiveClip)]

    def stop(*_: object) -> None:
        for camera in cameras:
            camera.stop()

    with ExitStack() as restore:
        if cameras and threading.current_thread() is threading.main_thread():
            numbers = [signal.SIGTERM, signal.SIGINT]
            if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # See nohup.
                numbers.append(signal.SIGHUP)
            for number in numbers:
                restore.callback(signal.signal, number, signal.signal(number, stop))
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
        capacity = min(round(_QUEUE_SECONDS * clip.fps), _QUEUE_PIXELS // math.prod(clip.shape))
        self._queue: Queue[_Arrival] = Queue(max(2, capacity))
        self._closed = threading.Event()
        self._failure: Exception | None = None
        self._start = monotonic()  # When time 0 was.
        self._number = 0
        self._time = -math.inf
        self._lag = 0.0  # Of the frames that were waiting when the reading began.
        self._drops_reported = -math.inf
        # A daemon, because a read that has stalled cannot be interrupted and must not hold up the exit.
        # That needs PyAV 19.2: while a read waits, 18 calls into Python, even one that has shut down.
        self._thread = threading.Thread(target=self._run, name="gpvision-receiver", daemon=True)
        self._thread.start()

    def take(self) -> _Arrival | None:
        """Wait for the oldest frame in the queue. None means that the clip has stopped or ended."""
        while not self._clip.stopped and (self._thread.is_alive() or not self._queue.empty()):
            with suppress(Empty):
                return self._queue.get(timeout=_POLL_SECONDS)
        if self._failure is not None and not self._clip.stopped:
            raise self._failure
        return None

    def close(self) -> None:
        self._closed.set()
        with suppress(Empty):
            self._queue.get_nowait()  # The thread may be waiting for room.
        self._thread.join(timeout=0.5)

    def _run(self) -> None:
        try:
            self._stay_connected()
        except Exception as failure:  # The reader raises it.
            self._failure = failure

    def _stay_connected(self) -> None:
        clip = self._clip
        pause, lost, recorded = clip.first_pause, False, False
        while not self._closed.is_set():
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
            if recorded or self._closed.is_set():
                return
            if not lost:
                log.warning("%s: lost (%s); trying again until it is back", clip.name, reason)
                # A source that fails again at once does not earn a short pause.
                pause = clip.first_pause if monotonic() - began > pause else pause
            lost = True
            self._closed.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _receive(self, connection: Connection) -> None:
        frame: av.VideoFrame | None = connection.first
        if not self._number:
            self._start = connection.began
        self._time = max(self._time + _LEAST_STEP, connection.began - self._start)
        self._lag = monotonic() - self._start - self._time
        while frame is not None and not self._closed.is_set():
            self._number += 1
            age = timedelta(seconds=monotonic() - self._start - self._time)
            clock = (datetime.now(UTC) - age).astimezone()
            self._put(_Arrival(self._number, self._time, clock, frame), connection.recorded)
            earlier, asked = frame.time, monotonic()
            if frame := connection.next_frame():
                step = None if frame.time is None or earlier is None else frame.time - earlier
                self._advance(connection, step, monotonic() - asked)

    def _advance(self, connection: Connection, step: float | None, waited: float) -> None:
        """Follow the source's timestamps where they make sense, and our clock where they fail or drift."""
        now, period = monotonic() - self._start, 1 / self._clip.fps
        if connection.recorded:
            self._time += step if step and step > 0 else period
        elif connection.timed and step is not None and 0 < step < self._clip.timeout:
            self._lag = min(self._lag, max(now - self._time - step, 0))
            self._time = max(self._time + step, now - self._lag - _LONGEST_LAG)
            # Clock times near those of arrival too slowly to distort any duration.
            self._start += max(-step * _SLEW, min(now - self._time, step * _SLEW))
        else:
            was_waiting = waited < period / 2  # Then it was taken earlier than it arrived.
            self._time = max(self._time + _LEAST_STEP, min(now, self._time + period) if was_waiting else now)

    def _put(self, arrival: _Arrival, recorded: bool) -> None:
        # Some streams come in bursts. A frame that is ahead of its time can afford to wait for room.
        patience = max(0, min(self._start + arrival.time - monotonic(), 1 / self._clip.fps))
        try:
            self._queue.put(arrival, timeout=None if recorded else patience)
        except Full:
            with suppress(Empty):
                self._queue.get_nowait()
                self._count_drop()
            self._queue.put(arrival)

    def _count_drop(self) -> None:
        clip = self._clip
        clip.dropped += 1
        if monotonic() - self._drops_reported > _DROP_REPORT_SECONDS:
            self._drops_reported = monotonic()
            log.warning(
                "%s: frames come faster than they are used; %d dropped so far", clip.name, clip.dropped
            )
