"""A scan's events, so that the false ones can be marked."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpvision.data.labels.shapes import Box
from gpvision.data.tables.reading import read_table
from gpvision.data.tables.table import Table
from gpvision.errors import InputError
from gpvision.vision.footage import evenly

MOST_EVENTS, SIGHTINGS = 300, 3
_BOX = ("x", "y", "width", "height")


class Event(NamedTuple):
    """`boxes` has the object's place in a few frames, of which the first is the most typical."""

    start: int
    score: float
    boxes: dict[int, Box]


def read_events(folder: Path, source: str) -> list[Event]:
    """Those of one input, from a scan's folder. The least sure come first, as most false ones are among them."""
    folder = folder.parent if folder.is_file() else folder
    if not (folder / "tracks.csv").is_file():
        raise InputError(f"{folder}: has no tracks.csv; give the folder that `gpvision scan` wrote")
    table = read_table(folder / "tracks.csv", ("source", "frame", "tracker_id", "score", *_BOX), quiet=True)
    own = _rows_of(table, source)
    frames, identities, scores = table.matrix(["frame", "tracker_id", "score"], gaps=True)[own].T
    boxes, events = table.matrix(_BOX)[own], []
    order = np.lexsort((frames, identities))
    for rows in np.split(order, np.flatnonzero(np.diff(identities[order])) + 1):
        shown = {
            int(frames[row]): Box(*boxes[row].tolist())
            for row in (*evenly(rows, 1), *evenly(rows, SIGHTINGS))
        }
        events.append(Event(int(frames[rows[0]]), float(np.nan_to_num(scores[rows]).mean()), shown))
    return sorted(events, key=lambda event: event.score)[:MOST_EVENTS]


def _rows_of(table: Table, source: str) -> np.ndarray:
    """The scan may have been run from another folder, so a name that is the only one like it will do."""
    sources = table.column("source").astype(str).str.strip().str.removeprefix("'")
    names = [name for name in sources.unique() if Path(name).name == Path(source).name]
    if len(names) > 1:
        names = [name for name in names if Path(name).resolve() == Path(source).resolve()]
    if not names:
        raise InputError(f"{table.path}: has no event of {source}; name the input as the scan did")
    return sources.isin(names).to_numpy()
