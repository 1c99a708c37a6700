import base64
import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from gpvision.data.frames import ArrayClip
from gpvision.data.labels import IGNORED, Labels, read_labels
from gpvision.errors import InputError
from gpvision.plugins.motion.footage import Footage
from tests.data.labels.street import CHOSEN, GROUND, assert_true, box, coco, frame, mask, yolo

PART = range(41, 71)
CHANGES = {
    "stretched": lambda pixels: cv2.resize(pixels, (240, 240), interpolation=cv2.INTER_NEAREST),
    "padded": lambda pixels: np.pad(pixels, [(10, 10), (0, 0)]),
    "mirrored": np.fliplr,
    "padded and turned": lambda pixels: np.rot90(np.pad(pixels, [(10, 10), (0, 0)])),
}


def roboflow(number, copy=0):
    return f"{number:06d}_png.rf.{1000 * copy + number:032x}"


@pytest.fixture
def export(write):
    """Write a picture and its label as Roboflow does, both changed in one way."""

    def save(name, number, change=np.asarray, light=1.0):
        write(
            f"train/images/{name}.jpg",
            cv2.convertScaleAbs(np.ascontiguousarray(change(frame(number))), alpha=light),
        )
        write(f"train/labels/{name}.txt", yolo(change(mask(number))))

    return save


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_pictures_show_how_they_were_changed(street, export, write, tmp_path, change):
    write("README.roboflow.txt", "street - v1 2024-05-01\n3 2 1\n")
    for number in CHOSEN:
        export(roboflow(number), number, change)
    assert_true(read_labels(tmp_path, street))


@pytest.mark.parametrize("name", ["street_mp4-{0:04d}_jpg.rf.{0:032x}", "{0:04d}", "day{0}x"])
def test_pictures_settle_their_frames_whatever_their_names_count(street, export, tmp_path, name):
    for count, number in enumerate(CHOSEN, start=21):
        export(name.format(count), number)
    assert_true(read_labels(tmp_path, street))


def test_what_a_cropped_picture_lacks_is_ignored(street, export, tmp_path):
    export(roboflow(10), 10, lambda pixels: pixels[:, 10:70])
    expected = mask(10)
    expected[:, :10] = expected[:, 70:] = IGNORED
    np.testing.assert_array_equal(read_labels(tmp_path, street).mask(10), expected)


def test_augmented_copies_give_one_frame_and_foreign_pictures_none(street, export, tmp_path, caplog):
    for number in CHOSEN:
        export(roboflow(number), number, np.flipud, light=1.25)
        export(roboflow(number, 1), number, np.fliplr, light=0.8)
        export(roboflow(number, 2), number, lambda pixels: np.roll(pixels, 9, axis=1))
    export(roboflow(7), 7, lambda pixels: np.maximum(pixels, mask(50, 200)))
    assert_true(read_labels(tmp_path, street))
    assert "left out 1 " in caplog.text
    with pytest.raises(InputError, match="none of its pictures"):
        read_labels(tmp_path, ArrayClip([GROUND.astype(np.uint8)] * 9))


def test_a_picture_within_a_labelme_file_settles_its_frame(street, write):
    x, y, width, height = box(37)
    shape = {"label": "cart", "shape_type": "rectangle", "points": [[x, y], [x + width, y + height]]}
    picture = base64.b64encode(cv2.imencode(".png", frame(37))[1]).decode()
    content = {"shapes": [shape], "imagePath": "snapshot.png", "imageData": picture}
    assert_true(read_labels(write("snapshot.json", json.dumps(content)), street), [37])


def test_roboflows_masks_lie_beside_their_pictures(street, write, tmp_path):
    for number, split in zip(CHOSEN, ["train", "train", "train", "valid", "test"], strict=True):
        write(f"{split}/{roboflow(number)}.jpg", CHANGES["padded"](frame(number)))
        write(f"{split}/{roboflow(number)}_mask.png", CHANGES["padded"](mask(number, 1)))
        write(f"{split}/_classes.csv", "Pixel Value, Class\n0, background\n1, cart\n")
    assert_true(read_labels(tmp_path, street, ["cart"]))


def test_copies_without_pictures_must_agree(street, write, tmp_path):
    for number in CHOSEN:
        for copy in range(3):
            write(f"train/labels/{roboflow(number, copy)}.txt", yolo(mask(number)))
    assert_true(read_labels(tmp_path, street))
    write(f"train/labels/{roboflow(14, 1)}.txt", yolo(np.fliplr(mask(14))))
    with pytest.raises(InputError, match="augmented copies"):
        read_labels(tmp_path, street)


@pytest.mark.parametrize("change", ["stretched", "padded"])
def test_without_pictures_the_video_shows_how_splits_were_resized(street, clip, write, tmp_path, change):
    for split, numbers in {"train": CHOSEN[:2], "valid": CHOSEN[2:3], "test": CHOSEN[3:4]}.items():
        masks = {f"{roboflow(number)}.jpg": CHANGES[change](mask(number)) for number in numbers}
        write(f"{split}/_annotations.coco.json", coco(masks))
    assert_true(read_labels(tmp_path, street), CHOSEN[:4])
    with pytest.raises(InputError, match="stretched, padded or cropped"):
        read_labels(tmp_path, clip)


def test_without_pictures_the_video_shows_that_fractions_are_of_a_padded_picture(street, write, tmp_path):
    for number in CHOSEN:
        write(f"{roboflow(number)}.txt", yolo(CHANGES["padded"](mask(number))))
    assert_true(read_labels(tmp_path, street))


@pytest.mark.parametrize("name", ["street_mp4-{:04d}_jpg.rf.ab12.txt", "{:04d}.txt"])
def test_counts_of_samples_without_pictures_are_refused(street, write, tmp_path, name):
    for count, number in enumerate(range(5, 120, 9), start=1):
        write(name.format(count), yolo(mask(number)))
    with pytest.raises(InputError, match=r"samples of .*with their pictures"):
        read_labels(tmp_path, street)


def test_cvats_mot_of_picked_pictures_is_refused_if_it_counts_them(street, write, tmp_path):
    write("gt/labels.txt", "cart")
    rows = ("{},1,{},{},{},{},1,1,1".format(count, *box(9 * count)) for count in range(1, 13))
    write("gt/gt.txt", "\n".join(rows))
    with pytest.raises(InputError, match="count samples"):
        read_labels(tmp_path, street)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("name", ["frame_{:06d}.png", "{:06d}.png", "labels/train/frame_{:06d}.txt"])
@pytest.mark.parametrize("numbers", [PART, CHOSEN, range(1, 31)], ids=["part", "picked", "start"])
def test_the_video_shows_where_numbers_start(street, write, tmp_path, numbers, name, first):
    for number in numbers:
        write(name.format(number - 1 + first), mask(number) if name.endswith("png") else yolo(mask(number)))
    assert_true(read_labels(tmp_path, street), numbers)


def test_part_of_a_cvat_video_is_refused_where_nothing_moves(clip, write, tmp_path):
    for number in range(61, 71):
        write(f"frame_{number:06d}.png", mask(number))
    with pytest.raises(InputError, match="counts from 0 or from 1"):
        read_labels(tmp_path, clip)


def test_label_studios_brushed_pictures_name_no_frame(street, write):
    path = write("task-1-annotation-1-by-1-tag-cart-0.png", mask(14))
    with pytest.raises(InputError, match=r"hold no frame.*as JSON"):
        read_labels(path.parent, street)


def test_labels_in_stored_pixels_are_widened_with_the_video(write):
    wide = ArrayClip([np.zeros((60, 160), np.uint8)] * 3)
    wide.display = SimpleNamespace(pixel_aspect=2.0, transposed=False)
    for path in (write("gt.txt", "1,1,5,5,14,10"), write("masks/1.png", mask(1)).parent):
        assert read_labels(path, wide).boxes(1).tolist() == [[10, 5, 28, 10]]


def test_transposed_masks_are_refused(street):
    with pytest.raises(InputError, match=r"\(60, 80\), but the masks have \(80, 60\)"):
        Footage(street, Labels.from_masks({14: mask(14).T}))
