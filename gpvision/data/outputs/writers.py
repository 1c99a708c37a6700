"""Outputs that are written as results come: video, masks and CSV rows."""

import csv
import json
import re
import sys
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count
from os import SEEK_END
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from gpvision.data.clip import DEFAULT_FPS, Clip
from gpvision.data.outputs.spreadsheets import spreadsheet_safe
from gpvision.data.pictures import as_bgr, resized, write_picture
from gpvision.errors import InputError
from gpvision.files import is_stream, replacing, writing
from gpvision.redaction import is_url

_VIDEO_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
# Until it is closed, a video grows by pieces of half a second that each play, so it outlasts a killed process.
_FRAGMENTED = {"movflags": "+empty_moov+default_base_moof", "frag_duration": "500000", "flush_packets": "1"}
_CLUSTERED = {"cluster_time_limit": "500", "flush_packets": "1"}
_TICKS_A_SECOND = 90_000
# In seconds. Slower frames become a time-lapse, and MP4 cannot hold a pause of many hours.
_LONGEST_PERIOD, _LONGEST_PAUSE = 10, 3600
_SMPTE_170M = 6  # FFmpeg's name for the BT.601 colours that its conversion gives.
_SUFFIX = re.compile(r"\.[0-9]?[A-Za-z][A-Za-z0-9]{0,4}$")  # Not the end of an IP address or a date.
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)


class Writer:
    """An output that closes at the end of a `with` block."""

    def close(self) -> None:
        """Finish the output. Closing twice does no harm."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def video_format(path: Path) -> str:
    if path.suffix.lower() not in _VIDEO_FORMATS:
        raise InputError(f"{path}: cannot write this kind of video; end the name in .mp4, .mov or .mkv")
    return _VIDEO_FORMATS[path.suffix.lower()]


class VideoWriter(Writer):
    """H.264 video that plays in a browser. It takes the first frame's size, padded to even numbers."""

    def __init__(self, path: str | Path, fps: float | None) -> None:
        self.path = Path(path)
        self._format = video_format(self.path)
        # FFmpeg opens the file only once the encoder has filled, which is late to learn of a bad path.
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        self._time_lapse = fps is not None and 0 < fps * _LONGEST_PERIOD < 1
        self._fps = fps if fps and not self._time_lapse else DEFAULT_FPS
        options = _CLUSTERED if self._format == "matroska" else _FRAGMENTED
        self._container = av.open(str(self.path.absolute()), "w", self._format, container_options=options)
        self._stream: av.VideoStream | None = None
        self._reformatter = VideoReformatter()
        self._shape = (0, 0)
        self._origin = 0.0
        self._time = -1 / self._fps
        self._closed = False

    def write(self, pixels: np.ndarray, time: float | None = None) -> None:
        """Add a grey or BGR frame at `time` seconds, or one period after the last. The video starts at 0."""
        pixels = as_bgr(pixels)
        if self._stream is None:
            self._shape = pixels.shape[:2]
            self._origin = time or 0.0
            self._stream = self._add_stream()
        pixels = resized(pixels, self._shape)
        height, width = self._shape
        if height % 2 or width % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        frame = av.VideoFrame.from_numpy_buffer(pixels, "bgr24")
        frame = self._reformatter.reformat(frame, format="yuv420p", threads=1)
        asked = self._time + 1 / self._fps if time is None or self._time_lapse else time - self._origin
        skipped = max(0, asked - self._time - _LONGEST_PAUSE)
        self._origin += skipped
        self._time = max(asked - skipped, self._time + 0.001)  # Containers need times that rise.
        frame.pts = round(self._time * _TICKS_A_SECOND)
        frame.time_base = Fraction(1, _TICKS_A_SECOND)
        self._mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with writing(self.path), self._container:
            if self._stream is not None:
                self._mux(self._stream.encode())
        if is_stream(self.path):
            return
        if self._stream is None:
            self.path.unlink(missing_ok=True)
        elif self._format != "matroska":
            with suppress(OSError, av.FFmpegError):  # Without room for a copy, the fragments still play.
                self._join_fragments()

    def _join_fragments(self) -> None:
        """Make an ordinary file with its index at the front, in which any player knows the length and can seek."""
        with (
            replacing(self.path.resolve()) as draft,
            av.open(str(self.path.absolute())) as fragments,
            av.open(str(draft), "w", self._format, container_options={"movflags": "+faststart"}) as joined,
        ):
            stream = joined.add_stream_from_template(fragments.streams.video[0])
            for packet in fragments.demux():
                if packet.size:
                    packet.stream = stream
                    joined.mux(packet)

    def _add_stream(self) -> av.VideoStream:
        rate = Fraction(self._fps).limit_denominator(1001)
        stream = self._container.add_stream("libx264", rate, {"preset": "superfast", "crf": "23", "bf": "0"})
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.height, encoder.width = (side + side % 2 for side in self._shape)
        encoder.pix_fmt = "yuv420p"
        encoder.thread_type = "FRAME"  # Encodes while the caller works on the next frame.
        encoder.time_base = Fraction(1, _TICKS_A_SECOND)
        encoder.colorspace = _SMPTE_170M
        return stream

    def _mux(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            packet.duration = round(_TICKS_A_SECOND / self._fps)  # Or the last frame would last no time.
            with writing(self.path):
                self._container.mux(packet)


class MaskWriter(Writer):
    """One 0/255 PNG a frame, named as CDnet names results: bin000001.png."""

    NAMES = r"bin[0-9]{6,}\.png"

    def __init__(self, folder: str | Path) -> None:
        self.folder = make_folder(folder)

    def write(self, number: int, mask: np.ndarray) -> None:
        write_picture(self.folder / f"bin{number:06d}.png", mask != 0)


class RowWriter(Writer):
    """A UTF-8 CSV whose rows reach the file at once. A missing or None value is left blank."""

    def __init__(self, path: str | Path, columns: Sequence[str], *, append: bool = False) -> None:
        self.path = Path(path)
        self.columns = list(columns)
        stream = is_stream(self.path)
        earlier = append and not stream and self.path.is_file() and self.path.stat().st_size
        torn = earlier and self._check_earlier_rows()
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # A file name may hold bytes that are not UTF-8.
            self._file = self.path.open(
                "a" if append or stream else "w", encoding="utf-8", errors="backslashreplace", newline=""
            )
        self._csv = csv.writer(self._file)
        if torn or not earlier:
            self._write(() if torn else self.columns)

    def write(self, row: Mapping[str, Any]) -> None:
        """Add the values of `row` that have a column."""
        self._write(row.get(column) for column in self.columns)

    def write_all(self, rows: Iterable[Iterable[Any]]) -> None:
        """Add rows that have a value for each column, and whose text is already `spreadsheet_safe`."""
        with writing(self.path):
            self._csv.writerows(rows)
            self._file.flush()

    def close(self) -> None:
        with writing(self.path):
            self._file.close()

    def _check_earlier_rows(self) -> bool:
        """Refuse other columns, and tell whether the last row lacks its end, as after a power cut."""
        with self.path.open("rb") as earlier:
            if earlier.readline(1 << 16).removeprefix(BOM_UTF8).rstrip() != ",".join(self.columns).encode():
                raise InputError(
                    f"{self.path}: has other columns, so rows cannot be added; name another file"
                )
            earlier.seek(-1, SEEK_END)
            return earlier.read() != b"\n"

    def _write(self, values: Iterable[Any]) -> None:
        self.write_all([map(spreadsheet_safe, values)])


class JsonLinesWriter(Writer):
    """One JSON object a row, on the standard output, where each arrives at once."""

    def write(self, row: Mapping[str, Any]) -> None:
        with writing("the standard output"):
            sys.stdout.write(json.dumps(row) + "\n")
            sys.stdout.flush()


def make_folder(folder: str | Path) -> Path:
    with writing(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    return Path(folder)


def output_names(sources: Iterable[Clip | str | Path]) -> list[str]:
    """A distinct, safe file stem for each input. Equal names gain their folder's name, and then a count."""
    paths = [Path(source.name if isinstance(source, Clip) else source) for source in sources]
    stems = [_safe_stem(_stem(path)) for path in paths]
    counts = Counter(stem.casefold() for stem in stems)
    names: list[str] = []
    taken: set[str] = set()
    for path, stem in zip(paths, stems, strict=True):
        if counts[stem.casefold()] > 1:
            stem = _safe_stem(f"{path.parent.name}-{stem}")
        candidates = chain([stem], (f"{stem}-{copy}" for copy in count(2)))
        names.append(next(name for name in candidates if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _stem(path: Path) -> str:
    """A stream is named by its host too."""
    return "_".join(path.parts[1:]).replace("~", "") if is_url(path) else _SUFFIX.sub("", path.name)


def _safe_stem(text: str) -> str:
    stem = re.sub(r"[^\w.-]+", "_", text)[:60].strip("._-") or "input"
    return f"_{stem}" if _WINDOWS_DEVICES.fullmatch(stem) else stem
