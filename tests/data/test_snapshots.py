from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from gpvision.data.frames import open_clip
from gpvision.data.pictures import write_picture
from gpvision.data.snapshots import arrange

BEFORE_MIDNIGHT = datetime(2024, 5, 31, 23, 59, 58)


def arranged(names):
    paths, clocks = arrange(Path(f"{name}.jpg") for name in sorted(names))
    assert [path.name.removesuffix(".jpg") for path in paths.values()] == names
    return list(paths), list(clocks.values())


@pytest.mark.parametrize(
    "layout",
    [
        "cam_%Y%m%d_%H%M%S",
        "cam2-%Y-%m-%dT%H-%M-%S",
        "%Y-%m-%d %H.%M.%S_door3",
        "Screenshot %Y-%m-%d at %I.%M.%S %p",
        "%d-%m-%Y_%Hh%Mm%Ss",
        "%m-%d-%Y %H:%M:%S",
        "image%y-%m-%d_%H-%M-%S-00",
        "192.168.1.64_01_%Y%m%d%H%M%S000_TIMING_1",
    ],
)
def test_names_with_a_date_and_time_give_order_and_clock(layout):
    clocks = [BEFORE_MIDNIGHT + timedelta(seconds=seconds) for seconds in (0, 1, 2, 3, 70)]
    assert arranged([f"{clock:{layout}}" for clock in clocks]) == ([1, 2, 3, 4, 5], clocks)


@pytest.mark.parametrize("mark", ["", ".", "_"])
@pytest.mark.parametrize("digits", [3, 6])
def test_fractions_of_a_second(mark, digits):
    clocks = [BEFORE_MIDNIGHT + timedelta(milliseconds=280 + 40 * count) for count in range(60)]
    names = [f"{clock:%Y%m%d_%H%M%S}{mark}" + f"{clock:%f}"[:digits] for clock in clocks]
    assert arranged(names)[1] == clocks


@pytest.mark.parametrize("layout", ["{second}-{within:02d}", "{second}_{within:03d}", "{second}_{count:06d}"])
def test_frames_that_are_counted_within_a_second_share_it(layout):
    clocks = [BEFORE_MIDNIGHT + timedelta(seconds=count / 4) for count in range(16)]
    names = [
        layout.format(second=f"{clock:%Y%m%d%H%M%S}", within=count % 4, count=5000 + count)
        for count, clock in enumerate(clocks)
    ]
    assert arranged(names)[1] == clocks


@pytest.mark.parametrize(("unit", "step"), [(1, 2), (1000, 40), (10**6, 40_000), (10**9, 40_000_000)])
def test_names_that_count_from_1970(unit, step):
    numbers = [1714600000 * unit + step * count for count in range(30)]
    start = datetime.fromtimestamp(1714600000, UTC)
    clocks = [start + timedelta(seconds=step * count / unit) for count in range(30)]
    assert arranged([f"cam1_{number}" for number in numbers]) == (numbers, clocks)


def test_a_picture_a_day():
    assert arranged(["2024-05-30", "2024-05-31", "2024-06-01"])[0] == [1, 2, 3]


@pytest.mark.parametrize(
    "layout", ["20240501_{:06d}", "20240501_{:04d}", "2024-05-01_{}", "rec_20240501_120000_{:03d}", "{:010d}"]
)
def test_a_count_is_not_a_time(layout):
    assert arranged([layout.format(number) for number in range(1, 31)]) == (list(range(1, 31)), [])


def test_a_folder_of_snapshots_has_their_times(tmp_path):
    for seconds in (0, 2, 4, 9):
        name = f"{BEFORE_MIDNIGHT + timedelta(seconds=seconds):%Y%m%d_%H%M%S}.png"
        write_picture(tmp_path / name, np.full((4, 4), seconds, np.uint8))
    clip = open_clip(tmp_path)
    assert [(frame.time, frame.pixels.max()) for frame in clip] == [(0, 0), (2, 2), (4, 4), (9, 9)]
    assert (clip.fps, next(iter(clip)).clock) == (0.5, BEFORE_MIDNIGHT)


@pytest.mark.parametrize(
    ("digits", "numbers"), [(6, range(30, 3000, 30)), (6, range(5000, 6500)), (3, range(10, 900, 10))]
)
def test_the_numbers_of_frames_picked_from_a_dated_video_are_no_fractions_of_a_second(digits, numbers):
    assert arranged([f"VID_20240501_123000_{number:0{digits}d}" for number in numbers]) == (list(numbers), [])


def test_consecutive_numbers_after_a_point_are_no_fractions_of_a_second():
    assert arranged([f"VID_20240501_123000.{number:04d}" for number in (1, 2, 3)]) == ([1, 2, 3], [])
