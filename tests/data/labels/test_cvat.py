import numpy as np
import pytest

from gpvision.data.labels import MOVING, read_labels
from gpvision.errors import InputError

BOX = '<box label="car" xtl="10" ytl="20" xbr="40" ybr="30"/>'


def document(mode, body, meta=""):
    labels = "".join(f"<label><name>{name}</name></label>" for name in ("car", "bus", "person"))
    task = f"<task><mode>{mode}</mode><labels>{labels}</labels>{meta}</task>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations><meta>{task}</meta>{body}</annotations>'


def image(index, name, shapes=""):
    return f'<image id="{index}" name="{name}" width="80" height="60">{shapes}</image>'


def track(*keys):
    boxes = (
        f'<box frame="{frame}" outside="{outside}" xtl="{x}" ytl="0" xbr="{x + 10}" ybr="10"/>'
        for frame, x, outside in keys
    )
    return f'<track id="0" label="car">{"".join(boxes)}</track>'


def test_pictures_go_by_their_names_and_may_be_empty(clip, write):
    person = '<polygon label="person" points="50,10;60,10;60,40"/><points label="car" points="1,1"/>'
    body = image(0, "000012.png", BOX + person) + image(1, "day/frame_000040.png")
    path = write("annotations.xml", document("annotation", body))
    labels = read_labels(path.parent, clip)
    assert list(labels.numbers) == [12, 40] and not labels.outlined and not labels.mask(40).any()
    assert read_labels(path, clip, ["car", "bus"]).boxes(12).tolist() == [[10, 20, 30, 10]]
    people = read_labels(path, clip, ["person"])
    assert people.outlined and (people.mask(12) == MOVING).sum() == pytest.approx(150, abs=5)


def test_a_video_exported_as_pictures_counts_from_zero(clip, write):
    body = "".join(image(index, f"frame_{index:06d}", BOX * (index in (21, 27))) for index in range(20, 30))
    assert list(read_labels(write("a.xml", document("interpolation", body)), clip).numbers) == [22, 28]


def test_tracks_are_interpolated_and_pause_while_outside(clip, write):
    body = track((2, 0, 0), (6, 40, 0), (7, 40, 1), (9, 5, 0), (10, 5, 0), (11, 5, 1))
    labels = read_labels(write("a.xml", document("interpolation", body)), clip)
    lefts = {number: labels.boxes(number)[:, 0].tolist() for number in labels.numbers}
    assert lefts == {3: [0], 4: [10], 5: [20], 6: [30], 7: [40], 8: [], 9: [], 10: [5], 11: [5]}


def test_frames_that_the_task_skipped_are_unlabelled(clip, write):
    text = document(
        "interpolation", track((0, 0, 0), (5, 9, 0), (10, 9, 1)), "<frame_filter>step=5</frame_filter>"
    )
    assert list(read_labels(write("a.xml", text), clip).numbers) == [1, 6]


@pytest.mark.parametrize(
    ("shape", "box", "area"),
    [
        ('<mask label="car" rle="1, 3, 2" left="4" top="7" width="3" height="2"/>', [4, 7, 3, 2], 3),
        ('<ellipse label="car" cx="40" cy="30" rx="20" ry="10" rotation="90"/>', [30, 10, 20, 40], 628),
        (BOX.replace("/>", ' rotation="90"/>'), [20, 10, 10, 30], 300),
    ],
)
def test_other_shapes(clip, write, shape, box, area):
    labels = read_labels(write("a.xml", document("annotation", image(0, "1.png", shape))), clip)
    np.testing.assert_allclose(labels.boxes(1), [box])
    assert (labels.mask(1) == MOVING).sum() == pytest.approx(area, rel=0.02)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            document("annotation", image(0, "1.png", BOX.replace('xtl="10"', ""))),
            "image 1.png: a <box> has no xtl",
        ),
        (document("annotation", image(0, "1.png", BOX).replace("80", "160")), "labelled at 160×60"),
        (document("annotation", track((0, 0, 0))), "CVAT for images"),
        (document("interpolation", track((100, 0, 0))), "position 101"),
        (
            document(
                "interpolation", "", "<original_size><width>8</width><height>6</height></original_size>"
            ),
            "8×6",
        ),
        ("<html/>", "neither CVAT's"),
        ("<annotations>\n<image>", "line 2"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "not plain"),
    ],
)
def test_bad_files_are_refused_with_the_place(clip, write, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(write("a.xml", text), clip)


@pytest.mark.parametrize("form", ["images", "tracks"])
def test_deleted_frames_are_unlabelled(clip, write, form):
    kept = [*range(30), *range(60, 90)]
    images = "".join(image(index, f"frame_{index:06d}", BOX) for index in kept)
    body = images if form == "images" else track(*((index, 0, 0) for index in kept))
    labels = read_labels(write("a.xml", document("interpolation", body)), clip)
    assert list(labels.numbers) == [index + 1 for index in kept]


def test_a_background_shape_cuts_a_hole_in_lower_layers(clip, write):
    hole = '<box label="background" xtl="15" ytl="22" xbr="20" ybr="26" z_order="1"/>'
    labels = read_labels(write("a.xml", document("annotation", image(0, "1.png", hole + BOX))), clip, ["car"])
    assert (labels.mask(1) == MOVING).sum() == 300 - 20 and len(labels.boxes(1)) == 1
