import numpy as np
import pytest

from gpvision.data.pictures import write_picture
from gpvision.errors import InputError
from gpvision.plugins.faces.data.folders import FaceFolders, read_sources
from gpvision.plugins.faces.data.labels import read_photos
from gpvision.plugins.faces.geometry import usual_points

POINTS = "10 10 20 10 15 15 11 20 15 21 19 20"


@pytest.fixture
def album(tmp_path):
    for name in ("a.png", "x/b.png", "y/b.png"):
        write_picture(tmp_path / name, np.zeros((40, 40), np.uint8))
    return tmp_path


def test_boxes_find_their_pictures_by_the_end_of_the_path(album):
    (album / "boxes.csv").write_text(
        "Source;X;Y;Width;Height\nC:\\pics\\y\\b.png;0;0;20,5;20\nA.PNG;5;5;9;9\n"
    )
    assert [len(photo.faces) for photo in read_photos(album)] == [1, 0, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("landmarks.txt", f"a.png {POINTS}\na.png 1 2 3", "line 2: expected a picture's name"),
        ("landmarks.txt", f"a.png {POINTS[:-2]}nan", "line 1: expected"),
        ("landmarks.txt", f"c.png {POINTS}", "no picture is named 'c.png'"),
        ("landmarks.txt", f"b.png {POINTS}", "several pictures"),
        ("landmarks.txt", "a.png" + " 5" * 12, "both eyes"),
        ("landmarks.txt", "", "marks no face"),
        ("boxes.csv", "source,x,y,width,height\na.png,1,1,0,5", "row 2, column 'width'"),
        ("boxes.csv", "source,x,y,width,height\na.png,100,1,9,9", "outside its 40×40"),
        ("notes.txt", "", "no landmarks.txt or boxes.csv"),
    ],
)
def test_bad_labels_are_explained(album, name, content, message):
    (album / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_photos(album)[0].pixels()


def test_labelled_photos_are_their_own_scenery_with_the_faces_blanked(folders):
    examples, photo = (
        read_sources([(folders / "test", None)], []).examples(),
        read_photos(folders / "test")[0],
    )
    x, y = photo.faces[0, 2].astype(int)
    assert examples.positives.shape == (10, 40, 40)
    assert np.ptp(examples.scenery[0][y - 12 : y + 12, x - 12 : x + 12]) == 0


def test_crops_need_scenery(album):
    with pytest.raises(InputError, match="--background"):
        read_sources([(album, None)], []).examples()


def test_a_caltech_crop_is_aligned_by_its_line_of_the_landmarks(tmp_path):
    crop = np.zeros((36, 36), np.uint8)
    crop[11:13, 11:13] = 255  # The left eye of line 2.
    write_picture(tmp_path / "faces" / "caltech_web_crop_00002.png", crop)
    (tmp_path / "landmarks.txt").write_text("p.jpg 0 0 9 9 5 5 1 8\nq.jpg 100 100 160 100 130 160 130 160\n")
    (face,) = read_sources([(tmp_path, None)], [tmp_path]).examples().positives
    np.testing.assert_allclose(np.unravel_index(face.argmax(), face.shape), (14, 14), atol=1)


def test_the_test_photos_cannot_choose_the_threshold(folders):
    test = str(folders / "test")
    with pytest.raises(InputError, match="also named"):
        FaceFolders.parse({"path": test, "validation": test, "faces": [str(folders / "training")]})


def test_mit23_is_read_whole(real_data):
    photos = read_photos(real_data("faces/mit23"))
    assert (len(photos), sum(len(photo.faces) for photo in photos)) == (23, 157)


@pytest.mark.parametrize(
    "files",
    [
        {"labels/a.txt": "1 0.25 0.5 0.5 0.5\n0 0.5 0.5 1 1", "classes.txt": "person\nface"},
        {
            "a.xml": "<annotation><object><bndbox><xmin>0</xmin><ymin>10</ymin><xmax>20</xmax><ymax>30</ymax>"
            "</bndbox></object></annotation>"
        },
    ],
    ids=["yolo", "voc"],
)
def test_an_export_gives_the_faces_of_the_photos_that_it_labels(album, files):
    for name, content in files.items():
        (album / name).parent.mkdir(exist_ok=True)
        (album / name).write_text(content)
    (photo,) = read_photos(album)
    assert photo.path.name == "a.png"
    np.testing.assert_allclose(photo.faces, usual_points(np.array([[0, 10, 20, 20]])))
