"""Whole exports of each tool, laid out as they come."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

from gpvision.data.labels import IGNORED, MOVING, read_labels
from gpvision.errors import InputError
from tests.data.labels.street import CHOSEN, HEIGHT, WIDTH, assert_true, box, mask, yolo

SIZE = {"original_width": WIDTH, "original_height": HEIGHT}


def voc(number=None, origin=(0, 0), database="Unknown", more=""):
    thing = ""
    if number:
        x, y, width, height = box(number)
        corners = {
            "xmin": x + origin[0],
            "ymin": y + origin[0],
            "xmax": x + width + origin[1],
            "ymax": y + height + origin[1],
        }
        bounds = "".join(f"<{key}>{value}</{key}>" for key, value in corners.items())
        thing = f"<object><name>cart</name><bndbox>{bounds}</bndbox>{more}</object>"
    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    return f"<annotation><source><database>{database}</database></source>{size}{thing}</annotation>"


def percentages(number):
    values = 100 * np.array(box(number)) / (WIDTH, HEIGHT, WIDTH, HEIGHT)
    return dict(zip(("x", "y", "width", "height"), values.tolist(), strict=True))


def task(name, *values, **more):
    return {
        "id": name,
        "data": {"image": name},
        "annotations": [{"result": [{"value": each} | SIZE for each in values]} | more],
    }


def table(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(
        {key: json.dumps(cell) if isinstance(cell, dict | list) else cell for key, cell in row.items()}
        for row in rows
    )
    return text.getvalue()


def studio():
    upload = "/data/upload/1/0a1b2c3d-{:06d}.png".format
    tasks = [task(upload(number), percentages(number) | {"rectanglelabels": ["cart"]}) for number in CHOSEN]
    tasks[0]["annotations"].append({"id": -1, "result": []})
    tasks[1]["data"]["image"] = f"https://bucket/day%202/{CHOSEN[1]}.png?signature=99"
    tasks[2]["data"]["image"] = f"/data/local-files/?d=day2%5C{CHOSEN[2]}.png"
    skipped = [task(upload(2), was_cancelled=True), {"data": {"image": upload(3)}, "annotations": []}]
    return json.dumps(tasks + skipped)


def studio_min():
    return [
        {
            "image": f"/data/upload/1/0a1b2c3d-{number:06d}.png",
            "id": number,
            "box": [percentages(number) | SIZE],
            "label": [percentages(number) | SIZE | {"labels": ["cart"]}],
            "annotator": 1,
            "annotation_id": number,
        }
        for number in CHOSEN
    ]


def rectangle(number):
    return {"name": "rect"} | dict(zip(("x", "y", "width", "height"), box(number), strict=True))


def via():
    regions = {
        number: [{"shape_attributes": rectangle(number), "region_attributes": {"note": "x", "type": "cart"}}]
        for number in CHOSEN
    }
    return {
        f"{number}.png99": {"filename": f"{number}.png", "regions": each}
        for number, each in (regions | {2: []}).items()
    }


def via_rows():
    shapes = {number: rectangle(number) for number in CHOSEN} | {2: {}}
    return [
        {
            "filename": f"{number}.png",
            "region_shape_attributes": shape,
            "region_attributes": {"kind": {"cart": True}},
        }
        for number, shape in shapes.items()
    ]


def createml(number):
    x, y, width, height = box(number)
    centred = {"x": x + width / 2, "y": y + height / 2, "width": width, "height": height}
    return json.dumps(
        [{"image": f"{number}.png", "annotations": [{"label": "cart", "coordinates": centred}]}]
    )


def tensorflow_row(number):
    x, y, width, height = box(number)
    corners = {"xmin": x, "ymin": y, "xmax": x + width, "ymax": y + height}
    return {"filename": f"{number}.png", "width": WIDTH, "height": HEIGHT, "class": "cart"} | corners


def paletted(number):
    picture = Image.fromarray(mask(number, 1))
    picture.putpalette([0, 0, 0, 128, 0, 0])
    return picture


def each(name, content, offset=0):
    return {name.format(number + offset): content(number) for number in CHOSEN}


CVAT_LISTS = {
    "labelmap.txt": "# label:color_rgb:parts:actions\ncart:128,0,0::\n",
    "ImageSets/Main/default.txt": "a",
}
EXPORTS = {
    "labelimg": each("{:06d}.xml", voc),
    "voc-challenge": each("Annotations/{}.xml", lambda number: voc(number, (1, 0), "The VOC2007 Database")),
    "voc-roboflow": each(
        "export/train/{}_png.rf.ab12.xml", lambda number: voc(number, (1, 1), "roboflow.ai")
    ),
    "voc-cvat": each("Annotations/frame_{:06d}.xml", voc, -1)
    | {"Annotations/frame_000000.xml": voc()}
    | CVAT_LISTS,
    "voc-cvat-boxes-and-masks": each(
        "Annotations/{}.xml", lambda number: voc(number if number < 70 else None)
    )
    | {f"SegmentationClass/{number}.png": paletted(number) for number in CHOSEN[2:]}
    | CVAT_LISTS,
    "voc-labelme": each("SegmentationClassPNG/{}.png", paletted)
    | each("SegmentationClass/{}.npy", str)
    | {"class_names.txt": "_background_\ncart"},
    "yolo-2017": each("labels/train2017/{}.txt", lambda number: yolo(mask(number)))
    | {"data.yaml": "names: [cart]"},
    "studio": {"project-1.json": studio()},
    "studio-min": {"project-1.json": json.dumps(studio_min())},
    "studio-csv": {"project-1.csv": table(studio_min())},
    "via": {"via.json": json.dumps(via())},
    "via-project": {"via.json": json.dumps({"_via_settings": {}, "_via_img_metadata": via()})},
    "via-csv": {"via.csv": table(via_rows())},
    "createml": each("{}.json", createml),
    "tensorflow": {"train/_annotations.csv": table([tensorflow_row(number) for number in CHOSEN])},
    "motchallenge": {
        "gt/gt.txt": "".join(
            "{},1,{},{},{},{},1\n".format(number, *np.add(box(number), (1, 1, 0, 0))) for number in CHOSEN
        )
    },
    "mot-with-a-semicolon": {
        "gt.txt": "frame,id,x,y,width,height,note\n"
        + "".join("{},1,{},{},{},{},cart; red\n".format(number, *box(number)) for number in CHOSEN)
    },
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_true_labels(street, write, tmp_path, name):
    for relative, content in EXPORTS[name].items():
        write(relative, content)
    assert_true(read_labels(tmp_path, street, None if name.startswith("mot") else ["cart"]))


def test_classes_that_a_model_names_need_not_all_be_there(street, write):
    assert_true(read_labels(write("a.json", studio()), street, ["cart", "bus"], strict=False))
    assert_true(read_labels(write("m/14.png", mask(14)).parent, street, ["bus"], strict=False), [14])
    with pytest.raises(InputError, match="class 'bus'"):
        read_labels(write("a.json", studio()), street, ["bus"], strict=False)


def test_a_difficult_object_is_ignored(street, write, tmp_path):
    write("14.xml", voc(14))
    write("37.xml", voc(37, more="<difficult>1</difficult>"))
    np.testing.assert_array_equal(read_labels(tmp_path, street).mask(37), mask(37, IGNORED))


def test_mots_marks_ignored_areas_with_10000(street, write):
    path = write("instances/14.png", mask(14, 2001, np.uint16) + mask(37, 10000, np.uint16))
    np.testing.assert_array_equal(read_labels(path.parent, street).mask(14), mask(14) + mask(37, IGNORED))


def packed(values):
    """Label Studio's run lengths: one literal row for the first pixel, and then a run for each stretch."""
    bits = f"{len(values):032b}{7:05b}" + "".join(f"{width - 1:04b}" for width in (3, 4, 8, 16))
    bits += "000011" + "".join(f"{value:08b}" for value in values[:4])
    for run in np.split(values[4:], np.flatnonzero(np.diff(values[4:])) + 1):
        bits += f"111{len(run) - 1:016b}{run[0]:08b}"
    return np.packbits([int(bit) for bit in bits]).tolist()


@pytest.mark.parametrize(
    ("value", "bounds", "area", "outlined"),
    [
        ({"x": 50, "y": 10, "width": 25, "height": 20, "rotation": 90}, [28, 6, 12, 20], 240, False),
        ({"points": [[0, 0], [50, 0], [0, 50]]}, [0, 0, 40, 30], 600, True),
        ({"x": 50, "y": 50, "radiusX": 25, "radiusY": 10, "rotation": 90}, [34, 10, 12, 40], 377, True),
        ({"format": "rle", "rle": packed(mask(14).ravel().repeat(4))}, box(14), 140, True),
    ],
    ids=["turned", "polygon", "ellipse", "brush"],
)
def test_label_studios_shapes(clip, write, value, bounds, area, outlined):
    key_point = {"x": 1, "y": 1, "width": 0.5}
    labels = read_labels(
        write("a.json", json.dumps([task("5.png", value, key_point, {"choices": ["day"]})])), clip
    )
    np.testing.assert_allclose(labels.boxes(5), [bounds], atol=1e-6)
    assert (labels.mask(5) == MOVING).sum() == pytest.approx(area, rel=0.02) and labels.outlined == outlined


@pytest.mark.parametrize(
    ("timing", "frames"),
    [({"framesCount": 100}, (11, 21, 26)), ({"framesCount": 80, "duration": 4}, (9, 17, 21))],
)
def test_label_studios_tracks_follow_its_own_frame_rate(clip, write, timing, frames):
    keys = [
        {"frame": frame, "x": x, "y": 0, "width": 10, "height": 10, "enabled": enabled}
        for frame, x, enabled in zip(frames, (0, 50, 25), (True, False, True), strict=True)
    ]
    labels = read_labels(write("a.json", json.dumps([task("street.mp4", {"sequence": keys} | timing)])), clip)
    lefts = {number: labels.boxes(number)[:, 0].tolist() for number in (11, 16, 21, 22, 26, 100)}
    assert lefts == {11: [0], 16: [20], 21: [40], 22: [], 26: [20], 100: [20]} and labels.numbers[0] == 11


def test_vias_outlines(clip, write):
    shapes = [
        {"name": "polygon", "all_points_x": [0, 9, 0], "all_points_y": [0, 0, 9]},
        {"name": "circle", "cx": 20, "cy": 20, "r": 5},
        {"name": "ellipse", "cx": 50, "cy": 30, "rx": 10, "ry": 4, "theta": np.pi / 2},
        {"name": "point", "cx": 1, "cy": 1},
    ]
    regions = {str(index): {"shape_attributes": shape} for index, shape in enumerate(shapes)}
    labels = read_labels(write("a.json", json.dumps({"5": {"filename": "5.png", "regions": regions}})), clip)
    np.testing.assert_allclose(labels.boxes(5), [[0, 0, 9, 9], [15, 15, 10, 10], [46, 20, 8, 20]])
