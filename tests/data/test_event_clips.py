from datetime import datetime

import numpy as np
import pytest

from gpvision.data.frames import Frame, open_clip
from gpvision.data.outputs.event_clips import EventClipWriter


def record(folder, states, clock=None, **options):
    """Write 10 frames a second, each quiet (.), under way (?) or confirmed (!); list each video's frames."""
    pixels = np.empty((32, 32, 3), np.uint8)
    with EventClipWriter(folder, 10, **options) as writer:
        for number, state in enumerate(states, start=1):
            pixels[:] = np.unpackbits(np.uint8(number)).repeat(4)[:, None] * 255
            writer.write(Frame(number, number / 10, pixels, clock), state != ".", state == "!")
    return {
        path.name: [np.packbits(frame.pixels[16, 2::4, 0] > 127)[0] for frame in open_clip(path)]
        for path in folder.iterdir()
    }


def test_each_busy_period_is_a_video_that_begins_early(tmp_path):
    assert record(tmp_path, "......????!!?.!!", lead_seconds=0.3) == {
        "event-000007.mp4": list(range(4, 14)),
        "event-000015.mp4": list(range(12, 17)),
    }


def test_a_period_that_is_never_confirmed_leaves_nothing(tmp_path):
    assert record(tmp_path, "..???...??") == {}


def test_a_lead_that_does_not_fit_in_memory_is_thinned(tmp_path):
    (numbers,) = record(tmp_path, "." * 34 + "!!", lead_seconds=3, memory=10 * 32 * 32 * 3).values()
    assert len(numbers) == 11
    assert numbers[0] == pytest.approx(7, abs=3)
    assert max(np.diff(numbers)) <= 6
    assert numbers[-2:] == [35, 36]


def test_a_live_video_is_named_by_its_clock(tmp_path):
    assert list(record(tmp_path, "!", datetime(2025, 3, 4, 5, 6, 7))) == ["event-20250304-050607-000001.mp4"]


def test_dated_snapshots_are_named_as_any_recording(tmp_path):
    assert list(record(tmp_path, "!", datetime(2025, 3, 4), live=False)) == ["event-000001.mp4"]
