"""`gpvision scan`: from recordings or cameras to a folder of events, tracks and a page."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gpvision.data.frames import open_clip
from gpvision.errors import InputError
from gpvision.harness.arguments import (
    Applied,
    Lines,
    Location,
    Overrides,
    Time,
    apply_request,
    exiting_on_signals,
    fitted_model,
)
from gpvision.harness.contracts import Method
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.threads import one_thread
from gpvision.vision.scanning.folder import Folder
from gpvision.vision.scanning.page import as_duration
from gpvision.vision.scanning.reading import Effort
from gpvision.vision.tracking.lines import counts_text
from gpvision.vision.watching import apply_to_clips

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

# Frames a second.
DEFAULT_RATE = 5.0
# In fewer seconds, what was there at the start is not yet told from the background.
_SHORTEST = 3.0


@dataclass(frozen=True)
class Scanned:
    """What a scan wrote, its number of `events`, and its `counts` by line and direction."""

    written: list[Path]
    tables: dict[str, Path]
    page: Path
    events: int
    counts: dict[tuple[int, str], int]
    summary: str

    def rows(self, table: str = "events") -> "pd.DataFrame":
        """The table "events" or "tracks", or with lines "crossings" or "counts"."""
        if table not in self.tables:
            raise InputError(f"this scan wrote no table {table!r}; it wrote {', '.join(self.tables)}")
        return Applied(self.written, self.tables).rows(table)


def scan(
    inputs: Location | Iterable[Location],
    out: Location,
    *,
    model: Location | Method | None = None,
    quick: bool = False,
    lines: Lines = (),
    start: Time | None = None,
    end: Time | None = None,
    rate: float | None = None,
    masks: Location | None = None,
    video: Location | None = None,
    pictures: Location | None = None,
    csv: Location | None = None,
    events: Location | None = None,
    clips: Location | bool = True,
    classify: Location | Method | None = None,
    ignore: Location | Iterable[Location] = (),
    min_size: int | None = None,
    min_duration: float | None = None,
    lead: float | None = None,
    alerts: bool = False,
    overrides: Overrides = (),
    overwrite: bool = False,
) -> Scanned:
    """Find, follow and count what moves, and write events.csv, tracks.csv and index.html. It needs no model.

    The result has the number of `events`, the `counts` by line, the `page`, and `rows(table)` for each table.

    Parameters
    ----------
    inputs : videos, folders of frames, cameras or streams.
    out : the folder to write.
    model : a motion detector or its .gpv file; by default `MotionDetector.pretrained()`.
    quick : whether to skip the stretches of a video in which key frames and packet sizes show nothing.
    lines : lines across which objects are counted, each "x0,y0,x1,y1" or those four numbers.
    start, end : the part of each input to look at, in seconds or as "H:MM:SS".
    rate : the least number of frames to examine in a second. By default 5, or all for an output of each frame.
    masks, video, pictures, csv, events : further outputs, as for `apply`.
    clips : the folder for the events' clips, by default within `out`; False for none.
    classify, ignore, min_size, min_duration, lead, alerts, overrides, overwrite : as for `apply`.
    """
    detector = fitted_model(MotionDetector.pretrained() if model is None else model, overrides)
    if not isinstance(detector, ForegroundDetector):
        raise InputError(f"--model {model}: is not a motion detector; use `gpvision apply` for it")
    if rate is not None and not rate > 0:
        raise InputError(f"--rate must be above 0, not {rate}")
    outputs = {"masks": masks, "video": video, "pictures": pictures, "csv": csv}
    of_each_frame = any(outputs.values())
    if quick and of_each_frame:
        raise InputError(
            "--quick skips frames, which --masks, --video, --pictures and --csv need; leave one out"
        )
    outputs |= {"events": events, "clips": Path(out, "clips") if clips is True else clips or None}
    request = apply_request(
        model,
        inputs,
        outputs,
        classify=classify,
        ignore=ignore,
        start=start,
        end=end,
        lines=lines,
        overwrite=overwrite,
        min_size=min_size,
        min_duration=min_duration,
        lead=lead,
        alerts=alerts,
    )
    if not request.inputs:
        raise InputError("there is nothing to scan; give a video, a folder of frames or a camera")
    rate = rate or (math.inf if of_each_frame else DEFAULT_RATE)
    folder = Folder(Path(out), Effort(rate, not (video or pictures), quick))
    # The cores are shared out by stretches of video, so OpenCV's own threads would only spin.
    with exiting_on_signals(), one_thread():
        apply_to_clips(detector, [open_clip(source) for source in request.inputs], request, folder=folder)
    for name, source in folder.sources.items():
        if 0 < source.end < _SHORTEST:
            log.warning("%s: is too short to learn the scene from, so objects may be missed", name)
    summary = _summary(folder)
    log.info("%s", summary)
    counts = {
        (k, way): folder.crossed[k, way] for k, line in enumerate(folder.lines, 1) for way in line.directions
    }
    tables = {name: path for name, path in folder.tables.items() if path.is_file()}
    return Scanned(request.guard.written(), tables, folder.page, folder.labels.total(), counts, summary)


def _summary(folder: Folder) -> str:
    total, seconds = folder.labels.total(), sum(each.end - each.start for each in folder.sources.values())
    classes = ", ".join(f"{count} {label}" for label, count in folder.labels.most_common() if label)
    events = f"{total} event{'s' * (total != 1)}" + f" ({classes})" * bool(classes)
    counts = counts_text(folder.lines, folder.crossed)
    return "; ".join([f"{events} in {as_duration(seconds)} of video", *counts, f"see {folder.page}"])
