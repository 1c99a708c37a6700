from datetime import UTC, datetime, timedelta

import numpy as np

from gpvision.vision.blobs import Blob
from gpvision.vision.events import Event, EventTracker


def square(x, y, side=10, score=1.0):
    return Blob(x, y, side, side, side * side, score)


def track(frames, least_duration=0.3, gap=0.5):
    """The events in lists of blobs at 10 frames a second."""
    tracker = EventTracker(least_duration, gap)
    ended = [tracker.update(index + 1, index / 10, blobs) for index, blobs in enumerate(frames)]
    return [event for events in ended for event in events] + tracker.finish()


def spans(events):
    return sorted((event.start_frame, event.end_frame) for event in events)


def test_an_event_is_reported_as_soon_as_it_ends():
    tracker, noon = EventTracker(0.2, 0.1), datetime(2025, 1, 1, 12, tzinfo=UTC)
    states, ended = [], []
    for index in range(6):
        blobs = [square(5 * index, 20, score=[0.5, 0.9, 0.7][index])] if index < 3 else []
        ended.append(tracker.update(index + 1, index / 10, blobs, noon + timedelta(seconds=index / 10)))
        states.append(tracker.under_way + tracker.confirmed)
    assert states == [1, 1, 2, 2, 0, 0]
    assert [len(events) for events in ended] == [0, 0, 0, 0, 1, 0]
    row = ended[4][0].row()
    assert tuple(row) == Event.COLUMNS
    clocks = ["2025-01-01T12:00:00.000+00:00", "2025-01-01T12:00:00.200+00:00"]
    assert list(row.values()) == [1, 3, 0, 0.2, *clocks, 0, 20, 20, 10, 0.9, "", 1, 50, 90, ""]


def test_two_objects_are_two_events_even_when_they_pass_close_by():
    events = track([[square(4 * n, 0), square(116 - 4 * n, 12)] for n in range(30)])
    assert sorted(event.box for event in events) == [(0, 0, 126, 10), (0, 12, 126, 10)]


def test_an_object_in_pieces_is_one_event():
    events = track([[square(n, 0), square(n, 12, 6)] if n % 3 else [square(n, 0, 18)] for n in range(1, 20)])
    assert spans(events) == [(1, 19)]


def test_objects_that_part_become_two_events():
    assert len(track([[square(100 - 2 * n, 0), square(111 + 2 * n, 0)] for n in range(20)])) == 2


def test_a_standing_object_stays_one_event_while_another_passes_over_it():
    passing = [[square(100, 0), square(2 * n, 0, 60)] for n in range(80)]
    for n in range(16, 56):
        left, right = min(100, 2 * n), max(110, 2 * n + 60)
        passing[n] = [Blob(left, 0, right - left, 60, 3600)]
    assert spans(track(passing)) == [(1, 80), (1, 80)]


def test_a_fast_object_is_followed_without_overlap():
    assert spans(track([[square(18 * n, 0)] for n in range(10)])) == [(1, 10)]


def test_only_a_short_gap_is_bridged():
    seen = [[square(0, 0)]] * 5
    assert spans(track(seen + [[]] * 5 + seen)) == [(1, 15)]
    assert spans(track(seen + [[]] * 6 + seen)) == [(1, 5), (12, 16)]
    assert spans(track(seen, gap=0)) == [(1, 5)]


def test_flicker_is_no_event():
    assert not track([[square(0, 0)]] * 3)
    assert not track([[square(0, 0)], [], [], [], [], []] * 20)
    assert spans(track([[], [square(0, 0)]], least_duration=0)) == [(2, 2)]


def test_nothing_is_linked_across_a_break_in_the_recording():
    tracker = EventTracker(0.1, 0.5)
    ended = [
        tracker.update(n, time, [square(0, 0)]) for n, time in enumerate([0, 0.1, 0.2, 60, 60.1], start=1)
    ]
    assert (spans(ended[3]), spans(tracker.finish())) == ([(1, 3)], [(4, 5)])


def test_frames_that_arrive_in_bursts_count_in_full():
    tracker = EventTracker(0.5, 0)
    for number, time in enumerate(np.cumsum([0.001, 0.001, 0.2] * 3), start=1):
        assert not tracker.update(number, time, [square(0, 0)])
    assert spans(tracker.finish()) == [(1, 9)]


def test_frames_without_times_count_as_25_a_second():
    tracker = EventTracker(1, 0)
    for number in range(1, 27):
        assert not tracker.confirmed
        tracker.update(number, None, [square(0, 0)])
    assert [(event.end_frame, event.end_time) for event in tracker.finish()] == [(26, None)]


def test_a_storm_of_specks_neither_grows_the_tracker_nor_hides_an_object():
    rng, tracker = np.random.default_rng(0), EventTracker(1, 1000)
    for n in range(40):
        specks = [square(x, y, 1) for x, y in rng.integers(500, 4000, (300, 2)).tolist()]
        tracker.update(n + 1, n / 10, [*specks, square(n, 0)])
    assert len(tracker._tracker.tracks) <= 256
    assert spans(tracker.finish()) == [(1, 40)]


def test_an_object_keeps_its_number_when_it_falls_apart():
    tracker, other = EventTracker(0.1), Blob(200, 0, 20, 20, 400)
    halves = [Blob(2, 0, 9, 20, 180), Blob(13, 0, 9, 20, 180)]
    tracker.update(1, None, [Blob(0, 0, 20, 20, 400)])
    tracker.update(2, None, [other, *halves])
    assert {each.tracker_id: each.blob.regions() for each in tracker.in_view} == {1: halves, 2: [other]}
    assert Blob.joined(halves).box == (2, 0, 20, 20)
    tracker.update(3, None, [])
    assert tracker.in_view == []
