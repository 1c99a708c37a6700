import pytest

from gpvision.data.connection import ffmpeg_address, safe_name


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://camera:554/main", "rtsp://camera:554/main"),
        ("rtsp://admin:secret@camera/main", "rtsp://camera/main"),
        ("rtsp:/admin:secret@camera/main", "rtsp://camera/main"),
        ("rtsp://admin:se@cr/et@camera/main", "rtsp://camera/main"),
        ("rtsp://admin:se#cr=et@camera/main", "rtsp://camera/main"),
        ("http://camera/live?token=secret", "http://camera/live"),
        ("http://camera/live?token=sec@ret", "http://…"),
        ("rtsp://admin:se?cret@camera/main", "rtsp://…"),
        ("rtsp://camera/user=admin&password=secret&channel=1", "rtsp://camera/user"),
        ("rtsp://camera/user=admin&password=sec@ret", "rtsp://…"),
        ("0", "camera 0"),
        ("/dev/video1", "/dev/video1"),
    ],
)
def test_names_hold_no_secret(source, name):
    assert safe_name(source) == name


def test_addresses():
    assert ffmpeg_address("RTSP:/camera/Main")[:2] == ("rtsp://camera/Main", None)
    assert (
        ffmpeg_address("2", "linux")[:2]
        == ffmpeg_address("/dev/video2", "linux")[:2]
        == ("/dev/video2", "v4l2")
    )
    assert ffmpeg_address("2", "darwin")[:2] == ("2", "avfoundation")
