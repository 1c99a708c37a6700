"""Identities and counts, on drawn objects whose masks are exact."""

from collections import Counter

import cv2
import numpy as np
import pytest

from gpvision.data.frames import Frame
from gpvision.errors import InputError
from gpvision.plugins.motion.evaluation.track_protocol import track_scores
from gpvision.vision.blobs import Blob, Regions, find_blobs
from gpvision.vision.detections import Detections
from gpvision.vision.events import SURE_SCORE, EventTracker
from gpvision.vision.tracking.lines import Crossings, Line

RED, BLUE = (40, 40, 200), (200, 80, 40)


def followed(frames, lines=(), post=None):
    """Each frame is a list of boxes with colours, from back to front, at 10 a second."""
    tracker, events, sightings = EventTracker(0.5, lines=lines), [], []
    for number, objects in enumerate(frames, start=1):
        pixels = np.zeros((100, 240, 3), np.uint8)
        for (x, y, width, height), colour in objects:
            pixels[y : y + height, max(x, 0) : max(x + width, 0)] = colour
        pixels[:, post or slice(0)] = 0
        mask = pixels.any(axis=2) * np.uint8(255)
        events += tracker.follow(Detections(Frame(number, number / 10, pixels), mask, find_blobs(mask)))
        sightings.append({each.tracker_id: each for each in tracker.in_view})
    return events + tracker.finish(), sightings


def test_two_who_meet_and_turn_back_keep_their_identities():
    """Their motion alone would say that they passed each other."""
    ways = [3 * min(n, 25, 60 - n) for n in range(60)]
    events, seen = followed([[((40 + k, 30, 14, 36), RED), ((199 - k, 34, 14, 36), BLUE)] for k in ways])
    assert len(events) == 2
    assert [seen[-1][identity].blob.x for identity in (1, 2)] == [43, 196]
    assert [seen[30][identity].blob.x for identity in (1, 2)] == pytest.approx([115, 124], abs=2)


def test_one_that_stops_and_is_hidden_by_another_keeps_its_identity():
    frames = [
        [((min(60 + 4 * n, 100), 40, 12, 30), RED), ((300 - 5 * n, 30, 70, 50), BLUE)] for n in range(70)
    ]
    events, seen = followed(frames)
    assert len(events) == 2
    assert seen[-1][1].blob.box == (100, 40, 12, 30)
    assert seen[-1][1].velocity == pytest.approx((0, 0), abs=1)


def test_one_that_a_post_cuts_in_two_is_counted_once_with_its_speed_and_direction():
    lines = [Line(120, 0, 120, 100), Line(120, 0, 120, 20)]
    [event], _ = followed([[((5 * n - 50, 40, 60, 24), RED)] for n in range(58)], lines, post=slice(116, 124))
    assert event.crossings == ((1, "right"),)
    assert (event.speed, event.direction) == (pytest.approx(50, rel=0.05), 90)


def test_one_that_comes_in_where_another_goes_out_is_another():
    events, _ = followed(
        [[((100 + 6 * n, 45, 60, 30), RED), ((340 - 6 * n, 25, 50, 26), BLUE)] for n in range(50)]
    )
    assert sorted(event.direction // 10 for event in events) in ([8, 26], [8, 27], [9, 26], [9, 27])


def test_one_that_comes_in_behind_a_large_one_on_its_way_out_is_counted():
    frames = [[((300 - 3 * n, 28, 40, 24), BLUE), ((20 + 4 * n, 42, 110, 44), RED)] for n in range(70)]
    events, _ = followed(frames, [Line(190, 0, 190, 100)])
    assert sorted(event.crossings for event in events) == [((1, "left"),), ((1, "right"),)]


@pytest.mark.parametrize("growth", [1.02, 1.05, 1.1])
def test_one_that_comes_closer_than_the_frame_can_hold_stays_one(growth):
    sides = [round(min(8 * growth**n, 90)) for n in range(90)]
    events, _ = followed([[((120 - side // 2, 25, side, 3 * side), RED)] for side in sides])
    assert len(events) == 1


def test_one_that_has_stood_from_the_start_keeps_its_identity_behind_another():
    events, _ = followed([[((100, 40, 12, 30), RED), ((200 - 3 * n, 30, 70, 50), BLUE)] for n in range(80)])
    assert len(events) == 2


def test_cars_that_come_out_of_the_distance_as_one_blob_are_each_counted():
    ways = [8 * 1.04**n - 8 for n in range(67)]
    boxes = [(150 - round(y), round(y), round(6 + y / 5), round(6 + y / 5)) for y in ways]
    frames = [[(boxes[n - lag], RED) for lag in (0, 9, 18) if 0 <= n - lag < 67] for n in range(90)]
    events, _ = followed(frames, [Line(0, 70, 240, 70)])
    assert [event.crossings for event in events if event.crossings] == [((1, "down"),)] * 3


def test_two_who_walk_hand_in_hand_are_two():
    parts = [((0, 30, 12, 40), RED), ((12, 48, 5, 4), RED), ((17, 30, 12, 40), BLUE)]
    events, _ = followed(
        [[((x + 20 + 2 * n, *rest), colour) for (x, *rest), colour in parts] for n in range(30)]
    )
    assert len(events) == 2


def test_a_doubtful_object_is_an_event_only_if_it_goes_somewhere():
    def events(score, place):
        tracker = EventTracker(0.5, sure_score=SURE_SCORE)
        for n in range(40):
            tracker.update(n + 1, n / 10, [Blob(place(n), 0, 20, 20, 400, score)])
        return len(tracker.finish())

    assert [events(0.6, lambda n: 9 + n % 5), events(0.6, lambda n: 2 * n), events(0.95, lambda n: 9)] == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("line", "step", "direction"),
    [("50,0,50,99", (1, 0), "right"), ("50,99,50,0", (1, 0), "right"), ("50 0 55 99", (-1, 0), "left"),
     ((0, 50, 99, 50), (0, 1), "down"), ((99, 50, 0, 45), (0, -1), "up")],
)  # fmt: skip
def test_a_crossing_is_named_as_it_looks_and_wavering_counts_nothing(line, step, direction):
    watch, ways = Crossings([Line.parse(line)]), [-20, -9, -4, 2, -4, 2, -4, 2, 9, 20]
    crossings = [each for k in ways for each in watch.update((40 + k * step[0], 40 + k * step[1], 20, 20))]
    assert crossings == [(1, direction)]


@pytest.mark.parametrize(
    "line", ["1,2,3", "1,1,1,1", "a,b,c,d", "nan,0,1,1", 5, "400,0,400,99", "0.5,0,0.5,1"]
)
def test_a_line_that_is_none_or_misses_the_frame_is_refused(line):
    with pytest.raises(InputError, match="line"):
        Line.parse(line).require_within((100, 240), "clip")


def test_scores_count_a_change_of_identity_and_a_missed_crossing():
    pytest.importorskip("motmetrics")
    truth = {n: {7: (10 * n, 0, 10, 10)} for n in range(10)}
    tracks = {n: {1 + (n >= 6): (10 * n + 1, 0, 10, 10)} for n in range(10)}
    scores = track_scores(tracks, truth, Counter({(1, "right"): 1}), [Line(x, 0, x, 10) for x in (30, 60)])
    assert (scores["idf1"], scores["identity_switches"], scores["count_error"]) == (0.6, 1, 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_in_a_churning_mask_each_box_is_in_the_frame_and_each_event_ends_once(seed):
    rng, shape = np.random.default_rng(seed), (67, 101)
    tracker = EventTracker(0.2, lines=[Line(50, 0, 50, 67)])
    field, events, certain = rng.normal(size=(30, 45)), [], set()
    for number, time in enumerate(np.cumsum(rng.choice([0, 0.04, 0.2], 80)).tolist(), start=1):
        field = 0.9 * np.roll(field, 1, axis=1) + 0.4 * rng.normal(size=field.shape)
        mask = (cv2.GaussianBlur(field, (0, 0), 1, sigmaY=1 + seed) > 0.1) * np.uint8(255)
        frame = Frame(number, time, rng.integers(0, 256, (*shape, 3), np.uint8))
        events += tracker.follow(Detections(frame, mask, Regions(mask).blobs(shape)))
        certain |= {each.tracker_id for each in tracker.certain}
        for x, y, width, height in (each.blob.box for each in tracker.in_view):
            assert 0 <= x < x + width <= shape[1]
            assert 0 <= y < y + height <= shape[0]
    assert sorted(event.tracker_id for event in events + tracker.finish()) == sorted(certain)
    assert len(certain) > 3
