import io
import logging
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.video import live
from gpvision.data.video.live import LiveClip, stopping_on_signals
from gpvision.errors import InputError

STALL = object()
REFUSE = ()


def jpegs(level, count, shape=(48, 64)):
    content = cv2.imencode(".jpg", np.full((*shape, 3), level, np.uint8))[1].tobytes()
    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(content)}\r\n\r\n".encode()
    return (head + content + b"\r\n") * count


def h264(level, count, shape=(48, 64), container_format="mpegts"):
    content = io.BytesIO()
    fragments = {"movflags": "empty_moov+frag_every_frame"} if container_format == "mp4" else {}
    with av.open(content, "w", container_format, container_options=fragments) as container:
        stream = container.add_stream("libx264", 25, {"tune": "zerolatency"}, height=shape[0], width=shape[1])
        for _ in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full(shape, level, np.uint8), "gray")))
    return content.getvalue()


@pytest.fixture
def serve(monkeypatch):
    """Start a loopback server that answers each connection with the next script, and return its URL."""
    monkeypatch.delenv("http_proxy", raising=False)
    done, scripts = threading.Event(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            script = scripts.pop(0) if scripts else REFUSE
            self.send_response(200 if script else 503)
            self.end_headers()
            with suppress(OSError):
                for step in script:
                    if isinstance(step, bytes):
                        self.wfile.write(step)
                    else:
                        done.wait(None if step is STALL else step)

        def log_message(self, *_):
            pass

    def start(*given):
        scripts.extend(given)
        return f"http://admin:hunter2@127.0.0.1:{server.server_port}/live?token=hunter2"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield start
        done.set()
        server.shutdown()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def level(frame):
    return round(frame.pixels.mean() / 50) * 50


@pytest.mark.parametrize("encode", [jpegs, h264])
def test_a_stream_that_stalls_drops_and_changes_size(serve, caplog, capfd, encode):
    caplog.set_level(logging.DEBUG)
    av.logging.set_level(av.logging.DEBUG)
    url = serve(
        [encode(50, 40), STALL],
        REFUSE,
        [encode(100, 10), encode(150, 10, (96, 128))[:-30]],
        [encode(200, 10, (32, 32))],
    )
    clip = LiveClip(url, timeout=1, first_pause=0.01)
    frames = []
    for frame in clip:
        frames.append(frame)
        if level(frame) == 200:
            clip.stop()
    assert list(dict.fromkeys(map(level, frames))) == [50, 100, 150, 200]
    assert {frame.pixels.shape for frame in frames} == {(48, 64, 3)}
    assert all(np.diff([frame.number for frame in frames]) > 0)
    assert all(np.diff([frame.time for frame in frames]) > 0)
    assert (frames[-1].clock - frames[0].clock).total_seconds() >= 1
    assert clip.reconnections == caplog.text.count("connected again") == 2
    assert "hunter2" not in f"{clip.name} {clip!r} {caplog.text} {capfd.readouterr()}"


def test_a_slow_reader_loses_the_oldest_frames_and_they_are_counted(serve, caplog):
    clip = open_clip(serve([jpegs(50, 300)]))
    frames = iter(clip)
    numbers = [next(frames).number]
    wait_until(lambda: "lost" in caplog.text)
    while numbers[-1] < 300:
        numbers.append(next(frames).number)
    frames.close()
    assert numbers[-50:] == list(range(251, 301))
    assert clip.dropped == 300 - len(numbers) >= 249
    assert caplog.text.count("dropped so far") == 1


def test_clock_times_follow_the_timestamps_of_frames_that_were_waiting(serve):
    before = datetime.now().astimezone()
    clip = open_clip(serve([h264(50, 50), STALL]))
    time.sleep(0.3)
    frames = list(clip.read(range(1, 41)))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(40) / 25)
    clocks = [(frame.clock - frames[0].clock).total_seconds() for frame in frames]
    assert clocks == pytest.approx(np.arange(40) / 25, abs=0.05)
    assert 0 <= (frames[0].clock - before).total_seconds() < 0.25


def test_a_slow_stream_without_timestamps_is_timed_from_its_start(serve):
    clip = open_clip(serve([jpegs(50, 1), 0.125] * 16))
    assert clip.fps == pytest.approx(8, rel=0.3)
    assert next(clip.read([9])).time == pytest.approx(1, rel=0.35)


def test_live_mp4_is_not_taken_for_a_recording(serve):
    url = serve([h264(50, 40, container_format="mp4")], [h264(100, 40, container_format="mp4")])
    assert any(level(frame) == 100 for frame in LiveClip(url, first_pause=0.01))


def test_a_recording_behind_a_url_is_read_whole_and_ends(serve, tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 25) as video:
        for _ in range(200):
            video.write(np.zeros((32, 32), np.uint8))
    clip = open_clip(serve([(tmp_path / "a.mp4").read_bytes()]))
    assert [frame.time for frame in clip] == pytest.approx(np.arange(200) / 25)
    assert clip.dropped == 0


@pytest.mark.parametrize("script", [REFUSE, [STALL], [b"<html>Log in</html>"]])
def test_a_first_failure_is_an_error_without_the_password(serve, script):
    url = serve(script)
    with pytest.raises(InputError, match=r"127\.0\.0\.1:\d+/live/~\w{6}: cannot be opened") as caught:
        LiveClip(url, timeout=0.2)
    error = caught.value
    assert "hunter2" not in "".join(traceback.format_exception(error))
    while error is not None:
        assert "hunter2" not in f"{error} {error!r}"
        error = error.__cause__ or error.__context__


def test_a_live_clip_pickles_and_has_no_list_of_frames(serve, monkeypatch):
    clip = open_clip(serve([jpegs(50, 40)], [jpegs(100, 40)]))
    assert b"hunter2" not in pickle.dumps(clip)
    copy = pickle.loads(pickle.dumps(clip))
    assert (copy.live, copy.shape, copy.length) == (True, (48, 64), None)
    assert [(frame.number, level(frame)) for frame in copy.read([2, 5])] == [(2, 100), (5, 100)]
    assert [level(frame) for frame in islice(clip, 2)] == [50, 50]
    with pytest.raises(InputError, match="record it"):
        clip.numbers()
    monkeypatch.setattr(live, "_secret_sources", {})  # As in another process.
    with pytest.raises(InputError, match="open the stream again"):
        list(copy)


RECORDER = """
import sys
from gpvision.data.frames import open_clip
from gpvision.data.video.live import stopping_on_signals
from gpvision.data.outputs.writers import VideoWriter

clip = open_clip(sys.argv[1])
with stopping_on_signals(clip), VideoWriter(sys.argv[2], clip.fps) as video:
    for frame in clip:
        video.write(frame.pixels, frame.time)
        if frame.number == 30:
            print("ready", flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGTERM")
def test_sigterm_during_a_stall_ends_the_process_with_a_whole_video(serve, tmp_path):
    command = [sys.executable, "-c", RECORDER, serve([jpegs(50, 40), STALL]), str(tmp_path / "a.mp4")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert process.communicate() == ("", "")
    assert process.returncode == 0
    assert len(list(open_clip(tmp_path / "a.mp4"))) >= 30


def test_signal_handlers_are_set_only_for_live_clips_and_are_restored(serve):
    before = signal.getsignal(signal.SIGINT)
    with stopping_on_signals(ArrayClip(np.zeros((1, 2, 2), np.uint8))):
        assert signal.getsignal(signal.SIGINT) is before
    clip = open_clip(serve([jpegs(50, 40)]))
    with stopping_on_signals(clip):
        signal.raise_signal(signal.SIGINT)
        assert list(clip) == []
    assert signal.getsignal(signal.SIGINT) is before
