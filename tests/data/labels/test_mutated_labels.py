import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpvision.data.labels import IGNORED, MOVING, STATIC, read_labels
from gpvision.errors import InputError
from tests.data.labels.test_exports import EXPORTS
from tests.mutations import mutated


def png():
    Image.fromarray(np.pad(np.full((10, 20), 255, np.uint8), [(25, 25), (30, 30)])).save(
        saved := io.BytesIO(), "PNG"
    )
    return saved.getvalue()


COCO = {
    "images": [{"id": 1, "file_name": "000005.png", "width": 80, "height": 60}],
    "categories": [{"id": 7, "name": "car"}],
    "annotations": [
        {"image_id": 1, "category_id": 7, "bbox": [10, 20, 30, 10]},
        {"image_id": 1, "segmentation": [[0, 0, 9, 0, 0, 9]], "iscrowd": 1},
        {"image_id": 1, "segmentation": {"size": [60, 80], "counts": [620, 10, 4170]}},
        {"image_id": 1, "segmentation": {"size": [60, 80], "counts": "\\c0:b10000KYk3"}},
    ],
}
LABELME = {
    "imagePath": "000005.png",
    "shapes": [
        {"label": "car", "shape_type": "rectangle", "points": [[10, 20], [40, 30]]},
        {"label": "car", "shape_type": "circle", "points": [[50, 20], [55, 20]]},
        {"label": "bus", "shape_type": "polygon", "points": [[0, 0], [9, 0], [0, 9]]},
    ],
}
CVAT_PICTURES = """<annotations><image id="0" name="000012.png" width="80" height="60">
<box label="car" xtl="10" ytl="20" xbr="40" ybr="30" rotation="10"/><polygon label="car" points="5,1;9,1;9,9"/>
<ellipse label="car" cx="9" cy="9" rx="4" ry="3"/>
<mask label="car" rle="1, 4, 1" left="3" top="4" width="3" height="2"/></image></annotations>"""
CVAT_VIDEO = """<annotations><meta><task><mode>interpolation</mode></task></meta><track id="0" label="car">
<box frame="2" outside="0" xtl="0" ytl="0" xbr="10" ybr="10"/>
<box frame="6" outside="1" xtl="40" ytl="0" xbr="50" ybr="10"/></track></annotations>"""
FOLDERS = {
    "coco": {"instances.json": json.dumps(COCO)},
    "labelme": {"000005.json": json.dumps(LABELME)},
    "cvat-pictures": {"annotations.xml": CVAT_PICTURES},
    "cvat-video": {"annotations.xml": CVAT_VIDEO},
    "mot": {"gt.txt": "frame,id,x,y,w,h,conf,class\n3,1,10,20,30,10,1,3\n4,1,12.5,20,30,10,0,1\n"},
    "vot": {"groundtruth.txt": "10,20,40,20,40,30,10,30\n12,20,30,10\n"},
    "yolo": {
        "000005.txt": "0 0.5 0.5 0.2 0.1\n1 0.1 0.1 0.3 0.1 0.2 0.4\n",
        "data.yaml": "names: [car, bus]\n",
    },
    "masks": {"000005.png": png(), "temporalROI.txt": "1 50\n"},
    "voc": {"14.xml": EXPORTS["labelimg"]["000014.xml"]},
    "createml": {"14.json": EXPORTS["createml"]["14.json"]},
    **{name: EXPORTS[name] for name in ("studio", "studio-csv", "via", "via-csv")},
}


@pytest.mark.parametrize("files", FOLDERS.values(), ids=FOLDERS)
@given(data=st.data(), classes=st.sampled_from([None, None, ["car"]]))
def test_mutated_labels_are_read_or_refused(clip, tmp_path, files, data, classes):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert read_labels(tmp_path, clip).numbers
    name = data.draw(st.sampled_from(sorted(files)))
    (tmp_path / name).write_bytes(data.draw(mutated(files[name])))
    try:
        labels = read_labels(tmp_path, clip, classes)
        for number in labels.numbers:
            assert labels.mask(number).shape == clip.shape
            assert np.isin(labels.mask(number), (STATIC, MOVING, IGNORED)).all()
            assert np.isfinite(labels.boxes(number)).all()
    except InputError as error:
        assert str(error).startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", CVAT_VIDEO.replace('frame="6"', f'frame="{10**12}"'), "position 101 is labelled"),
        ("a.xml", CVAT_PICTURES.replace('rotation="10"', 'rotation="NaN"'), "finite"),
        ("000005.json", json.dumps(LABELME).replace("55", "1e308"), "finite"),
        ("a.json", "[" * 100_000, "not valid JSON"),
    ],
    ids=["far-frame", "no-angle", "huge-circle", "deep-json"],
)
def test_extremes_are_refused(clip, write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_labels(write(name, content), clip)
