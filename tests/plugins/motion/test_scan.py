"""`gpvision scan`, as a user runs it."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import av
import cv2
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision import InputError
from gpvision.cli import main
from gpvision.data.frames import open_clip
from gpvision.data.pictures import read_picture, write_picture
from gpvision.data.video import runs
from gpvision.plugins.motion.evaluation.scan_bench import events_kept

LINE = "160,0,160,240"
# The first frame of each box's way across the yard, its frames, its row, and its pixels a frame.
VISITS = ((130, 60, 60, 4), (510, 60, 140, -4), (860, 25, 100, 9))


def yard(number):
    """A still scene at twice the model's size, which three boxes cross."""
    pixels = YARD.copy()
    for first, frames, y, step in VISITS:
        if first <= number < first + frames:
            x = (20 if step > 0 else 260) + step * (number - first)
            pixels[y : y + 36, x : x + 44], pixels[y + 8 : y + 16, x + 6 : x + 38] = (
                (30, 30, 210),
                (240, 240, 240),
            )
    return pixels


YARD = cv2.GaussianBlur(np.random.default_rng(0).integers(60, 180, (240, 320, 3), np.uint8), (0, 0), 1.5)


def write(path, frames, container_format=None):
    with av.open(path, "w", container_format) as container:
        options = {"preset": "ultrafast", "x264-params": "keyint=50:scenecut=0"}
        stream = container.add_stream("libx264", 25, options, height=240, width=320)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scan") / "=yard <b>#1.mp4", map(yard, range(1, 1001)))


@pytest.fixture(scope="module")
def model():
    return gpvision.MotionDetector.pretrained(working_pixels=120 * 160)


@pytest.fixture(scope="module")
def scanned(video, model):
    return gpvision.scan(video, video.with_name("out"), model=model, lines=LINE)


def test_each_visit_is_an_event_with_a_track_a_count_a_thumbnail_and_a_clip(scanned, video):
    events, tracks, out = scanned.rows("events"), scanned.rows("tracks"), scanned.page.parent
    assert scanned.summary.startswith("3 events in 0:40 of video; line 1: 1 left, 2 right; see ")
    assert scanned.counts == {(1, "left"): 1, (1, "right"): 2}
    assert scanned.rows("counts")["count"].tolist() == [1, 2]
    assert scanned.rows("crossings").tracker_id.tolist() == events.tracker_id.tolist()
    for event, (first, frames, y, step) in zip(events.itertuples(), VISITS, strict=True):
        assert (event.start_frame, event.end_frame) == pytest.approx((first + 2, first + frames - 2), abs=4)
        assert (event.speed, event.direction) == (
            pytest.approx(25 * abs(step), rel=0.15),
            pytest.approx(180 - 90 * np.sign(step), abs=5),
        )
        track = tracks[tracks.tracker_id == event.tracker_id]
        assert track.frame.tolist() == [*range(event.start_frame, event.end_frame + 1)]
        np.testing.assert_allclose(track.time, (track.frame - 1) / 25, atol=1e-4)
        np.testing.assert_allclose(
            track.x + track.width / 2, 162 - 120 * np.sign(step) + step * (track.frame - first), atol=8
        )
        np.testing.assert_allclose(track.y + track.height / 2, y + 18, atol=10)
        assert (read_picture(out / event.thumbnail)[..., 2] > 190).mean() > 0.01
        [shown] = open_clip(out / event.clip).read([1 + round(25 * event.clip_time)])
        np.testing.assert_array_equal(shown.pixels, next(open_clip(video).read([event.start_frame])).pixels)
        assert 3 <= event.clip_time <= 5


def test_the_page_links_every_file_and_keeps_names_as_text(scanned):
    page = scanned.page.read_text()
    links = {unquote(each) for each in re.findall(r'(?:href|src)="(?!#|data:)([^"]+)"', page)}
    assert len(links) == 10
    assert all((scanned.page.parent / each).is_file() for each in links)
    assert "=yard &lt;b&gt;#1.mp4" in page


def test_quick_finds_the_same_events_in_fewer_frames(scanned, video, model, tmp_path, monkeypatch):
    """The last visit comes and goes between two key frames, so only its packets show it."""
    decode, packets = runs.decode, []
    monkeypatch.setattr(runs, "decode", lambda stream, packet: packets.append(1) or decode(stream, packet))
    quick = gpvision.scan(video, tmp_path, model=model, quick=True, lines=LINE)
    assert events_kept(scanned.tables["events"], quick.tables["events"]) == (3, 3)
    assert (quick.events, quick.counts) == (3, scanned.counts)
    assert len(packets) < 500


def test_start_end_json_lines_and_the_outputs_of_apply(video, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = (
        f"--out o --start 0:20 --end 23 --events - --alerts --line {LINE} --masks m --video v.mp4 --csv c.csv"
    )
    with pytest.raises(SystemExit, match="0"):
        main(["scan", str(video), *options.split()])
    printed, told = capsys.readouterr()
    rows = list(map(json.loads, printed.splitlines()))
    assert [row["type"] for row in rows] == ["start", "crossing", "event"]
    assert {row["tracker_id"] for row in rows} == set(pd.read_csv("c.csv").tracker_id.dropna())
    assert (rows[2]["start_time"], rows[2]["crossings"]) == (pytest.approx(20.4, abs=0.1), "1:left")
    assert told.splitlines()[-1].startswith("1 event in 0:03 of video")
    assert sorted(each.name for each in (tmp_path / "m").iterdir()) == [
        f"bin{n:06d}.png" for n in range(501, 576)
    ]
    assert read_picture("m/bin000540.png").shape[:2] == open_clip("v.mp4").shape == (240, 320)


def test_a_folder_of_frames_with_an_outage(model, tmp_path):
    for number in range(110, 240):
        write_picture(tmp_path / f"frames/{number}.jpg", yard(number) * (number < 220))
    scanned = gpvision.scan(tmp_path / "frames", tmp_path / "out", model=model)
    [event] = scanned.rows().itertuples()
    assert open_clip(tmp_path / "out" / event.clip).length > 80
    assert pd.read_csv(tmp_path / "out/events-outages.csv").start_frame.tolist() == [220]


def test_nothing_is_replaced_unasked_and_nothing_is_left_of_an_earlier_scan(video, model, tmp_path):
    def scan(source=video, **options):
        return gpvision.scan(source, tmp_path, **{"model": model, "end": 9} | options)

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    [clip], before = scan(lines=LINE).rows()["clip"], contents()
    for message, options in {
        "add --overwrite": {},
        "already an input": {"source": tmp_path / clip, "overwrite": True},
        "does not cross": {"lines": "900,0,900,9", "overwrite": True},
        "ends at 40.0 s": {"start": 50, "end": None, "overwrite": True},
        "not after the start": {"start": "1:00"},
        "is not a time": {"start": "soon"},
        "--quick skips frames": {"quick": True, "masks": tmp_path / "m"},
        "give that too": {"alerts": True},
    }.items():
        with pytest.raises(InputError, match=message):
            scan(**options)
    assert contents() == before
    assert scan(end=2, overwrite=True).events == 0
    assert {path.name for path in contents()} == {"events.csv", "tracks.csv", "index.html"}


def test_two_cameras_in_one_process_and_a_second_run_adds_to_the_first(model, tmp_path, monkeypatch, caplog):
    monkeypatch.delenv("http_proxy", raising=False)
    feeds = {
        f"/{name}": write(tmp_path / name, map(yard, range(first, first + 140)), "mpegts").read_bytes()
        for name, first in (("live", 110), ("main", 490))
    }
    done = threading.Event()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(feeds[self.path])
            done.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        urls = [f"http://admin:hunter2@127.0.0.1:{server.server_port}{path}" for path in feeds]
        try:
            for _ in range(2):
                scanned = gpvision.scan(urls, tmp_path / "out", model=model, lines=LINE, end=5)
        finally:
            done.set()
            server.shutdown()
    events, files = scanned.rows(), [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert (
        sorted(events.source.str[-4:] + " " + events.crossings) == ["live 1:right"] * 2 + ["main 1:left"] * 2
    )
    assert {tmp_path / "out" / each for each in [*events.thumbnail, *events["clip"]]} == {
        path for path in files if path.suffix in (".jpg", ".mp4")
    }
    assert scanned.rows("counts")["count"].tolist() == [0, 2, 2, 0]
    assert scanned.page.read_text().count('class="card"') == 4
    assert not any(b"hunter2" in path.read_bytes() + bytes(path) for path in files)
    assert "hunter2" not in caplog.text


def test_supervision_takes_our_detections(model):
    supervision = pytest.importorskip("supervision")
    zone = supervision.LineZone(supervision.Point(160, 0), supervision.Point(160, 240))
    for found in model.track(map(yard, range(120, 185))):
        theirs = supervision.Detections(
            xyxy=found.xyxy, mask=found.mask, confidence=found.confidence, tracker_id=found.tracker_id
        )
        zone.trigger(theirs)
    assert zone.in_count + zone.out_count == 1
    np.testing.assert_array_equal(supervision.mask_to_xyxy(theirs.mask)[:, :2], found.xyxy[:, :2])
    assert (found.speed[0], found.direction[0]) == pytest.approx((100, 90), abs=10)


def test_a_stream_of_some_frames_absorbs_a_stopped_object_in_the_same_seconds():
    def last_seen(step):
        stream = gpvision.MotionDetector.pretrained(absorb_after=4, working_pixels=4800).sparse_stream(
            25, step
        )
        seen = [n for n in range(1, 500, step) if stream.apply(yard(min(n, 170))).any()]
        return seen[-1] / 25

    assert 170 / 25 + 2 < last_seen(5) == pytest.approx(last_seen(1), abs=2)


def test_a_video_too_short_to_learn_from_is_said_to_be(tmp_path, caplog):
    gpvision.scan(write(tmp_path / "short.mp4", map(yard, range(130, 155))), tmp_path / "found")
    assert "short.mp4: is too short" in caplog.text
