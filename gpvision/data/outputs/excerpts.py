"""Excerpts of a recording, each as a video of its own."""

from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.video.decoding import decode, drain
from gpvision.data.video.files import VideoClip
from gpvision.data.video.index import packets_between
from gpvision.files import replacing, writing

# Those that MP4 holds and browsers play.
_COPIED_CODECS = frozenset({"h264", "hevc", "av1", "vp9"})
# A copy begins at a key frame. If that is more seconds too early, the excerpt is encoded.
_EARLIEST = 20.0


class Excerpt(NamedTuple):
    """`first` and `last` are positions among the clip's numbers, from 0."""

    path: Path
    first: int
    last: int
    copied: bool


def plan_excerpt(clip: Clip, path: Path, first: int, last: int) -> Excerpt:
    """One that is copied without encoding, and so begins at a key frame, if the recording allows it."""
    if isinstance(clip, VideoClip) and clip.index.stamps is not None and clip.codec in _COPIED_CODECS:
        index, times = clip.index, clip.times()
        key = int(np.searchsorted(index.key_places, index.key_places[first]))
        if (
            index.places[key] == index.key_places[first]
            and times[first] - times[key] <= _EARLIEST
            and not clip.display.measured
        ):
            return Excerpt(path, key, last, True)
    return Excerpt(path, first, last, False)


def write_excerpts(clip: Clip, excerpts: list[Excerpt]) -> None:
    if isinstance(clip, VideoClip) and any(each.copied for each in excerpts):
        with clip.opened() as stream:
            excerpts = [each for each in excerpts if not (each.copied and _copy(clip, stream, each))]
    if excerpts:
        _encode(clip, sorted(excerpts, key=lambda each: each.first, reverse=True))


def _copy(clip: VideoClip, stream: av.VideoStream, excerpt: Excerpt) -> bool:
    """Returns whether it could."""
    index = clip.index
    assert index.stamps is not None
    first, last = int(index.places[excerpt.first]), int(index.places[excerpt.first : excerpt.last + 1].max())
    shown = index.stamps[first : last + 1] - index.stamps[first]
    # Frames that are shown before the key frame need earlier ones. Not every container keeps the times to decode.
    kept = shown >= 0
    decoded = np.sort(shown[kept])
    decoded -= (decoded - shown[kept]).max()
    packets = (
        each for each, keep in zip(packets_between(stream, index, first, last), kept, strict=False) if keep
    )
    # Where the picture is refreshed bit by bit, a packet that is marked as a key frame gives none.
    stream.codec_context.flush_buffers()
    if (key := next(packets, None)) is None or not decode(stream, key) + drain(stream):
        return False
    with writing(excerpt.path), replacing(excerpt.path) as draft, av.open(str(draft), "w", "mp4") as video:
        copy = video.add_stream_from_template(stream, opaque=True)
        if clip.codec == "hevc":
            copy.codec_context.codec_tag = "hvc1"  # Safari plays no other.
        for packet, pts, dts in zip(
            chain([key], packets), shown[kept].tolist(), decoded.tolist(), strict=False
        ):
            packet.stream, packet.pts, packet.dts = copy, pts, dts
            video.mux_one(packet)
    return True


def _encode(clip: Clip, waiting: list[Excerpt]) -> None:
    """All in one reading, as some recordings can only be read from their start. The earliest is the last."""
    numbers, videos = clip.numbers(), dict[Excerpt, VideoWriter]()
    with ExitStack() as files:
        for frame in clip.read(
            {number for each in waiting for number in numbers[each.first : each.last + 1]}
        ):
            while waiting and numbers[waiting[-1].first] <= frame.number:
                excerpt = waiting.pop()
                videos[excerpt] = files.enter_context(VideoWriter(excerpt.path, clip.fps))
            for excerpt, video in list(videos.items()):
                video.write(frame.pixels, frame.time)
                if frame.number >= numbers[excerpt.last]:
                    videos.pop(excerpt).close()
