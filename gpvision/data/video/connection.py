"""One connection to a camera or a stream, which keeps the URL's secrets to itself.

PyAV puts the URL into every error. So an error leaves this module only as its reason, raised outside the
`except` block, where nothing is chained to it.
"""

import re
import sys
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from itertools import pairwise
from statistics import median
from time import monotonic

import av
from av.container import InputContainer

from gpvision.data.video.decoding import decode, drain, format_of, frame_rate, open_container
from gpvision.data.video.display import Display

_STREAM_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "1000000"}
# These formats have no timestamps, and FFmpeg makes some up at 25 a second.
_UNTIMED_FORMATS = frozenset({"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"})
# A path object has merged the two slashes, and on Windows turned them round.
_URL = re.compile(r"([^:/]+):(//?|\\)(.*)", re.DOTALL)
_TIMED_FRAMES = 8
_TIMING_SECONDS = 1.5
_CAMERA_RATES = ("30", "25", "60", "50", "24", "20", "15", "10", "7.5", "5", "59.94")  # Then FFmpeg's 29.97.


class Lost(Exception):
    """The connection failed. The message is safe to print."""


class Connection:
    """An open source that has given its `first` frame."""

    fps: float
    began: float
    """When the source began to send, on the monotonic clock. Its first frames wait while FFmpeg probes them."""
    timed: bool
    """Whether the source's timestamps are real."""
    recorded: bool
    """Whether the source is a finished recording."""

    def __init__(self, source: str, timeout: float) -> None:
        self.began = monotonic()
        self._frames = self._decode(source, timeout)
        self._ahead: deque[av.VideoFrame | Lost | None] = deque()
        first = self._read()
        if first is None:
            raise Lost("it gave no picture")
        self.first = first
        self.display = Display.of(self._stream, first)

    def measure_rate(self) -> None:
        """Time the first frames of a source without timestamps, which may be slower than FFmpeg assumes."""
        arrivals = [monotonic()]
        while len(arrivals) <= _TIMED_FRAMES and arrivals[-1] - arrivals[0] < _TIMING_SECONDS:
            try:
                self._ahead.append(self._read())
            except Lost as reason:
                self._ahead.append(reason)
            if not isinstance(self._ahead[-1], av.VideoFrame):
                return
            arrivals.append(monotonic())
        steps = [later - earlier for earlier, later in pairwise(arrivals)]
        period = median(steps[len(steps) // 2 :])  # The first frames were waiting.
        if period > 1.2 / self.fps:
            self.fps = round(1 / period, 2)

    def next_frame(self) -> av.VideoFrame | None:
        """The next frame, or None at the end of the stream."""
        frame = self._ahead.popleft() if self._ahead else self._read()
        if isinstance(frame, Lost):
            raise frame
        return frame

    def close(self) -> None:
        self._frames.close()

    def _read(self) -> av.VideoFrame | None:
        try:
            return next(self._frames, None)
        except av.error.ExitError:
            reason = "timed out"
        except av.FFmpegError as error:
            reason = str(error.strerror)
        raise Lost(reason)

    def _decode(self, source: str, timeout: float) -> Generator[av.VideoFrame, None, None]:
        av.logging.set_level(None)  # FFmpeg's own messages quote the URL.
        with _open(source, timeout) as container:
            if not container.streams.video:
                raise Lost("it holds no video")
            stream = self._stream = container.streams.video[0]
            self.fps = frame_rate(stream)
            self.timed = format_of(stream) not in _UNTIMED_FORMATS
            # Live MP4 comes in fragments and claims the first one's duration, but lists no frames.
            is_fragmented = format_of(stream) == "mov" and not stream.frames
            self.recorded = bool(container.duration) and not is_fragmented
            # Sound may go on while pictures do not; yet a first key frame can take a while.
            patience = 3 * timeout
            deadline = monotonic() + patience
            for packet in container.demux():
                if packet.stream_index == stream.index and packet.size:
                    for frame in decode(stream, packet):
                        yield frame
                        deadline = monotonic() + patience
                if monotonic() > deadline:
                    raise Lost("it sends no pictures")
            yield from drain(stream)


def ffmpeg_address(source: str, platform: str = sys.platform) -> tuple[str, str | None, dict[str, str]]:
    """What to open, with which device format and options, for a URL, a camera's index or its path."""
    if url := _URL.fullmatch(source):
        rest = url[3].replace("\\", "/") if url[2] == "\\" else url[3]
        return f"{url[1].lower()}://{rest}", None, _STREAM_OPTIONS
    if platform == "darwin":
        return source, "avfoundation", {}
    if platform == "win32":
        cameras = [each for each in av.enumerate_input_devices("dshow") if "video" in each.media_types]
        if not source.isdigit() or int(source) >= len(cameras):
            known = ", ".join(f"{index} is {each.description}" for index, each in enumerate(cameras))
            raise Lost(f"there is no such camera; {known or 'none is connected'}")
        return f"video={cameras[int(source)].name}", "dshow", {}
    return f"/dev/video{source}" if source.isdigit() else source, "v4l2", {}


def _open(source: str, timeout: float) -> InputContainer:
    address, device, options = ffmpeg_address(source, sys.platform)
    if device == "avfoundation":  # It opens a camera only at a rate that the camera has, and lists none.
        for rate in _CAMERA_RATES:
            with suppress(av.FFmpegError):
                return open_container(address, format=device, options={"framerate": rate}, timeout=timeout)
    return open_container(address, format=device, options=options, timeout=timeout)
