import errno
from types import SimpleNamespace

import av
import numpy as np
import pytest

from gpvision.data.frames import open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.video import connection
from gpvision.data.video.connection import Lost, ffmpeg_address


def test_addresses():
    assert ffmpeg_address("RTSP:/camera/Main")[:2] == ("rtsp://camera/Main", None)
    assert ffmpeg_address("rtsp:\\camera\\Main")[0] == "rtsp://camera/Main"
    assert (
        ffmpeg_address("2", "linux")[:2]
        == ffmpeg_address("/dev/video2", "linux")[:2]
        == ("/dev/video2", "v4l2")
    )
    assert ffmpeg_address("2", "darwin")[:2] == ("2", "avfoundation")


def test_on_windows_a_number_counts_cameras(monkeypatch):
    devices = [("@front", "Front", "video"), ("@mic", "Microphone", "audio"), ("@usb", "Door", "video")]
    listed = [
        SimpleNamespace(name=name, description=text, media_types=[kind]) for name, text, kind in devices
    ]
    monkeypatch.setattr(av, "enumerate_input_devices", {"dshow": listed}.get)
    assert ffmpeg_address("1", "win32")[:2] == ("video=@usb", "dshow")
    with pytest.raises(Lost, match="0 is Front, 1 is Door"):
        ffmpeg_address("2", "win32")


def test_on_macos_a_camera_without_30_frames_a_second_opens(monkeypatch, tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 15) as video:
        video.write(np.zeros((16, 16), np.uint8))

    def camera(address, format, options, timeout):
        if (address, format, options) != ("0", "avfoundation", {"framerate": "15"}):
            raise av.error.OSError(errno.EIO, "Input/output error")
        return av.open(str(tmp_path / "a.mp4"))

    monkeypatch.setattr(connection, "open_container", camera)
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="darwin"))
    assert open_clip("0").name == "camera 0"
