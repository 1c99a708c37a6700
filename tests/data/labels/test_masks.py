import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

from gpvision.data.frames import open_clip
from gpvision.data.labels import IGNORED, MOVING, STATIC, frame_file_name, read_labels
from gpvision.errors import InputError

IDS = np.zeros((60, 80), np.uint8)
IDS[10:30, 5:25], IDS[35:50, 40:70] = 1, 2
WHITE_OBJECTS = np.uint8(255) * (IDS > 0)
BLANK = np.zeros_like(IDS)
COLOURS = np.array([(0, 0, 0), (128, 0, 0), (0, 0, 200)], np.uint8)


def painted(*values, dtype=np.uint8):
    """The background and the two objects in these values."""
    return np.array(values, dtype)[IDS]


def paletted(indices, colours):
    picture = Image.fromarray(indices)
    picture.putpalette(np.ravel(colours).tolist())
    return picture


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(WHITE_OBJECTS, id="0 and 255"),
        pytest.param(painted(0, 1, 1), id="0 and 1"),
        pytest.param(painted(0, 128, 128), id="one grey"),
        pytest.param(IDS > 0, id="one bit"),
        pytest.param(IDS, id="instance ids"),
        pytest.param(painted(0, 1001, 1002, dtype=np.uint16), id="16-bit ids"),
        pytest.param(painted(0, 1, 1, dtype=np.uint16), id="16-bit 0 and 1"),
        pytest.param(painted(0, 65535, 65535, dtype=np.uint16), id="16-bit white"),
        pytest.param(COLOURS[IDS], id="colours"),
        pytest.param(painted((68, 1, 84), (253, 231, 36), (253, 231, 36)), id="on a colour"),
        pytest.param(paletted(IDS, COLOURS), id="palette"),
        pytest.param(paletted(2 - IDS, COLOURS[::-1]), id="palette with black last"),
        pytest.param(painted((255, 255, 255, 0), (0, 0, 0, 255), (0, 0, 0, 255)), id="black on clear"),
        pytest.param(painted((9, 9, 9, 0), (255, 0, 0, 100), (0, 255, 0, 100)), id="translucent paint"),
        pytest.param(painted((0, 0, 0, 255), (255,) * 4, (255,) * 4), id="opaque alpha"),
        pytest.param(cv2.GaussianBlur(WHITE_OBJECTS, (3, 3), 0.7), id="soft edges"),
    ],
)
def test_each_convention_gives_the_same_mask(clip, write, picture):
    labels = read_labels(write(frame_file_name(7), picture).parent, clip)
    assert list(labels.numbers) == [7] and labels.outlined
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(labels)).mask(7), WHITE_OBJECTS)
    assert labels.boxes(7).tolist() == [[5, 10, 20, 20], [40, 35, 30, 15]]


@pytest.mark.parametrize("picture", [WHITE_OBJECTS, painted((0, 0, 0), (255, 0, 0), (255, 0, 0))])
@pytest.mark.parametrize("resaved", [False, True])
def test_jpeg_noise_is_no_object(clip, write, tmp_path, picture, resaved):
    path = write("lossy/3.JPG", picture)
    if resaved:
        path = write("resaved/3.png", np.asarray(Image.open(path)))
    labels = read_labels(path.parent, clip)
    assert np.count_nonzero(labels.mask(3) != WHITE_OBJECTS) < 40 and len(labels.boxes(3)) == 2


def test_the_folder_decides_that_a_grey_is_a_shadow(clip, write, tmp_path):
    write("gt000001.png", painted(0, 50, 50))
    write("gt000002.png", painted(85, 170, 255))
    labels = read_labels(tmp_path, clip)
    assert not labels.mask(1).any()
    np.testing.assert_array_equal(labels.mask(2), painted(IGNORED, IGNORED, MOVING))


def test_255_is_a_border_beside_ids_and_an_object_alone(clip, write):
    write("voc/1.png", painted(0, 1, 255))
    bordered = read_labels(write("voc/2.png", WHITE_OBJECTS).parent, clip)
    np.testing.assert_array_equal(bordered.mask(1), painted(STATIC, MOVING, IGNORED))
    np.testing.assert_array_equal(bordered.mask(2), painted(STATIC, IGNORED, IGNORED))
    write("mixed/1.png", painted(0, 1, 1))
    mixed = read_labels(write("mixed/2.png", WHITE_OBJECTS).parent, clip)
    np.testing.assert_array_equal([mixed.mask(1), mixed.mask(2)], [WHITE_OBJECTS] * 2)


def test_one_object_among_many_blank_masks_decides_the_convention(clip, write, tmp_path):
    for number in range(1, 101):
        write(f"{number}.png", IDS if number == 99 else BLANK)
    np.testing.assert_array_equal(read_labels(tmp_path, clip).mask(99), WHITE_OBJECTS)


def test_classes_are_ids_colours_or_mapped_names(clip, write):
    second = painted(STATIC, STATIC, MOVING)
    ids, colours = write("ids/1.png", IDS).parent, write("cvat/SegmentationClass/1.png", COLOURS[IDS]).parent
    np.testing.assert_array_equal(read_labels(ids, clip, ["2"]).mask(1), second)
    np.testing.assert_array_equal(read_labels(colours, clip, ["#0000C8"]).mask(1), second)
    write(
        "cvat/labelmap.txt",
        "# label:color_rgb:parts:actions\nbackground:0,0,0::\nman:128,0,0::\ncar:0,0,200::",
    )
    np.testing.assert_array_equal(read_labels(colours.parent, clip, ["car"]).mask(1), second)
    with pytest.raises(InputError, match="classes present are car, man"):
        read_labels(colours, clip, ["bus"])
    with pytest.raises(InputError, match="no classes"):
        read_labels(write("plain/1.png", WHITE_OBJECTS).parent, clip, ["car"])


def test_a_data_set_is_limited_by_its_temporal_roi_and_strays_are_skipped(clip, write, tmp_path):
    for number in (1, 2, 10, 11):
        write(f"groundtruth/GT{number}.PNG", WHITE_OBJECTS)
    write("temporalROI.txt", "\ufeff2 10\r\n")
    write("groundtruth/ROI.bmp", np.zeros((5, 5), np.uint8))
    for stray in ("Thumbs.db", "._GT2.PNG", "notes 2024.txt"):
        write(f"groundtruth/{stray}", "labelled on day 2")
    assert list(read_labels(tmp_path, clip).numbers) == [2, 10]
    assert list(read_labels(tmp_path / "groundtruth", clip).numbers) == [2, 10]
    write("temporalROI.txt", "50 60")
    with pytest.raises(InputError, match=r"temporalROI\.txt: no mask"):
        read_labels(tmp_path, clip)


def test_masks_named_as_the_frames_need_no_numbers(folder_clip, write):
    frames = folder_clip(["dawn.jpg", "noon.jpg", "sunset.jpg"])
    assert list(read_labels(write("Noon.png", IDS).parent, frames).numbers) == [2]


def test_a_cvat_video_export_counts_from_zero_and_its_blanks_are_unlabelled(clip, write, tmp_path):
    for index in range(12):
        write(f"frame_{index:06d}.png", WHITE_OBJECTS if index in (2, 9) else BLANK)
    assert list(read_labels(tmp_path, clip).numbers) == [3, 10]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"1.png": IDS, "2.png": IDS[:30]}, r"2\.png: labelled at 80×30, but .* 80×60"),
        ({"101.png": IDS}, r"frame 101 \(101\.png\).* from 1 to 100"),
        ({"0.png": IDS, "100.png": IDS}, "frame 0"),
        ({"1.png": BLANK, "2.png": painted(0, 50, 170)}, "no object"),
        ({"a1.png": IDS, "b01.png": IDS}, r"a1\.png and b01\.png are both frame 1"),
        ({"1.png": 255 - painted(0, 255, 0)}, "invert"),
        (
            {"1.png": np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)},
            "too many shades|invert",
        ),
        ({"1.png": "not a picture"}, r"1\.png"),
        ({"mask.png": IDS}, "no picture here names a frame"),
    ],
)
def test_bad_folders_are_refused_with_the_cause(clip, write, tmp_path, files, message):
    for name, content in files.items():
        write(name, content)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path, clip)


@pytest.mark.parametrize(
    ("name", "first", "last"), [("highway", 470, 1700), ("ucsd-boats", 1, 31), ("pets", 1, 795)]
)
def test_real_data_sets(real_data, name, first, last):
    folder = real_data(f"motion/{name}")
    labels = read_labels(folder, open_clip(folder))
    assert list(labels.numbers) == list(range(first, last + 1))
    assert MOVING in labels.mask(last) and labels.outlined == (name != "pets")
