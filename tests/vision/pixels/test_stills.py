"""The pixel task of docs/plugins.md, run as it is printed there."""

import base64
import contextlib
import io
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

import gpvision
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.vision.pixels.stills import PixelClassifier
from tests.compiling import c_masks
from tests.explore.conftest import page_data, team_data

PAGE = Path(__file__).parents[3] / "docs" / "plugins.md"


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("cracks"), {"__name__": "__main__"}
    with contextlib.chdir(folder):
        exec(re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], names)
    model = gpvision.load(folder / "cracks-run/models/walls/best/0.gpv")
    yield SimpleNamespace(**names | {"folder": folder, "model": model})
    registry.installed.cache_clear()


def test_it_finds_the_cracks_of_other_walls(listing):
    walls = [listing.cracked_wall(seed) for seed in range(20, 26)]
    assert listing.Cracks().score(listing.model, walls, None)["f_measure"] > 0.85


def test_both_exports_give_the_models_masks_at_any_size(listing):
    detector = runpy.run_path(listing.folder / "cracks.py")["Detector"]()
    for size in ((96, 72), (131, 77)):
        pictures = [cv2.merge([cv2.resize(listing.cracked_wall(seed)[0], size)] * 3) for seed in (20, 21)]
        expected = list(map(listing.model.predict, pictures))
        assert 0 < np.count_nonzero(expected) < np.size(expected) / 4
        np.testing.assert_array_equal(list(map(detector.apply, pictures)), expected)
        np.testing.assert_array_equal(c_masks(listing.folder / "cracks.c", pictures), expected)


def test_the_python_file_is_a_command_on_a_picture(listing):
    subprocess.run(
        [sys.executable, "cracks.py", "walls/images/1.png", "m.png"], cwd=listing.folder, check=True
    )
    mask = cv2.imread(str(listing.folder / "m.png"), cv2.IMREAD_GRAYSCALE)
    np.testing.assert_array_equal(mask, listing.model.predict(listing.cracked_wall(1)[0]))


def test_each_team_reads_a_plane_that_shows_the_crack(listing):
    data = page_data((listing.folder / "cracks.html").read_text("utf-8"))
    (model,), crack = data["models"], listing.cracked_wall(0)[1] > 0

    def contrast(node):
        url = data["assets"][model["planes"][node["plane"]]["picture"]]
        frames = np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("L"))
        first = frames[: len(frames) // len(model["frames"])]
        heat = cv2.resize(first, crack.shape[::-1])
        return heat[crack].mean() - heat[~crack].mean()

    assert [stage["reads"] for stage in model["stages"]] == [[], ["Cues"], ["Cues", "first"]]
    for team in team_data(model):
        assert max(contrast(node) for node in team["nodes"] if "plane" in node) > 50


def test_a_graph_is_a_parameter_and_pictures_may_differ_in_size(listing):
    graph = listing.CrackFinder().default_planes()
    pictures, masks = zip(*map(listing.cracked_wall, range(2)), strict=True)
    model = PixelClassifier(planes=graph, team_size=2, generations=5)
    model.fit([pictures[0], pictures[1].T[:, :51]], [masks[0], masks[1].T[:, :51] > 0])
    assert np.mean(model.predict(pictures[1]) == masks[1]) > 0.995


def test_mistakes_are_named(listing):
    graph, (picture, mask) = listing.CrackFinder().default_planes(), listing.cracked_wall(0)
    for message, planes, given in [
        ("give one as `planes`", None, mask),
        ("height and width", graph, mask.T),
        ("only one class", graph, 0 * mask),
        ("a plane named 'verdict'", type(graph)(list(graph.planes.values())[:-1]), mask),
    ]:
        with pytest.raises(InputError, match=message):
            PixelClassifier(planes=planes).fit([picture], [given])
    with pytest.raises(InputError, match="learnt nothing yet"):
        PixelClassifier(planes=graph).predict(picture)
    graph.state("before", 0, "light")
    with pytest.raises(InputError, match="no last frame"):
        PixelClassifier(planes=graph).fit([picture], [mask])


def test_what_a_subclass_lists_as_learnt_is_saved_too(listing):
    class Counting(listing.CrackFinder):
        learnt = ("count",)

    model = Counting().restore(listing.model.state() | {"count": 3})
    assert model.count_ == model.state()["count"] == 3
