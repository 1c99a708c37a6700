import pytest

from gpvision.data.picture_sets import class_files, input_files
from gpvision.errors import InputError


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_one_folder_holds_the_classes_and_several_are_the_classes(tmp_path):
    touch(tmp_path, "cat/10.png", "cat/2.JPG", "dog/park/1.png", "__MACOSX/cat/._2.JPG", ".cache/1.png")
    expected = ["cat/2.JPG", "cat/10.png", "dog/park/1.png"]
    assert [file.name for file in class_files([tmp_path])] == expected
    assert [file.name for file in class_files([tmp_path / "cat", tmp_path / "dog"])] == expected


def test_what_is_left_out_is_named(tmp_path, caplog):
    touch(tmp_path, "cat/1.png", "cat/2.heic", "cat/Thumbs.db", "loose.png", "dog/notes")
    assert len(class_files([tmp_path])) == 1
    assert all(word in caplog.text for word in ("2.heic: left out", "loose.png", "dog: holds no pictures"))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["1.png"], "no folder with pictures"),
        (["train/cat/1.png", "test/cat/1.png"], "a split and not a class"),
    ],
)
def test_other_layouts_get_a_message(tmp_path, names, message):
    touch(tmp_path, *names)
    with pytest.raises(InputError, match=message):
        class_files([tmp_path])


def test_inputs_are_files_or_folders_of_any_depth(tmp_path):
    touch(tmp_path, "a/b/1.png", "2.png")
    assert [path.name for path in input_files([tmp_path / "2.png", tmp_path / "a"])] == ["2.png", "1.png"]
    with pytest.raises(InputError, match="no such file"):
        input_files([tmp_path / "absent"])
