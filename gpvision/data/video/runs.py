"""Runs: stretches of a video that begin at a key frame, and so can be decoded apart from each other."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

import av
import numpy as np

from gpvision.data.clip import Frame
from gpvision.data.video.decoding import decode, drain
from gpvision.data.video.index import VideoIndex, packets_between
from gpvision.data.video.reduction import Reducer
from gpvision.threads import available_threads

# A run's frames wait in memory together.
_MOST_FRAMES = 300
# More would only wait for the one thread that uses the frames.
_MOST_THREADS = 8


class Run(NamedTuple):
    """The places of its first and last packets, and the frames that are wanted of it."""

    first: int
    last: int
    numbers: list[int]


class RunDecoders:
    """Shares a video's runs among the cores. Any number of them gives the same frames."""

    def __init__(
        self,
        index: VideoIndex,
        opened: Callable[[], AbstractContextManager[av.VideoStream]],
        new_reducer: Callable[[], Reducer],
    ) -> None:
        self._index, self._opened, self._new_reducer = index, opened, new_reducer
        self._numbers = index.numbers_by_place()
        self._threads = min(available_threads(), _MOST_THREADS)
        self._pool, self._files, self._own = ThreadPoolExecutor(self._threads), ExitStack(), threading.local()

    def frames(self, numbers: Sequence[int]) -> Iterator[Frame]:
        """Those frames in order, but for any that its run does not give. None if the file has no short runs."""
        waiting: deque[Future[list[Frame]]] = deque()
        for run in self._runs(np.asarray(numbers, np.int64)):
            waiting.append(self._pool.submit(self._decoded, run))
            if len(waiting) > self._threads:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._files.close()

    def _runs(self, wanted: np.ndarray) -> list[Run]:
        starts, places = self._index.key_places, self._index.places
        groups = np.split(wanted, 1 + np.flatnonzero(np.diff(starts[wanted - 1])))
        if self._index.stamps is None or not 0 < max(map(len, groups)) <= _MOST_FRAMES:
            return []
        return [Run(int(starts[each[0] - 1]), int(places[each - 1].max()), each.tolist()) for each in groups]

    def _decoded(self, run: Run) -> list[Frame]:
        own, times, wanted = self._own, self._index.times, set(run.numbers)
        assert times is not None
        if not hasattr(own, "stream"):
            own.stream, own.reduce = self._files.enter_context(self._opened()), self._new_reducer()
            own.stream.codec_context.thread_count = 1
        frames: dict[int, Frame] = {}

        def keep(decoded: list[av.VideoFrame]) -> None:
            for frame in decoded:
                if (number := frame.pts or 0) in wanted:
                    frames[number] = own.reduce(number, float(times[number - 1]), frame)

        packets = packets_between(own.stream, self._index, run.first, run.last)
        for packet, number in zip(packets, self._numbers[run.first : run.last + 1].tolist(), strict=False):
            packet.pts = number
            # An unwanted frame is decoded only if others are predicted from it.
            own.stream.codec_context.skip_frame = "DEFAULT" if number in wanted else "NONREF"
            keep(decode(own.stream, packet))
        keep(drain(own.stream))
        own.stream.codec_context.flush_buffers()
        return [frames[number] for number in run.numbers if number in frames]
