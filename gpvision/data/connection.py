"""One connection to a camera or a stream, which keeps the URL's secrets to itself.

PyAV puts the URL into every error. So an error leaves this module only as its reason, raised outside the
`except` block, where nothing is chained to it.
"""

import re
import sys
from collections.abc import Generator
from time import monotonic

import av

from gpvision.data.decoding import decode, drain, format_of, frame_rate, open_container
from gpvision.data.display import Display

_STREAM_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "1000000"}
# These formats have no timestamps, and FFmpeg makes some up at 25 a second.
_UNTIMED_FORMATS = frozenset({"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"})
# A path object has merged the two slashes.
_URL = re.compile(r"([^:/]+)://?(.*)", re.DOTALL)
_PARAMETERS = re.compile(r"[?#;&=]")


class Lost(Exception):
    """The connection failed. The message is safe to print."""


class Connection:
    """An open source that has given its `first` frame."""

    fps: float
    timed: bool
    """Whether the source's timestamps are real."""
    recorded: bool
    """Whether the source is a finished recording."""

    def __init__(self, source: str, timeout: float) -> None:
        self._frames = self._decode(source, timeout)
        first = self.next_frame()
        if first is None:
            raise Lost("it gave no picture")
        self.first = first
        self.display = Display.of(self._stream, first)

    def next_frame(self) -> av.VideoFrame | None:
        """The next frame, or None at the end of the stream."""
        try:
            return next(self._frames, None)
        except av.error.ExitError:
            reason = "timed out"
        except av.FFmpegError as error:
            reason = str(error.strerror)
        raise Lost(reason)

    def close(self) -> None:
        self._frames.close()

    def _decode(self, source: str, timeout: float) -> Generator[av.VideoFrame, None, None]:
        av.logging.set_level(None)  # FFmpeg's own messages quote the URL.
        address, device, options = ffmpeg_address(source)
        with open_container(address, format=device, options=options, timeout=timeout) as container:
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
        return f"{url[1].lower()}://{url[2]}", None, _STREAM_OPTIONS
    if platform == "darwin":
        return source, "avfoundation", {"framerate": "30"}
    if platform == "win32":
        return source, "vfwcap", {}
    return f"/dev/video{source}" if source.isdigit() else source, "v4l2", {}


def safe_name(source: str) -> str:
    """A name for messages: a URL without its user, its password and its parameters."""
    url = _URL.fullmatch(source)
    if url is None:
        return f"camera {source}" if source.isdigit() else source
    user, _, place = url[2].rpartition("@")
    if ("/" in user and _PARAMETERS.search(user)) or "?" in user:
        # The "@" may be inside a parameter or after an unescaped password, so neither side of it is safe.
        place = "…"
    return f"{url[1]}://{_PARAMETERS.split(place)[0]}"
