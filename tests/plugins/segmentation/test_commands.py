"""Segmentation from files: every way of labelling, and what `train`, `apply` and `explore` write."""

import json

import cv2
import numpy as np
import pytest

import gpvision
from gpvision import InputError
from gpvision.data.class_masks import UNLABELLED, read_class_masks
from gpvision.data.pictures import read_picture, write_picture
from gpvision.plugins.segmentation.generated import dish
from tests.plugins.segmentation.conftest import QUICK

DISHES = [dish(seed, 96) for seed in range(3)]


def write_set(folder, picture_name="images/{}.png", mask_name="masks/{}.png", values=(0, 1, 2)):
    for number, (picture, mask) in enumerate(DISHES, 1):
        write_picture(folder / picture_name.format(number), picture)
        write_picture(folder / mask_name.format(number), np.array(values, np.uint8)[mask])
    return folder


@pytest.mark.parametrize(
    ("pictures", "masks"),
    [
        ("images/{}.png", "masks/{}.png"),
        ("images/{}.jpg", "ground_truth/{}_gt.png"),
        ("images/{}_training.tif", "1st_manual/{}_manual1.png"),
        ("images/image_00{}.png", "labels/mask_{}.png"),
        ("cell {}.png", "cell {}_mask.png"),
        ("{}.png", "masks/{}.png"),
        ("train/images/{}.png", "train/masks/{}.png"),
    ],
)
def test_masks_are_found_and_paired_in_the_usual_layouts(tmp_path, pictures, masks):
    names, found = read_class_masks(write_set(tmp_path, pictures, masks))
    assert names == ("1", "2")
    assert list(found) == [tmp_path / pictures.format(number) for number in (1, 2, 3)]
    np.testing.assert_array_equal(list(found.values()), [mask for _, mask in DISHES])


def test_colours_names_and_a_choice_of_classes(tmp_path):
    write_set(tmp_path, values=[(0, 0, 0), (0, 0, 255), (255, 0, 0)])
    (tmp_path / "labelmap.txt").write_text("background:0,0,0::\ncell:255,0,0::\nfibre:0,0,255::\n")
    names, masks = read_class_masks(tmp_path / "images", tmp_path / "masks")
    assert names == ("cell", "fibre")
    np.testing.assert_array_equal(masks[tmp_path / "images/2.png"], DISHES[1][1])
    names, masks = read_class_masks(tmp_path / "images/2.png", tmp_path / "masks", ["Fibre"])
    np.testing.assert_array_equal([*masks.values()], [DISHES[1][1] == 2])


def test_a_class_that_one_mask_of_many_shows_is_found(tmp_path):
    for number in range(100):
        mask = np.zeros((8, 8), np.uint8)
        mask[:2, :2], mask[5:, :2], mask[5:, 5:] = 1, 1, 2 * (number == 1)
        for folder in ("images", "masks"):
            write_picture(tmp_path / folder / f"{number}.png", mask)
    assert read_class_masks(tmp_path).names == ("1", "2")


def test_one_picture_takes_one_mask_of_any_name(tmp_path):
    write_set(tmp_path, mask_name="drawn/outline-{}.png", values=(0, 255, 85))
    names, masks = read_class_masks(tmp_path / "images/1.png", tmp_path / "drawn/outline-3.png")
    assert names == ("object",)
    np.testing.assert_array_equal([*masks.values()], [np.array([0, 1, UNLABELLED])[DISHES[2][1]]])


SQUARE, HOLE = [[10, 10], [40, 10], [40, 40], [12, 42], [10, 40]], [[20, 20], [30, 20], [25, 30]]
LINE = [[5, 70], [90, 70]]


def labelme(folder, shapes):
    drawn = [
        {"label": name, "points": each, "shape_type": "linestrip" if each is LINE else "polygon"}
        for name, each in shapes
    ]
    (folder / "1.json").write_text(json.dumps({"shapes": drawn, "imagePath": "1.png"}))


def cvat(folder, shapes):
    drawn = ""
    for name, points in shapes:
        tag, text = "polyline" if points is LINE else "polygon", ";".join(f"{x},{y}" for x, y in points)
        drawn += f'<{tag} label="{name}" points="{text}"/>'
    image = f'<image id="0" name="1.png" width="96" height="96">{drawn}</image>'
    (folder / "annotations.xml").write_text(f"<annotations>{image}</annotations>")


def via(folder, shapes):
    def region(name, points):
        xs, ys = zip(*points, strict=True)
        shape = {"name": "polyline" if points is LINE else "polygon", "all_points_x": xs, "all_points_y": ys}
        return {"shape_attributes": shape, "region_attributes": {"class": name}}

    entry = {"filename": "1.png", "regions": [region(*each) for each in shapes]}
    (folder / "via.json").write_text(json.dumps({"1.png": entry}))


@pytest.mark.parametrize("export", [labelme, cvat, via])
@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ([("cell", SQUARE), ("background", HOLE), ("crack", LINE)], [1, 0, 2, 0]),
        ([("cell", SQUARE), ("background", LINE)], [1, 1, 0, UNLABELLED]),
        ([("crack", LINE)], [0, 0, 1, 0]),
    ],
)
def test_polygons_holes_lines_and_scribbles(tmp_path, export, shapes, expected):
    for name in ("1.png", "unlabelled.png"):
        write_picture(tmp_path / name, DISHES[0][0])
    export(tmp_path, shapes)
    (mask,) = read_class_masks(tmp_path).masks.values()
    assert [mask[15, 15], mask[23, 25], mask[70, 50], mask[90, 90]] == expected


def test_a_yolo_export_is_read_whole_or_as_the_labels_of_its_pictures(tmp_path):
    for part in ("train", "valid", "test"):
        write_picture(tmp_path / part / f"images/mask-{part}.jpg", DISHES[0][0])
        (tmp_path / part / "labels").mkdir()
        (tmp_path / part / f"labels/mask-{part}.txt").write_text(
            f"{int(part == 'valid')} 0.1 0.1 0.6 0.1 0.3 0.7\n"
        )
    (tmp_path / "data.yaml").write_text("names: [cell, fibre]\n")
    names, masks = read_class_masks(tmp_path)
    assert names == ("cell", "fibre") and [mask[20, 30] for mask in masks.values()] == [1, 2]
    assert read_class_masks(tmp_path / "valid/images", tmp_path / "valid").names == ("fibre",)


def test_train_evaluate_and_apply(tmp_path):
    folder = write_set(tmp_path / "dishes")
    trained = gpvision.train(folder, tmp_path / "m.gpv", task="segmentation", overrides=QUICK | {"stages": 1})
    assert {"f_measure", "f_measure of 2"} <= trained.held_out.keys() and (tmp_path / "m-check.jpg").is_file()
    assert gpvision.evaluate(tmp_path / "m.gpv", folder / "images", folder / "masks")["f_measure"] > 0.4

    outputs = {"masks": tmp_path / "found", "pictures": tmp_path / "drawn", "csv": tmp_path / "objects.csv"}
    rows = gpvision.apply(tmp_path / "m.gpv", folder / "images", min_size=9, **outputs).rows()
    mask, own = read_picture(tmp_path / "found/2.png", grey=True), rows[rows.source.str.endswith("2.png")]
    for value in (1, 2):
        count, _, stats, _ = cv2.connectedComponentsWithStats(np.uint8(mask == value))
        listed = own[own.label == str(value)][["x", "y", "width", "height", "area"]]
        assert count > 1 and sorted(listed.to_numpy().tolist()) == sorted(stats[1:].tolist())
    assert rows.area.min() >= 9 and rows.score.between(0.5, 1).all()
    assert (read_picture(tmp_path / "drawn/2.png") != DISHES[1][0]).any()
    with pytest.raises(InputError, match="--overwrite"):
        gpvision.apply(tmp_path / "m.gpv", folder / "images", masks=folder / "masks")


def test_the_explorer_shows_each_filter_and_team_at_work(model, tmp_path):
    page = gpvision.explorer(model, on=write_set(tmp_path) / "images")
    assert all(name in page for name in [*model.filter_trees(), *model.network_.teams])
    trees = model.filter_trees(DISHES[0][0])
    assert all(root.values.ndim == 2 and np.ptp(root.values) > 0 for root in trees.values())


def test_train_without_a_task_tells_stills_from_video(tmp_path):
    with pytest.raises(InputError, match=r"do not look like video.*--task segmentation"):
        gpvision.train(write_set(tmp_path) / "images", tmp_path / "m.gpv", labels=tmp_path / "masks")


def test_mistakes_are_named(tmp_path):
    write_set(tmp_path)
    with pytest.raises(InputError, match="give them with --labels"):
        read_class_masks(tmp_path / "images")
    with pytest.raises(InputError, match="no object is of class '3'"):
        read_class_masks(tmp_path, None, ["3"])
    write_picture(tmp_path / "masks/2.png", DISHES[0][1][:50])
    with pytest.raises(InputError, match="96×50"):
        read_class_masks(tmp_path)
    write_picture(tmp_path / "masks/2.png", DISHES[1][1])
    write_picture(tmp_path / "masks/4.png", DISHES[0][1])
    with pytest.raises(InputError, match=r"no picture is named '4\.png'"):
        read_class_masks(tmp_path)
