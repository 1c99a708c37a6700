"""Long recordings for `gpvision bench scan`, made by repeating short ones without encoding them again."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from platformdirs import user_cache_path

from gpvision.data.frames import Clip
from gpvision.data.scenes import Scene
from gpvision.data.scenes.quiet_street import EMPTY, PERIOD, VISIT, QuietStreet
from gpvision.files import replacing

log = logging.getLogger(__name__)

FPS = 25
# By height, the width and the most bits a second.
SIZES = {720: (1280, 2_000_000), 1080: (1920, 4_000_000)}
# As network cameras encode: the High profile, a key frame every two seconds, and no frame out of order.
_CAMERA = {"preset": "superfast", "crf": "23", "x264-params": "keyint=50:scenecut=0:bframes=0"}
_DRAWN_SHAPE = (720, 1280)
_BUSY_PERIODS, _VISITS = 5, 6


def recording(kind: str, height: int, minutes: float) -> Path:
    """A "busy" street, or a "quiet" one with action for a tenth of the time. It is made once, and then kept."""
    folder = user_cache_path("gpvision") / "recordings"
    path, periods = folder / f"{kind}-{height}p-{minutes:g}min.mp4", round(minutes * 60 * FPS / PERIOD)
    scene: Clip = Scene("vehicles", length=_BUSY_PERIODS * PERIOD, shape=_DRAWN_SHAPE)
    order = [index % _BUSY_PERIODS for index in range(periods)]
    if kind == "quiet":
        scene, visits = QuietStreet(EMPTY + _VISITS, shape=_DRAWN_SHAPE), round(periods * PERIOD / VISIT / 10)
        visited = {
            (2 * index + 1) * periods // (2 * visits): EMPTY + index % _VISITS for index in range(visits)
        }
        # Not the very first period, on which an encoder spends more than its share.
        order = [visited.get(index, EMPTY - 1) for index in range(periods)]
    sources = {height: folder / f"{kind}-{height}p.mp4" for height in SIZES}
    if not sources[height].is_file():
        log.info("drawing the %s street; this takes a minute or two, once", kind)
        _encode(scene, sources)
    if not path.is_file():
        _splice(sources[height], order, path)
    return path


def _encode(scene: Clip, paths: dict[int, Path]) -> None:
    with ExitStack() as files:
        streams: list[Any] = []
        for height, path in paths.items():
            width, bits = SIZES[height]
            container = files.enter_context(av.open(str(files.enter_context(replacing(path))), "w"))
            options = _CAMERA | {"maxrate": str(bits), "bufsize": str(2 * bits)}
            streams.append(container.add_stream("libx264", FPS, options, width=width, height=height))
        for frame in scene:
            picture = av.VideoFrame.from_ndarray(frame.pixels, "bgr24").reformat(format="yuv420p")
            picture.pts, picture.time_base = frame.number - 1, Fraction(1, FPS)
            for stream in streams:
                stream.container.mux(stream.encode(picture))
        for stream in streams:
            stream.container.mux(stream.encode())


def _splice(source: Path, periods: Iterable[int], path: Path) -> None:
    """Each period begins with a key frame."""
    with av.open(str(source)) as short, replacing(path) as draft, av.open(str(draft), "w") as long:
        stream = long.add_stream_from_template(short.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in short.demux() if each.size]
        chosen = (each for period in periods for each in packets[period * PERIOD :][:PERIOD])
        for index, (content, is_key) in enumerate(chosen):
            packet: av.Packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, FPS), is_key
            packet.pts, packet.dts, packet.duration = index, index, 1
            long.mux(packet)
