"""The experiments' configs read tiny generated copies of the data sets, laid out as their authors ship them."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import gpvision
from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import write_picture
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.documents import read_yaml
from gpvision.harness.sources.archives import unpack
from gpvision.plugins.anomaly.scoring import abnormal_frames
from gpvision.plugins.faces.data.labels import read_photos
from gpvision.vision.footage import open_footage
from tests.harness.test_sources import packed

EXPERIMENTS = Path(__file__).parents[1] / "experiments"
RANDOM = np.random.default_rng(0)
FACE = "10.0 10.0 20.0 10.0 15.0 15.0 11.0 20.0 15.0 21.0 19.0 20.0"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("GPVISION_DATA", str(tmp_path))
    return tmp_path


def load(config, name, **changes):
    document = read_yaml(EXPERIMENTS / f"{config}.yaml")
    values = document["datasets"][name] | changes
    values.pop("pretraining", None)  # Those are other scenes.
    return registry.dataset_class(document["task"], values.pop("kind", None)).parse(values).load()


def photo(shape=(40, 60)):
    return RANDOM.integers(0, 256, (*shape, 3), np.uint8)


def mask(value=255, background=0):
    """An ellipse that no other mask has."""
    axes, angle = RANDOM.integers(6, 16, 2).tolist(), int(RANDOM.integers(180))
    drawn = cv2.ellipse(np.full((40, 60), background, np.uint8), (30, 20), axes, angle, 0, 360, value, -1)
    drawn[20, 30 : RANDOM.integers(47, 58)] = value
    return drawn


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (folder / name).write_text(content, newline="")
        elif name.endswith(".gif"):
            Image.fromarray(content).save(folder / name)
        else:
            write_picture(folder / name, content)


def download(root, name, files):
    """What `gpvision data` would take from an archive of those files."""
    ((path, link),) = gpvision.data_sets()[name].paths.items()
    lay_out(root / "packing", files)
    archive = root / Path(link.url).name
    archive.write_bytes(
        packed(archive.suffix, {each: (root / "packing" / each).read_bytes() for each in files})
    )
    unpack(archive, link.take, root / path)


@pytest.mark.parametrize("downloaded", [False, True])
def test_cdnet(root, downloaded):
    truth = mask(background=50)
    truth[:2], truth[-2:] = 85, 170
    files = {"highway/temporalROI.txt": "2 3", "highway/ROI.bmp": mask(), "highway/ROI.jpg": photo()}
    for number in (1, 2, 3):
        files[f"highway/input/in{number:06}.jpg"] = photo()
        files[f"highway/groundtruth/gt{number:06}.png"] = truth if number > 1 else np.full_like(truth, 85)
    download(root, "highway", files) if downloaded else lay_out(root / "motion", files)
    labels = load("motion/few-labels", "highway").labels
    assert list(labels.numbers) == [2, 3]
    np.testing.assert_array_equal(labels.mask(2) == MOVING, truth == 255)
    np.testing.assert_array_equal(labels.mask(2) == IGNORED, np.isin(truth, (85, 170)))


def test_frames_larger_than_their_masks(root):
    files = {f"input/in{number:06}.jpg": photo((80, 120)) for number in (1, 2)}
    lay_out(root / "motion/campus", files | {"groundtruth/gt000002.png": mask(), "eval_frames.txt": "2 2"})
    footage = load("motion/few-labels", "campus", size=[60, 40])
    assert [frame.pixels.shape for frame in footage.clip] == [(40, 60, 3)] * 2
    assert list(footage.labels.numbers) == [2]


@pytest.mark.parametrize("frames", ["", "color/"])
def test_vot(root, frames):
    files = {f"{frames}{number:08}.jpg": photo() for number in (1, 2, 3)}
    lines = "10,20,10,5,30,5,30,20\n20,5,30,15,20,25,10,15\nNaN,NaN,NaN,NaN,NaN,NaN,NaN,NaN\n"
    lay_out(root / "motion/ball", files | {"groundtruth.txt": lines, "camera_motion.label": "0\n1\n1\n"})
    labels = load("motion/boxes", "ball").labels
    assert [labels.boxes(number).tolist() for number in (1, 2, 3)] == [
        [[10, 5, 20, 15]],
        [[10, 5, 20, 20]],
        [],
    ]
    assert not labels.outlined


def test_mot_rows_in_a_file_with_vots_name_stay_mot(root):
    lay_out(root, {"1.png": photo(), "2.png": photo(), "groundtruth.txt": "2,1,10,5,20,15,1,1\n"})
    assert open_footage(root).labels.boxes(2).tolist() == [[10, 5, 20, 15]]


def test_a_short_line_of_vot_is_explained(root):
    lay_out(root, {"1.png": photo(), "2.png": photo(), "groundtruth.txt": "10,5,20,15\n10,5,20\n"})
    with pytest.raises(InputError, match="line 2: expected left, top"):
        open_footage(root)


def test_mot15(root):
    files = {f"img1/{number:06}.jpg": photo() for number in (1, 2)}
    rows = "1,9,10,5,20,15,1,-4.1554,-7.3591,0\n2,9,11,5,20,15,1,-4.1744,-7.313,0\n"
    lay_out(root / "motion/pets", files | {"gt/gt.txt": rows, "det/det.txt": "1,-1,1,1,5,5,9,-1,-1,-1\n"})
    assert load("motion/boxes", "pets").labels.boxes(2).tolist() == [[10, 4, 20, 15]]


def test_ucsd_boats(root):
    lay_out(root / "boats", {f"frame_{number}.jpg": photo() for number in range(1, 12)})
    masks = np.dstack([mask(1) for _ in range(10)])
    savemat(root / "boats_GT.mat", {"GT": masks})
    labels = open_footage(root / "boats", root / "boats_GT.mat").labels
    assert list(labels.numbers) == list(range(1, 11))
    np.testing.assert_array_equal(labels.mask(10), masks[..., 9] * MOVING)
    savemat(root / "boats_GT.mat", {"GT": masks[..., 0]})
    with pytest.raises(InputError, match="has 0 arrays"):
        open_footage(root / "boats", root / "boats_GT.mat")
    (root / "boats_GT.mat").write_text("not MATLAB's")
    with pytest.raises(InputError, match="cannot be read"):
        open_footage(root / "boats", root / "boats_GT.mat")


def test_faces(root):
    sets = {"Test Set A": ["a", "b"], "Test Set B": ["Low", "Low"], "Rotated Test Set": ["a", "r", "s"]}
    page = "<html><title>Faces</title>\n" + "".join(
        f"<h3>{title}</h3>\n<pre>" + "\n".join(f"{name}.gif {FACE}" for name in names) + "</pre>\n"
        for title, names in sets.items()
    )
    frontal, turned, tiny = "40 40 60 40 50 50 50 60", "40 40 50 40 45 50 45 60", "4 4 6 4 5 5 5 6"
    listed = [("00001", frontal), ("00001", turned), ("00001", tiny), ("00002", frontal), ("00003", frontal)]
    files = {
        **{f"{name}.gif": photo() for name in ("mit23/Low", "cmu_a/a", "cmu_a/b", "cmu_a/empty")},
        **dict.fromkeys(["mit23/list.html", "cmu_a/list.html"], page),
        "cbcl/faces/face00001.pgm": photo((19, 19))[..., 0],
        "caltech/Caltech_WebFaces/pic00001.jpg": photo((100, 100)),
        "caltech/Caltech_WebFaces/pic00002.jpg": photo((70, 100)),  # It cuts off the chin.
        "caltech/WebFaces_GroundThruth.txt": "".join(f"pic{name}.jpg {points} \n" for name, points in listed),
        "scenery/1.jpg": photo(),
    }
    lay_out(root / "faces", files)
    examples, validation, test = load("faces/mit23", "mit23")
    assert [len(each.faces) for each in validation + test] == [1, 1, 0, 2]
    assert [len(part) for part in examples[:3]] == [1, 1, 1]


def test_a_picture_that_cmus_list_names_must_be_there(root):
    page = "\n".join(f"{name}.gif {FACE}" for name in "abc")
    lay_out(root, {"a.gif": photo(), "b.gif": photo(), "list.html": page})
    with pytest.raises(InputError, match=r"line 3: no picture is named 'c\.gif'"):
        read_photos(root)


def test_ped2(root):
    ranges = "TestVideoFile = {};\r\nTestVideoFile{end+1}.gt_frame = [2:2];\r\n"
    files = {
        "Test/UCSDped2.m": ranges,
        "Test/UCSDped2.m~": "",
        "Test/._UCSDped2.m": "",
        "Train/.DS_Store": "",
    }
    for number in (1, 2):
        files |= {f"{clip}/{number:03}.tif": photo()[..., 0] for clip in ("Train/Train001", "Test/Test001")}
        files[f"Test/Test001_gt/frame{number:03}.bmp"] = mask() * (number == 2)
    files = {f"UCSDped2/{name}": content for name, content in files.items()} | {
        "UCSDped1/Train/a.tif": photo()
    }
    download(root, "ped2", {f"UCSD_Anomaly_Dataset.v1p2/{name}": content for name, content in files.items()})
    footage = load("anomaly/ped2", "ped2")
    assert [clip.length for clip in footage.normal] == [2]
    assert [(abnormal_frames(clip), list(clip.labels.numbers)) for clip in footage.test] == [
        ({1: False, 2: True}, [1, 2])
    ]


@pytest.mark.parametrize("downloaded", [False, True])
def test_silhouettes(root, downloaded):
    trimap, people = mask(1, background=2), mask(1)
    trimap[20, 10:14], people[5:35, 2:10] = 3, 2
    sets = {
        "casia-a": {
            f"GaitDatasetA-silh/{who}/{walk}/{who}-{walk}-001.png": mask()
            for who in ("fyc", "hy")
            for walk in ("00_1", "00_2", "45_1", "90_1")
        },
        "fudan": {
            "PennFudanPed/PedMasks/FudanPed00001_mask.png": people,
            "PennFudanPed/PNGImages/FudanPed00001.png": photo(),
        },
        "weizmann-horse": {
            f"weizmann_horse_db/{folder}/horse001.jpg": picture
            for folder, picture in {"figure_ground": mask(), "rgb": photo(), "gray": photo()[..., 0]}.items()
        },
        "eth80": {
            f"eth80-cropped256/{thing}/{name}": picture
            for thing in ("apple1", "cow1", "cow10")
            for view in ("090-000", "090-090", "045-000")
            for name, picture in {
                f"{thing}-{view}.png": photo(),
                f"maps/{thing}-{view}-map.png": mask(),
            }.items()
        },
        "oxford-pets": {"annotations/trimaps/Bengal_1.png": trimap, "annotations/trimaps/._Bengal_1.png": ""},
    }
    for name, files in sets.items():
        source = gpvision.data_sets()[name]
        if downloaded and source.downloadable:
            download(root, name, files)
        else:
            lay_out(root / next(iter(source.paths)), files)
    every, side = load("silhouettes/human", "all"), load("silhouettes/human", "side-views")
    assert (every.human.sum(), (~every.human).sum(), len(set(every.groups))) == (6, 6, 7)
    assert (side.human.sum(), (~side.human).sum(), len(set(side.groups))) == (4, 3, 5)


def test_ecg(root):
    normal = photo()
    files = {
        "ECG Images of Myocardial Infarction Patients (240x12=2880)/MI(1).jpg": photo(),
        "ECG Images of Patient that have History of MI (172x12=2064)/PMI(1).jpg": photo(),
        "ECG Images of Patient that have abnormal heartbeat (233x12=2796)/HB(1).jpg": photo(),
        "Normal Person ECG Images (284x12=3408)/Normal(1).jpg": normal,
        "Normal Person ECG Images (284x12=3408)/Normal(2).jpg": normal,
    }
    lay_out(root / "ecg", files)
    album = load("pictures/ecg", "ecg")
    assert album.labels.tolist() == ["abnormal"] * 3 + ["normal"] * 2
    assert len(set(album.groups)) == 4


def test_keel(root):
    header = "@relation banana\n@attribute At1 real [-3.09, 2.81]\n@attribute At2 real [-2.39, 3.19]\n"
    header += "@attribute Class{-1.0,1.0}\n@inputs At1, At2\n@outputs Class\n@data\n"
    lay_out(root, {"tabular/banana.dat": (header + "0.5,-0.25,-1.0\n-1.5,2.0,1.0\n").replace("\n", "\r\n")})
    values, labels = load("prototypes/reduce", "banana")
    assert (values.to_dict("list"), labels.tolist()) == ({"At1": [0.5, -1.5], "At2": [-0.25, 2]}, ["-1", "1"])


@pytest.mark.parametrize(
    "header",
    [
        "date,day,period,nswprice,class\n",
        "% Prices\n\n@relation 'electricity-weka.filters-R1,2'\n\n@attribute date numeric\n"
        "@attribute day {1,2,3,4,5,6,7}\n@attribute period numeric\n@attribute nswprice numeric\n"
        "@attribute class {UP,DOWN}\n\n@data\n",
    ],
    ids=["csv", "arff"],
)
def test_elec(root, header):
    lay_out(root, {"tabular/elec.csv": header + "0,2,0,0.5,UP\n0,2,0.25,0.75,DOWN\n"})
    values, labels = load("prototypes/drift", "elec")
    assert values.to_dict("list") == {"period": [0, 0.25], "nswprice": [0.5, 0.75]}
    assert labels.tolist() == ["UP", "DOWN"]
