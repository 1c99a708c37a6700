"""A scan's page: for each input a timeline, its counts, and a card for each event."""

import base64
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import quote

import cv2
from jinja2 import Environment, PackageLoader

from gpvision.data.clip import Frame
from gpvision.data.pictures import resized
from gpvision.harness.outputs import Kind
from gpvision.vision.tracking.lines import Line

PAGE = Kind("a scan's page", (".html",), rb'<!doctype html>\s*<html lang="en" data-gpvision="scan">')

_MOST_LANES, _MOST_TICKS, _VIEW_SIDE = 10, 8, 320
_TICK_SECONDS = (
    1,
    2,
    5,
    10,
    15,
    30,
    *(60 * each for each in (1, 2, 5, 10, 15, 30, 60, 120, 360, 720, 1440, 10080)),
)
_ARROWS = "↑↗→↘↓↙←↖"


@dataclass
class Source:
    """The part of an input that has been looked at, in seconds, and its first picture."""

    shape: tuple[int, int]
    start: float = 0.0
    end: float = 0.0
    # Of the time 0, if frames have one.
    clock: datetime | None = None
    view: str = ""

    def add(self, frame: Frame, seconds: float, period: float) -> None:
        if not self.view:
            self.start, self.clock = seconds, frame.clock and frame.clock - timedelta(seconds=seconds)
            height, width = (max(1, side * _VIEW_SIDE // max(self.shape)) for side in self.shape)
            self.view = base64.b64encode(
                cv2.imencode(".jpg", resized(frame.pixels, (height, width)))[1].data
            ).decode()
        self.end = seconds + period


class _Card(NamedTuple):
    start: float
    end: float
    when: str
    facts: list[str]
    row: Mapping[str, str]


def as_duration(seconds: float) -> str:
    """As a player shows it."""
    minutes, seconds = divmod(int(seconds + 1e-3), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}" if minutes >= 60 else f"{minutes}:{seconds:02d}"
    )


def page(
    sources: Mapping[str, Source],
    events: Iterable[Mapping[str, str]],
    counts: Sequence[tuple[Any, ...]],
    lines: Sequence[Line],
    *,
    live: bool,
) -> str:
    """`events` and `counts` are the rows of their tables."""
    cards: dict[str, list[_Card]] = defaultdict(list)
    for row in events:
        with suppress(
            KeyError, ValueError, TypeError
        ):  # A camera's table may be older than its list of inputs.
            cards[row["source"]].append(_card(row, sources[row["source"]]))
    sections = [
        _section(name, source, sorted(cards[name], key=lambda card: card.start), live)
        | {"counts": [row[1:] for row in counts if row[0] == name]}
        for name, source in sources.items()
    ]
    labels = sorted({card.row["label"] for each in cards.values() for card in each} - {""})
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["link"] = lambda path: "./" + quote(path.removeprefix("'"), errors="surrogateescape")
    return templates.get_template("page.html").render(sections=sections, lines=lines, labels=labels)


def _card(row: Mapping[str, str], source: Source) -> _Card:
    if source.clock:
        start, end = (
            (datetime.fromisoformat(row[f"{k}_clock"]) - source.clock).total_seconds()
            for k in ("start", "end")
        )
    else:
        start, end = (float(row[f"{k}_time"] or (int(row[f"{k}_frame"]) - 1) / 25) for k in ("start", "end"))
    facts = [f"{end - start:.1f} s" if end - start < 60 else as_duration(end - start)]
    if row["direction"]:
        facts.append(f"{_ARROWS[round(float(row['direction']) / 45) % 8]} {float(row['speed']):.0f} px/s")
    facts += [f"line {each.replace(':', ' ')}" for each in row["crossings"].split()]
    return _Card(start, end, _when(start, source, dated=True), facts, row)


def _when(seconds: float, source: Source, *, dated: bool) -> str:
    if source.clock is None:
        return as_duration(seconds)
    return (source.clock + timedelta(seconds=seconds)).strftime("%Y-%m-%d " * dated + "%H:%M:%S")


def _section(name: str, source: Source, cards: list[_Card], live: bool) -> dict[str, Any]:
    start = min([source.start, *(card.start for card in cards)])
    length, ends, bars = max(source.end - start, 1e-3), list[float](), []
    for card in cards:
        lane = next((k for k, end in enumerate(ends) if end < card.start), len(ends))
        lane = lane if lane < _MOST_LANES else ends.index(min(ends))
        ends[lane : lane + 1] = [card.end + length / 500]
        bars.append((card, lane, 100 * (card.start - start) / length, 100 * (card.end - card.start) / length))
    step = next((each for each in _TICK_SECONDS if length / each <= _MOST_TICKS), length / _MOST_TICKS)
    times = (step * k for k in range(math.ceil(start / step), math.ceil((start + 0.96 * length) / step)))
    return {
        "name": name,
        "source": source,
        "span": " to ".join(_when(each, source, dated=True) for each in (start, source.end)),
        "lanes": max(1, len(ends)),
        "bars": bars[::-1] if live else bars,
        "ticks": [
            (100 * (time - start) / length, _when(time, source, dated=length > 86400)) for time in times
        ],
    }
