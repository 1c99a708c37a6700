"""`gpvision bench scan`: whole commands in CPU time, with start-up and decoding, on generated recordings."""

import csv
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from gpvision.data.frames import open_clip
from gpvision.errors import InputError
from gpvision.harness.bench import Comparison
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.evaluation.recordings import SIZES, recording

log = logging.getLogger(__name__)

_EXTENT = ("start_frame", "end_frame", "x", "y", "width", "height")
_UNIT = "frames/CPU s"
_DECODING = """
import sys, av
with av.open(sys.argv[1]) as video:
    for frame in video.decode(video=0):
        pass
"""
_MOG2 = """
import sys, cv2
cv2.setNumThreads(1)
video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
subtractor, moving = cv2.createBackgroundSubtractorMOG2(), 0
while (frame := video.read()[1]) is not None:
    grey = cv2.cvtColor(cv2.resize(frame, (320, 180)), cv2.COLOR_BGR2GRAY)
    moving += cv2.countNonZero(subtractor.apply(grey)) > 100
print(moving)
"""


def compare_scan() -> Iterator[Comparison]:
    """All but DVR-Scan, which has no such setting, are held to one thread, as that costs the least CPU time.

    `$GPVISION_BENCH_MINUTES` shortens the recordings from ten minutes.
    """
    try:
        minutes = float(os.environ.get("GPVISION_BENCH_MINUTES", 10))
    except ValueError:
        minutes = 0
    if not 1 <= minutes <= 600:
        raise InputError("GPVISION_BENCH_MINUTES must be a number from 1 to 600")
    if not (dvr_scan := shutil.which("dvr-scan")):
        log.warning("leaving out DVR-Scan; `uv tool install dvr-scan-headless` gives it its own environment")
    # The kernels are compiled once for a machine, which is no part of a scan.
    with TemporaryDirectory() as folder:
        _scan(recording("busy", min(SIZES), minutes), Path(folder), "--end", "20")
    for height in SIZES:
        with TemporaryDirectory() as folder:
            yield from _against_peers(recording("busy", height, minutes), height, dvr_scan, Path(folder))
            yield _quick_against_full(recording("quiet", height, minutes), height, Path(folder))


def _against_peers(video: Path, height: int, dvr_scan: str | None, folder: Path) -> Iterator[Comparison]:
    clip, ours = open_clip(video), _scan(video, folder / "busy")
    frames, (rows, columns) = len(clip.numbers()), MotionDetector.pretrained().working_shape(clip.shape)
    peers: dict[str, tuple[list[str | Path], str]] = {
        "decoding": (
            [sys.executable, "-c", _DECODING, video],
            "PyAV decodes each frame, and does nothing with it",
        ),
        "mog2": (
            [sys.executable, "-c", _MOG2, video],
            "MOG2 sees each frame in grey at 320×180, and writes nothing",
        ),
    }
    if dvr_scan:
        peers["dvr-scan"] = [dvr_scan, "-i", video, "-d", folder / "dvr"], "DVR-Scan has its defaults"
    for peer, (command, method) in peers.items():
        theirs = _cpu_seconds(command)
        detail = (
            f"{ours:.1f} s against {theirs:.1f}; we examine 5 frames a second at {columns}×{rows}; {method}"
        )
        yield Comparison(
            f"pretrained scan, {height}p", peer, 1, frames / ours, frames / theirs, _UNIT, detail
        )


def _quick_against_full(video: Path, height: int, folder: Path) -> Comparison:
    frames = len(open_clip(video).numbers())
    full, quick = _scan(video, folder / "full"), _scan(video, folder / "quick", "--quick")
    kept, events = events_kept(folder / "full/events.csv", folder / "quick/events.csv")
    detail = f"{quick:.1f} s against {full:.1f}, with {kept} of the full scan's {events} events"
    return Comparison(
        f"pretrained scan --quick, {height}p", "full-scan", 1, frames / quick, frames / full, _UNIT, detail
    )


def events_kept(full: Path, quick: Path) -> tuple[int, int]:
    """How many of the full scan's events a quick one covers half of, in time and each direction; and all."""

    def spans(path: Path) -> list[list[tuple[int, int]]]:
        with path.open(encoding="utf-8", newline="") as file:
            rows = [{key: int(row[key]) for key in _EXTENT} for row in csv.DictReader(file)]
        return [
            [
                (r["start_frame"], r["end_frame"] + 1),
                (r["x"], r["x"] + r["width"]),
                (r["y"], r["y"] + r["height"]),
            ]
            for r in rows
        ]

    def covers(other: list[tuple[int, int]], event: list[tuple[int, int]]) -> bool:
        return all(2 * (min(b, d) - max(a, c)) >= b - a for (a, b), (c, d) in zip(event, other, strict=True))

    events, others = spans(full), spans(quick)
    return sum(any(covers(other, event) for other in others) for event in events), len(events)


def _scan(video: Path, out: Path, *options: str) -> float:
    return _cpu_seconds([sys.executable, "-m", "gpvision", "scan", video, "--out", out, *options])


def _cpu_seconds(command: list[str | Path]) -> float:
    def spent() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    before, one_thread = spent(), dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    done = subprocess.run(command, env=os.environ | one_thread, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{command[0]} failed: {done.stderr.strip()[-500:]}")
    if (seconds := spent() - before) <= 0:
        raise InputError("this system does not tell the CPU time of a command; run this benchmark on Linux")
    return seconds
