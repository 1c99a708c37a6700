import numpy as np
import pytest

from gpvision.data.frames import ArrayClip
from gpvision.data.labels import read_labels
from gpvision.errors import InputError

CAR = "0 0.5 0.5 0.25 0.2\n"
PERSON = "1 0.1 0.1 0.2 0.1 0.2 0.5\n"


@pytest.mark.parametrize(
    ("folder", "name_file", "names"),
    [
        (".", "classes.txt", "\ufeffcar\r\nperson\r\n\r\n"),
        ("obj_train_data", "obj.names", "car\nperson"),
        ("labels/train", "data.yaml", "names:\n  0: car\n  1: person\n"),
        ("train/labels", "data.yaml", "nc: 2\nnames: ['car', 'person']\n"),
    ],
)
def test_layouts_and_class_names(clip, write, tmp_path, folder, name_file, names):
    name_path = write(name_file, names)
    write(f"{folder}/000004.txt", f"\ufeff{CAR}\r\n{PERSON}")
    write(f"{folder}/000009.TXT", "")
    write(f"{folder}/000020.png", np.zeros((60, 80), np.uint8))
    write(f"{folder}/notes 2.txt", "Labelled on 2 May.")
    for path in (tmp_path, tmp_path / folder, name_path):
        cars = read_labels(path, clip, ["car"])
        assert list(cars.numbers) == [4, 9] and not cars.outlined and not cars.mask(9).any()
        assert cars.boxes(4).tolist() == [[30, 24, 20, 12]]
    people = read_labels(tmp_path, clip, ["person"])
    assert people.outlined and people.boxes(4).tolist() == [[8, 6, 8, 24]]


def test_one_file_with_confidences_and_unnamed_classes(clip, write):
    labels = read_labels(write("frame_000007.txt", "3 0.5 0.5 1 1 0.93\n" + CAR), clip, ["3"])
    assert labels.boxes(7).tolist() == [[0, 0, 80, 60]]


def test_a_listed_picture_without_a_file_is_empty(clip, write, tmp_path):
    write("labels/train/000004.txt", CAR)
    write("labels/val/000030.txt", CAR)
    write("train.txt", "images/train/000004.png\nimages/train/000009.png\n")
    assert list(read_labels(tmp_path, clip).numbers) == [4, 9, 30]
    assert list(read_labels(tmp_path / "labels/val", clip).numbers) == [30]


def test_the_list_shows_that_a_cvat_video_counts_from_zero(clip, write, tmp_path):
    write("obj_train_data/frame_000004.txt", CAR)
    with pytest.raises(InputError, match="cannot tell"):
        read_labels(tmp_path, clip)
    write("train.txt", "".join(f"data/obj_train_data/frame_{index:06d}.PNG\n" for index in range(10)))
    assert list(read_labels(tmp_path, clip).numbers) == [5]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("2.txt", CAR + "0 40 30 20 12", r"2\.txt, line 2: .* from 0 to 1"),
        ("2.txt", "car 0.5 0.5 0.2 0.2", r"2\.txt, line 1: cannot read 'car"),
        ("2.txt", "0 0,5 0,5 0,2 0,2", r"2\.txt, line 1: cannot read"),
        ("2.txt", "0 0.5 0.5 0.2", r"2\.txt, line 1: YOLO lines are"),
        ("2.txt", "0 0.5 0.5 -0.2 0.2", r"2\.txt, line 1: .* negative"),
        ("200.txt", CAR, "frame 200"),
        ("data.yaml", "names: [car", r"data\.yaml: expected YAML"),
        ("data.yaml", "names: [person]\nkpt_shape: [17, 3]", "key points"),
    ],
)
def test_bad_files_are_refused_with_the_place(clip, write, tmp_path, name, text, message):
    write("1.txt", CAR)
    write(name, text)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path, clip)


def test_a_class_name_that_starts_with_a_hash_keeps_the_later_numbers(tmp_path):
    (tmp_path / "classes.txt").write_text("# names\n#1 pin\nbolt\n")
    (tmp_path / "000001.txt").write_text("1 0.5 0.5 0.5 0.5\n")
    clip = ArrayClip([np.zeros((8, 8), np.uint8)])
    assert read_labels(tmp_path, clip, ["bolt"]).mask(1).any()
