"""No command loses a user's file."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.outputs.writers import MaskWriter, VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.errors import InputError
from gpvision.harness.requests import ApplyRequest
from gpvision.vision.watching import apply_to_clips

QUICK = {"method": "paper", "overrides": {"generations": 3, "population": 30, "window": 8, "overlap": 4}}
OUTPUTS = {"video": "v.mp4", "masks": "masks", "pictures": "marked", "clips": "clips", "csv": "c.csv"}


def square_at(number):
    mask = np.zeros((48, 96), np.uint8)
    mask[16:32, 2 * number % 80 :][:, :16] = 1
    return mask


def frames(count):
    texture = np.random.default_rng(0).integers(120, 255, (count, 48, 96), np.uint8)
    return [square_at(number) * texture[number - 1] for number in range(1, count + 1)]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for name, count in (("long.mp4", 150), ("a.mp4", 30), ("b.mp4", 20), ("set/video.mp4", 10)):
        with VideoWriter(folder / name, 25) as video:
            for pixels in frames(count):
                video.write(pixels)
    for number, pixels in enumerate(frames(30), 1):
        write_picture(folder / f"frames/{number}.png", pixels)
    for number in range(10, 30, 3):
        write_picture(folder / f"labels/{number}.png", square_at(number) > 0)
    write_picture(folder / "zone.png", square_at(1) > 0)
    gpvision.train(folder / "a.mp4", folder / "m.gpv", labels=folder / "labels", **QUICK)
    return folder


@pytest.fixture(autouse=True)
def folder(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "work"))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(message, command, *arguments, **options):
    before = contents()
    with pytest.raises(InputError, match=message):
        command(*arguments, **options)
    assert contents() == before


@pytest.mark.parametrize("option", ["video", "csv", "events"])
@pytest.mark.parametrize("inputs", [["b.mp4"], ["b.mp4", "long.mp4"]])
def test_footage_is_kept_when_the_outputs_name_is_forgotten(option, inputs):
    refused(r"a\.mp4 exists.*--overwrite", gpvision.apply, "m.gpv", inputs, **{option: "a.mp4"})


@pytest.mark.parametrize("overwrite", [{}, {"overwrite": True}])
def test_a_model_page_or_export_never_replaces_another_kind_of_file(overwrite):
    model = gpvision.load("m.gpv")
    refused("is not a model", gpvision.train, "a.mp4", "b.mp4", labels="labels", **QUICK, **overwrite)
    refused("is not a model", gpvision.save, model, "b.mp4", **overwrite)
    refused("is not a page", gpvision.explorer, model, "m.gpv", **overwrite)
    refused("is not C code", gpvision.export, "m.gpv", "b.mp4", to="c", **overwrite)


@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("python", "e.py"),
        ("sympy", "e.py"),
        ("c", "e.c"),
        ("latex", "e.tex"),
        ("dot", "e.dot"),
        ("gpv", "e.gpv"),
    ],
)
def test_an_export_replaces_an_earlier_one_but_not_the_users_own_work(to, name):
    Path(name).write_text("written by hand")
    refused("--overwrite", gpvision.export, "m.gpv", name, to=to)
    gpvision.export("m.gpv", name, to=to, overwrite=True)
    gpvision.export("m.gpv", name, to=to)
    assert b"by hand" not in Path(name).read_bytes()


def test_a_page_and_a_model_are_made_again_unasked():
    Path("m.gpv").write_bytes(Path("m.gpv").read_bytes()[:100])
    gpvision.train("a.mp4", "m.gpv", labels="labels", **QUICK)
    for _ in range(2):
        gpvision.explorer("m.gpv", "page.html", on="a.mp4", labels="labels")
    assert "gpvision explorer" in Path("page.html").read_text("utf-8")


def test_the_check_picture_takes_no_users_picture_and_joins_no_inputs_frames():
    shutil.copy("m-check.jpg", "door-check.jpg")
    refused(r"door-check\.jpg exists", gpvision.train, "a.mp4", "door.gpv", labels="labels", **QUICK)
    refused("among the frames", gpvision.train, "frames", "frames/m.gpv", labels="labels", **QUICK)


@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        ("set", {"csv": "set/video.mp4"}),
        ("frames", {"csv": "frames/3.png"}),
        ("a.mp4", {"video": "hard.mp4"}),
        ("a.mp4", {"video": "soft.mp4"}),
        ("soft.mp4", {"video": "a.mp4"}),
        ("a.mp4", {"video": "new/../a.mp4"}),
        ("a.mp4", {"csv": "m.gpv"}),
        ("a.mp4", {"csv": "zone.png", "ignore": ["zone.png"]}),
        ("a.mp4", {"masks": "old", "ignore": ["old/bin000099.png"]}),
        (["a.mp4", "out-a.mp4"], {"video": "out.mp4"}),
    ],
)
def test_an_input_is_not_written_to_under_any_name(inputs, options):
    os.link("a.mp4", "hard.mp4")
    Path("soft.mp4").symlink_to("a.mp4")
    shutil.copy("b.mp4", "out-a.mp4")
    MaskWriter("old").write(99, square_at(1))
    refused("already an input", gpvision.apply, "m.gpv", inputs, overwrite=True, **options)


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("holds pictures that are an input", {"masks": "frames"}),
        ("among the frames", {"video": "frames/video.mp4"}),
        ("already an output", {"csv": "c.csv", "events": "./c.csv"}),
        ("is a folder", {"csv": "out", "video": "out/v.mp4"}),
        ("within a file", {"video": "v.mp4", "csv": "v.mp4/c.csv"}),
        ("is a URL", {"video": "rtmp://127.0.0.1/live/KEY.mp4"}),
        ("is a file", {"masks": "b.mp4"}),
        ("cannot be written", {"video": "b.mp4/v.mp4", "csv": "a.mp4"}),
        ("this kind of video", {"video": "v.avi", "csv": "a.mp4"}),
    ],
)
def test_a_bad_place_is_refused_before_anything_is_written(message, options):
    refused(message, gpvision.apply, "m.gpv", "frames", overwrite=True, **options)


def test_frames_go_neither_among_an_inputs_nor_over_labelled_ones():
    refused("holds pictures that are an input", gpvision.frames, "frames", "frames", 3)
    first = gpvision.frames("a.mp4", "chosen", 3)
    refused("may have been labelled", gpvision.frames, "b.mp4", "chosen", 2)
    assert gpvision.frames("a.mp4", "chosen", 3, overwrite=True) == first


def test_masks_are_replaced_only_when_asked_and_then_as_a_whole():
    gpvision.apply("m.gpv", "a.mp4", masks="set/masks")
    Path("set/masks/notes.png").write_text("mine")
    refused(r"bin000001\.png exists", gpvision.apply, "m.gpv", "set", masks="set/masks")
    gpvision.apply("m.gpv", "set", masks="set/masks", overwrite=True)
    expected = {"notes.png", *(f"bin{number:06d}.png" for number in range(1, 11))}
    assert {path.name for path in Path("set/masks").iterdir()} == expected


def test_each_inputs_own_outputs_are_checked_before_the_first_is_written():
    MaskWriter("masks/b").write(1, square_at(1))
    shutil.copy("long.mp4", "v-b.mp4")
    refused("--overwrite", gpvision.apply, "m.gpv", ["a.mp4", "b.mp4"], masks="masks")
    refused(r"v-b\.mp4 exists", gpvision.apply, "m.gpv", ["a.mp4", "b.mp4"], video="v.mp4")


def test_a_run_that_fails_puts_back_what_it_was_to_overwrite(monkeypatch):
    gpvision.apply("m.gpv", "b.mp4", **OUTPUTS)
    write = MaskWriter.write

    def fail_late(writer, number, mask):
        if number == 28:
            raise InputError("the disk is full")
        write(writer, number, mask)

    monkeypatch.setattr(MaskWriter, "write", fail_late)
    refused("the disk is full", gpvision.apply, "m.gpv", "a.mp4", overwrite=True, **OUTPUTS)


def test_a_live_run_that_starts_again_adds_to_what_is_there():
    clip, table = ArrayClip(frames(30)), Path(OUTPUTS["csv"])
    clip.live, states = True, [contents()]
    for _ in range(3):
        request = ApplyRequest((), **{name: Path(path) for name, path in OUTPUTS.items()})
        apply_to_clips(gpvision.load("m.gpv"), [clip], request)
        states.append(contents())
    assert len(list(Path("clips").rglob("*.mp4"))) == len(list(Path().glob("v*.mp4"))) == 3
    assert len(list(Path("masks").rglob("*.png"))) == len(list(Path("marked").rglob("*.jpg"))) == 90
    assert all(states[3][path].startswith(content) for path, content in states[1].items())
    assert len(pd.read_csv(table)) == 3 * (states[1][table].count(b"\n") - 1) > 0


KILLED = """
import os, sys, gpvision
from gpvision.data.outputs.writers import MaskWriter
MaskWriter.write = lambda _, number, mask: number == 140 and os.kill(os.getpid(), int(sys.argv[1]))
gpvision.apply("m.gpv", "long.mp4", video="v.mp4", clips="clips", masks="masks")
"""


@pytest.mark.parametrize(("name", "least"), [("SIGTERM", 139), ("SIGHUP", 139), ("SIGKILL", 75)])
def test_video_outlasts_a_signal(name, least):
    number = getattr(signal, name)
    assert subprocess.run([sys.executable, "-c", KILLED, str(number)]).returncode in (-number, 128 + number)
    for video in ("v.mp4", *Path("clips").iterdir()):
        assert [frame.number for frame in open_clip(video)][:least] == list(range(1, least + 1))


@pytest.mark.parametrize(
    "write",
    [
        lambda out: gpvision.apply("m.gpv", "b.mp4", csv=out),
        lambda out: gpvision.export("m.gpv", out, to="dot"),
    ],
)
def test_a_pipe_or_redirected_output_is_added_to(write):
    write("plain")
    with Path("log").open("ab", buffering=0) as log:
        log.write(b"earlier\n")
        write(f"/dev/fd/{log.fileno()}")
    assert Path("log").read_bytes() == b"earlier\n" + Path("plain").read_bytes()
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write("pipe")
        assert pipe.read() == Path("plain").read_bytes()
