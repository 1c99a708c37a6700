import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from gpvision.data.labels import IGNORED, MOVING, read_labels
from gpvision.errors import InputError

BOX = {"bbox": [10, 20, 30, 10], "segmentation": []}
BY_CVAT = {"attributes": {"occluded": False}}
# Rows 20 to 29 of columns 10 to 12, and rows 20 to 24 of column 13.
RUNS = [620, 10, 50, 10, 50, 10, 50, 5, 3995]
COMPRESSED_RUNS = "\\c0:b10000KYk3"  # As pycocotools writes them.


def coco(annotations, names=("000005.png", "000009.png")):
    return json.dumps(
        {
            "images": [
                {"id": at, "file_name": name, "width": 80, "height": 60} for at, name in enumerate(names)
            ],
            "categories": [{"id": 7, "name": "car"}, {"id": 8, "name": "person"}],
            "annotations": [{"image_id": 0, "category_id": 7} | annotation for annotation in annotations],
        }
    )


def labelme(picture, *shapes, width=80):
    drawn = [{"label": label, "shape_type": kind, "points": points} for label, kind, points in shapes]
    return {"shapes": drawn, "imagePath": picture, "imageData": None, "imageHeight": 60, "imageWidth": width}


def test_coco_goes_by_file_names_and_a_listed_picture_may_be_empty(clip, write, tmp_path):
    person = {"category_id": 8, "bbox": [0, 0, 5, 5]}
    write("annotations/instances_default.json", "\ufeff" + coco([BOX, person]))
    labels = read_labels(tmp_path, clip, ["car"])
    assert list(labels.numbers) == [5, 9] and not labels.outlined
    assert labels.boxes(5).tolist() == [[10, 20, 30, 10]] and not labels.mask(9).any()


@pytest.mark.parametrize("counts", [RUNS, COMPRESSED_RUNS])
def test_coco_run_lengths_go_down_the_columns(clip, write, counts):
    labels = read_labels(
        write("a.json", coco([{"segmentation": {"size": [60, 80], "counts": counts}}])), clip
    )
    expected = np.zeros((60, 80))
    expected[20:30, 10:13] = expected[20:25, 13] = MOVING
    np.testing.assert_array_equal(labels.mask(5), expected)
    assert labels.outlined and labels.boxes(5).tolist() == [[10, 20, 4, 10]]


def test_coco_polygons_in_parts_are_one_object_and_upright_ones_are_boxes(clip, write):
    parts = read_labels(
        write("a.json", coco([{"segmentation": [[0, 0, 9, 0, 0, 9], [20, 0, 29, 0, 29, 9]]}])), clip
    )
    assert parts.outlined and parts.boxes(5).tolist() == [[0, 0, 29, 9]] and not parts.mask(5)[:, 10:20].any()
    assert not read_labels(
        write("b.json", coco([{"segmentation": [[1, 1, 9, 1, 9, 5, 1, 5]]}])), clip
    ).outlined


@pytest.mark.parametrize(("origin", "value"), [({}, IGNORED), (BY_CVAT, MOVING)])
def test_a_coco_crowd_is_ignored_unless_it_is_a_brushed_mask_from_cvat(clip, write, origin, value):
    crowd = {"iscrowd": 1, "segmentation": {"size": [60, 80], "counts": RUNS}} | origin
    labels = read_labels(write("a.json", coco([{"bbox": [50, 0, 5, 5]}, crowd])), clip)
    assert labels.mask(5)[22, 11] == value


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["frame_000005.png", "frame_000009.png"], [5, 9]),
        (["frame_000005.PNG", "frame_000000.PNG"], [6]),
        (["000005_png.rf.77ab01.jpg", "C:\\day 2\\3fa85f64-000009.png"], [5, 9]),
    ],
)
def test_names_as_tools_change_them(clip, write, names, numbers):
    assert list(read_labels(write("a.json", coco([BOX], names)), clip).numbers) == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (coco([BOX | BY_CVAT], ["frame_000005.png"]), "cannot tell whether frame_000005.png counts from 0"),
        (coco([BOX], ["street.png"]), "street.png is no frame of street.mp4"),
        (coco([BOX | {"image_id": 4}]), "annotations.0: no image has the id 4"),
        (coco([{"bbox": [1, 2, "wide", 4]}]), "annotations.0.bbox.2"),
        (coco([{"segmentation": {"size": [60, 80], "counts": [1, 2]}}]), "do not add up"),
        (coco([{"segmentation": [[1, 2, 3]]}]), "3 or more pairs"),
        (coco([BOX]).replace("80", "40"), "labelled at 40×60"),
        (coco([]), "no object"),
        (coco([BOX])[:-9], "not valid JSON"),
        ("[]", "neither COCO"),
        (
            json.dumps(labelme("1.png", ("car", "cuboid", [[0, 0], [1, 1]]))),
            "shapes.0: cannot read this cuboid",
        ),
        (json.dumps(labelme("1.png", width=40)), "labelled at 40×60"),
    ],
)
def test_bad_files_are_refused_with_the_place(clip, write, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(write("a.json", text), clip)


def test_labelme_files_beside_their_pictures(clip, write, tmp_path):
    car, sign = ("car", "rectangle", [[40, 30], [10, 20]]), ("car", "point", [[1, 1]])
    ball, unsure = (
        ("ball", "circle", [[60, 40], [66, 48]]),
        ("__ignore__", "polygon", [[0, 0], [9, 0], [0, 9]]),
    )
    write("000003.json", json.dumps(labelme("..\\frames\\000003.png", car, sign, ball, unsure)))
    write("000008.JSON", json.dumps(labelme("000008.png")))
    write("000020.png", np.zeros((60, 80), np.uint8))
    write("settings.json", "{}")
    labels = read_labels(tmp_path, clip)
    assert list(labels.numbers) == [3, 8] and not labels.mask(8).any()
    np.testing.assert_allclose(labels.boxes(3), [[10, 20, 30, 10], [50, 30, 20, 20]])
    balls = read_labels(tmp_path, clip, ["ball"])
    assert balls.outlined and balls.mask(3)[[1, 25, 40], [1, 20, 60]].tolist() == [IGNORED, 0, MOVING]


def test_a_labelme_mask_is_a_png_within_its_box(clip, write):
    png = io.BytesIO()
    Image.fromarray(np.eye(3, dtype=np.uint8)).save(png, "PNG")
    content = labelme("4.png", ("car", "mask", [[10, 20], [12, 22]]))
    content["shapes"][0]["mask"] = base64.b64encode(png.getvalue()).decode()
    mask = read_labels(write("4.json", json.dumps(content)), clip).mask(4)
    assert np.argwhere(mask).tolist() == [[20, 10], [21, 11], [22, 12]]


def test_cvats_turned_box_is_turned(clip, write):
    labels = read_labels(write("a.json", coco([BOX | {"attributes": {"rotation": 40.0}}])), clip)
    assert labels.mask(5)[[33, 21], [33, 38]].tolist() == [MOVING, 0] and not labels.outlined
    assert (labels.mask(5) == MOVING).sum() == pytest.approx(300, rel=0.05)


def test_a_background_shape_is_a_hole_unless_it_would_hide_an_object(clip, write):
    car = ("car", "rectangle", [[10, 20], [40, 30]])
    hole, whole = (
        ("_background_", "rectangle", points) for points in ([[15, 22], [20, 26]], [[0, 0], [80, 60]])
    )
    labels = read_labels(write("5.json", json.dumps(labelme("5.png", car, hole, whole))), clip)
    assert (labels.mask(5) == MOVING).sum() == 300 - 20 and labels.boxes(5).tolist() == [[10, 20, 30, 10]]
