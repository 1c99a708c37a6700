import pickle
import traceback
from pathlib import Path

import numpy as np
import pytest

import gpvision
from gpvision.cli import main
from gpvision.data.pictures import write_picture
from gpvision.errors import InputError
from gpvision.plugins.pictures.majority import Majority
from gpvision.redaction import redact, safe_name

URLS = [
    "rtsp://SECRET:SECRET@camera/main",
    "rtsp://SECRET:SE@CR/ET@camera/main",
    "rtsp://SECRET:SE#CR=ET@camera/main",
    "rtsp://SECRET:SE?CRET@camera/main",
    "rtsp://SECRET:SE CRET@camera/main",
    "rtsp://admin:SECRET",
    "http://camera/live?token=SEC@RET",
    "http://[::1]:80/video.cgi?loginuse=SECRET&loginpas=SECRET",
    "rtsp://camera/user=SECRET&password=SECRET&channel=1",
    "rtmp://camera/live/SECRET",
    "rtsps://camera:7441/SECRET?enableSrtp",
    "srt://camera:9000?passphrase=SECRET",
    "SECRET:SECRET@camera/main",
    "camera/video.cgi?password=SECRET",
    "camera/user=SECRET&password=SECRET",
    "//10.0.0.7/live/SECRET",
    "10.0.0.7/live/SECRET",
    "camera:1935/live/SECRET",
    "live.example.com/app/SECRET",
]


def leaks(text):
    return any(part in text for part in ("SEC", "CR", "RET"))


@pytest.mark.parametrize("url", URLS)
def test_no_message_holds_a_secret(url):
    for spelling in (url, str(Path(url))):
        error = InputError(f"{spelling}: no such file; see '{spelling}' (or --set path={spelling})")
        assert not leaks(f"{error} {error!r} {pickle.dumps(error)}")
        assert ": no such file; see '" in str(error)
        assert redact(str(error)) == str(error)


@pytest.mark.parametrize(
    "text",
    [
        "C:/videos/a.mp4 and C:\\videos\\a.mp4: no such file",
        "12:30.mp4, line 3: expected KEY=VALUE; did you mean 'x'?",
        "clips/10.0.0.7/a.mp4 and runs.old/a.gpv and data.v1.2/a",
        "rtsp://camera:554/main: lost; start a URL with its scheme, such as rtsp://",
        "gpvision.plugins.motion:Best, me@example.org",
    ],
)
def test_other_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "layout",
    [
        "rtmp://host/live/key{}",
        "rtsp://host/cam/realmonitor?channel={}",
        "rtsp://host/user=a_password=b_channel={}",
    ],
)
def test_cameras_on_one_host_have_different_names(layout):
    assert safe_name(layout.format(1)) != safe_name(layout.format(2))


@pytest.mark.parametrize(
    "layout",
    [
        "rtsp://{0}:{0}@host/Streaming/101",
        "rtsp://a:x/{0}@host/Streaming/101",
        "http://host/video.cgi?user={0}&pwd={0}&channel=1",
        "http://host/video.cgi?loginuse={0}&loginpas={0}",
        "rtsp://host/user={0}_password={0}_channel=1",
    ],
)
def test_a_name_does_not_depend_on_the_password(layout):
    assert safe_name(layout.format(1234)) == safe_name(layout.format(4321))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gpvision.save(Majority().fit([np.zeros((4, 4), np.uint8)] * 2, ["a", "b"]), "m.gpv")
    return tmp_path


@pytest.mark.parametrize(
    "url", ["rtmp://camera/live/SECRET", "camera/a.cgi?password=SE CRET", "10.0.0.7/live/SECRET"]
)
@pytest.mark.parametrize(
    "command",
    [
        "apply URL m.gpv --csv a.csv",
        "apply m.gpv URL --csv a.csv",
        "evaluate m.gpv URL",
        "train URL --task pictures --out b.gpv",
        "run config.yaml",
        "run URL",
        "list a URL",
        "URL",
    ],
)
def test_a_url_in_the_wrong_place_is_not_printed(folder, capsys, command, url):
    datasets = f"datasets: {{a: {{kind: folders, path: '{url}'}}}}"
    Path("config.yaml").write_text(f"task: pictures\n{datasets}\nmethods: {{majority: {{}}}}\n")
    with pytest.raises(SystemExit, match="2"):
        main([url if word == "URL" else word for word in command.split()])
    printed = "".join(capsys.readouterr())
    assert "~" in printed
    assert not leaks(printed)
    assert sorted(path.name for path in folder.iterdir()) == ["config.yaml", "m.gpv"]


@pytest.mark.parametrize("url", ["rtmp://camera/live/SECRET", "10.0.0.7:1935/live/SECRET"])
def test_a_url_given_as_an_output_makes_no_file(folder, url):
    write_picture("a.png", np.zeros((4, 4), np.uint8))
    with pytest.raises(InputError, match="is a URL"):
        gpvision.apply("m.gpv", "a.png", csv=url)
    assert sorted(path.name for path in folder.iterdir()) == ["a.png", "m.gpv"]


def test_nor_is_it_in_a_traceback(folder):
    for model, source in (URLS[0], "m.gpv"), ("m.gpv", Path(URLS[0])):
        with pytest.raises(InputError) as caught:
            gpvision.apply(model, source, csv="a.csv")
        assert not leaks("".join(traceback.format_exception(caught.value)))
