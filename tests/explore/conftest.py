import json
import re

import pytest

import gpvision
from gpvision.cli import main
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene
from gpvision.harness import registry


def page_data(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def model_data(page):
    return page_data(page)["models"][0]


def team_data(model):
    return [stage["team"] for stage in model["stages"] if "team" in stage]


def command(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(each) for each in arguments])
    return ended.value.code


@pytest.fixture(scope="session")
def motion_run(tmp_path_factory):
    config = {
        "task": "motion",
        "datasets": {"room": {"kind": "scene", "scene": "ball", "length": 30, "labelled_frames": 6}},
        "methods": {"paper": {"generations": 12, "window": 12, "max_size": 60, "stop_at": None}},
        "seeds": 2,
    }
    return gpvision.run(config, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def detector():
    model = gpvision.MotionDetector(population=40, generations=4, team_size=2, from_scratch=True)
    return model.fit(*registry.task("motion").toy().training)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """A folder with the folders `frames` and `masks`."""
    folder, scene = tmp_path_factory.mktemp("clip"), Scene("ball", length=30, shape=(72, 96))
    for name in ("frames", "masks"):
        (folder / name).mkdir()
    for frame in scene:
        write_picture(folder / "frames" / f"{frame.number}.png", frame.pixels)
        write_picture(folder / "masks" / f"{frame.number}.png", scene.labels.mask(frame.number))
    return folder
