import pytest

from gpvision.data.labels import IGNORED, MOVING, read_labels
from gpvision.errors import InputError


def rows(frames):
    return "".join(f"{frame},1,10,20,30,15,1,-1,-1,-1\n" for frame in frames)


@pytest.mark.parametrize(
    "text",
    [
        "3,1,10.5,20,30,15,1,-1,-1,-1\n",
        "3,1,10.5,20,30,15",
        "\ufeff\r\n3, 1, 10.5, 20, 30, 15, 1\r\n\r\n",
        "3 1  10.5 20 30 15 1 -1 -1 -1",
        "3\t1\t10.5\t20\t30\t15",
        "Street, 2024;;\nFrame;ID;bb_left;bb_top;bb_width;bb_height\n;;;\n3;1;10,5;20;30;15",
        '"source","frame","width","height","x","y"\n"a.mp4","3","30","15","10.5","20"',
        "3.000e+00,1.000e+00,1.050e+01,2.000e+01,3.000e+01,1.500e+01",
    ],
)
def test_rows_as_people_save_them(clip, write, text):
    labels = read_labels(write("GT.TXT", text), clip)
    assert list(labels.numbers) == [3] and not labels.outlined
    assert labels.boxes(3).tolist() == [[10.5, 20, 30, 15]]
    assert (labels.mask(3) == MOVING).sum() == 450 and labels.mask(3)[20:35, 10:40].all()


@pytest.mark.parametrize("name", ["gt.txt", "gt/gt.txt", "tracks.txt", "tracks.csv"])
def test_a_data_set_folder(clip, write, tmp_path, name):
    write(name, rows([4]))
    assert list(read_labels(tmp_path, clip).numbers) == [4]


@pytest.mark.parametrize(
    ("occupied", "labelled"),
    [
        ([*range(5, 15), *range(18, 30)], range(5, 30)),
        ([5, 20, 21, 70], [5, 20, 21, 70]),
        (range(1, 30, 2), range(1, 30, 2)),
        ([1, 2, 3, 90, 91, 92], [1, 2, 3, 90, 91, 92]),
    ],
)
def test_frames_without_rows_are_empty_only_in_a_video_labelled_throughout(clip, write, occupied, labelled):
    assert list(read_labels(write("gt.txt", rows(occupied)), clip).numbers) == list(labelled)


@pytest.mark.parametrize(("first", "count", "number"), [(0, 2, 1), (500, 2, 501), (500, 502, 502)])
def test_frames_of_a_folder_that_does_not_start_at_one(folder_clip, write, first, count, number):
    frames = folder_clip([f"{first + index}.png" for index in range(4)])
    assert list(read_labels(write("gt.txt", rows([count])), frames).numbers) == [number]


def test_classes_flags_and_boxes_over_the_edge(clip, write):
    path = write(
        "gt.txt", "1,1,-5,0,15,10,1,3,1\n1,2,20,0,10,10,0,3,1\n1,3,40,0,10,10,1,1,1\n9,3,40,0,9,9,1,1,1"
    )
    cars = read_labels(path, clip, ["Car"])
    assert cars.mask(1)[5, [5, 25, 45]].tolist() == [MOVING, IGNORED, 0]
    assert cars.boxes(1).tolist() == [[0, 0, 10, 10]] and not cars.mask(9).any()
    write("labels.txt", "dog\ncow\ncat\n")
    assert len(read_labels(path, clip, ["dog", "cow"]).boxes(9)) == 1
    for classes in (["dog", "car"], ["cow"]):
        with pytest.raises(InputError, match=f"class '{classes[-1]}'; the classes present are cat, dog"):
            read_labels(path, clip, classes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows([1]) + "2,1,10,20,wide,15", "line 2: width is 'wide'"),
        ("1,1,10\n" + rows([2]), "line 1: y is ''"),
        (rows([1]) + "2,1,nan,20,5,5", "line 2: x is 'nan'"),
        (rows([1]) + "#DIV/0!,1,10,20,5,5", "line 2: frame is '#DIV/0!'"),
        (rows([0]), "line 1: .* from 1"),
        (rows([1, 101]), "101 is labelled, but is not in street.mp4"),
        ("frame,id,x1,y1,x2,y2\n1,1,5,5,9,9", "no column for width or height"),
        ("1,1,500,500,9,9", "no object"),
        ("", "no object"),
    ],
)
def test_bad_rows_are_refused_with_the_place(clip, write, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(write("gt.txt", text), clip)


def test_files_that_hold_no_labels(clip, write, tmp_path):
    (tmp_path / "wide.txt").write_text(rows([1]), encoding="utf-16")
    (tmp_path / "empty").mkdir()
    write("labels.zip", "")
    messages = {
        "wide.txt": "save it as UTF-8",
        "empty": "no labels",
        "labels.zip": "unpack",
        "gone": "no such",
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            read_labels(tmp_path / name, clip)


def test_a_semicolon_in_a_cell_drops_no_row(clip, write):
    text = "frame,id,x,y,width,height,label\n3,1,5,5,9,9,cart; red\n40,1,5,5,9,9,cart"
    assert list(read_labels(write("gt.csv", text), clip).numbers) == [3, 40]


def test_a_long_gap_within_one_track_is_unlabelled(clip, write):
    kept = [*range(1, 31), *range(61, 91)]
    assert list(read_labels(write("gt.txt", rows(kept)), clip).numbers) == kept
