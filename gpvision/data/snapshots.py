"""The order, numbers and times of frames that are files, as their names give them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

_LAST_NUMBER = re.compile(r"([0-9]+)[^0-9]*$")
_TAIL = r"(?:(?P<mark>[-_., ]?)(?P<tail>\d+))?"
_TIME = (
    r"(?:(?:[-_.T ]{1,3}| at )?(?P<hour>\d\d|\d(?=\D))[-_.:h]?(?P<minute>\d\d)"
    rf"(?:[-_.:m]?(?P<second>\d\d)s?{_TAIL})?(?:[\s_]?(?P<half>[AaPp])[Mm]\b)?(?P<utc>Z)?)?"
)
_DATES = [
    re.compile(rf"(?<!\d){date}{_TIME}(?!\d)")
    for date in (
        r"(?P<year>(?:19|20)\d\d)(?P<dash>[-_.]?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)",
        r"(?P<day>\d\d)(?P<dash>[-_.]?)(?P<month>\d\d)(?P=dash)(?P<year>20\d\d)",
        r"(?P<month>\d\d)(?P<dash>[-_.]?)(?P<day>\d\d)(?P=dash)(?P<year>20\d\d)",
        r"(?P<year>\d\d)(?P<dash>[-_.]?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)(?=[-_T ]\d\d\D?\d\d\D?\d\d)",
    )
]
# Seconds since 1970, or their thousandths, millionths or billionths.
_EPOCH = re.compile(rf"(?<!\d)(?P<epoch>1\d{{9}})(?=(?:\d{{3}}){{0,3}}(?!\d)){_TAIL}")
_MOST_IN_A_SECOND = 60


class Snapshots(NamedTuple):
    paths: dict[int, Path]
    """By frame number, ascending."""
    clocks: dict[int, datetime]
    """Empty unless every name tells when its picture was taken."""


def arrange(paths: Iterable[Path]) -> Snapshots:
    """Frames in the order of time. Each has the last number in its name where those ascend, else its position."""
    paths = list(paths)
    numbers = [int(found[1]) for path in paths if (found := _LAST_NUMBER.search(path.stem))]
    distinct = len(set(numbers)) == len(paths)
    # A date followed by 000001, 000002 and so on would pass for the first seconds of that day.
    counted = distinct and max(numbers, default=0) <= len(paths)
    clocks, exact = _clocks([path.stem for path in paths])
    if clocks and counted and len({clock.date() for clock in clocks}) == 1 and not clocks[0].hour:
        clocks = []
    times: Sequence[object] = clocks or [0] * len(paths)
    order = sorted(range(len(paths)), key=lambda place: (times[place], numbers[place] if distinct else 0))
    if distinct and all(numbers[earlier] < numbers[later] for earlier, later in pairwise(order)):
        places = {numbers[place]: place for place in order}
    else:
        places = dict(enumerate(order, start=1))
    timed = _spaced([clocks[place] for place in order]) if clocks and exact else []
    by_number = {number: paths[place] for number, place in places.items()}
    return Snapshots(by_number, dict(zip(places, timed, strict=False)))


def _clocks(names: list[str]) -> tuple[list[datetime], bool]:
    """The time in each name, if all have one, and whether it is that of the frame rather than of its batch."""
    readings = [reading for pattern in (*_DATES, _EPOCH) if (reading := _read(pattern, names))]
    # Where the day and the month could be swapped, a recording is the reading that spans the least time.
    return min(readings, key=lambda each: (max(each[0]) - min(each[0])).days, default=([], False))


def _read(pattern: re.Pattern[str], names: list[str]) -> tuple[list[datetime], bool] | None:
    found, starts = [], set()
    for name in names:
        if not (match := pattern.search(name)):
            return None
        found.append(match.groupdict())
        starts.add(name[: match.start("tail")])
    # What follows the seconds is their fraction, unless it counts the frames.
    tails = {int(parts["tail"] or 0) for parts in found}
    if len(starts) == 1 and max(tails) - min(tails) < 2 * len(tails):  # Even after a point, as in NAME.0001.
        return None
    counts = max(tails) - min(tails) < min(2 * len(tails), 900) or len(tails) == len(found) > max(tails) / 2
    # Frames picked from a video are named by its start, and their numbers may lie far apart.
    counts |= len(starts) == 1 or all((parts["tail"] or "0").startswith("0") for parts in found)
    try:
        clocks = [_clock(parts, counts) for parts in found]
        if max(clocks) == min(clocks):
            return None
    except (ValueError, TypeError):
        return None
    sharing = max(Counter(clocks).values())
    has_seconds = all(parts.get("second") or parts.get("epoch") for parts in found)
    return clocks, sharing <= (_MOST_IN_A_SECOND if has_seconds else 1)


def _clock(parts: dict[str, str], counts: bool) -> datetime:
    tail = parts["tail"] or "0"
    is_fraction = parts["mark"] in ("", ".", ",") or (len(tail) % 3 == 0 and not counts)
    fraction = timedelta(seconds=float(f"0.{tail}") if is_fraction else 0)
    if "epoch" in parts:
        return (datetime.fromtimestamp(int(parts["epoch"]), UTC) + fraction).astimezone()
    year, month, day, hour, minute, second = (
        int(parts[name] or 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] in "Pp")
    zone = UTC if parts["utc"] else None
    return datetime(year + 2000 * (year < 100), month, day, hour, minute, second, tzinfo=zone) + fraction


def _spaced(clocks: list[datetime]) -> list[datetime]:
    """Frames that name the same second share it evenly."""
    return [
        clock + timedelta(seconds=place / count)
        for clock, count in Counter(clocks).items()
        for place in range(count)
    ]
